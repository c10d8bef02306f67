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

/// One for each of `group.robot().joints()`.
[[nodiscard]] std::vector<JointDrive> joint_drives(const JointGroup& group);
}  // namespace clearway::detail
