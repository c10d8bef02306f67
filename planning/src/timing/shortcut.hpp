#pragma once

#include "clearway/trajectory/internal/grid_motion.hpp"
#include "planning/src/problem.hpp"

namespace clearway::detail {
/// Times a proved path, and makes it flow through its corners by a bounded amount of work. Each change is proved.
[[nodiscard]] GridMotion time_path(Problem& problem, const Path& path);
/// The same for a motion that has been made from corners, and not yet edited.
[[nodiscard]] GridMotion flowing(Problem& problem, GridMotion motion);
/// Makes `tries` more tries at a quicker motion.
void quicken(Problem& problem, GridMotion& motion, int tries);
}  // namespace clearway::detail
