#pragma once
#include <optional>
#include <string>
#include <vector>

#include "clearway/planning/task.hpp"
#include "clearway/scenes/results.hpp"
#include "clearway/scenes/scene.hpp"

// Trajectories and tasks as files for other programs: see docs/export.md. Any number of threads may call these.
namespace clearway {
enum class ExportFormat {
  kCsv,   ///< A table of times, positions, velocities and accelerations.
  kRos2,  ///< A FollowJointTrajectory goal in YAML, for each motion.
  kMcap,  ///< A ROS 2 bag.
};

struct ExportOptions {
  /// Samples a second. Default: the trajectory's own points for `kCsv`, and 100 for `kMcap`. `kRos2` takes none.
  std::optional<double> rate{};
  /// Only this one of a task's motions, counted from 0.
  std::optional<std::size_t> motion{};
  /// For `kMcap` alone: the scene that was planned, whose robot gives the transforms.
  std::optional<Scene> scene{};
  /// For `kRos2` alone: the time on the controller's clock, in seconds, at which the arm is at the first point.
  /// Default: 0, which means as soon as the goal arrives. A motion that does not begin at rest needs one.
  std::optional<double> stamp{};
};

struct ExportResult {
  std::string bytes{};                  ///< The whole file.
  std::vector<std::string> warnings{};  ///< What its reader may refuse or misread.
};

/// Converts without checking: `SceneRunner::check` does that.
/// @throws InputError if an option does not suit the format, or the format cannot hold the motion.
[[nodiscard]] ExportResult export_motion(const std::vector<Segment>& segments, ExportFormat format,
                                         const ExportOptions& options = {});
[[nodiscard]] ExportResult export_motion(const Trajectory& trajectory, ExportFormat format,
                                         const ExportOptions& options = {});
/// As above, for the controller of one of several arms. Its times count from that arm's `begins`.
/// @throws InputError, which lists the names, also if there is no such arm.
[[nodiscard]] ExportResult export_arm(const std::vector<ArmSegments>& arms, const std::string& name,
                                      ExportFormat format, const ExportOptions& options = {});

/// A whole task on one clock, which is that of its failures, clearances and `stats.duration`. It has the joints of the
/// motions, and then those that only sets move. A set is a quintic from rest to rest, and a wait stands still.
/// @throws InputError if there are no segments or a joint would jump, as in a set from an earlier release's result.
[[nodiscard]] Trajectory timeline(const std::vector<Segment>& segments);
}  // namespace clearway
