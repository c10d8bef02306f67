#pragma once
#include <filesystem>
#include <string>
#include <vector>

#include "parsing/src/xml.hpp"

namespace clearway {
struct LoadOptions;
}

namespace clearway::detail {
/// Expands `root`, which was read from `file`. Each element of the result keeps the file and line that it came from.
/// `options` gives the arguments and the packages. @throws InputError with the file, line and macro stack.
[[nodiscard]] XmlElement expand_xacro(const XmlElement& root, const std::filesystem::path& file,
                                      const LoadOptions& options, std::vector<std::string>& warnings);
}  // namespace clearway::detail
