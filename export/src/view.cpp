// From a scene and its verdict to the story that a page tells.
#include <algorithm>
#include <utility>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/planning/internal/cell_state.hpp"
#include "clearway/planning/internal/given_state.hpp"
#include "clearway/planning/internal/pieces.hpp"
#include "clearway/scenes/scene_runner.hpp"
#include "clearway/trajectory/internal/splice.hpp"
#include "export/src/guides.hpp"
#include "export/src/stages.hpp"
#include "export/src/story.hpp"

namespace clearway {
namespace {
using detail::CellState;
using detail::Shot;
using detail::Story;

Shot still(const CellState& cell, const World& world, double duration) {
  const std::vector<std::string>& joints = cell.group().joint_names();
  const Config q = cell.config(joints);
  return {cell.model(joints), world, detail::rest_to_rest(joints, q, q, duration), Shot::Kind::kStill};
}

/// The step of the scene's task that an event is part of, if it is of that kind.
template <class Step>
const Step* step_of(const Scene& scene, const Event& event) {
  return event.step < scene.task.size() ? std::get_if<Step>(&scene.task[event.step]) : nullptr;
}

/// What the event really does, with what a result need not hold: the scene's touch links, shapes and poses.
Event::Action action_in(const Scene& scene, const Event& event) {
  Event::Action action = event.reached.empty() ? event.action : SetStep{event.reached};
  if (auto* attach = std::get_if<AttachStep>(&action)) {
    if (const auto* asked = step_of<AttachStep>(scene, event)) attach->touch_links = asked->touch_links;
    if (const auto* asked = step_of<PickStep>(scene, event)) attach->touch_links = asked->touch_links;
  } else if (auto* relocate = std::get_if<RelocateStep>(&action)) {
    const auto* asked = step_of<RelocateStep>(scene, event);
    if (asked != nullptr && asked->object == relocate->object) *relocate = *asked;
  } else if (auto* add = std::get_if<AddStep>(&action)) {
    const auto* asked = step_of<AddStep>(scene, event);
    if (asked == nullptr || asked->body.name != add->body.name) {
      throw InputError(scene.source, "the result adds " + detail::quote(add->body.name) + " in step " +
                                         std::to_string(event.step) +
                                         ", but the task does not, so its shape is not known; plan again");
    }
    *add = *asked;
  }
  return action;
}

/// Applies an event to the cell, and returns its shot if it takes time.
std::optional<Shot> play(const Event::Action& action, double duration, CellState& cell) {
  const auto* set = std::get_if<SetStep>(&action);
  if (set == nullptr || duration == 0) {
    cell.apply(action);
    return duration == 0 ? std::nullopt : std::optional(still(cell, cell.world(), duration));
  }
  // With the planned joints, the clearances are still those of the whole robot.
  std::vector<std::string> joints = cell.group().joint_names();
  for (const std::string& joint : cell.joints_of(*set)) joints.push_back(joint);
  const Config from = cell.config(joints);
  cell.apply(action);
  Shot shot{cell.model(joints), cell.world(), detail::rest_to_rest(joints, from, cell.config(joints), duration),
            Shot::Kind::kSet};
  shot.world.set_self_margin(0);  // As in the proof: it would keep a gripper from closing.
  return shot;
}

/// The shot of an event, with the planned joints on a curve meanwhile.
Shot along(const Trajectory& curve, Shot shot) {
  const std::vector<std::string>& names = shot.motion.joint_names();
  const Eigen::Index more = std::ssize(names) - std::ssize(curve.joint_names());
  shot.motion = more <= 0 ? curve
                          : detail::with_set(curve, {names.end() - more, names.end()},
                                             shot.motion.points().front().positions.tail(more),
                                             shot.motion.points().back().positions.tail(more));
  shot.motion = detail::in_group_order(shot.model.group(), shot.motion);
  return shot;
}

void add_segments(const Scene& scene, const SceneSetup& setup, const std::vector<Segment>& segments, Story& story) {
  CellState cell(setup.planner.model(), setup.world, setup.start, scene.task);
  detail::GuideWriter guides(scene, setup.world, cell.group().robot(), story);
  story.ghost = {"Start pose", cell.joints()};
  std::vector<std::string> events;
  std::set<std::string> added;
  const auto append = [&](Shot shot) {
    shot.start = story.shots.empty() ? 0 : detail::whole_nanoseconds(story.shots.back().end());
    shot.events = std::exchange(events, {});
    shot.added = std::exchange(added, {});
    story.shots.push_back(std::move(shot));
  };
  for (const detail::TaskPiece& piece : detail::in_pieces(segments)) {
    const Motion* moves = piece.moves();
    cell.clock = story.shots.empty() ? 0 : story.shots.back().end();
    if (const Event* event = piece.event) {
      events.push_back(detail::in_words(*event));
      if (const auto* add = std::get_if<AddStep>(&event->action)) added.insert(add->body.name);
      if (auto shot = play(action_in(scene, *event), event->duration, cell))
        append(moves != nullptr ? along(moves->trajectory, std::move(*shot)) : std::move(*shot));
    } else {
      append({cell.model(moves->trajectory.joint_names()), cell.world(), moves->trajectory});
      if (!piece.is_tail()) guides.add_motion(*moves, cell);
    }
    if (moves != nullptr) cell.move_to(moves->trajectory.joint_names(), moves->trajectory.points().back().positions);
    // A line's speed is then relative to a body that moves, which the plot does not take off.
    while (piece.stretch && !story.speeds.empty() && story.speeds.back().stretch.shot + 1 == story.shots.size())
      story.speeds.pop_back();
  }
  // The robot stands at its goal until the last obstacle has stopped.
  const double end = story.shots.empty() ? 0 : story.shots.back().end();
  double standing = 0;
  for (const Obstacle& body : cell.world().obstacles()) {
    if (!body.motion.empty()) standing = std::max(standing, detail::whole_nanoseconds(body.motion.back().time - end));
  }
  if (!events.empty() || story.shots.empty() || standing > 0) append(still(cell, cell.world(), standing));
}

/// A body that arrives on the robot is shown there, though a snapshot is from before its step.
void add_arrival(const Scene& scene, const PlanResult& result, World& world) {
  if (!result.failure || result.failure->place != FailurePlace::kAfterwards || !result.failed_step) return;
  const TaskStep& step = scene.task.at(*result.failed_step);
  if (const auto* add = std::get_if<AddStep>(&step)) world.add(add->body);
  if (const auto* relocate = std::get_if<RelocateStep>(&step)) world.move(relocate->object, relocate->X_WB);
}

void add_failure(const Scene& scene, const SceneSetup& setup, const PlanResult& result, Story& story) {
  CellState cell(setup.planner.model(), setup.world, setup.start, scene.task);
  detail::Snapshot snapshot = result.snapshot ? *result.snapshot : detail::Snapshot{cell.world(), cell.joints()};
  if (result.snapshot) add_arrival(scene, result, snapshot.world);
  for (const Obstacle& body : std::vector(snapshot.world.obstacles())) {
    if (!body.motion.empty() && result.failure)
      snapshot.world.move(body.name, body.pose_at(result.failure->time.value_or(0)));
  }
  const JointGroup all(cell.group().robot());
  const auto with_joints = [&all](CellState moved, const JointValues& values) {
    moved.move_to(all.joint_names(), all.config(values, moved.config(all.joint_names())));
    return moved;
  };
  cell = with_joints(cell, snapshot.joints);
  const JointValues at = result.failure ? result.failure->configuration : JointValues();
  const bool is_at_goal = result.status == Status::kTimeout;
  if (!at.empty())
    story.ghost = is_at_goal ? detail::Ghost{"Goal pose", at} : detail::Ghost{"Start pose", cell.joints()};
  story.shots.push_back(still(is_at_goal ? cell : with_joints(cell, at), snapshot.world, 0));
  story.fault = 0;
  const bool is_start_known = result.snapshot || result.failed_step.value_or(0) == 0;
  detail::GuideWriter(scene, setup.world, all.robot(), story).add_failure(result, is_start_known ? &cell : nullptr);
}

std::vector<Segment> segments_of(const PlanResult& result) {
  if (!result.trajectory) return result.segments;
  return {Motion{*result.trajectory, {{0, result.goal_index, result.trajectory->duration(), result.follow_times}}}};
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
    const std::vector<Segment> segments = segments_of(result);
    add_segments(scene, setup, segments, story);
    add_clearances(runner.check(scene, segments), story);
    story.planning_time = result.stats.total_us / 1e6;
  } else {
    add_failure(scene, setup, result, story);
  }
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
  add_segments(scene, setup, segments, story);
  return detail::write_page(story);
}
}  // namespace clearway
