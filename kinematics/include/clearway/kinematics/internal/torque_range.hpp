#pragma once
#include <memory>
#include <vector>

#include "clearway/kinematics/dynamics.hpp"

namespace clearway::detail {
/// A group's masses, for inverse dynamics with no checks of its arguments.
struct BodyTree;

/// @param mass_factors  By link, if there are any: what its mass and inertia are multiplied by.
/// @throws InputError as `Dynamics` does.
[[nodiscard]] std::shared_ptr<const BodyTree> make_body_tree(const JointGroup& group, const DynamicsOptions& options,
                                                             const std::vector<double>& mass_factors);
/// Adds to `tau` the torques that give `a`. Each array has a value for each joint.
void add_torques(const BodyTree& tree, const double* q, const double* v, const double* a, double* tau);
/// The dry friction that each variable meets, in its own joint and in those that mimic it. `BodyTree` leaves it out.
[[nodiscard]] Config gather_friction(const JointGroup& group);

/// A number that is known to lie within `radius` of `centre`.
struct Range {
  double centre = 0;
  double radius = 0;
};

struct JointRanges {
  Range position, velocity, acceleration;
};

/// Inverse dynamics on ranges. Each torque, at any state within the joints' ranges, is within the range written,
/// rounding aside. Both are by variable.
void torque_ranges(const BodyTree& tree, const JointRanges* joints, Range* torques);
}  // namespace clearway::detail
