#include "clearway/trajectory/internal/smooth_path.hpp"

#include <algorithm>

#include "trajectory/src/quintic.hpp"

namespace clearway::detail {
namespace {
/// Stops a joint at the knots of each piece in which it may pass a limit: at first only at the one nearer that limit.
void flatten(std::vector<TrajectoryPoint>& points, Eigen::Index joint, double lower, double upper) {
  constexpr double kRounding = 1e-11;
  const auto stop = [joint](TrajectoryPoint& point) { point.velocities[joint] = point.accelerations[joint] = 0; };
  bool changed = true;
  for (int pass = 0; changed; ++pass) {
    changed = false;
    for (std::size_t i = 1; i < points.size(); ++i) {
      const double first = points[i - 1].positions[joint];
      const double last = points[i].positions[joint];
      const auto [least, most] = std::ranges::minmax(control_points(points[i - 1], points[i], joint));
      const bool is_above = first + most > std::max({upper, first, last}) + kRounding;
      if (!is_above && first + least >= std::min({lower, first, last}) - kRounding) continue;
      changed = true;
      if (pass > 0 || (first > last) == is_above) stop(points[i - 1]);
      if (pass > 0 || (first > last) != is_above) stop(points[i]);
    }
  }
}
}  // namespace

Trajectory smooth_path(const std::vector<std::string>& joint_names, const std::vector<double>& s,
                       const std::vector<Config>& knots, const JointLimits& limits) {
  const std::size_t last = knots.size() - 1;
  const auto span = [&s](std::size_t i) { return s[i + 1] - s[i]; };
  std::vector<TrajectoryPoint> points;
  points.reserve(knots.size());
  for (std::size_t i = 0; i <= last; ++i) {
    const std::size_t piece = std::min(i, last - 1);
    points.push_back({s[i], knots[i], (knots[piece + 1] - knots[piece]) / span(piece), Config::Zero(knots[i].size())});
  }
  // The second derivatives solve a tridiagonal system. The piece at each end is a parabola.
  std::vector<double> next_weight(knots.size(), -1);
  for (std::size_t i = 1; i < last; ++i) {
    const double pivot = 2 * (span(i - 1) + span(i)) - span(i - 1) * next_weight[i - 1] + (i + 1 == last ? span(i) : 0);
    next_weight[i] = span(i) / pivot;
    points[i].accelerations =
        (6 * (points[i].velocities - points[i - 1].velocities) - span(i - 1) * points[i - 1].accelerations) / pivot;
  }
  points[last].accelerations = points[last - 1].accelerations;
  for (std::size_t i = last - 1; i-- > 0;) points[i].accelerations -= next_weight[i] * points[i + 1].accelerations;
  points[last].velocities += span(last - 1) / 2 * points[last].accelerations;
  for (std::size_t i = 0; i < last; ++i)
    points[i].velocities -= span(i) / 6 * (2 * points[i].accelerations + points[i + 1].accelerations);
  for (Eigen::Index j = 0; j < limits.lower.size(); ++j) flatten(points, j, limits.lower[j], limits.upper[j]);
  return {joint_names, std::move(points)};
}
}  // namespace clearway::detail
