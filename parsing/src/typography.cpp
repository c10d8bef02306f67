#include "parsing/src/typography.hpp"

#include <algorithm>
#include <initializer_list>

namespace clearway::detail {
namespace {
std::size_t any_at(std::string_view text, std::initializer_list<std::string_view> marks) {
  if (text.empty() || static_cast<unsigned char>(text.front()) < 0xC2) return 0;
  for (const std::string_view mark : marks) {
    if (text.starts_with(mark)) return mark.size();
  }
  return 0;
}
}  // namespace

std::size_t typographic_space_at(std::string_view text) {
  const std::string_view three = text.substr(0, 3);
  if (three >= "\u2000" && three <= "\u200B" && three.size() == 3) return 3;
  return any_at(text, {"\u00A0", "\u2028", "\u2029", "\u202F", "\u205F", "\u2060", "\u3000", "\uFEFF"});
}

std::size_t minus_at(std::string_view text) {
  return any_at(text, {"\u2212", "\u2010", "\u2011", "\u2012", "\u2013", "\u2014", "\uFF0D"});
}

std::size_t double_quote_at(std::string_view text) {
  return text.starts_with('"') ? 1 : any_at(text, {"\u201C", "\u201D", "\u201E", "\u2033", "\u00AB", "\u00BB"});
}

std::size_t single_quote_at(std::string_view text) {
  return text.starts_with('\'') ? 1 : any_at(text, {"\u2018", "\u2019", "\u201A"});
}

std::string quote_hint(std::string_view text, std::size_t line) {
  for (; line > 1; --line) take_line(text);
  for (std::string_view rest = take_line(text); !rest.empty(); rest.remove_prefix(1)) {
    if (double_quote_at(rest) > 1) return "; the line has a typographic quote, where a straight one (\") may be meant";
  }
  return {};
}

std::string yaml_hint(std::string_view text, std::size_t line) {
  std::string hint;
  for (std::size_t number = 1; number <= line && !text.empty(); ++number) {
    std::string_view rest = take_line(text);
    rest = rest.substr(0, rest.find('#'));
    const std::size_t indent = rest.find_first_not_of(" \t");
    if (indent != std::string_view::npos && rest.find('\t') < indent) {
      hint = "; line " + std::to_string(number) + " is indented with a tab, where YAML needs spaces";
    }
    while (!rest.empty() && typographic_space_at(rest) == 0) rest.remove_prefix(1);
    if (!rest.empty())
      hint = "; line " + std::to_string(number) + " has a no-break space, where a plain one may be meant";
  }
  return hint;
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}
}  // namespace clearway::detail
