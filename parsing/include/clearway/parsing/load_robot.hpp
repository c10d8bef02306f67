#pragma once
#include <filesystem>
#include <map>
#include <string>

#include "clearway/model/robot.hpp"

namespace clearway {
struct LoadOptions {
  std::filesystem::path srdf{};                             ///< Groups, states and disabled pairs. Optional.
  std::map<std::string, std::filesystem::path> packages{};  ///< The folder of each `package://name`. Optional.
  Pose X_WR = Pose::Identity();                             ///< The pose of the root link (R) in the world (W).
  bool read_meshes = true;  ///< Without its collision meshes a robot has kinematics, but cannot be planned for.
};

/// Reads a URDF file. What had to be assumed is in the robot's `description().warnings`.
/// @throws InputError with the file and line. Safe to call from any number of threads.
[[nodiscard]] Robot load_robot(const std::filesystem::path& model, const LoadOptions& options = {});
}  // namespace clearway
