#pragma once
#include <string>
#include <vector>

#include "clearway/trajectory/trajectory.hpp"

// States as callers give them.
namespace clearway::detail {
/// The state at a start, where empty rates are zero. @throws InputError if one is malformed.
[[nodiscard]] TrajectoryPoint start_state(const JointGroup& group, ConfigView start, const Config& velocity,
                                          const Config& acceleration);
/// A measured state without a sensor's noise: at rest if it all but is, and on a rate's limit if it is a hair past it.
[[nodiscard]] TrajectoryPoint without_noise(const JointGroup& group, TrajectoryPoint state);

/// For each joint of the group, its place among `names`.
/// @throws InputError, which calls their owner `what`, unless they are the group's joints.
[[nodiscard]] std::vector<Eigen::Index> group_order(const JointGroup& group, const std::vector<std::string>& names,
                                                    const std::string& what);
/// @throws InputError unless it has the group's joints.
[[nodiscard]] Trajectory in_group_order(const JointGroup& group, const Trajectory& trajectory);
}  // namespace clearway::detail
