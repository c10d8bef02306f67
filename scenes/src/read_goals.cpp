#include "scenes/src/read_goals.hpp"

#include <numbers>

#include "clearway/core/internal/text.hpp"
#include "scenes/src/read_bodies.hpp"

namespace clearway::detail {
namespace {
Eigen::Vector3d read_direction(const JsonNode& node) {
  Eigen::Vector3d direction = node.numbers(3);
  if (!std::isnormal(direction.squaredNorm())) node.fail("must be a direction that is not zero, such as [0, 0, 1]");
  return direction;
}

PoseGoal read_pose_goal(const JsonNode& node) {
  PoseGoal goal{.link = node.at("link").name()};
  if (!node.find("pose")) node.fail("the key 'pose' is missing");
  goal.X_WL = read_pose_of(node);
  if (const auto tolerance = node.find("tolerance")) {
    tolerance->allow_keys({"position", "orientation"});
    if (const auto metres = tolerance->find("position")) goal.position_tolerance = metres->positive();
    if (const auto radians = tolerance->find("orientation")) goal.orientation_tolerance = radians->positive();
  }
  if (const auto axis = node.find("free_axis")) goal.free_axis = read_direction(*axis);
  goal.bounds = read_bounds(node);
  return goal;
}

AllPoses read_all_poses(const JsonNode& node) {
  AllPoses all;
  for (const JsonNode& pose : node.items()) {
    pose.allow_keys({"link", "pose", "tolerance", "free_axis", "bounds"});
    all.poses.push_back(read_pose_goal(pose));
  }
  if (all.poses.empty()) node.fail("must hold at least one pose goal");
  return all;
}

Goal read_goal(const JsonNode& node) {
  constexpr const char* kKinds = "a goal has 'joints', or 'named', or 'link' with 'pose', or 'all'";
  if (!node.is_object()) node.fail_expecting(std::string("an object (") + kKinds + ")");
  node.allow_keys({"joints", "named", "all", "link", "pose", "tolerance", "free_axis", "bounds", "linear"});
  const std::vector<JsonNode> members = node.members();
  if (members.empty()) node.fail(std::string("is empty; ") + kKinds);
  for (const char* kind : {"joints", "named", "all"}) {
    if (!node.find(kind) || members.size() == 1) continue;
    node.fail("has both " + quote(kind) + " and " + quote(members[members[0].key() == kind ? 1 : 0].key()) + "; " +
              kKinds);
  }
  if (const auto named = node.find("named")) return NamedGoal{named->name()};
  if (const auto all = node.find("all")) return read_all_poses(*all);
  if (const auto joints = node.find("joints")) {
    JointValues values = read_joint_values(*joints);
    if (values.empty()) joints->fail("must give a value to at least one joint");
    return values;
  }
  const auto linear = node.find("linear");
  if (!linear) return read_pose_goal(node);
  if (!linear->is_object()) linear->fail_expecting(R"(an object such as {"speed": 0.1})");
  linear->allow_keys({"speed"});
  LinearGoal goal{read_pose_goal(node)};
  if (const auto speed = linear->find("speed")) goal.speed = speed->positive();
  return goal;
}

TaskStep read_step(const JsonNode& node) {
  constexpr const char* kKinds = "a step has one of 'move', 'attach', 'detach' and 'set'";
  if (!node.is_object()) node.fail_expecting(std::string("an object (") + kKinds + ")");
  node.allow_keys({"move", "constraints", "group", "stop", "attach", "detach", "set"});
  const std::optional<Event::Action> action = read_action(node);
  if (action) {
    if (const std::vector<JsonNode> members = node.members(); members.size() > 1)
      node.fail("has both " + quote(members[0].key()) + " and " + quote(members[1].key()) + "; " + kKinds +
                ", and only a move has more");
    return std::visit([](const auto& one) { return TaskStep(one); }, *action);
  }
  if (!node.find("move")) node.fail(std::string("does nothing; ") + kKinds);
  MoveStep move{read_goals(node.at("move")), read_constraints(node)};
  if (const auto group = node.find("group")) move.group = read_group(*group);
  if (const auto stop = node.find("stop")) move.stop = stop->boolean();
  return move;
}
}  // namespace

std::map<std::string, std::pair<double, double>> read_bounds(const JsonNode& owner) {
  std::map<std::string, std::pair<double, double>> bounds;
  const auto node = owner.find("bounds");
  for (const JsonNode& joint : node ? node->members() : std::vector<JsonNode>()) {
    const Config range = joint.numbers(2);
    if (range[0] > range[1]) joint.fail("the lower bound must come first");
    bounds[joint.key()] = {range[0], range[1]};
  }
  return bounds;
}

JointValues read_joint_values(const JsonNode& node) {
  if (!node.is_object()) node.fail_expecting(R"(an object of values by joint name, such as {"elbow": 1.2})");
  JointValues values;
  for (const JsonNode& joint : node.members()) values[joint.key()] = joint.number();
  return values;
}

GroupChoice read_group(const JsonNode& node) {
  if (node.is_string()) return node.name();
  if (!node.is_list() || node.items().empty())
    node.fail_expecting("the name of an SRDF group, or a list of one or more joint names");
  return node.names();
}

std::vector<Goal> read_goals(const JsonNode& node) {
  if (!node.is_list()) return {read_goal(node)};
  std::vector<Goal> goals;
  for (const JsonNode& goal : node.items()) goals.push_back(read_goal(goal));
  if (goals.empty()) node.fail("must hold at least one goal");
  return goals;
}

std::vector<TiltConstraint> read_constraints(const JsonNode& owner) {
  std::vector<TiltConstraint> constraints;
  const auto list = owner.find("constraints");
  if (!list) return constraints;
  for (const JsonNode& node : list->items()) {
    node.allow_keys({"link", "axis", "along", "max_angle"});
    const JsonNode angle = node.at("max_angle");
    if (angle.positive() > std::numbers::pi + 1e-3) angle.fail_expecting("at most pi, as it is in radians");
    constraints.push_back(
        {node.at("link").name(), read_direction(node.at("axis")), read_direction(node.at("along")), angle.number()});
  }
  return constraints;
}

std::vector<TaskStep> read_task(const JsonNode& node) {
  std::vector<TaskStep> task;
  for (const JsonNode& step : node.items()) task.push_back(read_step(step));
  if (task.empty()) node.fail("must hold at least one step");
  return task;
}

std::optional<Event::Action> read_action(const JsonNode& owner) {
  if (const auto node = owner.find("attach")) {
    node->allow_keys({"object", "link", "touch_links"});
    AttachStep step{node->at("object").name(), node->at("link").name()};
    if (const auto links = node->find("touch_links")) step.touch_links = links->names();
    return step;
  }
  if (const auto node = owner.find("detach")) {
    node->allow_keys({"object"});
    return DetachStep{node->at("object").name()};
  }
  if (const auto node = owner.find("set")) return SetStep{read_joint_values(*node)};
  return std::nullopt;
}
}  // namespace clearway::detail
