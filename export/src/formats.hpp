#pragma once
#include "clearway/export/export.hpp"
#include "export/src/stages.hpp"

// A writer for each format: see docs/export.md.
namespace clearway::detail {
[[nodiscard]] ExportResult write_csv(const Stages& stages, std::optional<double> rate);
[[nodiscard]] ExportResult write_ros2_goals(const Stages& stages, std::optional<double> stamp);

struct RobotAtStart {
  JointGroup all;  ///< Every movable joint that mimics none.
  Config q;
};
[[nodiscard]] ExportResult write_bag(const Stages& stages, double rate, const std::optional<RobotAtStart>& robot);

/// The times of a motion's points in nanoseconds.
/// @throws InputError if no controller would take the motion: it has no joints, or two times are then the same.
[[nodiscard]] std::vector<std::int64_t> controller_times(const Trajectory& motion);
}  // namespace clearway::detail
