#include "planning/src/constraints/line.hpp"

#include <algorithm>
#include <numbers>

#include "clearway/core/internal/text.hpp"
#include "clearway/kinematics/internal/turns.hpp"
#include "planning/src/constraints/constraint.hpp"
#include "trajectory/src/quintic.hpp"

namespace clearway::detail {
/// Pairs each instant with a share of the line, evenly between the shares of an interval's ends. See docs/proof.md.
class Line::Bound {
 public:
  struct Sample {
    bool holds;
    Config q;
    double speed;
    double share;
    double offset;
    double turn;
  };

  Bound(const Line& line, const ToolChain& chain, const Trajectory& trajectory, const Spline& curve, double speed)
      : line_(line),
        chain_(chain),
        trajectory_(trajectory),
        curve_(curve),
        speed_(speed * (1 + 1e-9)),
        jerk_(curve.joints()) {}

  Sample at(double time) {
    trajectory_.sample(time, now_);
    const Rigid X_WT = chain_.pose(now_.positions.data(), jacobian_);
    const double speed = jacobian_.topRows<3>().lazyProduct(now_.velocities).norm();
    const double share = nearest_share(X_WT);
    const double offset = norm(X_WT.p - (line_.from_.p + share * line_.travel_));
    const double turn = line_.turn_to(share, X_WT).norm();
    return {offset <= kMaxOffset && turn <= kMaxTurn && speed <= speed_, now_.positions, speed, share, offset, turn};
  }

  bool passes(const Sample& first, const Sample& last, const Interval& interval) {
    const double h = interval.length();
    const double* speeds = curve_.speed(interval.piece);
    const double* accelerations = curve_.acceleration(interval.piece);
    for (Eigen::Index j = 0; j < jerk_.size(); ++j)
      jerk_[j] = max_jerk(trajectory_.points()[interval.piece], trajectory_.points()[interval.piece + 1], j);
    const ToolChain::Acceleration most = chain_.max_acceleration(first.q.data(), speeds, accelerations, h);
    const double jerk = chain_.max_jerk(first.q.data(), speeds, accelerations, jerk_.data(), h);
    const double swing = (last.share - first.share) * line_.angle();
    const double turn_sag = line_.any_orientation_ ? 0 : (most.axis * h * h + swing * swing) / 8;
    return std::max(first.offset, last.offset) + most.origin * h * h / 8 <= kMaxOffset &&
           std::max(first.turn, last.turn) + turn_sag <= 2 * std::sin(kMaxTurn / 2) &&
           std::max(first.speed, last.speed) + jerk * h * h / 8 <= speed_;
  }

 private:
  /// By position, unless the turn tells it better.
  [[nodiscard]] double nearest_share(const Rigid& X_WT) const {
    if (line_.length() / kMaxOffset >= line_.angle() / kMaxTurn) {
      const double squared = std::max(dot(line_.travel_, line_.travel_), 1e-100);
      return std::clamp(dot(X_WT.p - line_.from_.p, line_.travel_) / squared, 0.0, 1.0);
    }
    return std::clamp(0.5 - line_.turn_to(0.5, X_WT).dot(line_.turn_) / line_.turn_.squaredNorm(), 0.0, 1.0);
  }

  const Line& line_;
  const ToolChain& chain_;
  const Trajectory& trajectory_;
  const Spline& curve_;
  double speed_;
  Config jerk_;
  TrajectoryPoint now_;
  Jacobian jacobian_;
};

Line::Line(const ResolvedPose& goal, const Rigid& from, const Rigid& to)
    : title_(goal.tool.title),
      any_orientation_(goal.pose.orientation_tolerance >= std::numbers::pi),
      from_(from),
      travel_(to.p - from.p) {
  if (goal.pose.free_axis) free_axis_ = to_vec3(*goal.pose.free_axis);
  if (any_orientation_) return;
  turn_ = free_axis_ ? turn_between(from.rotate(*free_axis_), to.rotate(*free_axis_)) : turn_between(from, to);
}

Rigid Line::pose(double share) const {
  Rigid X_WT = turned(from_, share * turn_);
  X_WT.p = from_.p + share * travel_;
  return X_WT;
}

Eigen::Vector3d Line::turn_to(double share, const Rigid& X_WT) const {
  if (any_orientation_) return Eigen::Vector3d::Zero();
  const Rigid wanted = pose(share);
  return free_axis_ ? turn_between(X_WT.rotate(*free_axis_), wanted.rotate(*free_axis_)) : turn_between(X_WT, wanted);
}

Eigen::Vector3d Line::bound_part(const Eigen::Vector3d& spin, const Rigid& X_WT) const {
  if (any_orientation_) return Eigen::Vector3d::Zero();
  if (!free_axis_) return spin;
  const Eigen::Vector3d axis = to_eigen(X_WT.rotate(*free_axis_));
  return spin - axis.dot(spin) * axis;
}

std::optional<Line::Doubt> Line::first_doubt(const ToolChain& chain, const Trajectory& trajectory, double speed) const {
  Spline curve;
  curve.set_trajectory(trajectory);
  Bound bound(*this, chain, trajectory, curve, speed);
  const std::optional<double> time = Halving(bound, Rigour::kThorough).first_doubt(curve);
  if (!time) return std::nullopt;
  const Bound::Sample there = bound.at(*time);
  const bool strays = there.offset > 0.99 * kMaxOffset || there.turn > 0.99 * kMaxTurn;
  constexpr int kSamples = 1000;
  Bound::Sample worst = there;
  for (int i = 1; i <= kSamples; ++i) {
    const Bound::Sample next = bound.at(*time + (trajectory.duration() - *time) * i / kSamples);
    worst = {false,
             {},
             std::max(worst.speed, next.speed),
             0,
             std::max(worst.offset, next.offset),
             std::max(worst.turn, next.turn)};
  }
  if (!strays) {
    return Doubt{*time,
                 "takes " + title_ + " past its speed of " + number(speed) + " m/s, to " + number(worst.speed, 4)};
  }
  return Doubt{*time, "takes " + title_ + " off its line, by up to " + millimetres(worst.offset) + " and " +
                          number(worst.turn, 3) + " rad, where " + millimetres(kMaxOffset) + " and " +
                          number(kMaxTurn) + " rad are allowed"};
}
}  // namespace clearway::detail
