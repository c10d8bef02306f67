#pragma once
#include <array>
#include <cstdint>

#include "clearway/trajectory/internal/piece_limits.hpp"

// Stops whose jerk changes only on a tick, so that the quintics through their set-points are the same curve.
namespace clearway::detail {
using Tick = std::int64_t;

/// The state after `seconds` in which the acceleration changes evenly to `acceleration`.
[[nodiscard]] inline JointState ramped(const JointState& from, double acceleration, double seconds) {
  return {from.position + seconds * (from.velocity + seconds * (2 * from.acceleration + acceleration) / 6),
          from.velocity + seconds * (from.acceleration + acceleration) / 2, acceleration};
}

/// One joint's way to rest: cubics between knots. It stands still after the last.
struct JointPlan {
  static constexpr int kMaxKnots = 5;

  JointPlan() = default;
  JointPlan(Tick tick, const JointState& state) : ticks{tick}, states{state} {}

  /// Adds a knot so many ticks of `h` seconds after the last, unless that is none.
  void ramp(double acceleration, Tick length, double h);
  /// The tick must not be before the first knot.
  [[nodiscard]] JointState at(Tick tick, double h) const;
  [[nodiscard]] Tick end() const { return ticks[knots - 1]; }
  [[nodiscard]] const JointState& last() const { return states[knots - 1]; }
  /// Proves the limits on every piece.
  [[nodiscard]] bool keeps(const PieceLimits& limits, double h) const;

  std::array<Tick, kMaxKnots> ticks{};
  std::array<JointState, kMaxKnots> states{};
  int knots = 1;
};

/// What a joint is asked to keep to. All are positive.
struct Rates {
  double velocity;
  double acceleration;
  double jerk;
};

/// The ticks in which a stop builds up its deceleration, holds it, and lets it go.
struct StopPhases {
  Tick build = 1;
  Tick hold = 0;
  Tick release = 1;

  [[nodiscard]] Tick total() const { return build + hold + release; }
};

/// About the quickest for a joint, leaving aside its velocity and position limits.
[[nodiscard]] StopPhases quickest_stop(const JointState& state, const Rates& rates, double h);
/// Lengthens the phases that are too short for a joint. Returns whether none was.
bool fit_stop(StopPhases& phases, const JointState& state, const Rates& rates, double h);
/// A plan with a stop after its last knot.
[[nodiscard]] JointPlan with_stop(JointPlan plan, const StopPhases& phases, double h);
}  // namespace clearway::detail
