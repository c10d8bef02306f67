#pragma once
#include <variant>
#include <vector>

#include "planning/src/move.hpp"

namespace clearway::detail {
/// Each in the order of the steps.
struct PlannedTask {
  std::vector<Move> moves;
  std::vector<Event> events;
};

struct StepFailure : Failure {
  std::size_t step;
  std::shared_ptr<const Cell> cell{};  ///< As the step begins.
};

/// Chooses a goal and a configuration for each move so that all the steps succeed, and plans each to end at rest.
/// The task must be valid.
/// @param state     At the start, for the joints of the task's group.
/// @param may_stay  Whether a move may end with a rest that it began with.
[[nodiscard]] std::variant<PlannedTask, StepFailure> search_task(const Cell& cell, const std::vector<TaskStep>& task,
                                                                 const TrajectoryPoint& state, bool may_stay,
                                                                 const PlanOptions& options, const Budget& budget);
}  // namespace clearway::detail
