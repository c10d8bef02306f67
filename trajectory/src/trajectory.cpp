#include "clearway/trajectory/trajectory.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "trajectory/src/quintic.hpp"

namespace clearway {
namespace {
[[noreturn]] void refuse(std::size_t point, const std::string& problem) {
  throw InputError("points[" + std::to_string(point) + "]", problem);
}

void require_unique(const std::vector<std::string>& names) {
  std::vector<std::string_view> sorted(names.begin(), names.end());
  std::ranges::sort(sorted);
  if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end()) {
    throw InputError("the trajectory names joint " + detail::quote(*twice) + " twice");
  }
}

void require_values(const Config& values, const std::vector<std::string>& names, std::size_t point, const char* field) {
  if (values.size() != std::ssize(names)) {
    refuse(point, "has " + std::to_string(values.size()) + " " + field + ", but the trajectory has " +
                      std::to_string(names.size()) + " joints");
  }
  for (Eigen::Index joint = 0; joint < values.size(); ++joint) {
    if (!std::isfinite(values[joint])) {
      refuse(point, std::string(field) + " holds a value that is not finite, for joint " + detail::quote(names[joint]));
    }
  }
}
}  // namespace

Trajectory::Trajectory(std::vector<std::string> joint_names, std::vector<TrajectoryPoint> points)
    : data_(std::make_shared<const Data>(Data{std::move(joint_names), std::move(points)})) {
  if (data_->points.empty()) throw InputError("the trajectory has no points; it needs at least one");
  require_unique(data_->joint_names);
  for (std::size_t i = 0; i < data_->points.size(); ++i) {
    const TrajectoryPoint& point = data_->points[i];
    if (!std::isfinite(point.time) || point.time < 0) {
      refuse(i, "has the time " + detail::number(point.time) + "; times must be finite and not negative");
    }
    if (i > 0 && point.time <= data_->points[i - 1].time) {
      refuse(i, "has the time " + detail::number(point.time, 12) + ", which is not after the previous point's " +
                    detail::number(data_->points[i - 1].time, 12) + "; times must strictly increase");
    }
    require_values(point.positions, data_->joint_names, i, "positions");
    require_values(point.velocities, data_->joint_names, i, "velocities");
    require_values(point.accelerations, data_->joint_names, i, "accelerations");
  }
}

TrajectoryPoint Trajectory::sample(double time) const {
  TrajectoryPoint state;
  sample(time, state);
  return state;
}

void Trajectory::sample(double time, TrajectoryPoint& state) const {
  if (std::isnan(time)) throw InputError("cannot sample a trajectory at a time that is not a number");
  time = std::clamp(time, data_->points.front().time, data_->points.back().time);
  const auto to = std::ranges::lower_bound(data_->points, time, {}, &TrajectoryPoint::time);
  state = *to;
  if (to->time == time) return;

  const TrajectoryPoint& from = *std::prev(to);
  const double h = to->time - from.time;
  const double u = (time - from.time) / h;
  state.time = time;
  for (Eigen::Index joint = 0; joint < from.positions.size(); ++joint) {
    // De Casteljau's steps, down to the parabola that shares the curve's state at u.
    std::array<double, 6> c = detail::control_points(from, *to, joint);
    for (std::size_t count = 5; count >= 3; --count) {
      for (std::size_t i = 0; i < count; ++i) c[i] += u * (c[i + 1] - c[i]);
    }
    const double left = c[0] + u * (c[1] - c[0]);
    const double right = c[1] + u * (c[2] - c[1]);
    state.positions[joint] = from.positions[joint] + (left + u * (right - left));
    state.velocities[joint] = 5 * (right - left) / h;
    state.accelerations[joint] = 20 * ((c[2] - c[1]) - (c[1] - c[0])) / h / h;
  }
}
}  // namespace clearway
