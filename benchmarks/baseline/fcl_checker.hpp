#pragma once
#include <memory>
#include <vector>

#include "clearway/collision/world.hpp"
#include "clearway/model/joint_group.hpp"

namespace clearway::baseline {
/// The usual validity check: FCL on each pair of shapes whose bounding boxes overlap. For one thread.
class FclChecker {
 public:
  /// Builds the trees of the robot's meshes. The robot must have an SRDF.
  explicit FclChecker(const JointGroup& group);
  FclChecker(const FclChecker&) = delete;
  FclChecker& operator=(const FclChecker&) = delete;
  ~FclChecker();

  /// Replaces the obstacles, and the group with another of the same robot.
  void set_problem(const JointGroup& group, const std::vector<Obstacle>& obstacles);
  [[nodiscard]] bool is_free(ConfigView q);

 private:
  struct Bodies;
  JointGroup group_;
  std::unique_ptr<Bodies> bodies_;
};
}  // namespace clearway::baseline
