#pragma once
#include <optional>
#include <string>
#include <string_view>

#include "parsing/src/xacro/context.hpp"

namespace clearway::detail::xacro {
/// Replaces each `${...}` and `$(...)`. If the text is one `${...}` and no more, its value keeps its type.
[[nodiscard]] Value substitute(Context& context, std::string_view text, Scope& scope);
/// The same, as text.
[[nodiscard]] std::string substitute_text(Context& context, std::string_view text, Scope& scope);

// Variables of the environment.
[[nodiscard]] std::optional<std::string> find_variable(const std::string& name);
[[nodiscard]] std::string required_variable(const std::string& name);
/// The absolute folder of the file that is being expanded.
[[nodiscard]] std::string current_folder(Context& context);
}  // namespace clearway::detail::xacro
