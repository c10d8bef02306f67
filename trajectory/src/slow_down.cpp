// The trajectory's own time s is the parameter of its path, and the pace x is the square of the rate at which s passes.
#include "clearway/trajectory/internal/slow_down.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "clearway/trajectory/internal/splice.hpp"
#include "trajectory/src/topp.hpp"

namespace clearway::detail {
namespace {
/// The shares of the limits that the pace is chosen for. The rest absorbs what lies between samples, and smoothing.
constexpr double kRateShare = 0.99;
constexpr double kJerkShare = 0.9;
constexpr double kTorqueShare = 0.98;
constexpr double kMaxTorqueShare = 0.99;
constexpr double kMaxSpeedShare = 0.9985;
constexpr double kLeastPace = 1e-8;

/// How low and high a torque may go beyond `still`, the one that holds the robot still.
std::pair<double, double> headroom(double still, double limit) {
  constexpr double kLeast = 1e-9;
  return {std::min(-limit - still, -kLeast), std::max(limit - still, kLeast)};
}

/// A smooth pace: the cubic B-spline of values that are `cell` apart.
struct Pace {
  double cell;
  std::vector<double> values;

  [[nodiscard]] double value(std::ptrdiff_t i) const { return values[std::clamp(i, {}, std::ssize(values) - 1)]; }
  [[nodiscard]] std::ptrdiff_t cell_at(double s) const { return static_cast<std::ptrdiff_t>(s / cell); }

  /// x and its slope.
  [[nodiscard]] std::pair<double, double> at(double s) const {
    const std::ptrdiff_t i = cell_at(s);
    const double u = s / cell - static_cast<double>(i);
    const double slope = (value(i + 1) - value(i - 1)) / 2;
    const double bend = value(i + 1) - 2 * value(i) + value(i - 1);
    const double twist = value(i + 2) - 2 * value(i + 1) + value(i) - bend;
    return {value(i) + bend / 6 + u * (slope + u * (bend / 2 + u * twist / 6)),
            (slope + u * (bend + u * twist / 2)) / cell};
  }

  [[nodiscard]] bool is_steady(double from, double to) const {
    for (std::ptrdiff_t i = cell_at(from) - 1; i <= cell_at(to) + 1; ++i) {
      if (value(i) != value(i + 1)) return false;
    }
    return true;
  }

