#pragma once
#include <filesystem>

#include "clearway/scenes/scene.hpp"
#include "scenes/src/json_node.hpp"

namespace clearway::detail {
/// The `pose` of `owner`, or the identity if it has none.
[[nodiscard]] Pose read_pose_of(const JsonNode& owner);

/// Fills in the scene's obstacles and attached bodies, and reads their meshes. Its packages must be filled in.
void read_bodies(const JsonNode& document, const std::filesystem::path& folder, Scene& scene);
}  // namespace clearway::detail
