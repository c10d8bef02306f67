#pragma once
#include "planning/src/proof/goal.hpp"

namespace clearway::detail {
/// The path to plan along for a path goal: its own or, if noise or rounding in close poses makes that noticeably longer
/// than the way that they trace, one through fewer of them.
[[nodiscard]] std::shared_ptr<const ToolPath> path_without_noise(const ResolvedGoal& goal);
}  // namespace clearway::detail
