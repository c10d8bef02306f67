#pragma once
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "clearway/parsing/load_robot.hpp"

namespace clearway::detail {
/// Returns the file that a `package://` address names, and adds a warning if finding it took a guess. Throws an
/// InputError that says where it looked. It remembers the folders that it has searched, so it belongs to one thread.
using FileFinder = std::function<std::filesystem::path(const std::string& uri, std::vector<std::string>& warnings)>;

/// For the addresses that `file` holds, with the `packages` and `package_path` of `options`.
[[nodiscard]] FileFinder make_file_finder(const std::filesystem::path& file, const LoadOptions& options);
}  // namespace clearway::detail
