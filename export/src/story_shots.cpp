#include "export/src/story_shots.hpp"

#include <utility>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/planning/internal/cell_state.hpp"
#include "clearway/planning/internal/given_state.hpp"
#include "clearway/planning/internal/pieces.hpp"
#include "clearway/trajectory/internal/splice.hpp"
#include "export/src/guides.hpp"
#include "export/src/stages.hpp"

namespace clearway::detail {
namespace {
Shot still(const CellState& cell, const World& world, double duration) {
  const std::vector<std::string>& joints = cell.group().joint_names();
  const Config q = cell.config(joints);
  return {cell.model(joints), world, rest_to_rest(joints, q, q, duration), Shot::Kind::kStill};
}

/// The step of the arm's task that an event is part of, if it is of that kind.
template <class Step>
const Step* step_of(const Arm& arm, const Event& event) {
  return event.step < arm.task.size() ? std::get_if<Step>(&arm.task[event.step]) : nullptr;
}

/// What the event really does, with what a result need not hold: the scene's touch links, shapes and poses.
Event::Action action_in(const Arm& arm, const Event& event) {
  Event::Action action = event.reached.empty() ? event.action : SetStep{event.reached};
  if (auto* attach = std::get_if<AttachStep>(&action)) {
    if (const auto* asked = step_of<AttachStep>(arm, event)) attach->touch_links = asked->touch_links;
    if (const auto* asked = step_of<PickStep>(arm, event)) attach->touch_links = asked->touch_links;
  } else if (auto* relocate = std::get_if<RelocateStep>(&action)) {
    const auto* asked = step_of<RelocateStep>(arm, event);
    if (asked != nullptr && asked->object == relocate->object) *relocate = *asked;
  } else if (auto* add = std::get_if<AddStep>(&action)) {
    const auto* asked = step_of<AddStep>(arm, event);
    if (asked == nullptr || asked->body.name != add->body.name) {
      throw InputError("it adds " + quote(add->body.name) + ", but the task does not, so its shape is not known");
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
  Shot shot{cell.model(joints), cell.world(), rest_to_rest(joints, from, cell.config(joints), duration),
            Shot::Kind::kSet};
  shot.world.set_self_margin(0);  // As in the proof: it would keep a gripper from closing.
  return shot;
}

/// The shot of an event, with the planned joints on a curve meanwhile.
Shot along(const Trajectory& curve, Shot shot) {
  const std::vector<std::string>& names = shot.motion.joint_names();
  const Eigen::Index more = std::ssize(names) - std::ssize(curve.joint_names());
  shot.motion =
      more <= 0 ? curve
                : with_set(curve, {names.end() - more, names.end()}, shot.motion.points().front().positions.tail(more),
                           shot.motion.points().back().positions.tail(more));
  shot.motion = in_group_order(shot.model.group(), shot.motion);
  return shot;
}

/// Turns an arm's pieces into shots, one after another.
class ShotWriter {
 public:
  ShotWriter(const Arm& arm, const World& world, ArmStory& to, Story& story)
      : arm_(arm),
        to_(to),
        story_(story),
        cell_(arm.planner.model(), world, arm.start, arm.task),
        guides_(arm, world, to),
        clock_(whole_nanoseconds(arm.begins)) {}

  void write() {
    to_.ghost = {"Start pose", cell_.joints()};
    append(still(cell_, cell_.world(), 0));
    for (const TaskPiece& piece : in_pieces(arm_.segments)) {
      cell_.clock = clock_;
      if (!attempt(piece, [&] { take(piece); })) break;
    }
    append(still(cell_, cell_.world(), 0));
  }

 private:
  /// A check stops at its first fault, after which a segment may make no sense: a detach with no attach, for one.
  template <class Work>
  bool attempt(const TaskPiece& piece, const Work& work) {
    try {
      work();
      return true;
    } catch (const InputError& error) {
      if (story_.status == Status::kSuccess) throw;
      story_.warnings.push_back((arm_.name.empty() ? "" : "arm " + quote(arm_.name) + ": ") + "segment " +
                                std::to_string(piece.segment) + " is not shown: " + error.what());
      return false;
    }
  }

  void append(Shot shot) {
    shot.start = clock_;
    shot.added = std::exchange(added_, {});
    clock_ = whole_nanoseconds(shot.end());
    to_.shots.push_back(std::move(shot));
  }

  void take(const TaskPiece& piece) {
    const Motion* moves = piece.moves();
    if (piece.event != nullptr) {
      take(*piece.event, piece);
    } else {
      const CollisionModel model = cell_.model(moves->trajectory.joint_names());
      append({model, cell_.world(), moves->trajectory});
      if (!piece.is_tail()) guides_.add_motion(*moves, cell_, piece.stretch.has_value());
    }
    if (moves != nullptr) cell_.move_to(moves->trajectory.joint_names(), moves->trajectory.points().back().positions);
  }

  void take(const Event& event, const TaskPiece& piece) {
    std::optional<Shot> shot;
    if (attempt(piece, [&] { shot = play(action_in(arm_, event), event.duration, cell_); })) {
      if (const auto* add = std::get_if<AddStep>(&event.action)) added_.insert(add->body.name);
      const std::string words = in_words(Event{.action = event.action, .duration = event.duration});
      to_.acts.push_back({event.step, clock_, whole_nanoseconds(clock_ + event.duration), words});
    } else if (event.duration > 0) {
      shot = still(cell_, cell_.world(), event.duration);
    }
    if (shot) append(piece.moves() != nullptr ? along(piece.moves()->trajectory, std::move(*shot)) : std::move(*shot));
  }

  const Arm& arm_;
  ArmStory& to_;
  Story& story_;
  CellState cell_;
  GuideWriter guides_;
  double clock_;
  std::set<std::string> added_;
};

/// A body that arrives on the robot is shown there, though a snapshot is from before its step.
void add_arrival(const Arm& arm, const PlanResult& result, World& world) {
  if (!result.failure || result.failure->place != FailurePlace::kAfterwards || !result.failed_step) return;
  const TaskStep& step = arm.task.at(*result.failed_step);
  if (const auto* add = std::get_if<AddStep>(&step)) world.add(add->body);
  if (const auto* relocate = std::get_if<RelocateStep>(&step)) world.move(relocate->object, relocate->X_WB);
}

/// Lets a shot of no length last between two times.
void hold(Shot& shot, double from, double until) {
  const Config q = shot.motion.points().front().positions;
  shot.motion = rest_to_rest(shot.motion.joint_names(), q, q, whole_nanoseconds(until - from));
  shot.start = from;
}
}  // namespace

void add_segments(const Arm& arm, const World& world, ArmStory& to, Story& story) {
  ShotWriter(arm, world, to, story).write();
}

void add_failure(const Arm& arm, const World& world, const PlanResult& result, ArmStory& to) {
  CellState cell(arm.planner.model(), world, arm.start, arm.task);
  Snapshot snapshot = result.snapshot ? *result.snapshot : Snapshot{cell.world(), cell.joints()};
  if (result.snapshot) add_arrival(arm, result, snapshot.world);
  const JointGroup all(cell.group().robot());
  const auto with_joints = [&all](CellState moved, const JointValues& values) {
    moved.move_to(all.joint_names(), all.config(values, moved.config(all.joint_names())));
    return moved;
  };
  cell = with_joints(cell, snapshot.joints);
  const JointValues at = result.failure ? result.failure->configuration : JointValues();
  const bool is_at_goal = result.status == Status::kTimeout;
  if (!at.empty()) to.ghost = is_at_goal ? Ghost{"Goal pose", at} : Ghost{"Start pose", cell.joints()};
  to.shots.push_back(still(is_at_goal ? cell : with_joints(cell, at), snapshot.world, 0));
  const bool is_start_known = result.snapshot || result.failed_step.value_or(0) == 0;
  GuideWriter(arm, world, to).add_failure(result, is_start_known ? &cell : nullptr);
}

void stop_obstacles(double time, Story& story) {
  for (ArmStory& arm : story.arms) {
    for (Shot& shot : arm.shots) {
      shot.start = 0;
      for (const Obstacle& body : std::vector(shot.world.obstacles())) {
        if (!body.motion.empty()) shot.world.move(body.name, body.pose_at(time));
      }
    }
  }
}

void fill_timeline(Story& story) {
  for (const ArmStory& arm : story.arms) {
    story.begin = std::min(story.begin, arm.shots.front().start);
    story.done = std::max({story.done, arm.shots.back().start, arm.fault.value_or(0)});
    story.end = std::max(story.end, story.done);
    for (const Obstacle& body : arm.shots.back().world.obstacles()) {
      if (!body.motion.empty()) story.end = std::max(story.end, body.motion.back().time);
    }
  }
  for (ArmStory& arm : story.arms) {
    std::vector<Shot>& shots = arm.shots;
    if (shots.size() > 1) hold(shots.front(), story.begin, shots[1].start);
    hold(shots.back(), shots.size() > 1 ? shots.back().start : story.begin, story.end);
    // A trajectory that fails to come to rest is shown so.
    if (shots.size() > 2 && shots.back().start == story.end &&
        is_moving(shots[shots.size() - 2].motion.points().back()))
      shots.pop_back();
  }
}
}  // namespace clearway::detail
