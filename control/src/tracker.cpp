// Time-optimal tracking under limits on velocity, acceleration and jerk. It only proposes: the shield decides.
#include "control/src/tracker.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace clearway::detail {
namespace {
/// The share of the limits that braking counts on. More is quicker, and leaves less to correct with.
constexpr double kBrakingShare = 0.96;
constexpr double kLeastShare = 1e-6;

Rates braking_rates(const Rates& rates, double h) {
  return {rates.velocity, kBrakingShare * rates.acceleration,
          kBrakingShare * std::min(rates.jerk, rates.acceleration / h)};
}

/// Where the quickest stop in continuous time ends.
double rest_position(JointState state, const Rates& rates) {
  const double jerk = rates.jerk;
  const double sign = state.velocity + state.acceleration * std::abs(state.acceleration) / (2 * jerk) < 0 ? -1 : 1;
  const double v = sign * state.velocity;
  const double a = sign * state.acceleration;
  const double peak = std::min(std::sqrt(std::max(jerk * v + a * a / 2, 0.0)), std::max(rates.acceleration, -a));
  state = ramped(state, -sign * peak, std::abs(a + peak) / jerk);
  if (peak >= rates.acceleration)
    state = ramped(state, -sign * peak, std::max(sign * state.velocity / peak - peak / (2 * jerk), 0.0));
  return ramped(state, 0, peak / jerk).position;
}

/// The next acceleration from which the velocity just settles at `velocity`.
double settling_at(const JointState& state, double velocity, double jerk, double h) {
  jerk *= 0.85;  // A stop in whole ticks sheds acceleration a little more slowly, and must not pass the limit either.
  const double gap = velocity - state.velocity - state.acceleration * h / 2;
  return 2 * gap / (h + std::sqrt(h * h + 2 * std::abs(gap) / jerk));
}

/// The next acceleration that brings an error to nothing in three ticks, if the limits allow that.
std::optional<double> finishing(const JointState& error, const Rates& rates, double h) {
  const double a = error.acceleration;
  const double first = -(error.position / h + 2 * error.velocity) / h - 5 * a / 6;
  const double second = -error.velocity / h - a / 2 - first;
  const bool fits = std::max({std::abs(first - a), std::abs(second - first), std::abs(second)}) <= rates.jerk * h &&
                    std::max(std::abs(first), std::abs(second)) <= rates.acceleration;
  return fits ? std::optional(first) : std::nullopt;
}

/// The acceleration between two from which an error's quickest stop ends nearest to nothing.
double stopping_on_goal(const JointState& error, const Rates& braking, double h, double low, double high) {
  constexpr int kHalvings = 16;
  // Half a tick's travel makes up for jerk changing only on a tick.
  const auto passes = [&](double acceleration) {
    const JointState next = ramped(error, acceleration, h);
    return rest_position(next, braking) + next.velocity * h / 2 > 0;
  };
  if (passes(low)) return low;
  if (!passes(high)) return high;
  for (int i = 0; i < kHalvings; ++i) {
    const double middle = (low + high) / 2;
    (passes(middle) ? high : low) = middle;
  }
  return (low + high) / 2;
}

double approach(const JointState& error, const Rates& rates, double h) {
  const Rates braking = braking_rates(rates, h);
  const double low = error.acceleration - rates.jerk * h;
  const double high = error.acceleration + rates.jerk * h;
  const std::optional<double> last = finishing(error, rates, h);
  double wanted = last ? *last
                       : stopping_on_goal(error, braking, h, std::clamp(-rates.acceleration, low, high),
                                          std::clamp(rates.acceleration, low, high));
  wanted = std::clamp(wanted, settling_at(error, -rates.velocity, braking.jerk, h),
                      settling_at(error, rates.velocity, braking.jerk, h));
  return std::clamp(std::clamp(wanted, -rates.acceleration, rates.acceleration), low, high);
}
}  // namespace

int track(std::span<const JointState> states, std::span<const JointGoalState> goals, std::span<const Rates> rates,
          double h, std::span<double> accelerations) {
  constexpr double kAhead = 0.05;  // Seconds for which a joint's rates count towards what it has to do.
  const auto error_of = [&](std::size_t j) {
    return JointState{states[j].position - (goals[j].position - goals[j].velocity * h),
                      states[j].velocity - goals[j].velocity, states[j].acceleration};
  };
  const auto work_of = [](const JointState& error) {
    return std::abs(error.position) + kAhead * (std::abs(error.velocity) + kAhead * std::abs(error.acceleration));
  };
  // A share of speed that rose with acceleration would feed on itself.
  const auto travel_of = [&](const JointState& error) { return work_of({error.position, error.velocity, 0}); };
  // Each joint gets limits in proportion to its work, so that all move in step.
  Rates most{1e-300, 1e-300, 1e-300};
  int leader = 0;
  for (std::size_t j = 0; j < states.size(); ++j) {
    const double work = work_of(error_of(j));
    const double seconds = travel_of(error_of(j)) / rates[j].velocity;
    if (seconds > most.velocity) leader = static_cast<int>(j);
    most = {std::max(most.velocity, seconds), std::max(most.acceleration, work / rates[j].acceleration),
            std::max(most.jerk, work / rates[j].jerk)};
  }
  for (std::size_t j = 0; j < states.size(); ++j) {
    const JointState error = error_of(j);
    const Rates& own = rates[j];
    const double work = work_of(error);
    Rates share{std::max(travel_of(error) / most.velocity, kLeastShare * own.velocity),
                std::max(work / most.acceleration, kLeastShare * own.acceleration),
                std::max(work / most.jerk, kLeastShare * own.jerk)};
    // One that would then pass its goal gets more.
    const double travel = rest_position({0, error.velocity, error.acceleration}, braking_rates(share, h));
    if (const double over = std::abs(travel) / std::max(std::abs(error.position), 1e-100); over > 1) {
      share.acceleration = std::min(share.acceleration * over * over, own.acceleration);
      share.jerk = std::min(share.jerk * over * over, own.jerk);
    }
    share.velocity += std::abs(goals[j].velocity);
    const JointState& state = states[j];
    const double jerk = braking_rates(own, h).jerk;
    const double wanted = std::clamp(approach(error, share, h), settling_at(state, -own.velocity, jerk, h),
                                     settling_at(state, own.velocity, jerk, h));
    accelerations[j] = std::clamp(std::clamp(wanted, -own.acceleration, own.acceleration),
                                  state.acceleration - own.jerk * h, state.acceleration + own.jerk * h);
  }
  return leader;
}
}  // namespace clearway::detail
