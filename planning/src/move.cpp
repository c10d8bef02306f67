#include "planning/src/move.hpp"

#include <utility>

#include "clearway/core/internal/text.hpp"
#include "clearway/trajectory/internal/splice.hpp"
#include "planning/src/search/path_search.hpp"
#include "planning/src/timing/shortcut.hpp"

namespace clearway::detail {
namespace {
std::optional<Failure> rate_failure(const Problem& problem, const char* kind, const Config& rates,
                                    const Config& limits) {
  for (Eigen::Index j = 0; j < rates.size(); ++j) {
    if (const auto excess =
            describe_excess(problem.group.joint_names()[j], rates[j], -limits[j], limits[j], 1e-9 * limits[j]))
      return Failure{Status::kStartOutOfLimits, std::string("the start ").append(kind).append(" has ") + *excess};
  }
  return std::nullopt;
}

/// A proved path with a straight motion out of the rests at each end.
std::optional<Failure> find_path_between_rests(Move& move, const PlanOptions& options, const Budget& budget,
                                               Path& path) {
  Problem& problem = *move.problem;
  const Config from = move.braking ? move.braking->lead.samples.back() : problem.start;
  path = {from};
  if (from == move.end) return std::nullopt;
  const std::optional<Config> first = step_clear(problem, from, move.rules.leaving);
  if (!first) {
    return Failure{Status::kStartInCollision,
                   "the start " + problem.describe_contacts(from) + ", and no short motion was found that gets clear"};
  }
  const std::optional<Config> last = step_clear(problem, move.end, move.rules.arriving);
  if (!last) {
    return Failure{Status::kGoalInCollision,
                   "the goal " + problem.describe_contacts(move.end) +
                       ", and no short motion was found that gets there; try a straight move"};
  }
  Config start = std::exchange(problem.start, *first);
  problem.take_in(*first);
  GoalSampler ends(problem, *last);
  const std::optional<Found> found = find_path(options.planner, problem, ends, budget);
  std::optional<Failure> failure = found ? std::nullopt : std::optional(no_path(problem, *last, options.timeout));
  problem.start = std::move(start);
  if (!found) return failure;
  path.insert(path.end(), found->path.begin(), found->path.end());
  path.push_back(move.end);
  path.erase(std::unique(path.begin(), path.end()), path.end());
  return std::nullopt;
}

/// Lets a path begin where a lead stops. It passes its old start only if it must.
void begin_at(Problem& problem, const Config& stop, Path& corners) {
  if (problem.is_clear(corners[1].data(), stop.data())) {
    corners.front() = stop;
  } else {
    corners.insert(corners.begin(), stop);
  }
}

Trajectory pass_along(Move& move, Path corners, const TrajectoryPoint* first, const TrajectoryPoint* last) {
  Problem& problem = *move.problem;
  Config acceleration = Config::Zero(move.end.size());
  for (const TrajectoryPoint* state : {first, last}) {
    if (state != nullptr) acceleration = acceleration.cwiseMax(state->accelerations.cwiseAbs());
  }
  const Grid grid = move.braking ? move.braking->grid : Grid(corners, problem.limits, acceleration);
  std::optional<EntryRamp> in = move.braking ? std::optional(move.braking->lead) : std::nullopt;
  std::optional<EntryRamp> out;
  if (first != nullptr) begin_at(problem, in.emplace(grid, *first, true).samples.back(), corners);
  if (last != nullptr) {
    const TrajectoryPoint backwards{0, last->positions, -last->velocities, last->accelerations};
    std::ranges::reverse(corners);
    begin_at(problem, out.emplace(grid, backwards, true).samples.back(), corners);
    std::ranges::reverse(corners);
  }
  return flowing(problem, {grid, problem.limits, corners, in ? &*in : nullptr, out ? &*out : nullptr})
      .trajectory(problem.group.joint_names());
}
}  // namespace

std::optional<Failure> find_braking(Move& move, const TrajectoryPoint& state) {
  constexpr int kSwerves = 1200;
  Problem& problem = *move.problem;
  if (auto failure = rate_failure(problem, "velocity", state.velocities, problem.limits.velocity)) return failure;
  if (auto failure = rate_failure(problem, "acceleration", state.accelerations, problem.limits.acceleration))
    return failure;
  EndRules rules{move.rules.leaving, {}};
  rules.leaving.may_stay = true;
  std::string first_try;
  for (int i = 0; i < kSwerves; ++i) {
    // Straight first; then each joint as hard as it can; then swerves. A limit on torque may call for less than full
    // force.
    const int forces = problem.conditions.loads() ? 6 : 1;
    const int way = i / forces;
    JointLimits limits = problem.limits;
    limits.acceleration *= std::pow(0.6, i % forces);
    const Grid grid({state.positions, state.positions.array() + 1}, limits, state.accelerations.cwiseAbs());
    const double to_stop = state.velocities.cwiseAbs().cwiseQuotient(grid.change).maxCoeff() * grid.step;
    const double strength = way % 4 < 2 ? 1 : problem.random.uniform();
    const Config push =
        strength * Config::NullaryExpr(state.positions.size(), [&problem] { return problem.random.uniform(-1, 1); });
    EntryRamp lead(grid, state, way % 2 == 0, push,
                   way < 2 ? 0 : 1 + problem.random.below(2 + static_cast<int>(std::min(2 * to_stop, 1e4))));
    Trajectory trajectory =
        GridMotion(grid, limits, {lead.samples.back()}, &lead, nullptr).trajectory(problem.group.joint_names());
    const auto fault = first_fault(problem, trajectory, rules);
    if (!fault) {
      move.braking = Braking{grid, std::move(lead), std::move(trajectory)};
      return std::nullopt;
    }
    if (i == 0) first_try = fault->message;
  }
  return Failure{Status::kCannotStop,
                 "no way was found to brake or swerve from the start's velocity; braking straight, " + first_try};
}

std::optional<Failure> plan_move(Move& move, const PlanOptions& options, const Budget& budget) {
  Problem& problem = *move.problem;
  Path path;
  std::optional<CheckResult> fault;
  // Returns whether it is proved, or need not be.
  const auto offer = [&](Trajectory trajectory) {
    if (move.trajectory && move.trajectory->duration() <= trajectory.duration()) return true;
    fault = first_fault(problem, trajectory, {move.leg(trajectory.duration())}, move.rules);
    if (fault) return false;
    move.trajectory = std::move(trajectory);
    move.path = path;
    return true;
  };
  const auto from_rest = [&](const Trajectory& rest) {
    return move.braking ? joined(move.braking->trajectory, rest) : rest;
  };
  const std::vector<std::string>& names = problem.group.joint_names();
  if (move.line) {
    for (const TrajectoryPoint& knot : move.line->path.points()) path.push_back(knot.positions);
    offer(time_line(problem, *move.line, {}));
  } else if (auto failure = find_path_between_rests(move, options, budget, path)) {
    return failure;
  } else if (path.size() == 1) {
    offer(from_rest(through_corners(names, path)));
  } else {
    // Stopping at every corner follows the proved path exactly.
    if (!offer(from_rest(within_limits(problem, time_path(problem, path).trajectory(names)))))
      offer(from_rest(within_limits(problem, GridMotion(path, problem.limits).trajectory(names))));
    if (move.braking) offer(pass_along(move, path, nullptr, nullptr));
  }
  if (move.trajectory || !fault) return std::nullopt;
  return Failure{Status::kNotProved, "a path was found, but its timed curve could not be proved: " + fault->message};
}

Trajectory pass_through(Move& move, const TrajectoryPoint* first, const TrajectoryPoint* last) {
  return pass_along(move, move.path, first, last);
}
}  // namespace clearway::detail
