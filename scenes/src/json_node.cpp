#include "scenes/src/json_node.hpp"

#include <algorithm>
#include <cmath>

#include "clearway/core/internal/text.hpp"
#include "clearway/scenes/internal/json_writer.hpp"

namespace clearway::detail {
namespace {
std::string describe(const JsonValue& value) {
  constexpr std::size_t kShown = 40;
  switch (value.kind) {
    case JsonValue::Kind::kNull:
      return "null";
    case JsonValue::Kind::kBoolean:
      return "a boolean";
    case JsonValue::Kind::kNumber:
      return number(value.number, 15);
    case JsonValue::Kind::kString:
      return value.text.size() > kShown ? "a string" : "the string " + json_string(value.text);
    case JsonValue::Kind::kList:
      return "a list of " + std::to_string(value.children.size());
    case JsonValue::Kind::kObject:
      break;
  }
  return "an object";
}

/// For a number that was put in quotes.
std::string advice_on_number(const JsonValue& value) {
  const std::string& text = value.text;
  const bool is_numeric = value.kind == JsonValue::Kind::kString && text.find_first_of("0123456789") != text.npos &&
                          text.find_first_not_of("0123456789+-.,eE") == text.npos;
  if (!is_numeric) return {};
  return text.find(',') == text.npos ? "; remove the quotes"
                                     : "; write it with a decimal point, not a comma, and without quotes";
}

bool contains(JsonNode::Keys keys, std::string_view key) { return std::ranges::find(keys, key) != keys.end(); }
}  // namespace

void JsonNode::fail(const std::string& problem) const { throw InputError(place_, problem); }

void JsonNode::fail_expecting(const std::string& expected) const {
  const bool wants_number = expected.find("number") != std::string::npos;
  fail("must be " + expected + ", but is " + describe(*value_) + (wants_number ? advice_on_number(*value_) : ""));
}

JsonNode JsonNode::nested(const JsonValue& child, const std::string& step) const {
  JsonNode node(child, place_ + step);
  node.is_root_ = false;
  return node;
}

JsonNode JsonNode::member(const JsonValue& child) const {
  constexpr std::size_t kShown = 200;  // Each value within it gets a copy.
  return nested(child, (is_root_ ? ": " : ".") + child.key.substr(0, kShown));
}

void JsonNode::require_object() const {
  if (!is_object()) fail_expecting("an object");
}

void JsonNode::allow_keys(Keys known) const {
  require_object();
  for (const JsonValue& child : value_->children) {
    if (contains(known, child.key)) continue;
    const std::vector<std::string> keys(known.begin(), known.end());
    fail("unknown key " + quote(child.key) + did_you_mean(child.key, keys) + " The keys here are " + quote_all(keys));
  }
}

std::optional<JsonNode> JsonNode::find(std::string_view name) const {
  require_object();
  for (const JsonValue& child : value_->children) {
    if (child.key == name) return member(child);
  }
  return std::nullopt;
}

JsonNode JsonNode::at(std::string_view name) const {
  if (auto node = find(name)) return std::move(*node);
  fail("the key " + quote(name) + " is missing");
}

std::vector<JsonNode> JsonNode::members() const {
  require_object();
  std::vector<JsonNode> nodes;
  nodes.reserve(value_->children.size());
  for (const JsonValue& child : value_->children) nodes.push_back(member(child));
  return nodes;
}

std::vector<JsonNode> JsonNode::items() const {
  if (!is_list()) fail_expecting("a list");
  std::vector<JsonNode> nodes;
  nodes.reserve(value_->children.size());
  for (const JsonValue& child : value_->children) {
    nodes.push_back(nested(child, "[" + std::to_string(nodes.size()) + "]"));
  }
  return nodes;
}

double JsonNode::number() const {
  if (!is_number()) fail_expecting("a number");
  return value_->number;
}

double JsonNode::positive() const {
  if (!is_number() || value_->number <= 0) fail_expecting("a number above 0");
  return value_->number;
}

double JsonNode::not_negative() const {
  if (!is_number() || value_->number < 0) fail_expecting("a number that is 0 or more");
  return value_->number;
}

std::uint64_t JsonNode::whole_number() const {
  if (value_->whole) return *value_->whole;
  const double value = value_->number;  // Such as 7.0 or 1e3.
  if (!is_number() || value < 0 || value > 0x1p53 || value != std::floor(value)) {
    fail_expecting("a whole number from 0 to 2^64 - 1");
  }
  return static_cast<std::uint64_t>(value);
}

Config JsonNode::numbers(std::size_t count) const {
  if (const std::size_t size = value_->children.size(); !is_list() || size != count) {
    // [0,5, 1,5] is valid JSON: four whole numbers.
    const auto is_whole = [](const JsonValue& item) { return item.whole.has_value(); };
    const bool may_be_commas = is_list() && size > count && size <= 2 * count &&
                               std::ranges::count_if(value_->children, is_whole) >= std::ptrdiff_t(size - count);
    fail("must be a list of " + std::to_string(count) + " numbers, but is " + describe(*value_) +
         (may_be_commas ? "; if it has decimal commas, write points" : ""));
  }
  Config values(count);
  for (std::size_t i = 0; i < count; ++i) {
    if (value_->children[i].kind != JsonValue::Kind::kNumber) items()[i].fail_expecting("a number");
    values[i] = value_->children[i].number;
  }
  return values;
}

const std::string& JsonNode::text() const {
  if (!is_string()) fail_expecting("a string");
  return value_->text;
}

bool JsonNode::boolean() const {
  if (!is_boolean()) fail_expecting("true or false");
  return value_->text == "true";
}

std::string JsonNode::scalar_text() const {
  if (is_number()) return value_->whole ? std::to_string(*value_->whole) : detail::number(number(), 15);
  if (!is_string() && !is_boolean()) fail_expecting("a string, a number, true or false");
  return value_->text;
}

const std::string& JsonNode::name() const {
  if (text().empty()) fail("must not be empty");
  if (text().find('\0') != std::string::npos) fail("must not hold a zero character");
  return text();
}

std::vector<std::string> JsonNode::names() const {
  std::vector<std::string> all;
  for (const JsonNode& item : items()) all.push_back(item.name());
  return all;
}

void require_version_1(const JsonNode& document) {
  const auto version = document.find("version");
  if (version && (!version->is_number() || version->number() != 1)) {
    version->fail_expecting("1, the only version that this clearway reads");
  }
}
}  // namespace clearway::detail
