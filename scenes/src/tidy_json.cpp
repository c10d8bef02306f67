#include "scenes/src/tidy_json.hpp"

#include <algorithm>
#include <vector>

#include "clearway/core/error.hpp"
#include "parsing/src/text_file.hpp"
#include "parsing/src/typography.hpp"
#include "scenes/src/json.hpp"

namespace clearway::detail {
namespace {
constexpr std::size_t kNowhere = std::string_view::npos;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

std::string place_of(std::string_view text, std::size_t offset, const std::string& source, std::size_t line) {
  return source_at(source, std::max<std::size_t>(line, 1) + std::ranges::count(text.substr(0, offset), '\n'));
}

class JsonTidier {
 public:
  JsonTidier(std::string_view text, const std::string& source, std::size_t line)
      : text_(text), source_(source), line_(line) {
    tidy_.reserve(text.size());
  }

  std::string run() {
    while (at_ < text_.size()) token();
    return std::move(tidy_);
  }

  std::size_t offset_of(std::size_t tidy_offset) {
    while (at_ < text_.size()) {
      const std::size_t from = at_;
      const std::size_t into_token = tidy_offset - tidy_.size();
      token();
      if (tidy_.size() > tidy_offset) return std::min(from + into_token, at_ - 1);
    }
    return at_;
  }

 private:
  struct Container {
    bool is_object;
    std::size_t commas;
  };

  [[nodiscard]] std::string_view rest() const { return text_.substr(at_); }
  /// The letter `ahead` of this one, or zero.
  [[nodiscard]] char peek(std::size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }

  [[noreturn]] void fail(const std::string& cause) const { refuse_json(text_, at_, source_, line_, cause); }

  void require(std::size_t count, std::size_t most, const char* before, const char* after) const {
    if (count <= most) return;
    throw InputError(place_of(text_, at_, source_, line_),
                     before + (" more than " + std::to_string(most)) + after + ", the most that clearway reads");
  }

  void token() {
    const char letter = peek();
    if (const std::size_t filler = json_filler_at(rest())) {
      at_ += filler;
      tidy_ += ' ';
      return;
    }
    if (double_quote_at(rest()) > 0) {
      string(double_quote_at);
    } else if (single_quote_at(rest()) > 0) {
      string(single_quote_at);
    } else if (is_digit(letter) || letter == '-' || letter == '+' || letter == '.' || minus_at(rest()) > 0) {
      number();
    } else if (letter == ',') {
      comma();
    } else {
      punctuation(letter);
    }
    after_value_ = letter != ',' && letter != '[' && letter != '{' && letter != ':';
  }

  void count_value() { require(++values_, kMostJsonValues, "the document has", " values"); }

  void punctuation(char letter) {
    if (rest().starts_with("/*")) fail("the comment that opens here never ends");
    if (rest().starts_with("```")) fail("this is a Markdown code fence; remove the lines with ```");
    if (rest().starts_with("NaN") || rest().starts_with("Infinity")) fail("a number must be finite");
    if (letter == '[' || letter == '{') {
      open_.push_back({letter == '{', 0});
      require(open_.size(), kDeepestJson, "lists and objects are nested", " deep");
      count_value();
    }
    if ((letter == ']' || letter == '}') && !open_.empty()) open_.pop_back();
    tidy_ += text_[at_++];
  }

  void comma() {
    ++at_;
    const char next = peek(json_filler_at(rest()));
    if (after_value_ && (next == ']' || next == '}' || next == '\0')) return;
    tidy_ += ',';
    count_value();
    if (open_.empty()) return;
    require(++open_.back().commas + 1, kMostTrajectoryPoints, "a list or object has", " points or other items");
  }

