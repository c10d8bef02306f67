#pragma once
#include <optional>
#include <string_view>
#include <vector>

// Every number in a description is parsed here, whatever the locale.
namespace clearway::detail {
/// Removes the first word from `text` and returns it. It is empty if only white space was left.
/// No-break and other typographic spaces are white space too.
std::string_view take_word(std::string_view& text);

/// Nothing unless all of `word` is one finite decimal number, such as 1, +1, .5, 1. or 1E3.
/// A typographic minus sign or dash is a minus.
[[nodiscard]] std::optional<double> parse_number(std::string_view word);

/// Nothing unless `text` is such numbers with white space between them.
[[nodiscard]] std::optional<std::vector<double>> parse_numbers(std::string_view text);
}  // namespace clearway::detail
