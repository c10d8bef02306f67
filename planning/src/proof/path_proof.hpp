#pragma once
#include "clearway/trajectory/internal/spline.hpp"
#include "planning/src/failure.hpp"
#include "planning/src/proof/goal.hpp"

namespace clearway::detail {
/// Proves that a curve keeps to a goal's line or path, in order, and to its speeds, and then returns nothing.
/// @param from, until  When the move begins and ends. A line is measured between the poses at those times.
/// @param claimed      When the tool is on a path. With none, it joins it as late as it can, and stays until the end.
/// @throws Interrupted
[[nodiscard]] std::optional<Failure> prove_following(const JointGroup& group, const ResolvedGoal& goal,
                                                     const Spline& curve, double from, double until,
                                                     const std::optional<FollowTimes>& claimed,
                                                     const Deadline& deadline);

/// The longest that a tool may take to reach a path's `min_speed`, or to come down from it, in seconds.
inline constexpr double kLongestRamp = 1;

/// The turn that a straight move to a goal makes between two poses: the least that will do.
[[nodiscard]] Eigen::Vector3d line_turn(const PoseGoal& goal, const Rigid& from, const Rigid& to);
/// Whether that may as well go another way round.
[[nodiscard]] bool is_half_turn(const Eigen::Vector3d& turn);
}  // namespace clearway::detail
