#include "parsing/src/xacro/strings.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <limits>

#include "parsing/src/words.hpp"

namespace clearway::detail::xacro {
namespace {
/// Removes a sign, and returns whether it was a minus.
bool take_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

bool underscores_join_digits(std::string_view text, bool letters_are_digits) {
  const auto digit = [&](std::size_t i) {
    return i < text.size() && (is_digit(text[i]) || (letters_are_digits && is_letter(text[i])));
  };
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '_' && !(digit(i - 1) && digit(i + 1))) return false;
  }
  return true;
}

/// Without the white space that may stand round a number, such as a no-break space.
std::string bare_number(std::string_view text) {
  if (is_ascii(text) || !is_utf8(text)) return std::string(trim(text));
  std::u32string wide = decode(text);
  std::ranges::replace_if(wide, is_space, U' ');
  return std::string(trim(encode(wide)));
}

/// For a decimal number that no double can hold: whether it is too large, rather than too small.
bool is_huge(std::string_view text) {
  const std::size_t mark = std::min(text.find('e'), text.size());
  std::string_view digits = text.substr(std::min(mark + 1, text.size()));
  const bool negative = take_sign(digits);
  double exponent = 0;
  for (const char c : digits) exponent = exponent * 10 + (c - '0');
  const auto point = static_cast<double>(std::min(text.find('.'), mark));
  return point - static_cast<double>(text.find_first_of("123456789")) + (negative ? -exponent : exponent) > 0;
}
}  // namespace

bool is_space(char32_t c) {
  return (c >= 9 && c <= 13) || (c >= 28 && c <= 32) || c == 0x85 || c == 0xA0 || c == 0x1680 ||
         (c >= 0x2000 && c <= 0x200A) || c == 0x2028 || c == 0x2029 || c == 0x202F || c == 0x205F || c == 0x3000;
}

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
}

bool is_one_of(std::string_view word, std::string_view words) {
  for (std::size_t at = 0; at < words.size();) {
    const std::size_t end = std::min(words.find(' ', at), words.size());
    if (words.substr(at, end - at) == word) return true;
    at = end + 1;
  }
  return false;
}

std::u32string decode(std::string_view text) {
  if (!is_utf8(text)) fail("a string is not UTF-8");
  std::u32string wide;
  for (const unsigned char byte : text) {
    const auto ones = static_cast<unsigned>(std::countl_one(byte));
    const char32_t bits = byte & (0x7FU >> ones);
    if (ones == 1) {
      wide.back() = wide.back() << 6U | bits;
    } else {
      wide += bits;
    }
  }
  return wide;
}

std::string encode(std::u32string_view text) {
  std::string bytes;
  for (const char32_t c : text) {
    if (c > 0x10FFFF || (c >= 0xD800 && c <= 0xDFFF)) fail("a character code is not valid Unicode");
    unsigned more = c < 0x80 ? 0 : c < 0x800 ? 1 : c < 0x10000 ? 2 : 3;
    bytes += static_cast<char>((more == 0 ? 0 : 0xFF80U >> more) | c >> (6 * more));
    while (more-- > 0) bytes += static_cast<char>(0x80U | (c >> (6 * more) & 0x3FU));
  }
  return bytes;
}

std::size_t count_characters(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char c) { return (c & 0xC0U) != 0x80; });
}

std::string to_lower(std::string text) {
  for (char& c : text) c = is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c;
  return text;
}

std::string to_upper(std::string text) {
  for (char& c : text) c = is_lower(c) ? static_cast<char>(c - 'a' + 'A') : c;
  return text;
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string without_underscores(std::string_view text) {
  std::string result(text);
  std::erase(result, '_');
  return result;
}

void pay_for_search(Budget& budget, std::string_view text, std::string_view part) {
  budget.scan(text.size() * (1 + std::min(part.size(), text.size()) / 64));
}

std::optional<std::int64_t> parse_int(std::string_view text, int base) {
  const std::string bare = to_lower(bare_number(text));
  text = bare;
  const bool negative = take_sign(text);
  if (!underscores_join_digits(text, true)) return std::nullopt;
  const int marked = text.starts_with("0x") ? 16 : text.starts_with("0o") ? 8 : text.starts_with("0b") ? 2 : -1;
  if (marked > 0 && (base == 0 || base == marked)) {
    base = marked;
    text.remove_prefix(2);
  } else if (base == 0) {
    if (text.starts_with('0') && text.find_first_not_of("0_") != std::string_view::npos) return std::nullopt;
    base = 10;
  }
  const std::string digits = without_underscores(text);
  std::uint64_t size = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), size, base);
  if (error == std::errc::invalid_argument || end != digits.data() + digits.size()) return std::nullopt;
  if (error != std::errc() || size > std::uint64_t{std::numeric_limits<std::int64_t>::max()} + (negative ? 1 : 0)) {
    fail_overflow();
  }
  return static_cast<std::int64_t>(negative ? 0 - size : size);
}

std::optional<double> parse_float(std::string_view text) {
  const std::string bare = to_lower(bare_number(text));
  text = bare;
  const bool negative = take_sign(text);
  if (text.starts_with('-') || text.ends_with(')') || !underscores_join_digits(text, false)) return std::nullopt;
  const std::string digits = without_underscores(text);
  double size = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), size);
  if (error == std::errc::invalid_argument || end != digits.data() + digits.size()) return std::nullopt;
  if (error != std::errc()) size = is_huge(digits) ? std::numeric_limits<double>::infinity() : 0;
  return negative ? -size : size;
}

void fail_overflow() { fail("an integer overflows 64 bits; write it as a float, such as 1e20"); }
}  // namespace clearway::detail::xacro
