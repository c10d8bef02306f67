#include "planning/src/proof/tracking.hpp"

#include <algorithm>
#include <map>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/kinematics/internal/turns.hpp"
#include "clearway/planning/internal/pieces.hpp"
#include "clearway/trajectory/internal/spline.hpp"

namespace clearway::detail {
namespace {
/// Metres and radians a second by which a link may be faster or slower than its frame as an event begins.
constexpr double kSamePace = 1e-3;

/// What the goals of one move have in common.
struct Frames {
  std::set<std::string> moving{};
  bool all_moving = true;
  bool all_relative = true;  ///< To where the link is, with no frame.
  bool all_poses = true;     ///< Plain ones, and not relative.

  Frames(const std::vector<Goal>& goals, const std::set<std::string>& movers) {
    const auto note = [&](const std::string& frame, bool is_relative, bool is_pose) {
      if (movers.contains(frame)) moving.insert(frame);
      all_moving = all_moving && movers.contains(frame);
      all_relative = all_relative && is_relative && frame.empty();
      all_poses = all_poses && is_pose && !is_relative;
    };
    for (const Goal& goal : goals) {
      if (const auto* pose = std::get_if<PoseGoal>(&goal)) {
        note(pose->frame, pose->relative != Relative::kNo, true);
      } else if (const auto* line = std::get_if<LinearGoal>(&goal)) {
        note(line->pose.frame, line->pose.relative != Relative::kNo, false);
      } else if (const auto* path = std::get_if<PathGoal>(&goal)) {
        note(path->frame, false, false);
      } else {
        note({}, false, false);
      }
      const auto* all = std::get_if<AllPoses>(&goal);
      for (std::size_t i = 0; all != nullptr && i < all->poses.size(); ++i) note(all->poses[i].frame, false, false);
    }
  }
};

class TrackingFinder {
 public:
  TrackingFinder(const Request& request, const World& world) : request_(request) {
    std::ranges::for_each(world.obstacles(), [this](const Obstacle& body) { note(body); });
  }

  std::optional<Tracking> next(std::size_t step) {
    const TaskStep& asked = request_.steps[step];
    if (const auto* move = std::get_if<MoveStep>(&asked)) return next(step, *move);
    const std::string object = object_of(action_of(asked));
    const bool is_tracked = now_ && now_->body == object;
    if (std::holds_alternative<AttachStep>(asked)) {
      if (movers_.contains(object) && !is_tracked)
        throw InputError(quote(object) +
                         " has a motion, so first move to a pose in its frame, or relocate it, which stops it");
      has_taken_ = is_tracked;
      if (!is_tracked) now_.reset();
    } else if (std::holds_alternative<DetachStep>(asked) && now_) {
      throw InputError("nothing can be put down while the robot moves along with " + quote(now_->body) +
                       "; put it down where nothing moves");
    } else if (!std::holds_alternative<SetStep>(asked) && !std::holds_alternative<WaitStep>(asked)) {
      now_.reset();
    }
    movers_.erase(object);
    skewed_.erase(object);
    parts_.erase(object);
    if (const auto* add = std::get_if<AddStep>(&asked)) note(add->body);
    return now_;
  }

 private:
  void note(const Obstacle& body) {
    if (!body.motion.empty()) movers_.insert(body.name);
    if (body.skew > 0) skewed_.insert(body.name);
    ++parts_[body.name];
  }

