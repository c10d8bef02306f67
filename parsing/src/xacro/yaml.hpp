#pragma once
#include <string>

#include "parsing/src/xacro/context.hpp"

namespace clearway::detail::xacro {
/// A YAML file with the types that PyYAML gives it, which are those of YAML 1.1, and with xacro's tags for units.
[[nodiscard]] Value load_yaml(Context& context, const std::string& path);
}  // namespace clearway::detail::xacro
