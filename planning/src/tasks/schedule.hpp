#pragma once
#include "planning/src/tasks/task_search.hpp"

namespace clearway::detail {
/// Fits a task that was planned without the obstacles that move or grow in among them. Where its paths leave no way, it
/// plans others, round those obstacles as they stand at one time or another.
/// @param not_before  The earliest that the first move may end, from its start.
/// @param task  Its moves then stop at their goals.
[[nodiscard]] std::optional<Failure> schedule(const Request& request, const PlanOptions& options, PlannedTask& task,
                                              const Deadline& deadline, double not_before = 0);
}  // namespace clearway::detail
