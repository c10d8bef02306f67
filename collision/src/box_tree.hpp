#pragma once
#include <array>
#include <vector>

#include "collision/src/body.hpp"

namespace clearway::detail {
/// An eight-way tree of axis-aligned boxes over obstacles, laid out so that a node's boxes are tested in lanes.
struct BoxTree {
  struct Node {
    std::array<std::array<float, 8>, 3> low;  ///< An unused slot has an empty box.
    std::array<std::array<float, 8>, 3> high;
    std::array<int, 8> child;  ///< A node, or an obstacle if this node is a leaf.
  };

  BoxTree() = default;
  explicit BoxTree(const std::vector<Body>& obstacles);

  std::vector<Node> nodes;  ///< Leaves first, roots last.
  int leaves = 0;
  int first_root = 0;
};
}  // namespace clearway::detail
