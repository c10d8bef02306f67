#pragma once
#include <memory>
#include <string>
#include <vector>

#include "clearway/model/joint_group.hpp"

namespace clearway {
/// A rigid load that rides on `link` (L), with its centre of mass at C.
struct Payload {
  std::string link{};
  double mass = 0;  ///< Kilograms.
  Eigen::Vector3d p_LC = Eigen::Vector3d::Zero();
  Eigen::Matrix3d inertia = Eigen::Matrix3d::Zero();  ///< About C, in the axes of L, in kg m^2.
};

struct DynamicsOptions {
  Eigen::Vector3d gravity{0, 0, -9.81};  ///< In the world's axes, in m/s^2.
  bool damping = false;                  ///< Whether each joint resists with its damping times its velocity.
  bool friction = false;                 ///< Whether each joint that is moving resists with its friction.
  std::vector<Payload> payloads{};
};

using MassMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::DontAlign>;

/// The rigid-body dynamics of a group whose robot's root is fixed in the world. Joints outside the group are rigid at
/// their held values, a mimic joint is driven by the joint that it follows, and a link with no inertial is massless.
/// The joints' armatures and springs count.
/// Immutable. Copies share it, and any number of threads may use it.
///
/// Positions `q`, velocities `v`, accelerations `a` and torques `tau` have one value for each joint in
/// `group.joint_names()` order. A torque is in N m, or N for a prismatic joint. No limit is checked. Each query throws
/// InputError if an argument has the wrong size or is not finite.
class Dynamics {
 public:
  /// @throws InputError if gravity is not finite, or a payload has an unknown link or an impossible mass or inertia.
  explicit Dynamics(const JointGroup& group, const DynamicsOptions& options = {});

  /// The torques that give the accelerations `a`.
  [[nodiscard]] Config inverse(ConfigView q, ConfigView v, ConfigView a) const;

  /// The symmetric M for which `inverse(q, v, a)` is `M * a + inverse(q, v, 0)`.
  [[nodiscard]] MassMatrix mass_matrix(ConfigView q) const;

  /// The accelerations that the torques `tau` give.
  /// @throws InputError, which names a joint, if the mass matrix at `q` is singular or not positive definite.
  [[nodiscard]] Config forward(ConfigView q, ConfigView v, ConfigView tau) const;

 private:
  struct Data;
  std::shared_ptr<const Data> data_;
};
}  // namespace clearway
