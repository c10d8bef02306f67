#pragma once
#include <span>

#include "control/src/braking.hpp"

namespace clearway::detail {
/// One joint's goal: where it should be after this tick, and how fast that place moves.
struct JointGoalState {
  double position = 0;
  double velocity = 0;
};

/// Proposes each joint's acceleration after one tick of `h` seconds: the quickest way to the goals that passes none.
/// From rest, the joints keep to a straight line. Returns the joint that has farthest to go for its velocity limit.
int track(std::span<const JointState> states, std::span<const JointGoalState> goals, std::span<const Rates> rates,
          double h, std::span<double> accelerations);
}  // namespace clearway::detail
