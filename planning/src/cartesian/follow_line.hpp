#pragma once
#include "clearway/trajectory/internal/smooth_path.hpp"
#include "planning/src/search/motion_validator.hpp"

namespace clearway::detail {
/// A smooth path, on one branch of the inverse kinematics, along which a tool keeps to a line.
struct LinePath {
  Trajectory path;  ///< As in smooth_path.hpp. It is proved free.
  double max_rate;  ///< In shares a second, for the tool's speed.
};

/// Follows a line from the problem's start, or says how far it got and why.
[[nodiscard]] Outcome<LinePath> follow_line(MotionValidator& validator, const ResolvedGoal& goal);
}  // namespace clearway::detail
