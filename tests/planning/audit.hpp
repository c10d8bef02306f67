#pragma once
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <numbers>

#include "clearway/planning/planner.hpp"
#include "tests/support/reference_scene.hpp"

// What a plan promises, checked by sampling with none of the library's curve, kinematics or collision code.
namespace clearway::test {
constexpr double kTurn = 2 * std::numbers::pi;

/// The quintic that one joint follows between two points. A controller holds their times in nanoseconds.
class Quintic {
 public:
  Quintic(const TrajectoryPoint& from, const TrajectoryPoint& to, Eigen::Index j)
      : length_((std::llround(to.time * 1e9) - std::llround(from.time * 1e9)) / 1e9L) {
    c_[0] = from.positions[j];
    c_[1] = from.velocities[j] * length_;
    c_[2] = from.accelerations[j] * length_ * length_ / 2;
    // What the first three terms leave to be done.
    const long double p = (to.positions[j] - c_[0]) - c_[1] - c_[2];
    const long double v = to.velocities[j] * length_ - c_[1] - 2 * c_[2];
    const long double a = to.accelerations[j] * length_ * length_ - 2 * c_[2];
    c_[3] = 10 * p - 4 * v + a / 2;
    c_[4] = -15 * p + 7 * v - a;
    c_[5] = 6 * p - 3 * v + a / 2;
  }

  /// The derivative of this `order` by time, at a `share` of the way from one point to the other.
  [[nodiscard]] double at(double share, int order) const {
    long double sum = 0;
    for (int power = 5; power >= order; --power) {
      int factor = 1;
      for (int i = 0; i < order; ++i) factor *= power - i;
      sum = sum * share + factor * c_[power];
    }
    for (int i = 0; i < order; ++i) sum /= length_;
    return static_cast<double>(sum);
  }

