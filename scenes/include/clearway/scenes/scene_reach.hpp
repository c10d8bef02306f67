#pragma once
#include "clearway/planning/reach.hpp"
#include "clearway/scenes/scene_runner.hpp"

namespace clearway {
struct SceneReachMap : ReachMap {
  std::string name{};  ///< The scene's.
  std::vector<std::string> warnings{};
};

/// Maps where a link can reach in a scene, under its constraints, posture and seed. The scene needs no goal: see
/// `read_servo_scene`. If the request names no link, it is that of the scene's first pose goal, path or pick.
/// @throws InputError if either is malformed. Safe to call from any number of threads.
[[nodiscard]] SceneReachMap map_reach(const SceneRunner& runner, const Scene& scene, ReachRequest request,
                                      std::size_t threads = 0);

/// As in docs/batches.md, with no final newline.
[[nodiscard]] std::string to_json(const SceneReachMap& map);
}  // namespace clearway
