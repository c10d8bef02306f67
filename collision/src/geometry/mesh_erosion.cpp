// The directions in which a mesh's vertices move when it is eroded. A poor one can only make a contact be refused:
// whatever they are, what is inside the mesh but outside the eroded one is within their reach of its surface.
#include "clearway/collision/internal/contact_table.hpp"
#include "collision/src/geometry/mesh_tree.hpp"

namespace clearway::detail {
namespace {
/// More passes bring the vertices of sharp edges nearer to a depth of exactly 1 under each of their faces.
constexpr int kPasses = 12;

Vec3 outward_normal(const MeshTree& tree, int triangle) {
  const auto [a, b, c] = tree.corners(triangle);
  const Vec3 normal = cross(b - a, c - a);
  if (!(norm(normal) > 1e-14)) return {0, 0, 0};
  const Vec3 unit = (1 / norm(normal)) * normal;
  const Vec3 centre = (1.0 / 3) * (a + b + c);
  const std::vector<Shell>& shells = tree.topology.shells;
  const Shell& shell = shells[tree.topology.of_triangle[triangle]];
  bool outward = dot(unit, centre - tree.nodes[0].centre) >= 0;
  if (shell.closed) {
    outward = shell.oriented ? (shell.cavity_of < 0 ? shell : shells[shell.cavity_of]).volume >= 0
                             : !tree.contains(centre + 1e-6 * unit);
  }
  return outward ? unit : -unit;
}
}  // namespace

Vec3 MeshTree::vertex(std::uint32_t index, double erosion) const {
  if (erosion == 0) return vertices[index];
  std::call_once(inward_found_, [this] {
    std::vector<Vec3> normals(triangles.size());
    for (std::size_t i = 0; i < normals.size(); ++i) normals[i] = outward_normal(*this, static_cast<int>(i));
    inward_.assign(vertices.size(), {0, 0, 0});
    for (std::size_t step = 0; step < kPasses * normals.size(); ++step) {
      const Vec3& normal = normals[step % normals.size()];
      for (const std::uint32_t corner : triangles[step % normals.size()])
        inward_[corner] = inward_[corner] - std::max(0.0, 1 + dot(normal, inward_[corner])) * normal;
    }
    for (Vec3& way : inward_) way = std::min(1.0, PairRule::kErosionReach / (norm(way) + 1e-9)) * way;
  });
  return vertices[index] + erosion * inward_[index];
}
}  // namespace clearway::detail
