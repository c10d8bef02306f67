#pragma once
#include <memory>
#include <vector>

#include "planning/src/search/path_search.hpp"
#include "planning/src/timing/time_move.hpp"

namespace clearway::detail {
struct PlannedMove {
  std::size_t step;  ///< Among the plain steps, as in the events.
  bool stop;
  std::shared_ptr<MotionValidator> validator;
  std::shared_ptr<GoalSampler> ends;  ///< Where its free part may end with no harm to later steps. Null if it has none.
  MovePath path;
  TimedMove timed;
};

/// Each in the order of the steps.
struct PlannedTask {
  std::vector<PlannedMove> moves;
  std::vector<Event> events;
};

struct TaskSearchResult {
  Outcome<PlannedTask> outcome;
  std::optional<CellState> failed_in;  ///< As the step that failed begins.
  double timing_us;
};

/// Chooses a goal and a configuration for each move so that all the steps succeed, and plans each to end at rest.
/// @param vet  As for `time_move`, for every move.
[[nodiscard]] TaskSearchResult search_task(const Request& request, const PlanOptions& options, bool vet,
                                           const Deadline& deadline);

/// A path for a free move, to any of its ends, and into that end's resting contacts.
[[nodiscard]] Outcome<MovePath> find_move_path(MotionValidator& validator, GoalSampler& ends,
                                               const std::optional<Braking>& braking, const std::string& planner,
                                               const SearchBudget& budget);

/// The segments of a planned task. Wherever that is quicker, one move passes through its goal into the next without
/// stopping, until `deadline`.
[[nodiscard]] std::vector<Segment> join_moves(const Request& request, const PlannedTask& task,
                                              const Deadline& deadline);
}  // namespace clearway::detail
