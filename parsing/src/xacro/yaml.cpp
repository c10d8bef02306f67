#include "parsing/src/xacro/yaml.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <numbers>
#include <sstream>

#include "clearway/parsing/internal/read_file.hpp"
#include "parsing/src/words.hpp"
#include "parsing/src/xacro/interpreter.hpp"
#include "parsing/src/xacro/operators.hpp"
#include "parsing/src/xacro/strings.hpp"

namespace clearway::detail::xacro {
namespace {
constexpr std::string_view kStandardTag = "tag:yaml.org,2002:";
constexpr std::string_view kDigits = "0123456789_";
constexpr std::size_t kNowhere = std::string_view::npos;

bool only(std::string_view text, std::string_view allowed) { return text.find_first_not_of(allowed) == kNowhere; }
bool is_decimal(std::string_view text) { return !text.empty() && is_digit(text[0]) && only(text, kDigits); }

/// Digits, perhaps followed by places in base 60, as in 1:30:00.
bool is_whole_part(std::string_view text) {
  for (std::size_t mark = 0; (mark = text.rfind(':')) != kNowhere; text = text.substr(0, mark)) {
    const std::string_view place = text.substr(mark + 1);
    if (place.empty() || place.size() > 2 || !only(place, "0123456789") || (place.size() == 2 && place[0] > '5'))
      return false;
  }
  return is_decimal(text);
}

Value sum_places(Heap& heap, std::string_view text, bool whole) {
  Value total = integer(0);
  for (Value unit = integer(1);; unit = binary(heap, "*", unit, integer(60))) {
    const std::size_t mark = text.rfind(':');
    const std::string place = without_underscores(text.substr(mark + 1));
    const Value number = whole ? integer(parse_int(place).value_or(0)) : real(parse_float(place).value_or(0));
    total = binary(heap, "+", total, binary(heap, "*", number, unit));
    if (mark == kNowhere) return total;
    text = text.substr(0, mark);
  }
}

/// A number without its sign. A float needs a point, and its exponent a sign: 1e3 is a string.
std::optional<Value> unsigned_number(Heap& heap, std::string_view text, bool had_sign) {
  if (is_one_of(text, ".inf .Inf .INF") || (!had_sign && is_one_of(text, ".nan .NaN .NAN"))) {
    return real(parse_float(text.substr(1)).value_or(0));
  }
  const std::size_t point = text.find('.');
  if (point == kNowhere) {
    if (!text.starts_with('0')) return is_whole_part(text) ? std::optional(sum_places(heap, text, true)) : std::nullopt;
    const int base = text.starts_with("0x") ? 16 : text.starts_with("0b") ? 2 : 8;
    const std::string_view digits = text.substr(base == 8 ? 0 : 2);
    const auto whole = only(digits, base == 16  ? "0123456789abcdefABCDEF_"
                                    : base == 8 ? "01234567_"
                                                : "01_")
                           ? parse_int(without_underscores(digits), base)
                           : std::nullopt;
    return whole ? std::optional(integer(*whole)) : std::nullopt;
  }
  const std::string_view exponent = text.substr(std::min(text.find_first_not_of(kDigits, point + 1), text.size()));
  const bool good_exponent = exponent.size() > 2 && only(exponent.substr(0, 1), "eE") &&
                             only(exponent.substr(1, 1), "+-") && only(exponent.substr(2), "0123456789") &&
                             text.find(':') == kNowhere;
  const bool good_start = point > 0 ? is_whole_part(text.substr(0, point)) : !had_sign && is_decimal(text.substr(1, 1));
  if (!good_start || (!exponent.empty() && !good_exponent)) return std::nullopt;
  return sum_places(heap, text, false);
}

bool is_date(std::string text) {
  std::ranges::replace_if(text, is_digit, '0');
  return text == "0000-00-00" ||
         (text.starts_with("0000-0") && text.find("0:00:00") != kNowhere && only(text, "0-+:.TtZ \t"));
}

Value plain_scalar(Heap& heap, const std::string& text) {
  if (is_one_of(text, "yes Yes YES true True TRUE on On ON")) return boolean(true);
  if (is_one_of(text, "no No NO false False FALSE off Off OFF")) return boolean(false);
  if (text.empty() || is_one_of(text, "~ null Null NULL")) return {};
  if (is_date(text)) return heap.string("a YAML date (put it in quotes)", Kind::kUnsupported);
  const bool has_sign = text[0] == '-' || text[0] == '+';
  try {
    if (const auto number = unsigned_number(heap, std::string_view(text).substr(has_sign ? 1 : 0), has_sign)) {
      return unary(text[0] == '-' ? "-" : "+", *number);
    }
  } catch (const Failure&) {  // A serial number that nothing reads is no reason to refuse the file.
    return heap.string("a YAML integer of more than 64 bits (put it in quotes)", Kind::kUnsupported);
  }
  return heap.string(text);
}

std::optional<double> unit_of(std::string_view tag) {
  if (tag == "!radians" || tag == "!meters") return 1;
  if (tag == "!degrees") return std::numbers::pi / 180;
  if (tag == "!millimeters") return 0.001;
  if (tag == "!foot") return 0.3048;
  if (tag == "!inches") return 0.0254;
  return std::nullopt;
}

[[noreturn]] void fail_tag(const std::string& tag) { fail("the YAML tag " + excerpt(tag) + " is not supported here"); }

/// Builds values from the parser's events. An alias shares its anchor's value, so it costs no memory.
class Builder : public YAML::EventHandler {
 public:
  explicit Builder(Context& context) : context_(context), heap_(context.heap) {}

