#pragma once
#include <string>
#include <vector>

#include "clearway/model/joint_group.hpp"

namespace clearway::detail {
/// The limits of a group, from the model, the options and the defaults. What had to be assumed is added to `warnings`.
/// @param planned    The place in `robot.joints()` of each planned joint.
/// @param variables  The place in the group of each of `robot.joints()`, or -1.
/// @throws InputError for an override or a scale that is out of range, or that names no movable joint.
[[nodiscard]] JointLimits group_limits(const Robot& robot, const std::vector<std::size_t>& planned,
                                       const std::vector<int>& variables, const GroupOptions& options,
                                       std::vector<std::string>& warnings);
}  // namespace clearway::detail
