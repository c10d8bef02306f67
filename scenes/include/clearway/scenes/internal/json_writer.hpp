#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "clearway/core/config.hpp"

// Pieces of JSON text. The library's own printer does not always give the shortest digits, so a time in whole
// nanoseconds could gain a tail; and its readable layout gives every number a line.
namespace clearway::detail {
/// `text` as a JSON string. Bytes that are not UTF-8 become the replacement character.
[[nodiscard]] std::string json_string(std::string_view text);
/// The shortest digits that read back as `value`, always with a point or an exponent. Null if it is not finite.
[[nodiscard]] std::string json_number(double value);
/// As above, but never with an exponent.
[[nodiscard]] std::string json_decimal(double value);
[[nodiscard]] std::string json_numbers(ConfigView values);
[[nodiscard]] std::string json_strings(const std::vector<std::string>& texts);

/// Writes a list or an object from items that are already JSON.
class JsonWriter {
 public:
  /// @param indent  The spaces before each item, which then has its own line. With 0, all go on one line.
  [[nodiscard]] static JsonWriter list(std::size_t indent = 0) { return {'[', ']', indent}; }
  [[nodiscard]] static JsonWriter object(std::size_t indent = 0) { return {'{', '}', indent}; }

  JsonWriter& add(std::string_view json);
  JsonWriter& add(std::string_view key, std::string_view json);
  [[nodiscard]] std::string text() const;

 private:
  JsonWriter(char opening, char closing, std::size_t indent) : text_(1, opening), closing_(closing), indent_(indent) {}

  std::string text_;
  char closing_;
  std::size_t indent_;
};
}  // namespace clearway::detail
