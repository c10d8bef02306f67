#pragma once
#include <initializer_list>

#include "clearway/core/config.hpp"
#include "clearway/core/error.hpp"
#include "scenes/src/json.hpp"

namespace clearway::detail {
/// Checked access to a parsed value, which must outlive it. Whatever is not as asked throws an InputError that gives
/// the source and the key path.
class JsonNode {
 public:
  using Keys = std::initializer_list<std::string_view>;

  JsonNode(const JsonValue& root, std::string source) : value_(&root), place_(std::move(source)) {}

  /// Such as "scene.json: obstacles[2].box".
  [[nodiscard]] const std::string& place() const { return place_; }
  [[nodiscard]] const std::string& key() const { return value_->key; }
  [[noreturn]] void fail(const std::string& problem) const;
  /// Fails with "must be <expected>, but is <what it is>".
  [[noreturn]] void fail_expecting(const std::string& expected) const;

  [[nodiscard]] bool is_boolean() const { return value_->kind == JsonValue::Kind::kBoolean; }
  [[nodiscard]] bool is_number() const { return value_->kind == JsonValue::Kind::kNumber; }
  [[nodiscard]] bool is_string() const { return value_->kind == JsonValue::Kind::kString; }
  [[nodiscard]] bool is_list() const { return value_->kind == JsonValue::Kind::kList; }
  [[nodiscard]] bool is_object() const { return value_->kind == JsonValue::Kind::kObject; }

  /// Requires an object that has only `known` keys.
  void allow_keys(Keys known) const;
  [[nodiscard]] std::optional<JsonNode> find(std::string_view name) const;
  [[nodiscard]] JsonNode at(std::string_view name) const;
  [[nodiscard]] std::vector<JsonNode> members() const;
  [[nodiscard]] std::vector<JsonNode> items() const;

  [[nodiscard]] double number() const;
  [[nodiscard]] double positive() const;
  [[nodiscard]] double not_negative() const;
  [[nodiscard]] std::uint64_t whole_number() const;
  [[nodiscard]] Config numbers(std::size_t count) const;
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] const std::string& text() const;
  /// A string, a number or a boolean, as text.
  [[nodiscard]] std::string scalar_text() const;
  /// A string that is not empty and has no zero character.
  [[nodiscard]] const std::string& name() const;
  [[nodiscard]] std::vector<std::string> names() const;

 private:
  [[nodiscard]] JsonNode member(const JsonValue& child) const;
  [[nodiscard]] JsonNode nested(const JsonValue& child, const std::string& step) const;
  void require_object() const;

  const JsonValue* value_;
  std::string place_;
  bool is_root_ = true;
};

/// Returns `work()`. An InputError from it is thrown again with `where` in front.
template <class Work>
decltype(auto) blaming(const std::string& where, const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError(where, error.what());
  }
}

/// Fails unless the document's `version` is 1 or absent.
void require_version_1(const JsonNode& document);
}  // namespace clearway::detail
