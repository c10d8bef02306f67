#pragma once
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "parsing/src/xacro/budget.hpp"

namespace clearway::detail::xacro {
struct Callable;
struct Container;
struct Scope;

enum class Kind : std::uint8_t {
  kNone,
  kBool,
  kInt,
  kFloat,
  kStr,
  kList,
  kTuple,
  kDict,
  kSet,
  kRange,
  kIterator,  ///< What `map`, `zip` and a generator give. It is worked out at once, and may be read once.
  kKeys,      ///< This and the next two are views of a dict, whose container they share.
  kValues,
  kItems,
  kFunction,
  kModule,       ///< `math`, `python` or `xacro`, by name.
  kNamespace,    ///< Of an include.
  kUnsupported,  ///< Such as a date in YAML, which is an error only if it is used. Its text says what it is.
};

/// A Python value. What it points to lives as long as the `Heap`, so copies are free and cycles are harmless.
struct Value {
  Kind kind = Kind::kNone;
  union {
    std::int64_t integer = 0;  ///< Also of a bool.
    double real;
    const std::string* text;
    Container* container;
    const Callable* callable;
    Scope* scope;
  };

  [[nodiscard]] bool is_integer() const { return kind == Kind::kBool || kind == Kind::kInt; }
  [[nodiscard]] bool is_number() const { return is_integer() || kind == Kind::kFloat; }
  [[nodiscard]] bool is_sequence() const { return kind == Kind::kList || kind == Kind::kTuple; }
  [[nodiscard]] bool is_container() const { return kind >= Kind::kList && kind <= Kind::kItems; }
  /// Of a container. They are the keys of a dict.
  [[nodiscard]] const std::vector<Value>& items() const;
};
using Values = std::vector<Value>;

struct Contents {
  Values items;
  Values values;                             ///< Of a dict or set: one for each item.
  std::map<std::string, std::size_t> index;  ///< Of a dict or set: the place of each item.
};

struct Container {
  std::shared_ptr<Contents> contents;  ///< Shared among copies until one is changed.
  bool dotted = false;                 ///< From YAML: keys are attributes too, and what is taken out is a copy.
  bool used = false;                   ///< Of an iterator.
};

inline const Values& Value::items() const { return container->contents->items; }

[[nodiscard]] Value boolean(bool value);
[[nodiscard]] Value integer(std::int64_t value);
[[nodiscard]] Value real(double value);

/// Python's name for the type.
[[nodiscard]] std::string type_name(Value value);
/// Fails with "expected `wanted`, but got ...".
[[noreturn]] void fail_type(const char* wanted, Value got);
[[nodiscard]] std::int64_t as_int(Value value);
[[nodiscard]] double as_float(Value value);
[[nodiscard]] const std::string& as_text(Value value);
/// `int(value)`
[[nodiscard]] std::int64_t truncate(double value);
/// `bool(value)`
[[nodiscard]] bool truth(Value value);

/// Owns every string and container of an expansion, and charges for them.
class Heap : public Budget {
 public:
  [[nodiscard]] Value string(std::string text, Kind kind = Kind::kStr);
  [[nodiscard]] Value container(Kind kind, Values items = {});
  /// A shallow copy, in constant time.
  [[nodiscard]] Value copy(Value container, bool dotted = false);
  /// `item` as it comes out of `from`.
  [[nodiscard]] Value take_out(Value from, Value item);
  /// The contents of a container, to be changed by adding at most `added` items.
  [[nodiscard]] Contents& change(Value container, std::size_t added = 0);

  /// The value of `key` in a dict or set, or null.
  [[nodiscard]] const Value* find(Value dict, Value key);
  void insert(Value dict, Value key, Value value);
  void erase(Value dict, Value key);

  /// What a `for` loop over `value` sees. A set is refused if the order matters, since Python's is arbitrary.
  [[nodiscard]] Values iterate(Value value, bool order_matters = true);

 private:
  void append_key(Value key, std::string& out);

  std::deque<std::string> strings_;
  std::deque<Container> containers_;
};
}  // namespace clearway::detail::xacro
