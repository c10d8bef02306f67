#include "parsing/src/xacro/format.hpp"

#include <charconv>
#include <cmath>

#include "parsing/src/xacro/strings.hpp"

namespace clearway::detail::xacro {
namespace {
constexpr int kMaxPrecision = 1'000;

/// A negative precision asks for the shortest digits that read back as `value`.
std::string digits_of(double value, std::chars_format form, int precision) {
  std::string text(precision < 0 ? 32 : 320 + precision, ' ');
  char* const end = text.data() + text.size();
  const auto result = precision < 0 ? std::to_chars(text.data(), end, value, form)
                                    : std::to_chars(text.data(), end, value, form, precision);
  return {text.data(), result.ptr};
}

std::string digits_of(std::uint64_t value, int base) {
  std::string text(64, ' ');
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value, base).ptr};
}

std::string float_repr(double value) {
  if (std::isnan(value)) return "nan";
  const double size = std::abs(value);
  if (size != 0 && (size < 1e-4 || size >= 1e16)) return digits_of(value, std::chars_format::scientific, -1);
  std::string text = digits_of(value, std::chars_format::fixed, -1);
  if (text.find('.') == std::string::npos) text += ".0";
  return text;
}

void append_quoted(const std::string& text, std::string& out) {
  const char mark = text.find('\'') != std::string::npos && text.find('"') == std::string::npos ? '"' : '\'';
  out += mark;
  for (const char32_t c : decode(text)) {
    if (c >= 0x250) fail("repr() of a string with characters beyond the Latin alphabets is not supported");
    if (c == '\n' || c == '\r' || c == '\t') {
      out += c == '\n' ? "\\n" : c == '\r' ? "\\r" : "\\t";
    } else if (c < ' ' || (c >= 0x7F && c <= 0xA0) || c == 0xAD) {
      out.append(c < 16 ? "\\x0" : "\\x").append(digits_of(c, 16));
    } else {
      if (c == '\\' || c == static_cast<char32_t>(mark)) out += '\\';
      out += encode({&c, 1});
    }
  }
  out += mark;
}

void append_scalar(Heap& heap, Value value, std::string& out) {
  const std::size_t before = out.size();
  if (value.kind == Kind::kNone) {
    out += "None";
  } else if (value.kind == Kind::kBool) {
    out += value.integer != 0 ? "True" : "False";
  } else if (value.kind == Kind::kInt) {
    out += std::to_string(value.integer);
  } else if (value.kind == Kind::kFloat) {
    out += float_repr(value.real);
  } else if (value.kind == Kind::kStr) {
    append_quoted(*value.text, out);
  } else {
    fail_type("a number, string, list, tuple or dict to write as text", value);
  }
  heap.spend(out.size() - before);
}

void append_repr(Heap& heap, Value value, std::string& out) {
  const Budget::Level level(heap);
  check_length(out.size());
  if (!value.is_sequence() && value.kind != Kind::kDict) return append_scalar(heap, value, out);
  const char* marks = value.kind == Kind::kList ? "[]" : value.kind == Kind::kTuple ? "()" : "{}";
  out += marks[0];
  for (std::size_t i = 0; i < value.items().size(); ++i) {
    if (i > 0) out += ", ";
    append_repr(heap, value.items()[i], out);
    if (value.kind != Kind::kDict) continue;
    out += ": ";
    append_repr(heap, value.container->contents->values[i], out);
  }
  if (value.kind == Kind::kTuple && value.items().size() == 1) out += ',';
  out += marks[1];
}

/// How to write one value.
struct Spec {
  char fill = ' ';
  char align = 0;
  char sign = '-';
  int width = 0;
  int precision = -1;
  char type = 0;
};

/// Removes and returns the first character if it is one of `options`. Otherwise 0.
char take(std::string_view& text, std::string_view options) {
  if (text.empty() || options.find(text.front()) == std::string_view::npos) return 0;
  const char first = text.front();
  text.remove_prefix(1);
  return first;
}

