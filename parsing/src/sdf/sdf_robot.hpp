#pragma once
#include <filesystem>

#include "clearway/parsing/load_robot.hpp"
#include "parsing/src/xml.hpp"

namespace clearway::detail {
/// The one model under `root`, the <sdf> element of `file`, with all that it nests and includes.
/// Meshes are named, but not read. @throws InputError with the file and line.
/// @param includes_nonholonomic_drive  Is told whether an included file has a plugin for such a drive.
[[nodiscard]] RobotDescription read_sdf_robot(const XmlElement& root, const std::filesystem::path& file,
                                              const LoadOptions& options, bool* includes_nonholonomic_drive = nullptr);
}  // namespace clearway::detail
