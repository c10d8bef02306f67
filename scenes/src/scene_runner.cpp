#include "clearway/scenes/scene_runner.hpp"

#include <algorithm>
#include <set>

#include "core/src/text.hpp"
#include "scenes/src/json_node.hpp"
#include "scenes/src/robot_cache.hpp"
#include "scenes/src/sensed_obstacles.hpp"
#include "scenes/src/stopwatch.hpp"

namespace clearway {
namespace {
using detail::blaming;

/// A scene whose names have been looked up in its robot.
struct Problem {
  Planner planner;
  Config start;
  std::vector<Goal> goals;
  std::vector<std::string> warnings;
  double load_us;
};

std::string place(const Scene& scene, const std::string& key) {
  return scene.source.empty() ? key : scene.source + ": " + key;
}

std::string item(const char* key, std::size_t index) { return std::string(key) + "[" + std::to_string(index) + "]"; }

JointGroup make_group(const Scene& scene, const Robot& robot, const GroupOptions& options) {
  if (const auto* name = std::get_if<std::string>(&scene.group)) return {robot, std::string_view(*name), options};
  if (const auto* joints = std::get_if<std::vector<std::string>>(&scene.group)) return {robot, *joints, options};
  return JointGroup(robot, options);
}

/// The scene's group and its start. The group is made in steps so that a fault is laid to the key that brought it.
std::pair<JointGroup, Config> resolve_group(const Scene& scene, const Robot& robot) {
  const JointGroup bare = blaming(place(scene, "group"), [&] { return make_group(scene, robot, {}); });
  if (bare.size() == 0) throw InputError(place(scene, "group"), "there is no movable joint to plan for");
  GroupOptions options = scene.group_options;
  blaming(place(scene, "limits"), [&] { return make_group(scene, robot, options); });
  return blaming(place(scene, "start"), [&] {
    const auto* state = std::get_if<std::string>(&scene.start);
    const JointValues& start = state != nullptr ? bare.state(*state) : std::get<JointValues>(scene.start);
    for (const auto& [joint, value] : start) options.held[joint] = value;
    const JointGroup group = make_group(scene, robot, options);
    return std::pair(group, group.config(start));
  });
}

Goal resolve_goal(const SceneGoal& goal, const std::string& where, const JointGroup& group, ConfigView start) {
  if (const auto* values = std::get_if<JointValues>(&goal)) {
    return JointGoal{blaming(where + ".joints", [&] { return group.config(*values, start); })};
  }
  if (const auto* named = std::get_if<NamedGoal>(&goal)) {
    blaming(where + ".named", [&] { return group.state(named->state); });
    return *named;
  }
  const auto& pose = std::get<PoseGoal>(goal);
  blaming(where + ".link", [&] { return group.robot().link_index(pose.link); });
  return pose;
}

std::vector<Goal> resolve_goals(const Scene& scene, const JointGroup& group, ConfigView start) {
  if (const auto* one = std::get_if<SceneGoal>(&scene.goal)) {
    return {resolve_goal(*one, place(scene, "goal"), group, start)};
  }
  std::vector<Goal> goals;
  for (const SceneGoal& goal : std::get<std::vector<SceneGoal>>(scene.goal)) {
    goals.push_back(resolve_goal(goal, place(scene, item("goal", goals.size())), group, start));
  }
  return goals;
}

/// The collision checker would refuse these names too, but could not say which key holds them.
void require_known_names(const Scene& scene, const Robot& robot) {
  for (std::size_t i = 0; i < scene.attached.size(); ++i) {
    const std::string where = place(scene, item("attached", i));
    blaming(where + ".link", [&] { return robot.link_index(scene.attached[i].link); });
    for (const std::string& link : scene.attached[i].touch_links) {
      blaming(where + ".touch_links", [&] { return robot.link_index(link); });
    }
  }
  if (scene.allowed_collisions.empty()) return;
  std::set<std::string> known;
  for (const Link& link : robot.links()) known.insert(link.name);
  for (const Obstacle& body : scene.obstacles) known.insert(body.name);
  for (const AttachedBody& body : scene.attached) known.insert(body.name);
  for (std::size_t i = 0; i < scene.allowed_collisions.size(); ++i) {
    for (const std::string& name : {scene.allowed_collisions[i].first, scene.allowed_collisions[i].second}) {
      if (known.contains(name)) continue;
      throw InputError(
          place(scene, item("allowed_collisions", i)),
          "there is no link or body " + detail::quote(name) + detail::did_you_mean(name, {known.begin(), known.end()}));
    }
  }
}

Problem resolve(const Scene& scene, detail::RobotCache& cache) {
  double load_us = 0;
  const std::string robot_key = place(scene, "robot");
  const Robot robot = blaming(robot_key, [&] { return cache.robot(scene.model, scene.load_options, load_us); });
  const std::pair<JointGroup, Config> resolved = resolve_group(scene, robot);
  const JointGroup& group = resolved.first;
  std::vector<Goal> goals = resolve_goals(scene, group, resolved.second);
  require_known_names(scene, robot);
  const Planner planner = blaming(robot_key, [&] { return cache.planner(group, load_us); });

  std::vector<std::string> warnings;
  for (const auto* some :
       {&robot.description().warnings, &group.warnings(), &planner.model().warnings(), &scene.warnings}) {
    for (const std::string& warning : *some) {
      if (std::ranges::find(warnings, warning) == warnings.end()) warnings.push_back(warning);
    }
  }
  return {planner, resolved.second, std::move(goals), std::move(warnings), load_us};
}

World make_world(const Scene& scene, const Problem& problem) {
  World world(detail::obstacles_without_robot(scene, problem.planner.model(), problem.start));
  for (const AttachedBody& body : scene.attached) world.attach(body);
  for (const auto& [first, second] : scene.allowed_collisions) world.allow_collision(first, second);
  world.set_margin(scene.margin);
  return world;
}
}  // namespace

SceneRunner::SceneRunner() : robots_(std::make_shared<detail::RobotCache>()) {}

ScenePlanResult SceneRunner::plan(const Scene& scene) const {
  const Problem problem = resolve(scene, *robots_);
  PlanResult result = blaming(scene.source, [&] {
    const auto start = std::chrono::steady_clock::now();
    const World world = make_world(scene, problem);
    const double world_us = detail::microseconds_since(start);
    PlanResult timed = problem.planner.plan(world, problem.start, problem.goals, scene.plan_options);
    for (double* us : {&timed.stats.prepare_us, &timed.stats.path_us, &timed.stats.total_us}) *us += world_us;
    return timed;
  });
  if (result.status == Status::kStartInCollision) result.message += detail::removal_hint(scene, result.message);
  result.stats.load_us = problem.load_us;
  return {std::move(result), scene.name, problem.warnings, std::holds_alternative<std::vector<SceneGoal>>(scene.goal)};
}

SceneIkResult SceneRunner::solve_ik(const Scene& scene) const {
  const Problem problem = resolve(scene, *robots_);
  if (std::ranges::none_of(problem.goals, [](const Goal& goal) { return std::holds_alternative<PoseGoal>(goal); })) {
    throw InputError(place(scene, "goal"), "inverse kinematics needs a pose goal, with 'link' and 'pose'");
  }
  IkResult result = blaming(scene.source, [&] {
    return problem.planner.solve_ik(make_world(scene, problem), problem.start, problem.goals, scene.plan_options);
  });
  return {std::move(result), scene.name, problem.warnings, problem.planner.group().joint_names()};
}

SceneCheckResult SceneRunner::check(const Scene& scene, const Trajectory& trajectory) const {
  const Problem problem = resolve(scene, *robots_);
  CheckResult result = blaming(scene.source, [&] {
    return problem.planner.check(make_world(scene, problem), trajectory, problem.start, problem.goals);
  });
  return {std::move(result), scene.name, problem.warnings};
}
}  // namespace clearway
