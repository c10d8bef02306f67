// Planner::retime: a path from any source, made into a proved trajectory that keeps close to it.
#include <algorithm>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/planning/planner.hpp"
#include "clearway/trajectory/internal/rounded_path.hpp"
#include "clearway/trajectory/internal/splice.hpp"
#include "planning/src/proof/proof.hpp"
#include "planning/src/search/path_search.hpp"
#include "planning/src/timing/time_move.hpp"

namespace clearway {
namespace detail {
namespace {
/// The shares of the tolerance that go to dropping waypoints, to rounding corners and to limiting jerk.
constexpr double kDropShare = 0.4;
constexpr double kCutShare = 0.3;
constexpr double kMeanShare = 0.3;
/// Where the path turns back more sharply than this cosine, the motion goes all the way to the corner.
constexpr double kTurnsBack = -0.7;

/// Drops the waypoints that a proved straight motion passes, in order, within `slack`: Douglas and Peucker's method.
Path simplified(MotionValidator& validator, const Path& path, double slack) {
  Path kept{path.front()};
  std::vector<std::size_t> ends{path.size() - 1};
  for (std::size_t first = 0; !ends.empty();) {
    validator.deadline.check();
    const std::size_t last = ends.back();
    const Config along = path[last] - path[first];
    std::size_t split = (first + last) / 2;
    double worst = slack;
    double share = 0;
    for (std::size_t i = first + 1; i < last; ++i) {
      share = std::clamp((path[i] - path[first]).dot(along) / std::max(along.squaredNorm(), 1e-100), share, 1.0);
      if (const double gap = (path[i] - path[first] - share * along).cwiseAbs().maxCoeff(); gap > worst) {
        worst = gap;
        split = i;
      }
    }
    if (last > first + 1 && (worst > slack || !validator.is_valid(path[first].data(), path[last].data()))) {
      ends.push_back(split);
      continue;
    }
    // Waypoints that differ by rounding alone are one, unless that would move an end.
    const bool same = (path[last] - kept.back()).norm() < 1e-12;
    if (same && kept.size() > 1) kept.pop_back();
    if (path[last] != kept.back()) kept.push_back(path[last]);
    first = last;
    ends.pop_back();
  }
  return kept;
}

/// A grid on which the running mean moves no joint by more than `slack`.
std::optional<Grid> gentle_grid(const Path& corners, JointLimits limits, double slack) {
  for (int i = 0; i < 20; ++i, limits.acceleration *= 0.7) {
    const Grid grid(corners, limits);
    if (grid.change.maxCoeff() * grid.variance() / (2 * grid.step * grid.step) <= slack) return grid;
  }
  return std::nullopt;
}

/// Rounds every corner, and then less wherever the proof fails. Nothing if that is no quicker than `to_beat` seconds.
std::optional<Trajectory> rounded(MotionValidator& validator, const Path& corners, double tolerance, double to_beat) {
  constexpr int kMaxRounds = 200;
  const std::optional<Grid> grid = gentle_grid(corners, validator.problem.limits, kMeanShare * tolerance);
  if (!grid) return std::nullopt;
  std::vector<double> cuts(corners.size());
  for (std::size_t i = 1; i + 1 < corners.size(); ++i) {
    const double turn = (corners[i] - corners[i - 1]).normalized().dot((corners[i + 1] - corners[i]).normalized());
    cuts[i] = turn > kTurnsBack ? kCutShare * tolerance : 0;
  }
  for (int round = 0; round < kMaxRounds; ++round) {
    const auto [motion, times] = follow_rounded(*grid, validator.problem.limits, corners, cuts, validator.deadline);
    if (motion.duration() >= to_beat) break;
    const Trajectory unhurried = motion.trajectory(validator.problem.group().joint_names());
    Trajectory trajectory = within_limits(validator, unhurried);
    const std::optional<Failure> fault = validator.try_proof(trajectory, MotionKind::kTimed, MotionEnd::kFinal);
    if (!fault) return trajectory;
    const double time = fault->time.value_or(0) * unhurried.duration() / trajectory.duration();
    std::size_t nearest = 0;
    for (std::size_t i = 1; i < cuts.size(); ++i) {
      if (cuts[i] > 0 && (nearest == 0 || std::abs(times[i] - time) < std::abs(times[nearest] - time))) nearest = i;
    }
    if (nearest == 0) break;
    cuts[nearest] = cuts[nearest] > kCutShare * tolerance / 8 ? cuts[nearest] / 4 : 0;
  }
  return std::nullopt;
}

/// Fills in the result, or says why the path cannot be timed.
std::optional<Failure> retime(const Request& request, const Path& path, double tolerance, const Deadline& deadline,
                              Clock::time_point began, PlanResult& result) {
  MotionValidator validator(MoveProblem(request, request.cell, 0, deadline), 0, deadline);
  const MoveProblem& problem = validator.problem;
  if (const auto failure = problem.start_out_of_limits()) return placed(FailurePlace::kStart, *failure);
  if (const auto failure = problem.broken_constraint(problem.start)) return placed(FailurePlace::kStart, *failure);
  if (const auto failure =
          validator.try_proof(through_corners(result.joint_names, path), MotionKind::kPath, MotionEnd::kFinal))
    return on_path(*failure);
  for (const Config& q : path) validator.admit(q);
  const Path corners = simplified(validator, path, std::max(kDropShare * tolerance, 1e-12));
  result.stats.path_us = microseconds_since(began);

  const GridMotion stopping(corners, problem.limits);
  std::optional<Trajectory> trajectory;
  if (corners.size() == 1) trajectory = through_corners(result.joint_names, corners);
  if (corners.size() > 2) trajectory = rounded(validator, corners, tolerance, stopping.duration());
  if (!trajectory) trajectory = within_limits(validator, stopping.trajectory(result.joint_names));
  CheckResult proof = prove(request, {Motion{*trajectory}}, deadline);
  if (!proof) return proof.failure.value_or(Failure{});
  result.status = proof.status;
  result.resting_contacts = std::move(proof.resting_contacts);
  result.stats.path_length = length_of(corners);
  result.stats.duration = trajectory->duration();
  result.path = corners;
  result.trajectory = std::move(trajectory);
  return std::nullopt;
}
}  // namespace
}  // namespace detail

PlanResult Planner::retime(const World& world, const std::vector<Config>& path, const RetimeOptions& options) const {
  const auto began = detail::Clock::now();
  const detail::Deadline deadline(options.timeout, options.cancel);
  detail::require_timeout(options.timeout);
  if (group().size() == 0) throw InputError("the group has no movable joint, so there is nothing to time");
  if (path.empty()) throw InputError("the path has no waypoints; it needs at least one");
  for (std::size_t i = 0; i < path.size(); ++i)
    detail::require_checkable(path[i], group(), ("waypoint " + std::to_string(i)).c_str());
  if (!(options.tolerance >= 0) || !std::isfinite(options.tolerance))
    throw InputError("the tolerance is " + detail::number(options.tolerance) + ", but must be 0 or more");
  const detail::Request request(model_, world, detail::at_rest(path.front()), {MoveStep{{JointGoal{path.back()}}}},
                                detail::CommonConstraints(options), false);
  PlanResult result{.joint_names = group().joint_names()};
  std::optional<Failure> failure;
  try {
    failure = detail::retime(request, path, options.tolerance, deadline, began, result);
  } catch (const detail::Interrupted&) {
    failure = detail::out_of_time(deadline);
  }
  result.stats.total_us = detail::microseconds_since(began);
  return failure ? detail::failed(std::move(result), std::move(*failure)) : result;
}
}  // namespace clearway
