#pragma once
#include <string_view>

#include "parsing/src/xacro/context.hpp"

namespace clearway::detail::xacro {
/// The value of a Python expression. With no scope, it sees the names that `$(eval)` does.
[[nodiscard]] Value evaluate(Context& context, std::string_view source, Scope* scope);
}  // namespace clearway::detail::xacro
