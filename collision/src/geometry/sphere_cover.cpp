#include "collision/src/geometry/sphere_cover.hpp"

#include <algorithm>
#include <limits>
#include <numbers>
#include <utility>

namespace clearway::detail {
namespace {
using Polygon = std::vector<Vec3>;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// How thick to cut the slices of a body: little enough that a ball around one stands out little, but not so little
/// that a small or thin body needs many.
double slice_width(const Vec3& size) {
  const auto [thinnest, longest] = std::minmax({size.x, size.y, size.z});
  return std::max({0.5 * thinnest, longest / 12, 0.015});
}
int slices(double length, double width) { return std::max(1, static_cast<int>(std::ceil(length / width - 0.2))); }

Ball make_ball(const Vec3& centre, double outer, double inner) {
  return {to_floats(centre), static_cast<float>(outer), inner > 0 ? static_cast<float>(inner) : kNoInner};
}

std::vector<Ball> cover_primitive(const Convex& shape) {
  const Vec3& half = shape.v[0];
  const bool cylinder = shape.kind == Convex::Kind::kCylinder;
  const double width = slice_width(2 * (half + Vec3{shape.radius, shape.radius, shape.radius}));
  const double longest = std::max({half.x, half.y, half.z});
  std::array<int, 3> count{};
  for (int axis = 0; axis < 3; ++axis) count[axis] = slices(2 * half[axis], half[axis] == longest ? width : 2 * width);
  if (cylinder) count = {1, 1, slices(2 * half.z, width)};
  const Vec3 cell{half.x / count[0], half.y / count[1], half.z / count[2]};
  const double outer = (cylinder ? std::hypot(cell.x, cell.z) : norm(cell)) + shape.radius;
  std::vector<Ball> balls;
  for (int i = 0; i < count[0] * count[1] * count[2]; ++i) {
    const std::array index{i % count[0], i / count[0] % count[1], i / count[0] / count[1]};
    const Vec3 c = Vec3{(2 * index[0] + 1) * cell.x, (2 * index[1] + 1) * cell.y, (2 * index[2] + 1) * cell.z} - half;
    const double depth = std::min({half.x - std::abs(c.x), half.y - std::abs(c.y), half.z - std::abs(c.z)});
    balls.push_back(make_ball(c, outer, depth + shape.radius));
  }
  return balls;
}

std::pair<double, double> range_along(const std::vector<Polygon>& polygons, int axis) {
  std::pair range(kInfinity, -kInfinity);
  for (const Polygon& polygon : polygons) {
    for (const Vec3& p : polygon) range = {std::min(range.first, p[axis]), std::max(range.second, p[axis])};
  }
  return range;
}

/// Cuts polygons into `count` slices of equal width. Every point of them is in some slice.
std::vector<std::vector<Polygon>> slice(std::vector<Polygon> polygons, int axis, int count, Ticker& ticker) {
  const auto [low, high] = range_along(polygons, axis);
  std::vector<std::vector<Polygon>> result(count);
  for (Polygon& rest : polygons) {
    ticker.tick();
    for (int i = 0; i < count && !rest.empty(); ++i) {
      const double wall = i + 1 == count ? kInfinity : low + (high - low) * (i + 1) / count;
      const auto below = [&](const Vec3& p) { return p[axis] <= wall; };
      if (std::ranges::none_of(rest, below)) continue;
      if (std::ranges::all_of(rest, below)) {
        result[i].push_back(std::exchange(rest, {}));
        continue;
      }
      Polygon near;
      Polygon far;
      for (std::size_t k = 0; k < rest.size(); ++k) {
        const Vec3& p = rest[k];
        const Vec3& q = rest[(k + 1) % rest.size()];
        (below(p) ? near : far).push_back(p);
        if (below(p) == below(q)) continue;
        near.push_back(p + ((wall - p[axis]) / (q[axis] - p[axis])) * (q - p));
        far.push_back(near.back());
      }
      result[i].push_back(std::move(near));
      rest = std::move(far);
    }
  }
  std::erase_if(result, [](const auto& one) { return one.empty(); });
  return result;
}

/// Roughly how deep a point lies under the outermost surface of a mesh, or 0 if it is outside.
double depth_in(const MeshTree& tree, const Vec3& point) {
  constexpr int kRays = 32;
  double depth = kInfinity;
  for (int i = 0; i < kRays && depth > 0; ++i) {
    const double z = 1 - (2 * i + 1.0) / kRays;
    const double turn = (i + 0.3) * std::numbers::pi * (3 - std::sqrt(5.0));
    const double across = std::sqrt(1 - z * z);
    depth = std::min(depth, tree.depth_along(point, {across * std::cos(turn), across * std::sin(turn), z}).value_or(0));
  }
  return 0.97 * depth;
}

std::vector<Ball> cover_mesh(const Piece& piece, const MeshTree& tree, const Deadline& deadline) {
  Ticker ticker(deadline);
  std::vector<Polygon> polygons;
  for (int i = 0; i < tree.nodes[0].triangles; ++i) {
    ticker.tick();
    const auto [a, b, c] = tree.corners(i);
    polygons.push_back({piece.X_SP.unapply(a), piece.X_SP.unapply(b), piece.X_SP.unapply(c)});
  }
  const Vec3 size = 2 * piece.around.v[0];
  const int along = size.z >= std::max(size.x, size.y) ? 2 : (size.x >= size.y ? 0 : 1);
  const double width = slice_width(size);
  std::vector<Ball> balls;
  for (auto& slab : slice(std::move(polygons), along, slices(size[along], width), ticker)) {
    const auto extent = [&slab](int axis) {
      const auto [low, high] = range_along(slab, axis % 3);
      return std::pair(high - low, axis % 3);
    };
    const auto [narrow, wide] = std::minmax({extent(along + 1), extent(along + 2)});
    const int count = slices(wide.first, std::max(narrow.first, 2 * width));
    for (const auto& cell : slice(std::move(slab), wide.second, count, ticker)) {
      deadline.check();
      std::vector<Vec3> points;
      for (const Polygon& polygon : cell) points.insert(points.end(), polygon.begin(), polygon.end());
      const Ball ball = enclosing_ball(points);
      balls.push_back(make_ball(centre_of(ball), ball.outer, depth_in(tree, piece.X_SP.apply(centre_of(ball)))));
    }
  }
  return balls;
}
}  // namespace

Ball enclosing_ball(const std::vector<Vec3>& points) {
  const auto farthest = [](const std::vector<Vec3>& among, const Vec3& from) {
    const Vec3* best = among.data();
    double most = 0;
    for (const Vec3& p : among) {
      const double squared = dot(p - from, p - from);
      if (squared <= most) continue;
      most = squared;
      best = &p;
    }
    return *best;
  };
  // Badoiu and Clarkson's steps towards the farthest point, taken on a small set that gains the worst outlier in turn.
  std::vector<Vec3> core{farthest(points, points[0])};
  Vec3 centre = core[0];
  for (int round = 0; round < 8; ++round) {
    core.push_back(farthest(points, centre));
    for (int step = 2; step < 60; ++step) centre = centre + (1.0 / step) * (farthest(core, centre) - centre);
  }
  return make_ball(centre, norm(farthest(points, centre) - centre), 0);
}

std::vector<Ball> cover(const Piece& piece, const MeshTree* tree, const Deadline& deadline) {
  return tree == nullptr ? cover_primitive(piece.around) : cover_mesh(piece, *tree, deadline);
}
}  // namespace clearway::detail
