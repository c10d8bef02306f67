#pragma once
#include <cstdint>
#include <string>
#include <vector>

#include "clearway/core/pose.hpp"
#include "clearway/trajectory/trajectory.hpp"

// ROS 2 messages: their definitions, and their bytes in little-endian CDR. Stamps are in nanoseconds.
namespace clearway::detail {
struct MessageType {
  std::string name;
  std::string definition;  ///< With those of the types that it uses.
};

[[nodiscard]] MessageType joint_trajectory_type();
/// With a stamp of zero, which tells a controller to start at once.
[[nodiscard]] std::string joint_trajectory_message(const Trajectory& motion);

[[nodiscard]] MessageType joint_state_type();
[[nodiscard]] std::string joint_state_message(std::int64_t stamp, const std::vector<std::string>& names,
                                              const TrajectoryPoint& state);

/// The pose of a child frame (C) in its parent (P).
struct FramePose {
  std::string parent;
  std::string child;
  Pose X_PC;
};
[[nodiscard]] MessageType tf_type();
[[nodiscard]] std::string tf_message(std::int64_t stamp, const std::vector<FramePose>& frames);

[[nodiscard]] MessageType string_type();
[[nodiscard]] std::string string_message(const std::string& text);
}  // namespace clearway::detail
