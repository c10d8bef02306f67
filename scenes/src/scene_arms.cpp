// Answers scenes of several arms. Each arm is looked up as a scene of one robot is.
#include <algorithm>

#include "clearway/core/internal/deadline.hpp"
#include "clearway/scenes/internal/arm_index.hpp"
#include "clearway/scenes/scene_runner.hpp"
#include "scenes/src/json_node.hpp"
#include "scenes/src/problem.hpp"
#include "scenes/src/sensed_obstacles.hpp"

namespace clearway {
namespace {
using detail::blaming;
using detail::place;
using detail::quote;

ArmsOptions options_of(const Scene& cell) {
  const PlanOptions& asked = cell.plan_options;
  if (cell.arms.empty()) throw InputError(cell.source, "this is for a scene with 'arms', but it has one 'robot'");
  if (asked.path_only)
    throw InputError(place(cell, "arms"), "they keep apart by their timing, so plan them without --path-only");
  if (!asked.constraints.empty() || !asked.speed_limits.empty() || !asked.posture.empty())
    throw InputError(place(cell, "arms"), "constraints and a posture belong to one robot; give them to an arm");
  const auto is_moving = [](const Scene& one) {
    return !one.start_velocity.empty() || !one.start_acceleration.empty() ||
           one.plan_options.start_velocity.size() > 0 || one.plan_options.start_acceleration.size() > 0;
  };
  if (is_moving(cell) || std::ranges::any_of(cell.arms, is_moving))
    throw InputError(place(cell, "arms"), "each starts at rest; give one that is under way its result");
  return {cell.skew, asked.planner, asked.seed, asked.timeout, asked.refine, asked.clearance, asked.cancel};
}

void add_arm(const Scene& cell, const Scene& arm, detail::RobotCache& cache, SceneArmsSetup& setup) {
  if (!arm.obstacles.empty())
    throw InputError(place(arm, "obstacles"), "they are for the whole cell, so they go beside 'arms'");
  Scene alone = arm;
  alone.obstacles = cell.obstacles;
  alone.allowed_collisions.clear();  // These two may name the other arms, which are not all known yet.
  alone.margins.clear();
  const detail::Problem problem = detail::resolve(alone, cache);
  setup.arms.push_back({.name = arm.name,
                        .planner = problem.planner,
                        .start = problem.start,
                        .task = arm.task.empty() ? std::vector<TaskStep>{MoveStep{problem.goals}} : arm.task,
                        .own = blaming(arm.source, [&] { return detail::furnished({}, arm); }),
                        .constraints = problem.options.constraints,
                        .speed_limits = problem.options.speed_limits,
                        .posture = problem.options.posture,
                        .begins = arm.begins,
                        .segments = arm.segments});
  for (const std::string& warning : problem.warnings)
    setup.warnings.push_back("arm " + quote(arm.name) + ": " + warning);
  setup.load_us += problem.load_us;
}

/// Any rule may name "ARM/LINK". A plain link is the arm's own or, in a rule of the cell, that of any arm.
void require_known_rules(const Scene& cell, const std::vector<Arm>& arms) {
  std::set<std::string> shared = detail::names_in(cell, nullptr);
  for (const Arm& arm : arms) {
    for (const Link& link : arm.planner.group().robot().links()) shared.insert(arm.name + "/" + link.name);
    for (const AttachedBody& body : arm.own.attached()) shared.insert(arm.name + "/" + body.name);
    for (const TaskStep& step : arm.task) {
      if (const auto* add = std::get_if<AddStep>(&step)) shared.insert(add->body.name);
    }
  }
  std::set<std::string> all;
  for (std::size_t i = 0; i < arms.size(); ++i) {
    std::set<std::string> known = detail::names_in(cell.arms[i], &arms[i].planner.group().robot());
    known.insert(shared.begin(), shared.end());
    detail::require_known_rules(cell.arms[i], known);
    all.merge(known);
  }
  detail::require_known_rules(cell, all);
}

/// All but the shared world.
SceneArmsSetup resolve_arms(const Scene& cell, detail::RobotCache& cache) {
  SceneArmsSetup setup{.options = options_of(cell), .warnings = cell.warnings};
  for (const Scene& arm : cell.arms) add_arm(cell, arm, cache, setup);
  require_known_rules(cell, setup.arms);
  return setup;
}

void make_world(const Scene& cell, SceneArmsSetup& setup) {
  setup.world = blaming(cell.source, [&] {
    return detail::furnished(World(detail::obstacles_without_arms(cell, setup.arms, setup.warnings)), cell);
  });
}

std::vector<std::string> names_of(const std::vector<Arm>& arms) {
  std::vector<std::string> names;
  names.reserve(arms.size());
  for (const Arm& arm : arms) names.push_back(arm.name);
  return names;
}
}  // namespace

SceneArmsSetup SceneRunner::set_up_arms(const Scene& scene) const {
  SceneArmsSetup setup = resolve_arms(scene, *robots_);
  make_world(scene, setup);
  return setup;
}

SceneArmsSetup SceneRunner::set_up_arms(const Scene& scene, const std::vector<ArmSegments>& given) const {
  SceneArmsSetup setup = set_up_arms(scene);
  for (const ArmSegments& one : given) {
    Arm& arm = setup.arms[detail::arm_index(setup.arms, one.name, scene.source)];
    arm.segments = one.segments;
    if (!one.begins || *one.begins == arm.begins) continue;
    setup.warnings.push_back("arm " + quote(arm.name) + " was planned to begin at " + detail::number(*one.begins, 12) +
                             " s, but is taken to begin at the scene's " + detail::number(arm.begins, 12) + " s");
  }
  for (const Arm& arm : setup.arms) {
    if (arm.segments.empty())
      throw InputError(scene.source, "the result has nothing for arm " + quote(arm.name) + ", nor has it a 'result'");
  }
  return setup;
}

SceneArmsResult SceneRunner::plan_arms(const Scene& scene) const {
  SceneArmsSetup setup = resolve_arms(scene, *robots_);
  const auto start = std::chrono::steady_clock::now();
  make_world(scene, setup);
  const double world_us = detail::microseconds_since(start);
  SceneArmsResult result{
      blaming(scene.source, [&] { return clearway::plan_arms(setup.world, setup.arms, setup.options); }), scene.name,
      setup.warnings, scene.skew, names_of(setup.arms)};
  for (const Arm& arm : setup.arms) result.begins.push_back(arm.begins);
  for (double* us : {&result.stats.prepare_us, &result.stats.path_us, &result.stats.total_us}) *us += world_us;
  result.stats.load_us = setup.load_us;
  if (result.status == Status::kStartInCollision && result.failure)
    result.message += detail::removal_hint(scene, *result.failure);
  return result;
}

SceneArmsCheckResult SceneRunner::check_arms(const Scene& scene, const std::vector<ArmSegments>& given) const {
  const SceneArmsSetup setup = set_up_arms(scene, given);
  return {blaming(scene.source, [&] { return clearway::check_arms(setup.world, setup.arms, setup.options); }),
          scene.name, setup.warnings, scene.skew, names_of(setup.arms)};
}
}  // namespace clearway
