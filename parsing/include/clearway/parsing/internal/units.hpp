#pragma once
#include <Eigen/Geometry>
#include <string>
#include <vector>

#include "clearway/core/pose.hpp"
#include "clearway/core/shape.hpp"

// Notices meshes and clouds whose coordinates cannot be meant as they stand: see docs/meshes.md. All lengths are
// metres.
namespace clearway::detail {
[[nodiscard]] Eigen::AlignedBox3d bounds_of(const Mesh& mesh);
/// The box that holds the middle half of the points along each axis, which stray points do not move.
[[nodiscard]] Eigen::AlignedBox3d bulk_of(const std::vector<Eigen::Vector3d>& points);

/// Why a fixed body with these bounds in its file's frame seems to be in millimetres, or nothing. It reads as "is 600 m
/// long, so it seems to be in millimetres".
[[nodiscard]] std::string doubt_of_units(const Eigen::AlignedBox3d& bounds);
/// The same for a mesh (M) that rides on a link (L).
/// @param robot_size  That of the robot's skeleton, if it is known.
[[nodiscard]] std::string doubt_of_units(const Mesh& mesh, const Pose& X_LM, double robot_size = 0);
/// Why a mesh seems to have been in metres before `scale` shrank it, or nothing.
[[nodiscard]] std::string doubt_of_scale(const Mesh& mesh, const Eigen::Vector3d& scale);

/// For a file of single-precision coordinates. @throws InputError that names `file`, if they lie so far from the origin
/// that saving them has moved them by a millimetre.
void require_unrounded(const Eigen::AlignedBox3d& bounds, const std::string& file);
}  // namespace clearway::detail
