#pragma once
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "clearway/core/pose.hpp"
#include "clearway/model/joint_group.hpp"

namespace clearway {
/// Puts `link` (L) at a pose in the world (W).
struct PoseGoal {
  std::string link{};
  Pose X_WL = Pose::Identity();
  double position_tolerance = 1e-5;     ///< Metres.
  double orientation_tolerance = 1e-4;  ///< Radians.
  /// A direction in L. If it is given, any turn about it will do.
  std::optional<Eigen::Vector3d> free_axis{};
  /// The least and greatest values that some joints of the group may have at the goal.
  std::map<std::string, std::pair<double, double>> bounds{};
};

/// Finds one configuration inside the joint limits that reaches `goal`, trying from `q_near` first and then from
/// seeded random guesses. It ignores collisions: `Planner::solve_ik` does not.
/// @throws InputError if the goal or `q_near` is malformed. Safe to call from any number of threads.
[[nodiscard]] std::optional<Config> inverse_kinematics(const JointGroup& group, const PoseGoal& goal, ConfigView q_near,
                                                       std::uint64_t seed = 0);
}  // namespace clearway
