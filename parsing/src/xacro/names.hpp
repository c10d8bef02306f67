#pragma once
#include <optional>
#include <string>
#include <string_view>

#include "parsing/src/xacro/context.hpp"

// What a name in an expression stands for.
namespace clearway::detail::xacro {
/// Whether every xacro file sees `name`, as it does `pi` and `len`.
[[nodiscard]] bool is_global(std::string_view name);
/// A property or a global. With no scope, as in `$(eval)`, a global or an argument.
/// @param called  Whether the name is followed by arguments, which lets "python." be left out.
[[nodiscard]] Value look_up(Context& context, Scope* scope, const std::string& name, bool called);
/// `from.name`
[[nodiscard]] Value attribute(Context& context, Value from, const std::string& name);
/// An argument as `$(eval)` sees it: a number or truth value if it spells one.
[[nodiscard]] Value typed_argument(Context& context, const std::string& name);
/// The builtin with this name, or null.
[[nodiscard]] const Builtin* find_builtin(std::span<const Builtin> builtins, std::string_view name);
}  // namespace clearway::detail::xacro
