#include "parsing/src/xacro/operators.hpp"

#include <algorithm>
#include <cmath>
#include <compare>
#include <limits>

#include "parsing/src/xacro/format.hpp"
#include "parsing/src/xacro/functions.hpp"
#include "parsing/src/xacro/strings.hpp"

namespace clearway::detail::xacro {
namespace {
[[noreturn]] void fail_operands(std::string_view op, Value left, Value right) {
  const auto name = [](Value v) { return type_name(v) + (v.kind == Kind::kStr ? " " + excerpt(*v.text) : ""); };
  fail(excerpt(op) + " is not supported between " + name(left) + " and " + name(right));
}

std::int64_t times(std::int64_t a, std::int64_t b) {
  if (__builtin_mul_overflow(a, b, &a)) fail_overflow();
  return a;
}

std::int64_t power(std::int64_t base, std::int64_t exponent) {
  std::int64_t result = 1;
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1) result = times(result, base);
    if (exponent > 1) base = times(base, base);
  }
  return result;
}

double float_arithmetic(std::string_view op, double a, double b) {
  if (op == "+") return a + b;
  if (op == "-") return a - b;
  if (op == "*") return a * b;
  if (op == "**") {
    const double result = std::pow(a, b);
    if (std::isfinite(a) && std::isfinite(b) && !std::isfinite(result)) fail("a power is not a finite real number");
    return result;
  }
  if (b == 0) fail("division by zero");
  if (op == "/") return a / b;
  // The remainder takes the sign of the divisor, and the quotient is the one that goes with it.
  const double remainder = std::fmod(a, b);
  const bool wraps = remainder != 0 && (remainder < 0) != (b < 0);
  if (op == "%") return wraps ? remainder + b : std::copysign(remainder, b);
  const double quotient = (a - remainder) / b - (wraps ? 1 : 0);
  if (quotient == 0) return std::copysign(0.0, a / b);
  return std::floor(quotient) + (quotient - std::floor(quotient) > 0.5 ? 1 : 0);
}

std::int64_t integer_arithmetic(std::string_view op, std::int64_t a, std::int64_t b) {
  if (op == "+" || op == "-") {
    if (op == "+" ? __builtin_add_overflow(a, b, &a) : __builtin_sub_overflow(a, b, &a)) fail_overflow();
    return a;
  }
  if (op == "*") return times(a, b);
  if (op == "**") return power(a, b);
  if (op == "&") return a & b;
  if (op == "|") return a | b;
  if (op == "^") return a ^ b;
  if (op == "<<" || op == ">>") {
    if (b < 0) fail("a shift count is negative");
    if (op == ">>") return a >> std::min<std::int64_t>(b, 63);
    return a == 0 ? 0 : times(a, power(2, b));
  }
  if (b == 0) fail("division by zero");
  if (b == -1) return op == "%" ? 0 : times(a, b);
  const bool wraps = a % b != 0 && (a < 0) != (b < 0);
  return op == "%" ? a % b + (wraps ? b : 0) : a / b - (wraps ? 1 : 0);
}

/// Holds every 64-bit integer and every double exactly, or else fails.
long double exact(Value number) {
  if (number.kind == Kind::kFloat) return number.real;
  if (std::numeric_limits<long double>::digits < 64 && std::abs(as_float(number)) >= 0x1p53) fail_overflow();
  return static_cast<long double>(number.integer);
}

Value arithmetic(std::string_view op, Value left, Value right) {
  const bool bitwise = op == "&" || op == "|" || op == "^";
  if (left.is_integer() && right.is_integer()) {
    if (op != "/" && (op != "**" || right.integer >= 0)) {
      const std::int64_t result = integer_arithmetic(op, left.integer, right.integer);
      return bitwise && left.kind == Kind::kBool && right.kind == Kind::kBool ? boolean(result != 0) : integer(result);
    }
    if (op == "/" && (exact(left) != as_float(left) || exact(right) != as_float(right))) {
      fail("dividing integers of more than 53 bits is not supported; make one a float");
    }
  } else if (bitwise || op == "<<" || op == ">>") {
    fail_operands(op, left, right);
  }
  return real(float_arithmetic(op, as_float(left), as_float(right)));
}

