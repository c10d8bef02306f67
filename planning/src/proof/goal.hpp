#pragma once
#include <optional>
#include <string>
#include <vector>

#include "clearway/collision/world.hpp"
#include "clearway/kinematics/internal/tool_chain.hpp"
#include "clearway/planning/failure.hpp"
#include "clearway/planning/request.hpp"

namespace clearway::detail {
/// What a goal or a constraint names: a link (L) or a body attached to it, as a frame (T) on that link.
struct ToolFrame {
  /// @throws InputError if there is no such link or attached body.
  ToolFrame(const JointGroup& group, const World& world, const std::string& named);

  [[nodiscard]] ToolChain chain(const JointGroup& group) const { return {group, link, X_LT}; }

  std::string name;
  std::string link;
  Pose X_LT = Pose::Identity();
};

struct ResolvedPose {
  ToolFrame tool;
  PoseGoal pose;  ///< Its link is the tool's, its pose is X_WT, and its free axis has unit length.
};

/// A goal whose names have been looked up: joint values, or else one or more poses.
struct ResolvedGoal {
  std::optional<Config> joints{};
  std::vector<ResolvedPose> poses{};
  std::optional<double> line_speed{};  ///< Present if the one pose is to be reached in a straight line.
};

/// @throws InputError if there is no goal, or one is malformed.
[[nodiscard]] std::vector<ResolvedGoal> resolve_goals(const JointGroup& group, const World& world,
                                                      const std::vector<Goal>& goals, const Config& start);

/// Joint values that differ by no more than this are the same, when a trajectory is compared with a start or a goal.
constexpr double kSamePosition = 1e-6;
/// What misses a goal and by how much, if a configuration does not reach it.
[[nodiscard]] std::optional<Failure> goal_missed(const JointGroup& group, const ResolvedGoal& goal, const Config& q);

/// The places in the group of the joints that move a link.
[[nodiscard]] std::vector<Eigen::Index> joints_moving(const JointGroup& group, std::size_t link);
/// Whether a joint has no limits, and a whole turn of it leaves the robot as it was.
[[nodiscard]] bool wraps(const JointGroup& group, Eigen::Index joint);
}  // namespace clearway::detail
