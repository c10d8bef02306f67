#pragma once
#include <optional>
#include <string>
#include <vector>

#include "clearway/trajectory/internal/spline.hpp"
#include "planning/src/constraints/tilt.hpp"
#include "planning/src/constraints/torque.hpp"

namespace clearway::detail {
struct Failure {
  Status status;
  std::string message;
  JointValues at{};  ///< The pose that the message is about, unless that is the start. For the viewer.
};

[[nodiscard]] inline JointValues values_of(const JointGroup& group, const Config& q) {
  JointValues values;
  for (Eigen::Index j = 0; j < q.size(); ++j) values[group.joint_names()[j]] = q[j];
  return values;
}

/// What a configuration must do besides being free: keep each tilt and, if torque is limited, be one in which the robot
/// can be held still. Belongs to one thread.
class Conditions {
 public:
  /// @param idle_limits  Torque limits to keep besides those that the group has in this world, by joint.
  /// @throws InputError if a constraint is malformed.
  Conditions(const JointGroup& group, const World& world, const std::vector<TiltConstraint>& constraints,
             const JointValues& idle_limits = {});

  [[nodiscard]] bool any() const { return !tilts_.empty() || loads_; }
  [[nodiscard]] const std::vector<Tilt>& tilts() const { return tilts_; }
  /// Present if torque is limited.
  [[nodiscard]] const std::optional<Loads>& loads() const { return loads_; }

  /// What a configuration breaks, as the end of a sentence about it. A tilt has the status `tilted`.
  [[nodiscard]] std::optional<Failure> breach(const Config& q, Status tilted) const;
  /// Searches keep some torque in hand, for moving. This gives up as much of that as a start or goal needs.
  void take_in(const Config& q);

  /// For searches. Tilts are proved, and torques are sampled.
  [[nodiscard]] bool hold(const double* from, const double* to);
  [[nodiscard]] bool hold(const Spline& curve) const;

  /// Moves a configuration to where each tilt has room. Returns whether that worked.
  bool level(Config& q, const Config& lower, const Config& upper) const;
  /// About the longest straight motion between such configurations that keeps the tilts.
  [[nodiscard]] double longest_step() const;

 private:
  const JointGroup& group_;
  std::vector<Tilt> tilts_;
  std::optional<Loads> loads_;
  Config usable_torque_;
  Spline line_;
};
}  // namespace clearway::detail
