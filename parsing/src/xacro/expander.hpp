#pragma once
#include <string>
#include <vector>

#include "parsing/src/xacro/context.hpp"
#include "parsing/src/xml.hpp"

namespace clearway::detail::xacro {
/// Carries out the xacro elements under `root`. @throws InputError with the file, line and macro stack.
[[nodiscard]] XmlElement expand(XmlElement root, Inputs inputs, std::vector<std::string>& warnings);
}  // namespace clearway::detail::xacro
