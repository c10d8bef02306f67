#pragma once
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "clearway/collision/sensing.hpp"
#include "clearway/collision/world.hpp"
#include "clearway/parsing/load_robot.hpp"
#include "clearway/planning/arms.hpp"
#include "clearway/planning/task.hpp"

namespace clearway {
/// What an obstacle of a scene is made from, once the robot's start is known.
struct SceneDepthImage {
  DepthImage image;
  DepthCamera camera{};  ///< The obstacle's pose replaces this one's.
  DepthOptions options{};
};

/// A planning problem as plain data: see docs/scenes.md. Its meshes are read, but its robot is only named, so names
/// of joints, links, groups and states are looked up when a `SceneRunner` takes it.
struct Scene {
  std::string name{};
  std::filesystem::path model{};
  LoadOptions load_options{};
  /// With no choice, every movable joint that the task does not set.
  GroupChoice group{};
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
  /// Planned joints that these two leave out have 0. If given, they replace the rates in `plan_options`.
  JointValues start_velocity{};
  JointValues start_acceleration{};
  /// One goal, or a list of which any one will do. Not read if there is a task.
  std::variant<Goal, std::vector<Goal>> goal{};
  std::vector<TaskStep> task{};
  PlanOptions plan_options{};
  std::string source{};                 ///< "file" or "file:line", for messages.
  std::vector<std::string> warnings{};  ///< What had to be assumed about its meshes.
  std::vector<Margin> margins{};
  double self_margin = 0;
  std::optional<Zone> zone{};
  /// By name, the point clouds from which other obstacles are taken out.
  std::map<std::string, BodyPaddings> remove_bodies{};
  /// By name, the obstacles that are depth images. In `obstacles`, each is a cloud of all its valid pixels.
  std::map<std::string, SceneDepthImage> depth_images{};

  /// Robots that run at once, in place of this scene's one: see docs/independent-arms.md. Each has a `name` and what
  /// belongs to one robot, of which `plan_options` holds the constraints and the posture. This scene then has the
  /// obstacles, the rules for the whole cell and the other options.
  std::vector<Scene> arms{};
  double skew = ArmsOptions().skew;  ///< Between the arms, as in `ArmsOptions`.
  double begins = 0;                 ///< These two are of an entry of `arms`, as in `Arm`.
  std::vector<Segment> segments{};
};

/// Reads a scene file with the meshes of its bodies and the tables of its paths.
/// @throws InputError with the file and the key. Safe to call from any number of threads.
[[nodiscard]] Scene read_scene(const std::filesystem::path& file);

/// As above, from JSON text whose relative paths begin at `folder`.
/// @param source  What messages call the text.
/// @param line    If the text is one line of `source`, its number, from 1.
[[nodiscard]] Scene parse_scene(std::string_view text, const std::filesystem::path& folder,
                                const std::string& source = "scene", std::size_t line = 0);
}  // namespace clearway
