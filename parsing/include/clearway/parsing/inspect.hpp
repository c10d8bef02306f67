#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "clearway/model/description.hpp"

namespace clearway {
/// See docs/inspect.md for the test behind each.
enum class FindingKind {
  kMissingCollisionMesh,
  kUnreadableCollisionMesh,
  kMeshUnits,
  kVisualWithoutCollision,
  kZeroSizeCollision,
  kOpenCollisionMesh,
  kImpossibleInertia,
  kEqualLimits,
  kZeroLimit,
  kWarning,  ///< One of the description's `warnings`, or what had to be assumed of a collision mesh.
  kMissingVisualMesh,
  kUnreadableVisualMesh,
};

/// The name in JSON, such as "missing_collision_mesh".
[[nodiscard]] std::string_view to_string(FindingKind kind);

/// Something about a robot that looks wrong.
struct Finding {
  FindingKind kind = FindingKind::kWarning;
  std::string place{};  ///< "file:line", or empty if that is not known.
  std::string message{};
  bool blocks_planning = false;  ///< Unless the link is waived.
};

/// What looks wrong with a robot, in the order of `FindingKind` and then in the description's. Meshes that were found
/// but not read are read here, so load the robot with `read_meshes = false` to learn of all that are missing.
/// A fault in the robot is a finding, never an exception. Safe to call from any number of threads.
[[nodiscard]] std::vector<Finding> inspect(const RobotDescription& robot);
}  // namespace clearway
