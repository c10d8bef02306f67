// Planner::check: the verdict on a trajectory from any source.
#include <algorithm>
#include <array>
#include "clearway/core/error.hpp"
#include "clearway/planning/planner.hpp"
#include "core/src/text.hpp"
#include "planning/src/goal_set.hpp"

namespace clearway {
namespace {
using detail::number;
using detail::quote;

using detail::kSamePosition;

Trajectory in_group_order(const JointGroup& group, const Trajectory& trajectory) {
  const std::vector<std::string>& names = trajectory.joint_names();
  if (!std::ranges::is_permutation(names, group.joint_names())) {
    throw InputError("the trajectory has the joints " + detail::quote_all(names) + ", but the group has " +
                     detail::quote_all(group.joint_names()) + "; plan or check with a group of the same joints");
  }
  std::vector<TrajectoryPoint> points = trajectory.points();
  for (Eigen::Index j = 0; j < group.size(); ++j) {
    const auto source = std::ranges::find(names, group.joint_names()[j]) - names.begin();
    for (std::size_t i = 0; i < points.size(); ++i) {
      points[i].positions[j] = trajectory.points()[i].positions[source];
      points[i].velocities[j] = trajectory.points()[i].velocities[source];
      points[i].accelerations[j] = trajectory.points()[i].accelerations[source];
    }
  }
  return {group.joint_names(), std::move(points)};
}

CheckResult fault(Status status, double time, const std::string& what) {
  return {status, "at " + number(time) + " s the trajectory " + what, time};
}

CheckResult fault(const LimitBreach& breach) {
  constexpr std::array kKinds{"position", "velocity", "acceleration", "jerk"};
  return fault(Status::kLimitBreach, breach.time,
               "takes joint " + quote(breach.joint) + " past its " + kKinds.at(static_cast<std::size_t>(breach.kind)) +
                   " limit of " + number(breach.limit) + ", by " + number(std::abs(breach.value - breach.limit), 3) +
                   " to " + number(breach.value));
}

/// The same curve, ending at a time.
Trajectory up_to(const Trajectory& trajectory, double time) {
  std::vector<TrajectoryPoint> points;
  std::ranges::copy_if(trajectory.points(), std::back_inserter(points),
                       [time](const auto& point) { return point.time < time; });
  // The cut piece is the same quintic, unless it is so short that rounding would bend it.
  if (points.empty()) return {trajectory.joint_names(), {trajectory.points().front()}};
  if (time - points.back().time > 1e-6) points.push_back(trajectory.sample(time));
  return {trajectory.joint_names(), std::move(points)};
}

std::optional<CheckResult> wrong_start(const JointGroup& group, const TrajectoryPoint& first, const Config& start) {
  if (first.time != 0) {
    return CheckResult{Status::kWrongStart,
                       "the first point is at " + number(first.time) +
                           " s, so the motion up to it is unknown; add the start as a point at time 0"};
  }
  for (Eigen::Index j = 0; j < start.size(); ++j) {
    const std::string joint = "has joint " + quote(group.joint_names()[j]);
    if (std::abs(first.positions[j] - start[j]) > kSamePosition) {
      return fault(Status::kWrongStart, 0,
                   joint + " at " + number(first.positions[j], 9) + ", but the start has it at " + number(start[j], 9));
    }
    if (std::max(std::abs(first.velocities[j]), std::abs(first.accelerations[j])) > kSamePosition) {
      return fault(Status::kWrongStart, 0,
                   joint + " at a velocity of " + number(first.velocities[j]) + " and an acceleration of " +
                       number(first.accelerations[j]) + ", but the start is at rest");
    }
  }
  return std::nullopt;
}

std::optional<CheckResult> wrong_end(const JointGroup& group, const TrajectoryPoint& last, const Config& start,
                                     const std::vector<Goal>& goals) {
  if (goals.empty()) throw InputError("the list of goals is empty; give at least one");
  std::vector<std::optional<std::string>> misses;
  misses.reserve(goals.size());
  for (const Goal& goal : goals) {
    if (const auto* pose = std::get_if<PoseGoal>(&goal))
      detail::IkStream(group, *pose, start, 0);  // Throws if it is malformed.
    misses.push_back(detail::miss_of(group, goal, start, last.positions));
  }
  if (std::ranges::count(misses, std::optional<std::string>()) == 0) {
    return fault(Status::kWrongEnd, last.time,
                 "ends with " + misses[0].value_or("") +
                     (goals.size() == 1 ? " from the goal" : " from the first goal, and at no other"));
  }
  for (Eigen::Index j = 0; j < start.size(); ++j) {
    if (last.velocities[j] == 0 && last.accelerations[j] == 0) continue;
    return fault(Status::kWrongEnd, last.time,
                 "ends with joint " + quote(group.joint_names()[j]) + " at a velocity of " +
                     number(last.velocities[j]) + " and an acceleration of " + number(last.accelerations[j]) +
                     ", but both must be exactly 0");
  }
  return std::nullopt;
}
}  // namespace

CheckResult Planner::check(const World& world, const Trajectory& trajectory) const {
  const Trajectory ordered = in_group_order(group(), trajectory);
  const CollisionChecker checker(model_, world);
  if (const auto excess = detail::held_excess(group())) return fault(Status::kLimitBreach, 0, "holds " + *excess);
  CollisionWorkspace workspace;
  // Past a breach the curve may be wild, and a contact there would not be the first fault.
  const std::optional<LimitBreach> breach = first_limit_breach(group(), ordered);
  if (breach && breach->time <= ordered.points().front().time) return fault(*breach);
  if (const auto contact = checker.first_contact(breach ? up_to(ordered, breach->time) : ordered, workspace)) {
    return fault(Status::kCollision, contact->time, detail::describe(*contact, world.margin()));
  }
  if (breach) return fault(*breach);
  return {.clearance = checker.clearance(ordered, workspace)};
}

CheckResult Planner::check(const World& world, const Trajectory& trajectory, ConfigView start,
                           const std::vector<Goal>& goals) const {
  detail::require_checkable(start, group(), "the start");
  const Trajectory ordered = in_group_order(group(), trajectory);
  const auto end = wrong_end(group(), ordered.points().back(), start, goals);
  if (const auto beginning = wrong_start(group(), ordered.points().front(), start)) return *beginning;
  const CheckResult result = check(world, ordered);
  return result && end ? *end : result;
}
}  // namespace clearway
