#pragma once
#include <string>
#include <vector>

#include "clearway/planning/result.hpp"
#include "clearway/planning/task.hpp"
#include "clearway/scenes/results.hpp"
#include "clearway/scenes/scene.hpp"
#include "clearway/scenes/scene_reach.hpp"

// A scene and its motion as a web page: see docs/viewer.md. Any number of threads may call these functions.
namespace clearway {
struct ViewResult {
  std::string html{};                ///< One page that works offline. A scene that fails has one too, which shows why.
  Status status = Status::kSuccess;  ///< Of the plan or the check.
  std::string message{};
  std::vector<std::string> warnings{};

  explicit operator bool() const { return status == Status::kSuccess; }
};

/// Plans the scene, of one robot or of `arms`, and shows the motion or the reason that there is none.
/// @throws InputError if the scene is malformed. A visual mesh that cannot be read is only a warning.
[[nodiscard]] ViewResult view(const Scene& scene);
/// Checks a motion from any source against the scene, and shows it with its first fault, if any.
[[nodiscard]] ViewResult view(const Scene& scene, const std::vector<Segment>& segments);
/// The same for a scene of `arms`, as `SceneRunner::check_arms` does.
[[nodiscard]] ViewResult view(const Scene& scene, const std::vector<ArmSegments>& arms);
/// Draws a map of reach in its scene, with the robot at its start.
[[nodiscard]] ViewResult view(const Scene& scene, const SceneReachMap& map);
}  // namespace clearway
