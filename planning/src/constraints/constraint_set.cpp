#include "clearway/planning/internal/constraint_set.hpp"

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/model/internal/torque_limits.hpp"
#include "planning/src/constraints/torque.hpp"
#include "planning/src/proof/move_problem.hpp"
#include "planning/src/proof/premises.hpp"

namespace clearway::detail {
ConstraintSet::ConstraintSet(const JointGroup& group, const World& world, const std::vector<TiltConstraint>& tilts,
                             const std::vector<SpeedLimit>& speed_limits) {
  require_sound_premises(group, world);
  if (const auto failure = held_out_of_limits(group))
    throw InputError(describe(placed(FailurePlace::kStart, *failure), {}));
  for (const TiltConstraint& tilt : tilts)
    members_.push_back({FailureKind::kTilt, tilt.link, make_tilt(group, world, tilt)});
  for (const auto& [link, speed] : speed_limits) {
    if (!(speed > 0 && std::isfinite(speed)))
      throw InputError("the speed limit of " + quote(link) + " is " + number(speed) + ", but must be above 0 m/s");
    members_.push_back({FailureKind::kToolSpeed, link, make_max_speed(group, {group, world, link}, speed)});
  }
  if (const JointValues limits = torque_limits(group, loaded_links(world)); !limits.empty())
    members_.push_back({FailureKind::kTorqueLimit, "", std::make_shared<TorqueConstraint>(group, world, limits)});
}

const ConstraintSet::Member* ConstraintSet::unproved(const Spline& curve, TrajectoryPoint& scratch) const {
  for (const Member& member : members_) {
    if (!holds_along(*member.constraint, curve, scratch)) return &member;
  }
  return nullptr;
}
}  // namespace clearway::detail
