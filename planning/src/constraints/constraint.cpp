#include "planning/src/constraints/constraint.hpp"

#include <algorithm>

namespace clearway::detail {
namespace {
/// Nothing passes for lack of work: once the halvings are spent, the proof fails.
constexpr int kQuickHalvings = 200;
constexpr int kThoroughHalvings = 4'000'000;
constexpr int kMaxDepth = 40;

struct Bisection {
  using Value = Constraint::Value;

  Value at(double time) {
    curve.evaluate(time, state);
    return constraint.value(state);
  }

  /// About when the constraint is first broken, or where its proof was given up.
  std::optional<double> first_violation(double from, double to) {
    Value first = at(from);
    if (!first.holds()) return from;
    for (int piece = curve.piece_at(from); from < to; ++piece) {
      const double end = std::min(to, curve.time(piece + 1));
      const Value last = at(end);
      if (const auto time = within(first, last, {curve, piece, from, end, state}, 0)) return time;
      first = last;
      from = end;
    }
    return std::nullopt;
  }

  std::optional<double> within(const Value& first, const Value& last, const Interval& interval, int depth) {
    deadline.check();
    if (last.holds() && constraint.bound(first, last, interval)) return std::nullopt;
    if ((quick && !last.holds()) || depth == kMaxDepth || --halvings < 0) return interval.to;
    const double time = interval.middle();
    const Value middle = at(time);
    if (auto found = within(first, middle, {curve, interval.piece, interval.from, time, state}, depth + 1))
      return found;
    return within(middle, last, {curve, interval.piece, time, interval.to, state}, depth + 1);
  }

  const Constraint& constraint;
  const Spline& curve;
  const Deadline& deadline;
  TrajectoryPoint& state;
  bool quick;
  int halvings = quick ? kQuickHalvings : kThoroughHalvings;
};
}  // namespace

std::optional<Failure> prove_constraint(const Constraint& constraint, const Spline& curve, double from, double to,
                                        const Deadline& deadline) {
  constexpr int kSamples = 400;  // For the worst value, which only the failure reports.
  TrajectoryPoint scratch;
  Bisection bisection{constraint, curve, deadline, scratch, false};
  const std::optional<double> time = bisection.first_violation(from, std::min(to, curve.end()));
  if (!time) return std::nullopt;
  Constraint::Value worst = bisection.at(*time);
  for (int i = 1; i <= kSamples && *time < to; ++i) {
    const Constraint::Value value = bisection.at(*time + (to - *time) * i / kSamples);
    if (value.excess > worst.excess) worst = value;
  }
  Failure failure = constraint.failure(worst);
  failure.time = time;
  return failure;
}

bool holds_along(const Constraint& constraint, const Spline& curve) {
  TrajectoryPoint scratch;
  return holds_along(constraint, curve, scratch);
}

bool holds_along(const Constraint& constraint, const Spline& curve, TrajectoryPoint& scratch) {
  const Deadline never;
  Bisection bisection{constraint, curve, never, scratch, true};
  // Most that fail do so in the middle.
  return bisection.at((curve.begin() + curve.end()) / 2).holds() &&
         !bisection.first_violation(curve.begin(), curve.end());
}
}  // namespace clearway::detail
