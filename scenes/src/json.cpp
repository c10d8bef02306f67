#include "scenes/src/json.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "parsing/src/typography.hpp"
#include "scenes/src/tidy_json.hpp"

namespace clearway::detail {
namespace {
using Kind = JsonValue::Kind;

/// The library's account of an error, less its own code and position.
std::string cause_of(const std::exception& error) {
  constexpr std::size_t kLongest = 200;  // It quotes the last token, which may be the whole file.
  std::string_view text = error.what();
  for (const std::string_view lead : {"] ", " - "}) {
    if (const auto at = text.find(lead); at != std::string_view::npos) text.remove_prefix(at + lead.size());
  }
  const bool of_backslash = text.find("after backslash") != std::string_view::npos;
  return std::string(text.substr(0, kLongest)) + (of_backslash ? "; write a path with /" : "");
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
    const std::size_t offset = offset_before_tidying(text_, std::max<std::size_t>(position, 1) - 1);
    const std::size_t line = std::ranges::count(text_.substr(0, offset), '\n') + 1;
    refuse_json(text_, offset, source_, line_, cause_of(error) + quote_hint(text_, line));
  }

 private:
  bool add(JsonValue value) {
    value.key = std::exchange(key_, {});
    if (open_.empty()) {
      root_ = std::move(value);
    } else {
      open_.back().children.push_back(std::move(value));
    }
    return true;
  }
  bool open(Kind kind) {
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
  const std::string tidy = tidy_json(text, source, line);
  if (tidy.find_first_not_of(" \t\r\n") == std::string::npos) {
    throw InputError(source_at(source, line), "is empty; expected a JSON object");
  }
  TreeBuilder builder(text, source, line);
  nlohmann::json::sax_parse(tidy.data(), tidy.data() + tidy.size(), &builder);
  return builder.take();
}

std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}
}  // namespace clearway::detail
