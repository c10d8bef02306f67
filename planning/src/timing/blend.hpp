#pragma once
#include <span>
#include <vector>

#include "planning/src/move.hpp"

namespace clearway::detail {
/// Appends proved motions for planned moves that follow each other with no event between. Wherever that is quicker, one
/// move passes through its goal into the next without stopping, until the budget is spent.
void add_motions(std::span<Move> moves, const Budget& budget, std::vector<Segment>& segments);
}  // namespace clearway::detail