  /// By Gauss's three-point rule in each cell.
  [[nodiscard]] double time_between(double from, double to) const {
    const auto slowness = [this](double s) { return 1 / std::sqrt(at(s).first); };
    double time = 0;
    for (std::ptrdiff_t i = cell_at(from); from < to; ++i) {
      const double end = std::min(to, static_cast<double>(i + 1) * cell);
      const double middle = (from + end) / 2;
      const double side = std::sqrt(0.15) * (end - from);
      time += (end - from) * (5 * slowness(middle - side) + 8 * slowness(middle) + 5 * slowness(middle + side)) / 18;
      from = end;
    }
    return time;
  }
};

/// Adds the cell that begins at `now`.
void add_cell(Topp& topp, double length, const TrajectoryPoint& now, const Config& jerk, const JointLimits& limits,
              const TorqueLimits& torques, const SpeedShare& speeds) {
  const Config& slope = now.velocities;
  const Config& bend = now.accelerations;
  const double by_speed =
      kRateShare / std::max(slope.cwiseAbs().cwiseQuotient(limits.velocity).maxCoeff(), speeds ? speeds(now) : 0);
  const double by_jerk = std::cbrt(kJerkShare / jerk.cwiseQuotient(limits.jerk).maxCoeff());
  double rate = std::min({1.0, by_speed, by_jerk});
  const Config zero = Config::Zero(slope.size());
  const Config still = torques.limits.size() > 0 ? torques.at(now.positions, zero, zero) : Config();
  Config drag = Config::Zero(still.size());  // The torque of damping at the old pace.
  for (Eigen::Index j = 0; j < torques.damping.size(); ++j) {
    drag[j] = torques.damping[j] * slope[j];
    const auto [low, high] = headroom(still[j], torques.limits[j]);
    rate = std::min(rate, kTorqueShare * (drag[j] > 0 ? high : -low) / std::abs(drag[j]));
  }
  topp.add_cell(length, rate * rate);
  for (Eigen::Index j = 0; j < slope.size(); ++j) {
    const double acceleration = kRateShare * limits.acceleration[j];
    topp.add_limit(slope[j], bend[j], -acceleration, acceleration);
    const double most = kJerkShare * limits.jerk[j];
    for (const double side : {-3, 3}) topp.add_limit(side * rate * bend[j], rate * jerk[j], -most, most);
  }
  if (torques.limits.size() == 0) return;
  const Config per_u = torques.at(now.positions, zero, slope) - still;
  const Config per_x = torques.at(now.positions, slope, bend) - still - drag;
  for (Eigen::Index j = 0; j < still.size(); ++j) {
    const auto [low, high] = headroom(still[j], torques.limits[j]);
    if (!std::isfinite(high)) continue;
    // Damping goes with the root of x. This is its tangent at the greatest x.
    const double base = drag[j] * rate / 2;
    const double steepness = drag[j] == 0 ? 0 : drag[j] / (2 * rate);
    topp.add_limit(per_u[j], per_x[j] + steepness, kTorqueShare * low - base, kTorqueShare * high - base);
  }
}

/// Replaces each value with what `reduce` makes of those within `radius` of it.
template <class Reduce>
void filter(Pace& pace, int radius, const Reduce& reduce) {
  std::vector<double> near(2 * radius + 1);
  std::vector<double> filtered(pace.values.size());
  for (std::ptrdiff_t i = 0; i < std::ssize(filtered); ++i) {
    for (int k = -radius; k <= radius; ++k) near[k + radius] = pace.value(i + k);
    filtered[i] = reduce(near);
  }
  pace.values = std::move(filtered);
}

Pace choose_pace(const Trajectory& trajectory, const JointLimits& limits, const TorqueLimits& torques,
                 const SpeedShare& speeds) {
  const double duration = trajectory.duration();
  // The pace changes over about the time that a joint needs to reach its acceleration limit.
  const double ramp = std::max(0.02, std::min(limits.acceleration.cwiseQuotient(limits.jerk).maxCoeff(), duration / 4));
  const int cells = static_cast<int>(std::clamp(std::ceil(6 * duration / ramp), 4.0, 4000.0));
  Pace pace{duration / cells, {}};
  Topp topp;
  TrajectoryPoint now = trajectory.sample(0);
  Config jerk_before = Config::Zero(now.positions.size());
  for (int i = 0; i <= cells; ++i) {
    TrajectoryPoint next = trajectory.sample((i + 1) * pace.cell);
    const Config jerk_after = (next.accelerations - now.accelerations).cwiseAbs() / pace.cell;
    add_cell(topp, pace.cell, now, jerk_before.cwiseMax(jerk_after), limits, torques, speeds);
    topp.add_limit(1, 0, -0.08 / ramp, 0.08 / ramp);
    now = std::move(next);
    jerk_before = jerk_after;
  }
  pace.values = topp.solve(1, 1);
  pace.values.pop_back();
  // A mean of the least values around is smooth, and nowhere above what it came from.
  const int radius = std::min(static_cast<int>(std::ceil(ramp / pace.cell)), cells);
  filter(pace, radius + 2, [](const auto& near) { return std::max(std::ranges::min(near), kLeastPace); });
  filter(pace, radius, [](const auto& near) {
    return std::accumulate(near.begin(), near.end(), 0.0) / static_cast<double>(near.size());
  });
  return pace;
}

/// The trajectory at a pace. It keeps a point for each of the old ones, since the jerk may jump there.
Trajectory at_pace(const Trajectory& trajectory, const Pace& pace, std::vector<double>& marks) {
  std::vector<TrajectoryPoint> points;
  double time = 0;
  double done = 0;
  const auto add = [&](double s) {
    time += pace.time_between(done, s);
    done = s;
    const auto [x, slope] = pace.at(s);
    TrajectoryPoint& point = points.emplace_back(trajectory.sample(s));
    point.accelerations = x * point.accelerations + slope / 2 * point.velocities;
    point.velocities *= std::sqrt(x);
    point.time = whole_nanoseconds(time);
    point.positions += (point.time - time) * point.velocities;
    point.velocities += (point.time - time) * point.accelerations;
  };
  auto mark = marks.begin();
  for (const TrajectoryPoint& old : trajectory.points()) {
    const double from = done;
    const double parts = pace.is_steady(from, old.time) ? 1 : std::ceil((old.time - from) / (3 * pace.cell));
    for (int part = 1; part < parts; ++part) add(from + (old.time - from) * part / parts);
    add(old.time);
    for (; mark != marks.end() && *mark == old.time; ++mark) *mark = points.back().time;
  }
  return {trajectory.joint_names(), std::move(points)};
}

/// What the pace must be multiplied by, everywhere, to mend a breach; 1 if there is none that slowing would mend.
double factor_needed(const Trajectory& trajectory, const JointGroup& group, const TorqueLimits& torques,
                     const SpeedShare& speeds) {
  constexpr double kSpare = 0.997;
  if (const auto breach = first_limit_breach(group, trajectory); breach && breach->kind != LimitKind::kPosition) {
    const double share = std::clamp(breach->limit / breach->value, 0.1, 1.0);
    return kSpare * std::pow(share, 2.0 / static_cast<int>(breach->kind));
  }
  const Config& limits = torques.limits;
  if (limits.size() == 0 && !speeds) return 1;
  const Config zero = Config::Zero(group.size());
  const std::vector<TrajectoryPoint>& points = trajectory.points();
  double worst = 0;
  TrajectoryPoint now;
  for (std::size_t i = 1; i < points.size(); ++i) {
    const double length = points[i].time - points[i - 1].time;
    const int samples = 2 + static_cast<int>(std::min(200 * length / trajectory.duration(), 200.0));
    for (int k = 0; k < samples; ++k) {
      trajectory.sample(points[i].time - length * k / samples, now);
      if (speeds) worst = std::max(worst, kMaxTorqueShare * std::pow(speeds(now) / kMaxSpeedShare, 2));
      if (limits.size() == 0) continue;
      const Config still = torques.at(now.positions, zero, zero);
      const Config more = torques.at(now.positions, now.velocities, now.accelerations) - still;
      for (Eigen::Index j = 0; j < limits.size(); ++j) {
        const auto [low, high] = headroom(still[j], limits[j]);
        if (std::abs(still[j]) < limits[j]) worst = std::max({worst, more[j] / low, more[j] / high});
      }
    }
  }
  return worst > kMaxTorqueShare ? kSpare * kMaxTorqueShare / worst : 1;
}
}  // namespace

Trajectory slow_down(const Trajectory& trajectory, const JointGroup& group, const TorqueLimits& torques,
                     const SpeedShare& speeds, std::vector<double>& marks, const Deadline& deadline) {
  constexpr int kMaxRounds = 40;
  if (trajectory.points().size() == 1 || factor_needed(trajectory, group, torques, speeds) == 1) return trajectory;
  Pace pace = choose_pace(trajectory, group.limits(), torques, speeds);
  const std::vector<double> old_marks = marks;
  for (int round = 0;; ++round) {
    deadline.check();
    marks = old_marks;
    Trajectory slower = at_pace(trajectory, pace, marks);
    const double factor = factor_needed(slower, group, torques, speeds);
    if (factor == 1 || round == kMaxRounds || factor * std::ranges::min(pace.values) < kLeastPace) return slower;
    for (double& value : pace.values) value *= factor;
  }
}
}  // namespace clearway::detail
