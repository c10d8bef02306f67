#include "clearway/scenes/servo_scene.hpp"

namespace clearway {
ServoOptions servo_options(const Scene& scene, const JointGroup& group) {
  const PlanOptions& asked = scene.plan_options;
  return {
      .clearance = std::min(asked.clearance, ServoOptions().clearance),
      .seed = asked.seed,
      .constraints = asked.constraints,
      .speed_limits = asked.speed_limits,
      .start_velocity = scene.start_velocity.empty() ? asked.start_velocity : group.velocities(scene.start_velocity),
      .start_acceleration =
          scene.start_acceleration.empty() ? asked.start_acceleration : group.accelerations(scene.start_acceleration)};
}
}  // namespace clearway