  /// A straight quote is closed only by its like. A typographic one is closed by any of its kind.
  void string(std::size_t (*quote_at)(std::string_view)) {
    const std::size_t opening = quote_at(rest());
    at_ += opening;
    tidy_ += '"';
    while (at_ < text_.size() && peek() != '\n') {
      if (const std::size_t closing = quote_at(rest()); closing == 1 || (closing > 1 && opening > 1)) {
        at_ += closing;
        tidy_ += '"';
        return;
      }
      if (peek() == '"') tidy_ += '\\';
      if (peek() == '\\' && peek(1) != '\0') {
        if (peek(1) != '\'') tidy_ += '\\';
        ++at_;
      }
      tidy_ += text_[at_++];
    }
    if (peek() == '\n') tidy_ += text_[at_++];  // For the parser to refuse.
  }

  /// Skips a sign, and writes it if it is a minus.
  void sign() {
    const std::size_t minus = peek() == '-' ? 1 : minus_at(rest());
    if (minus > 0) tidy_ += '-';
    at_ += peek() == '+' ? 1 : minus;
  }

  void digits() {
    while (is_digit(peek())) tidy_ += text_[at_++];
  }

  void number() {
    const std::size_t start = at_;
    sign();
    if (!is_digit(peek()) && !(peek() == '.' && is_digit(peek(1)))) fail("a number must be finite, and have digits");
    while (peek() == '0' && is_digit(peek(1))) ++at_;
    if (peek() == '.') tidy_ += '0';
    digits();
    if (peek() == '.') {
      tidy_ += text_[at_++];
      if (!is_digit(peek())) tidy_ += '0';
      digits();
    }
    if (peek() == 'e' || peek() == 'E') {
      tidy_ += text_[at_++];
      sign();
      digits();
    }
    // In a list, "1,5" is two numbers; but "1,05" is not.
    const bool in_object = open_.empty() || open_.back().is_object;
    if (peek() == ',' && is_digit(peek(1)) && (in_object || (peek(1) == '0' && is_digit(peek(2))))) {
      at_ = start;
      fail("a comma in a number is ambiguous; write decimals with a point, and do not group thousands");
    }
    // Or tidying could make one number of two, as of "1+2".
    if (peek() == '.' || peek() == '+') fail("a number is malformed");
  }

  std::string_view text_;
  const std::string& source_;
  std::size_t line_;
  std::size_t at_ = 0;
  std::string tidy_;
  std::vector<Container> open_;
  std::size_t values_ = 1;
  bool after_value_ = false;
};
}  // namespace

std::string tidy_json(std::string_view text, const std::string& source, std::size_t line) {
  if (text.size() > kMostDocumentBytes) {
    throw InputError(source_at(source, line), "the text is " + larger_than(kMostDocumentBytes));
  }
  // The parser would take a zero byte for the end of the text, and drop the rest.
  if (const std::size_t zero = text.find('\0'); zero != kNowhere) {
    refuse_json(text, zero, source, line, "found a zero byte");
  }
  return JsonTidier(text, source, line).run();
}

std::size_t offset_before_tidying(std::string_view text, std::size_t offset) {
  const std::string no_source;
  return JsonTidier(text, no_source, 0).offset_of(offset);
}

std::size_t json_filler_at(std::string_view text) {
  for (std::size_t at = 0;;) {
    const std::string_view rest = text.substr(at);
    std::size_t length = space_at(rest);
    if (rest.starts_with("//") || rest.starts_with('#')) {
      length = std::ranges::find_if(rest, [](char letter) { return letter == '\n' || letter == '\r'; }) - rest.begin();
    } else if (const std::size_t end = rest.starts_with("/*") ? rest.find("*/", 2) : kNowhere; end != kNowhere) {
      length = end + 2;
    }
    if (length == 0) return at;
    at += length;
  }
}

void refuse_json(std::string_view text, std::size_t offset, const std::string& source, std::size_t line,
                 const std::string& cause) {
  const std::string_view before = text.substr(0, offset);
  const auto begins_letter = [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; };
  const auto column = std::ranges::count_if(before.substr(before.rfind('\n') + 1), begins_letter) + 1;
  throw InputError(place_of(text, offset, source, line),
                   "not valid JSON at column " + std::to_string(column) + ": " + cause);
}
}  // namespace clearway::detail
