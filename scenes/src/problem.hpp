#pragma once
#include <set>

#include "clearway/scenes/scene.hpp"
#include "scenes/src/robot_cache.hpp"

// Looks up a scene's names in its robot, and lays each fault to the key that brought it.
namespace clearway::detail {
/// A scene whose names have been looked up in its robot.
struct Problem {
  Planner planner;
  Config start;
  std::vector<Goal> goals;
  PlanOptions options;
  std::vector<std::string> warnings;
  double load_us;
};

/// @throws InputError, also if the scene has arms.
[[nodiscard]] Problem resolve(const Scene& scene, RobotCache& cache);

/// Gives a world the scene's attached bodies, allowed collisions, margins and zone.
[[nodiscard]] World furnished(World world, const Scene& scene);

/// The scene's bodies and zone, and the links of the robot, if there is one.
[[nodiscard]] std::set<std::string> names_in(const Scene& scene, const Robot* robot);
/// @throws InputError if an allowed collision or a margin has any other name.
void require_known_rules(const Scene& scene, const std::set<std::string>& known);

/// Such as "scene.json: goal".
[[nodiscard]] std::string place(const Scene& scene, const std::string& key);
/// Such as "goal[2]".
[[nodiscard]] std::string item(const char* key, std::size_t index);
}  // namespace clearway::detail
