#pragma once
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "clearway/planning/task.hpp"

// A task on one clock, on which events take no time.
namespace clearway::detail {
/// Some events, and then a motion.
struct Stage {
  std::vector<std::string> events{};  ///< In words.
  JointValues set{};                  ///< Where those events leave joints: fingers stop on their part.
  std::optional<Trajectory> motion{};
};
/// Only the last stage may have no motion.
using Timeline = std::vector<Stage>;
[[nodiscard]] Timeline make_timeline(const std::vector<Segment>& segments);

/// Such as "attach cube to tool".
[[nodiscard]] std::string in_words(const Event& event);

/// The joints of all the motions in the order of their first appearance, each with its first known value.
using NamedValues = std::vector<std::pair<std::string, double>>;
[[nodiscard]] NamedValues moving_joints(const Timeline& timeline);

struct Sample {
  TrajectoryPoint state{};
  std::vector<const Stage*> begun{};  ///< The stages that begin at this instant.
};

/// Visits states in order of time: those at the motions' own points, or else `rate` a second. At a fixed rate, each
/// motion's last state is held until the next tick. Where two stages meet there is one sample, after the events.
/// @param joints  With their values at the start. They include every joint that a motion has.
/// @throws InputError if there would be too many samples.
void for_each_sample(const Timeline& timeline, const NamedValues& joints, std::optional<double> rate,
                     const std::function<void(const Sample&)>& visit);

/// @throws InputError if a ROS 2 time cannot hold it.
[[nodiscard]] std::int64_t to_nanoseconds(double seconds);
inline constexpr std::int64_t kNanosecondsInSecond = 1'000'000'000;

/// @throws InputError if an export has outgrown the limit on a file.
void require_modest_size(std::size_t bytes);
}  // namespace clearway::detail
