#include "scenes/src/read_goals.hpp"

#include <numbers>

#include "clearway/core/internal/text.hpp"
#include "clearway/parsing/load_tool_path.hpp"
#include "scenes/src/read_bodies.hpp"

namespace clearway::detail {
namespace {
Eigen::Vector3d read_direction(const JsonNode& node) {
  Eigen::Vector3d direction = node.numbers(3);
  if (!std::isnormal(direction.squaredNorm())) node.fail("must be a direction that is not zero, such as [0, 0, 1]");
  return direction;
}

/// What pose goals and path goals have in common.
template <class Kind>
Kind read_aim(const JsonNode& node) {
  Kind goal{.link = node.at("link").name()};
  if (const auto tolerance = node.find("tolerance")) {
    tolerance->allow_keys({"position", "orientation"});
    if (const auto metres = tolerance->find("position")) goal.position_tolerance = metres->positive();
    if (const auto radians = tolerance->find("orientation")) goal.orientation_tolerance = radians->positive();
  }
  if (const auto frame = node.find("frame")) goal.frame = frame->name();
  goal.free_axis = read_free_axis(node);
  return goal;
}

PoseGoal read_pose_goal(const JsonNode& node) {
  auto goal = read_aim<PoseGoal>(node);
  if (!node.find("pose")) node.fail("the key 'pose' is missing");
  goal.X_WL = read_pose_of(node);
  goal.bounds = read_bounds(node);
  goal.relative = read_relative(node);
  return goal;
}

std::vector<PathPose> read_path_poses(const JsonNode& node, const std::filesystem::path& folder) {
  std::vector<PathPose> poses;
  if (node.is_object()) {
    node.allow_keys({"file"});
    const std::filesystem::path file = folder / node.at("file").name();
    for (const Pose& pose : blaming(node.place(), [&file] { return load_tool_path(file); })) poses.push_back({pose});
    return poses;
  }
  if (!node.is_list() || node.items().size() < 2)
    node.fail_expecting(R"(a list of two or more poses, or an object such as {"file": "seam.csv"})");
  for (const JsonNode& pose : node.items()) {
    poses.push_back({read_pose(pose, "via")});
    if (const auto via = pose.find("via")) poses.back().via = via->numbers(3);
  }
  return poses;
}

PathGoal read_path_goal(const JsonNode& node, const std::filesystem::path& folder) {
  node.allow_keys({"link", "follow", "frame", "speed", "min_speed", "blend", "free_axis", "tolerance"});
  auto goal = read_aim<PathGoal>(node);
  goal.poses = read_path_poses(node.at("follow"), folder);
  if (const auto speed = node.find("speed")) goal.speed = speed->positive();
  if (const auto speed = node.find("min_speed")) goal.min_speed = speed->not_negative();
  if (const auto blend = node.find("blend")) goal.blend = blend->not_negative();
  return goal;
}

AllPoses read_all_poses(const JsonNode& node) {
  AllPoses all;
  for (const JsonNode& pose : node.items()) {
    pose.allow_keys({"link", "pose", "tolerance", "free_axis", "bounds", "frame", "relative"});
    all.poses.push_back(read_pose_goal(pose));
  }
  if (all.poses.empty()) node.fail("must hold at least one pose goal");
  return all;
}

Goal read_goal(const JsonNode& node, const std::filesystem::path& folder) {
  constexpr const char* kKinds = "a goal has 'joints', or 'named', or 'link' with 'pose' or 'follow', or 'all'";
  if (!node.is_object()) node.fail_expecting(std::string("an object (") + kKinds + ")");
  if (node.find("follow")) return read_path_goal(node, folder);
  node.allow_keys({"joints", "named", "all", "link", "pose", "tolerance", "free_axis", "bounds", "linear", "frame",
                   "relative", "follow"});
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

std::vector<Goal> read_goals(const JsonNode& node, const std::filesystem::path& folder) {
  std::vector<Goal> goals;
  for (const JsonNode& goal : node.is_list() ? node.items() : std::vector{node})
    goals.push_back(read_goal(goal, folder));
  if (goals.empty()) node.fail("must hold at least one goal");
  return goals;
}

void read_constraints(const JsonNode& owner, std::vector<TiltConstraint>& tilts,
                      std::vector<SpeedLimit>& speed_limits) {
  const auto list = owner.find("constraints");
  if (!list) return;
  for (const JsonNode& node : list->items()) {
    node.allow_keys({"link", "axis", "along", "max_angle", "max_speed"});
    const std::string link = node.at("link").name();
    const auto speed = node.find("max_speed");
    if (speed) speed_limits.push_back({link, speed->positive()});
    if (speed && node.members().size() == 2) continue;
    const JsonNode angle = node.at("max_angle");
    if (angle.positive() > std::numbers::pi + 1e-3) angle.fail_expecting("at most pi, as it is in radians");
    tilts.push_back({link, read_direction(node.at("axis")), read_direction(node.at("along")), angle.number()});
  }
}

std::optional<Eigen::Vector3d> read_free_axis(const JsonNode& owner) {
  const auto axis = owner.find("free_axis");
  return axis ? std::optional(read_direction(*axis)) : std::nullopt;
}

Relative read_relative(const JsonNode& owner) {
  const auto node = owner.find("relative");
  if (!node) return Relative::kNo;
  if (!node->is_string() || (node->text() != "world" && node->text() != "tool"))
    node->fail_expecting(R"("world" or "tool", for the axes of the offset)");
  return node->text() == "tool" ? Relative::kTool : Relative::kWorld;
}
}  // namespace clearway::detail
