#include "clearway/core/internal/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>

namespace clearway::detail {
namespace {
std::size_t edit_distance(std::string_view a, std::string_view b) {
  constexpr std::size_t kLongest = 100;  // Keeps a huge name from costing quadratic time.
  a = a.substr(0, kLongest);
  b = b.substr(0, kLongest);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j] ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, diagonal + 1});
    }
  }
  return row.back();
}
}  // namespace

std::string quote(std::string_view name) { return std::string("'").append(name).append("'"); }

std::string number(double value, int digits) {
  std::array<char, 64> text{};
  const auto end = std::to_chars(text.begin(), text.end(), value, std::chars_format::general, std::min(digits, 17));
  return {text.data(), end.ptr};
}

std::string millimetres(double metres) { return number(metres * 1e3, metres < 0.9995 ? 3 : 6) + " mm"; }

std::string quote_all(const std::vector<std::string>& names) {
  constexpr std::size_t kShown = 20;
  std::string text;
  for (std::size_t i = 0; i < std::min(names.size(), kShown); ++i) text += (i == 0 ? "" : ", ") + quote(names[i]);
  if (names.size() > kShown) text += " and " + std::to_string(names.size() - kShown) + " more";
  return text;
}

std::string did_you_mean(std::string_view name, const std::vector<std::string>& known) {
  if (known.empty()) return {};
  const auto distance = [name](const std::string& other) { return edit_distance(name, other); };
  return "; did you mean " + quote(*std::ranges::min_element(known, {}, distance)) + "?";
}
}  // namespace clearway::detail
