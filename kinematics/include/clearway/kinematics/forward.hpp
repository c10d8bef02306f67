#pragma once
#include <string_view>
#include <vector>

#include "clearway/core/pose.hpp"
#include "clearway/model/joint_group.hpp"

// In all of these, `q` has one value for each joint in `group.joint_names()` order. Joint limits are not checked, and
// joints outside the group keep their held values. Each throws InputError if `q` has the wrong size or is not finite,
// or the link is unknown, and is safe to call from any number of threads.
namespace clearway {
/// X_WL, the pose of `link` (L) in the world (W).
[[nodiscard]] Pose link_pose(const JointGroup& group, std::string_view link, ConfigView q);

/// X_WL for every link, in the order of `group.robot().links()`.
[[nodiscard]] std::vector<Pose> link_poses(const JointGroup& group, ConfigView q);

using Jacobian = Eigen::Matrix<double, 6, Eigen::Dynamic, Eigen::DontAlign>;
/// Maps joint velocities to the velocity of the link's origin (rows 0 to 2) and its angular velocity, both in W.
[[nodiscard]] Jacobian link_jacobian(const JointGroup& group, std::string_view link, ConfigView q);
}  // namespace clearway
