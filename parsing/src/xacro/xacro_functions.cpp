#include <array>

#include "parsing/src/xacro/format.hpp"
#include "parsing/src/xacro/names.hpp"
#include "parsing/src/xacro/strings.hpp"
#include "parsing/src/xacro/substitution.hpp"
#include "parsing/src/xacro/yaml.hpp"

namespace clearway::detail::xacro {
namespace {
/// The first argument, which is a string, paid for.
const std::string& name_in(Call& call) {
  call.heap.spend(64 + as_text(call[0]).size());
  return *call[0].text;
}

/// The library never prints, so a message of any rank is a warning. Only `fatal` stops the expansion, as in xacro.
Value report(Call& call) {
  const auto given = call.take("sep");
  const std::string separator = given ? to_text(call.heap, *given) : " ";
  for (const char* ignored : {"print_location", "file", "end", "color", "alt_text"}) call.take(ignored);
  std::string text;
  for (std::size_t i = 0; i < call.args.size(); ++i) {
    check_length(text.append(i == 0 ? "" : separator).append(to_text(call.heap, call[i])).size());
  }
  if (call.name == "fatal") fail(text);
  call.context.warn(call.name == "error" ? "error: " + text : text);
  return call.heap.string("");
}

Value print_location(Call& call) {
  call.heap.spend(1'000);
  call.context.warn("the expansion is here" + call.context.describe_trace());
  return call.heap.string("");
}

Value dotify(Call& call) {
  const Value dict = call.heap.container(Kind::kDict);
  if (!call.args.empty()) update_dict(call.heap, dict, call[0]);
  dict.container->dotted = true;
  return dict;
}

Value tokenize(Call& call) {
  const std::string& text = name_in(call);
  const std::string& marks = as_text(call.option(1, "sep", call.heap.string(",; ")));
  const bool skip_empty = truth(call.option(2, "skip_empty", boolean(true)));
  call.heap.scan((text.size() + 1) * marks.size());
  // xacro reads them as a class of characters in a regular expression.
  if (marks.empty() || !is_ascii(marks) || marks[0] == '^' || marks.find_first_of("\\[]") != std::string::npos ||
      marks.find('-', 1) < marks.size() - 1) {
    fail("the separators of tokenize() must be plain ASCII characters, not a pattern such as " + excerpt(marks));
  }
  Values parts;
  for (std::size_t at = 0; at <= text.size();) {
    const std::size_t end = std::min(text.find_first_of(marks, at), text.size());
    if (end > at || !skip_empty) parts.push_back(call.heap.string(text.substr(at, end - at)));
    at = end + 1;
  }
  return call.heap.container(Kind::kList, std::move(parts));
}

Value optional_variable(Call& call) {
  const Value usual = call.option(1, "default", call.heap.string(""));
  const auto value = find_variable(name_in(call));
  return value ? call.heap.string(*value) : usual;
}

constexpr auto kXacroFunctions = std::to_array<Builtin>({
    {"abs_filename", 1, 1, [](Call& c) { return c.heap.string(c.context.resolve_path(name_in(c))); }},
    {"arg", 1, 1, [](Call& c) { return c.heap.string(c.context.argument(name_in(c))); }},
    {"dotify", 0, 1, dotify},
    {"error", 0, kAnyNumber, report},
    {"fatal", 0, kAnyNumber, report},
    {"load_yaml", 1, 1, [](Call& c) { return load_yaml(c.context, c.context.resolve_path(name_in(c))); }},
    {"message", 0, kAnyNumber, report},
    {"print_location", 0, 0, print_location},
    {"tokenize", 1, 3, tokenize},
    {"warning", 0, kAnyNumber, report},
});

constexpr auto kEvalFunctions = std::to_array<Builtin>({
    {"arg", 1, 1, [](Call& c) { return typed_argument(c.context, name_in(c)); }},
    {"dirname", 0, 0, [](Call& c) { return c.heap.string(current_folder(c.context)); }},
    {"env", 1, 1, [](Call& c) { return c.heap.string(required_variable(name_in(c))); }},
    {"find", 1, 1, [](Call& c) { return c.heap.string(c.context.package_folder(name_in(c))); }},
    {"optenv", 1, 2, optional_variable},
});
}  // namespace

std::span<const Builtin> xacro_functions() { return kXacroFunctions; }
std::span<const Builtin> eval_functions() { return kEvalFunctions; }
}  // namespace clearway::detail::xacro
