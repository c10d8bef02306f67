#pragma once
#include <string>
#include <vector>

#include "clearway/model/robot.hpp"

namespace clearway::detail {
/// A shape (S) that rides on a link (L). The shape must outlive this.
struct MountedShape {
  std::size_t link = 0;
  const Shape* shape = nullptr;
  Pose X_LS = Pose::Identity();
};

/// The collision shapes of a robot's links, less the meshes that were not read.
[[nodiscard]] std::vector<MountedShape> link_shapes(const Robot& robot);

/// How far a joint, with those that mimic it, can move any of `shapes` between two of its positions, in metres.
/// It is sampled. A ball or a cylinder that only spins on its own axis does not move.
/// @param joint  The place of a movable joint that mimics none.
/// @param fixed  Values of other joints. The rest may be anywhere in their ranges.
[[nodiscard]] double joint_travel(const Robot& robot, std::size_t joint, const std::vector<MountedShape>& shapes,
                                  const JointValues& fixed);
}  // namespace clearway::detail
