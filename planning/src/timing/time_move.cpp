#include "planning/src/timing/time_move.hpp"

#include <algorithm>

#include "clearway/trajectory/internal/slow_down.hpp"
#include "clearway/trajectory/internal/splice.hpp"
#include "planning/src/timing/shortcut.hpp"

namespace clearway::detail {
namespace {
/// Lets a path begin where a ramp stops. It passes its old start only if it must.
void begin_at(MotionValidator& validator, const Config& stop, Path& corners) {
  if (validator.is_valid(corners[1].data(), stop.data())) {
    corners.front() = stop;
  } else {
    corners.insert(corners.begin(), stop);
  }
}

/// For the problem's limits on links' speeds, and that of any goal.
SpeedShare speed_share(const MoveProblem& problem, const ResolvedGoal* goal) {
  std::vector<std::pair<ToolChain, double>> caps;
  for (const auto& [link, speed] : problem.speed_limits)
    caps.emplace_back(ToolFrame(problem.group(), problem.cell.world(), link).chain(problem.group()), speed);
  if (goal != nullptr && goal->following && std::isfinite(goal->following->speed))
    caps.emplace_back(goal->poses.front().tool.chain(problem.group()), goal->following->speed);
  if (caps.empty()) return {};
  return [caps](const TrajectoryPoint& state) {
    double share = 0;
    for (const auto& [chain, speed] : caps)
      share = std::max(share, norm(chain.velocity(state.positions.data(), state.velocities.data())) / speed);
    return share;
  };
}

/// The rates along a path that move its tool most nearly as a state does.
void match_entry(const ToolChain& chain, const TrajectoryPoint& path, const TrajectoryPoint& state, PathEnds& ends) {
  constexpr double kLever = 0.05;  // Metres that count for as much as a radian.
  Jacobian jacobian;
  chain.pose(state.positions.data(), jacobian);
  jacobian.bottomRows<3>() *= kLever;
  const Eigen::Matrix<double, 6, 1> heading = jacobian.lazyProduct(path.velocities);
  const auto along = [&](const Config& rates) {
    return heading.dot(jacobian.lazyProduct(rates)) / std::max(heading.squaredNorm(), 1e-30);
  };
  ends.rate = std::max(along(state.velocities), 0.0);
  ends.acceleration = along(state.accelerations - ends.rate * ends.rate * path.accelerations);
}
}  // namespace

Path MovePath::configurations() const {
  Path all = corners;
  if (!followed) return all;
  for (auto knot = followed->path.points().begin() + 1; knot != followed->path.points().end(); ++knot)
    all.push_back(knot->positions);
  return all;
}

Outcome<TimedMove> time_move(MotionValidator& validator, const MovePath& path, bool vet,
                             std::optional<GridMotion> grid) {
  const MoveProblem& problem = validator.problem;
  const std::vector<std::string>& names = problem.group().joint_names();
  const ResolvedGoal& goal = problem.goals[path.followed ? path.followed->goal : path.goal];
  if (path.clear_table) validator.clear_table = *path.clear_table;
  std::optional<TimedMove> best;
  Failure failure;
  const auto offer = [&](const Trajectory& free) {
    TimedMove timed{free, std::nullopt};
    if (const auto& followed = path.followed) {
      timed.trajectory = free.points().size() == 1 ? followed->timed : joined(free, followed->timed);
      if (goal.is_path()) timed.follow_times = {free.duration(), timed.trajectory.duration()};
    }
    if (best && best->trajectory.duration() <= timed.trajectory.duration()) return;
    const auto found =
        vet ? validator.try_proof(timed.trajectory, MotionKind::kTimed, MotionEnd::kFinal, &goal, timed.follow_times)
            : std::nullopt;
    failure = found.value_or(failure);
    if (!found) best = std::move(timed);
  };
  const auto offer_from_rest = [&](Trajectory trajectory) {
    if (vet) trajectory = within_limits(validator, trajectory);
    offer(path.braking ? joined(path.braking->trajectory, trajectory) : trajectory);
  };
  if (path.corners.size() == 1) {
    offer_from_rest(through_corners(names, path.corners));
  } else {
    if (!grid) grid = round_corners(validator, GridMotion(path.corners, problem.limits));
    offer_from_rest(grid->trajectory(names));
    // Stopping at every corner follows the path exactly.
    if (!best) offer_from_rest(GridMotion(path.corners, problem.limits).trajectory(names));
    if (path.braking) offer(pass_through(validator, path, nullptr, nullptr));
  }
  if (!best) return placed(FailurePlace::kPlannedCurve, failure);
  best->grid = std::move(grid);
  return std::move(*best);
}

Trajectory pass_through(MotionValidator& validator, const MovePath& path, const TrajectoryPoint* first,
                        const TrajectoryPoint* last) {
  const MoveProblem& problem = validator.problem;
  if (path.clear_table) validator.clear_table = *path.clear_table;
  Path corners = path.corners;
  Config acceleration = Config::Zero(problem.start.size());
  for (const TrajectoryPoint* state : {first, last}) {
    if (state != nullptr) acceleration = acceleration.cwiseMax(state->accelerations.cwiseAbs());
  }
  const Grid grid = path.braking ? path.braking->grid : Grid(corners, problem.limits, acceleration);
  std::optional<EntryRamp> in = path.braking ? std::optional(path.braking->ramp) : std::nullopt;
  std::optional<EntryRamp> out;
  if (first != nullptr) begin_at(validator, in.emplace(grid, *first, true).samples.back(), corners);
  if (last != nullptr) {
    const TrajectoryPoint backwards{0, last->positions, -last->velocities, last->accelerations};
    std::ranges::reverse(corners);
    begin_at(validator, out.emplace(grid, backwards, true).samples.back(), corners);
    std::ranges::reverse(corners);
  }
  return round_corners(validator, {grid, problem.limits, corners, in ? &*in : nullptr, out ? &*out : nullptr})
      .trajectory(problem.group().joint_names());
}

TimedPath time_followed(const MotionValidator& validator, const FollowedPath& followed, bool pass_start,
                        bool pass_end) {
  const MoveProblem& problem = validator.problem;
  const ResolvedGoal& goal = problem.goals[followed.goal];
  PathEnds ends{pass_start, pass_end};
  if (const auto& entry = followed.entry)
    match_entry(goal.poses.front().tool.chain(problem.group()), followed.path.points().front(), *entry, ends);
  TimedPath timed =
      time_smooth_path(followed.path, problem.limits, speed_share(problem, &goal), ends, validator.deadline);
  if (const auto& entry = followed.entry) return {taking_over(timed.trajectory, *entry, followed.takeover), timed.s};
  std::vector<double> times;
  for (const TrajectoryPoint& point : timed.trajectory.points()) times.push_back(point.time);
  TimedPath slowed{within_limits(validator, timed.trajectory, &times), {}};
  for (const TrajectoryPoint& point : slowed.trajectory.points())
    slowed.s.push_back(timed.s[std::lower_bound(times.begin(), times.end() - 1, point.time) - times.begin()]);
  return slowed;
}

Trajectory within_limits(const MotionValidator& validator, const Trajectory& trajectory, std::vector<double>* marks) {
  TorqueLimits torques;
  if (const auto& torque = validator.problem.torque) {
    torques = {torque->limits(),
               [&](const Config& q, const Config& v, const Config& a) {
                 validator.deadline.check();
                 return torque->torques(q, v, a);
               },
               torque->damping()};
  }
  std::vector<double> none;
  return slow_down(trajectory, validator.problem.group(), torques, speed_share(validator.problem, nullptr),
                   marks != nullptr ? *marks : none, validator.deadline);
}
}  // namespace clearway::detail
