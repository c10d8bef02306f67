#include "scenes/src/sensed_obstacles.hpp"

#include <algorithm>
#include <cmath>

#include "clearway/collision/checker.hpp"
#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"

namespace clearway::detail {
namespace {
std::string describe_loss(const PointCloud& whole, const PointCloud& rest) {
  if (whole.sides().empty()) {
    return std::to_string(whole.points().size() - rest.points().size()) + " of " +
           std::to_string(whole.points().size()) + " points";
  }
  // Large cubes are divided, so they are counted in cubes of the smallest size.
  const double smallest = std::ranges::min(whole.sides());
  const auto cells = [smallest](const PointCloud& cloud) {
    double count = 0;
    for (const double side : cloud.sides()) count += std::pow(side / smallest, 3);
    return count;
  };
  return number(std::round(cells(whole) - cells(rest)), 15) + " of " + number(std::round(cells(whole)), 15) + " cells";
}
}  // namespace

std::vector<Obstacle> obstacles_without_robot(const Scene& scene, const CollisionModel& model, ConfigView start,
                                              std::vector<std::string>& warnings) {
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
      PointCloud rest = robot.without_robot(*cloud, obstacle.X_WB, start, padding);
      warnings.push_back("remove_robot took " + describe_loss(*cloud, rest) + " out of " + quote(name) + ", within " +
                         millimetres(padding) + " of the robot at its start");
      obstacle.shape = std::move(rest);
      found = true;
    }
    if (!found) throw InputError("remove_robot names " + quote(name) + ", which is no point cloud");
  }
  return obstacles;
}

std::string removal_hint(const Scene& scene, const Failure& failure) {
  for (const Obstacle& obstacle : scene.obstacles) {
    if (!std::holds_alternative<PointCloud>(obstacle.shape)) continue;
    const auto names_it = [&obstacle](const Failure& one) { return std::ranges::count(one.names, obstacle.name) > 0; };
    if (!names_it(failure) && std::ranges::none_of(failure.causes, names_it)) continue;
    return "; if the sensor saw the robot itself, " +
           std::string(scene.remove_robot.contains(obstacle.name) ? "raise 'remove_robot' above the margin"
                                                                  : "set 'remove_robot'") +
           " in the 'points' of " + quote(obstacle.name);
  }
  return {};
}
}  // namespace clearway::detail
