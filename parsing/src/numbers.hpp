#pragma once
#include <optional>
#include <string_view>
#include <vector>

#include "parsing/src/words.hpp"

// Every number in a description is parsed here, whatever the locale.
namespace clearway::detail {
/// Nothing unless all of `word` is one finite decimal number, such as 1, +1, .5, 1. or 1E3.
[[nodiscard]] std::optional<double> parse_number(std::string_view word);

/// Nothing unless `text` is such numbers with white space between them.
[[nodiscard]] std::optional<std::vector<double>> parse_numbers(std::string_view text);
}  // namespace clearway::detail
