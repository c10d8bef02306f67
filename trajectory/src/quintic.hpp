#pragma once
#include <array>

#include "clearway/trajectory/trajectory.hpp"

namespace clearway::detail {
/// The six Bezier control points of one joint's curve between two points, less its position at the first.
/// The curve lies in their range, and its derivatives lie in the ranges of their scaled differences.
inline std::array<double, 6> control_points(const TrajectoryPoint& from, const TrajectoryPoint& to,
                                            Eigen::Index joint) {
  const double h = to.time - from.time;
  const double travel = to.positions[joint] - from.positions[joint];
  const double v0 = from.velocities[joint] * h / 5;
  const double v1 = to.velocities[joint] * h / 5;
  const double a0 = from.accelerations[joint] * h * h / 20;
  const double a1 = to.accelerations[joint] * h * h / 20;
  return {0, v0, 2 * v0 + a0, travel - 2 * v1 + a1, travel - v1, travel};
}
}  // namespace clearway::detail
