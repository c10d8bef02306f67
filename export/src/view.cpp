// From a scene and its verdict to the story that a page tells.
#include <algorithm>

#include "clearway/scenes/scene_runner.hpp"
#include "export/src/story_cell.hpp"
#include "export/src/story_shots.hpp"

namespace clearway {
namespace {
using detail::ArmStory;
using detail::Story;

/// A scene's one robot as an arm with no name. Its goal is a task of one move.
SceneArmsSetup as_one_arm(const SceneRunner& runner, const Scene& scene, std::vector<Segment> segments) {
  const SceneSetup setup = runner.set_up(scene);
  Arm arm{.name = "", .planner = setup.planner, .start = setup.start, .task = scene.task};
  if (arm.task.empty()) {
    const auto* one = std::get_if<Goal>(&scene.goal);
    arm.task = {MoveStep{one != nullptr ? std::vector{*one} : std::get<std::vector<Goal>>(scene.goal)}};
  }
  arm.speed_limits = scene.plan_options.speed_limits;
  arm.segments = std::move(segments);
  return {.world = setup.world, .arms = {std::move(arm)}};
}

std::vector<Segment> segments_of(const PlanResult& result) {
  if (!result.trajectory) return result.segments;
  return {Motion{*result.trajectory, {{0, result.goal_index, result.trajectory->duration(), result.follow_times}}}};
}

/// Notes the contacts that a failure has in the pose that is shown for it.
void add_blame(const Failure& failure, ArmStory& arm) {
  if (failure.kind == FailureKind::kNoGoal) {
    const auto shown = std::ranges::find(failure.causes, failure.configuration, &Failure::configuration);
    if (shown != failure.causes.end()) add_blame(*shown, arm);
  } else if (failure.kind == FailureKind::kContact || failure.kind == FailureKind::kNotMovingAway ||
             failure.kind == FailureKind::kNoEscape) {
    const auto amount = [&failure](const char* key) {
      return failure.amounts.contains(key) ? failure.amounts.at(key) : 0;
    };
    const Proximity pair{failure.names.at(0), failure.names.at(1), amount("distance")};
    arm.blamed.push_back({pair, amount("margin"), amount("early_by")});
    arm.blames_more = arm.blames_more || failure.amounts.contains("more");
    for (const Failure& cause : failure.causes) add_blame(cause, arm);
  }
}

void add_fault(const std::optional<Failure>& failure, double time, ArmStory& arm) {
  arm.fault = time;
  if (!failure) return;
  arm.failed_step = failure->step;
  arm.fault_names = failure->names;
  add_blame(*failure, arm);
}

class StoryWriter {
 public:
  template <class Result>
  StoryWriter(const Scene& scene, SceneArmsSetup setup, const Result& result)
      : setup_(std::move(setup)),
        story_{scene.name.empty() ? std::filesystem::path(scene.source).stem().string() : scene.name, result.status,
               result.message, result.warnings} {
    if (!scene.arms.empty()) story_.skew = scene.skew;
    story_.has_steps = !scene.arms.empty() || !scene.task.empty();
    for (const Arm& arm : setup_.arms) story_.arms.push_back(detail::introduce(setup_.world, setup_.arms, arm));
  }

  [[nodiscard]] World world_of(std::size_t i) const { return detail::own_world(story_, i, setup_.world, arm(i)); }

  /// The arms' segments, with what was found of each. @param at_fault  Whose fault the verdict gives.
  ViewResult show_motion(const std::vector<CheckResult>& checks, std::optional<std::size_t> at_fault,
                         std::optional<double> planning_time = std::nullopt) {
    story_.planning_time = planning_time;
    for (std::size_t i = 0; i < checks.size(); ++i) {
      const CheckResult& check = checks[i];
      ArmStory& one = story_.arms[i];
      one.resting_contacts = check.resting_contacts;
      for (const auto& least : {check.obstacle_clearance, check.self_clearance}) {
        if (least) story_.instants.insert(least->time);
      }
      // A check that is cut short has found no fault.
      if (check.failure && check.status != Status::kTimeout && check.status != Status::kCancelled)
        add_fault(check.failure, check.time, one);
    }
    if (at_fault && story_.arms[*at_fault].fault) story_.arm_at_fault = at_fault;
    for (std::size_t i = 0; i < story_.arms.size(); ++i)
      detail::add_segments(arm(i), world_of(i), story_.arms[i], story_);
    return finish();
  }

