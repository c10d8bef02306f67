// The proof that a trajectory keeps its limits. A polynomial lies within the range of its Bezier control points, and
// halving its interval draws that range in. The worst error of the arithmetic here counts against the curve.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/trajectory/trajectory.hpp"
#include "trajectory/src/quintic.hpp"

namespace clearway {
namespace {
using detail::JointState;
using detail::state_of;

// A curve that is meant to lie on a limit is allowed this much for the rounding of its points.
constexpr double kPositionSlack = 1e-9;
constexpr double kRateSlack = 1 + 1e-9;
constexpr double kStartAllowance = 1e-4;
// Bounds the error of a position or velocity control point, relative to the largest of them.
constexpr double kRounding = 32 * std::numeric_limits<double>::epsilon();
constexpr int kHalvings = 48;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// The control points of a polynomial on [0, 1].
template <std::size_t N>
using Bezier = std::array<double, N>;

/// The largest magnitude. NaN if the middle point is NaN, as `std::max` then returns its first argument.
template <std::size_t N>
[[gnu::always_inline]] inline double magnitude(const Bezier<N>& curve) {
  double largest = std::abs(curve[N / 2]);
#pragma GCC unroll 3
  for (std::size_t i = 0; i < N / 2; ++i) {
    largest = std::max(largest, std::max(std::abs(curve[i]), std::abs(curve[N - 1 - i])));
  }
  return largest;
}

template <std::size_t N>
std::pair<Bezier<N>, Bezier<N>> halves(Bezier<N> curve) {
  Bezier<N> left{};
  for (std::size_t level = 0; level < N; ++level) {
    left[level] = curve[0];
    for (std::size_t i = 0; i + level + 1 < N; ++i) curve[i] = curve[i] / 2 + curve[i + 1] / 2;
  }
  return {left, curve};
}

/// The first place in [0, 1] at which the curve cannot be shown to be at most `bound`.
template <std::size_t N>
std::optional<double> first_above(const Bezier<N>& curve, double bound, int halvings = kHalvings) {
  if (std::ranges::max(curve) <= bound) return std::nullopt;
  if (curve.front() > bound || halvings == 0) return 0.0;
  const auto [left, right] = halves(curve);
  if (const auto u = first_above(left, bound, halvings - 1)) return *u / 2;
  if (const auto u = first_above(right, bound, halvings - 1)) return (1 + *u) / 2;
  return std::nullopt;
}

/// The greater of `best` and the curve's maximum, to within `precision`.
template <std::size_t N>
double peak(const Bezier<N>& curve, double best, double precision, int halvings = kHalvings) {
  best = std::max({best, curve.front(), curve.back()});
  if (std::ranges::max(curve) <= best + precision || halvings == 0) return best;
  auto [first, second] = halves(curve);
  if (std::ranges::max(first) < std::ranges::max(second)) std::swap(first, second);
  return peak(second, peak(first, best, precision, halvings - 1), precision, halvings - 1);
}

/// One joint's derivatives between two points, and bounds on the errors of their control points.
struct Rates {
  Bezier<5> velocity;
  Bezier<4> acceleration;
  Bezier<3> jerk;
  double velocity_error;
  double acceleration_error;
  double jerk_error;
};

/// Differences of `control_points`, in a form that takes the end values as they are given and so cancels less.
/// The middle velocity depends on every input, so any overflow makes all three errors infinite or NaN.
[[gnu::always_inline]] inline Rates rates_of(const JointState& from, const JointState& to, double h, double per_h) {
  const double v0 = from.velocity;
  const double v4 = to.velocity;
  const double a0 = from.acceleration;
  const double a3 = to.acceleration;
  const double v1 = v0 + a0 * (h / 4);
  const double v3 = v4 - a3 * (h / 4);
  const double v2 = (to.position - from.position) * (5 * per_h) - ((v0 + v1) + (v3 + v4));
  const double a1 = (v2 - v1) * (4 * per_h);
  const double a2 = (v3 - v2) * (4 * per_h);
  const Bezier<5> velocity{v0, v1, v2, v3, v4};
  const double error = kRounding * magnitude(velocity);
  return {velocity, {a0, a1, a2, a3},    {(a1 - a0) * (3 * per_h), (a2 - a1) * (3 * per_h), (a3 - a2) * (3 * per_h)},
          error,    error * (8 * per_h), error * (8 * per_h) * (6 * per_h)};
}

/// A limit as it is reported, and the value past which it counts as breached.
struct Limit {
  double stated;
  double allowed;
};
struct Range {
  Limit lower;
  Limit upper;
};

Range rate_range(double limit) { return {{-limit, -limit * kRateSlack}, {limit, limit * kRateSlack}}; }

Range position_range(double lower, double upper, double start) {
  const bool excused = std::max(lower - start, start - upper) <= kStartAllowance + kPositionSlack;
  return {{lower, (excused ? std::min(lower, start) : lower) - kPositionSlack},
          {upper, (excused ? std::max(upper, start) : upper) + kPositionSlack}};
}

/// Keeps the earliest breach of the curves that it is shown.
class BreachSearch {
 public:
  BreachSearch(const JointGroup& group, const TrajectoryPoint& start)
      : names_(group.joint_names()), limits_(group.limits()) {
    positions_.reserve(names_.size());
    for (Eigen::Index joint = 0; joint < group.size(); ++joint) {
      positions_.push_back(position_range(limits_.lower[joint], limits_.upper[joint], start.positions[joint]));
    }
  }

