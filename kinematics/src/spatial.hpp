#pragma once
#include "clearway/kinematics/internal/rigid.hpp"

// Featherstone's spatial algebra. Each quantity is in the axes of a frame and about its origin. A transform X_PF takes
// motions from a parent (P) down to its child (F), and forces and inertias back up.
namespace clearway::detail {
/// A 3 x 3 matrix, by columns.
struct Mat3 {
  Vec3 x, y, z;

  static Mat3 diagonal(double value) { return {{value, 0, 0}, {0, value, 0}, {0, 0, value}}; }
  /// a b'
  static Mat3 outer(const Vec3& a, const Vec3& b) { return {b.x * a, b.y * a, b.z * a}; }
  /// The matrix that takes v to cross(a, v).
  static Mat3 skew(const Vec3& a) { return {{0, a.z, -a.y}, {-a.z, 0, a.x}, {a.y, -a.x, 0}}; }
  [[nodiscard]] Mat3 transposed() const { return {{x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}}; }
};
inline Vec3 operator*(const Mat3& m, const Vec3& v) { return v.x * m.x + v.y * m.y + v.z * m.z; }
inline Mat3 operator*(const Mat3& a, const Mat3& b) { return {a * b.x, a * b.y, a * b.z}; }
inline Mat3 operator+(const Mat3& a, const Mat3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Mat3 operator-(const Mat3& a, const Mat3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }

/// R m R'
inline Mat3 rotated(const Rigid& X_PF, const Mat3& m) {
  const Mat3 R_PF{X_PF.x, X_PF.y, X_PF.z};
  return R_PF * m * R_PF.transposed();
}

/// A motion (a velocity or an acceleration), or a moment with its force.
struct Spatial {
  Vec3 angular, linear;

  /// The motion of a joint that slides along or turns about z.
  static Spatial along_z(bool slides, double rate) { return {{0, 0, slides ? 0 : rate}, {0, 0, slides ? rate : 0}}; }
  /// The part of a force that such a joint feels.
  [[nodiscard]] double z_part(bool slides) const { return slides ? linear.z : angular.z; }
};
inline Spatial operator+(const Spatial& a, const Spatial& b) { return {a.angular + b.angular, a.linear + b.linear}; }
inline Spatial operator*(double s, const Spatial& a) { return {s * a.angular, s * a.linear}; }
inline double dot(const Spatial& a, const Spatial& b) { return dot(a.angular, b.angular) + dot(a.linear, b.linear); }

/// The rate of change of a motion, or a force, that is fixed in a body of velocity `v`.
inline Spatial cross_motion(const Spatial& v, const Spatial& motion) {
  return {cross(v.angular, motion.angular), cross(v.angular, motion.linear) + cross(v.linear, motion.angular)};
}
inline Spatial cross_force(const Spatial& v, const Spatial& force) {
  return {cross(v.angular, force.angular) + cross(v.linear, force.linear), cross(v.angular, force.linear)};
}

inline Spatial motion_in_child(const Rigid& X_PF, const Spatial& motion) {
  return {X_PF.unrotate(motion.angular), X_PF.unrotate(motion.linear + cross(motion.angular, X_PF.p))};
}
inline Spatial force_in_parent(const Rigid& X_PF, const Spatial& force) {
  const Vec3 linear = X_PF.rotate(force.linear);
  return {X_PF.rotate(force.angular) + cross(X_PF.p, linear), linear};
}

/// The inertia of a rigid body.
struct BodyInertia {
  double mass;
  Vec3 moment;  ///< The mass times its centre.
  Mat3 turning;
};
inline BodyInertia operator+(const BodyInertia& a, const BodyInertia& b) {
  return {a.mass + b.mass, a.moment + b.moment, a.turning + b.turning};
}
inline Spatial operator*(const BodyInertia& body, const Spatial& motion) {
  return {body.turning * motion.angular + cross(body.moment, motion.linear),
          body.mass * motion.linear - cross(body.moment, motion.angular)};
}
inline BodyInertia inertia_in_parent(const Rigid& X_PF, const BodyInertia& body) {
  const Vec3 turned = X_PF.rotate(body.moment);
  const Vec3 moment = turned + body.mass * X_PF.p;
  const Mat3 shift =
      Mat3::diagonal(dot(turned + moment, X_PF.p)) - Mat3::outer(turned, X_PF.p) - Mat3::outer(X_PF.p, moment);
  return {body.mass, moment, rotated(X_PF, body.turning) + shift};
}

/// The inertia of a body from which others hang by free joints: [turning, coupling; coupling', sliding].
struct ArticulatedInertia {
  Mat3 turning, coupling, sliding;

  static ArticulatedInertia of(const BodyInertia& body) {
    return {body.turning, Mat3::skew(body.moment), Mat3::diagonal(body.mass)};
  }
  /// a b'
  static ArticulatedInertia outer(const Spatial& a, const Spatial& b) {
    return {Mat3::outer(a.angular, b.angular), Mat3::outer(a.angular, b.linear), Mat3::outer(a.linear, b.linear)};
  }
};
inline ArticulatedInertia operator+(const ArticulatedInertia& a, const ArticulatedInertia& b) {
  return {a.turning + b.turning, a.coupling + b.coupling, a.sliding + b.sliding};
}
inline Spatial operator*(const ArticulatedInertia& body, const Spatial& motion) {
  return {body.turning * motion.angular + body.coupling * motion.linear,
          body.coupling.transposed() * motion.angular + body.sliding * motion.linear};
}
inline ArticulatedInertia inertia_in_parent(const Rigid& X_PF, const ArticulatedInertia& body) {
  const Mat3 offset = Mat3::skew(X_PF.p);
  const Mat3 sliding = rotated(X_PF, body.sliding);
  const Mat3 turned = rotated(X_PF, body.coupling);
  const Mat3 coupling = turned + offset * sliding;
  return {rotated(X_PF, body.turning) + offset * turned.transposed() - coupling * offset, coupling, sliding};
}
}  // namespace clearway::detail
