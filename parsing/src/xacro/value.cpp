#include "parsing/src/xacro/value.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "parsing/src/xacro/strings.hpp"

namespace clearway::detail::xacro {
namespace {
constexpr std::size_t kIndexEntryBytes = 96;

bool fits_integer(double value) { return value >= -0x1p63 && value < 0x1p63; }
}  // namespace

Value boolean(bool value) {
  Value result = integer(value ? 1 : 0);
  result.kind = Kind::kBool;
  return result;
}

Value integer(std::int64_t value) {
  Value result;
  result.kind = Kind::kInt;
  result.integer = value;
  return result;
}

Value real(double value) {
  Value result;
  result.kind = Kind::kFloat;
  result.real = value;
  return result;
}

std::string type_name(Value value) {
  static constexpr std::array kNames{"NoneType",    "bool",       "int",      "float",  "str",      "list",
                                     "tuple",       "dict",       "set",      "range",  "iterator", "dict_keys",
                                     "dict_values", "dict_items", "function", "module", "namespace"};
  return value.kind == Kind::kUnsupported ? *value.text : kNames.at(static_cast<std::size_t>(value.kind));
}

void fail_type(const char* wanted, Value got) {
  fail(std::string("expected ") + wanted + ", but got " + type_name(got) +
       (got.kind == Kind::kStr ? " " + excerpt(*got.text) : ""));
}

std::int64_t as_int(Value value) {
  if (!value.is_integer()) fail_type("an integer", value);
  return value.integer;
}

double as_float(Value value) {
  if (!value.is_number()) fail_type("a number", value);
  return value.kind == Kind::kFloat ? value.real : static_cast<double>(value.integer);
}

const std::string& as_text(Value value) {
  if (value.kind != Kind::kStr) fail_type("a string", value);
  return *value.text;
}

std::int64_t truncate(double value) {
  if (!std::isfinite(value)) fail("inf and nan cannot be made integers");
  if (!fits_integer(value)) fail_overflow();
  return static_cast<std::int64_t>(value);
}

bool truth(Value value) {
  if (value.kind == Kind::kNone) return false;
  if (value.is_number()) return as_float(value) != 0;
  if (value.kind == Kind::kStr) return !value.text->empty();
  if (value.kind == Kind::kIterator) return true;
  if (!value.is_container()) fail_type("a value that is true or false", value);
  return !value.items().empty();
}

Value Heap::string(std::string text, Kind kind) {
  check_length(text.size());
  keep(sizeof(std::string) + text.size());
  Value result;
  result.kind = kind;
  result.text = &strings_.emplace_back(std::move(text));
  return result;
}

Value Heap::container(Kind kind, Values items) {
  check_length(items.size());
  keep(sizeof(Container) + sizeof(Contents) + 32 + items.capacity() * sizeof(Value));
  Value result;
  result.kind = kind;
  result.container = &containers_.emplace_back(Container{std::make_shared<Contents>()});
  result.container->contents->items = std::move(items);
  return result;
}

Value Heap::copy(Value container, bool dotted) {
  keep(sizeof(Container));
  container.container = &containers_.emplace_back(Container{container.container->contents, dotted});
  return container;
}

Value Heap::take_out(Value from, Value item) {
  return from.container->dotted && (item.kind == Kind::kList || item.kind == Kind::kDict) ? copy(item, true) : item;
}

Contents& Heap::change(Value container, std::size_t added) {
  std::shared_ptr<Contents>& contents = container.container->contents;
  check_length(contents->items.size() + added);
  keep(2 * added * sizeof(Value));
  if (contents.use_count() > 1) {
    keep(sizeof(Contents) + contents->items.size() * sizeof(Value));
    for (const auto& entry : contents->index) keep(kIndexEntryBytes + entry.first.size());
    contents = std::make_shared<Contents>(*contents);
  }
  return *contents;
}

// Keys that Python holds equal, such as 1, 1.0 and True, are spelt alike.
void Heap::append_key(Value key, std::string& out) {
  const Level level(*this);
  if (key.kind == Kind::kFloat && fits_integer(key.real) && key.real == std::trunc(key.real)) {
    key = integer(truncate(key.real));
  }
  if (key.kind == Kind::kNone) {
    out += 'n';
  } else if (key.is_integer()) {
    out.append("i").append(std::to_string(key.integer));
  } else if (key.kind == Kind::kFloat && !std::isnan(key.real)) {
    out.append("f").append(std::to_string(std::bit_cast<std::uint64_t>(key.real)));
  } else if (key.kind == Kind::kStr) {
    scan(key.text->size());
    out.append("s").append(std::to_string(key.text->size())).append(":").append(*key.text);
  } else if (key.kind == Kind::kTuple) {
    out += '(';
    for (const Value item : key.items()) append_key(item, out);
    out += ')';
  } else {
    fail_type("a key: a string, a number other than nan, None or a tuple", key);
  }
  check_length(out.size());
}

const Value* Heap::find(Value dict, Value key) {
  std::string spelling;
  append_key(key, spelling);
  const Contents& contents = *dict.container->contents;
  const auto found = contents.index.find(spelling);
  return found == contents.index.end() ? nullptr : &contents.values[found->second];
}

void Heap::insert(Value dict, Value key, Value value) {
  std::string spelling;
  append_key(key, spelling);
  keep(kIndexEntryBytes + spelling.size());
  Contents& contents = change(dict, 1);
  const auto [place, added] = contents.index.try_emplace(std::move(spelling), contents.items.size());
  if (added) {
    contents.items.push_back(key);
    contents.values.emplace_back();
  }
  contents.values[place->second] = value;
}

void Heap::erase(Value dict, Value key) {
  std::string spelling;
  append_key(key, spelling);
  Contents& contents = change(dict);
  const auto removed = contents.index.extract(spelling);
  if (removed.empty()) return;
  spend(contents.items.size());
  contents.items.erase(contents.items.begin() + static_cast<std::ptrdiff_t>(removed.mapped()));
  contents.values.erase(contents.values.begin() + static_cast<std::ptrdiff_t>(removed.mapped()));
  for (auto& entry : contents.index) entry.second -= entry.second > removed.mapped() ? 1 : 0;
}

Values Heap::iterate(Value value, bool order_matters) {
  Values items;
  if (value.kind == Kind::kStr) {
    for (const char32_t c : decode(*value.text)) items.push_back(string(encode({&c, 1})));
    return items;
  }
  if (!value.is_container()) fail_type("something to loop over", value);
  if (value.kind == Kind::kSet && order_matters && value.items().size() > 1) {
    fail("the order of a set is arbitrary; use python.sorted()");
  }
  if (value.kind == Kind::kIterator && std::exchange(value.container->used, true)) {
    fail("an iterator is read twice; make it a list with list()");
  }
  const Contents& contents = *value.container->contents;
  keep(contents.items.size() * sizeof(Value));
  items = value.kind == Kind::kValues ? contents.values : contents.items;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (value.kind == Kind::kItems) items[i] = container(Kind::kTuple, {items[i], contents.values[i]});
    if (value.kind == Kind::kList) items[i] = take_out(value, items[i]);
  }
  return items;
}
}  // namespace clearway::detail::xacro
