#include "parsing/src/numbers.hpp"

#include <charconv>
#include <cmath>
#include <string>

#include "parsing/src/typography.hpp"

namespace clearway::detail {
namespace {
template <class Real>
std::errc read_all(std::string_view word, Real& value) {
  const char* end = word.data() + word.size();
  const std::from_chars_result result = std::from_chars(word.data(), end, value);
  return result.ptr == end ? result.ec : std::errc::invalid_argument;
}

std::optional<double> parse_ascii(std::string_view word) {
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
}  // namespace

std::string_view take_word(std::string_view& text) {
  while (const std::size_t length = space_at(text)) text.remove_prefix(length);
  std::size_t end = 0;
  while (end < text.size() && space_at(text.substr(end)) == 0) ++end;
  const std::string_view word = text.substr(0, end);
  text.remove_prefix(end);
  return word;
}

std::optional<double> parse_number(std::string_view word) {
  if (const std::optional<double> value = parse_ascii(word)) return value;
  std::string ascii;
  while (!word.empty()) {
    const std::size_t minus = minus_at(word);
    ascii += minus > 0 ? '-' : word.front();
    word.remove_prefix(minus > 0 ? minus : 1);
  }
  return parse_ascii(ascii);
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
