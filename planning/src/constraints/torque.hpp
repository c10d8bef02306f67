#pragma once
#include <vector>

#include "clearway/kinematics/internal/torque_range.hpp"
#include "planning/src/constraints/constraint.hpp"

namespace clearway::detail {
/// The torques that move a group and its attached bodies, as rigid bodies under the robot's gravity, within limits.
/// The joints' armatures and springs count, and so do their damping and friction if the robot says that those are real.
/// States are the group's. Torques are for its joints, and then for the held ones that have a limit.
class TorqueConstraint : public Constraint {
 public:
  enum class Mode : std::uint8_t {
    kMoving,
    kHolding,         ///< For a path with no timing: the robot can be held still all along it.
    kHoldingSampled,  ///< For searches: the same at samples, which proves nothing.
  };

  /// @param limits        By joint.
  /// @param mass_factors  By link, if there are any: what its mass is multiplied by.
  TorqueConstraint(const JointGroup& group, const World& world, const JointValues& limits,
                   const std::vector<double>& mass_factors = {});
  /// The same robot in another mode, under other limits.
  [[nodiscard]] TorqueConstraint with(Mode mode, Config limits) const;

  /// What friction leaves of each limit, whichever way the joint turns. Infinite where there is none.
  [[nodiscard]] const Config& limits() const { return limits_; }
  [[nodiscard]] const Config& friction() const { return friction_; }
  /// The torque of each planned joint for each unit of its velocity.
  [[nodiscard]] Config damping() const;
  /// Without friction.
  [[nodiscard]] Config torques(const Config& q, const Config& v, const Config& a) const;
  /// Those that hold it still.
  [[nodiscard]] Config holding(const Config& q) const;

  [[nodiscard]] Value value(const TrajectoryPoint& state) const override;
  [[nodiscard]] bool bound(const Value& first, const Value& last, const Interval& interval) const override;
  [[nodiscard]] Failure failure(const Value& worst) const override;

 private:
  std::vector<std::string> joint_names_;
  Config limits_;
  Config friction_;
  Config held_;  ///< Where the held joints are.
  std::shared_ptr<const BodyTree> bodies_;
  Mode mode_ = Mode::kMoving;
};
}  // namespace clearway::detail
