#include "scenes/src/sensed_obstacles.hpp"

#include <algorithm>
#include <cmath>

#include "clearway/collision/checker.hpp"
#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "scenes/src/json_node.hpp"

namespace clearway::detail {
namespace {
/// A robot that a sensor may have seen.
struct SeenRobot {
  CollisionModel model;
  Config start;
  std::vector<AttachedBody> attached;

  /// Adds its attached bodies.
  [[nodiscard]] World loaded(World world) const {
    for (const AttachedBody& body : attached) world.attach(body);
    return world;
  }
  [[nodiscard]] PointCloud take_out_of(const PointCloud& cloud, const Pose& X_WC, double padding) const {
    return CollisionChecker(model, loaded({})).without_robot(cloud, X_WC, start, padding);
  }
};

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

/// Replaces each cloud of that name with what `sift` leaves of it. `key` is the scene's, and `where` ends the warning.
template <class Sift>
void sift_clouds(std::vector<Obstacle>& obstacles, const std::string& name, const std::string& key,
                 const std::string& where, std::vector<std::string>& warnings, const Sift& sift) {
  bool found = false;
  for (Obstacle& obstacle : obstacles) {
    const auto* cloud = std::get_if<PointCloud>(&obstacle.shape);
    if (cloud == nullptr || obstacle.name != name) continue;
    PointCloud rest = blaming(quote(name), [&] { return sift(*cloud, obstacle.pose_at(0)); });
    warnings.push_back(key + " took " + describe_loss(*cloud, rest) + " out of " + quote(name) + where);
    obstacle.shape = std::move(rest);
    found = true;
  }
  if (!found) throw InputError(key + " names " + quote(name) + ", which is no point cloud");
}

/// The scene's obstacles but one.
World world_without(const Scene& scene, const std::string& name) {
  World world;
  for (const Obstacle& obstacle : scene.obstacles) {
    if (obstacle.name != name) world.add(obstacle);
  }
  return world;
}

const char* at_start(const std::vector<SeenRobot>& robots) {
  return robots.size() == 1 ? "the robot at its start" : "the arms at their starts";
}

void replace_depth_image(const Scene& scene, const std::string& name, const std::vector<SeenRobot>& robots,
                         std::vector<Obstacle>& obstacles, std::vector<std::string>& warnings) {
  const auto whole = std::ranges::find(obstacles, name, &Obstacle::name);
  if (whole == obstacles.end()) throw InputError("depth_images names " + quote(name) + ", which is no obstacle");
  SceneDepthImage depth = scene.depth_images.at(name);
  depth.camera.X_WC = whole->pose_at(0);
  if (depth.options.unseen && whole->changes())
    throw InputError(quote(name) + " has 'unseen', which is fixed in the world, so it cannot move or grow");
  World world = robots.front().loaded(world_without(scene, name));
  const auto first = std::ssize(world.obstacles());
  DepthCounts counts = blaming(quote(name), [&] {
    return add_depth_image(world, name, depth.image, depth.camera, robots.front().model, robots.front().start,
                           depth.options);
  });
  std::vector<Obstacle> parts(world.obstacles().begin() + first, world.obstacles().end());
  for (std::size_t i = 1; i < robots.size() && depth.options.remove_robot; ++i) {
    for (Obstacle& part : parts)
      part.shape = robots[i].take_out_of(std::get<PointCloud>(part.shape), part.X_WB, *depth.options.remove_robot);
  }
  counts.removed += counts.kept - std::get<PointCloud>(parts.front().shape).points().size();
  whole->shape = parts.front().shape;
  obstacles.insert(whole + 1, parts.begin() + 1, parts.end());
  if (counts.invalid + counts.removed == 0) return;
  warnings.push_back(quote(name) + ": of its " + std::to_string(depth.image.metres().size()) + " pixels, " +
                     std::to_string(counts.invalid) + " have no reading in range, and " +
                     std::to_string(counts.removed) + " were taken out as " + at_start(robots) +
                     (depth.options.remove_bodies.empty() ? "" : " or as one of remove_bodies"));
}

std::vector<Obstacle> sifted_obstacles(const Scene& scene, const std::vector<SeenRobot>& robots,
                                       std::vector<std::string>& warnings) {
  std::vector<Obstacle> obstacles = scene.obstacles;
  for (const auto& entry : scene.remove_robot) {
    const std::string where = ", within " + millimetres(entry.second) + " of " + at_start(robots);
    sift_clouds(obstacles, entry.first, "remove_robot", where, warnings, [&](PointCloud cloud, const Pose& X_WC) {
      for (const SeenRobot& robot : robots) cloud = robot.take_out_of(cloud, X_WC, entry.second);
      return cloud;
    });
  }
  for (const auto& entry : scene.remove_bodies) {
    const World world = robots.front().loaded(world_without(scene, entry.first));
    sift_clouds(obstacles, entry.first, "remove_bodies", "", warnings, [&](const PointCloud& cloud, const Pose& X_WC) {
      return without_bodies(cloud, X_WC, world, entry.second);
    });
  }
  for (const auto& entry : scene.depth_images) replace_depth_image(scene, entry.first, robots, obstacles, warnings);
  return obstacles;
}
}  // namespace

std::vector<Obstacle> obstacles_without_robot(const Scene& scene, const CollisionModel& model, ConfigView start,
                                              std::vector<std::string>& warnings) {
  return sifted_obstacles(scene, {SeenRobot{model, start, scene.attached}}, warnings);
}

std::vector<Obstacle> obstacles_without_arms(const Scene& scene, const std::vector<Arm>& arms,
                                             std::vector<std::string>& warnings) {
  std::vector<SeenRobot> robots;
  robots.reserve(arms.size());
  for (const Arm& arm : arms) robots.push_back({arm.planner.model(), arm.start, arm.own.attached()});
  return sifted_obstacles(scene, robots, warnings);
}

std::string removal_hint(const Scene& scene, const Failure& failure) {
  for (const Obstacle& obstacle : scene.obstacles) {
    if (!std::holds_alternative<PointCloud>(obstacle.shape)) continue;
    const auto names_it = [&obstacle](const Failure& one) { return std::ranges::count(one.names, obstacle.name) > 0; };
    if (!names_it(failure) && std::ranges::none_of(failure.causes, names_it)) continue;
    const auto depth = scene.depth_images.find(obstacle.name);
    const bool is_image = depth != scene.depth_images.end();
    const bool is_set =
        is_image ? depth->second.options.remove_robot.has_value() : scene.remove_robot.contains(obstacle.name);
    return "; if the sensor saw the robot itself, " +
           std::string(is_set ? "raise 'remove_robot' above the margin" : "set 'remove_robot'") + " in the " +
           (is_image ? "'depth'" : "'points'") + " of " + quote(obstacle.name);
  }
  return {};
}
}  // namespace clearway::detail
