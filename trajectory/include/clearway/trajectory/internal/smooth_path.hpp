#pragma once
#include <vector>

#include "clearway/trajectory/trajectory.hpp"

// A smooth path is held as a trajectory whose time is the share of it that has been covered, from 0 to 1.
namespace clearway::detail {
/// The cubic spline through five or more evenly spaced knots.
[[nodiscard]] Trajectory smooth_path(const std::vector<std::string>& joint_names, const std::vector<Config>& knots);

/// Which ends of a path are passed at full speed, and not at rest.
struct Passing {
  bool start = false;
  bool end = false;
};

/// Follows a smooth path at a steady rate of at most `max_rate` shares a second, with a ramp of limited jerk at each
/// end that is not passed. The limits only guide it: `slow_down` must make sure of them.
/// @throws InputError if it would take years.
[[nodiscard]] Trajectory time_smooth_path(const Trajectory& path, double max_rate, const JointLimits& limits,
                                          const Passing& passing);
}  // namespace clearway::detail
