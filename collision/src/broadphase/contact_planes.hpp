#pragma once
#include <vector>

namespace clearway::detail {
struct PreparedWorld;
struct Scratch;

/// A first-order picture of the free space around a configuration, from the robot's balls. It guides the search, and
/// proves nothing. A small change `d` of the joints is likely to be free if `gradient . d >= -slack` for every wall.
///
/// Appends the walls within `horizon` metres to `blocks`, eight at a time: their slacks, then their gradients for each
/// joint in turn. Returns how many blocks that was.
int find_walls(const PreparedWorld& arena, const double* q, double horizon, Scratch& scratch,
               std::vector<float>& blocks);
}  // namespace clearway::detail
