#pragma once
#include <array>
#include <optional>

#include "clearway/model/description.hpp"

// How the limits that files state for a joint are combined: the tightest wins. Parsers report each one here.
namespace clearway::detail {
/// A limit that is a magnitude.
struct RateLimit {
  const char* name;
  std::optional<double> Joint::*value;
  LimitSource LimitSources::*source;
};
inline constexpr RateLimit kVelocityLimit{"velocity", &Joint::velocity, &LimitSources::velocity};
inline constexpr RateLimit kAccelerationLimit{"acceleration", &Joint::acceleration, &LimitSources::acceleration};
inline constexpr RateLimit kDecelerationLimit{"deceleration", &Joint::deceleration, &LimitSources::deceleration};
inline constexpr RateLimit kJerkLimit{"jerk", &Joint::jerk, &LimitSources::jerk};
inline constexpr RateLimit kEffortLimit{"effort", &Joint::effort, &LimitSources::effort};
inline constexpr std::array kRateLimits{kVelocityLimit, kAccelerationLimit, kDecelerationLimit, kJerkLimit,
                                        kEffortLimit};

/// The origin of an end of a range that only stands in until one is stated.
inline constexpr const char* kAssumedOrigin = "assumed";

/// Lowers a limit to the size of `value`. Zero, which exporters write for "unknown", and infinity state nothing.
void tighten_rate(Joint& joint, const RateLimit& rate, double value, const LimitSource& source);
/// Narrows a range. An infinite end states nothing. A continuous joint becomes revolute.
/// @return Whether the joint's range was already narrower at an end that this states.
/// @throws InputError if the ends are swapped, or no position is left.
bool tighten_range(Joint& joint, double lower, double upper, const LimitSource& source);
/// Gives a joint the range that the user asks for by name, with a warning if that passes a stated limit.
void replace_range(Joint& joint, double lower, double upper, std::vector<std::string>& warnings);

/// Names the joint itself as the source of each of its limits that has none.
void complete_sources(Joint& joint);
/// "safety_controller at arm.urdf:41"
[[nodiscard]] std::string describe(const LimitSource& source);
}  // namespace clearway::detail
