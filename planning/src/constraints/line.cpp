#include "planning/src/constraints/line.hpp"

#include <algorithm>
#include <numbers>

#include "clearway/kinematics/internal/turns.hpp"

namespace clearway::detail {
Line::Line(const ResolvedPose& goal, ToolChain chain, const Rigid& from, const Rigid& to)
    : name_(goal.tool.name),
      chain_(std::move(chain)),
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

/// By position, unless the turn tells it better.
double Line::nearest_share(const Rigid& X_WT) const {
  if (length() / kMaxOffset >= angle() / kMaxTurn)
    return std::clamp(dot(X_WT.p - from_.p, travel_) / std::max(dot(travel_, travel_), 1e-100), 0.0, 1.0);
  return std::clamp(0.5 - turn_to(0.5, X_WT).dot(turn_) / turn_.squaredNorm(), 0.0, 1.0);
}

Constraint::Value Line::value(const TrajectoryPoint& state) const {
  const Rigid X_WT = chain_.pose(state.positions.data());
  const double share = nearest_share(X_WT);
  const double offset = norm(X_WT.p - (from_.p + share * travel_));
  const double turn = turn_to(share, X_WT).norm();
  return {std::max(offset / kMaxOffset, turn / kMaxTurn) - 1, {offset, turn, share}};
}

/// Pairs each instant with a share of the line, evenly between the shares of the interval's ends. See docs/proof.md.
bool Line::bound(const Value& first, const Value& last, const Interval& interval) const {
  const double h = interval.length();
  const ToolChain::Acceleration most =
      chain_.max_acceleration(interval.state_at(interval.from).positions.data(), interval.curve.speed(interval.piece),
                              interval.curve.acceleration(interval.piece), h);
  const double swing = (last.terms[2] - first.terms[2]) * angle();
  const double turn_sag = any_orientation_ ? 0 : (most.axis * h * h + swing * swing) / 8;
  return std::max(first.terms[0], last.terms[0]) + most.origin * h * h / 8 <= kMaxOffset &&
         std::max(first.terms[1], last.terms[1]) + turn_sag <= 2 * std::sin(kMaxTurn / 2);
}

Failure Line::failure(const Value& worst) const {
  return {FailureKind::kOffLine,
          {name_},
          {{"distance", worst.terms[0]},
           {"angle", worst.terms[1]},
           {"distance_limit", kMaxOffset},
           {"angle_limit", kMaxTurn}}};
}
}  // namespace clearway::detail
