// From a scene and its verdict to the story that a page tells.
#include <algorithm>
#include <limits>
#include <map>
#include <utility>

#include "clearway/planning/internal/cell_state.hpp"
#include "clearway/scenes/scene_runner.hpp"
#include "export/src/story.hpp"
#include "export/src/timeline.hpp"

namespace clearway {
namespace {
using detail::CellState;
using detail::Shot;
using detail::Story;

constexpr std::size_t kNoStep = std::numeric_limits<std::size_t>::max();

void add_poses(const Goal& goal, std::vector<PoseGoal>& poses) {
  if (const auto* pose = std::get_if<PoseGoal>(&goal)) poses.push_back(*pose);
  if (const auto* line = std::get_if<LinearGoal>(&goal)) poses.push_back(line->pose);
  if (const auto* all = std::get_if<AllPoses>(&goal)) poses.insert(poses.end(), all->poses.begin(), all->poses.end());
}

/// A scene with a goal is a task of one move.
std::vector<TaskStep> steps_of(const Scene& scene) {
  if (!scene.task.empty()) return scene.task;
  const auto* one = std::get_if<Goal>(&scene.goal);
  return {MoveStep{one != nullptr ? std::vector{*one} : std::get<std::vector<Goal>>(scene.goal)}};
}

/// Marks the goals of the step that failed, or else those that left no choice.
void add_guides(const Scene& scene, const Robot& robot, std::size_t failed_step, Story& story) {
  std::map<std::string, std::string> carriers;  // A goal may name a carried body.
  for (const AttachedBody& body : scene.attached) carriers[body.name] = body.link;
  const std::vector<TaskStep> steps = steps_of(scene);
  for (std::size_t step = 0; step < steps.size(); ++step) {
    if (const auto* attach = std::get_if<AttachStep>(&steps[step])) carriers[attach->object] = attach->link;
    const auto* move = std::get_if<MoveStep>(&steps[step]);
    if (move == nullptr) continue;
    std::vector<PoseGoal> poses;
    for (const Goal& goal : move->goals) add_poses(goal, poses);
    for (const PoseGoal& pose : poses) {
      story.tools.insert(robot.link_index(robot.find_link(pose.link) ? pose.link : carriers[pose.link]));
      if (failed_step == kNoStep ? move->goals.size() == 1 : step == failed_step) story.targets.push_back(pose.X_WL);
    }
  }
}

Shot still(const CellState& cell, const std::vector<std::string>& joints, const World& world) {
  const Config zero = Config::Zero(std::ssize(joints));
  const Trajectory pose(joints, {{0, cell.config(joints), zero, zero}});
  return {cell.model(joints), world, pose};
}

/// What the event really does, with the scene's touch links, which a result need not hold.
Event::Action action_in(const Scene& scene, const Event& event) {
  Event::Action action = event.reached.empty() ? event.action : SetStep{event.reached};
  auto* given = std::get_if<AttachStep>(&action);
  const auto* asked = event.step < scene.task.size() ? std::get_if<AttachStep>(&scene.task[event.step]) : nullptr;
  if (given != nullptr && asked != nullptr) given->touch_links = asked->touch_links;
  return action;
}

void add_motion(const Scene& scene, const SceneSetup& setup, const std::vector<Segment>& segments, Story& story) {
  CellState cell(setup.planner.model(), setup.world, setup.start, scene.task);
  story.ghost = {"Start pose", cell.joints()};
  std::vector<std::string> events;
  for (const Segment& segment : segments) {
    if (const auto* event = std::get_if<Event>(&segment)) {
      cell.apply(action_in(scene, *event));
      events.push_back(detail::in_words(*event));
      continue;
    }
    const Trajectory& motion = std::get<Motion>(segment).trajectory;
    story.shots.push_back({cell.model(motion.joint_names()), cell.world(), motion, std::exchange(events, {})});
    cell.move_to(motion.joint_names(), motion.points().back().positions);
  }
  if (events.empty() && !story.shots.empty()) return;
  story.shots.push_back(still(cell, setup.planner.group().joint_names(), cell.world()));
  story.shots.back().events = std::move(events);
}

void add_failure(const SceneSetup& setup, const PlanResult& result, Story& story) {
  CellState cell(setup.planner.model(), setup.world, setup.start);
  const detail::Snapshot snapshot = result.snapshot ? *result.snapshot : detail::Snapshot{setup.world, cell.joints()};
  const JointValues at = result.failure ? result.failure->configuration : JointValues();
  JointValues shown = snapshot.joints;
  if (result.status == Status::kTimeout) {
    if (!at.empty()) story.ghost = {"Goal pose", at};
  } else if (!at.empty()) {
    story.ghost = {"Start pose", snapshot.joints};
    for (const auto& [joint, value] : at) shown[joint] = value;
  }
  const JointGroup all(setup.planner.group().robot());
  cell.move_to(all.joint_names(), all.config(shown, cell.config(all.joint_names())));
  story.shots.push_back(still(cell, setup.planner.group().joint_names(), snapshot.world));
  story.fault = 0;
}

/// Notes the contacts that a failure has in the pose that is shown for it.
void add_blame(const Failure& failure, Story& story) {
  if (failure.kind == FailureKind::kNoGoal) {
    const auto shown = std::ranges::find(failure.causes, failure.configuration, &Failure::configuration);
    if (shown != failure.causes.end()) add_blame(*shown, story);
  } else if (failure.kind == FailureKind::kContact || failure.kind == FailureKind::kNotMovingAway ||
             failure.kind == FailureKind::kNoEscape) {
    story.blamed.push_back({failure.names.at(0), failure.names.at(1), failure.amounts.at("distance")});
    story.blames_more = story.blames_more || failure.amounts.contains("more");
    for (const Failure& cause : failure.causes) add_blame(cause, story);
  }
}

template <class Result>
Story begin_story(const Scene& scene, const Result& result) {
  const std::string file = std::filesystem::path(scene.source).stem().string();
  Story story{scene.name.empty() ? file : scene.name, result.status, result.message, result.warnings};
  story.resting_contacts = result.resting_contacts;
  if (result.failure) add_blame(*result.failure, story);
  return story;
}

void add_clearances(const CheckResult& result, Story& story) {
  story.obstacle_clearance = result.obstacle_clearance;
  story.self_clearance = result.self_clearance;
}
}  // namespace

ViewResult view(const Scene& scene) {
  Scene timed = scene;
  timed.plan_options.path_only = false;
  const SceneRunner runner;
  const ScenePlanResult result = runner.plan(timed);
  const SceneSetup setup = runner.set_up(scene);
  Story story = begin_story(scene, result);
  if (result) {
    const auto segments = result.trajectory ? std::vector<Segment>{Motion{*result.trajectory}} : result.segments;
    add_motion(scene, setup, segments, story);
    add_clearances(runner.check(scene, segments), story);
    story.planning_time = result.stats.total_us / 1e6;
  } else {
    add_failure(setup, result, story);
  }
  add_guides(scene, setup.planner.group().robot(), result ? kNoStep : result.failed_step.value_or(0), story);
  return detail::write_page(story);
}

ViewResult view(const Scene& scene, const std::vector<Segment>& segments) {
  const SceneRunner runner;
  const SceneCheckResult result = runner.check(scene, segments);
  const SceneSetup setup = runner.set_up(scene);
  Story story = begin_story(scene, result);
  add_clearances(result, story);
  // A check that is cut short has found no fault.
  if (!result && result.status != Status::kTimeout && result.status != Status::kCancelled) story.fault = result.time;
  add_motion(scene, setup, segments, story);
  add_guides(scene, setup.planner.group().robot(), kNoStep, story);
  return detail::write_page(story);
}
}  // namespace clearway
