#include "collision/src/narrowphase/gjk.hpp"

#include <algorithm>
#include <limits>

namespace clearway::detail {
namespace {
constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// The part of a simplex that is nearest the origin.
struct Nearest {
  std::array<Vec3, 3> corners;
  int count;
  Vec3 direction;  ///< Away from the origin. Made from cross products, which stay accurate at tiny distances.
  double squared;  ///< The squared length of a convex combination of the corners.
};

inline void keep_nearer_edge(const Vec3& a, const Vec3& b, Nearest& best) {
  const Vec3 ab = b - a;
  const double along = -dot(a, ab);
  const double length = dot(ab, ab);
  if (along <= 0 || along >= length) {
    const Vec3& end = along <= 0 ? a : b;
    const double squared = dot(end, end);
    if (squared >= best.squared) return;
    best.corners[0] = best.direction = end;
    best.count = 1;
    best.squared = squared;
    return;
  }
  const double inverse = 1 / length;
  const Vec3 point = a + (along * inverse) * ab;
  const double squared = dot(point, point);
  if (squared >= best.squared) return;
  best.corners[0] = a;
  best.corners[1] = b;
  best.count = 2;
  best.direction = inverse * cross(ab, cross(a, ab));
  best.squared = squared;
}

inline void keep_nearer_triangle(const Vec3& a, const Vec3& b, const Vec3& c, Nearest& best) {
  const Vec3 ab = b - a;
  const Vec3 ac = c - a;
  const Vec3 normal = cross(ab, ac);
  const double area = dot(normal, normal);
  const bool sliver = area <= 1e-14 * dot(ab, ab) * dot(ac, ac);
  const Vec3 side = cross(normal, a);
  const double weight_b = -dot(side, ac);
  const double weight_c = dot(side, ab);
  const double weight_a = area - weight_b - weight_c;
  if (area > 0 && weight_a >= 0 && weight_b >= 0 && weight_c >= 0) {
    const double inverse = 1 / area;
    const Vec3 point = a + inverse * (weight_b * ab + weight_c * ac);
    const double squared = dot(point, point);
    if (squared < best.squared) best = {{a, b, c}, 3, (dot(normal, a) * inverse) * normal, squared};
  }
  if (sliver || weight_c < 0) keep_nearer_edge(a, b, best);
  if (sliver || weight_b < 0) keep_nearer_edge(a, c, best);
  if (sliver || weight_a < 0) keep_nearer_edge(b, c, best);
}

/// `a` is new, and on the origin's side of the others. A count of 4 means that the origin is inside.
inline void keep_nearer_tetrahedron(const Vec3& a, const std::array<Vec3, 3>& base, Nearest& best) {
  const Vec3 ab = base[0] - a;
  const Vec3 ac = base[1] - a;
  const Vec3 ad = base[2] - a;
  const Vec3 across_b = cross(ac, ad);
  const double volume = dot(ab, across_b);
  const bool flat = volume * volume <= 1e-20 * dot(ab, ab) * dot(ac, ac) * dot(ad, ad);
  const double inverse = flat ? 0 : -1 / volume;
  const double weight_b = inverse * dot(a, across_b);
  const double weight_c = inverse * dot(a, cross(ad, ab));
  const double weight_d = inverse * dot(a, cross(ab, ac));
  if (!flat && weight_b >= 0 && weight_c >= 0 && weight_d >= 0) {
    const double scale = 1 / std::max(1.0, weight_b + weight_c + weight_d);
    const Vec3 point = a + scale * (weight_b * ab + weight_c * ac + weight_d * ad);
    best.squared = dot(point, point);
    best.count = 4;
    return;
  }
  if (flat || weight_d < 0) keep_nearer_triangle(a, base[0], base[1], best);
  if (flat || weight_c < 0) keep_nearer_triangle(a, base[0], base[2], best);
  if (flat || weight_b < 0) keep_nearer_triangle(a, base[1], base[2], best);
}

inline Vec3 farthest(const Convex& shape, const Vec3& d, SupportKernel kernel) {
  const Vec3& v = shape.v[0];
  switch (shape.kind) {
    case Convex::Kind::kPoints: {
      const int i =
          kernel(shape.points, shape.blocks, static_cast<float>(d.x), static_cast<float>(d.y), static_cast<float>(d.z));
      const float* point = shape.points + static_cast<std::ptrdiff_t>((i >> 3) * 24 + (i & 7));
      return v + Vec3{point[0], point[8], point[16]};
    }
    case Convex::Kind::kBox:
      return {std::copysign(v.x, d.x), std::copysign(v.y, d.y), std::copysign(v.z, d.z)};
    case Convex::Kind::kCylinder: {
      const double across = d.x * d.x + d.y * d.y;
      const double scale = across > 1e-200 ? v.x / std::sqrt(across) : 0;
      return {scale * d.x, scale * d.y, std::copysign(v.z, d.z)};
    }
    case Convex::Kind::kShiftedBox:
      return shape.v[1] + Vec3{std::copysign(v.x, d.x), std::copysign(v.y, d.y), std::copysign(v.z, d.z)};
    case Convex::Kind::kTurnedBox: {
      const auto outward = [&](int k) { return std::copysign(1.0, dot(shape.v[k], d)) * shape.v[k]; };
      return Vec3{shape.points[0], shape.points[1], shape.points[2]} + outward(0) + outward(1) + outward(2);
    }
    case Convex::Kind::kTriangle:
      break;
  }
  const Vec3& better = dot(shape.v[1], d) > dot(v, d) ? shape.v[1] : v;
  return dot(shape.v[2], d) > dot(better, d) ? shape.v[2] : better;
}
}  // namespace

Vec3 support(const Convex& shape, const Vec3& direction, SupportKernel kernel) {
  return farthest(shape, direction, kernel);
}

Bounds core_distance(const Convex& a, const Sweep& sweep, const Convex& b, const Enough& enough, Vec3& direction,
                     SupportKernel kernel, Simplex* last) {
  constexpr int kMaxSteps = 128;
  constexpr double kShortest = 1e-30;  // Squared. A direction must survive conversion to single precision.
  Bounds bounds{-kInfinity, kInfinity};
  Nearest simplex;  // NOLINT(*-member-init): the corners are written before they are read.
  simplex.count = 0;
  simplex.squared = kInfinity;
  Vec3 d = dot(direction, direction) > kShortest ? direction : Vec3{0, 0, 1};
  for (int step = 0; step < kMaxSteps; ++step) {
    const double inverse_length = 1 / norm(d);
    Vec3 on_a = sweep.X_BA[0].apply(farthest(a, sweep.X_BA[0].unrotate(-d), kernel));
    if (sweep.count == 2) {
      const Vec3 other = sweep.X_BA[1].apply(farthest(a, sweep.X_BA[1].unrotate(-d), kernel));
      if (dot(other, d) < dot(on_a, d)) on_a = other;
    }
    const Vec3 w = on_a - farthest(b, d, kernel);
    bounds.lower = std::max(bounds.lower, dot(w, d) * inverse_length);
    if (bounds.lower > enough.above || bounds.upper - bounds.lower <= enough.width) break;

    const Nearest old = simplex;
    simplex.squared = kInfinity;
    if (old.count == 0) {
      simplex.corners[0] = simplex.direction = w;
      simplex.count = 1;
      simplex.squared = dot(w, w);
    } else if (old.count == 1) {
      keep_nearer_edge(w, old.corners[0], simplex);
    } else if (old.count == 2) {
      keep_nearer_triangle(w, old.corners[0], old.corners[1], simplex);
    } else {
      keep_nearer_tetrahedron(w, old.corners, simplex);
    }
    // Near a curved surface the direction goes on improving after the distance has stopped, so a tie goes on.
    if (!(simplex.squared <= old.squared * (1 + 1e-6))) break;
    bounds.upper = std::min(bounds.upper, std::sqrt(simplex.squared));
    if (last != nullptr) {
      std::copy_n(simplex.corners.begin(), std::min(simplex.count, 3), last->corners.begin());
      last->corners[3] = w;
      last->count = simplex.count;
    }
    if (simplex.count == 4 || !(dot(simplex.direction, simplex.direction) > kShortest)) break;
    const Vec3 change = simplex.direction - d;
    d = simplex.direction;
    if (bounds.upper <= enough.below || (step > 0 && dot(change, change) == 0)) break;
  }
  direction = d;
  return bounds;
}

double simplex_distance(const Simplex& simplex, const Vec3& shift) {
  const auto at = [&](std::size_t k) { return simplex.corners[k] + shift; };
  Nearest nearest;  // NOLINT(*-member-init): only `squared` is read.
  nearest.squared = simplex.count == 1 ? dot(at(0), at(0)) : kInfinity;
  if (simplex.count == 2) keep_nearer_edge(at(0), at(1), nearest);
  if (simplex.count == 3) keep_nearer_triangle(at(0), at(1), at(2), nearest);
  if (simplex.count == 4) keep_nearer_tetrahedron(at(3), {at(0), at(1), at(2)}, nearest);
  return std::sqrt(nearest.squared);
}
}  // namespace clearway::detail
