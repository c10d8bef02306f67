#pragma once

// The proof of limits, for one joint between two states.
namespace clearway::detail {
struct JointState {
  double position = 0;
  double velocity = 0;
  double acceleration = 0;
};

struct PieceLimits {
  double lower;
  double upper;
  double velocity;
  double acceleration;
  double jerk;
};

/// True only if the quintic of `h` seconds keeps them at every instant, with no slack for rounding. Allocates nothing.
[[nodiscard]] bool keeps_limits(const JointState& from, const JointState& to, double h, const PieceLimits& limits);
}  // namespace clearway::detail
