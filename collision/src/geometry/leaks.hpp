#pragma once
#include <algorithm>
#include <cstdint>
#include <vector>

#include "clearway/kinematics/internal/rigid.hpp"
#include "collision/src/geometry/ticker.hpp"

// Tells the cracks in a mesh from its holes, by the edges that have only one triangle.
namespace clearway::detail {
/// The corners of the box around two points.
inline Vec3 lower(const Vec3& a, const Vec3& b) { return {std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)}; }
inline Vec3 upper(const Vec3& a, const Vec3& b) { return {std::max(a.x, b.x), std::max(a.y, b.y), std::max(a.z, b.z)}; }

struct FreeEdge {
  Vec3 from, to;  ///< In the order of its triangle's corners.
  Vec3 apex;      ///< The third corner.
  std::uint32_t triangle;
  int across = -1;   ///< The free edge on the other side, if this is one side of a crack or of a T-junction.
  double hole = 0;   ///< Otherwise, the area of the hole whose rim it is part of,
  double share = 0;  ///< and its own share of that area.
};

/// Sets `across`, `hole` and `share`. Reorders the edges. @throws Interrupted
void measure_leaks(std::vector<FreeEdge>& edges, Ticker& ticker);
}  // namespace clearway::detail
