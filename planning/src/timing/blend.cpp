#include "planning/src/timing/blend.hpp"

#include <algorithm>

#include "clearway/trajectory/internal/splice.hpp"

namespace clearway::detail {
namespace {
/// A state in which to pass the goal between two moves that are not straight: each joint that carries on the same way
/// keeps moving.
TrajectoryPoint passing_state(const Move& before, const Move& after) {
  const Problem& problem = *before.problem;
  const Config& from = before.path[before.path.size() - 2];
  const Config& to = after.path[1];
  const double time_in = problem.least_time(from, before.end);
  const double time_out = problem.least_time(before.end, to);
  const double window = std::max(Grid(before.path, problem.limits).lag(), Grid(after.path, problem.limits).lag());
  TrajectoryPoint state = at_rest(before.end);
  for (Eigen::Index j = 0; j < from.size(); ++j) {
    const double in = before.end[j] - from[j];
    const double out = to[j] - before.end[j];
    if (in * out <= 0) continue;
    const double brisk = 3 / (time_in / std::abs(in) + time_out / std::abs(out));
    const double reachable = std::sqrt(problem.limits.acceleration[j] * std::min(std::abs(in), std::abs(out)));
    // A move lasts at least as long as the jerk limit needs to turn the acceleration round.
    const double smooth = std::min(std::abs(in), std::abs(out)) / (1.5 * window);
    state.velocities[j] = std::copysign(std::min({brisk, reachable, smooth, 0.95 * problem.limits.velocity[j]}), in);
  }
  return state;
}

/// A tool cannot turn from one line into another without stopping.
bool may_pass(const Move& before, const Move& after) {
  const auto is_still = [](const Move& move) { return move.path.size() < 2 || move.path.front() == move.path[1]; };
  if (before.stop || is_still(before) || is_still(after) || (before.line && after.line) ||
      before.problem->group.joint_names() != after.problem->group.joint_names())
    return false;
  return before.line || after.line || is_moving(passing_state(before, after));
}

/// A trajectory for each move that begins in the state in which the one before it ends. A line sets its own states.
std::vector<Trajectory> passing_pieces(std::span<Move> moves) {
  const std::size_t last = moves.size() - 1;
  std::vector<std::optional<Trajectory>> lines(moves.size());
  for (std::size_t i = 0; i <= last; ++i) {
    if (const auto& line = moves[i].line) lines[i] = time_line(*moves[i].problem, *line, {i > 0, i < last});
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
    pieces.push_back(pass_through(moves[i], i > 0 ? &pieces.back().points().back() : nullptr, end ? &*end : nullptr));
  }
  return pieces;
}

/// One motion through all of two or more moves, or else the place of a move that should stop.
std::variant<Motion, std::size_t> blend(std::span<Move> moves) {
  const std::vector<Trajectory> pieces = passing_pieces(moves);
  Trajectory whole = pieces.front();
  std::vector<double> times{whole.duration()};
  for (std::size_t i = 1; i < pieces.size(); ++i) {
    whole = joined(whole, pieces[i]);
    times.push_back(whole.duration());
  }
  Problem& problem = *moves.front().problem;
  if (problem.conditions.loads() && !moves.front().braking) whole = within_limits(problem, whole, times);
  std::vector<Leg> legs;
  std::vector<Arrival> arrivals;
  double with_stops = 0;
  for (std::size_t i = 0; i < moves.size(); ++i) {
    legs.push_back(moves[i].leg(times[i]));
    arrivals.push_back({moves[i].step, moves[i].goal, times[i]});
    with_stops += moves[i].planned().duration();
  }
  if (whole.duration() >= with_stops) return (moves.size() - 1) / 2;
  const auto fault = first_fault(problem, whole, legs, {moves.front().rules.leaving, moves.back().rules.arriving});
  if (!fault) return Motion{std::move(whole), std::move(arrivals)};
  times.pop_back();
  const auto nearest =
      std::ranges::min_element(times, {}, [&fault](double time) { return std::abs(time - fault->time); });
  return static_cast<std::size_t>(nearest - times.begin());
}

void add_blended(std::span<Move> moves, const Budget& budget, std::vector<Segment>& segments) {
  if (moves.size() == 1 || budget.spent()) {
    for (const Move& move : moves)
      segments.emplace_back(Motion{move.planned(), {{move.step, move.goal, move.planned().duration()}}});
    return;
  }
  auto outcome = blend(moves);
  if (auto* motion = std::get_if<Motion>(&outcome)) {
    segments.emplace_back(std::move(*motion));
    return;
  }
  add_blended(moves.first(std::get<std::size_t>(outcome) + 1), budget, segments);
  add_blended(moves.subspan(std::get<std::size_t>(outcome) + 1), budget, segments);
}
}  // namespace

void add_motions(std::span<Move> moves, const Budget& budget, std::vector<Segment>& segments) {
  for (std::size_t first = 0, last = 0; last < moves.size(); ++last) {
    if (last + 1 < moves.size() && may_pass(moves[last], moves[last + 1])) continue;
    add_blended(moves.subspan(first, last + 1 - first), budget, segments);
    first = last + 1;
  }
}
}  // namespace clearway::detail
