#pragma once
#include <filesystem>

#include "clearway/model/description.hpp"

namespace clearway::detail {
/// Applies MoveIt's `joint_limits.yaml`. @throws InputError with the file and line.
void apply_joint_limits(const std::filesystem::path& file, RobotDescription& description);
}  // namespace clearway::detail
