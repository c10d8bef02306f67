#pragma once
#include "clearway/trajectory/internal/grid_motion.hpp"
#include "planning/src/search/motion_validator.hpp"

// Each change that these make is checked continuously.
namespace clearway::detail {
/// Makes a motion that stops at each of its corners flow through them, by a bounded amount of work.
[[nodiscard]] GridMotion round_corners(MotionValidator& validator, GridMotion motion);
/// Tries so many shortcuts between random places, until the motion has no more than `enough` steps.
[[nodiscard]] GridMotion shortcut(MotionValidator& validator, GridMotion motion, int tries, double enough = 0);
}  // namespace clearway::detail
