#pragma once
#include <vector>

#include "kinematics/src/body_tree.hpp"

namespace clearway::detail {
/// A number that is known to lie within `radius` of `centre`.
struct Range {
  double centre = 0;
  double radius = 0;
};

struct JointRanges {
  Range position, velocity, acceleration;
};

/// Inverse dynamics on ranges. Each torque, at any state within the joints' ranges, is within the range returned,
/// rounding aside. Both are by variable.
[[nodiscard]] std::vector<Range> torque_ranges(const BodyTree& tree, const std::vector<JointRanges>& joints);
}  // namespace clearway::detail
