#include "clearway/scenes/scene_runner.hpp"

#include <algorithm>
#include <numbers>

#include "clearway/core/internal/deadline.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/core/internal/validate.hpp"
#include "clearway/planning/internal/given_state.hpp"
#include "clearway/trajectory/internal/splice.hpp"
#include "scenes/src/json_node.hpp"
#include "scenes/src/problem.hpp"
#include "scenes/src/sensed_obstacles.hpp"

namespace clearway {
namespace {
using detail::blaming;
using detail::place;
using detail::Problem;
using detail::resolve;

/// Some planners wrap their angles, so that a short step across the seam reads as most of a turn the other way.
void warn_of_long_turns(const JointGroup& group, const std::vector<Config>& path, std::vector<std::string>& warnings) {
  for (Eigen::Index j = 0; j < group.size(); ++j) {
    const auto is_long = [j](const Config& a, const Config& b) { return std::abs(b[j] - a[j]) > std::numbers::pi; };
    const auto first = std::ranges::adjacent_find(path, is_long);
    if (first == path.end() || std::isfinite(group.limits().lower[j])) continue;
    warnings.push_back("after waypoint " + std::to_string(first - path.begin()) + ", joint " +
                       detail::quote(group.joint_names()[j]) +
                       " turns by more than half a turn; if the short way round is meant, unwrap its angles");
  }
}

World make_world(const Scene& scene, Problem& problem) {
  return detail::furnished(
      World(detail::obstacles_without_robot(scene, problem.planner.model(), problem.start, problem.warnings)), scene);
}
}  // namespace

SceneRunner::SceneRunner() : robots_(std::make_shared<detail::RobotCache>()) {}

SceneSetup SceneRunner::set_up(const Scene& scene) const {
  Problem problem = resolve(scene, *robots_);
  return {problem.planner, blaming(scene.source, [&] { return make_world(scene, problem); }), problem.start,
          problem.warnings};
}

ScenePlanResult SceneRunner::plan(const Scene& scene) const {
  Problem problem = resolve(scene, *robots_);
  PlanResult result = blaming(scene.source, [&] {
    const auto start = std::chrono::steady_clock::now();
    const World world = make_world(scene, problem);
    const double world_us = detail::microseconds_since(start);
    PlanResult timed = scene.task.empty()
                           ? problem.planner.plan(world, problem.start, problem.goals, problem.options)
                           : problem.planner.plan_task(world, problem.start, scene.task, problem.options);
    for (double* us : {&timed.stats.prepare_us, &timed.stats.path_us, &timed.stats.total_us}) *us += world_us;
    return timed;
  });
  if (result.status == Status::kStartInCollision && result.failure)
    result.message += detail::removal_hint(scene, *result.failure);
  result.stats.load_us = problem.load_us;
  return {std::move(result), scene.name, problem.warnings,
          scene.task.empty() && std::holds_alternative<std::vector<Goal>>(scene.goal)};
}

SceneIkResult SceneRunner::solve_ik(const Scene& scene) const {
  Problem problem = resolve(scene, *robots_);
  const auto is_pose = [](const Goal& goal) {
    return std::holds_alternative<PoseGoal>(goal) || std::holds_alternative<LinearGoal>(goal) ||
           std::holds_alternative<AllPoses>(goal);
  };
  if (std::ranges::none_of(problem.goals, is_pose)) {
    throw InputError(place(scene, "goal"), "inverse kinematics needs a pose goal, with 'link' and 'pose'");
  }
  IkResult result = blaming(scene.source, [&] {
    return problem.planner.solve_ik(make_world(scene, problem), problem.start, problem.goals, problem.options);
  });
  return {std::move(result), scene.name, problem.warnings, problem.planner.group().joint_names()};
}

SceneCheckResult SceneRunner::check(const Scene& scene, const std::vector<Segment>& segments,
                                    std::optional<double> mass_error) const {
  Problem problem = resolve(scene, *robots_);
  const PlanOptions& asked = problem.options;
  const CheckOptions options{
      asked.constraints, asked.start_velocity, asked.start_acceleration, 0, mass_error, asked.seed,
      asked.timeout,     asked.cancel,         asked.speed_limits};
  CheckResult result = blaming(scene.source, [&] {
    const World world = make_world(scene, problem);
    if (!scene.task.empty()) return problem.planner.check_task(world, segments, problem.start, scene.task, options);
    const auto* motion = segments.size() == 1 ? std::get_if<Motion>(segments.data()) : nullptr;
    if (motion == nullptr)
      throw InputError(
          "the scene has a goal, but the segments are those of a task; check them against the scene that they were "
          "planned for");
    return problem.planner.check(world, *motion, problem.start, problem.goals, options);
  });
  for (const TorquePeak& peak : result.torques) {
    if (!peak.limit || peak.torque <= *peak.limit) continue;
    problem.warnings.push_back("in the worst draw of the masses, joint " + detail::quote(peak.joint) +
                               " needs a torque of " + detail::number(peak.torque, 4) +
                               ", which is past its limit of " + detail::number(*peak.limit));
  }
  return {std::move(result), scene.name, problem.warnings};
}

ScenePlanResult SceneRunner::retime(const Scene& scene, const NamedPath& path, double tolerance) const {
  Problem problem = resolve(scene, *robots_);
  PlanResult result = blaming(scene.source, [&] {
    const std::vector<Eigen::Index> order = detail::group_order(problem.planner.group(), path.joint_names, "path");
    std::vector<Config> waypoints;
    for (const Config& q : path.waypoints) {
      detail::require_config(q, std::ssize(order), "a waypoint");
      waypoints.emplace_back(q(order));
    }
    if (!waypoints.empty() && (waypoints[0] - problem.start).cwiseAbs().maxCoeff() > 1e-6)
      problem.warnings.emplace_back(
          "the path does not begin at the scene's start; the robot must be where it does begin");
    warn_of_long_turns(problem.planner.group(), waypoints, problem.warnings);
    const PlanOptions& asked = problem.options;
    const JointGroup& group = problem.planner.group();
    if (detail::is_moving(detail::without_noise(
            group, detail::start_state(group, problem.start, asked.start_velocity, asked.start_acceleration))))
      throw InputError("a path is timed from rest, but the scene's start is moving; remove its rates, or plan");
    return problem.planner.retime(make_world(scene, problem), waypoints,
                                  {tolerance, asked.constraints, asked.timeout, asked.cancel, asked.speed_limits});
  });
  result.stats.load_us = problem.load_us;
  return {std::move(result), scene.name, problem.warnings};
}
}  // namespace clearway
