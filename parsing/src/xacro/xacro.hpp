#pragma once
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "parsing/src/xml.hpp"

namespace clearway {
struct LoadOptions;
}

namespace clearway::detail {
/// Whether `file`, whose root element is `root`, needs expanding.
[[nodiscard]] bool is_xacro(const XmlElement& root, const std::filesystem::path& file);

/// Expands `root`, which was read from `file`. Each element of the result keeps the file and line that it came from.
/// `options` gives the arguments and the packages. @throws InputError with the file, line and macro stack.
/// The names of the arguments that it declares or reads are added to `known_args`.
[[nodiscard]] XmlElement expand_xacro(const XmlElement& root, const std::filesystem::path& file,
                                      const LoadOptions& options, std::vector<std::string>& warnings,
                                      std::set<std::string>* known_args = nullptr);

/// Warns of each argument in `options` that is not one of `known_args`, as it may be misspelt.
void warn_of_unused_args(const LoadOptions& options, const std::set<std::string>& known_args,
                         std::vector<std::string>& warnings);
}  // namespace clearway::detail
