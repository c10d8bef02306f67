#pragma once
#include <memory>
#include <optional>
#include <vector>

#include "clearway/core/shape.hpp"
#include "collision/src/geometry/cloud_tree.hpp"
#include "collision/src/geometry/geom.hpp"

namespace clearway::detail {
/// A part of a shape (S) that the filter takes as one, with a box or cylinder (P) around it.
struct Piece {
  int node = 0;  ///< Of the mesh's tree.
  Rigid X_SP = Rigid::identity();
  Convex around;
  bool tight = false;  ///< It all but fills `around`.
};

/// A shape, prepared.
struct PreparedShape {
  std::shared_ptr<const MeshTree> tree;  ///< Of a mesh.
  std::optional<CloudTree> cloud;        ///< Of a cloud that has points. It has no pieces.
  std::vector<Piece> pieces;             ///< Just one, unless it is an obstacle.
  std::vector<Ball> balls;               ///< In P. They cover the surface. None for an obstacle.
  Ball bound{};                          ///< In P. It covers the whole. Unset for an obstacle.
};

/// A primitive as one piece. `shape` must not be a mesh or a cloud.
[[nodiscard]] Piece primitive_piece(const Shape& shape);
/// Prepares a link's shape or an attached one. This and the next do so once for each mesh or cloud, and throw
/// Interrupted.
[[nodiscard]] std::shared_ptr<const PreparedShape> prepare_moving(const Shape& shape, const Deadline& deadline);
/// Prepares an obstacle's shape. A primitive needs nothing, and gives null.
[[nodiscard]] std::shared_ptr<const PreparedShape> prepare_fixed(const Shape& shape, const Deadline& deadline);

/// A piece of a shape, fixed in a frame (F).
[[nodiscard]] Geom place(const Piece& piece, const MeshTree* tree, const Rigid& X_FS);
/// A whole cloud, whose own frame is S.
[[nodiscard]] Geom place(const CloudTree& cloud, const Rigid& X_FS);
}  // namespace clearway::detail
