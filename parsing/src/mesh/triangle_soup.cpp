// Triangulates polygons: as a fan where that is right, and otherwise with GEOS.
#include "parsing/src/mesh/triangle_soup.hpp"

#define GEOS_USE_ONLY_R_API
#include <geos_c.h>

#include <Eigen/Geometry>
#include <memory>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "parsing/src/records.hpp"

namespace clearway::detail {
namespace {
using Eigen::Vector3d;
using Corners = std::span<const std::uint32_t>;

/// The time to triangulate a polygon can grow with the square of its corners.
constexpr std::size_t kMaxConcaveCorners = 10'000;

/// Twice a triangle's area, along its normal.
Vector3d area_of(const Vector3d& a, const Vector3d& b, const Vector3d& c) { return (b - a).cross(c - a); }

/// The corners of a constrained Delaunay triangulation of a closed ring in x and y, three at a time and with their z.
/// The ring may touch itself, as it does where a hole is joined to the outline. Empty if GEOS fails.
std::vector<Vector3d> triangulate_ring(const std::vector<Vector3d>& ring) {
  const std::unique_ptr<GEOSContextHandle_HS, decltype(&GEOS_finish_r)> context(GEOS_init_r(), GEOS_finish_r);
  auto* geos = context.get();
  const auto destroy = [geos](GEOSGeometry* geometry) { GEOSGeom_destroy_r(geos, geometry); };
  using Owned = std::unique_ptr<GEOSGeometry, decltype(destroy)>;
  GEOSCoordSequence* points = GEOSCoordSeq_copyFromBuffer_r(geos, ring[0].data(), ring.size(), 1, 0);
  GEOSGeometry* outline = points == nullptr ? nullptr : GEOSGeom_createLinearRing_r(geos, points);
  const Owned polygon(outline == nullptr ? nullptr : GEOSGeom_createPolygon_r(geos, outline, nullptr, 0), destroy);
  const Owned valid(polygon ? GEOSMakeValid_r(geos, polygon.get()) : nullptr, destroy);
  const Owned triangles(valid ? GEOSConstrainedDelaunayTriangulation_r(geos, valid.get()) : nullptr, destroy);
  std::vector<Vector3d> corners;
  for (int i = 0; triangles && i < GEOSGetNumGeometries_r(geos, triangles.get()); ++i) {
    const GEOSGeometry* edges = GEOSGetExteriorRing_r(geos, GEOSGetGeometryN_r(geos, triangles.get(), i));
    for (unsigned k = 0; k < 3; ++k) {
      Vector3d& corner = corners.emplace_back();
      GEOSCoordSeq_getXYZ_r(geos, GEOSGeom_getCoordSeq_r(geos, edges), k, &corner.x(), &corner.y(), &corner.z());
    }
  }
  return corners;
}

void add_concave_polygon(Corners corners, const Vector3d& area, TriangleSoup& soup) {
  // Only the order of the axes changes, so the corners come back exactly.
  Eigen::Index up = 0;
  const double seen_area = area.cwiseAbs().maxCoeff(&up);
  const std::array axes{(up + 1) % 3, (up + 2) % 3, up};
  std::vector<Vector3d> ring;
  for (std::size_t i = 0; i <= corners.size(); ++i) ring.emplace_back(soup.vertices[corners[i % corners.size()]](axes));
  const std::vector<Vector3d> found = triangulate_ring(ring);
  double covered = 0;
  for (std::size_t i = 0; i < found.size(); i += 3) {
    const double own = area_of(found[i], found[i + 1], found[i + 2]).z();
    covered += std::abs(own);
    const auto first = static_cast<std::uint32_t>(soup.vertices.size());
    for (std::size_t k = 0; k < 3; ++k) soup.vertices.emplace_back()(axes) = found[i + k];
    const bool same_way = (own > 0) == (area[up] > 0);
    soup.triangles.push_back({first, first + (same_way ? 1 : 2), first + (same_way ? 2 : 1)});
  }
  if (covered >= (1 - 1e-6) * seen_area) return;
  const Vector3d& where = soup.vertices[corners[0]];
  soup.refuse("the polygon with a corner at " + number(where.x()) + " " + number(where.y()) + " " + number(where.z()) +
              " overlaps itself; export the mesh as triangles");
}
}  // namespace

void TriangleSoup::add_polygon(Corners corners) {
  const std::size_t count = corners.size();
  if (count < 3) return;
  require_few_triangles(triangles.size() + count - 2, file);
  if (count == 3) return triangles.push_back({corners[0], corners[1], corners[2]});
  const auto fan = [&](std::size_t apex, std::size_t i) {
    return Mesh::Triangle{corners[apex], corners[apex + i], corners[(apex + i + 1) % count]};
  };
  const auto area_of_fan = [&](std::size_t apex, std::size_t i) {
    const Mesh::Triangle triangle = fan(apex, i);
    return area_of(vertices[triangle[0]], vertices[triangle[1]], vertices[triangle[2]]);
  };
  Vector3d area = Vector3d::Zero();
  for (std::size_t i = 1; i + 1 < count; ++i) area += area_of_fan(0, i);
  if (!area.allFinite()) refuse("a corner of a polygon is not finite");
  // A fan is right if none of its triangles faces backwards. One of these two is, for any quadrilateral that is simple.
  const double rounding = 1e-12 * area.squaredNorm();
  for (const std::size_t apex : {0U, 1U}) {
    std::size_t i = 1;
    while (i + 1 < count && area_of_fan(apex, i).dot(area) >= -rounding) ++i;
    if (i + 1 < count) continue;
    for (i = 1; i + 1 < count; ++i) triangles.push_back(fan(apex, i));
    return;
  }
  if (count > kMaxConcaveCorners) {
    refuse("a concave polygon has more than " + std::to_string(kMaxConcaveCorners) +
           " corners, the most that clearway reads; export the mesh as triangles");
  }
  add_concave_polygon(corners, area, *this);
}

void TriangleSoup::refuse(const std::string& problem) const { throw InputError(file, problem); }
}  // namespace clearway::detail