  std::optional<Tracking> next(std::size_t step, const MoveStep& move) {
    const Frames frames(move.goals, movers_);
    if (!frames.moving.empty()) {
      const std::string& body = *frames.moving.begin();
      const auto refuse = [&body](const char* remedy) {
        throw InputError(quote(body) + " has a motion, so " + remedy);
      };
      if (!request_.is_task) refuse("a goal in its frame must be a step of a task");
      if (skewed_.contains(body)) refuse("with a skew there is no telling where to meet it; remove the skew");
      if (parts_[body] > 1) refuse("it can be tracked only as one part; give each part its own name");
      if (frames.moving.size() > 1 || !frames.all_moving)
        refuse("each goal of this move must be one pose or path in its frame");
      if (!now_ || now_->body != body) {
        if (!frames.all_poses) refuse("first move to a plain pose in its frame");
        now_ = {body, step};
        has_taken_ = false;
      }
    } else if (!frames.all_relative) {
      now_.reset();
    }
    if (now_ && request_.cell.joints_of(request_.steps[step]) != request_.cell.group().joint_names())
      throw InputError("a move along with " + quote(now_->body) + " must be of the task's whole group; remove its own");
    return has_taken_ || move.stop ? std::exchange(now_, std::nullopt) : now_;
  }

  const Request& request_;
  std::set<std::string> movers_;
  std::set<std::string> skewed_;
  std::map<std::string, int> parts_;
  std::optional<Tracking> now_;
  bool has_taken_ = false;
};

/// The sweep of a set's joints together with the task's.
CollisionProof prove_together(const MoveProblem& standing, const Trajectory& curve, const Event& set,
                              const CellState& after, CollisionWorkspace& workspace, const Deadline& deadline) {
  std::vector<std::string> joints;
  for (const auto& [joint, value] : set.from) joints.push_back(joint);
  const Trajectory both = with_set(curve, joints, standing.cell.config(joints), after.config(joints));
  World world = standing.cell.world();
  world.set_self_margin(0);  // It would keep a gripper from closing.
  const auto prepared = prepare_world(standing.cell.model(both.joint_names()), world, deadline);
  RestingRules leaving = standing.leaving;
  leaving.event_end = both.points().back().positions;
  Spline spline;
  spline.set_trajectory(both);
  return prove_collision_free(Query(*prepared, table_of(*prepared), workspace, deadline).at(standing.cell.clock),
                              spline, leaving, &standing.arriving);
}
}  // namespace

std::vector<std::optional<Tracking>> find_tracking(const Request& request, const World& world) {
  std::vector<std::optional<Tracking>> tracking(request.steps.size());
  if (!request.is_timed) return tracking;
  TrackingFinder finder(request, world);
  for (std::size_t step = 0; step < tracking.size(); ++step) {
    try {
      tracking[step] = finder.next(step);
    } catch (const InputError& error) {
      if (!request.is_task) throw;
      throw InputError(request.titles[request.given_step(step)], error.what());
    }
  }
  return tracking;
}

std::optional<Vec3> steady_velocity(const Obstacle& body, double from, double to) {
  constexpr double kPrecision = 1e-6;
  constexpr double kShortest = 1e-3;
  from = std::min(from, to - kShortest);
  const Pose first = body.pose_at(from);
  const Eigen::Vector3d velocity = (body.pose_at(to).translation() - first.translation()) / (to - from);
  const auto is_in_step = [&](double time, const Pose& pose) {
    return (pose.linear() - first.linear()).norm() <= kPrecision &&
           (pose.translation() - first.translation() - (time - from) * velocity).norm() <= kPrecision;
  };
  for (auto key = std::ranges::upper_bound(body.motion, from, {}, &Keyframe::time);
       key != body.motion.end() && key->time < to; ++key) {
    if (!is_in_step(key->time, key->X_WB)) return std::nullopt;
  }
  return is_in_step(to, body.pose_at(to)) ? std::optional(to_vec3(velocity)) : std::nullopt;
}

Outcome<ResolvedGoal> carried_along(ResolvedGoal goal, const Obstacle& body, double from, double to, bool is_steady) {
  auto& [tool, pose] = goal.poses.front();
  pose.X_WL = body.pose_at(to) * body.pose_at(from).inverse() * pose.X_WL;
  if (!is_steady) return goal;
  const std::optional<Vec3> velocity = steady_velocity(body, from, to);
  if (!velocity) return placed(FailurePlace::kTrajectory, {FailureKind::kNotTracked, {body.name}});
  tool.drift = *velocity;
  return goal;
}

Outcome<ProvedEvent> prove_tracking_event(const Request& request, const CellState& cell, std::size_t step,
                                          const Obstacle& body, const ResolvedPose& aim, const Trajectory& curve,
                                          CollisionWorkspace& workspace, const Deadline& deadline) {
  const double now = cell.clock.value_or(0);
  const double duration = curve.duration();
  const TrajectoryPoint& first = curve.points().front();
  const MoveProblem before(request, cell, step, deadline, /*standing=*/true);
  const ToolChain chain = aim.tool.chain(before.group());
  ResolvedGoal hold{std::nullopt, {aim}, Following{nullptr, std::numeric_limits<double>::infinity(), 0}};
  hold.poses[0].pose.X_WL = to_pose(chain.pose(first.positions.data()));
  hold.poses[0].pose.bounds.clear();
  if (chain.joints().size() >= 6) hold.poses[0].pose.free_axis.reset();
  const Outcome<ResolvedGoal> carried = carried_along(hold, body, now, now + duration, true);
  if (const auto* failure = std::get_if<Failure>(&carried)) return *failure;
  const auto& goal = std::get<ResolvedGoal>(carried);
  // An attach takes no time, and so has no line to keep.
  const auto* attach = std::get_if<AttachStep>(&request.steps[step]);
  Jacobian jacobian;
  (attach != nullptr ? ToolChain(before.group(), attach->link, Pose::Identity()) : chain)
      .pose(first.positions.data(), jacobian);
  const Eigen::Matrix<double, 6, 1> twist = jacobian.lazyProduct(first.velocities);
  const double slip = (twist.head<3>() - to_eigen(goal.poses[0].tool.drift)).norm();
  const double spin = hold.poses[0].pose.free_axis ? 0 : twist.tail<3>().norm();
  if (std::max(slip, spin) > kSamePace) {
    return placed(FailurePlace::kTrajectory, {FailureKind::kNotTracked,
                                              {body.name, attach != nullptr ? attach->link : aim.tool.name},
                                              {{"value", slip}, {"turn_rate", spin}}});
  }

  // What the event does is found in the world as it stands at this instant.
  CellState frozen = cell;
  frozen.freeze(now);
  frozen.clock.reset();
  Outcome<ProvedEvent> outcome = prove_event(request, frozen, step, workspace, deadline, duration);
  auto* proved = std::get_if<ProvedEvent>(&outcome);
  if (proved == nullptr) return outcome;
  const bool is_set = std::holds_alternative<SetStep>(proved->event.action);
  CellState after = cell;
  if (is_set) {
    const std::vector<std::string> joints = cell.joints_of(request.steps[step]);
    after.move_to(joints, proved->after.config(joints));
  } else {
    after.apply(proved->event.action);
  }

  const auto take = [&](const CollisionProof& proof) {
    for (const CollisionProof::Premise& premise : proof.resting) proved->resting.push_back(premise.contact);
    return proof.failure;
  };
  const auto follow = [&](const MoveProblem& problem) {
    const Leg leg{&problem, duration, &goal};
    return take(prove_motion(curve, {&leg, 1}, MotionKind::kTimed, MotionEnd::kFinal, workspace, deadline));
  };
  std::optional<Failure> failure = duration > 0 ? follow(before) : std::nullopt;
  // A gripper keeps no exact time, so its joints must also be free at either end throughout.
  if (!failure && is_set && duration > 0) failure = follow({request, after, step + 1, deadline, /*standing=*/true});
  if (!failure && is_set && duration > 0)
    failure = take(prove_together(before, curve, proved->event, after, workspace, deadline));
  if (failure && (failure->kind == FailureKind::kOffLine || failure->kind == FailureKind::kGoalMissed)) {
    failure->kind = FailureKind::kNotTracked;
    failure->names.insert(failure->names.begin(), body.name);
  }
  if (failure) return placed(FailurePlace::kTrajectory, *failure);
  after.move_to(curve.joint_names(), curve.points().back().positions);
  proved->after = std::move(after);
  return outcome;
}
}  // namespace clearway::detail
