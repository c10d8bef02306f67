// Planner::retime: a path from any source, made into a proved trajectory that keeps close to it.
#include <algorithm>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/planning/planner.hpp"
#include "clearway/trajectory/internal/rounded_path.hpp"
#include "clearway/trajectory/internal/splice.hpp"
#include "planning/src/proof/motion_proof.hpp"
#include "planning/src/request.hpp"

namespace clearway {
namespace detail {
namespace {
/// The shares of the tolerance that go to dropping waypoints, to rounding corners and to limiting jerk.
constexpr double kDropShare = 0.4;
constexpr double kCutShare = 0.3;
constexpr double kMeanShare = 0.3;
/// Where the path turns back more sharply than this cosine, the motion goes all the way to the corner.
constexpr double kTurnsBack = -0.7;

std::optional<Failure> path_failure(Problem& problem, const Path& path) {
  if (auto failure = problem.start_failure()) return failure;
  const std::vector<std::string>& names = problem.group.joint_names();
  for (std::size_t i = 1; i < path.size(); ++i) {
    const std::string waypoint = "waypoint " + std::to_string(i) + " ";
    for (Eigen::Index j = 0; j < path[i].size(); ++j) {
      if (const auto excess =
              describe_excess(names[j], path[i][j], problem.limits.lower[j], problem.limits.upper[j], 1e-9))
        return Failure{Status::kLimitBreach, waypoint + "has " + *excess};
    }
    if (const auto breach = problem.conditions.breach(path[i], Status::kConstraintBreach))
      return Failure{breach->status, waypoint + breach->message};
    problem.take_in(path[i]);
  }
  const auto contact = first_contact(problem, through_corners(names, path), {});
  if (!contact) return std::nullopt;
  const double before = std::floor(contact->time);
  return Failure{Status::kCollision, number(100 * share_between_corners(contact->time), 3) +
                                         "% of the way on from waypoint " + number(before, 9) + ", the path " +
                                         describe(*contact, problem.world.margin())};
}

/// Drops the waypoints that a proved straight motion passes, in order, within `slack`: Douglas and Peucker's method.
Path simplified(Problem& problem, const Path& path, double slack) {
  Path kept{path.front()};
  std::vector<std::size_t> ends{path.size() - 1};
  for (std::size_t first = 0; !ends.empty();) {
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
    if (last > first + 1 && (worst > slack || !problem.is_clear(path[first].data(), path[last].data()))) {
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
std::optional<Trajectory> rounded(Problem& problem, const Path& corners, double tolerance, double to_beat) {
  constexpr int kMaxRounds = 200;
  const std::optional<Grid> grid = gentle_grid(corners, problem.limits, kMeanShare * tolerance);
  if (!grid) return std::nullopt;
  std::vector<double> cuts(corners.size());
  for (std::size_t i = 1; i + 1 < corners.size(); ++i) {
    const double turn = (corners[i] - corners[i - 1]).normalized().dot((corners[i + 1] - corners[i]).normalized());
    cuts[i] = turn > kTurnsBack ? kCutShare * tolerance : 0;
  }
  for (int round = 0; round < kMaxRounds; ++round) {
    const auto [motion, times] = follow_rounded(*grid, problem.limits, corners, cuts);
    if (motion.duration() >= to_beat) break;
    const Trajectory unhurried = motion.trajectory(problem.group.joint_names());
    Trajectory trajectory = within_limits(problem, unhurried);
    const std::optional<CheckResult> fault = first_fault(problem, trajectory);
    if (!fault) return trajectory;
    const double time = fault->time * unhurried.duration() / trajectory.duration();
    std::size_t nearest = 0;
    for (std::size_t i = 1; i < cuts.size(); ++i) {
      if (cuts[i] > 0 && (nearest == 0 || std::abs(times[i] - time) < std::abs(times[nearest] - time))) nearest = i;
    }
    if (nearest == 0) break;
    cuts[nearest] = cuts[nearest] > kCutShare * tolerance / 8 ? cuts[nearest] / 4 : 0;
  }
  return std::nullopt;
}
}  // namespace
}  // namespace detail

PlanResult Planner::retime(const World& world, const std::vector<Config>& path, const RetimeOptions& options) const {
  const auto began = detail::Clock::now();
  detail::require_valid(group(), {});
  if (path.empty()) throw InputError("the path has no waypoints; it needs at least one");
  for (std::size_t i = 0; i < path.size(); ++i)
    detail::require_checkable(path[i], group(), ("waypoint " + std::to_string(i)).c_str());
  if (!(options.tolerance >= 0) || !std::isfinite(options.tolerance))
    throw InputError("the tolerance is " + detail::number(options.tolerance) + ", but must be 0 or more");
  detail::Problem problem(model_, world, path.front(), 0, options.constraints);
  PlanResult result{.joint_names = group().joint_names()};
  const auto finish = [&](Status status, std::string message) {
    result.status = status;
    result.message = std::move(message);
    result.stats.total_us = detail::microseconds_since(began);
    return result;
  };
  if (const auto failure = detail::path_failure(problem, path)) return finish(failure->status, failure->message);
  const detail::Path corners =
      detail::simplified(problem, path, std::max(detail::kDropShare * options.tolerance, 1e-12));
  result.stats.path_us = detail::microseconds_since(began);

  std::optional<Trajectory> trajectory;
  const detail::GridMotion stopping(corners, problem.limits);
  if (corners.size() > 2) trajectory = detail::rounded(problem, corners, options.tolerance, stopping.duration());
  if (!trajectory) {
    trajectory = corners.size() == 1 ? detail::through_corners(result.joint_names, corners)
                                     : detail::within_limits(problem, stopping.trajectory(result.joint_names));
    if (const auto fault = detail::first_fault(problem, *trajectory))
      return finish(fault->status, "even with a stop at every corner, " + fault->message);
  }
  result.stats.path_length = detail::length_of(corners);
  result.stats.duration = trajectory->duration();
  result.path = corners;
  result.trajectory = std::move(trajectory);
  return finish(Status::kSuccess, "");
}
}  // namespace clearway
