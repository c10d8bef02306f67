#pragma once
#include <vector>

#include "clearway/trajectory/trajectory.hpp"

namespace clearway::detail {
/// The time grid of a `GridMotion`, and the limits on a sequence of positions that has one for each step.
struct Grid {
  /// One that suits the straight motions between `corners`.
  /// @param acceleration  Magnitudes with which the motion may begin or end. Empty for none.
  /// @throws InputError if the limits are so low that it would take years.
  Grid(const std::vector<Config>& corners, const JointLimits& limits, const Config& acceleration = {});

  /// How many positions come before a sequence's first place, and after its last.
  [[nodiscard]] int padding() const { return window + 2; }
  /// How many seconds a curve lasts longer than its samples.
  [[nodiscard]] double lag() const { return (window + 1) * step; }
  /// The variance in time of the weights by which samples become a curve.
  [[nodiscard]] double variance() const { return step * step * (window * window + 3) / 12; }

  double step = 0;  ///< Seconds.
  int window = 1;   ///< Steps in the running mean.
  Config stride;    ///< The limit on a first difference.
  Config change;    ///< The limit on a second difference.
};

/// @throws InputError if a motion of so many seconds can only come from a slip in the limits.
void require_bearable(double seconds);

/// The first samples of a motion whose curve begins in a moving state, and comes to rest. Backwards, they are its last.
struct EntryRamp {
  /// Brakes as hard as the grid allows, after it has first pushed each joint for some steps.
  /// @param together  Whether the joints stop at one time, so that they keep to a straight line.
  /// @param push      By joint, shares of the limit on acceleration.
  EntryRamp(const Grid& grid, TrajectoryPoint from, bool together, const Config& push = {}, int push_steps = 0);

  TrajectoryPoint state;
  std::vector<Config> samples;  ///< From the padding to the position at rest.
  int fixed = 0;                ///< Before this place the samples are faster than the limit, and no edit may begin.
};
}  // namespace clearway::detail