Value repeat(Heap& heap, Value what, std::int64_t wanted) {
  const std::size_t size = what.kind == Kind::kStr ? what.text->size() : what.items().size();
  const std::size_t count = size == 0 || wanted < 0 ? 0 : wanted;
  check_length(count);
  check_length(count * size);
  heap.spend(count);
  if (what.kind == Kind::kStr) {
    std::string text;
    for (std::size_t i = 0; i < count; ++i) text += *what.text;
    return heap.string(std::move(text));
  }
  Values items;
  for (std::size_t i = 0; i < count; ++i) items.insert(items.end(), what.items().begin(), what.items().end());
  return heap.container(what.kind, std::move(items));
}

bool equal(Heap& heap, Value left, Value right) {
  const Budget::Level level(heap);
  for (const Value value : {left, right}) {
    if (value.kind >= Kind::kIterator && value.kind != Kind::kFunction) fail_operands("==", left, right);
  }
  if (left.is_number() && right.is_number()) return exact(left) == exact(right);
  if (left.kind != right.kind) return false;
  if (left.kind == Kind::kNone) return true;
  if (left.kind == Kind::kFunction) {
    if (left.callable->builtin == nullptr || left.callable->self.kind != Kind::kNone) fail_operands("==", left, right);
    return left.callable->builtin == right.callable->builtin;
  }
  if (left.kind == Kind::kStr) {
    heap.scan(std::min(left.text->size(), right.text->size()));
    return *left.text == *right.text;
  }
  if (left.items().size() != right.items().size()) return false;
  const bool keyed = left.kind == Kind::kDict || left.kind == Kind::kSet;
  for (std::size_t i = 0; i < left.items().size(); ++i) {
    const Value* other = keyed ? heap.find(right, left.items()[i]) : &right.items()[i];
    if (other == nullptr || !same_item(heap, (keyed ? left.container->contents->values : left.items())[i], *other)) {
      return false;
    }
  }
  return true;
}

std::partial_ordering order(Heap& heap, std::string_view op, Value left, Value right) {
  const Budget::Level level(heap);
  if (left.is_number() && right.is_number()) return exact(left) <=> exact(right);
  if (left.kind == Kind::kStr && right.kind == Kind::kStr) {
    heap.scan(std::min(left.text->size(), right.text->size()));
    return *left.text <=> *right.text;
  }
  if (left.kind != right.kind || !left.is_sequence()) fail_operands(op, left, right);
  for (std::size_t i = 0; i < std::min(left.items().size(), right.items().size()); ++i) {
    if (!same_item(heap, left.items()[i], right.items()[i])) return order(heap, op, left.items()[i], right.items()[i]);
  }
  return left.items().size() <=> right.items().size();
}

bool contains(Heap& heap, Value whole, Value part) {
  if (whole.kind == Kind::kStr) {
    pay_for_search(heap, *whole.text, as_text(part));
    return whole.text->find(*part.text) != std::string::npos;
  }
  if (whole.kind == Kind::kDict || whole.kind == Kind::kSet || whole.kind == Kind::kKeys) {
    return heap.find(whole, part) != nullptr;
  }
  const auto matches = [&](Value item) { return same_item(heap, item, part); };
  if (whole.is_sequence()) return std::ranges::any_of(whole.items(), matches);
  return std::ranges::any_of(heap.iterate(whole), matches);
}

bool identical(Heap& heap, Value left, Value right) {
  if (left.kind != right.kind) return false;
  if (left.kind == Kind::kList || left.kind == Kind::kDict) return left.container == right.container;
  if (left.kind != Kind::kNone && left.kind != Kind::kBool && left.kind != Kind::kFunction) {
    fail("'is' between two values of type " + type_name(left) + " has no fixed result; use '=='");
  }
  return equal(heap, left, right);
}

template <class Sequence>
Sequence cut(const Sequence& from, Value start, Value stop, Value step) {
  const auto size = static_cast<std::int64_t>(from.size());
  const std::int64_t stride = step.kind == Kind::kNone ? 1 : std::clamp(as_int(step), -size - 1, size + 1);
  if (stride == 0) fail("the step of a slice is zero");
  const std::int64_t low = stride > 0 ? 0 : -1;
  const std::int64_t high = size + low;
  const auto place = [&](Value given, std::int64_t usual) {
    if (given.kind == Kind::kNone) return usual;
    const std::int64_t index = as_int(given);
    return std::clamp(index < 0 ? index + size : index, low, high);
  };
  const std::int64_t end = place(stop, stride > 0 ? high : low);
  Sequence result;
  for (std::int64_t i = place(start, stride > 0 ? low : high); stride > 0 ? i < end : i > end; i += stride) {
    result.push_back(from[i]);
  }
  return result;
}

