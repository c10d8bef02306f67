#include "planning/src/proof/goal.hpp"

#include <algorithm>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/kinematics/internal/tool_chain.hpp"
#include "clearway/kinematics/internal/turns.hpp"
#include "collision/src/probe.hpp"
#include "kinematics/src/ik_problem.hpp"

namespace clearway::detail {
namespace {
ResolvedPose resolve_pose(const JointGroup& group, const World& world, const PoseGoal& goal) {
  require_valid(goal);
  ResolvedPose resolved{ToolFrame(group, world, goal.link), goal};
  resolved.pose.link = resolved.tool.link;
  if (resolved.pose.free_axis) resolved.pose.free_axis->normalize();
  return resolved;
}

ResolvedGoal resolve_goal(const JointGroup& group, const World& world, const Goal& goal, const Config& start) {
  ResolvedGoal target;
  if (const auto* pose = std::get_if<PoseGoal>(&goal)) {
    target.poses.push_back(resolve_pose(group, world, *pose));
  } else if (const auto* line = std::get_if<LinearGoal>(&goal)) {
    if (!(line->speed > 0))
      throw InputError("the speed of a straight move is " + number(line->speed) + ", but must be above 0 m/s");
    target.poses.push_back(resolve_pose(group, world, line->pose));
    target.line_speed = line->speed;
  } else if (const auto* all = std::get_if<AllPoses>(&goal)) {
    if (all->poses.empty()) throw InputError("a goal of several poses has none; give at least one");
    for (const PoseGoal& one : all->poses) target.poses.push_back(resolve_pose(group, world, one));
  } else {
    const auto* named = std::get_if<NamedGoal>(&goal);
    const JointValues* values = named != nullptr ? &group.state(named->state) : std::get_if<JointValues>(&goal);
    target.joints = values != nullptr ? group.config(*values, start) : std::get<JointGoal>(goal).q;
    require_checkable(*target.joints, group, "the goal");
  }
  return target;
}

std::optional<std::string> miss_of(const JointGroup& group, const ResolvedPose& goal, const Config& q) {
  const Rigid at = ToolChain(group, goal.tool.link, goal.tool.X_LT).pose(q.data());
  const Rigid wanted = to_rigid(goal.pose.X_WL);
  const double distance = norm(at.p - wanted.p);
  const auto& axis = goal.pose.free_axis;
  const double angle =
      axis ? angle_between(at.rotate(to_vec3(*axis)), wanted.rotate(to_vec3(*axis))) : turn_between(at, wanted).norm();
  if (distance <= goal.pose.position_tolerance + 1e-12 && angle <= goal.pose.orientation_tolerance + 1e-12)
    return std::nullopt;
  return goal.tool.title + " " + millimetres(distance) + " and " + number(angle, 3) + " rad";
}
}  // namespace

ToolFrame::ToolFrame(const JointGroup& group, const World& world, const std::string& name) : link(name) {
  const auto body = std::ranges::find(world.attached(), name, &AttachedBody::name);
  const bool is_body = body != world.attached().end() && !group.robot().find_link(name);
  if (is_body) {
    link = body->link;
    X_LT = body->X_LB;
  } else if (!group.robot().find_link(name) && std::ranges::count(world.obstacles(), name, &Obstacle::name) > 0) {
    throw InputError(quote(name) + " is an obstacle, which the robot cannot move; attach it first, or name a link");
  }
  (void)group.robot().link_index(link);
  title = (is_body ? "body " : "link ") + quote(name);
}

std::vector<ResolvedGoal> resolve_goals(const JointGroup& group, const World& world, const std::vector<Goal>& goals,
                                        const Config& start) {
  if (goals.empty()) throw InputError("the list of goals is empty; give at least one");
  std::vector<ResolvedGoal> targets;
  targets.reserve(goals.size());
  for (const Goal& goal : goals) targets.push_back(resolve_goal(group, world, goal, start));
  return targets;
}

std::optional<std::string> miss_of(const JointGroup& group, const ResolvedGoal& target, const Config& q) {
  for (const ResolvedPose& pose : target.poses) {
    if (auto miss = miss_of(group, pose, q)) return miss;
  }
  if (!target.joints) return std::nullopt;
  for (Eigen::Index j = 0; j < q.size(); ++j) {
    double gap = q[j] - (*target.joints)[j];
    if (wraps(group, j)) gap = std::remainder(gap, kTurn);
    if (std::abs(gap) > kSamePosition) return "joint " + quote(group.joint_names()[j]) + " " + number(std::abs(gap), 3);
  }
  return std::nullopt;
}

bool wraps(const JointGroup& group, Eigen::Index joint) {
  if (std::isfinite(group.limits().lower[joint])) return false;
  return std::ranges::none_of(group.robot().joints(), [&](const Joint& other) {
    return other.mimic && other.mimic->joint == group.joint_names()[joint] &&
           (other.type == JointType::kPrismatic || other.mimic->multiplier != std::trunc(other.mimic->multiplier));
  });
}
}  // namespace clearway::detail
