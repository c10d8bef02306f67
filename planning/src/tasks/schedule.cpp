#include "planning/src/tasks/schedule.hpp"

#include <algorithm>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/trajectory/internal/splice.hpp"
#include "planning/src/proof/events.hpp"
#include "planning/src/proof/proof.hpp"
#include "planning/src/proof/standing.hpp"
#include "planning/src/timing/dodge.hpp"

namespace clearway::detail {
namespace {
/// In the first round a move may try so many places to wait, and a task go back so many times. Later rounds allow more.
constexpr int kFirstTries = 150;
constexpr int kFirstSetbacks = 12;
constexpr int kWidestRound = 6;
/// Seconds by which a move ends later when the step after it is blocked, at first and the growth each time.
constexpr double kFirstDelay = 0.1;
constexpr double kDelayGrowth = 1.3;
constexpr double kFineDelayGrowth = 1.12;
/// Of the time that is left, for planning round obstacles that may well block every way.
constexpr double kShareForPaths = 0.2;

/// Lets a move stand at its end until a tick, and returns whether that is safe.
bool stand_until_tick(const Query& query, Trajectory& trajectory) {
  const double end = trajectory.duration();
  if (whole_ticks(end) <= end) return true;
  std::vector<TrajectoryPoint> points = trajectory.points();
  stand_until(points, whole_ticks(end));
  trajectory = {trajectory.joint_names(), std::move(points)};
  return !standing_check(query, trajectory.points().back().positions.data(), end, whole_ticks(end),
                         ContactSearch::kAny);
}

/// The times of a body that is added after its last keyframe were probably meant to count from that step.
void require_motion_ahead(const Request& request, std::size_t step, double now) {
  const auto* add = std::get_if<AddStep>(&request.steps[step]);
  if (add == nullptr || add->body.motion.size() < 2 || add->body.motion.back().time > now) return;
  throw InputError(
      request.titles[request.given_step(step)],
      "the body comes at " + number(now) + " s, when its motion is over; count its times from the start of the task");
}

bool is_straight(const PlannedMove& move) { return move.path.followed && move.path.corners.size() == 1; }

/// Gives each move in turn its earliest end. When a step is blocked, the move before it has to end later.
/// @param past_lines  Whether that is the last free move, which can wait out of the way, and not a straight one.
bool fit(const Request& request, PlannedTask& task, int round, bool past_lines, double not_before,
         const Deadline& deadline) {
  struct Choice {
    std::size_t step;
    CellState cell;
    PlannedMove move;
    double delay;
  };
  std::vector<Choice> made;
  CollisionWorkspace workspace;
  CellState cell = request.cell;
  cell.clock = request.begins;
  std::vector<Event> events;
  double delay = kFirstDelay;
  for (std::size_t step = 0, setbacks = 0;;) {
    if (step == request.steps.size()) {
      if (!request.is_final || !prove_aftermath(cell, workspace, deadline)) break;
    } else if (std::holds_alternative<MoveStep>(request.steps[step])) {
      const MoveProblem problem(request, cell, step, deadline);
      const Slot slot{std::exchange(not_before, 0), request.is_final && step + 1 == request.steps.size(),
                      kFirstTries << round};
      const Query query = problem.query(workspace, deadline);
      auto move = dodge(query, task.moves[made.size()], slot);
      if (move && (slot.is_last || stand_until_tick(query, move->timed.trajectory))) {
        const Trajectory& trajectory =
            made.emplace_back(Choice{step++, cell, std::move(*move), std::exchange(delay, kFirstDelay)})
                .move.timed.trajectory;
        cell.move_to(trajectory.joint_names(), trajectory.points().back().positions);
        cell.clock = whole_nanoseconds(cell.clock.value_or(0) + trajectory.duration());
        continue;
      }
    } else if (auto event = prove_event(request, cell, step, workspace, deadline); event.index() == 0) {
      if (setbacks == 0) require_motion_ahead(request, step, cell.clock.value_or(0));
      cell = std::move(std::get<ProvedEvent>(event).after);
      events.push_back(std::move(std::get<ProvedEvent>(event).event));
      ++step;
      continue;
    }
    if (made.empty() || ++setbacks > (kFirstSetbacks * task.moves.size() << round)) return false;
    const auto free =
        std::find_if(made.rbegin(), made.rend(), [](const Choice& one) { return !is_straight(one.move); });
    const bool jumps = past_lines && free != made.rend() && free != made.rbegin();
    if (jumps) made.erase(free.base(), made.end());
    step = made.back().step;
    while (!events.empty() && events.back().step > step) events.pop_back();
    cell = made.back().cell;
    not_before = made.back().move.timed.trajectory.duration() + made.back().delay;
    delay = (jumps ? kFineDelayGrowth : kDelayGrowth) * made.back().delay;
    made.pop_back();
  }
  for (std::size_t i = 0; i < made.size(); ++i) {
    task.moves[i] = std::move(made[i].move);
    task.moves[i].stop = true;
  }
  task.events = std::move(events);
  return true;
}

/// The task as planned with every obstacle standing where it is at one time.
std::optional<PlannedTask> plan_round(const Request& request, PlanOptions options, double time, int round,
                                      const Deadline& deadline) {
  Request frozen = request;
  frozen.cell.freeze(time);
  for (TaskStep& step : frozen.steps) {
    if (auto* add = std::get_if<AddStep>(&step)) add->body = World({add->body}).at(time).obstacles().front();
  }
  options.seed += round + 1;
  TaskSearchResult found = search_task(frozen, options, true, deadline.share(kShareForPaths));
  auto* task = std::get_if<PlannedTask>(&found.outcome);
  if (task == nullptr) return std::nullopt;
  for (PlannedMove& move : task->moves) move.validator->deadline = deadline;
  return std::move(*task);
}
}  // namespace

std::optional<Failure> schedule(const Request& request, const PlanOptions& options, PlannedTask& task,
                                const Deadline& deadline, double not_before) {
  CollisionWorkspace workspace;
  CellState cell = request.cell;
  cell.clock = request.begins;
  const MoveProblem start(request, cell, 0, deadline, /*standing=*/true);
  if (auto failure = prove_waiting(start.query(workspace, deadline), start.start, 0))
    return placed(FailurePlace::kStart, *failure);
  if (fit(request, task, 0, true, not_before, deadline)) return std::nullopt;

  std::optional<Failure> cause = prove(request, join_moves(request, task, deadline), deadline).failure;
  if (!cause) return std::nullopt;
  const double settled = last_keyframe(*start.world);
  // No wait helps if an obstacle ends up where the robot must, and no other configuration will do.
  if (task.moves.empty()) return cause;
  if (const auto& goals = task.moves.back().validator->problem.goals;
      !request.is_task && goals.size() == 1 && goals[0].joints) {
    const Config& end = task.moves.back().timed.trajectory.points().back().positions;
    if (auto failure = prove_waiting(start.query(workspace, deadline).at(settled), end, 0)) {
      failure->time = settled;
      return placed(FailurePlace::kGoal, *failure);
    }
  }
  double horizon = request.begins;
  for (const PlannedMove& move : task.moves) horizon += move.timed.trajectory.duration();
  horizon = std::max(horizon, settled);
  Random random(options.seed);
  try {
    for (int round = 0; round + 1 != request.rounds; ++round) {
      deadline.check();
      const int effort = std::min(round / 2, kWidestRound);
      const double time =
          round == 0 ? horizon : request.begins + random.uniform(0, (horizon - request.begins) * (1 + effort));
      PlannedTask other = plan_round(request, options, time, round, deadline).value_or(task);
      if (!fit(request, other, effort, round % 2 == 1, not_before, deadline)) continue;
      task = std::move(other);
      return std::nullopt;
    }
  } catch (const Interrupted&) {
    // The cause says more than that the time is up.
  }
  Failure failure{FailureKind::kNoPath, cause->names, {{"timeout", deadline.seconds()}, {"moving", 1}}};
  failure.step = cause->step;
  failure.causes = {*cause};
  return failure;
}
}  // namespace clearway::detail
