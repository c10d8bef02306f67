#pragma once
#include "planning/src/cartesian/tracker.hpp"

namespace clearway::detail {
/// A route at the places where a spline along it needs knots: closely at the path's corners, and wherever a joint moves
/// fast. There are five or more, and how many depends on the path's shape, not on how many poses describe it.
[[nodiscard]] Route at_knots(const ToolPath& path, const Route& route);
}  // namespace clearway::detail
