#pragma once
#include <atomic>
#include <memory_resource>
#include <mutex>
#include <optional>
#include <vector>

#include "clearway/core/internal/deadline.hpp"
#include "collision/src/geometry/shells.hpp"
#include "collision/src/narrowphase/gjk.hpp"

namespace clearway::detail {
/// A binary tree of convex hulls over a mesh's triangles. Each node's triangles lie within `pad` of the hull of a few
/// points, so a gap to that hull bounds the gap to all of them. Where that is not enough, a query goes down the tree,
/// and in the end to the triangles themselves. Few nodes are ever reached, so most hulls are fitted on first use, by
/// any thread. A hull depends only on its node's triangles.
struct MeshTree {
  struct Node {
    Vec3 centre{};  ///< Of a ball around its triangles, and the origin of its points.
    double radius = 0;
    // These three are set by `hull`, and may be read once it has returned.
    mutable double pad = 0;
    mutable const float* points = nullptr;
    mutable int blocks = 0;
    int left = 0;  ///< The children are `left` and `left + 1`. A leaf has 0.
    int first_triangle = 0;
    int triangles = 0;
    bool near_convex = false;  ///< A closed shell that all but fills its hull. A hint, which no proof relies on.
  };

  /// @throws Interrupted
  MeshTree(std::vector<Vec3> vertices, const std::vector<Corners>& triangles, const Deadline& deadline);

  /// @param deadline  For fitting it, if this is its first use. @throws Interrupted
  [[nodiscard]] Convex hull(const Node& node, const Deadline* deadline = nullptr) const {
    if (std::atomic_ref(node.points).load(std::memory_order_acquire) == nullptr) fit(node, deadline);
    return {Convex::Kind::kPoints, node.blocks, node.points, 0, {node.centre}};
  }
  [[nodiscard]] std::array<Vec3, 3> corners(int triangle) const {
    const Corners& index = triangles[triangle];
    return {vertices[index[0]], vertices[index[1]], vertices[index[2]]};
  }
  /// Where a vertex is once the mesh has lost a depth of `erosion` all round. See `PairRule`.
  [[nodiscard]] Vec3 vertex(std::uint32_t index, double erosion) const;
  /// The points of a node's hull.
  [[nodiscard]] std::vector<Vec3> hull_points(const Node& node, const Deadline& deadline) const;

  /// Whether a point that is off the surface is in the solid. True if that cannot be told.
  [[nodiscard]] bool contains(const Vec3& point) const;
  /// The distance from `from` to the plane of the last triangle that a ray crosses, if it crosses any.
  [[nodiscard]] std::optional<double> depth_along(const Vec3& from, const Vec3& unit) const;

  std::vector<Vec3> vertices;
  std::vector<Corners> triangles;  ///< Those of a node are consecutive.
  Shells topology;
  bool has_inside = false;
  bool has_leaks = false;
  std::vector<Node> nodes;  ///< The root is first.

 private:
  void fit(const Node& node, const Deadline* deadline) const;
  void find_cavities(Ticker& ticker);
  /// The closed shells around a point, other than `ignored`. Nothing if every ray tried grazes an edge.
  [[nodiscard]] std::optional<std::pmr::vector<int>> shells_around(
      const Vec3& point, int ignored, std::pmr::memory_resource* resource = std::pmr::get_default_resource()) const;

  mutable std::mutex hulls_mutex_;
  mutable std::vector<std::vector<float>> hulls_;  ///< Owns the nodes' points.
  mutable std::once_flag inward_found_;
  mutable std::vector<Vec3> inward_;  ///< By vertex. Few meshes are ever eroded, so it is filled on demand.
};
}  // namespace clearway::detail
