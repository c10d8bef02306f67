#include "planning/src/proof/goal.hpp"

#include <algorithm>
#include <numbers>

#include "clearway/collision/internal/queries.hpp"
#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/kinematics/internal/ik_stream.hpp"
#include "clearway/kinematics/internal/turns.hpp"
#include "clearway/model/internal/joint_drive.hpp"

namespace clearway::detail {
namespace {
/// The link that a name rides on, and its pose there. An obstacle rides on the root.
struct Mount {
  std::string link;
  Pose X_LB;
  bool is_obstacle = false;
};

Mount mount_of(const Robot& robot, const World& world, const std::string& name) {
  if (robot.find_link(name)) return {name, Pose::Identity()};
  if (const auto body = std::ranges::find(world.attached(), name, &AttachedBody::name); body != world.attached().end())
    return {body->link, body->X_LB};
  if (const auto body = std::ranges::find(world.obstacles(), name, &Obstacle::name); body != world.obstacles().end()) {
    return {robot.links().front().name, robot.description().X_WR.inverse() * body->X_WB, true};
  }
  std::vector<std::string> known;
  for (const Link& link : robot.links()) known.push_back(link.name);
  for (const AttachedBody& body : world.attached()) known.push_back(body.name);
  for (const Obstacle& body : world.obstacles()) known.push_back(body.name);
  throw InputError("there is no link or body " + quote(name) + did_you_mean(name, known));
}

ResolvedPose resolve_pose(const JointGroup& group, const World& world, const PoseGoal& goal, const Config& start) {
  require_valid(goal);
  (void)bounds_of(group, goal);
  ResolvedPose resolved{ToolFrame(group, world, goal.link, goal.frame), goal};
  const ToolFrame& tool = resolved.tool;
  if (goal.relative != Relative::kNo) {
    resolved.pose = absolute(goal, tool.chain(group).pose(start.data()));
  } else if (!goal.frame.empty()) {
    resolved.pose.X_WL = tool.X_BF * goal.X_WL;
  }
  resolved.pose.link = tool.link;
  resolved.pose.frame = tool.base;
  if (resolved.pose.free_axis) resolved.pose.free_axis->normalize();
  return resolved;
}

ResolvedGoal resolve_path(const JointGroup& group, const World& world, const PathGoal& goal) {
  const ToolFrame tool(group, world, goal.link, goal.frame);
  const auto path = std::make_shared<const ToolPath>(goal, tool.X_BF);
  PoseGoal last{tool.link, to_pose(path->pose(path->end())), goal.position_tolerance, goal.orientation_tolerance};
  if (goal.free_axis) last.free_axis = goal.free_axis->normalized();
  last.frame = tool.base;
  return {std::nullopt, {{tool, last}}, Following{path, goal.speed, goal.min_speed}};
}

ResolvedGoal resolve_goal(const JointGroup& group, const World& world, const Goal& goal, const Config& start) {
  if (const auto* path = std::get_if<PathGoal>(&goal)) return resolve_path(group, world, *path);
  ResolvedGoal resolved;
  if (const auto* pose = std::get_if<PoseGoal>(&goal)) {
    resolved.poses.push_back(resolve_pose(group, world, *pose, start));
  } else if (const auto* line = std::get_if<LinearGoal>(&goal)) {
    if (!(line->speed > 0))
      throw InputError("the speed of a straight move is " + number(line->speed) + ", but must be above 0 m/s");
    resolved.poses.push_back(resolve_pose(group, world, line->pose, start));
    resolved.following = {nullptr, line->speed, 0};
  } else if (const auto* all = std::get_if<AllPoses>(&goal)) {
    if (all->poses.empty()) throw InputError("a goal of several poses has none; give at least one");
    for (const PoseGoal& one : all->poses) resolved.poses.push_back(resolve_pose(group, world, one, start));
  } else {
    const auto* named = std::get_if<NamedGoal>(&goal);
    const JointValues* values = named != nullptr ? &group.state(named->state) : std::get_if<JointValues>(&goal);
    resolved.joints = values != nullptr ? group.config(*values, start) : std::get<JointGoal>(goal).q;
    require_checkable(*resolved.joints, group, "the goal");
  }
  return resolved;
}

std::optional<Failure> goal_missed(const JointGroup& group, const ResolvedPose& goal, const Config& q) {
  for (const auto& [joint, range] : goal.pose.bounds) {
    const double value = q[std::ranges::find(group.joint_names(), joint) - group.joint_names().begin()];
    const double past = std::max(range.first - value, value - range.second);
    if (past > kSamePosition) return Failure{FailureKind::kGoalMissed, {joint}, {{"error", past}}};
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

ToolFrame::ToolFrame(const JointGroup& group, const World& world, const std::string& named, const std::string& frame)
    : name(named) {
  const Robot& robot = group.robot();
  const Mount tool = mount_of(robot, world, name);
  link = tool.link;
  X_LT = tool.X_LB;
  if (!frame.empty()) {
    const Mount on = mount_of(robot, world, frame);
    X_BF = on.X_LB;
    if (joints_moving(group, robot.link_index(on.link)).empty()) {
      X_BF = to_pose(ToolChain(group, on.link, on.X_LB).pose(nullptr));
    } else {
      base = on.link;
    }
  }
  if (tool.is_obstacle && base.empty())
    throw InputError(quote(name) + " is an obstacle, which the robot cannot move; attach it first, or name a link");
  if (!base.empty() && chain(group).joints().empty()) {
    throw InputError("no planned joint moves " + quote(name) + " against the frame " + quote(frame) +
                     "; for a move from where it is, leave out the frame and make the goal relative");
  }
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
    const auto at = std::ranges::find(names, driver_of(joint));
    if (at != names.end()) places.push_back(at - names.begin());
    link = group.robot().link_index(joint.parent);
  }
  return places;
}

bool is_periodic(const JointGroup& group, Eigen::Index joint) {
  return std::ranges::none_of(group.robot().joints(), [&](const Joint& other) {
    const double multiplier = other.mimic ? other.mimic->multiplier : 1;
    return driver_of(other) == group.joint_names()[joint] &&
           (other.type == JointType::kPrismatic || multiplier != std::trunc(multiplier));
  });
}

bool wraps(const JointGroup& group, Eigen::Index joint) {
  return !std::isfinite(group.limits().lower[joint]) && is_periodic(group, joint);
}
}  // namespace clearway::detail
