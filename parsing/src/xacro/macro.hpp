#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "parsing/src/xacro/context.hpp"

namespace clearway::detail::xacro {
struct Parameter {
  std::string name;       ///< That of a block starts with "*" or "**".
  bool forwards = false;  ///< It is marked "^": the caller's property of the same name is its default.
  std::string fallback;   ///< The default, not yet evaluated. Empty if there is none.
};

struct Macro {
  std::string name;
  const XmlElement* body;
  std::vector<Parameter> parameters;
  std::set<std::string> names;  ///< Of the parameters.
};

/// Reads the `params` attribute into `macro`.
void parse_parameters(Budget& budget, std::string_view text, Macro& macro);
}  // namespace clearway::detail::xacro
