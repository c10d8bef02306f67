// The one pipeline: request, ends, path, timing, proof, result.
#include "clearway/planning/planner.hpp"

#include <algorithm>

#include "clearway/collision/internal/fit_hulls.hpp"
#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/planning/internal/given_state.hpp"
#include "clearway/trajectory/internal/splice.hpp"
#include "planning/src/proof/proof.hpp"
#include "planning/src/search/path_search.hpp"
#include "planning/src/tasks/intercept.hpp"
#include "planning/src/tasks/schedule.hpp"
#include "planning/src/timing/shortcut.hpp"

namespace clearway {
namespace detail {
namespace {
/// Joining moves is optional, and may take this share of the time that is left. The proof needs the rest.
constexpr double kShareForJoining = 0.5;
/// In each round of refining, a move gets so many tries at another path, and so many more shortcuts on its best.
constexpr int kRefiningTries = 500;
constexpr int kRefiningShortcuts = 50;

void require_valid_options(const JointGroup& group, const PlanOptions& options) {
  require_timeout(options.timeout);
  if (!(options.refine >= 0) || !std::isfinite(options.refine))
    throw InputError("the time to refine is " + number(options.refine) + ", but must be 0 or more seconds");
  if (!(options.clearance >= 0) || !std::isfinite(options.clearance))
    throw InputError("the clearance is " + number(options.clearance) + ", but must be 0 or more metres");
  for (const auto& [joint, value] : options.posture) {
    if (std::ranges::count(group.joint_names(), joint) == 0)
      throw InputError("the posture has joint " + quote(joint) + ", which is not planned" +
                       did_you_mean(joint, group.joint_names()));
    if (!std::isfinite(value)) throw InputError("the posture of joint " + quote(joint) + " is not a finite number");
  }
  static const std::vector<std::string> names = planner_names();
  if (std::ranges::count(names, options.planner) == 0) {
    throw InputError("there is no planner " + quote(options.planner) + did_you_mean(options.planner, names) +
                     " The planners are " + quote_all(names));
  }
  if (group.size() == 0) throw InputError("the group has no movable joint, so there is nothing to plan");
}

double duration_of(const std::vector<Segment>& segments) {
  double duration = 0;
  for (const Segment& segment : segments) {
    const auto* motion = std::get_if<Motion>(&segment);
    if (motion != nullptr) {
      duration += motion->trajectory.duration();
    } else if (const auto& event = std::get<Event>(segment); !event.time) {
      duration += event.duration;
    }
  }
  return whole_nanoseconds(duration);
}

/// Puts a planned task through the proof, and into the result if it passes. Otherwise says why it did not.
std::optional<Failure> conclude(const Request& request, const PlannedTask& task, std::vector<Segment> segments,
                                const Deadline& deadline, PlanResult& result) {
  CheckResult proof = prove(request, segments, deadline);
  if (!proof) return placed(FailurePlace::kPlannedCurve, proof.failure.value_or(Failure{}));
  result.status = proof.status;
  result.resting_contacts = std::move(proof.resting_contacts);
  result.stats.duration = request.claim == Claim::kPath ? 0 : duration_of(segments);
  result.stats.path_length = 0;
  for (const PlannedMove& move : task.moves) result.stats.path_length += length_of(move.path.configurations());
  if (request.is_task) {
    result.segments = std::move(segments);
    return std::nullopt;
  }
  result.goal_index = task.moves.front().path.goal;
  result.path = task.moves.front().path.configurations();
  result.follow_times = std::get<Motion>(segments.front()).arrivals.front().follow_times;
  if (request.claim != Claim::kPath) result.trajectory = std::get<Motion>(segments.front()).trajectory;
  return std::nullopt;
}

/// Tries another path for a free move, and more shortcuts on its best. Returns whether that made it quicker.
bool improve(PlannedMove& move, const std::string& planner) {
  MotionValidator& validator = *move.validator;
  const double before = move.timed.trajectory.duration();
  const auto offer = [&](const MovePath& path, GridMotion grid) {
    if (move.timed.grid && grid.duration() >= move.timed.grid->duration() && !path.braking) return;
    Outcome<TimedMove> outcome = time_move(validator, path, true, std::move(grid));
    auto* timed = std::get_if<TimedMove>(&outcome);
    if (timed == nullptr || timed->trajectory.duration() >= move.timed.trajectory.duration()) return;
    move.timed = std::move(*timed);
    move.path = path;
  };
  move.ends->find_more();
  Outcome<MovePath> other =
      find_move_path(validator, *move.ends, move.path.braking, planner,
                     {kRefiningTries, move.timed.follow_times ? move.timed.follow_times->begin : before});
  if (auto* path = std::get_if<MovePath>(&other); path != nullptr && path->corners.size() > 1) {
    path->followed = move.path.followed;
    offer(*path, round_corners(validator, GridMotion(path->corners, validator.problem.limits)));
  }
  validator.clear_table = move.path.clear_table.value_or(validator.clear_table);
  if (move.timed.grid) offer(move.path, shortcut(validator, *move.timed.grid, kRefiningShortcuts));
  return move.timed.trajectory.duration() < before;
}

/// Works on the free moves until the time is up. The result is always the quickest that has been proved.
void refine(const Request& request, const PlanOptions& options, PlannedTask& task, PlanResult& result) {
  const Deadline deadline(options.refine, options.cancel);
  const auto is_free = [](const PlannedMove& move) { return move.timed.grid.has_value(); };
  for (PlannedMove& move : task.moves) move.validator->deadline = deadline;
  try {
    while (std::ranges::any_of(task.moves, is_free) && !deadline.expired()) {
      bool quicker = false;
      for (PlannedMove& move : task.moves) quicker = (is_free(move) && improve(move, options.planner)) || quicker;
      if (!quicker) continue;
      std::vector<Segment> segments = join_moves(request, task, deadline);
      if (duration_of(segments) < result.stats.duration)
        (void)conclude(request, task, std::move(segments), deadline, result);
    }
  } catch (const Interrupted&) {
    return;
  }
}

/// Fills in the result, or says why there is none.
std::optional<Failure> plan_whole(const Request& request, const PlanOptions& options, Clock::time_point began,
                                  const Deadline& deadline, PlanResult& result) {
  std::optional<Failure> failure;
  // A curve that is right by construction goes straight to the proof. Should that fail, each is tried beforehand.
  for (const bool vet : {false, true}) {
    auto [outcome, failed_in, timing_us] = search_task(request, options, vet, deadline);
    result.stats.path_us = microseconds_since(began) - timing_us;
    auto* task = std::get_if<PlannedTask>(&outcome);
    if (task == nullptr) {
      if (std::get<Failure>(outcome).step && failed_in)
        result.snapshot = std::make_shared<Snapshot>(Snapshot{failed_in->world(), failed_in->joints()});
      return std::get<Failure>(outcome);
    }
    if (auto blocked = request.is_timed ? schedule(request, options, *task, deadline) : std::nullopt) return blocked;
    failure = conclude(request, *task, join_moves(request, *task, deadline.share(kShareForJoining)), deadline, result);
    if (result && options.refine > 0) refine(request, options, *task, result);
    if (result) break;
  }
  return failure;
}

/// The same for a task that tracks a moving body, where later steps depend on when earlier ones end.
std::optional<Failure> plan_parts(const Request& request, const PlanOptions& options, Clock::time_point began,
                                  const Deadline& deadline, PlanResult& result) {
  PlannedTask task;
  Outcome<std::vector<Segment>> segments = plan_in_parts(request, options, task, deadline);
  result.stats.path_us = microseconds_since(began);
  if (const auto* failure = std::get_if<Failure>(&segments)) return *failure;
  return conclude(request, task, std::move(std::get<0>(segments)), deadline, result);
}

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
    const bool tracks = std::ranges::any_of(request.tracking, &std::optional<Tracking>::has_value);
    failure = (tracks ? plan_parts : plan_whole)(request, options, began, deadline, result);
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
  const detail::Request request(model_, world, detail::start_state(group(), start, {}, {}), {MoveStep{goals}},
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