void take_sizes(std::string_view& text, Spec& spec) {
  const auto count = [&text] {
    int value = 0;
    while (const char digit = take(text, "0123456789")) {
      value = value * 10 + (digit - '0');
      check_length(value);
    }
    return value;
  };
  spec.width = count();
  if (take(text, ".") != 0) spec.precision = count();
  if (spec.precision > kMaxPrecision) fail_limit("a format asks for more than", kMaxPrecision, "digits");
}

std::string pad(const std::string& sign, const std::string& body, const Spec& spec, char usual_align) {
  const std::size_t length = sign.size() + count_characters(body);
  const std::size_t room = std::max<std::size_t>(spec.width, length) - length;
  const char align = spec.align != 0 ? spec.align : usual_align;
  if (align == '=') return sign + std::string(room, spec.fill) + body;
  const std::size_t left = align == '>' ? room : align == '^' ? room / 2 : 0;
  return std::string(left, spec.fill) + sign + body + std::string(room - left, spec.fill);
}

std::string format_text(const std::string& text, const Spec& spec) {
  return pad("", spec.precision < 0 ? text : encode(decode(text).substr(0, spec.precision)), spec, '<');
}

/// Python's format with a precision but no type: like 'g', except that a whole number keeps a ".0".
std::string general_with_point(double size, int precision) {
  if (!std::isfinite(size)) return float_repr(size);
  std::string text = digits_of(size, std::chars_format::general, precision);
  if (text.find_first_of(".e") != std::string::npos) return text;
  if (static_cast<int>(text.size()) < precision) return text + ".0";
  text = digits_of(size, std::chars_format::scientific, std::max(precision - 1, 0));
  const std::size_t mark = text.find('e');
  return text.substr(0, precision <= 1 ? 1 : text.find_last_not_of("0.", mark - 1) + 1) + text.substr(mark);
}

std::string format_number(Value value, const Spec& spec) {
  const double number = as_float(value);
  std::string body;
  if (std::string_view("dxXob").find(spec.type) != std::string_view::npos) {
    const auto bits = static_cast<std::uint64_t>(as_int(value));
    body = digits_of(number < 0 ? 0 - bits : bits, spec.type == 'd'   ? 10
                                                   : spec.type == 'o' ? 8
                                                   : spec.type == 'b' ? 2
                                                                      : 16);
    if (static_cast<int>(body.size()) < spec.precision) body.insert(0, spec.precision - body.size(), '0');
  } else {
    const double size = std::abs(number);
    const int precision = spec.precision < 0 ? 6 : spec.precision;
    if (spec.type == 0) body = spec.precision < 0 ? float_repr(size) : general_with_point(size, precision);
    if (spec.type == 'f' || spec.type == 'F') body = fixed_point(size, precision);
    if (spec.type == 'e' || spec.type == 'E') body = digits_of(size, std::chars_format::scientific, precision);
    if (spec.type == 'g' || spec.type == 'G') body = digits_of(size, std::chars_format::general, precision);
    if (spec.type == '%') body = fixed_point(size * 100, precision) + "%";
  }
  const char sign = std::signbit(number) && !std::isnan(number) ? '-' : spec.sign == '-' ? '\0' : spec.sign;
  return pad(std::string(sign == 0 ? 0 : 1, sign), is_upper(spec.type) ? to_upper(body) : body, spec, '>');
}

/// One conversion of the % operator, which it removes from `pattern`.
std::string convert(Heap& heap, std::string_view& pattern, Value value) {
  Spec spec{.align = '>'};
  bool zeros = false;
  while (const char flag = take(pattern, "-+ 0")) {
    if (flag == '-') spec.align = '<';
    if (flag == '0') zeros = true;
    if (flag == '+' || (flag == ' ' && spec.sign != '+')) spec.sign = flag;
  }
  take_sizes(pattern, spec);
  take(pattern, "hlL");
  spec.type = take(pattern, "srdiuxXofFeEgG");
  if (spec.type == 0) fail("the % format is incomplete or not supported at " + excerpt(pattern));
  if (spec.type == 's' || spec.type == 'r') {
    return format_text(spec.type == 's' ? to_text(heap, value) : repr(heap, value), spec);
  }
  if (spec.type == 'i' || spec.type == 'u') spec.type = 'd';
  if (spec.type == 'd' && value.kind == Kind::kFloat) value = integer(truncate(value.real));
  if (zeros && spec.align == '>') {
    spec.fill = '0';
    spec.align = '=';
  }
  return format_number(value, spec);
}
}  // namespace

