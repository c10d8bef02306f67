#pragma once
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "clearway/core/pose.hpp"
#include "clearway/model/joint_group.hpp"

namespace clearway {
/// Whether a pose is an offset from where its link is as the move begins, and in whose axes. A turn is about the link's
/// origin.
enum class Relative { kNo, kWorld, kTool };

/// Puts `link` (L) at a pose in the world (W), or in `frame`.
struct PoseGoal {
  std::string link{};
  Pose X_WL = Pose::Identity();
  double position_tolerance = 1e-5;     ///< Metres.
  double orientation_tolerance = 1e-4;  ///< Radians.
  /// A direction in L. If it is given, any turn about it will do.
  std::optional<Eigen::Vector3d> free_axis{};
  /// The least and greatest values that some joints of the group may have at the goal.
  std::map<std::string, std::pair<double, double>> bounds{};
  /// A link that stands for W, and may move. A planner also takes a body.
  std::string frame{};
  Relative relative = Relative::kNo;
};

/// Finds one configuration inside the joint limits that reaches `goal`, trying from `q_near` first and then from
/// seeded random guesses. It ignores collisions: `Planner::solve_ik` does not. A relative goal counts from `q_near`.
/// @throws InputError if the goal or `q_near` is malformed. Safe to call from any number of threads.
[[nodiscard]] std::optional<Config> inverse_kinematics(const JointGroup& group, const PoseGoal& goal, ConfigView q_near,
                                                       std::uint64_t seed = 0);
}  // namespace clearway