  void check_point(const TrajectoryPoint& point) {
    for (Eigen::Index joint = 0; joint < point.positions.size(); ++joint) {
      const Place place{joint, point.time, 0};
      check<1>(place, LimitKind::kPosition, {point.positions[joint]}, 0, positions_[joint]);
      check<1>(place, LimitKind::kVelocity, {point.velocities[joint]}, 0, rate_range(limits_.velocity[joint]));
      check<1>(place, LimitKind::kAcceleration, {point.accelerations[joint]}, 0,
               rate_range(limits_.acceleration[joint]));
    }
  }

  void check_piece(const TrajectoryPoint& from, const TrajectoryPoint& to) {
    const double h = to.time - from.time;
    const double per_h = 1 / h;
    for (Eigen::Index joint = 0; joint < from.positions.size(); ++joint) {
      const Rates rates = rates_of(state_of(from, joint), state_of(to, joint), h, per_h);
      const double speed = magnitude(rates.velocity) + rates.velocity_error;
      const double q = from.positions[joint];
      const bool plainly_inside =
          speed <= limits_.velocity[joint] &&
          magnitude(rates.acceleration) + rates.acceleration_error <= limits_.acceleration[joint] &&
          magnitude(rates.jerk) + rates.jerk_error <= limits_.jerk[joint] &&
          q - speed * h > positions_[joint].lower.allowed && q + speed * h < positions_[joint].upper.allowed;
      if (!plainly_inside) check_closely(from, to, joint);
    }
  }

  [[nodiscard]] const std::optional<LimitBreach>& first() const { return first_; }

 private:
  struct Place {
    Eigen::Index joint;
    double time;
    double duration;
  };

  // Kept out of line so that the common case compiles to straight code.
  [[gnu::noinline]] void check_closely(const TrajectoryPoint& from, const TrajectoryPoint& to, Eigen::Index joint) {
    const Place place{joint, from.time, to.time - from.time};
    Bezier<6> position = detail::control_points(from, to, joint);
    const double position_error = kRounding * (magnitude(position) + std::abs(from.positions[joint]));
    for (double& value : position) value += from.positions[joint];
    const Rates rates = rates_of(state_of(from, joint), state_of(to, joint), place.duration, 1 / place.duration);
    check(place, LimitKind::kPosition, position, position_error, positions_[joint]);
    check(place, LimitKind::kVelocity, rates.velocity, rates.velocity_error, rate_range(limits_.velocity[joint]));
    check(place, LimitKind::kAcceleration, rates.acceleration, rates.acceleration_error,
          rate_range(limits_.acceleration[joint]));
    check(place, LimitKind::kJerk, rates.jerk, rates.jerk_error, rate_range(limits_.jerk[joint]));
  }

  template <std::size_t N>
  void check(const Place& place, LimitKind kind, Bezier<N> curve, double error, const Range& range) {
    if (!std::isfinite(error) || !std::ranges::all_of(curve, [](double value) { return std::isfinite(value); })) {
      if (is_earliest(place.time)) first_ = {names_[place.joint], kind, place.time, kInfinity, range.upper.stated};
      return;
    }
    for (const auto& [sign, limit] : {std::pair{1.0, range.upper}, std::pair{-1.0, range.lower}}) {
      if (const auto u = first_above(curve, sign * limit.allowed - error)) {
        const double time = place.time + *u * place.duration;
        if (is_earliest(time)) {
          const double worst = peak(curve, -kInfinity, kRounding * magnitude(curve)) + error;
          first_ = {names_[place.joint], kind, time, sign * worst, limit.stated};
        }
      }
      for (double& value : curve) value = -value;
    }
  }

  [[nodiscard]] bool is_earliest(double time) const { return !first_ || time < first_->time; }

  const std::vector<std::string>& names_;
  const JointLimits& limits_;
  std::vector<Range> positions_;
  std::optional<LimitBreach> first_;
};

template <std::size_t N>
bool stays_within(Bezier<N> curve, double error, double lower, double upper) {
  constexpr int kFewHalvings = 12;  // More pass a curve that comes closer to a limit, and take longer.
  if (first_above(curve, upper - error, kFewHalvings)) return false;
  for (double& value : curve) value = -value;
  return !first_above(curve, -lower - error, kFewHalvings);
}
}  // namespace

bool detail::keeps_limits(const JointState& from, const JointState& to, double h, const PieceLimits& limits) {
  const Rates rates = rates_of(from, to, h, 1 / h);
  if (!std::isfinite(rates.jerk_error)) return false;
  Bezier<6> position = control_points(from, to, h);
  const double position_error = kRounding * (magnitude(position) + std::abs(from.position));
  for (double& value : position) value += from.position;
  return stays_within(position, position_error, limits.lower, limits.upper) &&
         stays_within(rates.velocity, rates.velocity_error, -limits.velocity, limits.velocity) &&
         stays_within(rates.acceleration, rates.acceleration_error, -limits.acceleration, limits.acceleration) &&
         stays_within(rates.jerk, rates.jerk_error, -limits.jerk, limits.jerk);
}

std::optional<LimitBreach> first_limit_breach(const JointGroup& group, const Trajectory& trajectory) {
  if (trajectory.joint_names() != group.joint_names()) {
    throw InputError("the trajectory has the joints " + detail::quote_all(trajectory.joint_names()) +
                     ", but must have the group's, in this order: " + detail::quote_all(group.joint_names()));
  }
  const std::vector<TrajectoryPoint>& points = trajectory.points();
  BreachSearch search(group, points.front());
  if (points.size() == 1) search.check_point(points.front());
  for (std::size_t i = 1; i < points.size() && !search.first(); ++i) search.check_piece(points[i - 1], points[i]);
  return search.first();
}
}  // namespace clearway
