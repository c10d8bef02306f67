#pragma once
#include <array>

#include "clearway/trajectory/internal/piece_limits.hpp"
#include "clearway/trajectory/trajectory.hpp"

namespace clearway::detail {
/// The six Bezier control points of one joint's curve between two points, less its position at the first.
/// The curve lies in their range, and its derivatives lie in the ranges of their scaled differences.
inline std::array<double, 6> control_points(const JointState& from, const JointState& to, double h) {
  const double travel = to.position - from.position;
  const double v0 = from.velocity * h / 5;
  const double v1 = to.velocity * h / 5;
  const double a0 = from.acceleration * h * h / 20;
  const double a1 = to.acceleration * h * h / 20;
  return {0, v0, 2 * v0 + a0, travel - 2 * v1 + a1, travel - v1, travel};
}

inline JointState state_of(const TrajectoryPoint& point, Eigen::Index joint) {
  return {point.positions[joint], point.velocities[joint], point.accelerations[joint]};
}

inline std::array<double, 6> control_points(const TrajectoryPoint& from, const TrajectoryPoint& to,
                                            Eigen::Index joint) {
  return control_points(state_of(from, joint), state_of(to, joint), to.time - from.time);
}
}  // namespace clearway::detail
