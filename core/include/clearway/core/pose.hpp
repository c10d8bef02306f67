#pragma once
#include <Eigen/Geometry>

namespace clearway {
/// A rigid transform, in metres. `X_AB` is the pose of frame B in frame A. Converts to and from `Eigen::Isometry3d`.
/// It is unaligned so that a caller's instruction-set flags need not match the library's.
using Pose = Eigen::Transform<double, 3, Eigen::Isometry, Eigen::DontAlign>;

/// The pose at `xyz`, turned as in URDF: by roll, pitch and yaw about the fixed x, y and z axes, in that order.
[[nodiscard]] Pose make_pose(const Eigen::Vector3d& xyz, const Eigen::Vector3d& rpy = Eigen::Vector3d::Zero());
}  // namespace clearway
