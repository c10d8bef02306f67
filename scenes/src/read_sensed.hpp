#pragma once
#include "clearway/scenes/scene.hpp"
#include "scenes/src/json_node.hpp"

// The keys of obstacles that a sensor saw.
namespace clearway::detail {
/// The padding that a `remove_robot` asks for, or nothing if it is false.
[[nodiscard]] std::optional<double> read_robot_padding(const JsonNode& node);
[[nodiscard]] BodyPaddings read_body_paddings(const JsonNode& node);

/// Adds an obstacle's `depth` to the scene. `file` is where its image is.
void add_depth_obstacle(const JsonNode& node, const std::filesystem::path& file, const std::string& name,
                        const Pose& X_WC, Scene& scene);
}  // namespace clearway::detail