std::string fixed_point(double value, int places) { return digits_of(value, std::chars_format::fixed, places); }

std::string to_text(Heap& heap, Value value) {
  if (value.kind != Kind::kStr) return repr(heap, value);
  heap.scan(value.text->size());
  return *value.text;
}

std::string repr(Heap& heap, Value value) {
  std::string text;
  append_repr(heap, value, text);
  return text;
}

std::string format_field(Heap& heap, Value value, std::string_view conversion, std::string_view spec) {
  if (!conversion.empty()) {
    if (conversion != "s" && conversion != "r") fail("of the conversions in a format, only !s and !r are supported");
    value = heap.string(conversion == "s" ? to_text(heap, value) : repr(heap, value));
  }
  if (spec.empty()) return to_text(heap, value);
  Spec parsed;
  std::string_view rest = spec;
  const bool has_fill = rest.size() > 1 && std::string_view("<>^=").find(rest[1]) != std::string_view::npos;
  if (has_fill) {
    parsed.fill = rest.front();
    rest.remove_prefix(1);
  }
  parsed.align = take(rest, "<>^=");
  const char sign = take(rest, "+- ");
  if (sign != 0) parsed.sign = sign;
  if (!has_fill && take(rest, "0") != 0) {
    parsed.fill = '0';
    if (parsed.align == 0 && value.is_number()) parsed.align = '=';
  }
  take_sizes(rest, parsed);
  parsed.type = take(rest, value.is_integer() ? "dxXobfFeEgG%" : value.is_number() ? "fFeEgG%" : "s");
  if (value.is_integer() && parsed.type == 0) parsed.type = 'd';
  const bool whole = std::string_view("dxXob").find(parsed.type) != std::string_view::npos;
  if (!rest.empty() || (whole && parsed.precision >= 0) || (!value.is_number() && (sign != 0 || parsed.align == '='))) {
    fail("the format " + excerpt(spec) + " is not supported for " + type_name(value));
  }
  std::string text = value.is_number() ? format_number(value, parsed) : format_text(as_text(value), parsed);
  heap.spend(16 + (value.is_number() ? text.size() : text.size() + value.text->size()));
  return text;
}

std::string format_percent(Heap& heap, std::string_view pattern, Value operand) {
  const Values values = operand.kind == Kind::kTuple ? heap.iterate(operand) : Values{operand};
  std::size_t used = 0;
  std::string out;
  heap.scan(pattern.size());
  for (std::size_t mark = 0; (mark = pattern.find('%')) != std::string_view::npos;) {
    out += pattern.substr(0, mark);
    pattern.remove_prefix(mark + 1);
    if (take(pattern, "%") != 0) {
      out += '%';
      continue;
    }
    const Value* value = used < values.size() ? &values[used++] : nullptr;
    if (const std::size_t end = pattern.starts_with('(') ? pattern.find(')') : 0; end != 0 && end < pattern.size()) {
      if (operand.kind != Kind::kDict) fail_type("a dict for a %(name) format", operand);
      value = heap.find(operand, heap.string(std::string(pattern.substr(1, end - 1))));
      pattern.remove_prefix(end + 1);
    }
    if (value == nullptr) fail("the % format is not given every value that it needs");
    const std::string piece = convert(heap, pattern, *value);
    heap.spend(16 + piece.size());
    check_length((out += piece).size());
  }
  if (used < values.size() && operand.kind != Kind::kDict) fail("the % format is given more values than it uses");
  return out.append(pattern);
}
}  // namespace clearway::detail::xacro
