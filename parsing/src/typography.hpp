#pragma once
#include <cstddef>
#include <string>
#include <string_view>

// What word processors, web pages and PDF files put in place of ASCII. All text is UTF-8, and no locale matters.
// Each `x_at` returns the length in bytes of the x with which `text` begins, or 0 if it begins otherwise.
namespace clearway::detail {
[[nodiscard]] std::size_t typographic_space_at(std::string_view text);

/// White space of any kind.
[[nodiscard]] inline std::size_t space_at(std::string_view text) {
  if (text.empty()) return 0;
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead >= 0xC2) return typographic_space_at(text);
  return lead == ' ' || (lead >= '\t' && lead <= '\r') ? 1 : 0;
}

/// A typographic minus sign, hyphen or dash.
[[nodiscard]] std::size_t minus_at(std::string_view text);
/// Straight or typographic.
[[nodiscard]] std::size_t double_quote_at(std::string_view text);
[[nodiscard]] std::size_t single_quote_at(std::string_view text);

/// The end of a message about a syntax error in line `line` (from 1) if that has a typographic quote, or else nothing.
[[nodiscard]] std::string quote_hint(std::string_view text, std::size_t line);

/// The same for YAML, if a line up to that one is indented with a tab, or has a typographic space outside a comment.
[[nodiscard]] std::string yaml_hint(std::string_view text, std::size_t line);

/// Removes the first line from `text`, and returns it without its end.
std::string_view take_line(std::string_view& text);
/// Only ASCII letters change.
[[nodiscard]] std::string lower_case(std::string_view text);
}  // namespace clearway::detail
