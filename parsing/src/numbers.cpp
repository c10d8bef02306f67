#include "parsing/src/numbers.hpp"

#include <charconv>
#include <cmath>

namespace clearway::detail {
namespace {
template <class Real>
std::errc read_all(std::string_view word, Real& value) {
  const char* end = word.data() + word.size();
  const std::from_chars_result result = std::from_chars(word.data(), end, value);
  return result.ptr == end ? result.ec : std::errc::invalid_argument;
}
}  // namespace

std::optional<double> parse_number(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  double value = 0;
  const std::errc error = read_all(word, value);
  if (error == std::errc() && std::isfinite(value)) return value;
  long double tiny = 0;
  if (error == std::errc::result_out_of_range && read_all(word, tiny) == std::errc() && std::abs(tiny) < 1) {
    return static_cast<double>(tiny);
  }
  return std::nullopt;
}

std::optional<std::vector<double>> parse_numbers(std::string_view text) {
  std::vector<double> values;
  for (std::string_view word = take_word(text); !word.empty(); word = take_word(text)) {
    const std::optional<double> value = parse_number(word);
    if (!value) return std::nullopt;
    values.push_back(*value);
  }
  return values;
}
}  // namespace clearway::detail
