#pragma once
#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "clearway/model/robot.hpp"

namespace clearway {
/// Every field is optional. A package is looked for in `packages`, `package_path`, the folders around the file,
/// `ROS_PACKAGE_PATH` and `AMENT_PREFIX_PATH`, in that order.
struct LoadOptions {
  std::filesystem::path srdf{};                             ///< Groups, states and disabled pairs. May be xacro.
  std::filesystem::path joint_limits{};                     ///< MoveIt's `joint_limits.yaml`.
  std::map<std::string, std::filesystem::path> packages{};  ///< The folder of each package, by name.
  std::vector<std::filesystem::path> package_path{};        ///< Folders to search for other packages.
  std::map<std::string, std::string> args{};                ///< Arguments of the xacro files.
  /// The lower and upper position of joints, by name. They replace the model's limits, and are what lets a planar or
  /// floating joint move: see docs/mobile-bases.md.
  std::map<std::string, std::pair<double, double>> bounds{};
  /// Links whose collision meshes may be missing or unreadable. Each that is gets a warning, and is not checked.
  /// Nor is a link here that has only visual geometry.
  std::vector<std::string> waived_links{};
  Pose X_WR = Pose::Identity();  ///< The pose of the root link (R) in the world (W).
  bool read_meshes = true;       ///< Without its collision meshes a robot has kinematics, but cannot be planned for.
};

/// Reads a URDF, xacro, SDF or MJCF file. What had to be assumed is in the robot's `description().warnings`.
/// @throws InputError with the file and line. Safe to call from any number of threads.
[[nodiscard]] Robot load_robot(const std::filesystem::path& model, const LoadOptions& options = {});
}  // namespace clearway
