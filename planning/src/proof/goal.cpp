#include "planning/src/proof/goal.hpp"

#include <algorithm>
#include <numbers>

#include "clearway/collision/internal/queries.hpp"
#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/kinematics/internal/ik_stream.hpp"
#include "clearway/kinematics/internal/turns.hpp"

namespace clearway::detail {
namespace {
ResolvedPose resolve_pose(const JointGroup& group, const World& world, const PoseGoal& goal) {
  require_valid(goal);
  (void)bounds_of(group, goal);
  ResolvedPose resolved{ToolFrame(group, world, goal.link), goal};
  resolved.pose.link = resolved.tool.link;
  if (resolved.pose.free_axis) resolved.pose.free_axis->normalize();
  return resolved;
}

ResolvedGoal resolve_goal(const JointGroup& group, const World& world, const Goal& goal, const Config& start) {
  ResolvedGoal resolved;
  if (const auto* pose = std::get_if<PoseGoal>(&goal)) {
    resolved.poses.push_back(resolve_pose(group, world, *pose));
  } else if (const auto* line = std::get_if<LinearGoal>(&goal)) {
    if (!(line->speed > 0))
      throw InputError("the speed of a straight move is " + number(line->speed) + ", but must be above 0 m/s");
    resolved.poses.push_back(resolve_pose(group, world, line->pose));
    resolved.line_speed = line->speed;
  } else if (const auto* all = std::get_if<AllPoses>(&goal)) {
    if (all->poses.empty()) throw InputError("a goal of several poses has none; give at least one");
    for (const PoseGoal& one : all->poses) resolved.poses.push_back(resolve_pose(group, world, one));
  } else {
    const auto* named = std::get_if<NamedGoal>(&goal);
    const JointValues* values = named != nullptr ? &group.state(named->state) : std::get_if<JointValues>(&goal);
    resolved.joints = values != nullptr ? group.config(*values, start) : std::get<JointGoal>(goal).q;
    require_checkable(*resolved.joints, group, "the goal");
  }
  return resolved;
}

std::optional<Failure> goal_missed(const JointGroup& group, const ResolvedPose& goal, const Config& q) {
  const auto [lower, upper] = bounds_of(group, goal.pose);
  for (Eigen::Index j = 0; j < q.size(); ++j) {
    const double past = std::max(lower[j] - q[j], q[j] - upper[j]);
    if (past > kSamePosition && goal.pose.bounds.contains(group.joint_names()[j]))
      return Failure{FailureKind::kGoalMissed, {group.joint_names()[j]}, {{"error", past}}};
  }
  const Rigid at = goal.tool.chain(group).pose(q.data());
  const Rigid wanted = to_rigid(goal.pose.X_WL);
  const double distance = norm(at.p - wanted.p);
  const auto& axis = goal.pose.free_axis;
  const double angle =
      axis ? angle_between(at.rotate(to_vec3(*axis)), wanted.rotate(to_vec3(*axis))) : turn_between(at, wanted).norm();
  if (distance <= goal.pose.position_tolerance + 1e-12 && angle <= goal.pose.orientation_tolerance + 1e-12)
    return std::nullopt;
  return Failure{FailureKind::kGoalMissed, {goal.tool.name}, {{"distance", distance}, {"angle", angle}}};
}
}  // namespace

ToolFrame::ToolFrame(const JointGroup& group, const World& world, const std::string& named) : name(named), link(named) {
  const auto body = std::ranges::find(world.attached(), name, &AttachedBody::name);
  const bool is_body = body != world.attached().end() && !group.robot().find_link(name);
  if (is_body) {
    link = body->link;
    X_LT = body->X_LB;
  } else if (!group.robot().find_link(name) && std::ranges::count(world.obstacles(), name, &Obstacle::name) > 0) {
    throw InputError(quote(name) + " is an obstacle, which the robot cannot move; attach it first, or name a link");
  }
  (void)group.robot().link_index(link);
}

std::vector<ResolvedGoal> resolve_goals(const JointGroup& group, const World& world, const std::vector<Goal>& goals,
                                        const Config& start) {
  if (goals.empty()) throw InputError("the list of goals is empty; give at least one");
  std::vector<ResolvedGoal> resolved;
  resolved.reserve(goals.size());
  for (const Goal& goal : goals) resolved.push_back(resolve_goal(group, world, goal, start));
  return resolved;
}

std::optional<Failure> goal_missed(const JointGroup& group, const ResolvedGoal& goal, const Config& q) {
  for (const ResolvedPose& pose : goal.poses) {
    if (auto miss = goal_missed(group, pose, q)) return miss;
  }
  if (!goal.joints) return std::nullopt;
  for (Eigen::Index j = 0; j < q.size(); ++j) {
    double gap = q[j] - (*goal.joints)[j];
    if (wraps(group, j)) gap = std::remainder(gap, 2 * std::numbers::pi);
    if (std::abs(gap) > kSamePosition)
      return Failure{FailureKind::kGoalMissed, {group.joint_names()[j]}, {{"error", std::abs(gap)}}};
  }
  return std::nullopt;
}

std::vector<Eigen::Index> joints_moving(const JointGroup& group, std::size_t link) {
  const std::vector<std::string>& names = group.joint_names();
  std::vector<Eigen::Index> places;
  while (link > 0) {
    const Joint& joint = group.robot().joints()[link - 1];
    const auto at = std::ranges::find(names, joint.mimic ? joint.mimic->joint : joint.name);
    if (at != names.end()) places.push_back(at - names.begin());
    link = group.robot().link_index(joint.parent);
  }
  return places;
}

bool wraps(const JointGroup& group, Eigen::Index joint) {
  if (std::isfinite(group.limits().lower[joint])) return false;
  return std::ranges::none_of(group.robot().joints(), [&](const Joint& other) {
    return other.mimic && other.mimic->joint == group.joint_names()[joint] &&
           (other.type == JointType::kPrismatic || other.mimic->multiplier != std::trunc(other.mimic->multiplier));
  });
}
}  // namespace clearway::detail
