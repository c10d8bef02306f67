#pragma once
#include "planning/src/tasks/task_search.hpp"

namespace clearway::detail {
/// Plans steps that all track one moving body. They are planned as if it stood where it will be met, and are then
/// carried along with it. The earliest meeting that can be proved is taken.
/// @param task  Gets the moves, as they were planned.
[[nodiscard]] std::optional<Failure> intercept(const Request& request, const PlanOptions& options,
                                               const Deadline& deadline, std::vector<Segment>& segments,
                                               PlannedTask& task);
}  // namespace clearway::detail
