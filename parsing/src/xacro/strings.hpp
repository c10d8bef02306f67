#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "parsing/src/xacro/budget.hpp"

// Text as Python reads it, whatever the locale. Strings are held as UTF-8.
namespace clearway::detail::xacro {
inline bool is_digit(char32_t c) { return c >= '0' && c <= '9'; }
inline bool is_lower(char32_t c) { return c >= 'a' && c <= 'z'; }
inline bool is_upper(char32_t c) { return c >= 'A' && c <= 'Z'; }
inline bool is_letter(char32_t c) { return is_lower(c) || is_upper(c); }
/// White space in XML. Python knows more kinds: see `is_space`.
inline bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r'; }
[[nodiscard]] bool is_space(char32_t c);
[[nodiscard]] bool is_ascii(std::string_view text);
/// Whether `word` is one of `words`, which have one space between them.
[[nodiscard]] bool is_one_of(std::string_view word, std::string_view words);

[[nodiscard]] std::u32string decode(std::string_view text);
[[nodiscard]] std::string encode(std::u32string_view text);
[[nodiscard]] std::size_t count_characters(std::string_view text);
[[nodiscard]] std::string to_lower(std::string text);
[[nodiscard]] std::string to_upper(std::string text);
[[nodiscard]] std::string_view trim(std::string_view text);
[[nodiscard]] std::string without_underscores(std::string_view text);
/// Pays for the worst case of finding every `part` in `text`.
void pay_for_search(Budget& budget, std::string_view text, std::string_view part);

/// `int(text, base)`, or nothing where Python raises an error. Fails if it needs more than 64 bits.
[[nodiscard]] std::optional<std::int64_t> parse_int(std::string_view text, int base = 10);
/// `float(text)`, or nothing where Python raises an error.
[[nodiscard]] std::optional<double> parse_float(std::string_view text);
[[noreturn]] void fail_overflow();
}  // namespace clearway::detail::xacro
