#include "clearway/kinematics/forward.hpp"

#include <algorithm>

#include "clearway/core/internal/validate.hpp"
#include "clearway/model/internal/joint_drive.hpp"

namespace clearway {
namespace {
/// X_WL of a joint's child link, from X_WP of its parent.
Pose child_link_pose(const Pose& X_WP, const Joint& joint, const detail::JointDrive& drive, ConfigView q) {
  Pose X_WL = X_WP * joint.X_PJ;
  const double value = drive.offset + (drive.variable < 0 ? 0 : drive.multiplier * q[drive.variable]);
  if (joint.type == JointType::kPrismatic) {
    X_WL.translate(value * joint.axis);
  } else if (joint.type != JointType::kFixed) {
    X_WL.rotate(Eigen::AngleAxisd(value, joint.axis));
  }
  return X_WL;
}

/// The places in `robot.joints()` of the joints from the root to `link`.
std::vector<std::size_t> joints_to(const Robot& robot, std::string_view link) {
  std::vector<std::size_t> path;
  for (std::size_t i = robot.link_index(link); i > 0; i = robot.link_index(robot.joints()[i - 1].parent)) {
    path.push_back(i - 1);
  }
  std::ranges::reverse(path);
  return path;
}
}  // namespace

Pose link_pose(const JointGroup& group, std::string_view link, ConfigView q) {
  detail::require_config(q, group.size(), "the configuration");
  const Robot& robot = group.robot();
  const auto& drives = detail::joint_drives(group);
  Pose X_WL = robot.description().X_WR;
  for (const std::size_t i : joints_to(robot, link)) X_WL = child_link_pose(X_WL, robot.joints()[i], drives[i], q);
  return X_WL;
}

std::vector<Pose> link_poses(const JointGroup& group, ConfigView q) {
  detail::require_config(q, group.size(), "the configuration");
  const Robot& robot = group.robot();
  const auto& drives = detail::joint_drives(group);
  std::vector<Pose> X_WL(robot.links().size(), robot.description().X_WR);
  for (std::size_t i = 0; i < drives.size(); ++i) {
    const Joint& joint = robot.joints()[i];
    X_WL[i + 1] = child_link_pose(X_WL[robot.link_index(joint.parent)], joint, drives[i], q);
  }
  return X_WL;
}

Jacobian link_jacobian(const JointGroup& group, std::string_view link, ConfigView q) {
  const Eigen::Vector3d p_WL = link_pose(group, link, q).translation();
  const Robot& robot = group.robot();
  const auto& drives = detail::joint_drives(group);
  Jacobian jacobian = Jacobian::Zero(6, group.size());
  Pose X_WJ = robot.description().X_WR;
  for (const std::size_t i : joints_to(robot, link)) {
    const Joint& joint = robot.joints()[i];
    X_WJ = child_link_pose(X_WJ, joint, drives[i], q);
    if (drives[i].variable < 0) continue;
    const Eigen::Vector3d axis_W = drives[i].multiplier * (X_WJ.linear() * joint.axis);
    auto column = jacobian.col(drives[i].variable);
    if (joint.type == JointType::kPrismatic) {
      column.head<3>() += axis_W;
    } else {
      column.head<3>() += axis_W.cross(p_WL - X_WJ.translation());
      column.tail<3>() += axis_W;
    }
  }
  return jacobian;
}
}  // namespace clearway
