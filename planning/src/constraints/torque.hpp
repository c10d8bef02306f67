#pragma once
#include <optional>
#include <vector>

#include "clearway/collision/world.hpp"
#include "clearway/planning/result.hpp"
#include "kinematics/src/body_tree.hpp"

namespace clearway::detail {
/// The torques that move a group and its attached bodies, as rigid bodies under the earth's gravity.
/// States are the group's. Torques are for its joints, and then for any idle ones.
class Loads {
 public:
  /// @param limits        On the torques, by joint. They may be of joints that the group holds still.
  /// @param mass_factors  By link, if there are any: what its mass is multiplied by.
  Loads(const JointGroup& group, const World& world, const JointValues& limits,
        const std::vector<double>& mass_factors = {});

  [[nodiscard]] const std::vector<std::string>& joint_names() const { return joint_names_; }
  /// Infinite where there is none.
  [[nodiscard]] const Config& limits() const { return limits_; }
  [[nodiscard]] Config torques(const Config& q, const Config& v, const Config& a) const;
  /// Those that hold it still.
  [[nodiscard]] Config holding(const Config& q) const;

  /// Proves that torques stay within the limits at every instant, and then returns nothing.
  /// Otherwise, about when that stops.
  [[nodiscard]] std::optional<double> first_doubt(const Trajectory& trajectory) const;
  /// Raises each joint's peak to the greatest torque in samples of the trajectory.
  void raise_peaks(const Trajectory& trajectory, std::vector<TorquePeak>& peaks) const;

 private:
  class Bound;
  std::vector<std::string> joint_names_;
  Config limits_;
  Config idle_;  ///< Where the idle joints are.
  BodyTree bodies_;
};

/// By joint, the worst torque of the model as it is and of seeded draws of it, with masses off by up to `mass_error`.
/// @throws InputError unless `mass_error` is from 0 to 1.
[[nodiscard]] std::vector<TorquePeak> worst_torques(const JointGroup& group, const World& world,
                                                    const Trajectory& trajectory, double mass_error,
                                                    std::uint64_t seed);
}  // namespace clearway::detail
