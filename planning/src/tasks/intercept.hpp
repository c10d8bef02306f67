#pragma once
#include "planning/src/tasks/task_search.hpp"

namespace clearway::detail {
/// Plans a task in which the robot tracks moving bodies, a part at a time. Steps that track one are planned as if it
/// stood where it will be met, and are then carried along with it. The earliest meeting that can be proved is taken.
/// @param task  Gets the moves, as they were planned.
[[nodiscard]] Outcome<std::vector<Segment>> plan_in_parts(const Request& request, const PlanOptions& options,
                                                          PlannedTask& task, const Deadline& deadline);
}  // namespace clearway::detail
