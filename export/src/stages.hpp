#pragma once
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "clearway/planning/task.hpp"

// A task on one clock.
namespace clearway::detail {
/// Some events, and then a stretch of time: some or all of a motion, or the last of those events if it takes time.
struct Stage {
  std::vector<std::string> events{};  ///< In words.
  JointValues jumps{};                ///< Where sets that do not say how they move leave their joints.
  std::optional<Trajectory> curve{};  ///< That of a wait has no joints.
  bool is_motion = false;             ///< Whether a motion begins with it.
  std::optional<Trajectory> whole{};  ///< All of that, if it goes on through later stages.
  bool goes_on = false;               ///< Whether the next stage carries on without a stop.

  [[nodiscard]] const Trajectory& motion() const { return whole ? *whole : curve.value(); }
};
/// Only the last stage may have no curve.
using Stages = std::vector<Stage>;
/// @throws InputError if there are no segments, or an event's duration is not valid.
[[nodiscard]] Stages make_stages(const std::vector<Segment>& segments);

/// The quintic between two configurations at rest. With no duration, only the second.
[[nodiscard]] Trajectory rest_to_rest(std::vector<std::string> joints, const Config& from, const Config& to,
                                      double duration);

/// Such as "attach cube to tool".
[[nodiscard]] std::string in_words(const Event& event);

/// The joints of the motions and then of the sets, in order of first appearance, each with its first known value.
using NamedValues = std::vector<std::pair<std::string, double>>;
[[nodiscard]] NamedValues moving_joints(const Stages& stages);

struct Sample {
  TrajectoryPoint state{};
  std::vector<const Stage*> begun{};  ///< The stages that begin at this instant.
};

/// Visits states in order of time: those at the curves' own points, or else `rate` a second. At a fixed rate, each
/// state of rest at a curve's end is held until the next tick.
/// Where two stages meet there is one sample, after the events.
/// @param joints  With their values at the start. They include every joint that a curve has.
/// @throws InputError if there would be too many samples.
void for_each_sample(const Stages& stages, const NamedValues& joints, std::optional<double> rate,
                     const std::function<void(const Sample&)>& visit);

/// @throws InputError if a ROS 2 time cannot hold it.
[[nodiscard]] std::int64_t to_nanoseconds(double seconds);
inline constexpr std::int64_t kNanosecondsInSecond = 1'000'000'000;

/// @throws InputError if an export has outgrown the limit on a file.
void require_modest_size(std::size_t bytes);
}  // namespace clearway::detail
