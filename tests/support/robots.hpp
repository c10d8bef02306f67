#pragma once
#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>

#include "clearway/core/internal/random.hpp"
#include "clearway/model/joint_group.hpp"

// Small robots built in code. They have no geometry: a test that needs some adds it to the description.
namespace clearway::test {
/// Adds a joint and its child link, with a velocity limit of 2, an acceleration limit of 10 and a jerk limit of 500.
inline Joint& add_joint(RobotDescription& robot, const std::string& name, JointType type, const std::string& parent,
                        const std::string& child, const Pose& X_PJ,
                        const Eigen::Vector3d& axis = Eigen::Vector3d::UnitZ(), double lower = -3, double upper = 3) {
  robot.links.push_back({.name = child});
  Joint joint{.name = name, .type = type, .parent = parent, .child = child, .X_PJ = X_PJ, .axis = axis};
  if (type == JointType::kRevolute || type == JointType::kPrismatic) {
    joint.lower = lower;
    joint.upper = upper;
  }
  if (type != JointType::kFixed) {
    joint.velocity = 2;
    joint.acceleration = 10;
    joint.jerk = 500;
  }
  return robot.joints.emplace_back(joint);
}

/// A robot that is only its root link, "base".
inline RobotDescription bare_base(const std::string& name) { return {.name = name, .links = {{.name = "base"}}}; }

/// "shoulder" and "elbow" turn about z within 3 radians. The links are 0.5 and 0.3 m long and end at "tool".
inline RobotDescription planar_arm() {
  RobotDescription robot = bare_base("planar_arm");
  add_joint(robot, "shoulder", JointType::kRevolute, "base", "upper_arm", Pose::Identity());
  add_joint(robot, "elbow", JointType::kRevolute, "upper_arm", "forearm", make_pose({0.5, 0, 0}));
  add_joint(robot, "flange", JointType::kFixed, "forearm", "tool", make_pose({0.3, 0, 0}));
  return robot;
}

/// "slide_x" and "slide_y" carry "tool" up to 1 m each way.
inline RobotDescription gantry() {
  RobotDescription robot = bare_base("gantry");
  add_joint(robot, "slide_x", JointType::kPrismatic, "base", "bridge", Pose::Identity(), {1, 0, 0}, -1, 1);
  add_joint(robot, "slide_y", JointType::kPrismatic, "bridge", "tool", Pose::Identity(), {0, 1, 0}, -1, 1);
  return robot;
}

/// "joint_1" to "joint_<count>" turn about z and y by turns, and end at "tool". At zero it stands straight up, which
/// is singular. `size` scales its height of 0.2 m a joint.
inline RobotDescription serial_arm(int count, double size = 1) {
  RobotDescription robot = bare_base("serial_arm");
  std::string parent = "base";
  for (int i = 1; i <= count; ++i) {
    const std::string child = "link_" + std::to_string(i);
    const bool bends = i % 2 == 0;
    const double limit = bends ? 2.1 : 2.9;
    add_joint(robot, "joint_" + std::to_string(i), JointType::kRevolute, parent, child, make_pose({0, 0, 0.2 * size}),
              bends ? Eigen::Vector3d::UnitY() : Eigen::Vector3d::UnitZ(), -limit, limit);
    parent = child;
  }
  add_joint(robot, "flange", JointType::kFixed, parent, "tool", make_pose({0.03 * size, 0, 0.1 * size}, {0.3, 0, 0}));
  return robot;
}

/// Every kind of joint, with skew axes, on two branches that end at "tool" and "camera", away from the world's origin.
/// "follower" mimics "bend", and "plate" is fixed to the base.
inline RobotDescription branching_robot() {
  RobotDescription robot = bare_base("branching_robot");
  robot.X_WR = make_pose({1, -2, 0.5}, {0.2, -0.4, 1});
  const Pose X_PJ = make_pose({0.1, -0.05, 0.2}, {0.4, 0.7, -0.3});
  add_joint(robot, "waist", JointType::kContinuous, "base", "trunk", X_PJ, {0, 0.6, 0.8});
  add_joint(robot, "bend", JointType::kRevolute, "trunk", "arm", X_PJ, {1, 0, 0}, -1.5, 1);
  add_joint(robot, "spacer", JointType::kFixed, "arm", "sleeve", X_PJ);
  add_joint(robot, "extend", JointType::kPrismatic, "sleeve", "ram", X_PJ, {0.8, 0, -0.6}, 0.1, 0.5);
  add_joint(robot, "follower", JointType::kRevolute, "ram", "wrist", X_PJ, {0, -1, 0}).mimic = Mimic{"bend", -0.5, 0.2};
  add_joint(robot, "roll", JointType::kRevolute, "wrist", "hand", X_PJ, {0, 0, -1}, -7, 7);
  add_joint(robot, "flange", JointType::kFixed, "hand", "tool", X_PJ);
  add_joint(robot, "pan", JointType::kRevolute, "trunk", "camera", X_PJ, {0, 1, 0}, 0.2, 2);
  add_joint(robot, "bolt", JointType::kFixed, "base", "plate", X_PJ);
  return robot;
}

inline JointGroup all_joints(RobotDescription robot) { return JointGroup(Robot(std::move(robot))); }

/// Uniform inside the limits. A continuous joint stays within half a turn of zero.
inline Config random_config(const JointGroup& group, detail::Random& random) {
  Config q(group.size());
  for (Eigen::Index i = 0; i < q.size(); ++i) {
    const double lower = group.limits().lower[i];
    q[i] = std::isfinite(lower) ? random.uniform(lower, group.limits().upper[i])
                                : random.uniform(-std::numbers::pi, std::numbers::pi);
  }
  return q;
}
}  // namespace clearway::test