std::u32string characters(Heap& heap, Value text) {
  heap.spend(text.text->size());
  return decode(*text.text);
}
}  // namespace

Value unary(std::string_view op, Value operand) {
  if (op == "not") return boolean(!truth(operand));
  if (op == "~") return integer(~as_int(operand));
  if (operand.is_integer()) return integer(times(operand.integer, op == "-" ? -1 : 1));
  return real(op == "-" ? -as_float(operand) : as_float(operand));
}

Value binary(Heap& heap, std::string_view op, Value left, Value right) {
  if (left.is_number() && right.is_number()) return arithmetic(op, left, right);
  const auto repeats = [](Value value) { return value.kind == Kind::kStr || value.is_sequence(); };
  if (op == "%" && left.kind == Kind::kStr) return heap.string(format_percent(heap, *left.text, right));
  if (op == "*" && repeats(left) && right.is_integer()) return repeat(heap, left, right.integer);
  if (op == "*" && repeats(right) && left.is_integer()) return repeat(heap, right, left.integer);
  if (left.kind != right.kind) fail_operands(op, left, right);
  if (op == "+" && left.kind == Kind::kStr) return heap.string(*left.text + *right.text);
  if (op == "+" && left.is_sequence()) {
    Values items = left.items();
    items.insert(items.end(), right.items().begin(), right.items().end());
    return heap.container(left.kind, std::move(items));
  }
  if (op != "|" || left.kind != Kind::kDict) fail_operands(op, left, right);
  const Value merged = heap.copy(left);
  update_dict(heap, merged, right);
  return merged;
}

bool same_item(Heap& heap, Value left, Value right) {
  // Here Python asks first whether they are one object, and that is not known of a float.
  if (left.kind == Kind::kFloat && right.kind == Kind::kFloat && std::isnan(left.real) && std::isnan(right.real)) {
    fail("comparing nan inside a container is not supported");
  }
  return equal(heap, left, right);
}

bool compare(Heap& heap, std::string_view op, Value left, Value right) {
  if (op == "==" || op == "!=") return equal(heap, left, right) == (op == "==");
  if (op == "in" || op == "not in") return contains(heap, right, left) == (op == "in");
  if (op == "is" || op == "is not") return identical(heap, left, right) == (op == "is");
  const std::partial_ordering result = order(heap, op, left, right);
  return (op[0] == '<' ? std::is_lt(result) : std::is_gt(result)) || (op.size() == 2 && std::is_eq(result));
}

std::size_t position(Value index, std::size_t size) {
  const std::int64_t given = as_int(index);
  const auto count = static_cast<std::int64_t>(size);
  if (given < -count || given >= count) {
    fail("the index " + std::to_string(given) + " is out of range for a length of " + std::to_string(size));
  }
  return given < 0 ? given + count : given;
}

Value subscript(Heap& heap, Value from, Value index) {
  if (from.kind == Kind::kStr) {
    const std::u32string text = characters(heap, from);
    return heap.string(encode(text.substr(position(index, text.size()), 1)));
  }
  if (from.kind == Kind::kDict) {
    if (const Value* found = heap.find(from, index)) return heap.take_out(from, *found);
    std::string known;
    for (std::size_t i = 0; i < from.items().size() && i < 20; ++i) {
      known.append(i == 0 ? "; it has " : ", ").append(excerpt(to_text(heap, from.items()[i])));
    }
    fail("the dict has no key " + excerpt(to_text(heap, index)) + known + (from.items().size() > 20 ? ", ..." : ""));
  }
  if (!from.is_sequence() && from.kind != Kind::kRange) fail_type("a string, list, tuple or dict to index", from);
  return heap.take_out(from, from.items()[position(index, from.items().size())]);
}

Value slice(Heap& heap, Value from, Value start, Value stop, Value step) {
  if (from.kind == Kind::kStr) return heap.string(encode(cut(characters(heap, from), start, stop, step)));
  if (!from.is_sequence() && from.kind != Kind::kRange) fail_type("a string, list or tuple to slice", from);
  const Value part = heap.container(from.kind, cut(from.items(), start, stop, step));
  part.container->dotted = from.container->dotted;
  return part;
}
}  // namespace clearway::detail::xacro
