#pragma once
#include <cmath>

// Plain vectors and rigid transforms for inner loops. Unlike Eigen's, they can be used in code that is compiled once
// for each instruction set, and cost little to compile.
namespace clearway::detail {
struct Vec3 {
  double x, y, z;

  [[nodiscard]] double operator[](int axis) const { return axis == 0 ? x : (axis == 1 ? y : z); }
};
inline Vec3 operator+(const Vec3& a, const Vec3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Vec3 operator-(const Vec3& a, const Vec3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Vec3 operator-(const Vec3& a) { return {-a.x, -a.y, -a.z}; }
inline Vec3 operator*(double s, const Vec3& a) { return {s * a.x, s * a.y, s * a.z}; }
inline double dot(const Vec3& a, const Vec3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline double norm(const Vec3& a) { return std::sqrt(dot(a, a)); }
inline Vec3 cross(const Vec3& a, const Vec3& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/// The pose of a frame: its three axes and its origin.
struct Rigid {
  Vec3 x, y, z, p;

  static constexpr Rigid identity() { return {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}}; }
  [[nodiscard]] Vec3 rotate(const Vec3& v) const { return v.x * x + v.y * y + v.z * z; }
  [[nodiscard]] Vec3 unrotate(const Vec3& v) const { return {dot(x, v), dot(y, v), dot(z, v)}; }
  [[nodiscard]] Vec3 apply(const Vec3& point) const { return rotate(point) + p; }
  [[nodiscard]] Vec3 unapply(const Vec3& point) const { return unrotate(point - p); }
};
inline Rigid operator*(const Rigid& X_AB, const Rigid& X_BC) {
  return {X_AB.rotate(X_BC.x), X_AB.rotate(X_BC.y), X_AB.rotate(X_BC.z), X_AB.apply(X_BC.p)};
}
/// X_BC.
inline Rigid relative(const Rigid& X_AB, const Rigid& X_AC) {
  return {X_AB.unrotate(X_AC.x), X_AB.unrotate(X_AC.y), X_AB.unrotate(X_AC.z), X_AB.unapply(X_AC.p)};
}

/// From an Eigen vector or transform.
template <class Vector>
Vec3 to_vec3(const Vector& v) {
  return {v(0), v(1), v(2)};
}
template <class Transform>
Rigid to_rigid(const Transform& X) {
  const auto column = [&X](int j) { return Vec3{X(0, j), X(1, j), X(2, j)}; };
  return {column(0), column(1), column(2), column(3)};
}
}  // namespace clearway::detail
