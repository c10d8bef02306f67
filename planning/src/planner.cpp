#include "clearway/planning/planner.hpp"

#include <algorithm>

#include "clearway/core/error.hpp"
#include "core/src/text.hpp"
#include "planning/src/quicken.hpp"
#include "planning/src/search.hpp"
#include "planning/src/shorten.hpp"

namespace clearway {
namespace detail {
namespace {
constexpr int kFirstIkRounds = 2;

void require_valid(const PlanOptions& options) {
  if (!(options.timeout > 0))
    throw InputError("the timeout is " + number(options.timeout) + ", but must be above 0 seconds");
  if (!(options.refine >= 0) || !std::isfinite(options.refine)) {
    throw InputError("the time to refine is " + number(options.refine) + ", but must be 0 or more seconds");
  }
  static const std::vector<std::string> names = planner_names();
  if (std::ranges::count(names, options.planner) == 0) {
    throw InputError("there is no planner " + quote(options.planner) + did_you_mean(options.planner, names) +
                     " The planners are " + quote_all(names));
  }
}

template <class Result>
Result failed(Result result, const Failure& failure, const Budget& budget) {
  result.status = budget.cancelled() ? Status::kCancelled : failure.status;
  result.message = budget.cancelled() ? "the request was cancelled" : failure.message;
  return result;
}

std::optional<Found> find_path(Problem& problem, GoalSet& goals, const PlanOptions& options, const Budget& budget) {
  if (goals.ends().front().q == problem.start) return Found{{problem.start}, 0};
  auto found = options.planner.starts_with("ompl:") ? ompl_search(options.planner, problem, goals, budget)
                                                    : rrt_connect(problem, goals, budget);
  if (found) shorten(problem, found->path);
  return found;
}

Failure timed_out(const Problem& problem, const GoalSet& goals, double timeout) {
  std::string message = "no path was found in " + number(timeout) + " s, though the start and the goal are free";
  CollisionWorkspace workspace;
  if (const auto contact = problem.checker.first_contact(problem.start, goals.ends().front().q, workspace)) {
    message += "; " + number(100 * contact->time, 3) + "% of the way along, the direct motion " +
               describe(*contact, problem.margin);
  }
  return {Status::kTimeout, message};
}

/// The proof of what is returned. It looks only at the points, as a controller will.
std::optional<Trajectory> proved_trajectory(Problem& problem, const GridMotion& motion) {
  Trajectory trajectory = motion.trajectory(problem.group.joint_names());
  Spline curve;
  curve.set_trajectory(trajectory);
  if (first_limit_breach(problem.group, trajectory) || !problem.probe.proves(curve)) return std::nullopt;
  return trajectory;
}

/// Tries other paths, and works on the quickest motion so far, until the time is up.
void refine(Problem& problem, GoalSet& goals, const PlanOptions& options, GridMotion best, Found& found,
            Trajectory& trajectory) {
  const Budget budget(options.refine, options.cancel);
  Found source = found;
  while (!budget.spent()) {
    goals.find_more();
    if (auto other = find_path(problem, goals, options, budget)) {
      GridMotion motion = time_path(problem, other->path);
      if (motion.duration() < best.duration()) {
        best = std::move(motion);
        source = std::move(*other);
      }
    }
    quicken(problem, best, 50);
    if (best.duration() >= trajectory.duration() - 1e-9) continue;
    if (auto proved = proved_trajectory(problem, best)) {
      trajectory = std::move(*proved);
      found = source;
    }
  }
}

std::optional<Trajectory> time_and_prove(Problem& problem, GoalSet& goals, const PlanOptions& options, Found& found) {
  if (found.path.size() == 1) {
    const Config zero = Config::Zero(problem.start.size());
    return Trajectory(problem.group.joint_names(), {{0, problem.start, zero, zero}});
  }
  GridMotion motion = time_path(problem, found.path);
  std::optional<Trajectory> trajectory = proved_trajectory(problem, motion);
  // Stopping at every corner follows the proved path exactly.
  if (!trajectory) trajectory = proved_trajectory(problem, motion = GridMotion(found.path, problem.limits));
  if (trajectory && options.refine > 0) refine(problem, goals, options, std::move(motion), found, *trajectory);
  return trajectory;
}
}  // namespace
}  // namespace detail

std::vector<std::string> planner_names() {
  std::vector<std::string> names = detail::ompl_planner_names();
  names.insert(names.begin(), PlanOptions().planner);
  return names;
}

PlanResult Planner::plan(const World& world, ConfigView start, const Goal& goal, const PlanOptions& options) const {
  return plan(world, start, std::vector{goal}, options);
}

PlanResult Planner::plan(const World& world, ConfigView start, const std::vector<Goal>& goals,
                         const PlanOptions& options) const {
  const auto began = detail::Clock::now();
  detail::require_valid(options);
  if (group().size() == 0) throw InputError("the group has no movable joint, so there is nothing to plan");
  const detail::Budget budget(options.timeout, options.cancel);
  PlanResult result{.joint_names = group().joint_names()};
  const auto fail = [&](const detail::Failure& failure) {
    result.stats.total_us = detail::microseconds_since(began);
    if (result.stats.path_us == 0) result.stats.path_us = result.stats.total_us;
    return detail::failed(result, failure, budget);
  };
  detail::Problem problem(model_, world, start, options.seed);
  result.stats.prepare_us = detail::microseconds_since(began);

  detail::GoalSet ends(problem, goals);
  if (const auto failure = problem.start_failure()) return fail(*failure);
  if (const auto failure = ends.find_first(detail::kFirstIkRounds, budget)) return fail(*failure);
  std::optional<detail::Found> found = detail::find_path(problem, ends, options, budget);
  if (budget.cancelled()) return fail({Status::kCancelled, ""});
  if (!found) return fail(detail::timed_out(problem, ends, options.timeout));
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
  if (const auto miss = detail::miss_of(group(), goals[result.goal_index], problem.start, last)) {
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
  detail::require_valid(options);
  const detail::Budget budget(options.timeout, options.cancel);
  detail::Problem problem(model_, world, start, options.seed);
  problem.limits = group().limits();
  detail::GoalSet ends(problem, goals);
  if (const auto failure = ends.find_first(kRounds, budget)) return detail::failed(IkResult{}, *failure, budget);
  IkResult result{.status = Status::kSuccess};
  for (const detail::GoalSet::End& end : ends.ends()) result.solutions.push_back(end.q);
  std::ranges::stable_sort(result.solutions, {},
                           [&problem](const Config& q) { return (q - problem.start).squaredNorm(); });
  return result;
}
}  // namespace clearway
