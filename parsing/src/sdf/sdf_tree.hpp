#pragma once
#include <string>
#include <vector>

#include "parsing/src/sdf/sdf_frames.hpp"

namespace clearway::detail {
/// The joints of a model as a tree.
struct SdfTree {
  struct Edge {
    const PlacedPart* joint;
    bool reversed;  ///< Whether its child is the end nearer the root.
  };
  std::string root;         ///< A scoped link, or "world".
  std::vector<Edge> edges;  ///< In the order written.
};

/// @throws InputError, with their names, if joints and links form a closed loop, or no joint holds a link.
[[nodiscard]] SdfTree tree_of(const PlacedModel& model);
}  // namespace clearway::detail
