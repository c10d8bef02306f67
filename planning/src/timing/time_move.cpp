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
}  // namespace

Outcome<TimedMove> time_move(MotionValidator& validator, const MovePath& path, bool vet,
                             std::optional<GridMotion> grid) {
  const MoveProblem& problem = validator.problem;
  const std::vector<std::string>& names = problem.group().joint_names();
  if (path.clear_table) validator.clear_table = *path.clear_table;
  std::optional<Trajectory> best;
  Failure failure;
  const auto offer = [&](const Trajectory& trajectory) {
    if (best && best->duration() <= trajectory.duration()) return;
    const ResolvedGoal* goal = &problem.goals[path.goal];
    const auto found =
        vet ? validator.try_proof(trajectory, MotionKind::kTimed, MotionEnd::kFinal, goal) : std::nullopt;
    failure = found.value_or(failure);
    if (!found) best = trajectory;
  };
  const auto offer_from_rest = [&](Trajectory trajectory) {
    if (vet) trajectory = within_limits(validator, trajectory);
    offer(path.braking ? joined(path.braking->trajectory, trajectory) : trajectory);
  };
  if (path.line) {
    offer(time_line(validator, *path.line, {}));
  } else if (path.corners.size() == 1) {
    offer_from_rest(through_corners(names, path.corners));
  } else {
    if (!grid) grid = round_corners(validator, GridMotion(path.corners, problem.limits));
    offer_from_rest(grid->trajectory(names));
    // Stopping at every corner follows the path exactly.
    if (!best) offer_from_rest(GridMotion(path.corners, problem.limits).trajectory(names));
    if (path.braking) offer(pass_through(validator, path, nullptr, nullptr));
  }
  if (best) return TimedMove{*best, std::move(grid)};
  return placed(FailurePlace::kPlannedCurve, failure);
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

Trajectory time_line(const MotionValidator& validator, const LinePath& line, const Passing& passing) {
  return within_limits(validator, time_smooth_path(line.path, line.max_rate, validator.problem.limits, passing));
}

Trajectory within_limits(const MotionValidator& validator, const Trajectory& trajectory, std::vector<double>* marks) {
  TorqueLimits torques;
  if (const auto& torque = validator.problem.torque) {
    torques = {torque->limits(), [&](const Config& q, const Config& v, const Config& a) {
                 validator.deadline.check();
                 return torque->torques(q, v, a);
               }};
  }
  std::vector<double> none;
  return slow_down(trajectory, validator.problem.group(), torques, marks != nullptr ? *marks : none,
                   validator.deadline);
}
}  // namespace clearway::detail
