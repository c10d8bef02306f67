#pragma once
#include <filesystem>
#include <string>
#include <vector>

#include "clearway/parsing/load_robot.hpp"

namespace clearway {
/// Returns the XML that a xacro file expands to, in UTF-8, indented and without comments. No code is executed.
///
/// @param options   Its `args`, `packages` and `package_path` are used.
/// @param warnings  If not null, the file's own messages and what looks wrong in it are added to it.
/// @throws InputError with the file, line and macro stack. Safe to call from any number of threads.
[[nodiscard]] std::string expand_xacro(const std::filesystem::path& file, const LoadOptions& options = {},
                                       std::vector<std::string>* warnings = nullptr);
}  // namespace clearway