  Value root;
  int line = 0;

  void OnDocumentStart(const YAML::Mark& mark) override {
    line = mark.line;
    if (std::exchange(started_, true)) fail("there is more than one YAML document, or stray text after the first");
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& /*mark*/, YAML::anchor_t anchor) override { add({}, anchor); }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    line = mark.line;
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) fail("an alias is inside its own anchor");
    add(found->second, YAML::NullAnchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    line = mark.line;
    heap_.spend(32 + text.size());
    if (tag == "?" && text == "<<" && !open_.empty() && open_.back().is_map && open_.back().items.size() % 2 == 0) {
      open_.back().merges.push_back(open_.back().items.size());
    }
    add(scalar(tag, text), anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(mark, tag, anchor, false);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(mark, tag, anchor, true);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Open {
    bool is_map;
    YAML::anchor_t anchor;
    Values items{};                     ///< Of a map: key, value, key and so on.
    std::vector<std::size_t> merges{};  ///< The places of its "<<" keys.
  };

  Value scalar(const std::string& tag, const std::string& text) {
    if (tag == "?") return plain_scalar(heap_, text);
    if (const auto unit = unit_of(tag)) {
      const Value amount = context_.literal(evaluate(context_, text, &context_.new_scope(nullptr)));
      return real(as_float(amount) * *unit);
    }
    const std::string type = tag.starts_with(kStandardTag) ? tag.substr(kStandardTag.size()) : "";
    if (tag == "!" || type == "str") return heap_.string(text);
    if (type == "null") return {};
    if (const auto number = type == "float" ? parse_float(text) : std::nullopt) return real(*number);
    const Value value = plain_scalar(heap_, text);
    if (type != type_name(value)) fail_tag(tag);
    return value;
  }

  void add(Value value, YAML::anchor_t anchor) {
    heap_.keep(anchor == YAML::NullAnchor ? sizeof(Value) : 64);
    if (anchor != YAML::NullAnchor) anchors_[anchor] = value;
    if (open_.empty()) {
      root = value;
    } else {
      open_.back().items.push_back(value);
    }
  }

  void open(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor, bool is_map) {
    line = mark.line;
    if (tag.size() > 1 && tag != std::string(kStandardTag).append(is_map ? "map" : "seq")) fail_tag(tag);
    if (open_.size() == kMaxNesting) fail_limit("YAML is nested deeper than", kMaxNesting, "levels");
    open_.push_back({is_map, anchor});
  }

  void close() {
    Open done = std::move(open_.back());
    open_.pop_back();
    add(done.is_map ? dict_of(done) : heap_.container(Kind::kList, std::move(done.items)), done.anchor);
  }

  /// A map's own keys beat those that it merges, and the first in a list of merges beats the rest.
  Value dict_of(const Open& map) {
    const Value dict = heap_.container(Kind::kDict);
    for (const std::size_t place : map.merges) {
      const Value merged = map.items.at(place + 1);
      Values sources = merged.kind == Kind::kList ? heap_.iterate(merged) : Values{merged};
      std::ranges::reverse(sources);
      for (const Value source : sources) {
        if (source.kind != Kind::kDict) fail_type("a map to merge", source);
        update_dict(heap_, dict, source);
      }
    }
    for (std::size_t i = 0; i + 1 < map.items.size(); i += 2) {
      if (!std::ranges::binary_search(map.merges, i)) heap_.insert(dict, map.items[i], map.items[i + 1]);
    }
    return dict;
  }

  Context& context_;
  Heap& heap_;
  bool started_ = false;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Value> anchors_;
};

Value read_yaml(Context& context, const std::string& path) {
  // The parser may hold a token of about this size for each byte.
  constexpr std::size_t kCost = 64;
  context.admit_file(path, kCost);
  std::istringstream text(read_text_file(path));
  Builder builder(context);
  try {
    YAML::Parser parser(text);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    const int line = error.mark.line + 1;
    fail(path + ":" + std::to_string(line) + ": this is not valid YAML: " + error.msg + yaml_hint(text.view(), line));
  } catch (const Failure& failure) {
    fail(path + ":" + std::to_string(builder.line + 1) + ": " + failure.what());
  }
  return builder.root;
}
}  // namespace

Value load_yaml(Context& context, const std::string& path) {
  // The expression after a unit's tag could ask for a file too, and the parser needs much stack.
  if (std::exchange(context.reading_yaml, true)) fail("one YAML file may not load another");
  auto known = context.yaml_files.find(path);
  if (known == context.yaml_files.end() || known->second.second != context.mutations) {
    known = context.yaml_files.insert_or_assign(path, std::pair(read_yaml(context, path), context.mutations)).first;
  }
  context.reading_yaml = false;
  const Value root = known->second.first;
  return root.is_container() ? context.heap.copy(root, true) : root;
}
}  // namespace clearway::detail::xacro
