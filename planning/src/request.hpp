#pragma once
#include "planning/src/budget.hpp"
#include "planning/src/problem.hpp"

// What the planner's entry points share.
namespace clearway::detail {
/// @throws InputError if an option is malformed, or the group is empty.
void require_valid(const JointGroup& group, const PlanOptions& options);

/// The state at a start, where empty rates are zero. @throws InputError if one is malformed.
[[nodiscard]] TrajectoryPoint start_state(const JointGroup& group, ConfigView start, const Config& velocity,
                                          const Config& acceleration);

/// For each joint of the group, its place among `names`.
/// @throws InputError, which calls their owner `what`, unless they are the group's joints.
[[nodiscard]] std::vector<Eigen::Index> group_order(const JointGroup& group, const std::vector<std::string>& names,
                                                    const std::string& what);

[[nodiscard]] bool has_line(const std::vector<Goal>& goals);

template <class Result>
[[nodiscard]] Result failed(Result result, const Failure& failure, const Budget& budget) {
  result.status = budget.cancelled() ? Status::kCancelled : failure.status;
  result.message = budget.cancelled() ? "the request was cancelled" : failure.message;
  return result;
}

/// Plans one move as a task of one step, which can also follow a line, brake, and leave a rest.
[[nodiscard]] PlanResult plan_as_task(const CollisionModel& model, const World& world, const TrajectoryPoint& state,
                                      const std::vector<Goal>& goals, const PlanOptions& options);
}  // namespace clearway::detail
