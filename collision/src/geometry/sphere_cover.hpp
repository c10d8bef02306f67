#pragma once
#include <vector>

#include "collision/src/geometry/prepared_shape.hpp"

namespace clearway::detail {
/// A ball that holds all the points, and is close to the least that does.
[[nodiscard]] Ball enclosing_ball(const std::vector<Vec3>& points);
/// A few balls, in the piece's frame P, that cover the surface of a whole shape. `tree` is null for a primitive.
[[nodiscard]] std::vector<Ball> cover(const Piece& piece, const MeshTree* tree, const Deadline& deadline);
}  // namespace clearway::detail
