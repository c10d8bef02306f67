#pragma once
#include <array>
#include <cstdint>

#include "clearway/kinematics/internal/rigid.hpp"

namespace clearway::detail {
/// Finds which of `8 * blocks` points (at most 64) lies farthest along a direction. A block is 8 x, 8 y and 8 z.
/// The point it picks may fall short of the farthest by `kSupportError` times the greatest length of any.
using SupportKernel = int (*)(const float* points, int blocks, float x, float y, float z);
constexpr double kSupportError = 4e-5;
constexpr int kMaxPoints = 64;

/// A convex core grown by `radius`. A sphere and a capsule are boxes of no width.
struct Convex {
  enum class Kind : std::uint8_t { kBox, kCylinder, kPoints, kTriangle, kShiftedBox, kTurnedBox };

  Kind kind = Kind::kBox;
  int blocks = 0;
  const float* points = nullptr;
  double radius = 0;
  /// Box: half its sides. Cylinder: radius, radius, half its length. Points: their origin. Triangle: its corners.
  /// Shifted box: half its sides, then its centre. Turned box: from its centre, which is `points`, to three faces.
  std::array<Vec3, 3> v{};
};

/// The true distance lies between these.
struct Bounds {
  double lower;
  double upper;
};

/// When to stop narrowing the bounds on a distance.
struct Enough {
  double above;  ///< Once the lower bound is above this,
  double below;  ///< or the upper bound is at or below this,
  double width;  ///< or the bounds are this close.
};

/// A body's poses in another's frame: one for an instant, or two for the hull of both ends of an interval.
struct Sweep {
  std::array<Rigid, 2> X_BA;
  int count;
};

/// Up to four differences of a point of one core and a point of another.
struct Simplex {
  std::array<Vec3, 4> corners;
  int count;
};

/// Bounds the distance between the cores of `a` and `b` by GJK. Neither bound relies on convergence: the lower is the
/// gap along a direction, and the upper is the length of a convex combination of differences of their points.
/// @param direction  In B, from `b` towards `a`: a guess on entry, and the last one tried on return.
/// @param last  If given, receives the simplex that GJK ended with.
Bounds core_distance(const Convex& a, const Sweep& sweep, const Convex& b, const Enough& enough, Vec3& direction,
                     SupportKernel kernel, Simplex* last = nullptr);

/// At least the distance from the origin to a simplex that is moved by `shift`. Infinite if it has no corners.
double simplex_distance(const Simplex& simplex, const Vec3& shift);

/// The point of the core that lies farthest along `direction`.
Vec3 support(const Convex& shape, const Vec3& direction, SupportKernel kernel);
}  // namespace clearway::detail
