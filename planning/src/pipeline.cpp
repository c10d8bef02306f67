// The one pipeline: request, ends, path, timing, proof, result.
#include "planning/src/pipeline.hpp"

#include <algorithm>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/trajectory/internal/splice.hpp"
#include "planning/src/proof/proof.hpp"
#include "planning/src/tasks/intercept.hpp"
#include "planning/src/tasks/schedule.hpp"
#include "planning/src/timing/shortcut.hpp"

namespace clearway::detail {
namespace {
/// Joining moves is optional, and may take this share of the time that is left. The proof needs the rest.
constexpr double kShareForJoining = 0.5;
/// In each round of refining, a move gets so many tries at another path, and so many more shortcuts on its best.
constexpr int kRefiningTries = 500;
constexpr int kRefiningShortcuts = 50;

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

/// Steps that track no body.
std::optional<Failure> plan_steps(const Request& request, const PlanOptions& options, const Deadline& deadline,
                                  PlanResult& result, PlannedTask& task, Clock::time_point began) {
  std::optional<Failure> failure;
  // A curve that is right by construction goes straight to the proof. Should that fail, each is tried beforehand.
  for (const bool vet : {false, true}) {
    auto [outcome, failed_in, timing_us] = search_task(request, options, vet, deadline);
    result.stats.path_us = microseconds_since(began) - timing_us;
    if (const auto* lost = std::get_if<Failure>(&outcome)) {
      if (lost->step && failed_in)
        result.snapshot = std::make_shared<Snapshot>(Snapshot{failed_in->world(), failed_in->joints()});
      return *lost;
    }
    task = std::move(std::get<PlannedTask>(outcome));
    if (auto blocked = request.is_timed ? schedule(request, options, task, deadline) : std::nullopt) return blocked;
    failure = conclude(request, task, join_moves(request, task, deadline.share(kShareForJoining)), deadline, result);
    if (result && options.refine > 0) refine(request, options, task, result);
    if (result) break;
  }
  return failure;
}

/// The end of the steps from `first` that all track one body, or that all track none.
std::size_t end_of_part(const Request& request, std::size_t first) {
  std::size_t end = first + 1;
  while (end < request.steps.size() && !request.begins_tracking(end) &&
         request.tracking[end].has_value() == request.tracking[first].has_value())
    ++end;
  return end;
}
}  // namespace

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

std::optional<Failure> run_pipeline(const Request& request, const PlanOptions& options, const Deadline& deadline,
                                    PlanResult& result, PlannedTask& task, Clock::time_point began) {
  if (!request.tracks()) return plan_steps(request, options, deadline, result, task, began);
  // Where a body is met depends on when the steps before end, so each part is settled before the next is planned.
  std::vector<Segment> segments;
  CellState cell = request.cell;
  cell.clock = request.begins;
  for (std::size_t first = 0, end = 0; first < request.steps.size(); first = end) {
    end = end_of_part(request, first);
    const Request part = request.part(first, end, cell, cell.clock.value_or(0));
    PlanOptions share = options;
    share.refine *= static_cast<double>(end - first) / static_cast<double>(request.steps.size());
    PlanResult some;
    PlannedTask planned;
    std::optional<Failure> failure = part.tracks() ? intercept(part, options, deadline, some.segments, planned)
                                                   : plan_steps(part, share, deadline, some, planned, began);
    result.snapshot = some.snapshot;
    if (failure) return failure;
    failure =
        prove(part, some.segments, deadline, {}, [&cell](const ProvedPiece& piece) { cell = piece.after; }).failure;
    if (failure) return placed(FailurePlace::kPlannedCurve, *failure);
    std::ranges::move(some.segments, std::back_inserter(segments));
    std::ranges::move(planned.moves, std::back_inserter(task.moves));
  }
  result.stats.path_us = microseconds_since(began);
  return conclude(request, task, std::move(segments), deadline, result);
}
}  // namespace clearway::detail
