#pragma once
#include <filesystem>

#include "clearway/scenes/scene.hpp"
#include "scenes/src/json_node.hpp"

namespace clearway::detail {
/// A pose. @param also  A further key that it may have.
[[nodiscard]] Pose read_pose(const JsonNode& node, std::string_view also = "xyz");
/// The `pose` of `owner`, or the identity if it has none.
[[nodiscard]] Pose read_pose_of(const JsonNode& owner);
[[nodiscard]] Box read_box(const JsonNode& node);

/// Fills in the scene's obstacles, attached bodies and zone, and the bodies that the steps of its task add, and reads
/// their meshes. Does the same for its arms. Its packages, task and arms must be filled in.
void read_bodies(const JsonNode& document, const std::filesystem::path& folder, Scene& scene);
}  // namespace clearway::detail
