#include "scenes/src/sensed_obstacles.hpp"

#include "clearway/collision/checker.hpp"
#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"

namespace clearway::detail {
std::vector<Obstacle> obstacles_without_robot(const Scene& scene, const CollisionModel& model, ConfigView start) {
  std::vector<Obstacle> obstacles = scene.obstacles;
  if (scene.remove_robot.empty()) return obstacles;
  World loads;
  for (const AttachedBody& body : scene.attached) loads.attach(body);
  const CollisionChecker robot(model, loads);
  for (const auto& [name, padding] : scene.remove_robot) {
    bool found = false;
    for (Obstacle& obstacle : obstacles) {
      const auto* cloud = std::get_if<PointCloud>(&obstacle.shape);
      if (cloud == nullptr || obstacle.name != name) continue;
      obstacle.shape = robot.without_robot(*cloud, obstacle.X_WB, start, padding);
      found = true;
    }
    if (!found) throw InputError("remove_robot names " + quote(name) + ", which is no point cloud");
  }
  return obstacles;
}

std::string removal_hint(const Scene& scene, const std::string& message) {
  for (const Obstacle& obstacle : scene.obstacles) {
    if (!std::holds_alternative<PointCloud>(obstacle.shape)) continue;
    if (message.find(quote(obstacle.name)) == std::string::npos) continue;
    return "; if the sensor saw the robot itself, " +
           std::string(scene.remove_robot.contains(obstacle.name) ? "raise 'remove_robot' above the margin"
                                                                  : "set 'remove_robot'") +
           " in the 'points' of " + quote(obstacle.name);
  }
  return {};
}
}  // namespace clearway::detail
