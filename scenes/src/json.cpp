#include "scenes/src/json.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/parsing/internal/read_file.hpp"
#include "clearway/scenes/internal/json_writer.hpp"

namespace clearway::detail {
namespace {
using Kind = JsonValue::Kind;

/// The library's account of an error, less its own code and position, and the token, which may be the whole file.
std::string cause_of(const std::exception& error) {
  constexpr std::size_t kLongest = 200;
  std::string_view text = error.what();
  text = text.substr(0, std::min(text.find("; last read"), kLongest));
  for (const std::string_view lead : {"] ", " - "}) {
    if (const auto at = text.find(lead); at != std::string_view::npos) text.remove_prefix(at + lead.size());
  }
  const bool of_backslash = text.find("after backslash") != std::string_view::npos;
  return std::string(text) + (of_backslash ? "; write a path with /" : "");
}

/// Gives the line and column of `offset`, and the text around it, with escapes for what may be invisible.
[[noreturn]] void refuse_at(std::string_view text, std::size_t offset, const std::string& source, std::size_t line,
                            const std::string& cause) {
  constexpr std::size_t kShown = 16;  // Bytes to each side.
  const auto begins_letter = [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; };
  offset = std::min(offset, text.size());
  line = std::max<std::size_t>(line, 1) + std::ranges::count(text.substr(0, offset), '\n');
  const std::size_t start = text.substr(0, offset).rfind('\n') + 1;
  const auto column = std::ranges::count_if(text.substr(start, offset - start), begins_letter) + 1;
  const std::size_t from = offset - std::min(offset - start, kShown);
  const std::string near = nlohmann::json(text.substr(from, std::min(text.find('\n', offset), offset + kShown) - from))
                               .dump(-1, ' ', true, nlohmann::json::error_handler_t::ignore);
  const std::size_t last = text.substr(0, offset).find_last_not_of(" \t\r\n");
  const bool after_comma =
      last != std::string_view::npos && text[last] == ',' && text.find_first_of("]}", offset) == offset;
  throw InputError(source_at(source, line),
                   "not valid JSON at column " + std::to_string(column) + ": " + cause +
                       (after_comma ? "; remove the comma after the last item" : ", near " + near));
}

std::string past_limit(std::size_t most, const char* what) {
  return "more than " + std::to_string(most) + what + ", the most that clearway reads";
}

/// Receives the parser's events. The library's own tree would silently keep the last of two equal keys.
class TreeBuilder {
 public:
  TreeBuilder(std::string_view text, const std::string& source, std::size_t line)
      : text_(text), source_(source), line_(line) {}

  JsonValue take() { return std::move(root_); }

  bool null() { return add({}); }
  bool boolean(bool value) { return add({.kind = Kind::kBoolean, .text = value ? "true" : "false"}); }
  bool number_integer(std::int64_t value) { return add({.kind = Kind::kNumber, .number = static_cast<double>(value)}); }
  bool number_unsigned(std::uint64_t value) {
    return add({.kind = Kind::kNumber, .number = static_cast<double>(value), .whole = value});
  }
  bool number_float(double value, const std::string& /*spelling*/) {
    return add({.kind = Kind::kNumber, .number = value});
  }
  bool string(std::string& value) { return add({.kind = Kind::kString, .text = value}); }
  static bool binary(nlohmann::json::binary_t& /*never in text*/) { return false; }
  bool key(std::string& name) {
    key_ = name;
    return true;
  }
  bool start_array(std::size_t /*size*/) { return open(Kind::kList); }
  bool start_object(std::size_t /*size*/) { return open(Kind::kObject); }
  bool end_array() { return close(); }
  bool end_object() {
    std::vector<std::string_view> keys;
    keys.reserve(open_.back().children.size());
    for (const JsonValue& child : open_.back().children) keys.emplace_back(child.key);
    std::ranges::sort(keys);
    if (const auto twin = std::ranges::adjacent_find(keys); twin != keys.end()) {
      throw InputError(place(), "the key " + quote(*twin) + " is repeated; keep one, or merge the two");
    }
    return close();
  }
  bool parse_error(std::size_t position, const std::string& /*token*/, const std::exception& error) const {
    refuse_at(text_, std::max<std::size_t>(position, 1) - 1, source_, line_, cause_of(error));
  }

 private:
  bool add(JsonValue value) {
    value.key = std::exchange(key_, {});
    if (open_.empty()) {
      root_ = std::move(value);
    } else {
      if (open_.back().children.size() == kMaxTrajectoryPoints) {
        throw InputError(place(), "a list or object has " + past_limit(kMaxTrajectoryPoints, " points or other items"));
      }
      open_.back().children.push_back(std::move(value));
    }
    return true;
  }
  bool open(Kind kind) {
    if (open_.size() == kDeepestJson) {
      throw InputError(place(), "lists and objects are nested " + past_limit(kDeepestJson, " deep"));
    }
    open_.push_back({.kind = kind, .key = std::exchange(key_, {})});
    return true;
  }
  bool close() {
    JsonValue value = std::move(open_.back());
    open_.pop_back();
    key_ = std::move(value.key);
    return add(std::move(value));
  }
  /// The source and key path of the innermost open value.
  [[nodiscard]] std::string place() const {
    std::string path;
    for (std::size_t i = 1; i < open_.size(); ++i) {
      if (open_[i - 1].kind == Kind::kList) {
        path += "[" + std::to_string(open_[i - 1].children.size()) + "]";
      } else {
        path += (i == 1 ? "" : ".") + open_[i].key;
      }
    }
    return source_at(source_, line_) + (path.empty() ? "" : ": " + path);
  }

  std::string_view text_;
  const std::string& source_;
  std::size_t line_;
  JsonValue root_;
  std::vector<JsonValue> open_;
  std::string key_;
};
}  // namespace

std::string source_at(const std::string& source, std::size_t line) {
  return line == 0 ? source : source + ":" + std::to_string(line);
}

JsonValue parse_json(std::string_view text, const std::string& source, std::size_t line) {
  const std::string where = source_at(source, line);
  if (text.size() > kMaxDocumentBytes) throw InputError(where, "the text is " + larger_than(kMaxDocumentBytes));
  if (text.find_first_not_of(" \t\r\n") == std::string_view::npos)
    throw InputError(where, "is empty; expected a JSON object");
  // Each value but the first follows one of these. Counting them takes no memory, as building the tree would.
  const std::size_t values =
      std::ranges::count_if(text, [](char mark) { return mark == ',' || mark == '[' || mark == '{'; });
  if (values >= kMaxJsonValues) throw InputError(where, "the document has " + past_limit(kMaxJsonValues, " values"));
  // The parser would take a zero byte for the end of the text, and drop the rest.
  if (const std::size_t zero = text.find('\0'); zero != std::string_view::npos)
    refuse_at(text, zero, source, line, "found a zero byte");
  TreeBuilder builder(text, source, line);
  nlohmann::json::sax_parse(text.data(), text.data() + text.size(), &builder, nlohmann::json::input_format_t::json,
                            /*strict=*/true, /*ignore_comments=*/true);
  return builder.take();
}

std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}
}  // namespace clearway::detail
