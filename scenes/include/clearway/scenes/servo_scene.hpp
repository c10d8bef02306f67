#pragma once
#include "clearway/control/servo.hpp"
#include "clearway/scenes/scene_runner.hpp"

// Scenes for a servo. See docs/servo.md.
namespace clearway {
/// As `read_scene` and `parse_scene`, but the scene need have no goal. It then has an empty list of them.
[[nodiscard]] Scene read_servo_scene(const std::filesystem::path& file);
[[nodiscard]] Scene parse_servo_scene(std::string_view text, const std::filesystem::path& folder,
                                      const std::string& source = "scene");

/// A scene's constraints, seed and rates at the start, and its `clearance` if that is less than a servo's default.
/// @throws InputError if a rate is of no joint of the group.
[[nodiscard]] ServoOptions servo_options(const Scene& scene, const JointGroup& group);
}  // namespace clearway
