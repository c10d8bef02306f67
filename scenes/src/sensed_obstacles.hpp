#pragma once
#include "clearway/collision/collision_model.hpp"
#include "clearway/planning/failure.hpp"
#include "clearway/scenes/scene.hpp"

namespace clearway::detail {
/// The scene's obstacles, with the robot at its start and named bodies taken out of the clouds and depth images
/// that ask for it.
/// Adds to `warnings` how much each cloud lost, as a real obstacle near the robot goes too.
[[nodiscard]] std::vector<Obstacle> obstacles_without_robot(const Scene& scene, const CollisionModel& model,
                                                            ConfigView start, std::vector<std::string>& warnings);
/// As above, with each of the scene's arms taken out.
[[nodiscard]] std::vector<Obstacle> obstacles_without_arms(const Scene& scene, const std::vector<Arm>& arms,
                                                           std::vector<std::string>& warnings);

/// What to add to the `message` about a start in collision, if it names a cloud that may show the robot itself.
[[nodiscard]] std::string removal_hint(const Scene& scene, const Failure& failure);
}  // namespace clearway::detail
