#include "collision/src/geometry/prepared_shape.hpp"

#include <algorithm>
#include <limits>
#include <numbers>

#include "collision/src/geometry/sphere_cover.hpp"

namespace clearway::detail {
namespace {
MeshTree make_tree(const Mesh& mesh) {
  std::vector<Vec3> vertices;
  vertices.reserve(mesh.vertices().size());
  for (const Eigen::Vector3d& vertex : mesh.vertices()) vertices.push_back(to_vec3(vertex));
  return {std::move(vertices), mesh.triangles()};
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
Piece fit_piece(const MeshTree& tree, int index, int samples) {
  const MeshTree::Node& node = tree.nodes[index];
  const std::vector<Vec3> points = tree.hull_points(node);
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
void add_pieces(const MeshTree& tree, int index, std::vector<Piece>& pieces) {
  const MeshTree::Node& node = tree.nodes[index];
  const Piece piece = fit_piece(tree, index, 6);
  const Vec3& half = piece.around.v[0];
  const bool flat = std::min({half.x, half.y, half.z}) < 2e-3;
  if (node.left == 0 || node.near_convex || flat || node.radius < 0.05) {
    pieces.push_back(piece);
    return;
  }
  add_pieces(tree, node.left, pieces);
  add_pieces(tree, node.left + 1, pieces);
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

std::shared_ptr<const PreparedShape> prepare_moving(const Shape& shape) {
  auto solid = std::make_shared<PreparedShape>();
  if (const auto* mesh = std::get_if<Mesh>(&shape)) {
    const MeshTree& tree = solid->tree.emplace(make_tree(*mesh));
    solid->pieces = {fit_piece(tree, 0, 32)};
    std::vector<Vec3> points = tree.vertices;
    for (Vec3& point : points) point = solid->pieces[0].X_SP.unapply(point);
    solid->bound = enclosing_ball(points);
    solid->balls = cover(solid->pieces[0], &tree);
    solid->wrapped =
        std::ranges::any_of(tree.topology.shells, [](const Shell& shell) { return !shell.closed || shell.leaky; });
    return solid;
  }
  solid->pieces = {primitive_piece(shape)};
  const Convex& around = solid->pieces[0].around;
  const Vec3& half = around.v[0];
  const double reach = around.kind == Convex::Kind::kCylinder ? std::hypot(half.x, half.z) : norm(half);
  solid->bound = {{}, static_cast<float>(reach + around.radius), kNoInner};
  solid->balls = cover(solid->pieces[0], nullptr);
  return solid;
}

std::shared_ptr<const PreparedShape> prepare_fixed(const Shape& shape) {
  if (const auto* cloud = std::get_if<PointCloud>(&shape)) {
    auto solid = std::make_shared<PreparedShape>();
    if (!cloud->points().empty()) solid->cloud.emplace(*cloud);
    return solid;
  }
  const auto* mesh = std::get_if<Mesh>(&shape);
  if (mesh == nullptr) return nullptr;
  auto solid = std::make_shared<PreparedShape>();
  add_pieces(solid->tree.emplace(make_tree(*mesh)), 0, solid->pieces);
  return solid;
}

Geom place(const Piece& piece, const MeshTree* tree, const Rigid& X_FS) {
  Geom body{.node = piece.node, .tree = tree, .primitive = piece.around, .X_FS = X_FS, .balls = {}, .proxy_balls = {}};
  const Rigid X_FP = tree == nullptr ? X_FS : X_FS * piece.X_SP;
  const Rigid X_PF = relative(X_FP, Rigid::identity());
  auto* out = body.proxy.X_PF.begin();
  for (const Vec3& column : {X_PF.x, X_PF.y, X_PF.z, X_PF.p}) out = std::ranges::copy(to_floats(column), out).out;
  const Vec3& half = piece.around.v[0];
  body.proxy.half = to_floats(half);
  // A large or distant body has rounding errors beyond those that the robot's own size gives rise to.
  const double rounding = 1e-6 * (norm(X_FP.p) + half.x + half.y + half.z + piece.around.radius);
  body.proxy.radius = static_cast<float>(piece.around.radius + rounding);
  body.proxy.cylinder = piece.around.kind == Convex::Kind::kCylinder;
  body.proxy.tight = piece.tight;
  return body;
}

Geom place(const CloudTree& cloud, const Rigid& X_FS) {
  // Each box allows for the rounding that its own size brings, so that one stray point does not blur the rest.
  Geom body =
      place({.around = {.radius = cloud.source.radius()}}, nullptr, {X_FS.x, X_FS.y, X_FS.z, X_FS.apply(cloud.origin)});
  const double rounding = 4e-6 * (cloud.extent.x + cloud.extent.y + cloud.extent.z);
  body.primitive.v[0] = cloud.extent + Vec3{rounding, rounding, rounding};
  body.proxy.half = to_floats(body.primitive.v[0]);
  body.cloud = &cloud;
  return body;
}
}  // namespace clearway::detail
