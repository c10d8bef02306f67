#include "planning/src/proof/motion_proof.hpp"

#include <array>

#include "clearway/trajectory/internal/splice.hpp"
#include "planning/src/proof/path_proof.hpp"

namespace clearway::detail {
namespace {
std::optional<Failure> at_time(double time, std::optional<Failure> failure) {
  if (failure) failure->time = time;
  return failure;
}

std::optional<Failure> limit_failure(const MoveProblem& problem, const Trajectory& trajectory, MotionKind kind) {
  if (!problem.leaving.event_end) {
    if (auto failure = problem.start_out_of_limits()) return at_time(trajectory.points().front().time, failure);
  }
  if (kind == MotionKind::kPath) {
    for (const TrajectoryPoint& point : trajectory.points()) {
      if (auto failure = problem.out_of_limits(point.positions)) return at_time(point.time, failure);
    }
    return std::nullopt;
  }
  constexpr std::array kKinds{FailureKind::kPositionLimit, FailureKind::kVelocityLimit, FailureKind::kAccelerationLimit,
                              FailureKind::kJerkLimit};
  const std::optional<LimitBreach> breach = first_limit_breach(problem.group(), trajectory);
  if (!breach) return std::nullopt;
  return at_time(breach->time, Failure{kKinds.at(static_cast<std::size_t>(breach->kind)),
                                       {breach->joint},
                                       {{"value", breach->value}, {"limit", breach->limit}}});
}

/// All that must hold throughout a move, whatever its goal.
std::vector<ConstraintPointer> constraints_of(const MoveProblem& problem, MotionKind kind) {
  std::vector<ConstraintPointer> all = problem.constraints;
  if (const auto& torque = problem.torque) {
    const auto mode = kind == MotionKind::kPath ? TorqueConstraint::Mode::kHolding : TorqueConstraint::Mode::kMoving;
    all.push_back(std::make_shared<TorqueConstraint>(torque->with(mode, torque->limits())));
  }
  if (kind == MotionKind::kPath) return all;
  for (const auto& [link, speed] : problem.speed_limits)
    all.push_back(make_max_speed(problem.group(), {problem.group(), problem.cell.world(), link}, speed));
  return all;
}
}  // namespace

CollisionProof prove_motion(const Trajectory& trajectory, std::span<const Leg> legs, MotionKind kind, MotionEnd end,
                            CollisionWorkspace& workspace, const Deadline& deadline) {
  const MoveProblem& problem = *legs.front().problem;
  const double begin = trajectory.points().front().time;
  CollisionProof proof;
  const auto note = [&proof](std::optional<Failure> failure) {
    if (failure && (!proof.failure || failure->time < proof.failure->time)) proof.failure = std::move(failure);
  };
  Spline curve;
  if (const std::optional<Failure> breach = limit_failure(problem, trajectory, kind)) {
    // Past a breach the curve may be wild, and a contact there would not be the first fault.
    if (const double time = breach->time.value_or(begin); time > begin) {
      curve.set_trajectory(slice(trajectory, begin, time));
      proof = prove_collision_free(problem.query(workspace, deadline), curve, problem.leaving, nullptr);
    }
    note(breach);
  } else {
    deadline.check();
    curve.set_trajectory(trajectory);
    const RestingRules* arriving = end == MotionEnd::kOpen ? nullptr : &legs.back().problem->arriving;
    proof = prove_collision_free(problem.query(workspace, deadline), curve, problem.leaving, arriving);
    double from = begin;
    for (const Leg& leg : legs) {
      const auto miss = leg.goal == nullptr
                            ? std::nullopt
                            : goal_missed(problem.group(), *leg.goal, trajectory.sample(leg.until).positions);
      // A line is measured between the leg's own ends, which means nothing if it ends elsewhere.
      if (leg.goal != nullptr && (leg.goal->is_path() || (leg.goal->is_line() && !miss)))
        note(prove_following(problem.group(), *leg.goal, curve, from, leg.until, leg.follow_times, deadline));
      note(at_time(leg.until, miss));
      for (const ConstraintPointer& constraint : constraints_of(*leg.problem, kind)) {
        note(prove_constraint(*constraint, curve, from, leg.until, deadline));
        // The curve of a single point has no rates, but the point may.
        const Constraint::Value value = constraint->value(trajectory.points().front());
        if (trajectory.points().size() == 1 && !value.holds()) note(at_time(begin, constraint->failure(value)));
      }
      from = leg.until;
    }
  }
  if (auto& failure = proof.failure)
    failure->configuration = values_of(problem.group(), trajectory.sample(failure->time.value_or(begin)).positions);
  return proof;
}

Failure on_path(Failure failure) {
  const double time = std::exchange(failure.time, std::nullopt).value_or(0);
  failure.amounts["waypoint"] = std::floor(time);
  failure.amounts["progress"] = share_between_corners(time);
  return placed(FailurePlace::kPath, std::move(failure));
}
}  // namespace clearway::detail
