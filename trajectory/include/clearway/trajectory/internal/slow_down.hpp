#pragma once
#include <functional>
#include <vector>

#include "clearway/core/internal/deadline.hpp"
#include "clearway/trajectory/trajectory.hpp"

namespace clearway::detail {
struct TorqueLimits {
  Config limits{};  ///< Empty if there are none.
  /// Inverse dynamics: a torque for each limit, from positions, velocities and accelerations.
  std::function<Config(const Config&, const Config&, const Config&)> at{};
  Config damping{};  ///< The share of `at` that is each joint's velocity times this. Empty if there is none.
};

/// The greatest share of its cap that the speed of any link has in a state. Empty if no link has a cap.
using SpeedShare = std::function<double(const TrajectoryPoint&)>;

/// Follows the same path no faster anywhere, and slower where a rate, a torque or a link's speed would pass its limit.
/// A trajectory that keeps them all comes back as it is. Torques and speeds are only sampled, so the result still has
/// to be proved, and that fails wherever the robot cannot be held still.
///
/// @param marks    Times of some of the points, in order. They are changed to those points' new times.
/// @throws Interrupted
[[nodiscard]] Trajectory slow_down(const Trajectory& trajectory, const JointGroup& group, const TorqueLimits& torques,
                                   const SpeedShare& speeds, std::vector<double>& marks, const Deadline& deadline);
}  // namespace clearway::detail
