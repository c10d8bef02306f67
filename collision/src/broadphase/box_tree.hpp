#pragma once
#include <algorithm>
#include <array>
#include <vector>

#include "collision/src/geometry/geom.hpp"

namespace clearway::detail {
/// An eight-way tree of axis-aligned boxes over obstacles, laid out so that a node's boxes are tested in lanes.
struct BoxTree {
  struct Node {
    std::array<std::array<float, 8>, 3> low;  ///< An unused slot has an empty box.
    std::array<std::array<float, 8>, 3> high;
    std::array<int, 8> child;  ///< A node, or an obstacle if this node is a leaf.
  };

  BoxTree() = default;
  explicit BoxTree(const std::vector<Geom>& obstacles);

  /// Calls `visit` with each obstacle whose box comes within `reach` of a point along every axis.
  template <class Visit>
  void for_each_near(const Vec3& point, double reach, const Visit& visit) const {
    for (int root = first_root; root < static_cast<int>(nodes.size()); ++root) descend(root, point, reach, visit);
  }

  std::vector<Node> nodes;  ///< Leaves first, roots last.
  int leaves = 0;
  int first_root = 0;

 private:
  template <class Visit>
  void descend(int index, const Vec3& point, double reach, const Visit& visit) const {
    const Node& node = nodes[index];
    for (std::size_t slot = 0; slot < 8; ++slot) {
      const auto gap = [&](int axis) {
        return std::max(node.low[axis][slot] - point[axis], point[axis] - node.high[axis][slot]);
      };
      if (std::max({gap(0), gap(1), gap(2)}) > reach) continue;
      if (index < leaves) {
        visit(node.child[slot]);
      } else {
        descend(node.child[slot], point, reach, visit);
      }
    }
  }
};
}  // namespace clearway::detail
