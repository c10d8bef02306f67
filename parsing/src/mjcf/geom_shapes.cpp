#include "parsing/src/mjcf/geom_shapes.hpp"

#include <algorithm>
#include <cmath>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/limits.hpp"
#include "clearway/core/internal/text.hpp"
#include "parsing/src/outer_shapes.hpp"

namespace clearway::detail::mjcf {
namespace {
struct Surface {
  std::vector<Eigen::Vector3d> vertices;
  std::vector<Mesh::Triangle> triangles;
};

Surface read_surface(const CompiledModel& model, int mesh, std::span<const double> corners) {
  Surface surface;
  const std::span<const double> numbers =
      model.slice("mesh_vert", 3 * model.at("mesh_vertadr", mesh), 3 * model.at("mesh_vertnum", mesh));
  for (std::size_t i = 0; i < numbers.size(); i += 3) surface.vertices.emplace_back(&numbers[i]);
  surface.triangles.resize(corners.size() / 3);
  for (std::size_t i = 0; i < corners.size(); ++i) {
    surface.triangles[i / 3][i % 3] = static_cast<std::uint32_t>(corners[i]);
  }
  return surface;
}

/// The hull that MuJoCo collides. Its graph has two counts, two numbers for each vertex, the edges, and then the faces.
Surface read_hull(const CompiledModel& model, int mesh) {
  const double begin = model.at("mesh_graphadr", mesh);
  const double vertices = model.at("mesh_graph", begin);
  const double faces = model.at("mesh_graph", begin + 1);
  return read_surface(model, mesh, model.slice("mesh_graph", begin + 2 + 3 * vertices + 3 * faces, 3 * faces));
}

/// What a convex surface sweeps from `-half` to `half`: its front and back move apart, and a band joins them.
Surface sweep(const Surface& convex, const Eigen::Vector3d& half) {
  const auto count = static_cast<std::uint32_t>(convex.vertices.size());
  Surface swept;
  for (const double side : {-1.0, 1.0}) {
    for (const Eigen::Vector3d& vertex : convex.vertices) swept.vertices.emplace_back(vertex + side * half);
  }
  std::set<std::pair<std::uint32_t, std::uint32_t>> outline;
  for (Mesh::Triangle triangle : convex.triangles) {
    const Eigen::Vector3d& corner = convex.vertices.at(triangle[0]);
    const Eigen::Vector3d normal =
        (convex.vertices.at(triangle[1]) - corner).cross(convex.vertices.at(triangle[2]) - corner);
    if (normal.dot(half) > 1e-9 * normal.norm() * half.norm()) {
      for (std::size_t i = 0; i < 3; ++i) {
        if (outline.erase({triangle[(i + 1) % 3], triangle[i]}) == 0)
          outline.emplace(triangle[i], triangle[(i + 1) % 3]);
      }
      for (std::uint32_t& index : triangle) index += count;
    }
    swept.triangles.push_back(triangle);
  }
  for (const auto& [from, to] : outline) {
    swept.triangles.push_back({from, to, to + count});
    swept.triangles.push_back({from, to + count, from + count});
  }
  return swept;
}

PlacedShape in_body(Surface surface, const Geom& geom, double padding = 0) {
  for (Eigen::Vector3d& vertex : surface.vertices) vertex = geom.X_BG * vertex;
  for (int axis = 0; axis < 3 && padding > 0; ++axis) surface = sweep(surface, padding * Eigen::Vector3d::Unit(axis));
  return {Mesh(surface.vertices, std::move(surface.triangles)), Pose::Identity()};
}

/// For a mesh of which MuJoCo has made no hull.
PlacedShape box_around(const Surface& surface, const Geom& geom, double padding) {
  Eigen::AlignedBox3d bounds;
  for (const Eigen::Vector3d& vertex : surface.vertices) bounds.extend(vertex);
  return {Box{bounds.sizes().array() + 2 * padding}, geom.X_BG * make_pose(bounds.center())};
}

/// A closed solid. Each cell is cut along its higher diagonal, which covers both ways to cut it.
Surface height_field(const CompiledModel& model, const Geom& geom) {
  const auto rows = static_cast<std::uint32_t>(model.at("hfield_nrow", geom.asset));
  const auto columns = static_cast<std::uint32_t>(model.at("hfield_ncol", geom.asset));
  if (rows < 2 || columns < 2 || std::size_t{2} * rows * columns > kMaxTriangles) {
    throw InputError(model.source, "the height field of geom " + quote(geom.name) +
                                       " must have at least 2 rows and columns, and at most " +
                                       std::to_string(kMaxTriangles / 2) + " heights");
  }
  const std::span<const double> size = model.slice("hfield_size", 4 * geom.asset, 4);
  const std::span<const double> heights =
      model.slice("hfield_data", model.at("hfield_adr", geom.asset), rows * columns);
  Surface solid;
  for (std::uint32_t row = 0; row < rows; ++row) {
    for (std::uint32_t column = 0; column < columns; ++column) {
      const std::uint32_t here = row * columns + column;
      solid.vertices.emplace_back(size[0] * (2.0 * column / (columns - 1) - 1), size[1] * (2.0 * row / (rows - 1) - 1),
                                  size[2] * heights[here]);
      if (row == 0 || column == 0) continue;
      std::array ring{here - columns - 1, here - columns, here, here - 1};
      if (heights[ring[0]] + heights[ring[2]] < heights[ring[1]] + heights[ring[3]]) {
        std::rotate(ring.begin(), ring.begin() + 1, ring.end());
      }
      solid.triangles.push_back({ring[0], ring[1], ring[2]});
      solid.triangles.push_back({ring[0], ring[2], ring[3]});
    }
  }
  std::vector<std::uint32_t> rim;
  for (std::uint32_t i = 0; i + 1 < columns; ++i) rim.push_back(i);
  for (std::uint32_t i = 0; i + 1 < rows; ++i) rim.push_back(i * columns + columns - 1);
  for (std::uint32_t i = columns - 1; i > 0; --i) rim.push_back((rows - 1) * columns + i);
  for (std::uint32_t i = rows - 1; i > 0; --i) rim.push_back(i * columns);
  const std::uint32_t centre = rows * columns;
  solid.vertices.emplace_back(0, 0, -size[3]);
  for (std::uint32_t i = 0; i < rim.size(); ++i) {
    const std::uint32_t next = (i + 1) % rim.size();
    const Eigen::Vector3d below(solid.vertices[rim[i]].x(), solid.vertices[rim[i]].y(), -size[3]);
    solid.vertices.push_back(below);
    solid.triangles.push_back({rim[i], centre + 1 + i, centre + 1 + next});
    solid.triangles.push_back({rim[i], centre + 1 + next, rim[next]});
    solid.triangles.push_back({centre, centre + 1 + next, centre + 1 + i});
  }
  return solid;
}
}  // namespace

PlacedShape collision_shape(const CompiledModel& model, const Geom& geom, double padding) {
  const Eigen::Vector3d half = geom.size.array() + padding;
  switch (geom.kind) {
    case GeomKind::kPlane: {
      const Slab slab = slab_under_plane(Eigen::Vector3d::UnitZ(), 2 * geom.size.head<2>().maxCoeff());
      return {slab.box, geom.X_BG * slab.X_PB};
    }
    case GeomKind::kHeightField:
      if (padding > 0) break;
      return in_body(height_field(model, geom), geom);
    case GeomKind::kSphere:
      return {Sphere{half.x()}, geom.X_BG};
    case GeomKind::kCapsule:
      return {Capsule{half.x(), 2 * geom.size.y()}, geom.X_BG};
    case GeomKind::kEllipsoid: {
      const Mesh mesh = mesh_around_ellipsoid(geom.size);
      return in_body({mesh.vertices(), mesh.triangles()}, geom, padding);
    }
    case GeomKind::kCylinder:
      return {Cylinder{half.x(), 2 * half.y()}, geom.X_BG};
    case GeomKind::kBox:
      return {Box{2 * half}, geom.X_BG};
    case GeomKind::kMesh:
      if (model.at("mesh_graphadr", geom.asset) < 0)
        return box_around(read_surface(model, geom.asset, {}), geom, padding);
      return in_body(read_hull(model, geom.asset), geom, padding);
  }
  throw InputError(model.source, "geom " + quote(geom.name) +
                                     " is of a type that cannot be covered, such as a signed distance field; make it "
                                     "a mesh or a primitive");
}

std::optional<PlacedShape> visual_shape(const CompiledModel& model, const Geom& geom) {
  if (geom.kind == GeomKind::kPlane) {
    constexpr double kThickness = 0.002;
    const auto side = [](double half) { return half > 0 ? 2 * half : 3; };  // 0 stands for no end.
    return PlacedShape{Box{{side(geom.size.x()), side(geom.size.y()), kThickness}},
                       geom.X_BG * make_pose({0, 0, -kThickness / 2})};
  }
  if (geom.kind < GeomKind::kMesh) return collision_shape(model, geom);
  if (geom.asset < 0 || model.at("mesh_facenum", geom.asset) == 0) return std::nullopt;
  const std::span<const double> corners =
      model.slice("mesh_face", 3 * model.at("mesh_faceadr", geom.asset), 3 * model.at("mesh_facenum", geom.asset));
  return in_body(read_surface(model, geom.asset, corners), geom);
}

void warn_of_margins(const CompiledModel& model, std::vector<std::string>& warnings) {
  const auto margin = [](const Geom& geom) { return geom.collides() ? geom.margin : 0; };
  const auto widest = std::ranges::max_element(model.geoms, {}, margin);
  if (widest == model.geoms.end() || margin(*widest) <= 0) return;
  warnings.push_back(model.source + ": geom " + quote(widest->name) + " has a margin of " +
                     millimetres(widest->margin) +
                     ", from which MuJoCo pushes; only surfaces are checked, so plan with a margin to keep clear");
}
}  // namespace clearway::detail::mjcf
