#pragma once
#include <filesystem>
#include <string>
#include <vector>

#include "clearway/parsing/load_world.hpp"
#include "parsing/src/xml.hpp"

namespace clearway::detail {
/// Every collision shape of the world or the models under `root`, the <sdf> element of `file`.
/// @throws InputError with the file and line.
[[nodiscard]] std::vector<WorldShape> read_sdf_world(const XmlElement& root, const std::filesystem::path& file,
                                                     const LoadOptions& options, std::vector<std::string>& warnings);
}  // namespace clearway::detail
