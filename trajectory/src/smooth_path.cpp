#include "clearway/trajectory/internal/smooth_path.hpp"

#include <algorithm>
#include <cmath>

#include "clearway/trajectory/internal/grid.hpp"
#include "clearway/trajectory/internal/splice.hpp"

namespace clearway::detail {
namespace {
constexpr double kShortestPhase = 4e-3;
constexpr double kLimitShare = 0.85;  // The rest is left for the path's own bends.

/// From rest to a steady rate: the acceleration rises for `edge` seconds, holds for `middle`, and falls for `edge`.
struct Ramp {
  double edge = 0;
  double middle = 0;

  [[nodiscard]] double duration() const { return 2 * edge + middle; }
};

double rounded_up(double seconds) { return std::ceil(std::max(seconds, kShortestPhase) * 1e6) / 1e6; }

/// The most that the share's rate may be for one kind of limit, where the path has this slope.
double allowed(const Config& limit, const Config& slope) {
  return 1 / std::max(slope.cwiseAbs().cwiseQuotient(limit).maxCoeff(), 1e-30);
}

Ramp ramp_to(double rate, const TrajectoryPoint& end, const JointLimits& limits) {
  const double rise = rate / (kLimitShare * allowed(limits.acceleration, end.velocities));
  const double edge = std::max(rate / (kLimitShare * allowed(limits.jerk, end.velocities)) / rise, kShortestPhase);
  if (rise - edge >= kShortestPhase) return {rounded_up(edge), rounded_up(rise - edge)};
  return {rounded_up(std::max(rise, std::sqrt(edge * rise))), 0};
}

/// Builds the points, one phase of constant jerk after another.
class Traveller {
 public:
  explicit Traveller(const Trajectory& path, double rate) : path_(path), rate_(rate) { add_point(); }

  void ramp(const Ramp& ramp, double change) {
    if (ramp.edge == 0) return;
    const double jerk = change / (ramp.edge * (ramp.edge + ramp.middle));
    phase(ramp.edge, jerk);
    if (ramp.middle > 0) phase(ramp.middle, 0);
    phase(ramp.edge, -jerk);
  }

  /// Has about a point for each of the path's knots that it passes.
  void phase(double duration, double jerk) {
    const double fastest = std::max(rate_, rate_ + duration * (gain_ + duration * jerk / 2));
    const double knots = fastest * duration * static_cast<double>(path_.points().size());
    const int parts = static_cast<int>(std::max(1.0, std::min(std::ceil(knots), duration / kShortestPhase)));
    const double began = time_;
    for (int part = 1; part <= parts; ++part) {
      const double time = whole_nanoseconds(began + duration * part / parts);
      const double h = time - time_;
      share_ += h * (rate_ + h * (gain_ / 2 + h * jerk / 6));
      rate_ += h * (gain_ + h * jerk / 2);
      gain_ += h * jerk;
      time_ = time;
      add_point();
    }
  }

  /// The last point is made afresh, to be rid of the rounding on the way.
  Trajectory finish(double rate) {
    points_.pop_back();
    share_ = 1;
    rate_ = rate;
    gain_ = 0;
    add_point();
    if (rate == 0) points_.back() = at_rest(points_.back().positions, time_);
    return {path_.joint_names(), std::move(points_)};
  }

 private:
  void add_point() {
    TrajectoryPoint& point = points_.emplace_back(path_.sample(share_));
    point.time = time_;
    point.accelerations = rate_ * rate_ * point.accelerations + gain_ * point.velocities;
    point.velocities *= rate_;
  }

  const Trajectory& path_;
  std::vector<TrajectoryPoint> points_;
  double time_ = 0;
  double share_ = 0;
  double rate_;
  double gain_ = 0;
};
}  // namespace

Trajectory smooth_path(const std::vector<std::string>& joint_names, const std::vector<Config>& knots) {
  const std::size_t last = knots.size() - 1;
  const auto count = static_cast<double>(last);
  // The second derivatives solve m[i-1] + 4 m[i] + m[i+1] = 6 bend[i]. The two pieces at each end are one cubic.
  std::vector<Config> m(knots.size());
  const auto bend = [&](std::size_t i) -> Config { return (knots[i + 1] - knots[i]) - (knots[i] - knots[i - 1]); };
  std::vector<double> next_weight(knots.size());
  m[1] = bend(1);
  for (std::size_t i = 2; i + 1 < last; ++i) {
    next_weight[i] = 1 / (4 - next_weight[i - 1]);
    m[i] = next_weight[i] * (6 * bend(i) - m[i - 1]);
  }
  m[last - 1] = bend(last - 1);
  for (std::size_t i = last - 2; i >= 2; --i) m[i] -= next_weight[i] * m[i + 1];
  m[0] = 2 * m[1] - m[2];
  m[last] = 2 * m[last - 1] - m[last - 2];

  std::vector<TrajectoryPoint> points;
  for (std::size_t i = 0; i <= last; ++i) {
    const std::size_t other = i < last ? i + 1 : i - 1;
    const Config slope = (i < last ? count : -count) * (knots[other] - knots[i] - (2 * m[i] + m[other]) / 6);
    points.push_back({static_cast<double>(i) / count, knots[i], slope, count * count * m[i]});
  }
  return {joint_names, std::move(points)};
}

Trajectory time_smooth_path(const Trajectory& path, double max_rate, const JointLimits& limits,
                            const Passing& passing) {
  double by_joints = 0;
  for (const TrajectoryPoint& point : path.points())
    by_joints = std::max(by_joints, 0.999 * allowed(limits.velocity, point.velocities));
  double rate = std::min({max_rate, by_joints, 1 / kShortestPhase});
  Ramp up;
  Ramp down;
  for (;; rate *= 0.95) {
    require_bearable(1 / rate);
    if (!passing.start) up = ramp_to(rate, path.points().front(), limits);
    if (!passing.end) down = ramp_to(rate, path.points().back(), limits);
    if (rate * (up.duration() + down.duration()) / 2 <= 1) break;
  }
  const double ramps = (up.duration() + down.duration()) / 2;
  const double cruise = rounded_up(1 / rate - ramps);
  rate = 1 / (cruise + ramps);
  Traveller traveller(path, passing.start ? rate : 0);
  traveller.ramp(up, rate);
  traveller.phase(cruise, 0);
  traveller.ramp(down, -rate);
  return traveller.finish(passing.end ? rate : 0);
}
}  // namespace clearway::detail
