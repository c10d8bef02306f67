#include "parsing/src/tidy_xml.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "clearway/core/error.hpp"
#include "parsing/src/text_file.hpp"
#include "parsing/src/typography.hpp"

namespace clearway::detail {
namespace {
constexpr std::size_t kNowhere = std::string_view::npos;

/// Whether `text`, which follows "&#", names a character.
bool is_reference(std::string_view text) {
  const bool hex = text.starts_with('x');
  text = text.substr(hex ? 1 : 0, 10);
  const char* end = text.data() + text.size();
  std::uint32_t code = 0;
  const char* after = std::from_chars(text.data(), end, code, hex ? 16 : 10).ptr;
  return after != end && *after == ';' && code > 0 && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
}

class XmlTidier {
 public:
  XmlTidier(std::string_view text, const std::string& file) : rest_(text), file_(file) { tidy_.reserve(text.size()); }

  std::string run() {
    while (!rest_.empty()) {
      if (rest_.starts_with('<')) {
        markup();
      } else if (depth_ > 0) {
        content(rest_.find('<'));
      } else {
        letter();
      }
    }
    return std::move(tidy_);
  }

 private:
  [[noreturn]] void fail(const std::string& problem) const {
    const std::string line = std::to_string(std::ranges::count(tidy_, '\n') + 1);
    throw InputError((file_.empty() ? "line " : file_ + ":") + line, problem);
  }

  void require(std::size_t count, std::size_t most, const char* before, const char* after) const {
    if (count > most) fail(before + (" more than " + std::to_string(most)) + after + ", the most that clearway reads");
  }

  std::string_view take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view take_through(std::string_view end, std::size_t from) {
    const std::size_t at = rest_.find(end, from);
    return take(at == kNowhere ? at : at + end.size());
  }

  void letter() {
    const std::size_t space = space_at(rest_);
    tidy_ += space > 1 ? ' ' : rest_.front();
    take(std::max<std::size_t>(space, 1));
  }

  /// tinyxml2 takes quadratic time over references that never end, and cuts a text short at "&#0;".
  void content(std::size_t length) {
    const std::string_view text = take(length);
    for (std::size_t at = text.find("&#"); at != kNowhere; at = text.find("&#", at + 2)) {
      if (is_reference(text.substr(at + 2))) continue;
      tidy_ += text.substr(0, at);
      fail("this is not valid XML: '&#' must begin the number of a character, as in '&#233;'");
    }
    tidy_ += text;
  }

  void markup() {
    if (!rest_.starts_with("</")) require(++elements_, kMostXmlElements, "the file has", " elements and comments");
    if (rest_.starts_with("<!--")) {
      tidy_ += take_through("-->", 4);
    } else if (rest_.starts_with("<![CDATA[")) {
      tidy_ += take_through("]]>", 9);
    } else if (rest_.starts_with("<!")) {
      tidy_ += take_through(">", 2);
    } else if (rest_.starts_with("<?")) {
      instruction();
    } else {
      tag();
    }
  }

  /// Nothing reads these, and tinyxml2 refuses one that follows a comment, such as a licence.
  void instruction() {
    const std::string_view text = take_through("?>", 2);
    if (text.size() > 3 && text.ends_with("?>")) {
      tidy_.append(std::ranges::count(text, '\n'), '\n');
    } else {
      tidy_ += text;
    }
  }

  void tag() {
    tidy_ += take(1);
    while (space_at(rest_) > 0) letter();
    const bool closes = rest_.starts_with('/');
    if (!closes) require(depth_ + 1, kDeepestXml, "elements are nested", " deep");
    for (std::size_t attributes = 0; !rest_.empty() && !rest_.starts_with('>');) {
      const bool has_value = rest_.starts_with('=');
      letter();
      if (!has_value) continue;
      require(++attributes, kMostXmlAttributes, "an element has", " attributes");
      while (space_at(rest_) > 0) letter();
      value();
    }
    if (closes && depth_ > 0) --depth_;
    if (!closes && !tidy_.ends_with('/')) ++depth_;
    tidy_ += take(1);
  }

  /// A straight quote is closed only by its like, as XML has it. A typographic one is closed by any of its kind.
  void value() {
    const bool is_double = double_quote_at(rest_) > 0;
    const auto quote_at = is_double ? double_quote_at : single_quote_at;
    const char straight = is_double ? '"' : '\'';
    const std::size_t opening = take(quote_at(rest_)).size();
    if (opening == 0) return;
    std::size_t length = opening == 1 ? rest_.find(straight) : 0;
    while (length < rest_.size() && quote_at(rest_.substr(length)) == 0) ++length;
    tidy_ += straight;
    content(length);
    if (!take(quote_at(rest_)).empty()) tidy_ += straight;
  }

  std::string_view rest_;
  const std::string& file_;
  std::string tidy_;
  std::size_t depth_ = 0;
  std::size_t elements_ = 0;
};
}  // namespace

std::string tidy_xml(std::string_view text, const std::string& file) {
  if (text.size() > kMostDocumentBytes) throw InputError(file, "the file is " + larger_than(kMostDocumentBytes));
  return XmlTidier(text, file).run();
}
}  // namespace clearway::detail
