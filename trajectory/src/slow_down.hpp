#pragma once
#include <functional>
#include <vector>

#include "clearway/trajectory/trajectory.hpp"

namespace clearway::detail {
/// Inverse dynamics: the torques for positions, velocities and accelerations.
using TorqueFunction = std::function<Config(const Config&, const Config&, const Config&)>;

/// Follows the same path no faster anywhere, and slower where a rate or a torque would pass its limit. A trajectory
/// that keeps them all comes back as it is. Torques are only sampled, so the result still has to be proved, and that
/// fails wherever the robot cannot be held still.
///
/// @param torques  Called only if `limits` has torques.
/// @param marks    Times of some of the points, in order. They are changed to those points' new times.
[[nodiscard]] Trajectory slow_down(const Trajectory& trajectory, const JointGroup& group, const TorqueFunction& torques,
                                   std::vector<double>& marks);
}  // namespace clearway::detail
