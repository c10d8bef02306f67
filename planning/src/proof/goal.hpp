#pragma once
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "clearway/collision/world.hpp"
#include "clearway/kinematics/internal/tool_chain.hpp"
#include "clearway/planning/failure.hpp"
#include "clearway/planning/internal/tool_path.hpp"

namespace clearway::detail {
/// What a goal or a constraint names: a link (L) or a body attached to it, as a frame (T) on that link. Its poses are
/// in a base (B): a link that planned joints move, or else the world.
struct ToolFrame {
  /// @param frame  The link or body (F) in which poses are given, if any.
  /// @throws InputError if there is no such link or body.
  ToolFrame(const JointGroup& group, const World& world, const std::string& named, const std::string& frame = {});

  [[nodiscard]] ToolChain chain(const JointGroup& group) const { return {group, link, X_LT, base}; }

  std::string name;
  std::string link;
  Pose X_LT = Pose::Identity();
  std::string base;  ///< Empty for the world.
  Pose X_BF = Pose::Identity();
  Vec3 drift{0, 0, 0};  ///< The velocity of a frame that moves by itself. Lines, paths and speeds are relative to that.
};

struct ResolvedPose {
  ToolFrame tool;
  /// Its link and frame are the tool's link and base, its pose is X_BT and not relative, and its free axis has unit
  /// length.
  PoseGoal pose;
};

/// The way to a pose, where that is part of the goal.
struct Following {
  std::shared_ptr<const ToolPath> path;  ///< Null for a straight line from wherever the move begins.
  double speed;
  double min_speed;
};

/// A goal whose names have been looked up: joint values, or else one or more poses.
struct ResolvedGoal {
  std::optional<Config> joints{};
  std::vector<ResolvedPose> poses{};
  std::optional<Following> following{};  ///< If it is present, there is one pose.

  [[nodiscard]] bool is_line() const { return following && !following->path; }
  [[nodiscard]] bool is_path() const { return following && following->path; }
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
/// Whether a whole turn of a joint leaves the robot as it was.
[[nodiscard]] bool is_periodic(const JointGroup& group, Eigen::Index joint);
/// The same, for a joint that has no limits.
[[nodiscard]] bool wraps(const JointGroup& group, Eigen::Index joint);
}  // namespace clearway::detail
