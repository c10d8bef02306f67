#pragma once
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "clearway/collision/world.hpp"
#include "clearway/parsing/load_robot.hpp"
#include "clearway/planning/request.hpp"

namespace clearway {
/// A goal as a scene states it. Planned joints that joint values leave out end where they start.
using SceneGoal = std::variant<JointValues, NamedGoal, PoseGoal>;

/// A planning problem as plain data: see docs/scenes.md. Its meshes are read, but its robot is only named, so names
/// of joints, links, groups and states are looked up when a `SceneRunner` takes it.
struct Scene {
  std::string name{};
  std::filesystem::path model{};
  LoadOptions load_options{};
  /// Every movable joint, a group that the SRDF names, or a list of joints.
  std::variant<std::monostate, std::string, std::vector<std::string>> group{};
  /// Values in `start` of joints outside the group replace those in `held`.
  GroupOptions group_options{};
  std::vector<Obstacle> obstacles{};
  /// By name, the point clouds from which the robot at its start is taken out, and the padding for that in metres.
  std::map<std::string, double> remove_robot{};
  std::vector<AttachedBody> attached{};
  std::vector<NamePair> allowed_collisions{};
  double margin = 0;
  /// Joint values, or the name of an SRDF state.
  std::variant<JointValues, std::string> start{};
  /// One goal, or a list of which any one will do.
  std::variant<SceneGoal, std::vector<SceneGoal>> goal{};
  PlanOptions plan_options{};
  std::string source{};                 ///< "file" or "file:line", for messages.
  std::vector<std::string> warnings{};  ///< What had to be assumed about its meshes.
};

/// Reads a scene file and the meshes of its bodies.
/// @throws InputError with the file and the key. Safe to call from any number of threads.
[[nodiscard]] Scene read_scene(const std::filesystem::path& file);

/// As above, from JSON text whose relative paths begin at `folder`.
/// @param source  What messages call the text.
/// @param line    If the text is one line of `source`, its number, from 1.
[[nodiscard]] Scene parse_scene(std::string_view text, const std::filesystem::path& folder,
                                const std::string& source = "scene", std::size_t line = 0);
}  // namespace clearway
