#pragma once
#include <memory>
#include <string>
#include <vector>

#include "clearway/collision/world.hpp"
#include "clearway/planning/failure.hpp"
#include "clearway/planning/request.hpp"
#include "clearway/trajectory/trajectory.hpp"

namespace clearway::detail {
class Constraint;
class Spline;

/// The tilts, link speeds and torque limits that hold for a group in a world, with the proof's own bounds. Immutable.
class ConstraintSet {
 public:
  struct Member {
    FailureKind kind;  ///< `kTilt`, `kToolSpeed` or `kTorqueLimit`.
    std::string link;  ///< Empty for torques.
    std::shared_ptr<const Constraint> constraint;
  };

  /// @throws InputError if a constraint is malformed, or no proof would hold for the real robot.
  ConstraintSet(const JointGroup& group, const World& world, const std::vector<TiltConstraint>& tilts,
                const std::vector<SpeedLimit>& speed_limits);

  /// One that is not proved at every instant of a curve within a bounded amount of work, or null if all are.
  /// Allocates nothing if the vectors of `scratch` have the right size, and the robot has under 32 moving frames.
  [[nodiscard]] const Member* unproved(const Spline& curve, TrajectoryPoint& scratch) const;

 private:
  std::vector<Member> members_;
};
}  // namespace clearway::detail
