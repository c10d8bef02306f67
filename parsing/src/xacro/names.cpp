#include "parsing/src/xacro/names.hpp"

#include "clearway/core/internal/text.hpp"
#include "parsing/src/xacro/operators.hpp"
#include "parsing/src/xacro/strings.hpp"

namespace clearway::detail::xacro {
namespace {
std::optional<Value> function_in(Context& context, std::span<const Builtin> builtins, std::string_view name,
                                 Value self = {}) {
  context.heap.spend(8);
  const Builtin* builtin = find_builtin(builtins, name);
  if (builtin == nullptr) return std::nullopt;
  return context.function({.builtin = builtin, .self = self});
}

std::optional<Value> member(Context& context, std::string_view module, std::string_view name) {
  if (module == "xacro") return function_in(context, xacro_functions(), name);
  if (module == "python") return function_in(context, python_functions(), name);
  if (const auto constant = math_constant(name)) return real(*constant);
  return function_in(context, math_functions(), name);
}

bool is_python_global(std::string_view name) {
  return is_one_of(name, "list dict map len str float int bool min max round sorted range");
}

bool is_xacro_global(std::string_view name) { return is_one_of(name, "load_yaml abs_filename dotify"); }
bool is_module(std::string_view name) { return is_one_of(name, "math python xacro"); }

[[noreturn]] void fail_undefined(const Scope* scope, const std::string& name) {
  constexpr std::size_t kLongest = 60;
  constexpr std::size_t kMost = 2'000;
  std::vector<std::string> known;
  for (; scope != nullptr && name.size() <= kLongest; scope = scope->parent) {
    for (const auto& entry : scope->properties) {
      if (known.size() < kMost && entry.first.size() <= kLongest && entry.first[0] != '*') known.push_back(entry.first);
    }
  }
  fail("the name " + excerpt(name) + " is not defined" +
       (name == "true" || name == "false" ? "; Python spells them True and False" : did_you_mean(name, known)));
}
}  // namespace

const Builtin* find_builtin(std::span<const Builtin> builtins, std::string_view name) {
  for (const Builtin& builtin : builtins) {
    if (builtin.name == name) return &builtin;
  }
  return nullptr;
}

bool is_global(std::string_view name) {
  return is_module(name) || is_python_global(name) || is_xacro_global(name) || math_constant(name) ||
         find_builtin(math_functions(), name) != nullptr;
}

Value typed_argument(Context& context, const std::string& name) {
  const std::string& text = context.argument(name);
  context.heap.spend(text.size());
  if (text.find('.') != std::string::npos) {
    if (const auto number = parse_float(text)) return real(*number);
  } else if (const auto whole = parse_int(text)) {
    return integer(*whole);
  }
  return is_one_of(to_lower(text), "true false") ? boolean(text.size() == 4) : context.heap.string(text);
}

Value look_up(Context& context, Scope* scope, const std::string& name, bool called) {
  if (scope != nullptr) {
    if (const auto value = context.property(*scope, name)) return *value;
    if (is_module(name)) return context.heap.string(name, Kind::kModule);
  } else {
    if (name == "true" || name == "false") return boolean(name == "true");
    if (const auto value = function_in(context, eval_functions(), name)) return *value;
  }
  std::optional<Value> value = member(context, "math", name);
  if (!value && scope == nullptr && (!called || context.args.contains(name))) return typed_argument(context, name);
  if (!value && is_xacro_global(name)) value = member(context, "xacro", name);
  if (!value && (called || is_python_global(name))) value = member(context, "python", name);
  if (!value && called) fail("the function " + excerpt(name) + " is unknown or not supported");
  if (!value) fail_undefined(scope, name);
  return *value;
}

Value attribute(Context& context, Value from, const std::string& name) {
  if (from.kind == Kind::kNamespace) return look_up(context, from.scope, name, false);
  if (from.kind == Kind::kModule) {
    if (const auto value = member(context, *from.text, name)) return *value;
    fail(excerpt(*from.text + "." + name) + " is unknown or not supported");
  }
  const auto methods = from.kind == Kind::kStr ? string_methods() : container_methods(from.kind);
  if (const auto method = function_in(context, methods, name, from)) return *method;
  if (from.kind == Kind::kDict && from.container->dotted)
    return subscript(context.heap, from, context.heap.string(name));
  fail("the attribute " + excerpt(name) + " of " + type_name(from) + " is unknown or not supported");
}
}  // namespace clearway::detail::xacro
