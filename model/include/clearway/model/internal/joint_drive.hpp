#pragma once
#include <vector>

#include "clearway/model/joint_group.hpp"

namespace clearway::detail {
/// How a group's configuration q sets one joint: `multiplier * q[variable] + offset`, or `offset` if it is held.
struct JointDrive {
  int variable = -1;  ///< Negative for a joint that is fixed or held.
  double multiplier = 0;
  double offset = 0;
};

/// The joint whose value sets this one: the one that it mimics, or itself.
[[nodiscard]] inline const std::string& driver_of(const Joint& joint) {
  return joint.mimic ? joint.mimic->joint : joint.name;
}

/// One for each of `group.robot().joints()`.
[[nodiscard]] std::vector<JointDrive> joint_drives(const JointGroup& group);
}  // namespace clearway::detail
