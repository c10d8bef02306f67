#include "scenes/src/problem.hpp"

#include <algorithm>

#include "clearway/core/internal/text.hpp"
#include "clearway/model/internal/joint_drive.hpp"
#include "scenes/src/json_node.hpp"

namespace clearway::detail {
namespace {
JointGroup make_group(const Scene& scene, const Robot& robot, const GroupOptions& options) {
  if (const auto* name = std::get_if<std::string>(&scene.group)) return {robot, std::string_view(*name), options};
  if (const auto* joints = std::get_if<std::vector<std::string>>(&scene.group)) return {robot, *joints, options};
  if (scene.task.empty()) return JointGroup(robot, options);
  std::vector<std::string> joints = JointGroup(robot).joint_names();
  const auto leave_out = [&](const JointValues& values) {
    for (const Joint& joint : robot.joints()) {
      if (values.contains(joint.name)) std::erase(joints, driver_of(joint));
    }
  };
  for (const TaskStep& step : scene.task) {
    if (const auto* set = std::get_if<SetStep>(&step)) leave_out(set->values);
    if (const auto* place = std::get_if<PlaceStep>(&step)) leave_out(place->open);
    if (const auto* pick = std::get_if<PickStep>(&step)) {
      for (const JointValues* values : {&pick->open, &pick->close}) leave_out(*values);
    }
  }
  return {robot, joints, options};
}

bool carries_mass(const Scene& scene) {
  std::set<std::string> loads;
  for (const Obstacle& body : scene.obstacles) {
    if (body.mass > 0) loads.insert(body.name);
  }
  const auto takes_mass = [&loads](const TaskStep& step) {
    if (const auto* add = std::get_if<AddStep>(&step); add != nullptr && add->body.mass > 0)
      loads.insert(add->body.name);
    const auto* attach = std::get_if<AttachStep>(&step);
    const auto* pick = std::get_if<PickStep>(&step);
    return (attach != nullptr && loads.contains(attach->object)) || (pick != nullptr && loads.contains(pick->object));
  };
  return std::ranges::any_of(scene.attached, [](const AttachedBody& body) { return body.mass > 0; }) ||
         std::ranges::any_of(scene.task, takes_mass);
}

/// The scene's group and its start. The group is made in steps so that a fault is laid to the key that brought it.
std::pair<JointGroup, Config> resolve_group(const Scene& scene, const Robot& robot) {
  const JointGroup bare = blaming(place(scene, "group"), [&] { return make_group(scene, robot, {}); });
  if (bare.size() == 0) throw InputError(place(scene, "group"), "there is no movable joint to plan for");
  GroupOptions options = scene.group_options;
  // The planner would turn torque limits on by itself, but only a group warns of the efforts and masses that it lacks.
  if (std::holds_alternative<std::monostate>(options.torque) && carries_mass(scene)) options.torque = true;
  const JointGroup limited = blaming(place(scene, "limits"), [&] { return make_group(scene, robot, options); });
  return blaming(place(scene, "start"), [&] {
    const auto* state = std::get_if<std::string>(&scene.start);
    const JointValues& start = state != nullptr ? bare.state(*state) : std::get<JointValues>(scene.start);
    const JointGroup group = limited.holding(start);
    return std::pair(group, group.config(start));
  });
}

void require_name(const Scene& scene, const Robot& robot, const std::string& where, const std::string& name) {
  if (std::ranges::count(scene.attached, name, &AttachedBody::name) > 0 ||
      std::ranges::count(scene.obstacles, name, &Obstacle::name) > 0)
    return;
  blaming(where, [&] { return robot.link_index(name); });
}

/// For a goal or a constraint.
template <class Aim>
void require_tool(const Scene& scene, const Robot& robot, const std::string& where, const Aim& aim) {
  require_name(scene, robot, where + ".link", aim.link);
  if constexpr (requires { aim.frame; }) {
    if (!aim.frame.empty()) require_name(scene, robot, where + ".frame", aim.frame);
  }
}

/// The planner would refuse these names too, but could not say which key holds them.
void require_known(const Scene& scene, const Goal& goal, const std::string& where, const JointGroup& group,
                   ConfigView start) {
  if (const auto* values = std::get_if<JointValues>(&goal)) {
    blaming(where + ".joints", [&] { return group.config(*values, start); });
  } else if (const auto* named = std::get_if<NamedGoal>(&goal)) {
    blaming(where + ".named", [&] { return group.state(named->state); });
  } else if (const auto* pose = std::get_if<PoseGoal>(&goal)) {
    require_tool(scene, group.robot(), where, *pose);
  } else if (const auto* line = std::get_if<LinearGoal>(&goal)) {
    require_tool(scene, group.robot(), where, line->pose);
  } else if (const auto* path = std::get_if<PathGoal>(&goal)) {
    require_tool(scene, group.robot(), where, *path);
  } else if (const auto* all = std::get_if<AllPoses>(&goal)) {
    for (std::size_t i = 0; i < all->poses.size(); ++i)
      require_tool(scene, group.robot(), where + item(".all", i), all->poses[i]);
  }
}

std::vector<Goal> resolve_goals(const Scene& scene, const JointGroup& group, ConfigView start) {
  if (!scene.task.empty()) return {};
  if (const auto* one = std::get_if<Goal>(&scene.goal)) {
    require_known(scene, *one, place(scene, "goal"), group, start);
    return {*one};
  }
  const auto& goals = std::get<std::vector<Goal>>(scene.goal);
  for (std::size_t i = 0; i < goals.size(); ++i)
    require_known(scene, goals[i], place(scene, item("goal", i)), group, start);
  return goals;
}

PlanOptions resolve_options(const Scene& scene, const JointGroup& group) {
  PlanOptions options = scene.plan_options;
  for (std::size_t i = 0; i < options.constraints.size(); ++i) {
    const std::string key = options.speed_limits.empty() ? item("constraints", i) : "constraints";
    require_tool(scene, group.robot(), place(scene, key), options.constraints[i]);
  }
  for (const SpeedLimit& limit : options.speed_limits)
    require_tool(scene, group.robot(), place(scene, "constraints"), limit);
  if (!scene.start_velocity.empty())
    options.start_velocity =
        blaming(place(scene, "start_velocity"), [&] { return group.velocities(scene.start_velocity); });
  if (!scene.start_acceleration.empty())
    options.start_acceleration =
        blaming(place(scene, "start_acceleration"), [&] { return group.accelerations(scene.start_acceleration); });
  return options;
}

/// The collision checker would refuse these names too, but could not say which key holds them.
void require_known_names(const Scene& scene, const Robot& robot) {
  for (std::size_t i = 0; i < scene.attached.size(); ++i) {
    const std::string where = place(scene, item("attached", i));
    blaming(where + ".link", [&] { return robot.link_index(scene.attached[i].link); });
    for (const std::string& link : scene.attached[i].touch_links) {
      if (std::ranges::count(scene.attached, link, &AttachedBody::name) > 0) continue;
      blaming(where + ".touch_links", [&] { return robot.link_index(link); });
    }
  }
  if (!scene.allowed_collisions.empty() || !scene.margins.empty()) require_known_rules(scene, names_in(scene, &robot));
}
}  // namespace

std::string place(const Scene& scene, const std::string& key) {
  return scene.source.empty() ? key : scene.source + ": " + key;
}

std::string item(const char* key, std::size_t index) { return std::string(key) + "[" + std::to_string(index) + "]"; }

std::set<std::string> names_in(const Scene& scene, const Robot* robot) {
  std::set<std::string> known;
  if (robot != nullptr) {
    for (const Link& link : robot->links()) known.insert(link.name);
  }
  for (const Obstacle& body : scene.obstacles) known.insert(body.name);
  for (const AttachedBody& body : scene.attached) known.insert(body.name);
  for (const TaskStep& step : scene.task) {
    if (const auto* add = std::get_if<AddStep>(&step)) known.insert(add->body.name);
  }
  if (scene.zone) known.insert(Zone::kName);
  return known;
}

void require_known_rules(const Scene& scene, const std::set<std::string>& known) {
  const auto require = [&](const std::string& name, const std::string& key) {
    if (name.empty() || known.contains(name)) return;
    throw InputError(place(scene, key),
                     "there is no link or body " + quote(name) + did_you_mean(name, {known.begin(), known.end()}));
  };
  for (std::size_t i = 0; i < scene.allowed_collisions.size(); ++i) {
    for (const std::string& name : {scene.allowed_collisions[i].first, scene.allowed_collisions[i].second})
      require(name, item("allowed_collisions", i));
  }
  for (const Margin& margin : scene.margins) {
    for (const std::string& name : {margin.first, margin.second}) require(name, "margins");
  }
}

Problem resolve(const Scene& scene, RobotCache& cache) {
  if (!scene.arms.empty()) {
    throw InputError(place(scene, "arms"),
                     "this is for one robot, so it needs a scene with 'robot' in place of 'arms'");
  }
  double load_us = 0;
  const std::string robot_key = place(scene, "robot");
  const Robot robot = blaming(robot_key, [&] { return cache.robot(scene.model, scene.load_options, load_us); });
  const std::pair<JointGroup, Config> resolved = resolve_group(scene, robot);
  const JointGroup& group = resolved.first;
  std::vector<Goal> goals = resolve_goals(scene, group, resolved.second);
  PlanOptions options = resolve_options(scene, group);
  require_known_names(scene, robot);
  const Planner planner = blaming(robot_key, [&] { return cache.planner(group, load_us); });

  std::vector<std::string> warnings;
  for (const auto* some :
       {&robot.description().warnings, &group.warnings(), &planner.model().warnings(), &scene.warnings}) {
    for (const std::string& warning : *some) {
      if (std::ranges::find(warnings, warning) == warnings.end()) warnings.push_back(warning);
    }
  }
  return {planner, resolved.second, std::move(goals), std::move(options), std::move(warnings), load_us};
}

World furnished(World world, const Scene& scene) {
  for (const AttachedBody& body : scene.attached) world.attach(body);
  for (const auto& [first, second] : scene.allowed_collisions) world.allow_collision(first, second);
  world.set_margin(scene.margin);
  world.set_self_margin(scene.self_margin);
  world.set_zone(scene.zone);
  for (const auto& [first, second, margin] : scene.margins)
    second.empty() ? world.set_margin(first, margin) : world.set_margin(first, second, margin);
  return world;
}
}  // namespace clearway::detail
