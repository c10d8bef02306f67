#pragma once
#include <vector>

#include "clearway/trajectory/internal/slow_down.hpp"

// A smooth path is held as a trajectory whose time is only its parameter, s, which begins at 0.
namespace clearway::detail {
/// The cubic spline through four or more knots, at those values of s. It is flattened where it would pass a position
/// limit that the knots keep.
[[nodiscard]] Trajectory smooth_path(const std::vector<std::string>& joint_names, const std::vector<double>& s,
                                     const std::vector<Config>& knots, const JointLimits& limits);

/// How a path is entered and left. By default, at rest.
struct PathEnds {
  bool pass_start = false;  ///< Whether that end is passed as fast as the path allows.
  bool pass_end = false;
  double rate = 0;  ///< Otherwise, the first two derivatives of s at the start.
  double acceleration = 0;
};

struct TimedPath {
  Trajectory trajectory;
  std::vector<double> s;  ///< At each of its points.
};

/// Follows a smooth path about as quickly as the joints' limits and the speeds allow, and so at a steady speed wherever
/// a speed is what holds it back. The result still has to be proved.
/// @throws InputError if it would take years, or Interrupted.
[[nodiscard]] TimedPath time_smooth_path(const Trajectory& path, const JointLimits& limits, const SpeedShare& speeds,
                                         const PathEnds& ends, const Deadline& deadline);
}  // namespace clearway::detail
