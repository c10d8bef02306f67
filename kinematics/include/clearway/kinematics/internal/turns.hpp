#pragma once
#include <Eigen/Geometry>

#include "clearway/core/pose.hpp"
#include "clearway/kinematics/internal/rigid.hpp"

// Rotations as vectors, whose length is the angle.
namespace clearway::detail {
inline Eigen::Vector3d to_eigen(const Vec3& v) { return {v.x, v.y, v.z}; }
inline Pose to_pose(const Rigid& X) {
  Pose pose = Pose::Identity();
  pose.affine() << X.x.x, X.y.x, X.z.x, X.p.x, X.x.y, X.y.y, X.z.y, X.p.y, X.x.z, X.y.z, X.z.z, X.p.z;
  return pose;
}

/// The turn that takes the axes of `from` onto those of `to`.
inline Eigen::Vector3d turn_between(const Rigid& from, const Rigid& to) {
  const Eigen::AngleAxisd turn(Eigen::Matrix3d(to_pose(relative(from, to)).linear()));
  return turn.angle() * to_eigen(from.rotate(to_vec3(turn.axis())));
}

inline double angle_between(const Vec3& a, const Vec3& b) { return std::atan2(norm(cross(a, b)), dot(a, b)); }

/// The least turn that takes one unit vector onto another.
inline Eigen::Vector3d turn_between(const Vec3& from, const Vec3& to) {
  const Vec3 axis = cross(from, to);
  return angle_between(from, to) * (norm(axis) > 1e-14 ? to_eigen(axis).normalized() : to_eigen(from).unitOrthogonal());
}

/// A frame with its axes turned, and its origin where it was.
inline Rigid turned(const Rigid& X, const Eigen::Vector3d& turn) {
  const double angle = turn.norm();
  if (angle == 0) return X;
  const Vec3 axis = (1 / angle) * to_vec3(turn);
  const double c = std::cos(angle);
  const double s = std::sin(angle);
  const auto rotate = [&](const Vec3& v) { return c * v + s * cross(axis, v) + (1 - c) * dot(axis, v) * axis; };
  return {rotate(X.x), rotate(X.y), rotate(X.z), X.p};
}
}  // namespace clearway::detail
