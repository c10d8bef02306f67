#pragma once
#include <filesystem>
#include <vector>

#include "clearway/core/pose.hpp"

namespace clearway {
/// The poses in a table with the columns x, y, z, qx, qy, qz and qw, as a CAM program or a spreadsheet saves it. See
/// docs/tool-paths.md. @throws InputError with the file and the line. Safe to call from any number of threads.
[[nodiscard]] std::vector<Pose> load_tool_path(const std::filesystem::path& file);
}  // namespace clearway
