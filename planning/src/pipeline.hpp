#pragma once
#include "planning/src/tasks/task_search.hpp"

namespace clearway::detail {
/// @throws InputError unless they suit the group.
void require_valid_options(const JointGroup& group, const PlanOptions& options);

[[nodiscard]] double duration_of(const std::vector<Segment>& segments);

/// Takes a request through every stage and the proof. Fills in the result, or says why there is none.
/// @param task   Gets the moves and events. If the request tracks a body, it has only the moves, as they were planned.
/// @param began  From when the result's `path_us` counts.
/// @throws Interrupted
[[nodiscard]] std::optional<Failure> run_pipeline(const Request& request, const PlanOptions& options,
                                                  const Deadline& deadline, PlanResult& result, PlannedTask& task,
                                                  Clock::time_point began = Clock::now());
}  // namespace clearway::detail