  /// The pose at which one arm's plan fails, among the others. They stand, unless their segments were given.
  ViewResult show_failure(const PlanResult& result, std::size_t at_fault) {
    for (std::size_t i = 0; i < story_.arms.size(); ++i) {
      if (i == at_fault && arm(i).segments.empty()) {
        detail::add_failure(arm(i), world_of(i), result, story_.arms[i]);
      } else {
        detail::add_segments(arm(i), world_of(i), story_.arms[i], story_);
        story_.arms[i].ghost.reset();
      }
    }
    const double time = result.failure ? result.failure->time.value_or(0) : 0;
    const bool plays = std::ranges::any_of(setup_.arms, [](const Arm& one) { return !one.segments.empty(); });
    if (!plays) detail::stop_obstacles(time, story_);
    add_fault(result.failure, plays ? time : 0, story_.arms[at_fault]);
    story_.arm_at_fault = at_fault;
    return finish();
  }

  ViewResult show_reach(const SceneReachMap& map) {
    story_.reach = &map;
    detail::add_segments(arm(0), world_of(0), story_.arms[0], story_);
    story_.arms[0].ghost.reset();
    detail::stop_obstacles(0, story_);
    return finish();
  }

 private:
  [[nodiscard]] const Arm& arm(std::size_t i) const { return setup_.arms[i]; }

  ViewResult finish() {
    detail::fill_timeline(story_);
    return detail::write_page(story_);
  }

  SceneArmsSetup setup_;
  Story story_;
};

/// The failure of one of several arms as that of a plan. It has no snapshot, which shows the load and the fingers at a
/// later step: the arm's plan alone gives that, if it fails in the same way.
PlanResult failure_of(const ArmsResult& result, const Arm& arm, const World& world, const ArmsOptions& options) {
  PlanResult lost{.status = result.status, .failure = result.failure};
  if (result.failure) lost.failed_step = result.failure->step;
  if (!lost.failed_step || !arm.segments.empty() || result.status == Status::kTimeout) return lost;
  const PlanResult alone = arm.planner.plan_task(world, arm.start, arm.task,
                                                 {.planner = options.planner,
                                                  .seed = options.seed,
                                                  .timeout = options.timeout,
                                                  .constraints = arm.constraints,
                                                  .cancel = options.cancel,
                                                  .clearance = options.clearance,
                                                  .posture = arm.posture,
                                                  .speed_limits = arm.speed_limits});
  if (alone.failed_step == lost.failed_step && alone.status == lost.status) lost.snapshot = alone.snapshot;
  return lost;
}

ViewResult plan_one(const SceneRunner& runner, const Scene& scene) {
  const ScenePlanResult result = runner.plan(scene);
  const std::vector<Segment> segments = result ? segments_of(result) : std::vector<Segment>();
  StoryWriter writer(scene, as_one_arm(runner, scene, segments), result);
  if (!result) return writer.show_failure(result, 0);
  CheckResult check = runner.check(scene, segments);
  check.resting_contacts = result.resting_contacts;  // A check that runs out of time has none.
  return writer.show_motion({check}, std::nullopt, result.stats.total_us / 1e6);
}

ViewResult plan_several(const SceneRunner& runner, const Scene& scene) {
  const SceneArmsResult result = runner.plan_arms(scene);
  SceneArmsSetup setup = runner.set_up_arms(scene);
  for (std::size_t i = 0; i < result.arms.size(); ++i) setup.arms[i].segments = result.arms[i].segments;
  StoryWriter writer(scene, setup, result);
  if (!result) {
    const std::size_t i = result.failed_arm.value_or(0);
    return writer.show_failure(failure_of(result, setup.arms[i], writer.world_of(i), setup.options), i);
  }
  std::vector<CheckResult> checks = check_arms(setup.world, setup.arms, setup.options).arms;
  checks.resize(result.arms.size());
  for (std::size_t i = 0; i < checks.size(); ++i) checks[i].resting_contacts = result.arms[i].resting_contacts;
  return writer.show_motion(checks, std::nullopt, result.stats.total_us / 1e6);
}
}  // namespace

ViewResult view(const Scene& scene) {
  Scene timed = scene;
  timed.plan_options.path_only = false;
  return scene.arms.empty() ? plan_one(SceneRunner(), timed) : plan_several(SceneRunner(), timed);
}

ViewResult view(const Scene& scene, const std::vector<Segment>& segments) {
  const SceneRunner runner;
  const SceneCheckResult result = runner.check(scene, segments);
  return StoryWriter(scene, as_one_arm(runner, scene, segments), result).show_motion({result}, 0);
}

ViewResult view(const Scene& scene, const SceneReachMap& map) {
  SceneArmsSetup setup = as_one_arm(SceneRunner(), scene, {});
  setup.arms[0].task.clear();
  return StoryWriter(scene, std::move(setup), ViewResult{.status = map.status, .warnings = map.warnings})
      .show_reach(map);
}

ViewResult view(const Scene& scene, const std::vector<ArmSegments>& arms) {
  const SceneRunner runner;
  const SceneArmsCheckResult result = runner.check_arms(scene, arms);
  return StoryWriter(scene, runner.set_up_arms(scene, arms), result).show_motion(result.arms, result.arm);
}
}  // namespace clearway
