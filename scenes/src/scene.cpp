#include "clearway/scenes/scene.hpp"

#include <algorithm>
#include <set>

#include "clearway/core/internal/text.hpp"
#include "clearway/parsing/internal/read_file.hpp"
#include "clearway/scenes/results.hpp"
#include "clearway/scenes/servo_scene.hpp"
#include "scenes/src/json_node.hpp"
#include "scenes/src/read_bodies.hpp"
#include "scenes/src/read_goals.hpp"
#include "scenes/src/read_steps.hpp"

namespace clearway {
namespace {
using detail::JsonNode;
using detail::quote;

void read_robot(const JsonNode& node, const std::filesystem::path& folder, Scene& scene) {
  if (!node.is_object()) node.fail_expecting(R"(an object such as {"model": "arm.urdf"})");
  node.allow_keys({"model", "srdf", "joint_limits", "packages", "args", "bounds", "waived_links", "pose"});
  scene.model = folder / node.at("model").name();
  if (const auto srdf = node.find("srdf")) scene.load_options.srdf = folder / srdf->name();
  if (const auto limits = node.find("joint_limits")) scene.load_options.joint_limits = folder / limits->name();
  if (const auto links = node.find("waived_links")) scene.load_options.waived_links = links->names();
  if (const auto args = node.find("args")) {
    for (const JsonNode& arg : args->members()) scene.load_options.args[arg.key()] = arg.scalar_text();
  }
  scene.load_options.bounds = detail::read_bounds(node);
  if (const auto packages = node.find("packages")) {
    for (const JsonNode& root : packages->members()) scene.load_options.packages[root.key()] = folder / root.name();
  }
  scene.load_options.X_WR = detail::read_pose_of(node);
}

LimitOverride read_limit(const JsonNode& limits, const char* kind) {
  const auto node = limits.find(kind);
  if (!node) return {};
  if (node->is_number()) return node->positive();
  if (!node->is_object()) node->fail_expecting("a number, or an object of numbers by joint name");
  JointValues values;
  for (const JsonNode& joint : node->members()) values[joint.key()] = joint.positive();
  return values;
}

GroupOptions read_limits(const JsonNode& node) {
  node.allow_keys({"velocity", "acceleration", "jerk", "torque", "scale"});
  GroupOptions options;
  options.velocity = read_limit(node, "velocity");
  options.acceleration = read_limit(node, "acceleration");
  options.jerk = read_limit(node, "jerk");
  if (const auto torque = node.find("torque"); torque && torque->is_object()) {
    options.torque = std::get<JointValues>(read_limit(node, "torque"));
  } else if (torque) {
    if (!torque->is_boolean()) torque->fail_expecting("true, false, or an object of numbers by joint name");
    options.torque = torque->boolean();
  }
  if (const auto scale = node.find("scale")) {
    options.scale = scale->number();
    if (options.scale <= 0 || options.scale > 1) scale->fail_expecting("above 0 and at most 1");
  }
  return options;
}

std::vector<NamePair> read_pairs(const JsonNode& node) {
  std::vector<NamePair> pairs;
  for (const JsonNode& pair : node.items()) {
    if (!pair.is_list() || pair.items().size() != 2) pair.fail_expecting("a list of 2 link or body names");
    const std::vector<std::string> names = pair.names();
    pairs.emplace_back(names[0], names[1]);
  }
  return pairs;
}

std::vector<Margin> read_margins(const JsonNode& node) {
  if (!node.is_list()) node.fail_expecting(R"(a list such as [{"for": "elbow", "margin": 0.03}])");
  std::vector<Margin> margins;
  std::set<NamePair> seen;
  for (const JsonNode& entry : node.items()) {
    entry.allow_keys({"for", "margin"});
    const JsonNode subject = entry.at("for");
    if (subject.is_list() && subject.items().size() != 2) subject.fail_expecting("a link or body name, or a list of 2");
    const std::vector<std::string> names =
        subject.is_list() ? subject.names() : std::vector<std::string>{subject.name(), ""};
    if (!seen.insert(std::minmax(names[0], names[1])).second) subject.fail("has been given a margin already; keep one");
    margins.push_back({names[0], names[1], entry.at("margin").not_negative()});
  }
  return margins;
}

PlanOptions read_planner(const JsonNode& node) {
  node.allow_keys({"name", "seed", "timeout", "refine"});
  PlanOptions options;
  if (const auto name = node.find("name")) {
    options.planner = name->name();
    const std::vector<std::string> known = planner_names();
    if (std::ranges::find(known, options.planner) == known.end()) {
      name->fail("unknown planner " + quote(options.planner) + detail::did_you_mean(options.planner, known) +
                 " The planners are " + detail::quote_all(known));
    }
  }
  if (const auto seed = node.find("seed")) options.seed = seed->whole_number();
  if (const auto timeout = node.find("timeout")) options.timeout = timeout->positive();
  if (const auto refine = node.find("refine")) options.refine = refine->not_negative();
  return options;
}

/// What both a whole cell and one of its arms may have.
void read_rules(const JsonNode& document, Scene& scene) {
  if (const auto pairs = document.find("allowed_collisions")) scene.allowed_collisions = read_pairs(*pairs);
  if (const auto margins = document.find("margins")) scene.margins = read_margins(*margins);
  if (const auto margin = document.find("self_margin")) scene.self_margin = margin->not_negative();
}

/// What belongs to one robot, but for its bodies.
void read_request(const JsonNode& document, const std::filesystem::path& folder, bool needs_goal, Scene& scene) {
  read_robot(document.at("robot"), folder, scene);
  if (const auto group = document.find("group")) scene.group = detail::read_group(*group);
  if (const auto limits = document.find("limits")) scene.group_options = read_limits(*limits);
  if (const JsonNode start = document.at("start"); start.is_string()) {
    scene.start = start.name();
  } else {
    scene.start = detail::read_joint_values(start);
  }
  if (const auto rates = document.find("start_velocity")) scene.start_velocity = detail::read_joint_values(*rates);
  if (const auto rates = document.find("start_acceleration"))
    scene.start_acceleration = detail::read_joint_values(*rates);
  if (const auto task = document.find("task")) {
    if (document.find("goal"))
      document.fail("has both 'goal' and 'task'; keep one, or make the goal the task's last move");
    scene.task = detail::read_task(*task, folder);
  } else if (!needs_goal && !document.find("goal")) {
    scene.goal = std::vector<Goal>();
  } else if (const JsonNode goal = document.at("goal"); goal.is_list()) {
    scene.goal = detail::read_goals(goal, folder);
  } else {
    scene.goal = std::move(detail::read_goals(goal, folder).front());
  }
  detail::read_constraints(document, scene.plan_options.constraints, scene.plan_options.speed_limits);
  if (const auto posture = document.find("posture")) scene.plan_options.posture = detail::read_joint_values(*posture);
}

void refuse_keys(const JsonNode& node, JsonNode::Keys keys, const std::string& problem) {
  for (const std::string_view key : keys) {
    if (const auto value = node.find(key)) value->fail(problem);
  }
}

void refuse_moving_start(const JsonNode& node) {
  refuse_keys(node, {"start_velocity", "start_acceleration"},
              "each of several arms starts at rest; give one that is under way its 'result', and 'begins' below 0");
}

Scene read_arm(const JsonNode& node, const std::filesystem::path& folder) {
  refuse_keys(node, {"obstacles", "margin", "clearance", "planner", "skew", "arms"},
              "is for the whole cell, so it goes at the top of the scene, beside 'arms'");
  refuse_moving_start(node);
  node.allow_keys({"name", "robot", "group", "limits", "attached", "start", "goal", "task", "constraints", "posture",
                   "zone", "self_margin", "margins", "allowed_collisions", "begins", "result"});
  Scene arm;
  arm.name = node.at("name").name();
  if (arm.name.find('/') != std::string::npos) node.at("name").fail("must not hold a '/', which ends it in ARM/LINK");
  arm.source = node.place();
  read_request(node, folder, true, arm);
  read_rules(node, arm);
  if (const auto begins = node.find("begins")) arm.begins = begins->number();
  if (const auto result = node.find("result")) {
    if (!result->is_object()) result->fail_expecting(R"(an object such as {"file": "result.json"})");
    result->allow_keys({"file"});
    const std::filesystem::path file = folder / result->at("file").name();
    arm.segments = detail::blaming(result->place(), [&] { return read_segments(file, arm.name); });
  }
  return arm;
}

void read_arms(const JsonNode& document, const std::filesystem::path& folder, Scene& scene) {
  constexpr std::size_t kMaxArms = 32;  // As for `plan_arms`. It bounds the files that are read before that says so.
  const JsonNode list = document.at("arms");
  if (list.items().empty() || list.items().size() > kMaxArms) list.fail_expecting("a list of 1 to 32 arms");
  for (const JsonNode& node : list.items()) {
    Scene arm = read_arm(node, folder);
    if (std::ranges::count(scene.arms, arm.name, &Scene::name) > 0)
      node.at("name").fail("another arm is called " + quote(arm.name) + "; give each its own name");
    // The obstacles' files may be in any arm's packages.
    scene.load_options.packages.insert(arm.load_options.packages.begin(), arm.load_options.packages.end());
    scene.arms.push_back(std::move(arm));
  }
  if (const auto skew = document.find("skew")) scene.skew = skew->not_negative();
}

void allow_top_keys(const JsonNode& document) {
  if (document.find("arms")) {
    refuse_keys(
        document,
        {"robot", "group", "limits", "attached", "start", "goal", "task", "constraints", "posture", "begins", "result"},
        "belongs to one robot, so it goes in an entry of 'arms'");
    refuse_moving_start(document);
    document.allow_keys({"$schema", "version", "name", "arms", "skew", "obstacles", "allowed_collisions", "margin",
                         "margins", "self_margin", "zone", "clearance", "planner"});
    return;
  }
  refuse_keys(document, {"skew"}, "is between the controllers of a scene with 'arms'; a moving obstacle has its own");
  refuse_keys(document, {"begins", "result"}, "goes in an entry of 'arms', and this scene has none");
  document.allow_keys({"$schema",
                       "version",
                       "name",
                       "robot",
                       "group",
                       "limits",
                       "obstacles",
                       "attached",
                       "allowed_collisions",
                       "margin",
                       "margins",
                       "self_margin",
                       "zone",
                       "clearance",
                       "posture",
                       "start",
                       "start_velocity",
                       "start_acceleration",
                       "goal",
                       "task",
                       "constraints",
                       "planner",
                       "arms"});
}

Scene parse(std::string_view text, const std::filesystem::path& folder, const std::string& source, std::size_t line,
            bool is_for_servo) {
  Scene scene;
  scene.source = detail::source_at(source, line);
  const detail::JsonValue root = detail::parse_json(text, source, line);
  const JsonNode document(root, scene.source);
  detail::require_version_1(document);  // First, as a later version may have other keys.
  allow_top_keys(document);
  if (const auto name = document.find("name")) scene.name = name->text();
  if (const auto planner = document.find("planner")) scene.plan_options = read_planner(*planner);
  if (const auto clearance = document.find("clearance")) scene.plan_options.clearance = clearance->not_negative();
  if (const auto margin = document.find("margin")) scene.margin = margin->not_negative();
  read_rules(document, scene);
  if (const auto arms = document.find("arms")) {
    if (is_for_servo) arms->fail("this takes one robot; give it a scene with 'robot'");
    read_arms(document, folder, scene);
  } else {
    read_request(document, folder, !is_for_servo, scene);
  }
  detail::read_bodies(document, folder, scene);
  return scene;
}
}  // namespace

Scene parse_scene(std::string_view text, const std::filesystem::path& folder, const std::string& source,
                  std::size_t line) {
  return parse(text, folder, source, line, false);
}

Scene parse_servo_scene(std::string_view text, const std::filesystem::path& folder, const std::string& source) {
  return parse(text, folder, source, 0, true);
}

Scene read_servo_scene(const std::filesystem::path& file) {
  return parse_servo_scene(detail::read_text_file(file), file.parent_path(), file.string());
}

Scene read_scene(const std::filesystem::path& file) {
  return parse_scene(detail::read_text_file(file), file.parent_path(), file.string());
}
}  // namespace clearway
