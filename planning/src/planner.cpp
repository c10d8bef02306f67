#include "clearway/planning/planner.hpp"

#include <algorithm>

#include "clearway/collision/internal/fit_hulls.hpp"
#include "clearway/core/error.hpp"
#include "clearway/planning/internal/given_state.hpp"
#include "planning/src/pipeline.hpp"

namespace clearway {
namespace detail {
namespace {
PlanResult plan(const CollisionModel& model, const World& world, ConfigView start, std::vector<TaskStep> steps,
                bool is_task, const PlanOptions& options) {
  const auto began = Clock::now();
  const Deadline deadline(options.timeout, options.cancel);
  const JointGroup& group = model.group();
  require_valid_options(group, options);
  const auto is_followed = [](const Goal& goal) {
    return std::holds_alternative<LinearGoal>(goal) || std::holds_alternative<PathGoal>(goal);
  };
  if (options.path_only && (is_task || std::ranges::any_of(std::get<MoveStep>(steps.front()).goals, is_followed)))
    throw InputError("a task, a tool path or a straight move cannot be planned as a path alone; plan it with timing");
  const Request request(model, world, start_state(group, start, options.start_velocity, options.start_acceleration),
                        std::move(steps), CommonConstraints(options), is_task,
                        options.path_only ? Claim::kPath : Claim::kTrajectory);
  PlanResult result{.joint_names = group.joint_names()};
  std::optional<Failure> failure;
  try {
    require_valid_steps(request, deadline);
    (void)request.cell.prepare(model, deadline);
    result.stats.prepare_us = microseconds_since(began);
    PlannedTask task;
    failure = run_pipeline(request, options, deadline, result, task, began);
  } catch (const Interrupted&) {
    failure = out_of_time(deadline);
  }
  result.stats.total_us = microseconds_since(began);
  if (!failure) return result;
  if (deadline.cancelled()) failure = out_of_time(deadline);
  result.stats.path_us = result.stats.total_us;
  result.failed_step = failure->step;
  return failed(std::move(result), std::move(*failure), request.titles);
}
}  // namespace
}  // namespace detail

Planner::Planner(JointGroup group) : model_(std::move(group)) { detail::fit_all_hulls(model_.group().robot()); }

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
  return detail::plan(model_, world, start, {MoveStep{goals}}, false, options);
}

PlanResult Planner::plan_task(const World& world, ConfigView start, const std::vector<TaskStep>& task,
                              const PlanOptions& options) const {
  return detail::plan(model_, world, start, task, true, options);
}

IkResult Planner::solve_ik(const World& world, ConfigView start, const std::vector<Goal>& goals,
                           const PlanOptions& options) const {
  constexpr int kRounds = 16;  // More find more solutions, later.
  detail::require_valid_options(group(), options);
  const detail::Deadline deadline(options.timeout, options.cancel);
  const World now = world.at(0);
  const detail::Request request(model_, now, detail::start_state(group(), start, {}, {}), {MoveStep{goals}},
                                detail::CommonConstraints(options), false);
  try {
    detail::MoveProblem problem(request, request.cell, 0, deadline);
    problem.limits = group().limits();
    detail::MotionValidator validator(std::move(problem), options.seed, deadline, options.clearance);
    std::vector<std::size_t> all(goals.size());
    std::iota(all.begin(), all.end(), 0);
    detail::GoalSampler ends(validator, validator.problem.goals, all, options.posture, options.seed);
    if (const auto failure = ends.find_first(kRounds, std::numeric_limits<int>::max()))
      return detail::failed(IkResult{}, *failure);
    IkResult result{.status = Status::kSuccess};
    for (const detail::GoalSampler::End& end : ends.ends()) result.solutions.push_back(end.q);
    std::ranges::stable_sort(result.solutions, {}, [&start](const Config& q) { return (q - start).squaredNorm(); });
    return result;
  } catch (const detail::Interrupted&) {
    return detail::failed(IkResult{}, detail::out_of_time(deadline));
  }
}
}  // namespace clearway
