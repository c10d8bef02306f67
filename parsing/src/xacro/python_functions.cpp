#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "parsing/src/xacro/format.hpp"
#include "parsing/src/xacro/names.hpp"
#include "parsing/src/xacro/operators.hpp"
#include "parsing/src/xacro/strings.hpp"

namespace clearway::detail::xacro {
namespace {
Value make_int(Call& call) {
  const Value base = call.option(1, "base");
  if (call.args.empty()) return integer(0);
  if (call[0].is_number() && base.kind == Kind::kNone) {
    return integer(call[0].is_integer() ? call[0].integer : truncate(call[0].real));
  }
  const std::int64_t radix = base.kind == Kind::kNone ? 10 : as_int(base);
  if (radix < 0 || radix == 1 || radix > 36) fail("the base of int() must be 0, or from 2 to 36");
  call.heap.spend(as_text(call[0]).size());
  const auto whole = parse_int(*call[0].text, static_cast<int>(radix));
  if (!whole) fail_type("an integer", call[0]);
  return integer(*whole);
}

Value make_float(Call& call) {
  if (call[0].kind != Kind::kStr) return real(call.args.empty() ? 0 : as_float(call[0]));
  call.heap.spend(call[0].text->size());
  const auto number = parse_float(*call[0].text);
  if (!number) fail_type("a number", call[0]);
  return real(*number);
}

Value make_sequence(Call& call) {
  return call.heap.container(call.name == "list" ? Kind::kList : Kind::kTuple,
                             call.args.empty() ? Values{} : call.heap.iterate(call[0]));
}

Value make_dict(Call& call) {
  const Value dict = call.heap.container(Kind::kDict);
  if (!call.args.empty()) update_dict(call.heap, dict, call[0]);
  for (const auto& [name, value] : std::exchange(call.keywords, {}))
    call.heap.insert(dict, call.heap.string(name), value);
  return dict;
}

Value make_set(Call& call) {
  const Value set = call.heap.container(Kind::kSet);
  if (call.args.empty()) return set;
  for (const Value item : call.heap.iterate(call[0], false)) call.heap.insert(set, item, {});
  return set;
}

Value make_range(Call& call) {
  const std::int64_t stop = as_int(call[call.args.size() == 1 ? 0 : 1]);
  const std::int64_t step = call.args.size() == 3 ? as_int(call[2]) : 1;
  if (step == 0) fail("the step of range() is zero");
  Values items;
  for (std::int64_t i = call.args.size() == 1 ? 0 : as_int(call[0]); step > 0 ? i < stop : i > stop;) {
    items.push_back(integer(i));
    check_length(items.size());
    if (__builtin_add_overflow(i, step, &i)) break;
  }
  return call.heap.container(Kind::kRange, std::move(items));
}

Value length(Call& call) {
  if (call[0].kind == Kind::kStr) {
    call.heap.scan(call[0].text->size());
    return integer(static_cast<std::int64_t>(count_characters(*call[0].text)));
  }
  if (!call[0].is_container() || call[0].kind == Kind::kIterator) fail_type("something with a length", call[0]);
  return integer(static_cast<std::int64_t>(call[0].items().size()));
}

Values keys_of(Call& call, Value key, Values items) {
  if (key.kind == Kind::kNone) return items;
  for (Value& item : items) item = invoke(call.context, key, {item});
  return items;
}

Value extreme(Call& call) {
  const Value key = call.take("key").value_or(Value{});
  const std::optional<Value> usual = call.args.size() == 1 ? call.take("default") : std::nullopt;
  const Values items = call.args.size() == 1 ? call.heap.iterate(call[0], key.kind != Kind::kNone) : call.args;
  if (items.empty() && usual) return *usual;
  if (items.empty()) fail(std::string(call.name) + "() is given nothing to choose from");
  const Values keys = keys_of(call, key, items);
  std::size_t best = 0;
  for (std::size_t i = 1; i < keys.size(); ++i) {
    if (compare(call.heap, call.name == "min" ? "<" : ">", keys[i], keys[best])) best = i;
  }
  return items[best];
}

/// To a multiple of ten to the power `zeros`, with ties to even. `beyond` is whether a fraction was cut off `whole`.
Value round_whole(Heap& heap, std::int64_t whole, bool beyond, std::int64_t zeros) {
  const std::int64_t unit = binary(heap, "**", integer(10), integer(zeros)).integer;
  const std::int64_t twice_rest = 2 * std::abs(whole % unit);
  const bool away = twice_rest > unit || (twice_rest == unit && (beyond || whole / unit % 2 != 0));
  return binary(heap, "*", integer(whole / unit + (!away ? 0 : whole < 0 ? -1 : 1)), integer(unit));
}

Value round_number(Call& call) {
  constexpr std::int64_t kAllPlaces = 330;
  const double number = as_float(call[0]);
  const Value given = call.option(1, "ndigits");
  const std::int64_t places = given.kind == Kind::kNone ? 0 : std::clamp(as_int(given), -kAllPlaces, kAllPlaces);
  if (call[0].is_integer()) return round_whole(call.heap, call[0].integer, false, places < 0 ? -places : 0);
  if (given.kind == Kind::kNone) return integer(truncate(std::nearbyint(number)));
  if (!std::isfinite(number)) return call[0];
  if (places < 0) {
    const Value whole = round_whole(call.heap, truncate(number), number != std::trunc(number), -places);
    return real(std::copysign(as_float(whole), number));
  }
  const std::string digits = fixed_point(number, static_cast<int>(places));
  call.heap.spend(16 + digits.size());
  return real(parse_float(digits).value_or(number));
}

Value sum(Call& call) {
  Value total = call.option(1, "start", integer(0));
  if (total.kind == Kind::kStr) fail("sum() cannot add strings; use ''.join()");
  for (const Value item : call.heap.iterate(call[0])) total = binary(call.heap, "+", total, item);
  return total;
}

/// Both `zip` and `map`.
Value in_step(Call& call) {
  const bool maps = call.name == "map";
  std::vector<Values> columns;
  std::size_t count = call.args.empty() ? 0 : kMaxLength;
  for (std::size_t i = maps ? 1 : 0; i < call.args.size(); ++i) {
    count = std::min(count, columns.emplace_back(call.heap.iterate(call[i])).size());
  }
  Values items;
  for (std::size_t i = 0; i < count; ++i) {
    Values row;
    for (const Values& column : columns) row.push_back(column[i]);
    items.push_back(maps ? invoke(call.context, call[0], std::move(row))
                         : call.heap.container(Kind::kTuple, std::move(row)));
  }
  return call.heap.container(Kind::kIterator, std::move(items));
}

Value filter(Call& call) {
  Values items;
  for (const Value item : call.heap.iterate(call[1])) {
    if (truth(call[0].kind == Kind::kNone ? item : invoke(call.context, call[0], {item}))) items.push_back(item);
  }
  return call.heap.container(Kind::kIterator, std::move(items));
}

Value enumerate(Call& call) {
  Value count = integer(as_int(call.option(1, "start", integer(0))));
  Values items = call.heap.iterate(call[0]);
  for (Value& item : items) {
    item = call.heap.container(Kind::kTuple, {count, item});
    count = binary(call.heap, "+", count, integer(1));
  }
  return call.heap.container(Kind::kIterator, std::move(items));
}

Value reversed(Call& call) {
  if (call[0].kind == Kind::kIterator) fail_type("a sequence to reverse", call[0]);
  Values items = call.heap.iterate(call[0]);
  std::ranges::reverse(items);
  return call.heap.container(Kind::kIterator, std::move(items));
}

Value type_of(Call& call) {
  const Builtin* type = call[0].kind <= Kind::kRange ? find_builtin(python_functions(), type_name(call[0])) : nullptr;
  if (type == nullptr || (call[0].is_container() && call[0].container->dotted)) {
    fail("type() is not supported for this value; use python.isinstance()");
  }
  return call.context.function({.builtin = type});
}

Value is_instance(Call& call) {
  for (const Value type : call[1].kind == Kind::kTuple ? call.heap.iterate(call[1]) : Values{call[1]}) {
    const Builtin* builtin = type.kind == Kind::kFunction ? type.callable->builtin : nullptr;
    if (builtin == nullptr || !is_one_of(builtin->name, "bool int float str list tuple dict set range")) {
      fail_type("a type", type);
    }
    if (call[0].kind > Kind::kFunction) fail_type("a plain value", call[0]);
    if (builtin->name == type_name(call[0]) || (builtin->name == "int" && call[0].is_integer())) return boolean(true);
  }
  return boolean(false);
}

Value code_of(Call& call) {
  const std::u32string text = decode(as_text(call[0]));
  if (text.size() != 1) fail_type("one character", call[0]);
  return integer(text[0]);
}

Value absolute(Call& call) {
  if (!call[0].is_integer()) return real(std::abs(as_float(call[0])));
  return unary(call[0].integer < 0 ? "-" : "+", call[0]);
}

Value divide(Call& call) {
  const Value quotient = binary(call.heap, "//", call[0], call[1]);
  return call.heap.container(Kind::kTuple, {quotient, binary(call.heap, "%", call[0], call[1])});
}

Value sorted_list(Call& call) {
  return call.heap.container(Kind::kList, sorted(call, call.heap.iterate(call[0], !call.keywords.empty())));
}

constexpr auto kFunctions = std::to_array<Builtin>({
    {"abs", 1, 1, absolute},
    {"all", 1, 1, [](Call& c) { return boolean(std::ranges::all_of(c.heap.iterate(c[0], false), truth)); }},
    {"any", 1, 1, [](Call& c) { return boolean(std::ranges::any_of(c.heap.iterate(c[0], false), truth)); }},
    {"bool", 0, 1, [](Call& c) { return boolean(truth(c[0])); }},
    {"dict", 0, 1, make_dict},
    {"divmod", 2, 2, divide},
    {"enumerate", 1, 2, enumerate},
    {"filter", 2, 2, filter},
    {"float", 0, 1, make_float},
    {"int", 0, 2, make_int},
    {"isinstance", 2, 2, is_instance},
    {"len", 1, 1, length},
    {"list", 0, 1, make_sequence},
    {"map", 2, kAnyNumber, in_step},
    {"max", 1, kAnyNumber, extreme},
    {"min", 1, kAnyNumber, extreme},
    {"ord", 1, 1, code_of},
    {"range", 1, 3, make_range},
    {"repr", 1, 1, [](Call& c) { return c.heap.string(repr(c.heap, c[0])); }},
    {"reversed", 1, 1, reversed},
    {"round", 1, 2, round_number},
    {"set", 0, 1, make_set},
    {"sorted", 1, 1, sorted_list},
    {"str", 0, 1, [](Call& c) { return c.heap.string(c.args.empty() ? "" : to_text(c.heap, c[0])); }},
    {"sum", 1, 2, sum},
    {"tuple", 0, 1, make_sequence},
    {"type", 1, 1, type_of},
    {"zip", 0, kAnyNumber, in_step},
});
}  // namespace

std::span<const Builtin> python_functions() { return kFunctions; }

Values sorted(Call& call, const Values& items) {
  const Values keys = keys_of(call, call.take("key").value_or(Value{}), items);
  const bool reverse = as_int(call.take("reverse").value_or(integer(0))) != 0;
  std::vector<std::size_t> places(items.size());
  std::iota(places.begin(), places.end(), 0);
  std::stable_sort(places.begin(), places.end(), [&](std::size_t a, std::size_t b) {
    if (reverse) std::swap(a, b);
    if (compare(call.heap, "<", keys[a], keys[b])) return true;
    if (!compare(call.heap, ">=", keys[a], keys[b])) fail("nan cannot be sorted");
    return false;
  });
  Values result;
  result.reserve(items.size());
  for (const std::size_t place : places) result.push_back(items[place]);
  return result;
}
}  // namespace clearway::detail::xacro
