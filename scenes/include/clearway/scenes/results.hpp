#pragma once
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "clearway/planning/arms.hpp"
#include "clearway/planning/result.hpp"

// The answers to a scene, and their files: see docs/scenes.md. Any number of threads may call these functions.
namespace clearway {
struct ScenePlanResult : PlanResult {
  std::string name{};                   ///< The scene's.
  std::vector<std::string> warnings{};  ///< What had to be assumed about the robot, its limits and meshes.
  bool has_goal_list = false;           ///< Whether `goal_index` is worth writing.
};

struct SceneIkResult : IkResult {
  std::string name{};
  std::vector<std::string> warnings{};
  std::vector<std::string> joint_names{};
};

struct SceneCheckResult : CheckResult {
  std::string name{};
  std::vector<std::string> warnings{};
};

struct SceneArmsResult : ArmsResult {
  std::string name{};
  std::vector<std::string> warnings{};
  double skew = 0;
  std::vector<std::string> arm_names{};  ///< These two are in the order of the scene's arms.
  std::vector<double> begins{};
};

struct SceneArmsCheckResult : ArmsCheckResult {
  std::string name{};
  std::vector<std::string> warnings{};
  double skew = 0;
  std::vector<std::string> arm_names{};
};

enum class JsonLayout { kReadable, kOneLine };

/// A result document, with no final newline. Every position, velocity, acceleration and time reads back exactly.
[[nodiscard]] std::string to_json(const ScenePlanResult& result, JsonLayout layout = JsonLayout::kReadable);
[[nodiscard]] std::string to_json(const SceneIkResult& result, JsonLayout layout = JsonLayout::kReadable);
[[nodiscard]] std::string to_json(const SceneCheckResult& result, JsonLayout layout = JsonLayout::kReadable);
[[nodiscard]] std::string to_json(const SceneArmsResult& result, JsonLayout layout = JsonLayout::kReadable);
[[nodiscard]] std::string to_json(const SceneArmsCheckResult& result, JsonLayout layout = JsonLayout::kReadable);

/// Reads the `joint_names` and `points` of a result from any source.
/// @throws InputError with the file and the key, unless every point has a time, positions, velocities and
///         accelerations.
[[nodiscard]] Trajectory read_trajectory(const std::filesystem::path& file);
/// As above, from JSON text that messages call `source`.
[[nodiscard]] Trajectory parse_trajectory(std::string_view text, const std::string& source = "trajectory");

/// As `read_trajectory`, but also for the result of a task. A single trajectory gives one motion.
[[nodiscard]] std::vector<Segment> read_segments(const std::filesystem::path& file);
[[nodiscard]] std::vector<Segment> parse_segments(std::string_view text, const std::string& source = "trajectory");

/// What one of several arms does.
struct ArmSegments {
  std::string name{};
  std::vector<Segment> segments{};
  std::optional<double> begins{};  ///< The time that they were planned to begin at, if that is known.
};
/// Each arm of a result of arms, in order, or of one entry of such a result.
/// @throws InputError with the file and the key.
[[nodiscard]] std::vector<ArmSegments> read_arm_segments(const std::filesystem::path& file);
[[nodiscard]] std::vector<ArmSegments> parse_arm_segments(std::string_view text,
                                                          const std::string& source = "trajectory");
/// The segments of one arm, from a result of arms or from a result that is that arm's alone.
[[nodiscard]] std::vector<Segment> read_segments(const std::filesystem::path& file, const std::string& arm);

/// Waypoints with no timing.
struct NamedPath {
  std::vector<std::string> joint_names{};
  std::vector<Config> waypoints{};
};
/// Reads `joint_names`, and `path` or else the positions of `points`. @throws InputError with the file and the key.
[[nodiscard]] NamedPath read_path(const std::filesystem::path& file);
}  // namespace clearway
