#pragma once
#include <memory>

#include "clearway/scenes/results.hpp"
#include "clearway/scenes/scene.hpp"

namespace clearway {
namespace detail {
class RobotCache;
}

/// Answers scenes. It keeps the last few robots that it read and prepared, and nothing else, so only the first scene
/// with a given robot, group, limits and held values pays for loading. It does not notice later edits to a robot's
/// files: make a new runner for that. Copies share the robots, and any number of threads may use one runner.
///
/// A malformed scene throws InputError with its source and key. One that has no answer returns a result that says why.
class SceneRunner {
 public:
  SceneRunner();

  /// Plans with the scene's `plan_options`. The times in the result's `stats` include preparing the obstacles.
  [[nodiscard]] ScenePlanResult plan(const Scene& scene) const;
  /// Collision-free configurations that reach the scene's goal, which must be a pose or a list that holds one.
  [[nodiscard]] SceneIkResult solve_ik(const Scene& scene) const;
  /// Proves or refutes that `trajectory` goes from the scene's start to its goal, free and inside every limit.
  [[nodiscard]] SceneCheckResult check(const Scene& scene, const Trajectory& trajectory) const;

 private:
  std::shared_ptr<detail::RobotCache> robots_;
};
}  // namespace clearway
