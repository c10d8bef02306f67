#include "parsing/src/xacro/macro.hpp"

#include <algorithm>

#include "parsing/src/xacro/strings.hpp"

namespace clearway::detail::xacro {
namespace {
/// A default ends at a space, unless that is inside quotes or a substitution that is the whole of it.
std::size_t default_length(Budget& budget, std::string_view text) {
  if (text.starts_with("${") || text.starts_with("$(")) {
    const char close = text[1] == '{' ? '}' : ')';
    for (std::size_t i = 2; i < text.size(); ++i) {
      if (text[i] == close && (i + 1 == text.size() || text[i + 1] == ' ')) return i + 1;
    }
    budget.scan(text.size());
  }
  std::size_t end = 0;
  for (; end < text.size() && text[end] != ' '; ++end) {
    if (text[end] == '\'' || text[end] == '"') end = text.find(text[end], end + 1);
    if (end == std::string_view::npos) fail("a quote is never closed in the default " + excerpt(text));
  }
  return end;
}

bool take(std::string_view& text, std::string_view start) {
  if (!text.starts_with(start)) return false;
  text.remove_prefix(start.size());
  return true;
}
}  // namespace

void parse_parameters(Budget& budget, std::string_view text, Macro& macro) {
  budget.keep(2 * text.size());
  for (text = trim(text); !text.empty(); text = trim(text)) {
    budget.keep(2 * sizeof(Parameter) + 64);
    Parameter& parameter = macro.parameters.emplace_back();
    parameter.name = text.substr(0, text.find_first_of(" :="));
    if (parameter.name.empty()) fail("a parameter has no name at " + excerpt(text));
    if (!macro.names.insert(parameter.name).second)
      fail("the parameter " + excerpt(parameter.name) + " is listed twice");
    text = trim(text.substr(parameter.name.size()));
    if (!take(text, ":=") && !take(text, "=")) continue;
    text = trim(text);
    parameter.forwards = take(text, "^|") || take(text, "^");
    parameter.fallback = text.substr(0, default_length(budget, text));
    text.remove_prefix(parameter.fallback.size());
  }
}
}  // namespace clearway::detail::xacro
