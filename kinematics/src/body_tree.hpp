#pragma once
#include <memory>
#include <optional>
#include <vector>

#include "clearway/kinematics/internal/frame_tree.hpp"
#include "kinematics/src/spatial.hpp"

namespace clearway {
struct DynamicsOptions;
}

namespace clearway::detail {
/// What one variable meets in its own joint, and in those that mimic it. Its torque is linear in its state.
struct JointLoad {
  double armature = 0;
  double damping = 0;
  double stiffness = 0;
  double preload = 0;  ///< The springs' share of the torque where the variable is 0.

  [[nodiscard]] double torque(double q, double v, double a) const {
    return armature * a + damping * v + stiffness * q + preload;
  }
};

/// Featherstone's algorithms on the frames of a `FrameTree`, each with all the mass that is rigidly joined to it.
/// Every array has one value for each variable. Nothing is allocated for a robot of usual size.
struct BodyTree {
  /// Recursive Newton-Euler. Adds to `tau` the torques that give `a`; a null `a` is zero.
  void add_torques(const double* q, const double* v, const double* a, double* tau) const;

  /// Composite rigid bodies. Adds the mass matrix to `matrix`, which has `variables` squared values.
  void add_mass_matrix(const double* q, double* matrix) const;

  /// Multiplies `values` by the inverse of the mass matrix. If that is not positive definite, returns a variable that
  /// meets no inertia, and leaves `values` with no meaning.
  [[nodiscard]] std::optional<int> divide_by_mass(const double* q, double* values) const;

  int variables = 0;
  std::vector<MovingFrame> frames;
  std::vector<BodyInertia> inertias;  ///< One for each frame.
  Vec3 gravity_R{};
  std::vector<JointLoad> loads;  ///< One for each variable.
  /// The masses whose weight is borne for the robot, under the opposite gravity. It only ever stands still. May be
  /// null.
  std::shared_ptr<const BodyTree> lifted{};
};

/// @param mass_factors  By link, if there are any: what its mass and inertia are multiplied by.
/// @throws InputError as `Dynamics` does.
[[nodiscard]] BodyTree gather_bodies(const JointGroup& group, const DynamicsOptions& options,
                                     const std::vector<double>& mass_factors = {});
}  // namespace clearway::detail
