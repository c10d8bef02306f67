#include "parsing/src/outer_shapes.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace clearway::detail {
namespace {
constexpr double kPi = std::numbers::pi;

/// The corner of an outline in the x-z plane.
struct Corner {
  double x;
  double z;
};

/// Turns an outline about z and scales it. The outline goes up, from the axis and back to it. Each ring is a polygon
/// whose sides touch its circle from outside, so the mesh holds the whole solid of revolution.
Mesh turn_about_z(const std::vector<Corner>& outline, std::uint32_t sides, const Eigen::Vector3d& scale) {
  const double widen = 1 / std::cos(kPi / sides);
  std::vector<Eigen::Vector3d> vertices;
  std::vector<Mesh::Triangle> triangles;
  for (std::uint32_t ring = 0; ring < outline.size(); ++ring) {
    const double radius = widen * outline[ring].x;
    for (std::uint32_t side = 0; side < sides; ++side) {
      const double angle = radius > 0 ? 2 * kPi * side / sides : 0;
      vertices.emplace_back(scale.x() * radius * std::cos(angle), scale.y() * radius * std::sin(angle),
                            scale.z() * outline[ring].z);
      if (ring == 0) continue;
      const std::uint32_t here = ring * sides + side;
      const std::uint32_t next = ring * sides + (side + 1) % sides;
      if (ring > 1) triangles.push_back({here - sides, next - sides, next});
      if (ring + 1 < outline.size()) triangles.push_back({here - sides, next, here});
    }
  }
  return {vertices, std::move(triangles)};
}
}  // namespace

Mesh mesh_around_cone(double radius, double length) {
  return turn_about_z({{0, -0.5}, {1, -0.5}, {0, 0.5}}, 64, {radius, radius, length});
}

Mesh mesh_around_ellipsoid(const Eigen::Vector3d& radii) {
  constexpr int kSteps = 16;
  const double widen = 1 / std::cos(kPi / (2 * kSteps));
  std::vector<Corner> outline{{0, -widen}};
  for (int step = 1; step < kSteps; ++step) {
    outline.push_back({widen * std::sin(kPi * step / kSteps), -widen * std::cos(kPi * step / kSteps)});
  }
  outline.push_back({0, widen});
  return turn_about_z(outline, 2 * kSteps, radii);
}

Slab slab_under_plane(const Eigen::Vector3d& normal, double least_side) {
  constexpr double kSide = 200;
  constexpr double kThickness = 10;
  const double side = std::max(kSide, least_side);
  const Eigen::Vector3d up = normal.normalized();
  const double tilt = std::atan2(std::hypot(up.x(), up.y()), up.z());
  return {Box{{side, side, kThickness}}, make_pose(-kThickness / 2 * up, {0, tilt, std::atan2(up.y(), up.x())})};
}
}  // namespace clearway::detail
