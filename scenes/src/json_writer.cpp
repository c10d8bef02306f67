#include "clearway/scenes/internal/json_writer.hpp"

#include <array>
#include <charconv>
#include <cmath>

namespace clearway::detail {
namespace {
template <class... Format>
std::string print(double value, Format... format) {
  if (!std::isfinite(value)) return "null";
  std::array<char, 400> digits;  // No double is longer, even without an exponent.
  std::string text(digits.data(), std::to_chars(digits.begin(), digits.end(), value, format...).ptr);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return text;
}
}  // namespace

std::string json_number(double value) { return print(value); }

std::string json_decimal(double value) { return print(value, std::chars_format::fixed); }

std::string json_numbers(ConfigView values) {
  JsonWriter list = JsonWriter::list();
  for (const double value : values) list.add(json_number(value));
  return list.text();
}

std::string json_strings(const std::vector<std::string>& texts) {
  JsonWriter list = JsonWriter::list();
  for (const std::string& text : texts) list.add(json_string(text));
  return list.text();
}

JsonWriter& JsonWriter::add(std::string_view json) {
  if (text_.size() > 1) text_ += indent_ > 0 ? "," : ", ";
  if (indent_ > 0) text_.append("\n").append(indent_, ' ');
  text_ += json;
  return *this;
}

JsonWriter& JsonWriter::add(std::string_view key, std::string_view json) {
  add(json_string(key));
  text_.append(": ").append(json);
  return *this;
}

std::string JsonWriter::text() const {
  if (indent_ < 2 || text_.size() == 1) return text_ + closing_;
  return text_ + '\n' + std::string(indent_ - 2, ' ') + closing_;
}
}  // namespace clearway::detail
