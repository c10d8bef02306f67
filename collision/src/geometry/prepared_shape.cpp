#include "collision/src/geometry/prepared_shape.hpp"

#include <algorithm>
#include <limits>
#include <numbers>

#include "clearway/core/internal/shape_cache.hpp"
#include "collision/src/geometry/sphere_cover.hpp"

namespace clearway::detail {
namespace {
std::shared_ptr<const MeshTree> tree_of(const Mesh& mesh, const Deadline& deadline) {
  return mesh.cache().get<MeshTree>(ShapeCache::kTree, [&] {
    std::vector<Vec3> vertices;
    vertices.reserve(mesh.vertices().size());
    for (const Eigen::Vector3d& vertex : mesh.vertices()) vertices.push_back(to_vec3(vertex));
    return std::make_shared<const MeshTree>(std::move(vertices), mesh.triangles(), deadline);
  });
}

double volume_of(const Convex& shape, double pad) {
  const Vec3& half = shape.v[0];
  const double factor = shape.kind == Convex::Kind::kCylinder ? 2 * std::numbers::pi : 8;
  return factor * (half.x + pad) * (half.y + pad) * (half.z + pad);
}

/// The least box or cylinder around the points that has the axes of `X_SP`, if it is smaller than `best`.
void try_axes(Rigid X_SP, const std::vector<Vec3>& points, double pad, Piece& best) {
  const auto keep = [&](const Convex& around) {
    if (volume_of(around, pad) >= volume_of(best.around, pad)) return;
    best.X_SP = X_SP;
    best.around = around;
  };
  std::array<double, 3> half{};
  for (int axis = 0; axis < 3; ++axis) {
    const Vec3 along = std::array{X_SP.x, X_SP.y, X_SP.z}[axis];
    const auto [low, high] = std::ranges::minmax(points, {}, [&along](const Vec3& p) { return dot(p, along); });
    X_SP.p = X_SP.p + (dot(low + high, along) / 2) * along;
    half[axis] = dot(high - low, along) / 2;
  }
  keep({.v = {Vec3{half[0], half[1], half[2]}}});
  for (int axis = 0; axis < 3; ++axis) {
    X_SP = {X_SP.y, X_SP.z, X_SP.x, X_SP.p};  // z is now what was `axis`.
    double squared = 0;
    for (const Vec3& point : points) {
      const Vec3 p = X_SP.unapply(point);
      squared = std::max(squared, p.x * p.x + p.y * p.y);
    }
    keep({.kind = Convex::Kind::kCylinder, .v = {Vec3{std::sqrt(squared), std::sqrt(squared), half[axis]}}});
  }
}

/// Tries the mesh's own axes, and those of a sample of its triangles, which finds a box or cylinder exactly.
Piece fit_piece(const MeshTree& tree, int index, int samples, const Deadline& deadline) {
  const MeshTree::Node& node = tree.nodes[index];
  const std::vector<Vec3> points = tree.hull_points(node, deadline);
  const double pad = 1e-3 * node.radius + 1e-9;
  Piece best{.node = index, .around = {.v = {Vec3{1e9, 1e9, 1e9}}}};
  try_axes(Rigid::identity(), points, pad, best);
  for (int i = 0; i < node.triangles; i += 1 + node.triangles / samples) {
    const std::array<Vec3, 3> corners = tree.corners(node.first_triangle + i);
    for (int k = 0; k < 3; ++k) {
      const Vec3 edge = corners[(k + 1) % 3] - corners[k];
      const Vec3 other = corners[(k + 2) % 3] - corners[k];
      const Vec3 normal = cross(edge, other);
      if (norm(normal) <= 1e-4 * norm(edge) * norm(other) + 1e-30) continue;
      const Vec3 x = (1 / norm(edge)) * edge;
      const Vec3 z = (1 / norm(normal)) * normal;
      try_axes({x, cross(z, x), z, {0, 0, 0}}, points, pad, best);
    }
  }
  best.around.radius = node.pad;
  const Shell& shell = tree.topology.shells[tree.topology.of_triangle[node.first_triangle]];
  best.tight = node.near_convex && std::abs(shell.volume) > 0.9 * volume_of(best.around, 0);
  return best;
}

/// Cuts an obstacle into pieces that are convex, flat or small, so that their boxes stand out little.
void add_pieces(const MeshTree& tree, int index, const Deadline& deadline, std::vector<Piece>& pieces) {
  deadline.check();
  const MeshTree::Node& node = tree.nodes[index];
  const Piece piece = fit_piece(tree, index, 6, deadline);
  const Vec3& half = piece.around.v[0];
  const bool flat = std::min({half.x, half.y, half.z}) < 2e-3;
  if (node.left == 0 || node.near_convex || flat || node.radius < 0.05) {
    pieces.push_back(piece);
    return;
  }
  add_pieces(tree, node.left, deadline, pieces);
  add_pieces(tree, node.left + 1, deadline, pieces);
}
}  // namespace

Piece primitive_piece(const Shape& shape) {
  Piece piece{.around = {}, .tight = true};
  Convex& around = piece.around;
  if (const auto* box = std::get_if<Box>(&shape)) {
    around.v[0] = 0.5 * to_vec3(box->size);
  } else if (const auto* cylinder = std::get_if<Cylinder>(&shape)) {
    around.kind = Convex::Kind::kCylinder;
    around.v[0] = {cylinder->radius, cylinder->radius, cylinder->length / 2};
  } else if (const auto* capsule = std::get_if<Capsule>(&shape)) {
    around.v[0].z = capsule->length / 2;
    around.radius = capsule->radius;
  } else {
    around.radius = std::get<Sphere>(shape).radius;
  }
  return piece;
}

std::shared_ptr<const PreparedShape> prepare_moving(const Shape& shape, const Deadline& deadline) {
  if (const auto* mesh = std::get_if<Mesh>(&shape)) {
    return mesh->cache().get<PreparedShape>(ShapeCache::kMoving, [&] {
      auto prepared = std::make_shared<PreparedShape>();
      const MeshTree& tree = *(prepared->tree = tree_of(*mesh, deadline));
      const Piece& piece = prepared->pieces.emplace_back(fit_piece(tree, 0, 32, deadline));
      std::vector<Vec3> points = tree.vertices;
      for (Vec3& point : points) point = piece.X_SP.unapply(point);
      prepared->bound = enclosing_ball(points);
      prepared->balls = cover(piece, &tree, deadline);
      return prepared;
    });
  }
  auto prepared = std::make_shared<PreparedShape>();
  const Convex& around = prepared->pieces.emplace_back(primitive_piece(shape)).around;
  const Vec3& half = around.v[0];
  const double reach = around.kind == Convex::Kind::kCylinder ? std::hypot(half.x, half.z) : norm(half);
  prepared->bound = {{}, static_cast<float>(reach + around.radius), kNoInner};
  prepared->balls = cover(prepared->pieces[0], nullptr, deadline);
  return prepared;
}

std::shared_ptr<const PreparedShape> prepare_fixed(const Shape& shape, const Deadline& deadline) {
  if (const auto* cloud = std::get_if<PointCloud>(&shape)) {
    const auto cached = cloud->cache().get<PreparedShape>(ShapeCache::kFixed, [&] {
      auto prepared = std::make_shared<PreparedShape>();
      if (!cloud->points().empty()) prepared->cloud.emplace(*cloud, deadline);
      return prepared;
    });
    return {std::make_shared<PointCloud>(*cloud), cached.get()};  // The cloud owns both its points and their tree.
  }
  const auto* mesh = std::get_if<Mesh>(&shape);
  if (mesh == nullptr) return nullptr;
  return mesh->cache().get<PreparedShape>(ShapeCache::kFixed, [&] {
    auto prepared = std::make_shared<PreparedShape>();
    add_pieces(*(prepared->tree = tree_of(*mesh, deadline)), 0, deadline, prepared->pieces);
    return prepared;
  });
}

Geom place(const Piece& piece, const MeshTree* tree, const Rigid& X_FS) {
  Geom geom{.node = piece.node, .tree = tree, .primitive = piece.around, .X_FS = X_FS, .balls = {}, .proxy_balls = {}};
  const Rigid X_FP = tree == nullptr ? X_FS : X_FS * piece.X_SP;
  const Rigid X_PF = relative(X_FP, Rigid::identity());
  auto* out = geom.proxy.X_PF.begin();
  for (const Vec3& column : {X_PF.x, X_PF.y, X_PF.z, X_PF.p}) out = std::ranges::copy(to_floats(column), out).out;
  const Vec3& half = piece.around.v[0];
  geom.proxy.half = to_floats(half);
  // A large or distant body has rounding errors beyond those that the robot's own size gives rise to.
  const double rounding = 1e-6 * (norm(X_FP.p) + half.x + half.y + half.z + piece.around.radius);
  geom.proxy.radius = static_cast<float>(piece.around.radius + rounding);
  geom.proxy.cylinder = piece.around.kind == Convex::Kind::kCylinder;
  geom.proxy.tight = piece.tight;
  return geom;
}

Geom place(const CloudTree& cloud, const Rigid& X_FS) {
  // Each box allows for the rounding that its own size brings, so that one stray point does not blur the rest.
  Geom geom = place({.around = {.radius = cloud.radius}}, nullptr, {X_FS.x, X_FS.y, X_FS.z, X_FS.apply(cloud.origin)});
  const double rounding = 4e-6 * (cloud.extent.x + cloud.extent.y + cloud.extent.z);
  geom.primitive.v[0] = cloud.extent + Vec3{rounding, rounding, rounding};
  geom.proxy.half = to_floats(geom.primitive.v[0]);
  geom.cloud = &cloud;
  return geom;
}
}  // namespace clearway::detail
