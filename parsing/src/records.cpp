#include "parsing/src/records.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "parsing/src/numbers.hpp"

namespace clearway::detail {
namespace {
std::string_view trimmed(std::string_view cell) {
  std::string_view rest = cell;
  const std::string_view first = take_word(rest);
  if (!first.empty() && take_word(rest).empty()) cell = first;
  constexpr std::string_view kWrapping = " \t\"'";
  cell.remove_prefix(std::min(cell.find_first_not_of(kWrapping), cell.size()));
  return cell.substr(0, cell.find_last_not_of(kWrapping) + 1);
}
}  // namespace

void split_cells(std::string_view line, std::vector<std::string_view>& cells) {
  cells.clear();
  const char mark = line.find(';') != std::string_view::npos ? ';' : ',';
  if (line.find(mark) == std::string_view::npos) {
    for (std::string_view word = take_word(line); !word.empty(); word = take_word(line)) cells.push_back(trimmed(word));
    return;
  }
  for (std::size_t start = 0; start <= line.size();) {
    const std::size_t closing = line.substr(start).starts_with('"') ? line.find('"', start + 1) : start;
    const std::size_t end = std::min(line.find(mark, closing), line.size());
    cells.push_back(trimmed(line.substr(start, end - start)));
    start = end + 1;
  }
}

bool LineReader::next() {
  words_.clear();
  while (words_.empty() && !rest_.empty()) {
    line_ = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(std::min(line_.size() + 1, rest_.size()));
    ++number_;
    if (line_.size() > longest_)
      refuse("the line is " + std::to_string(line_.size()) + " bytes long, but the limit is " +
             std::to_string(longest_));
    std::string_view left = line_;
    for (std::string_view word = take_word(left); !word.empty(); word = take_word(left)) words_.push_back(word);
  }
  return !words_.empty();
}

std::string_view LineReader::word(std::size_t index) const {
  if (index >= words_.size()) refuse("the line ends too soon; is the file cut short?");
  return words_[index];
}

std::uint64_t LineReader::count(std::size_t index) const {
  const std::string_view text = word(index);
  std::uint32_t value = 0;  // So that a product of two cannot overflow.
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) {
    refuse(show_word(text) + " is not a count from 0 to " + std::to_string(std::numeric_limits<std::uint32_t>::max()));
  }
  return value;
}

double LineReader::coordinate(std::string_view word) const {
  if (const std::optional<double> value = parse_number(word)) return *value;
  if (marks_missing_value(word)) return std::numeric_limits<double>::quiet_NaN();
  const bool commas = word.find(',') != std::string_view::npos ||
                      (line_.find(',') != std::string_view::npos && line_.find('.') == std::string_view::npos);
  refuse(show_word(word) + " is not a number" +
         (commas ? "; write decimals with a point, not a comma" : non_ascii_hint(word)));
}

double LineReader::finite(std::string_view word) const {
  const double value = coordinate(word);
  if (std::isnan(value)) refuse(show_word(word) + " is not finite");
  return value;
}

void LineReader::refuse(const std::string& problem) const {
  throw InputError(file_ + ":" + std::to_string(number_), problem);
}

void require_few_triangles(std::uint64_t count, const std::string& file) {
  if (count <= kMaxTriangles) return;
  throw InputError(file, "the mesh has more than " + std::to_string(kMaxTriangles) +
                             " triangles, the most that clearway reads; simplify it");
}

bool marks_missing_value(std::string_view word) {
  if (word.starts_with('-') || word.starts_with('+')) word.remove_prefix(1);
  const std::string lower = lower_case(word);
  return lower == "nan" || lower == "inf" || lower == "infinity" || lower.starts_with("nan(") ||
         lower.starts_with("1.#");
}

std::string show_word(std::string_view word) {
  constexpr std::size_t kLongest = 40;
  std::string shown(word.substr(0, kLongest));
  std::ranges::replace_if(
      shown, [](char c) { return c < ' ' || c > '~'; }, '?');
  return quote(word.size() > kLongest ? shown + "..." : shown);
}

double BinaryType::read(const char* bytes, bool big_endian) const {
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < size; ++i) {
    bits = bits << 8U | static_cast<unsigned char>(bytes[big_endian ? i : size - 1 - i]);
  }
  if (kind == 'F')
    return size == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits)) : std::bit_cast<double>(bits);
  if (kind == 'U') return static_cast<double>(bits);
  const std::uint64_t sign = std::uint64_t{1} << (8 * size - 1);
  return static_cast<double>(static_cast<std::int64_t>((bits ^ sign) - sign));
}

bool is_padding(std::string_view bytes) {
  return bytes.find_first_not_of('\0') == std::string_view::npos || bytes == "\n" || bytes == "\r\n";
}
}  // namespace clearway::detail
