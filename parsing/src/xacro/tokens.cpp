#include "parsing/src/xacro/tokens.hpp"

#include <algorithm>

#include "parsing/src/xacro/strings.hpp"

namespace clearway::detail::xacro {
namespace {
bool is_keyword(std::string_view word) {
  return is_one_of(word,
                   "False None True and as assert async await break class continue def del elif else except finally "
                   "for from global if import in is lambda nonlocal not or pass raise return try while with yield");
}

bool in_name(char c) { return is_letter(c) || is_digit(c) || c == '_' || static_cast<unsigned char>(c) >= 0x80; }

std::string_view take(std::string_view& rest, std::size_t count) {
  const std::string_view first = rest.substr(0, count);
  rest.remove_prefix(first.size());
  return first;
}

std::size_t name_length(std::string_view text) { return std::ranges::find_if_not(text, in_name) - text.begin(); }

std::size_t number_length(std::string_view text) {
  if (text.size() > 1 && text[0] == '0' && std::string_view("xXoObB").find(text[1]) != std::string_view::npos) {
    return name_length(text);
  }
  const auto at = [text](std::size_t i) { return i < text.size() ? text[i] : '\0'; };
  const auto digits = [text](std::size_t i) { return std::min(text.find_first_not_of("0123456789_", i), text.size()); };
  std::size_t end = digits(0);
  if (at(end) == '.') end = digits(end + 1);
  const std::size_t exponent = end + (at(end + 1) == '+' || at(end + 1) == '-' ? 2 : 1);
  return (at(end) == 'e' || at(end) == 'E') && is_digit(at(exponent)) ? digits(exponent) : end;
}

/// What follows a backslash.
std::string take_escape(std::string_view& rest) {
  constexpr std::string_view kNames = "\\'\"abfnrtv";
  constexpr std::string_view kMeanings = "\\'\"\a\b\f\n\r\t\v";
  const std::size_t octal = std::min(rest.substr(0, 3).find_first_not_of("01234567"), std::size_t{3});
  if (octal > 0) return encode(std::u32string(1, static_cast<char32_t>(parse_int(take(rest, octal), 8).value_or(0))));
  const char c = take(rest, 1).front();
  if (c == '\n') return {};
  if (kNames.find(c) != std::string_view::npos) return {kMeanings[kNames.find(c)]};
  if (c == 'N') fail("the escape \\N is not supported; write the character itself");
  if (c != 'x' && c != 'u' && c != 'U') return {'\\', c};
  const std::size_t count = c == 'x' ? 2 : c == 'u' ? 4 : 8;
  const std::string_view digits = take(rest, count);
  if (digits.size() < count || digits.find_first_not_of("0123456789abcdefABCDEF") != std::string_view::npos) {
    fail("an escape in a string has too few hexadecimal digits");
  }
  return encode(std::u32string(1, static_cast<char32_t>(parse_int(digits, 16).value_or(0))));
}

Token take_string(std::string_view& rest, const std::string& prefix) {
  if (!prefix.empty() && !is_one_of(prefix, "r u f rf fr"))
    fail("the string prefix " + excerpt(prefix) + " is not supported");
  const bool raw = prefix.find('r') != std::string::npos;
  Token token{prefix.find('f') == std::string::npos ? Token::kString : Token::kFormatString, {}};
  const std::string_view mark = take(rest, rest.starts_with("'''") || rest.starts_with(R"(""")") ? 3 : 1);
  while (!rest.starts_with(mark)) {
    if (rest.size() < 2) fail("a string has no closing quote; note that the first '}' ends a ${...}");
    const char c = take(rest, 1).front();
    if (c != '\\') {
      token.text += c;
    } else if (raw) {
      token.text.append(1, c).append(take(rest, 1));
    } else {
      const std::string meaning = take_escape(rest);
      const bool is_brace = meaning == "{" || meaning == "}";
      token.text.append(meaning).append(is_brace && token.type == Token::kFormatString ? meaning : "");
    }
  }
  take(rest, mark.size());
  return token;
}
}  // namespace

std::vector<Token> tokenize(std::string_view source) {
  std::vector<Token> tokens;
  for (std::string_view rest = trim(source); !rest.empty(); rest = trim(rest)) {
    if (rest[0] == '#') {
      take(rest, rest.find('\n'));
    } else if (is_digit(rest[0]) || (rest.size() > 1 && rest[0] == '.' && is_digit(rest[1]))) {
      tokens.push_back({Token::kNumber, std::string(take(rest, number_length(rest)))});
    } else if (in_name(rest[0]) || rest[0] == '\'' || rest[0] == '"') {
      const std::string word(take(rest, name_length(rest)));
      if (word.starts_with("__")) fail("a name may not start with two underscores, as " + excerpt(word) + " does");
      if (is_keyword(word)) {
        tokens.push_back({Token::kSymbol, word});
      } else if (rest.starts_with('\'') || rest.starts_with('"')) {
        tokens.push_back(take_string(rest, to_lower(word)));
      } else {
        tokens.push_back({Token::kName, word});
      }
    } else {
      const bool is_pair = is_one_of(rest.substr(0, 2), "** // << >> <= >= == != :=");
      tokens.push_back({Token::kSymbol, std::string(take(rest, is_pair ? 2 : 1))});
    }
  }
  tokens.emplace_back();
  return tokens;
}

bool is_identifier(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) && name_length(text) == text.size() && !is_keyword(text) &&
         !text.starts_with("__");
}
}  // namespace clearway::detail::xacro
