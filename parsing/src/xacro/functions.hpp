#pragma once
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "parsing/src/xacro/value.hpp"

// The functions and methods that an expression may call.
namespace clearway::detail::xacro {
class Context;
struct Local;
struct Expression;

struct Call {
  Context& context;
  Heap& heap;
  Values args{};
  /// A function removes those that it knows. Any that is left is an error.
  std::vector<std::pair<std::string, Value>> keywords{};
  Value self{};             ///< Of a method.
  std::string_view name{};  ///< Of the function.

  [[nodiscard]] Value operator[](std::size_t i) const { return i < args.size() ? args[i] : Value{}; }
  /// Removes the argument with this keyword.
  std::optional<Value> take(std::string_view keyword);
  /// The argument that is given in place `i` or by its keyword.
  [[nodiscard]] Value option(std::size_t i, std::string_view keyword, Value usual = {});
};

struct Builtin {
  std::string_view name;
  std::size_t least;  ///< Arguments, not counting those with keywords.
  std::size_t most;
  Value (*run)(Call&);
};
inline constexpr std::size_t kAnyNumber = kMaxLength;

/// A builtin, perhaps bound to `self`, or else a lambda and what it can see.
struct Callable {
  const Builtin* builtin = nullptr;
  Value self{};
  const Expression* lambda = nullptr;
  Local* locals = nullptr;
  Scope* scope = nullptr;
};

[[nodiscard]] std::span<const Builtin> python_functions();
[[nodiscard]] std::span<const Builtin> math_functions();
[[nodiscard]] std::span<const Builtin> xacro_functions();
/// Those that only `$(eval)` has.
[[nodiscard]] std::span<const Builtin> eval_functions();
[[nodiscard]] std::span<const Builtin> string_methods();
[[nodiscard]] std::span<const Builtin> container_methods(Kind kind);
[[nodiscard]] std::optional<double> math_constant(std::string_view name);

/// Calls a builtin or a lambda.
[[nodiscard]] Value invoke(Value function, Call& call);
[[nodiscard]] Value invoke(Context& context, Value function, Values args);
/// `dict.update(from)`
void update_dict(Heap& heap, Value dict, Value from);
/// Sorts as the keywords `key` and `reverse` of `call` say.
[[nodiscard]] Values sorted(Call& call, const Values& items);
}  // namespace clearway::detail::xacro
