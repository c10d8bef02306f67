#include <algorithm>
#include <array>

#include "parsing/src/xacro/format.hpp"
#include "parsing/src/xacro/names.hpp"
#include "parsing/src/xacro/operators.hpp"
#include "parsing/src/xacro/strings.hpp"

namespace clearway::detail::xacro {
namespace {
constexpr std::size_t kNowhere = std::string::npos;

/// The string whose method this is, paid for.
const std::string& own(Call& call) {
  call.heap.spend(call.self.text->size());
  return *call.self.text;
}

/// For methods whose result beyond ASCII would need Unicode's tables.
const std::string& own_ascii(Call& call) {
  if (!is_ascii(own(call))) fail(std::string(call.name) + "() is supported only for ASCII strings");
  return *call.self.text;
}

const std::string& sought(Call& call, Value part) {
  pay_for_search(call.heap, own(call), as_text(part));
  call.heap.scan(part.text->size());
  return *part.text;
}

Value strip(Call& call) {
  std::u32string unwanted = call[0].kind == Kind::kNone ? U"" : decode(as_text(call[0]));
  call.heap.spend(4 * unwanted.size());
  std::ranges::sort(unwanted);
  const auto goes = [&](char32_t c) {
    return call[0].kind == Kind::kNone ? is_space(c) : std::ranges::binary_search(unwanted, c);
  };
  const std::u32string whole = decode(own(call));
  std::u32string_view text = whole;
  while (call.name != "rstrip" && !text.empty() && goes(text.front())) text.remove_prefix(1);
  while (call.name != "lstrip" && !text.empty() && goes(text.back())) text.remove_suffix(1);
  return call.heap.string(encode(text));
}

/// `rsplit` is `split` with everything reversed.
Value split(Call& call) {
  const auto turned = [&call](std::u32string text) {
    if (call.name == "rsplit") std::ranges::reverse(text);
    return text;
  };
  const Value given = call.option(0, "sep");
  const bool by_space = given.kind == Kind::kNone;
  const auto most = static_cast<std::size_t>(as_int(call.option(1, "maxsplit", integer(-1))));
  const std::u32string text = turned(decode(own(call)));
  const std::u32string mark = by_space ? U" " : turned(decode(sought(call, given)));
  if (mark.empty()) fail("the separator is empty");
  if (!by_space) call.heap.scan(text.size() * mark.size());
  Values parts;
  for (std::size_t at = 0; at <= text.size();) {
    while (by_space && at < text.size() && is_space(text[at])) ++at;
    if (by_space && at == text.size()) break;
    std::size_t end = by_space ? at : std::min(text.find(mark, at), text.size());
    while (end < text.size() && (parts.size() == most || (by_space && !is_space(text[end])))) ++end;
    parts.push_back(call.heap.string(encode(turned(text.substr(at, end - at)))));
    at = end + mark.size();
  }
  if (call.name == "rsplit") std::ranges::reverse(parts);
  return call.heap.container(Kind::kList, std::move(parts));
}

Value partition(Call& call) {
  const std::string& mark = sought(call, call[0]);
  if (mark.empty()) fail("the separator is empty");
  const std::string& text = *call.self.text;
  const bool first = call.name == "partition";
  const std::size_t at = first ? text.find(mark) : text.rfind(mark);
  const Value empty = call.heap.string("");
  if (at == kNowhere)
    return call.heap.container(Kind::kTuple, {first ? call.self : empty, empty, first ? empty : call.self});
  return call.heap.container(
      Kind::kTuple, {call.heap.string(text.substr(0, at)), call[0], call.heap.string(text.substr(at + mark.size()))});
}

Value join(Call& call) {
  std::string text;
  bool first = true;
  for (const Value item : call.heap.iterate(call[0])) {
    if (!std::exchange(first, false)) text += *call.self.text;
    check_length((text += as_text(item)).size());
  }
  return call.heap.string(std::move(text));
}

Value replace(Call& call) {
  const std::string& old = sought(call, call[0]);
  const std::string& fresh = as_text(call[1]);
  auto left = static_cast<std::size_t>(call.args.size() == 3 ? as_int(call[2]) : -1);
  const std::string_view text = *call.self.text;
  std::string result;
  for (std::size_t at = 0; at <= text.size(); ++at) {
    const bool between_characters = at == text.size() || count_characters(text.substr(at, 1)) == 1;
    const bool matches = left > 0 && between_characters && text.substr(at).starts_with(old);
    if (matches) {
      --left;
      check_length((result += fresh).size());
    }
    if (matches && !old.empty()) {
      at += old.size() - 1;
    } else {
      result += text.substr(at, 1);
    }
  }
  return call.heap.string(std::move(result));
}

Value has_end(Call& call) {
  for (const Value part : call[0].kind == Kind::kTuple ? call.heap.iterate(call[0]) : call.args) {
    call.heap.scan(as_text(part).size());
    const std::string& text = *call.self.text;
    if (call.name == "startswith" ? text.starts_with(*part.text) : text.ends_with(*part.text)) return boolean(true);
  }
  return boolean(false);
}

Value remove_end(Call& call) {
  const std::string& part = as_text(call[0]);
  const std::string& text = own(call);
  const bool front = call.name == "removeprefix";
  if (!(front ? text.starts_with(part) : text.ends_with(part))) return call.self;
  return call.heap.string(text.substr(front ? part.size() : 0, text.size() - part.size()));
}

Value find(Call& call) {
  const std::string& part = sought(call, call[0]);
  const std::string_view text = *call.self.text;
  const std::size_t at = call.name[0] == 'r' ? text.rfind(part) : text.find(part);
  if (at == kNowhere && call.name.ends_with("index")) fail(excerpt(part) + " is not in " + excerpt(text));
  return integer(at == kNowhere ? -1 : static_cast<std::int64_t>(count_characters(text.substr(0, at))));
}

Value count(Call& call) {
  const std::string& part = sought(call, call[0]);
  const std::string& text = *call.self.text;
  if (part.empty()) return integer(static_cast<std::int64_t>(count_characters(text)) + 1);
  std::int64_t found = 0;
  for (std::size_t at = text.find(part); at != kNowhere; at = text.find(part, at + part.size())) ++found;
  return integer(found);
}

Value capitalize(Call& call) {
  std::string text = to_lower(own_ascii(call));
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (i == 0 || (call.name == "title" && !is_letter(text[i - 1]))) text[i] = to_upper({text[i]})[0];
  }
  return call.heap.string(std::move(text));
}

bool is_letter_or_digit(char32_t c) { return is_letter(c) || is_digit(c); }

template <bool (*Test)(char32_t)>
Value is_all(Call& call) {
  return boolean(!own_ascii(call).empty() && std::ranges::all_of(*call.self.text, Test));
}

template <bool (*Wanted)(char32_t), bool (*Other)(char32_t)>
Value is_in_case(Call& call) {
  return boolean(std::ranges::any_of(own_ascii(call), Wanted) && std::ranges::none_of(*call.self.text, Other));
}

Value justify(Call& call) {
  std::u32string text = decode(own(call));
  const auto width = static_cast<std::size_t>(std::max(as_int(call[0]), static_cast<std::int64_t>(text.size())));
  check_length(width);
  call.heap.spend(width);
  const std::u32string fill = call.name == "zfill" ? U"0" : call.args.size() == 2 ? decode(as_text(call[1])) : U" ";
  if (fill.size() != 1) fail_type("one character to fill with", call[1]);
  const bool after_sign = call.name == "zfill" && (text.starts_with(U'-') || text.starts_with(U'+'));
  text.insert(call.name == "ljust" ? text.size() : after_sign ? 1 : 0, width - text.size(), fill[0]);
  return call.heap.string(encode(text));
}

/// The index that `text` spells, if it is all digits.
std::optional<std::int64_t> index_in(std::string_view text) {
  return std::ranges::all_of(text, is_digit) ? parse_int(text) : std::nullopt;
}

/// Follows the `.name` and `[key]` after the first name in a field.
Value follow(Call& call, Value value, std::string_view path) {
  while (!path.empty()) {
    const bool is_key = path[0] == '[';
    const std::size_t end = is_key ? path.find(']') : std::min(path.find_first_of(".[", 1), path.size());
    if (end == kNowhere || (!is_key && path[0] != '.')) fail("a field of a format is malformed at " + excerpt(path));
    const std::string name(path.substr(1, end - 1));
    path.remove_prefix(is_key ? end + 1 : end);
    const auto index = index_in(name);
    value = is_key ? subscript(call.heap, value, index ? integer(*index) : call.heap.string(name))
                   : attribute(call.context, value, name);
  }
  return value;
}

Value format(Call& call) {
  const Value named = call.heap.container(Kind::kDict);
  for (const auto& [name, value] : std::exchange(call.keywords, {}))
    call.heap.insert(named, call.heap.string(name), value);
  std::int64_t automatic = 0;
  bool numbered = false;
  std::string text;
  for (std::string_view pattern = own(call); !pattern.empty();) {
    const FormatPart part = take_format_part(pattern);
    text += part.literal;
    if (!part.has_field) continue;
    const std::string name(part.field.substr(0, part.field.find_first_of(".[")));
    const auto index = name.empty() ? automatic++ : index_in(name);
    numbered = numbered || (index && !name.empty());
    if (numbered && automatic > 0) fail("a format mixes numbered and unnumbered fields");
    const Value first =
        index ? call[position(integer(*index), call.args.size())] : subscript(call.heap, named, call.heap.string(name));
    text += format_field(call.heap, follow(call, first, part.field.substr(name.size())), part.conversion, part.spec);
    check_length(text.size());
  }
  return call.heap.string(std::move(text));
}

constexpr auto kMethods = std::to_array<Builtin>({
    {"capitalize", 0, 0, capitalize},
    {"count", 1, 1, count},
    {"endswith", 1, 1, has_end},
    {"find", 1, 1, find},
    {"format", 0, kAnyNumber, format},
    {"index", 1, 1, find},
    {"isalnum", 0, 0, is_all<is_letter_or_digit>},
    {"isalpha", 0, 0, is_all<is_letter>},
    {"isdecimal", 0, 0, is_all<is_digit>},
    {"isdigit", 0, 0, is_all<is_digit>},
    {"islower", 0, 0, is_in_case<is_lower, is_upper>},
    {"isnumeric", 0, 0, is_all<is_digit>},
    {"isspace", 0, 0, is_all<is_space>},
    {"isupper", 0, 0, is_in_case<is_upper, is_lower>},
    {"join", 1, 1, join},
    {"ljust", 1, 2, justify},
    {"lower", 0, 0, [](Call& c) { return c.heap.string(to_lower(own_ascii(c))); }},
    {"lstrip", 0, 1, strip},
    {"partition", 1, 1, partition},
    {"removeprefix", 1, 1, remove_end},
    {"removesuffix", 1, 1, remove_end},
    {"replace", 2, 3, replace},
    {"rfind", 1, 1, find},
    {"rindex", 1, 1, find},
    {"rjust", 1, 2, justify},
    {"rpartition", 1, 1, partition},
    {"rsplit", 0, 2, split},
    {"rstrip", 0, 1, strip},
    {"split", 0, 2, split},
    {"startswith", 1, 1, has_end},
    {"strip", 0, 1, strip},
    {"title", 0, 0, capitalize},
    {"upper", 0, 0, [](Call& c) { return c.heap.string(to_upper(own_ascii(c))); }},
    {"zfill", 1, 1, justify},
});
}  // namespace

std::span<const Builtin> string_methods() { return kMethods; }
}  // namespace clearway::detail::xacro
