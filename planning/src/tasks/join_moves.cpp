// Lets the moves of a task flow through their goals.
#include <algorithm>

#include "clearway/trajectory/internal/splice.hpp"
#include "planning/src/tasks/task_search.hpp"

namespace clearway::detail {
namespace {
/// A state in which to pass the goal between two moves that are not straight: each joint that carries on the same way
/// keeps moving.
TrajectoryPoint passing_state(const PlannedMove& before, const PlannedMove& after) {
  const MoveProblem& problem = before.validator->problem;
  const Config& end = before.path.corners.back();
  const Config& from = before.path.corners[before.path.corners.size() - 2];
  const Config& to = after.path.corners[1];
  const double time_in = problem.least_time(from, end);
  const double time_out = problem.least_time(end, to);
  const double window =
      std::max(Grid(before.path.corners, problem.limits).lag(), Grid(after.path.corners, problem.limits).lag());
  TrajectoryPoint state = at_rest(end);
  for (Eigen::Index j = 0; j < from.size(); ++j) {
    const double in = end[j] - from[j];
    const double out = to[j] - end[j];
    if (in * out <= 0) continue;
    const double brisk = 3 / (time_in / std::abs(in) + time_out / std::abs(out));
    const double reachable = std::sqrt(problem.limits.acceleration[j] * std::min(std::abs(in), std::abs(out)));
    // A move lasts at least as long as the jerk limit needs to turn the acceleration round.
    const double smooth = std::min(std::abs(in), std::abs(out)) / (1.5 * window);
    state.velocities[j] = std::copysign(std::min({brisk, reachable, smooth, 0.95 * problem.limits.velocity[j]}), in);
  }
  return state;
}

/// A tool cannot turn from one line into another without stopping, and a path begins and ends at rest.
bool may_pass(const PlannedMove& before, const PlannedMove& after) {
  const auto must_rest = [](const PlannedMove& move) {
    const Path way = move.path.configurations();
    return move.timed.follow_times || way.size() < 2 || way[0] == way[1];
  };
  const MoveProblem& first = before.validator->problem;
  const MoveProblem& second = after.validator->problem;
  const auto is_same = [](const SpeedLimit& a, const SpeedLimit& b) { return a.link == b.link && a.speed == b.speed; };
  if (before.stop || must_rest(before) || must_rest(after) || (before.path.followed && after.path.followed) ||
      first.group().joint_names() != second.group().joint_names() ||
      !std::ranges::equal(first.speed_limits, second.speed_limits, is_same))
    return false;
  return before.path.followed || after.path.followed || is_moving(passing_state(before, after));
}

/// A trajectory for each move that begins in the state in which the one before it ends. A line sets its own states.
std::vector<Trajectory> passing_pieces(std::span<const PlannedMove> moves) {
  const std::size_t last = moves.size() - 1;
  std::vector<std::optional<Trajectory>> lines(moves.size());
  for (std::size_t i = 0; i <= last; ++i) {
    if (const auto& line = moves[i].path.followed)
      lines[i] = time_followed(*moves[i].validator, *line, i > 0, i < last).trajectory;
  }
  std::vector<Trajectory> pieces;
  for (std::size_t i = 0; i <= last; ++i) {
    if (auto& line = lines[i]) {
      pieces.push_back(std::move(*line));
      continue;
    }
    std::optional<TrajectoryPoint> end;
    if (i < last) {
      const auto& next = lines[i + 1];
      end = next ? next->points().front() : passing_state(moves[i], moves[i + 1]);
    }
    pieces.push_back(pass_through(*moves[i].validator, moves[i].path, i > 0 ? &pieces.back().points().back() : nullptr,
                                  end ? &*end : nullptr));
  }
  return pieces;
}

/// One motion through all of two or more moves, or else the place of a move that should stop.
std::variant<Motion, std::size_t> blend(std::span<const PlannedMove> moves) {
  const std::vector<Trajectory> pieces = passing_pieces(moves);
  Trajectory whole = pieces.front();
  std::vector<double> times{whole.duration()};
  for (std::size_t i = 1; i < pieces.size(); ++i) {
    whole = joined(whole, pieces[i]);
    times.push_back(whole.duration());
  }
  MotionValidator& validator = *moves.front().validator;
  if ((validator.problem.torque || !validator.problem.speed_limits.empty()) && !is_moving(whole.points().front()))
    whole = within_limits(validator, whole, &times);
  std::vector<Leg> legs;
  std::vector<Arrival> arrivals;
  double with_stops = 0;
  for (std::size_t i = 0; i < moves.size(); ++i) {
    const MoveProblem& problem = moves[i].validator->problem;
    legs.push_back({&problem, times[i], &problem.goals[moves[i].path.goal]});
    arrivals.push_back({moves[i].step, moves[i].path.goal, times[i]});
    with_stops += moves[i].timed.trajectory.duration();
  }
  if (whole.duration() >= with_stops) return (moves.size() - 1) / 2;
  const auto failure =
      prove_motion(whole, legs, MotionKind::kTimed, MotionEnd::kFinal, validator.workspace, validator.deadline).failure;
  if (!failure) return Motion{std::move(whole), std::move(arrivals)};
  times.pop_back();
  const auto nearest = std::ranges::min_element(
      times, {}, [&failure](double time) { return std::abs(time - failure->time.value_or(0)); });
  return static_cast<std::size_t>(nearest - times.begin());
}

void add_blended(std::span<const PlannedMove> moves, const Deadline& deadline, std::vector<Segment>& segments) {
  if (moves.size() == 1 || deadline.expired()) {
    for (const PlannedMove& move : moves)
      segments.emplace_back(
          Motion{move.timed.trajectory,
                 {{move.step, move.path.goal, move.timed.trajectory.duration(), move.timed.follow_times}}});
    return;
  }
  auto outcome = blend(moves);
  if (auto* motion = std::get_if<Motion>(&outcome)) {
    segments.emplace_back(std::move(*motion));
    return;
  }
  add_blended(moves.first(std::get<std::size_t>(outcome) + 1), deadline, segments);
  add_blended(moves.subspan(std::get<std::size_t>(outcome) + 1), deadline, segments);
}

void add_motions(std::span<const PlannedMove> moves, const Deadline& deadline, std::vector<Segment>& segments) {
  for (std::size_t first = 0, last = 0; last < moves.size(); ++last) {
    if (last + 1 < moves.size() && may_pass(moves[last], moves[last + 1])) continue;
    add_blended(moves.subspan(first, last + 1 - first), deadline, segments);
    first = last + 1;
  }
}
}  // namespace

std::vector<Segment> join_moves(const Request& request, const PlannedTask& task, const Deadline& deadline) {
  std::vector<Segment> segments;
  auto first = task.moves.begin();
  for (const Event& event : task.events) {
    const auto last =
        std::find_if(first, task.moves.end(), [&event](const PlannedMove& move) { return move.step > event.step; });
    add_motions({first, last}, deadline, segments);
    segments.emplace_back(event);
    first = last;
  }
  add_motions({first, task.moves.end()}, deadline, segments);
  for (Segment& segment : segments) {
    if (auto* event = std::get_if<Event>(&segment)) {
      event->step = request.given_step(event->step);
      continue;
    }
    for (Arrival& arrival : std::get<Motion>(segment).arrivals) arrival.step = request.given_step(arrival.step);
  }
  return segments;
}
}  // namespace clearway::detail
