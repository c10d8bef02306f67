// Planner::check and check_task: the proof of motions from any source, and what is measured beside it.
#include <algorithm>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/random.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/planning/internal/given_state.hpp"
#include "clearway/planning/planner.hpp"
#include "clearway/trajectory/internal/splice.hpp"
#include "planning/src/proof/proof.hpp"

namespace clearway {
namespace detail {
namespace {
struct SeenMotion {
  MoveProblem problem;
  Trajectory trajectory;
  std::vector<CollisionProof::Premise> resting;
  double begins;
};

void lower_clearances(const SeenMotion& motion, const Deadline& deadline, CheckResult& result) {
  ContactTable table = table_of(*motion.problem.world);
  for (const CollisionProof::Premise& premise : motion.resting) table.set(premise.pair, {PairRule::kAllowed});
  CollisionWorkspace workspace;
  Spline curve;
  curve.set_trajectory(motion.trajectory);
  for (const PairKind kind : {PairKind::kObstacle, PairKind::kSelf}) {
    std::optional<TimedProximity> here = clearance({motion.problem.query(workspace, deadline), table}, kind, curve);
    if (here) here->time += motion.begins;
    auto& least = kind == PairKind::kSelf ? result.self_clearance : result.obstacle_clearance;
    least = nearer(least, here);
  }
  result.clearance = nearer(result.obstacle_clearance, result.self_clearance);
}

/// Raises each joint's peak to its worst torque in samples of a trajectory, for the model as it is and for seeded
/// draws of it with masses off by up to `mass_error`.
void raise_peaks(const SeenMotion& motion, const CheckOptions& options, const Deadline& deadline,
                 std::vector<TorquePeak>& peaks) {
  constexpr int kDraws = 100;
  const auto& [problem, trajectory, resting, begins] = motion;
  const JointGroup& group = problem.group();
  const Robot& robot = group.robot();
  std::vector<std::size_t> places;
  for (Eigen::Index j = 0; j < group.size(); ++j) {
    const Joint& joint = robot.joints()[robot.joint_index(group.joint_names()[j])];
    places.push_back(std::ranges::find(peaks, joint.name, &TorquePeak::joint) - peaks.begin());
    const double limit =
        problem.torque ? problem.torque->limits()[j] + problem.torque->friction()[j] : joint.effort.value_or(0);
    if (places.back() == peaks.size())
      peaks.push_back({.joint = joint.name, .limit = std::isnormal(limit) ? std::optional(limit) : std::nullopt});
  }
  std::vector<TrajectoryPoint> states = trajectory.points();
  const double step = std::max(1e-3, trajectory.duration() / 5000);
  for (int i = 0; i * step < trajectory.duration(); ++i) states.push_back(trajectory.sample(i * step));
  const double error = options.mass_error.value_or(0);
  Random random(options.seed);
  std::vector<double> factors(robot.links().size(), 1);
  for (int draw = 0; draw <= (error > 0 ? kDraws : 0); ++draw) {
    const TorqueConstraint model(group, problem.cell.world(), {}, factors);
    for (const TrajectoryPoint& now : states) {
      deadline.check();
      const Config torques =
          model.torques(now.positions, now.velocities, now.accelerations).cwiseAbs() + model.friction();
      for (Eigen::Index j = 0; j < torques.size(); ++j) {
        TorquePeak& peak = peaks[places[j]];
        if (torques[j] > peak.torque) peak = {peak.joint, torques[j], begins + now.time, peak.limit};
      }
    }
    for (double& factor : factors) factor = random.uniform(1 - error, 1 + error);
  }
}

CheckResult check_as_asked(const Request& request, const std::vector<Segment>& segments, const CheckOptions& options) {
  require_timeout(options.timeout);
  if (const double error = options.mass_error.value_or(0); !(error >= 0 && error <= 1))
    throw InputError("the mass error is " + number(error) + ", but must be from 0 to 1; 0.1 means 10%");
  return detail::check(request, segments, options, {options.timeout, options.cancel});
}

/// What is left of a trajectory at a time, and up to 2 ms before it: rounding would show as jerk in a shorter piece.
Trajectory from_time(const Trajectory& trajectory, double time) {
  constexpr double kLatest = 1e8;
  if (!(time >= 0)) throw InputError("the time to check from is " + number(time) + ", but must be 0 or more seconds");
  const std::vector<TrajectoryPoint>& points = trajectory.points();
  // A robot that is at rest at an end stands there, while obstacles may move.
  if (time > trajectory.duration() && time <= kLatest && !is_moving(points.back()))
    return {trajectory.joint_names(), {at_rest(points.back().positions, time)}};
  if (time < points.front().time && !is_moving(points.front())) {
    std::vector<TrajectoryPoint> waiting{at_rest(points.front().positions, time)};
    waiting.insert(waiting.end(), points.begin(), points.end());
    return {trajectory.joint_names(), std::move(waiting)};
  }
  const auto next = std::ranges::lower_bound(points, time, {}, &TrajectoryPoint::time);
  if (next != points.begin() && next != points.end() && next->time != time)
    time = std::max(std::prev(next)->time, std::min(time, next->time - 2e-3));
  return slice(trajectory, time, trajectory.duration());
}
}  // namespace

CheckResult check(const Request& request, const std::vector<Segment>& segments, const CheckOptions& options,
                  const Deadline& deadline) {
  std::vector<SeenMotion> motions;
  const auto see = [&](const MoveProblem& problem, const Trajectory& trajectory, const CollisionProof& proof,
                       double begins) {
    motions.push_back({problem, trajectory, proof.resting, begins});
  };
  std::optional<CheckResult> verdict;
  try {
    require_valid_steps(request, deadline);
    CheckResult measured = verdict.emplace(prove(request, segments, deadline, see));
    for (const SeenMotion& motion : motions) {
      if (options.mass_error) raise_peaks(motion, options, deadline, measured.torques);
      if (measured) lower_clearances(motion, deadline, measured);
    }
    return measured;
  } catch (const Interrupted&) {
    // A verdict stands without its clearances, but not without torques that were asked for.
    return verdict && !options.mass_error ? *verdict : failed(CheckResult{}, out_of_time(deadline));
  }
}
}  // namespace detail

CheckResult Planner::check(const World& world, const Trajectory& trajectory, const CheckOptions& options) const {
  const Trajectory rest = detail::from_time(detail::in_group_order(group(), trajectory), options.from_time);
  detail::require_checkable(rest.points().front().positions, group(), "the trajectory");
  return detail::check_as_asked({model_,
                                 world,
                                 rest.points().front(),
                                 {MoveStep{}},
                                 detail::CommonConstraints(options),
                                 false,
                                 detail::Claim::kAnyEnds},
                                {Motion{rest}}, options);
}

CheckResult Planner::check(const World& world, const Trajectory& trajectory, ConfigView start,
                           const std::vector<Goal>& goals, const CheckOptions& options) const {
  return check(world, Motion{trajectory}, start, goals, options);
}

CheckResult Planner::check(const World& world, const Motion& motion, ConfigView start, const std::vector<Goal>& goals,
                           const CheckOptions& options) const {
  const TrajectoryPoint state = detail::start_state(group(), start, options.start_velocity, options.start_acceleration);
  return detail::check_as_asked({model_, world, state, {MoveStep{goals}}, detail::CommonConstraints(options), false},
                                {motion}, options);
}

CheckResult Planner::check_task(const World& world, const std::vector<Segment>& segments, ConfigView start,
                                const std::vector<TaskStep>& task, const CheckOptions& options) const {
  const TrajectoryPoint state = detail::start_state(group(), start, options.start_velocity, options.start_acceleration);
  return detail::check_as_asked({model_, world, state, task, detail::CommonConstraints(options), true}, segments,
                                options);
}
}  // namespace clearway
