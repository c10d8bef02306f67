#pragma once
#include <string>
#include <string_view>
#include <vector>

namespace clearway::detail::xacro {
struct Token {
  enum Type { kEnd, kName, kSymbol, kNumber, kString, kFormatString };  ///< A keyword is a symbol.
  Type type = kEnd;
  std::string text;  ///< Of a string: its value, with the escapes undone.
};

/// The tokens of a Python expression. The last is `kEnd`.
[[nodiscard]] std::vector<Token> tokenize(std::string_view source);
/// Whether an expression can use `text` as a name.
[[nodiscard]] bool is_identifier(std::string_view text);
}  // namespace clearway::detail::xacro
