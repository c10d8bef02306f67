#pragma once
#include "planning/src/tasks/task_search.hpp"

namespace clearway::detail {
/// Lets points that end at rest stand until a time, if that is later.
void stand_until(std::vector<TrajectoryPoint>& points, double time);

struct Slot {
  double not_before = 0;  ///< The earliest that the move may end, from the clock of its query.
  bool is_last = false;   ///< Whether the robot then stays at its end until no obstacle moves.
  int tries = 0;
};

/// A move with the same ends that the obstacles which move or grow leave free, if the search finds one. It sets off
/// later, stops on its way, or steps aside and waits. The start must be free of them.
/// @param query  With the clock at the move's start.
[[nodiscard]] std::optional<PlannedMove> dodge(const Query& query, const PlannedMove& move, const Slot& slot);
}  // namespace clearway::detail
