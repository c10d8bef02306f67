#include "control/src/shield.hpp"

#include <algorithm>
#include <limits>

#include "clearway/collision/internal/real_time.hpp"
#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/model/internal/sensor_noise.hpp"
#include "clearway/trajectory/internal/splice.hpp"

namespace clearway::detail {
namespace {
constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
/// How far a joint with no limits may turn from its start. More costs precision, and so jerk.
constexpr double kFarthestTurn = 1000;
/// The proof of limits allows twice this much.
constexpr double kPositionSlack = 5e-10;
/// A reader who subtracts times that are doubles sees their rounding as jerk too. There is a reserve for so many
/// seconds, if that takes no more than this share of the limit.
constexpr double kReadableSeconds = 20'000;
constexpr double kMaxReserve = 0.05;
/// Runs of GJK that a tick's halvings may take. More let the arm go faster close to things, and make some ticks longer.
constexpr int kRunsInMotion = 350;
constexpr int kRunsWhenSlow = 5000;  // So that it can always creep out of a tight place.
constexpr double kSlowStop = 0.02;   // An arm that stops in so many seconds is slow.
constexpr int kRunsInNewWorld = 20'000;
/// Seconds before a long proof that failed is tried again. More makes long ticks rarer, and the arm later to set off.
constexpr double kRetryAfter = 0.02;
/// How often an arm that may be within the padding, or a margin, looks whether it has left it.
constexpr Tick kTicksBetweenPaddings = 8;

/// The jerk that an error in one position makes between set-points `h` apart.
double jerk_of(double error, double h) { return 60 * error / (h * h * h); }

ServoCause cause_of(FailureKind kind) {
  if (kind == FailureKind::kTilt) return ServoCause::kTilt;
  return kind == FailureKind::kToolSpeed ? ServoCause::kLinkSpeed : ServoCause::kTorqueLimit;
}
}  // namespace

Shield::Shield(const JointGroup& group, const TrajectoryPoint& start, Tick period_ns)
    : period_ns_(period_ns), h_(static_cast<double>(period_ns) / 1e9), state_(start) {
  const JointLimits& stated = group.limits();
  for (Eigen::Index j = 0; j < group.size(); ++j) {
    const std::string joint = "joint " + quote(group.joint_names()[j]);
    const double q = start.positions[j];
    if (std::max(stated.lower[j] - q, q - stated.upper[j]) > kEncoderNoise + 1e-12)
      throw InputError("the start has " + joint + " at " + number(q) + ", which is outside its limits");
    const double lower = std::clamp(stated.lower[j], std::max(q - kFarthestTurn, 1 - Spline::kFarthest), q);
    const double upper = std::clamp(stated.upper[j], q, std::min(q + kFarthestTurn, Spline::kFarthest - 1));
    const double velocity = stated.velocity[j];
    const double rounding = jerk_of(8 * kEpsilon * (std::max(-lower, upper) + velocity), h_);
    if (rounding > kMaxReserve * stated.jerk[j]) {
      throw InputError("at " + number(1 / h_) + " Hz, rounding would show as too much of the jerk limit of " + joint +
                       "; lower the rate, or raise that limit");
    }
    const double reserve =
        rounding + std::min(jerk_of(kEpsilon * kReadableSeconds * velocity, h_), kMaxReserve * stated.jerk[j]);
    // The same error shows as under 2 e / h of velocity, and 6 e / h^2 of acceleration.
    const PieceLimits& kept = limits_.emplace_back(
        PieceLimits{lower - kPositionSlack, upper + kPositionSlack, velocity * (1 - 1e-9) - reserve * h_ * h_ / 30,
                    stated.acceleration[j] * (1 - 1e-9) - reserve * h_ / 10, stated.jerk[j] - reserve});
    rates_.push_back({kept.velocity * (1 - 1e-4), kept.acceleration * (1 - 1e-4), kept.jerk * (1 - 1e-4) - rounding});
    states_.push_back({q, start.velocities[j], start.accelerations[j]});
    plan_.push_back(with_stop({0, states_.back()}, quickest_stop(states_.back(), rates_.back(), h_), h_));
    if (!plan_.back().keeps(kept, h_))
      throw InputError("from its rates at the start, " + joint + " cannot stop within its limits");
  }
  heads_ = trial_ = plan_;
  phases_.resize(plan_.size());
  refused_.accelerations.resize(plan_.size());
  knots_.reserve(plan_.size() * JointPlan::kMaxKnots + 2);
  for (std::size_t i = 0; i <= knots_.capacity(); ++i)
    points_.push_back(at_rest(start.positions, static_cast<double>(i)));
  curve_.set_points(points_);
}

void Shield::add_stops(std::span<const Rates> braking, bool together) {
  constexpr int kMaxRounds = 6;
  const std::size_t joints = plan_.size();
  for (std::size_t j = 0; j < joints; ++j) phases_[j] = quickest_stop(heads_[j].last(), braking[j], h_);
  StopPhases shared = std::ranges::max(phases_, {}, &StopPhases::total);
  bool fits = false;
  for (int round = 0; together && !fits && round < kMaxRounds; ++round) {
    fits = true;
    for (std::size_t j = 0; j < joints; ++j) fits = fit_stop(shared, heads_[j].last(), braking[j], h_) && fits;
  }
  for (std::size_t j = 0; j < joints; ++j) {
    const auto take = [&](const StopPhases& phases) {
      trial_[j] = with_stop(heads_[j], phases, h_);
      return trial_[j].keeps(limits_[j], h_);
    };
    if (!(fits && take(shared)) && !take(phases_[j])) trial_[j] = plan_[j];
  }
}

void Shield::load(const Plan& plan, double until) {
  knots_.assign({tick_, tick_ + 1});
  for (const JointPlan& joint : plan) {
    for (int k = 0; k < joint.knots; ++k) {
      if (joint.ticks[k] > tick_ + 1) knots_.push_back(joint.ticks[k]);
    }
  }
  std::sort(knots_.begin(), knots_.end());
  knots_.erase(std::unique(knots_.begin(), knots_.end()), knots_.end());
  std::size_t count = 0;
  const auto add = [&](Tick tick, double seconds) {
    TrajectoryPoint& point = points_[count++];
    point.time = seconds;
    for (std::size_t j = 0; j < plan.size(); ++j) {
      const JointState state = plan[j].at(tick, h_);
      point.positions[j] = state.position;
      point.velocities[j] = state.velocity;
      point.accelerations[j] = state.acceleration;
    }
  };
  for (const Tick knot : knots_) add(knot, static_cast<double>(knot - tick_) * h_);
  if (const double stopped = points_[count - 1].time; until - time() > stopped)
    add(knots_.back(), std::max(until - time(), stopped + h_));
  curve_.set_points(std::span(points_).first(count));  // The plan's limits keep it in range.
}

Hindrance Shield::constraint_fault(const Cell& cell) {
  const ConstraintSet::Member* member = cell.constraints.unproved(curve_, state_);
  return member == nullptr ? Hindrance{} : Hindrance{cause_of(member->kind), {member->link}};
}

Hindrance Shield::collision_fault(Cell& cell, const ContactTable& table) {
  const auto contact = bounded_check(cell.query(table, time()), curve_, runs_left_);
  return contact ? cell.collision(contact->pair) : Hindrance{};
}

Hindrance Shield::fault_of(Cell& cell, const Plan& plan, double until) {
  load(plan, until);
  if (const Hindrance fault = constraint_fault(cell)) return fault;
  return collision_fault(cell, table(cell));
}

void Shield::adopt(Cell& cell) {
  tight_ = true;
  refused_.until = 0;
  runs_left_ = kRunsInNewWorld;
  for (std::size_t j = 0; j < plan_.size(); ++j) {
    heads_[j] = {tick_, states_[j]};
    state_.positions[j] = states_[j].position;
  }
  auto contact = any_contact(cell.query(table_of(*cell.prepared), time()), state_.positions.data());
  cell.is_eased = cell.is_eased && contact;
  if (cell.is_eased) contact = any_contact(cell.query(cell.table(), time()), state_.positions.data());
  danger_ = contact ? cell.collision(contact->pair) : fault_of(cell, plan_, cell.proved_until);
  can_move_ = !danger_;
  if (!danger_) return;
  // The last of these is the hardest.
  for (const bool together : {true, false}) {
    runs_left_ = kRunsInNewWorld;
    add_stops(rates_, together);
    for (std::size_t j = 0; j < plan_.size() && !together; ++j) {
      if (plan_[j].end() <= trial_[j].end()) trial_[j] = plan_[j];
    }
    if (contact || fault_of(cell, trial_, cell.proved_until)) continue;
    plan_.swap(trial_);
    danger_ = {};
    can_move_ = true;
    return;
  }
  const auto comes_to_rest = [&](const Plan& plan) {
    runs_left_ = kRunsInNewWorld;
    return !contact && cell.proved_until > time() && !fault_of(cell, plan, 0);
  };
  // The hardest stop leaves the plan's line, and so may hit what the plan does not.
  can_move_ = comes_to_rest(trial_);
  if (!can_move_ && comes_to_rest(plan_)) {
    can_move_ = true;
    return;
  }
  load(trial_, 0);
  if (can_move_ || !constraint_fault(cell)) plan_.swap(trial_);
}

void Shield::review(Cell& cell) {
  // While the arm can move, its plan is proved up to its end. So nothing changes if it would still be hit there.
  if (const Tick to_rest = ticks_to_rest(); can_move_ && to_rest > 0) {
    for (std::size_t j = 0; j < plan_.size(); ++j) state_.positions[j] = rest_position(j);
    runs_left_ = kRunsInMotion;
    const auto contact =
        bounded_standing_check(cell.query(cell.table(), time()), state_.positions.data(),
                               static_cast<double>(to_rest) * h_, cell.proved_until - time(), runs_left_);
    if (contact && runs_left_ >= 0) {
      danger_ = cell.collision(contact->pair);
      return;
    }
  }
  adopt(cell);
}

void Shield::restore_margins(Cell& cell) {
  if (!cell.is_eased || ticks_to_rest() > 0 || tick_ % kTicksBetweenPaddings != 0) return;
  for (std::size_t j = 0; j < plan_.size(); ++j) state_.positions[j] = states_[j].position;
  if (!any_contact(cell.query(table_of(*cell.prepared), time()), state_.positions.data())) adopt(cell);
}

Tick Shield::ticks_to_rest() const { return std::ranges::max(plan_, {}, &JointPlan::end).end() - tick_; }

Hindrance Shield::propose(Cell& cell, std::span<const double> accelerations, std::span<const Rates> braking) {
  if (!can_move_) return danger_;
  const bool stands = ticks_to_rest() <= 0;
  // The same step from the same place would only be refused again, and a refusal is the longest kind of tick.
  if (stands && time() < refused_.until && tight_ == refused_.tight &&
      std::ranges::equal(accelerations, refused_.accelerations))
    return refused_.fault;
  refused_.until = 0;
  for (std::size_t j = 0; j < plan_.size(); ++j) {
    heads_[j] = {tick_, states_[j]};
    heads_[j].ramp(std::isfinite(accelerations[j]) ? accelerations[j] : 0, 1, h_);
  }
  const bool tries_hard = static_cast<double>(ticks_to_rest() - 3) * h_ <= kSlowStop && time() >= next_hard_try_;
  runs_left_ = tries_hard ? kRunsWhenSlow : kRunsInMotion;
  Hindrance fault;
  for (const bool together : {true, false}) {
    add_stops(braking, together);
    // An arm that stands in the way of something that is still to come may try to get out of it.
    fault = fault_of(cell, trial_, danger_ ? 0 : cell.proved_until);
    if (!fault || runs_left_ < 0) break;
  }
  if (tries_hard && runs_left_ < 0) next_hard_try_ = time() + kRetryAfter;
  if (stands && fault.cause == ServoCause::kCollision) {
    refused_.accelerations.assign(accelerations.begin(), accelerations.end());
    refused_.tight = tight_;
    refused_.fault = fault;
    refused_.until = time() + kRetryAfter;
  }
  if (fault) return fault;
  plan_.swap(trial_);
  if (!tight_ || tick_ % kTicksBetweenPaddings != 0) return {};
  if (cell.is_eased) {
    cell.is_eased = static_cast<bool>(collision_fault(cell, table_of(*cell.prepared)));
  } else {
    tight_ = static_cast<bool>(collision_fault(cell, cell.padded_table));
  }
  return {};
}

void Shield::advance() {
  ++tick_;
  for (std::size_t j = 0; j < plan_.size(); ++j) states_[j] = plan_[j].at(tick_, h_);
}
}  // namespace clearway::detail
