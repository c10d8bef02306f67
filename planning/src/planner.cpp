#include "clearway/planning/planner.hpp"

#include <algorithm>

#include "clearway/trajectory/internal/splice.hpp"
#include "planning/src/proof/motion_proof.hpp"
#include "planning/src/request.hpp"
#include "planning/src/search/path_search.hpp"
#include "planning/src/snapshot.hpp"
#include "planning/src/timing/shortcut.hpp"

namespace clearway {
namespace detail {
namespace {
constexpr int kFirstIkRounds = 2;

/// The proof of what is returned. It looks only at the points, as a controller will.
std::optional<Trajectory> proved_trajectory(Problem& problem, const GridMotion& motion) {
  Trajectory trajectory = motion.trajectory(problem.group.joint_names());
  if (problem.conditions.any()) {
    trajectory = within_limits(problem, trajectory);
    if (first_fault(problem, trajectory)) return std::nullopt;
    return trajectory;
  }
  Spline curve;
  curve.set_trajectory(trajectory);
  if (first_limit_breach(problem.group, trajectory) || !problem.probe.proves_unwrapped(curve)) return std::nullopt;
  return trajectory;
}

/// Tries other paths, and works on the quickest motion so far, until the time is up.
void refine(Problem& problem, GoalSampler& goals, const PlanOptions& options, GridMotion best, Found& found,
            Trajectory& trajectory) {
  const Budget budget(options.refine, options.cancel);
  Found source = found;
  double tried = best.duration();
  while (!budget.spent()) {
    goals.find_more();
    if (auto other = find_path(options.planner, problem, goals, budget)) {
      GridMotion motion = time_path(problem, other->path);
      if (motion.duration() < best.duration()) {
        best = std::move(motion);
        source = std::move(*other);
      }
    }
    quicken(problem, best, 50);
    if (best.duration() >= tried - 1e-9) continue;
    tried = best.duration();
    if (auto proved = proved_trajectory(problem, best); proved && proved->duration() < trajectory.duration()) {
      trajectory = std::move(*proved);
      found = source;
    }
  }
}

std::optional<Trajectory> time_and_prove(Problem& problem, GoalSampler& goals, const PlanOptions& options,
                                         Found& found) {
  if (found.path.size() == 1) return through_corners(problem.group.joint_names(), found.path);
  GridMotion motion = time_path(problem, found.path);
  std::optional<Trajectory> trajectory = proved_trajectory(problem, motion);
  // Stopping at every corner follows the proved path exactly.
  if (!trajectory) trajectory = proved_trajectory(problem, motion = GridMotion(found.path, problem.limits));
  if (trajectory && options.refine > 0) refine(problem, goals, options, std::move(motion), found, *trajectory);
  return trajectory;
}
}  // namespace
}  // namespace detail

PlanResult Planner::plan(const World& world, ConfigView start, const Goal& goal, const PlanOptions& options) const {
  return plan(world, start, std::vector{goal}, options);
}

PlanResult Planner::plan(const World& world, ConfigView start, const std::vector<Goal>& goals,
                         const PlanOptions& options) const {
  const auto began = detail::Clock::now();
  detail::require_valid(group(), options);
  const TrajectoryPoint state = detail::start_state(group(), start, options.start_velocity, options.start_acceleration);
  const std::vector<detail::ResolvedGoal> targets = detail::resolve_goals(group(), world, goals, state.positions);
  if (detail::is_moving(state) || detail::has_line(goals))
    return detail::plan_as_task(model_, world, state, goals, options);
  const detail::Budget budget(options.timeout, options.cancel);
  PlanResult result{.joint_names = group().joint_names()};
  const auto fail = [&](const detail::Failure& failure) {
    result.stats.total_us = detail::microseconds_since(began);
    if (result.stats.path_us == 0) result.stats.path_us = result.stats.total_us;
    result.snapshot =
        std::make_shared<detail::Snapshot>(detail::Snapshot{world, detail::values_of(group(), start), failure.at});
    return detail::failed(result, failure, budget);
  };
  detail::Problem problem(model_, world, start, options.seed, options.constraints);
  result.stats.prepare_us = detail::microseconds_since(began);

  if (const auto failure = problem.start_failure()) return fail(*failure);
  if (!problem.probe.is_free(problem.start.data())) return detail::plan_as_task(model_, world, state, goals, options);
  detail::GoalSampler ends(problem, targets);
  if (const auto failure = ends.find_first(detail::kFirstIkRounds, budget)) return fail(*failure);
  std::optional<detail::Found> found = detail::find_path(options.planner, problem, ends, budget);
  if (budget.cancelled()) return fail({Status::kCancelled, ""});
  if (!found) return fail(detail::no_path(problem, ends.ends().front().q, options.timeout));
  result.stats.path_us = detail::microseconds_since(began);

  if (!options.path_only) {
    result.trajectory = detail::time_and_prove(problem, ends, options, *found);
    if (!result.trajectory) {
      return fail({Status::kNotProved,
                   "a path was found, but it passes so close to contact or a limit that its timed curve could not be "
                   "proved; try a margin or another seed"});
    }
    result.stats.duration = result.trajectory->duration();
  }
  result.goal_index = ends.ends()[found->end].goal;
  const Config& last = result.trajectory ? result.trajectory->points().back().positions : found->path.back();
  if (const auto miss = detail::miss_of(group(), targets[result.goal_index], last)) {
    result.trajectory.reset();
    return fail({Status::kNotProved, "the motion that was found ends with " + *miss + " from the goal"});
  }
  result.status = Status::kSuccess;
  result.stats.path_length = detail::length_of(found->path);
  result.path = std::move(found->path);
  result.stats.total_us = detail::microseconds_since(began);
  return result;
}

IkResult Planner::solve_ik(const World& world, ConfigView start, const std::vector<Goal>& goals,
                           const PlanOptions& options) const {
  constexpr int kRounds = 16;
  detail::require_valid(group(), options);
  const detail::Budget budget(options.timeout, options.cancel);
  detail::Problem problem(model_, world, start, options.seed, options.constraints);
  problem.limits = group().limits();
  const std::vector<detail::ResolvedGoal> targets = detail::resolve_goals(group(), world, goals, problem.start);
  detail::GoalSampler ends(problem, targets);
  if (const auto failure = ends.find_first(kRounds, budget)) return detail::failed(IkResult{}, *failure, budget);
  IkResult result{.status = Status::kSuccess};
  for (const detail::GoalSampler::End& end : ends.ends()) result.solutions.push_back(end.q);
  std::ranges::stable_sort(result.solutions, {},
                           [&problem](const Config& q) { return (q - problem.start).squaredNorm(); });
  return result;
}
}  // namespace clearway
