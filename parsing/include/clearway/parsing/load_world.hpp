#pragma once
#include <filesystem>
#include <string>
#include <vector>

#include "clearway/parsing/load_robot.hpp"

namespace clearway {
/// One collision shape (S) of a world file (F).
struct WorldShape {
  std::string name{};  ///< Of the model or object that it is part of.
  Shape shape{};
  Pose X_FS = Pose::Identity();
};

/// Reads every collision shape of an SDF or MJCF file, or of a MoveIt `.scene`. Of the options it uses `packages`
/// and `package_path`. What had to be assumed is added to `warnings`, if given.
/// @throws InputError with the file and line, also for a shape that it cannot model. Safe to call from any thread.
[[nodiscard]] std::vector<WorldShape> load_world(const std::filesystem::path& file, const LoadOptions& options = {},
                                                 std::vector<std::string>* warnings = nullptr);
}  // namespace clearway