 private:
  long double length_;
  std::array<long double, 6> c_{};
};

/// Positions, or a derivative of them, at a time.
inline Config state_at(const Trajectory& trajectory, double time, int order = 0) {
  const std::vector<TrajectoryPoint>& points = trajectory.points();
  std::size_t i = 1;
  while (i + 1 < points.size() && points[i].time < time) ++i;
  const double share = (time - points[i - 1].time) / (points.at(i).time - points[i - 1].time);
  Config state(points[i].positions.size());
  for (Eigen::Index j = 0; j < state.size(); ++j) state[j] = Quintic(points[i - 1], points[i], j).at(share, order);
  return state;
}

inline testing::AssertionResult keeps_limits(const Trajectory& trajectory, const JointLimits& limits) {
  constexpr int kSamples = 16;  // Between each two points.
  const std::vector<TrajectoryPoint>& points = trajectory.points();
  for (Eigen::Index j = 0; j < limits.lower.size(); ++j) {
    const double start = points[0].positions[j];
    const std::array high{std::max(limits.upper[j], start) + 1e-9, limits.velocity[j] * (1 + 1e-9),
                          limits.acceleration[j] * (1 + 1e-9), limits.jerk[j] * (1 + 1e-9)};
    const std::array low{std::min(limits.lower[j], start) - 1e-9, -high[1], -high[2], -high[3]};
    for (std::size_t i = 1; i < points.size(); ++i) {
      const Quintic piece(points[i - 1], points[i], j);
      for (int sample = 0; sample <= kSamples; ++sample) {
        for (int order = 0; order < 4; ++order) {
          const double value = piece.at(static_cast<double>(sample) / kSamples, order);
          if (value >= low[order] && value <= high[order]) continue;
          return testing::AssertionFailure()
                 << "before point " << i << ", derivative " << order << " of " << trajectory.joint_names()[j] << " is "
                 << value << ", outside [" << low[order] << ", " << high[order] << "]";
        }
      }
    }
  }
  return testing::AssertionSuccess();
}

/// From rest at `start` at time 0, through whole nanoseconds, to rest.
inline testing::AssertionResult is_well_formed(const Trajectory& trajectory, const Config& start) {
  const std::vector<TrajectoryPoint>& points = trajectory.points();
  if (points[0].time != 0 || points[0].positions != start) return testing::AssertionFailure() << "it has another start";
  for (const TrajectoryPoint* end : {&points.front(), &points.back()}) {
    if (!end->velocities.isZero(0) || !end->accelerations.isZero(0)) {
      return testing::AssertionFailure() << "it is not at rest at " << end->time << " s";
    }
  }
  for (std::size_t i = 1; i < points.size(); ++i) {
    const long long nanoseconds = std::llround(points[i].time * 1e9);
    const bool is_whole = std::abs(points[i].time - static_cast<double>(nanoseconds) / 1e9) <= 5e-16 * points[i].time;
    if (!is_whole || nanoseconds <= std::llround(points[i - 1].time * 1e9)) {
      return testing::AssertionFailure() << "point " << i << " is at " << points[i].time << " s";
    }
  }
  return testing::AssertionSuccess();
}

/// Every promise of a successful plan, except where it ends.
inline testing::AssertionResult is_sound(const PlanResult& result, const JointGroup& group, const World& world,
                                         const Config& start) {
  constexpr int kSamples = 600;
  if (!result) return testing::AssertionFailure() << to_string(result.status) << ": " << result.message;
  if (!result.trajectory) return testing::AssertionFailure() << "it has no trajectory";
  const Trajectory& trajectory = *result.trajectory;
  if (trajectory.joint_names() != group.joint_names()) return testing::AssertionFailure() << "it has other joints";
  if (auto verdict = is_well_formed(trajectory, start); !verdict) return verdict;
  if (auto verdict = keeps_limits(trajectory, group.limits()); !verdict) return verdict;
  const ReferenceScene reference(group, world);
  for (int i = 0; i <= kSamples && trajectory.points().size() > 1; ++i) {
    const double time = trajectory.duration() * i / kSamples;
    if (reference.collides(state_at(trajectory, time))) {
      return testing::AssertionFailure() << "it collides at " << time << " s";
    }
  }
  return testing::AssertionSuccess();
}

inline const Config& end_of(const PlanResult& result) { return result.trajectory.value().points().back().positions; }

/// As `is_sound`, and it ends exactly at `goal`, or whole turns from it on a continuous joint.
inline testing::AssertionResult is_sound(const PlanResult& result, const JointGroup& group, const World& world,
                                         const Config& start, const Config& goal) {
  if (auto verdict = is_sound(result, group, world, start); !verdict) return verdict;
  for (Eigen::Index j = 0; j < goal.size(); ++j) {
    const double gap = end_of(result)[j] - goal[j];
    if (std::isfinite(group.limits().lower[j]) ? gap == 0 : std::abs(std::remainder(gap, kTurn)) < 1e-9) continue;
    return testing::AssertionFailure() << group.joint_names()[j] << " ends " << gap << " from its goal";
  }
  return testing::AssertionSuccess();
}

inline Pose reference_pose(const JointGroup& group, const std::string& link, const Config& q) {
  return ReferenceScene(group, World()).link_poses(q)[group.robot().link_index(link)];
}

inline testing::AssertionResult reaches(const JointGroup& group, const Config& q, const PoseGoal& goal) {
  const Pose X_GL = goal.X_WL.inverse() * reference_pose(group, goal.link, q);
  const double distance = X_GL.translation().norm();
  const double angle = Eigen::AngleAxisd(Eigen::Matrix3d(X_GL.linear())).angle();
  if (distance <= goal.position_tolerance && angle <= goal.orientation_tolerance) return testing::AssertionSuccess();
  return testing::AssertionFailure() << goal.link << " is " << distance << " m and " << angle << " rad from its goal";
}

inline bool line_collides(const ReferenceScene& reference, const Config& from, const Config& to) {
  constexpr int kSamples = 300;
  for (int i = 0; i <= kSamples; ++i) {
    if (reference.collides(from + (to - from) * i / kSamples)) return true;
  }
  return false;
}
}  // namespace clearway::test
