#pragma once
#include <string>
#include <vector>

#include "clearway/model/joint_group.hpp"

namespace clearway::detail {
/// The torque limits that hold for a group, by joint: those of its own joints, and of the held ones that bear a load
/// or are limited by name. Empty if torque is not limited.
/// @param loaded_links  The links that carry a body with a mass.
[[nodiscard]] JointValues torque_limits(const JointGroup& group, const std::vector<std::string>& loaded_links);
}  // namespace clearway::detail
