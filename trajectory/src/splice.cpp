#include "clearway/trajectory/internal/splice.hpp"

#include <algorithm>
#include <cmath>

namespace clearway::detail {
double whole_nanoseconds(double seconds) { return std::round(seconds * 1e9) / 1e9; }

TrajectoryPoint at_rest(const Config& q, double time) {
  return {time, q, Config::Zero(q.size()), Config::Zero(q.size())};
}

bool is_moving(const TrajectoryPoint& state) { return !state.velocities.isZero(0) || !state.accelerations.isZero(0); }

Trajectory slice(const Trajectory& trajectory, double from, double to) {
  std::vector<TrajectoryPoint> points{trajectory.sample(from)};
  const std::vector<TrajectoryPoint>& all = trajectory.points();
  for (auto point = std::ranges::upper_bound(all, points[0].time, {}, &TrajectoryPoint::time);
       point != all.end() && point->time < to; ++point)
    points.push_back(*point);
  if (std::min(to, trajectory.duration()) > points.back().time) points.push_back(trajectory.sample(to));
  return {trajectory.joint_names(), std::move(points)};
}

Trajectory joined(const Trajectory& first, const Trajectory& second) {
  std::vector<TrajectoryPoint> points = first.points();
  for (std::size_t i = 1; i < second.points().size(); ++i) {
    TrajectoryPoint& point = points.emplace_back(second.points()[i]);
    point.time = whole_nanoseconds(first.duration() + point.time);
  }
  return {first.joint_names(), std::move(points)};
}

Trajectory taking_over(const Trajectory& trajectory, const TrajectoryPoint& state, double seconds) {
  std::vector<TrajectoryPoint> points = trajectory.points();
  auto end = std::ranges::lower_bound(points.begin() + 1, points.end() - 1, seconds, {}, &TrajectoryPoint::time);
  if (end->time > 1.5 * seconds) end = points.insert(end, trajectory.sample(whole_nanoseconds(1.25 * seconds)));
  const TrajectoryPoint& first = points.front();
  const Config none = Config::Zero(state.positions.size());
  const Trajectory difference(trajectory.joint_names(), {{0, none, state.velocities - first.velocities,
                                                          state.accelerations - first.accelerations},
                                                         at_rest(none, end->time)});
  for (auto point = points.begin() + 1; point != end; ++point) {
    const TrajectoryPoint more = difference.sample(point->time);
    point->positions += more.positions;
    point->velocities += more.velocities;
    point->accelerations += more.accelerations;
  }
  points.front() = state;
  return {trajectory.joint_names(), std::move(points)};
}

Trajectory through_corners(const std::vector<std::string>& joint_names, const std::vector<Config>& corners) {
  std::vector<TrajectoryPoint> points;
  points.reserve(corners.size());
  for (const Config& q : corners) points.push_back(at_rest(q, static_cast<double>(points.size())));
  return {joint_names, std::move(points)};
}

double share_between_corners(double time) {
  const double u = time - std::floor(time);
  return u * u * u * (10 - 15 * u + 6 * u * u);
}
}  // namespace clearway::detail
