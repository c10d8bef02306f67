#pragma once
#include "clearway/core/pose.hpp"
#include "clearway/core/shape.hpp"

// Shapes that stand in for those that clearway does not have.
namespace clearway::detail {
/// A closed mesh around a cone that is centred on its frame, with its tip along +z. It is 0.13% wider.
[[nodiscard]] Mesh mesh_around_cone(double radius, double length);

/// A closed mesh around an ellipsoid. It is less than 1% larger.
[[nodiscard]] Mesh mesh_around_ellipsoid(const Eigen::Vector3d& radii);

/// A box (B) for the solid side of a plane through the origin of a frame (P).
struct Slab {
  Box box;
  Pose X_PB;
};
/// The slab behind `normal`, which is not zero. It is 10 m thick, and 200 m or `least_side` wide.
[[nodiscard]] Slab slab_under_plane(const Eigen::Vector3d& normal, double least_side = 0);
}  // namespace clearway::detail
