#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The only door to the JSON library, whose header is slow to compile.
namespace clearway::detail {
struct JsonValue {
  enum class Kind { kNull, kBoolean, kNumber, kString, kList, kObject };
  Kind kind = Kind::kNull;
  double number = 0;
  std::optional<std::uint64_t> whole{};  ///< The exact value of a number that is written with digits alone.
  std::string text{};                    ///< Of a string, or "true" or "false".
  std::string key{};                     ///< Its key, if it is in an object.
  std::vector<JsonValue> children{};     ///< In the order of the text.
};

/// "source:line", or "source" if `line` is 0.
[[nodiscard]] std::string source_at(const std::string& source, std::size_t line);

/// Reads JSON, which may have comments.
/// @param line  If the text is one line of `source`, its number; otherwise 0.
/// @throws InputError for bad syntax, a repeated key, or a document that is past a limit.
[[nodiscard]] JsonValue parse_json(std::string_view text, const std::string& source, std::size_t line = 0);
}  // namespace clearway::detail
