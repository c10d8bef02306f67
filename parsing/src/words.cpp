#include "parsing/src/words.hpp"

#include <utf8.h>

#include <algorithm>
#include <array>
#include <cstdio>

namespace clearway::detail {
std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

std::string_view take_word(std::string_view& text) {
  const auto is_space = [](char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); };
  text.remove_prefix(std::ranges::find_if_not(text, is_space) - text.begin());
  const std::string_view word = text.substr(0, std::ranges::find_if(text, is_space) - text.begin());
  text.remove_prefix(word.size());
  return word;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

bool is_utf8(std::string_view text) { return utf8::is_valid(text.begin(), text.end()); }

std::size_t line_of(std::string_view text, std::size_t offset) {
  return std::ranges::count(text.substr(0, offset), '\n') + 1;
}

std::string file_and_line(const std::string& file, std::size_t line) {
  return (file.empty() ? "line " : file + ":") + std::to_string(line);
}

std::string non_ascii_hint(std::string_view text) {
  const auto first = std::ranges::find_if(text, [](unsigned char byte) { return byte >= 0x80; });
  if (first == text.end() || !is_utf8(text)) return {};
  std::array<char, 16> code{};
  std::snprintf(code.data(), code.size(), "U+%04X", static_cast<unsigned>(utf8::peek_next(first, text.end())));
  return std::string("; it holds the character ") + code.data() + ", where an ASCII one may be meant";
}

std::string non_ascii_hint(std::string_view text, std::size_t line) {
  for (; line > 1; --line) take_line(text);
  return non_ascii_hint(take_line(text));
}

std::string yaml_hint(std::string_view text, std::size_t line) {
  for (std::size_t number = 1; number <= line; ++number) {
    const std::string_view rest = take_line(text);
    if (number + 1 < line) continue;
    const std::string hint = rest.find('\t') < rest.find_first_not_of(" \t")
                                 ? "; it is indented with a tab, where YAML needs spaces"
                                 : non_ascii_hint(rest.substr(0, rest.find('#')));
    if (!hint.empty()) return "; see line " + std::to_string(number) + hint;
  }
  return {};
}
}  // namespace clearway::detail
