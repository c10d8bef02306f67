#include "planning/src/cartesian/natural_time.hpp"

#include <algorithm>

namespace clearway::detail {
namespace {
/// The pace is evened wholly where the limits allow all of the speed, and not at all where it is so many times too
/// much.
constexpr double kFarTooFast = 1.5;

double sixth_power(double value) { return value * value * value * value * value * value; }

/// By knot, from 0 to 1.
std::vector<double> evenness_of(const std::vector<TrajectoryPoint>& knots, const JointLimits& limits) {
  std::vector<double> evenness(knots.size(), 1);
  for (std::size_t k = 1; k < knots.size(); ++k) {
    const double acceleration = knots[k].accelerations.cwiseAbs().cwiseQuotient(limits.acceleration).maxCoeff();
    const double jerk =
        (knots[k].accelerations - knots[k - 1].accelerations).cwiseAbs().cwiseQuotient(limits.jerk).maxCoeff() /
        (knots[k].time - knots[k - 1].time);
    const double excess = std::max(std::sqrt(acceleration), std::cbrt(jerk));
    const double share = std::clamp((kFarTooFast - excess) / (kFarTooFast - 1), 0.0, 1.0);
    for (std::size_t near = std::max<std::size_t>(k, 2) - 2; near < std::min(k + 2, knots.size()); ++near)
      evenness[near] = std::min(evenness[near], share);
  }
  return evenness;
}
}  // namespace

double natural_time(double of_tool, const Config& change, const JointLimits& limits) {
  return std::cbrt(
      std::sqrt(sixth_power(of_tool) + change.cwiseQuotient(limits.velocity).unaryExpr(&sixth_power).sum()));
}

Trajectory at_even_pace(const Trajectory& path, const ToolChain& chain, double speed, const JointLimits& limits) {
  const std::vector<TrajectoryPoint>& knots = path.points();
  const std::vector<double> evenness = evenness_of(knots, limits);
  const auto pace_of = [&](const TrajectoryPoint& at, double share) {
    const double of_tool = norm(chain.velocity(at.positions.data(), at.velocities.data())) / speed;
    return std::lerp(1, std::max(natural_time(of_tool, at.velocities, limits), kLeastPace), share);
  };
  std::vector<TrajectoryPoint> points = knots;
  TrajectoryPoint state;
  for (std::size_t k = 0; k < points.size(); ++k) {
    TrajectoryPoint& point = points[k];
    const double span = k > 0 ? knots[k].time - knots[k - 1].time : knots[1].time;
    const auto pace_at = [&](double u) {
      path.sample(knots[k - 1].time + u * span, state);
      return pace_of(state, std::lerp(evenness[k - 1], evenness[k], u * u * (3 - 2 * u)));
    };
    const double side = std::sqrt(0.15);  // Gauss's three-point rule.
    if (k > 0)
      point.time =
          points[k - 1].time + span * (5 * pace_at(0.5 - side) + 8 * pace_at(0.5) + 5 * pace_at(0.5 + side)) / 18;
    const double pace = pace_of(point, evenness[k]);
    const double nudge = 1e-4 * span;
    state.positions = point.positions + nudge * point.velocities;
    state.velocities = point.velocities + nudge * point.accelerations;
    const double change = (pace_of(state, evenness[k]) - pace) / nudge;
    point.accelerations = (point.accelerations - change / pace * point.velocities) / (pace * pace);
    point.velocities /= pace;
  }
  return {path.joint_names(), std::move(points)};
}
}  // namespace clearway::detail
