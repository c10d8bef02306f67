#include <algorithm>
#include <array>

#include "parsing/src/xacro/context.hpp"
#include "parsing/src/xacro/operators.hpp"

namespace clearway::detail::xacro {
namespace {
/// The items of the list whose method this is, to be changed.
Values& edit(Call& call, std::size_t added = 0) {
  ++call.context.mutations;
  return call.heap.change(call.self, added).items;
}

Value count(Call& call) {
  return integer(
      std::ranges::count_if(call.self.items(), [&](Value item) { return same_item(call.heap, item, call[0]); }));
}

Value index_of(Call& call) {
  const Values& items = call.self.items();
  const auto found = std::ranges::find_if(items, [&](Value item) { return same_item(call.heap, item, call[0]); });
  if (found == items.end()) fail(std::string(call.name) + "() is given an item that is not in the list");
  return integer(found - items.begin());
}

Value remove_at(Call& call, Value index) {
  Values& items = edit(call);
  const auto place = items.begin() + static_cast<std::ptrdiff_t>(position(index, items.size()));
  call.heap.scan(items.end() - place);
  const Value item = *place;
  items.erase(place);
  return item;
}

Value remove(Call& call) {
  remove_at(call, index_of(call));
  return {};
}

Value extend(Call& call) {
  const Values added = call.name == "append" ? call.args : call.heap.iterate(call[0]);
  Values& items = edit(call, added.size());
  items.insert(items.end(), added.begin(), added.end());
  return {};
}

Value insert(Call& call) {
  Values& items = edit(call, 1);
  call.heap.scan(items.size());
  const auto size = static_cast<std::int64_t>(items.size());
  const std::int64_t index = as_int(call[0]);
  items.insert(items.begin() + std::clamp<std::int64_t>(index < 0 ? index + size : index, 0, size), call[1]);
  return {};
}

Value reverse(Call& call) {
  call.heap.scan(call.self.items().size());
  std::ranges::reverse(edit(call));
  return {};
}

Value sort(Call& call) {
  Values items = sorted(call, call.self.items());
  edit(call) = std::move(items);
  return {};
}

Value clear(Call& call) {
  ++call.context.mutations;
  call.heap.change(call.self) = {};
  return {};
}

Value copy(Call& call) { return call.heap.copy(call.self); }

template <Kind ViewKind>
Value view(Call& call) {
  Value result = call.self;
  result.kind = ViewKind;
  return result;
}

Value get(Call& call) {
  const Value* found = call.heap.find(call.self, call[0]);
  return found != nullptr ? *found : call[1];
}

Value pop_key(Call& call) {
  if (call.args.size() == 1) (void)subscript(call.heap, call.self, call[0]);  // Fails if the key is missing.
  const Value value = get(call);
  ++call.context.mutations;
  call.heap.erase(call.self, call[0]);
  return value;
}

Value set_default(Call& call) {
  const Value value = get(call);
  ++call.context.mutations;
  call.heap.insert(call.self, call[0], value);
  return value;
}

Value update(Call& call) {
  ++call.context.mutations;
  if (!call.args.empty()) update_dict(call.heap, call.self, call[0]);
  for (const auto& [name, value] : std::exchange(call.keywords, {}))
    call.heap.insert(call.self, call.heap.string(name), value);
  return {};
}

/// A tuple has the first two.
constexpr auto kListMethods = std::to_array<Builtin>({
    {"count", 1, 1, count},
    {"index", 1, 1, index_of},
    {"append", 1, 1, extend},
    {"clear", 0, 0, clear},
    {"copy", 0, 0, copy},
    {"extend", 1, 1, extend},
    {"insert", 2, 2, insert},
    {"pop", 0, 1, [](Call& c) { return remove_at(c, c.args.empty() ? integer(-1) : c[0]); }},
    {"remove", 1, 1, remove},
    {"reverse", 0, 0, reverse},
    {"sort", 0, 0, sort},
});

constexpr auto kDictMethods = std::to_array<Builtin>({
    {"clear", 0, 0, clear},
    {"copy", 0, 0, copy},
    {"get", 1, 2, get},
    {"items", 0, 0, view<Kind::kItems>},
    {"keys", 0, 0, view<Kind::kKeys>},
    {"pop", 1, 2, pop_key},
    {"setdefault", 1, 2, set_default},
    {"update", 0, 1, update},
    {"values", 0, 0, view<Kind::kValues>},
});
}  // namespace

std::span<const Builtin> container_methods(Kind kind) {
  if (kind == Kind::kDict) return kDictMethods;
  return std::span(kListMethods).first(kind == Kind::kList ? kListMethods.size() : kind == Kind::kTuple ? 2 : 0);
}

void update_dict(Heap& heap, Value dict, Value from) {
  if (from.kind == Kind::kDict) {
    const std::shared_ptr<const Contents> source = from.container->contents;
    for (std::size_t i = 0; i < source->items.size(); ++i) heap.insert(dict, source->items[i], source->values[i]);
    return;
  }
  for (const Value item : heap.iterate(from)) {
    const Values pair = heap.iterate(item);
    if (pair.size() != 2) fail_type("a pair of key and value", item);
    heap.insert(dict, pair[0], pair[1]);
  }
}
}  // namespace clearway::detail::xacro
