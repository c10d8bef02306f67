#include "collision/src/narrowphase/fcl_triangles.hpp"

#include <fcl/narrowphase/detail/primitive_shape_algorithm/triangle_distance.h>

#include <algorithm>

namespace clearway::detail {
namespace {
bool is_sliver(const std::array<Vec3, 3>& t) {
  const double longest = std::max({norm(t[1] - t[0]), norm(t[2] - t[0]), norm(t[2] - t[1])});
  // FCL takes no account of a face whose squared normal is below 1e-15.
  return norm(cross(t[1] - t[0], t[2] - t[0])) < std::max(1e-7, 1e-4 * longest * longest);
}

std::array<fcl::Vector3d, 3> to_fcl(const std::array<Vec3, 3>& t) {
  return {fcl::Vector3d(t[0].x, t[0].y, t[0].z), fcl::Vector3d(t[1].x, t[1].y, t[1].z),
          fcl::Vector3d(t[2].x, t[2].y, t[2].z)};
}
}  // namespace

std::optional<Vec3> triangle_gap(const std::array<Vec3, 3>& a, const std::array<Vec3, 3>& b) {
  if (is_sliver(a) || is_sliver(b)) return std::nullopt;
  fcl::Vector3d on_a;
  fcl::Vector3d on_b;
  if (fcl::detail::TriangleDistance<double>::triDistance(to_fcl(a).data(), to_fcl(b).data(), on_a, on_b) == 0) {
    return Vec3{0, 0, 0};
  }
  return to_vec3(on_a) - to_vec3(on_b);
}
}  // namespace clearway::detail
