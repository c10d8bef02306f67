#include "control/src/braking.hpp"

#include <algorithm>
#include <cmath>

namespace clearway::detail {
namespace {
/// So that a phase that fits exactly is not lengthened for its rounding.
constexpr double kRounding = 1e-9;

Tick whole(double ticks) { return static_cast<Tick>(std::ceil(std::clamp(ticks - kRounding, 0.0, 1e12))); }

/// The acceleration that such a stop must hold, to end with no velocity.
double held_acceleration(const StopPhases& phases, const JointState& state, double h) {
  const auto [build, hold, release] = phases;
  return -(2 * state.velocity / h + static_cast<double>(build) * state.acceleration) /
         static_cast<double>(build + 2 * hold + release);
}
}  // namespace

void JointPlan::ramp(double acceleration, Tick length, double h) {
  if (length == 0) return;
  states[knots] = ramped(last(), acceleration, static_cast<double>(length) * h);
  ticks[knots] = end() + length;
  ++knots;
}

JointState JointPlan::at(Tick tick, double h) const {
  if (tick >= end()) return last();
  int k = 0;
  while (ticks[k + 1] <= tick) ++k;
  const auto passed = static_cast<double>(tick - ticks[k]);
  const double change = states[k + 1].acceleration - states[k].acceleration;
  return ramped(states[k], states[k].acceleration + change * passed / static_cast<double>(ticks[k + 1] - ticks[k]),
                passed * h);
}

bool JointPlan::keeps(const PieceLimits& limits, double h) const {
  for (int k = 1; k < knots; ++k) {
    if (!keeps_limits(states[k - 1], states[k], static_cast<double>(ticks[k] - ticks[k - 1]) * h, limits)) return false;
  }
  return true;
}

bool fit_stop(StopPhases& phases, const JointState& state, const Rates& rates, double h) {
  const double held = held_acceleration(phases, state, h);
  const Tick before = phases.total();
  if (std::abs(held) > rates.acceleration * (1 + kRounding)) {
    const auto ticks = static_cast<double>(phases.build + 2 * phases.hold + phases.release) / 2;
    phases.hold += std::max<Tick>(1, whole(ticks * (std::abs(held) / rates.acceleration - 1)));
    return false;
  }
  phases.build = std::max(phases.build, whole(std::abs(held - state.acceleration) / (rates.jerk * h)));
  phases.release = std::max(phases.release, whole(std::abs(held) / (rates.jerk * h)));
  return phases.total() == before;
}

StopPhases quickest_stop(const JointState& state, const Rates& rates, double h) {
  constexpr int kMaxRounds = 32;
  const double jerk = rates.jerk;
  const double sign = state.velocity + state.acceleration * std::abs(state.acceleration) / (2 * jerk) < 0 ? -1 : 1;
  const double v = sign * state.velocity;
  const double a = sign * state.acceleration;
  const double peak = std::min(std::sqrt(std::max(jerk * v + a * a / 2, 0.0)), rates.acceleration);
  const double build = std::abs(a + peak) / jerk;
  const double hold = peak < rates.acceleration ? 0 : (v + build * (a - peak) / 2) / peak - peak / (2 * jerk);
  StopPhases phases{std::max<Tick>(1, whole(build / h)), whole(hold / h), std::max<Tick>(1, whole(peak / jerk / h))};
  for (int round = 0; round < kMaxRounds; ++round) {
    if (fit_stop(phases, state, rates, h)) break;
  }
  return phases;
}

JointPlan with_stop(JointPlan plan, const StopPhases& phases, double h) {
  if (plan.last().velocity == 0 && plan.last().acceleration == 0) return plan;
  const double held = held_acceleration(phases, plan.last(), h);
  plan.ramp(held, phases.build, h);
  plan.ramp(held, phases.hold, h);
  plan.ramp(0, phases.release, h);
  plan.states[plan.knots - 1].velocity = 0;  // It was, but for rounding.
  return plan;
}
}  // namespace clearway::detail
