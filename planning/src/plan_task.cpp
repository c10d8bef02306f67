// Planner::plan_task: from a request to segments.
#include <algorithm>

#include "clearway/core/error.hpp"
#include "clearway/planning/planner.hpp"
#include "clearway/trajectory/internal/splice.hpp"
#include "planning/src/request.hpp"
#include "planning/src/snapshot.hpp"
#include "planning/src/tasks/task_search.hpp"
#include "planning/src/timing/blend.hpp"

namespace clearway {
namespace detail {
namespace {
std::vector<Segment> segments_of(PlannedTask& planned, const Budget& budget) {
  std::vector<Segment> segments;
  auto first = planned.moves.begin();
  for (const Event& event : planned.events) {
    const auto last =
        std::find_if(first, planned.moves.end(), [&event](const Move& move) { return move.step > event.step; });
    add_motions({first, last}, budget, segments);
    segments.emplace_back(event);
    first = last;
  }
  add_motions({first, planned.moves.end()}, budget, segments);
  return segments;
}

double duration_of(const std::vector<Segment>& segments) {
  double duration = 0;
  for (const Segment& segment : segments) {
    if (const auto* motion = std::get_if<Motion>(&segment)) duration += motion->trajectory.duration();
  }
  return whole_nanoseconds(duration);
}

/// Plans each move that is not straight again and again, between the same ends, until the time is up.
void refine(PlannedTask& planned, const PlanOptions& options) {
  const Budget budget = Budget(options.refine, options.cancel).with_tries(3000);
  const auto is_free = [](const Move& move) { return !move.line && move.path.size() > 1; };
  while (std::ranges::any_of(planned.moves, is_free) && !budget.spent()) {
    for (Move& move : planned.moves) {
      if (is_free(move) && !budget.spent()) (void)plan_move(move, options, budget);
    }
  }
}

PlanResult plan_steps(const CollisionModel& model, const World& world, const TrajectoryPoint& state,
                      const std::vector<TaskStep>& task, const PlanOptions& options, bool is_task) {
  const auto began = Clock::now();
  const Budget budget(options.timeout, options.cancel);
  const Cell cell(model, world, state.positions, task);
  if (is_task) require_valid(cell, task, options.constraints);
  require_can_begin(cell, task.front(), state);
  PlanResult result{.joint_names = model.group().joint_names()};
  auto outcome = search_task(cell, task, state, is_task, options, budget);
  result.stats.total_us = result.stats.path_us = microseconds_since(began);
  if (auto* failure = std::get_if<StepFailure>(&outcome)) {
    if (is_task && !budget.cancelled()) {
      result.failed_step = failure->step;
      failure->message = step_title(task, failure->step) + ": " + failure->message;
    }
    const Cell& there = failure->cell ? *failure->cell : cell;
    result.snapshot = std::make_shared<Snapshot>(Snapshot{there.world(), there.joints(), failure->at});
    return failed(result, *failure, budget);
  }
  if (budget.cancelled()) return failed(result, {Status::kCancelled, ""}, budget);
  auto& planned = std::get<PlannedTask>(outcome);
  result.segments = segments_of(planned, budget);
  if (options.refine > 0) {
    refine(planned, options);
    std::vector<Segment> refined = segments_of(planned, {options.timeout, options.cancel});
    if (duration_of(refined) < duration_of(result.segments)) result.segments = std::move(refined);
  }
  for (const Move& move : planned.moves) result.stats.path_length += length_of(move.path);
  if (!is_task) result.path = std::move(planned.moves.front().path);
  result.status = Status::kSuccess;
  result.stats.duration = duration_of(result.segments);
  result.stats.total_us = microseconds_since(began);
  return result;
}

[[noreturn]] void refuse_path_only() {
  throw InputError("a task, a straight move or a moving start cannot be planned as a path alone; plan it with timing");
}
}  // namespace

PlanResult plan_as_task(const CollisionModel& model, const World& world, const TrajectoryPoint& state,
                        const std::vector<Goal>& goals, const PlanOptions& options) {
  if (options.path_only && (is_moving(state) || has_line(goals))) refuse_path_only();
  PlanResult result = plan_steps(model, world, state, {MoveStep{goals}}, options, false);
  if (!result) return result;
  Motion& motion = std::get<Motion>(result.segments.front());
  result.goal_index = motion.arrivals.front().goal_index;
  if (options.path_only) {
    result.stats.duration = 0;
  } else {
    result.trajectory = std::move(motion.trajectory);
  }
  result.segments.clear();
  return result;
}
}  // namespace detail

PlanResult Planner::plan_task(const World& world, ConfigView start, const std::vector<TaskStep>& task,
                              const PlanOptions& options) const {
  detail::require_valid(group(), options);
  if (options.path_only) detail::refuse_path_only();
  const TrajectoryPoint state = detail::start_state(group(), start, options.start_velocity, options.start_acceleration);
  return detail::plan_steps(model_, world, state, task, options, true);
}
}  // namespace clearway
