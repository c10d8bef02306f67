#pragma once
#include <vector>

#include "clearway/core/internal/deadline.hpp"
#include "clearway/trajectory/internal/grid_motion.hpp"

namespace clearway::detail {
struct RoundedMotion {
  GridMotion motion;
  std::vector<double> corner_times;  ///< About when it passes each corner.
};

/// The quickest motion along the straight motions between corners, with a parabola in place of each corner.
/// No joint is farther from that path than `grid.variance()` times half its acceleration.
///
/// @param corners  Two or more, of which no two in a row are the same.
/// @param cuts     By corner, how far a joint may be from it on the parabola. At 0 the motion stops on the corner.
/// @throws Interrupted
[[nodiscard]] RoundedMotion follow_rounded(const Grid& grid, const JointLimits& limits,
                                           const std::vector<Config>& corners, const std::vector<double>& cuts,
                                           const Deadline& deadline);
}  // namespace clearway::detail
