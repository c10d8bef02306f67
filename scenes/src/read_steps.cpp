#include "scenes/src/read_steps.hpp"

#include <algorithm>
#include <array>

#include "clearway/core/internal/text.hpp"
#include "scenes/src/read_bodies.hpp"
#include "scenes/src/read_goals.hpp"

namespace clearway::detail {
namespace {
std::vector<Pose> read_poses(const JsonNode& node) {
  std::vector<Pose> poses;
  for (const JsonNode& pose : node.is_list() ? node.items() : std::vector{node}) poses.push_back(read_pose(pose));
  if (poses.empty()) node.fail("must hold at least one pose");
  return poses;
}

void read_offset(const JsonNode& owner, const char* key, Offset& offset) {
  const auto node = owner.find(key);
  if (!node) return;
  if (!node->is_object()) node->fail_expecting(R"(an object such as {"xyz": [0, 0, 0.1], "relative": "world"})");
  node->allow_keys({"xyz", "relative"});
  (void)node->at("relative");
  offset = {node->at("xyz").numbers(3), read_relative(*node)};
}

/// What any step that moves may have beside it.
template <class Step>
Step with_manner(const JsonNode& owner, Step step) {
  read_constraints(owner, step.constraints, step.speed_limits);
  if (const auto group = owner.find("group")) step.group = read_group(*group);
  return step;
}

/// What picks and places have in common.
template <class Step>
Step read_handling(const JsonNode& node) {
  Step step{node.at("object").name()};
  read_offset(node, "approach", step.approach);
  read_offset(node, "retreat", step.retreat);
  if (const auto open = node.find("open")) step.open = read_joint_values(*open);
  if (const auto speed = node.find("speed")) step.speed = speed->positive();
  if (const auto duration = node.find("duration")) step.duration = duration->not_negative();
  step.free_axis = read_free_axis(node);
  return step;
}

PickStep read_pick(const JsonNode& node) {
  node.allow_keys({"object", "link", "grasps", "touch_links", "open", "close", "approach", "retreat", "speed",
                   "duration", "free_axis"});
  auto step = read_handling<PickStep>(node);
  step.link = node.at("link").name();
  step.grasps = read_poses(node.at("grasps"));
  if (const auto links = node.find("touch_links")) step.touch_links = links->names();
  if (const auto close = node.find("close")) step.close = read_joint_values(*close);
  return step;
}

PlaceStep read_place(const JsonNode& node) {
  node.allow_keys({"object", "poses", "frame", "open", "approach", "retreat", "speed", "duration", "free_axis"});
  auto step = read_handling<PlaceStep>(node);
  step.poses = read_poses(node.at("poses"));
  if (const auto frame = node.find("frame")) step.frame = frame->name();
  return step;
}

/// The key that says what a step does. The rest must be those that go with it.
std::string kind_of(const JsonNode& node) {
  constexpr const char* kKinds =
      "a step has one of 'move', 'pick', 'place', 'attach', 'detach', 'set', 'wait', 'add', 'relocate' and 'remove'";
  constexpr std::array kCompanions{"constraints", "group", "stop", "duration"};
  if (!node.is_object()) node.fail_expecting(std::string("an object (") + kKinds + ")");
  node.allow_keys({"move", "pick", "place", "attach", "detach", "set", "wait", "add", "relocate", "remove",
                   "constraints", "group", "stop", "duration"});
  const std::vector<JsonNode> members = node.members();
  const auto first = std::ranges::find_if(
      members, [&](const JsonNode& one) { return std::ranges::count(kCompanions, one.key()) == 0; });
  if (first == members.end()) node.fail(std::string("does nothing; ") + kKinds);
  const std::string& kind = first->key();
  for (const JsonNode& other : members) {
    const std::string& key = other.key();
    const bool moves = kind == "move" || kind == "pick" || kind == "place";
    if (key == kind || (moves && (key == "constraints" || key == "group")) || (kind == "move" && key == "stop") ||
        (kind == "set" && key == "duration"))
      continue;
    node.fail("has both " + quote(kind) + " and " + quote(key) + "; " +
              (std::ranges::count(kCompanions, key) == 0 ? kKinds : "that key does not go with this kind of step"));
  }
  return kind;
}

TaskStep read_step(const JsonNode& node, const std::filesystem::path& folder) {
  const std::string kind = kind_of(node);
  if (auto action = read_action(node)) {
    if (const auto duration = node.find("duration")) std::get<SetStep>(*action).duration = duration->not_negative();
    return std::visit([](const auto& one) { return TaskStep(one); }, *action);
  }
  if (kind == "pick") return with_manner(node, read_pick(node.at(kind)));
  if (kind == "place") return with_manner(node, read_place(node.at(kind)));
  MoveStep move{read_goals(node.at(kind), folder)};
  if (const auto stop = node.find("stop")) move.stop = stop->boolean();
  return with_manner(node, std::move(move));
}

const std::string& read_object(const JsonNode& node) {
  node.allow_keys({"object"});
  return node.at("object").name();
}
}  // namespace

std::vector<TaskStep> read_task(const JsonNode& node, const std::filesystem::path& folder) {
  std::vector<TaskStep> task;
  for (const JsonNode& step : node.items()) task.push_back(read_step(step, folder));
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
  if (const auto node = owner.find("relocate")) {
    node->allow_keys({"object", "pose"});
    return RelocateStep{node->at("object").name(), read_pose(node->at("pose"))};
  }
  if (const auto node = owner.find("detach")) return DetachStep{read_object(*node)};
  if (const auto node = owner.find("remove")) return RemoveStep{read_object(*node)};
  if (const auto node = owner.find("set")) return SetStep{read_joint_values(*node)};
  if (const auto node = owner.find("wait")) return WaitStep{node->not_negative()};
  if (const auto node = owner.find("add")) return AddStep{{node->at("name").name()}};
  return std::nullopt;
}
}  // namespace clearway::detail
