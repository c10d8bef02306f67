#include "clearway/collision/internal/contact_table.hpp"

#include <algorithm>
#include <optional>

namespace clearway::detail {
namespace {
BodyPair ordered(BodyPair pair) { return std::minmax(pair.first, pair.second); }
}  // namespace

ContactTable::ContactTable(LinkPairs disabled, BodyId first_obstacle, double margin, double self_margin)
    : disabled_(std::move(disabled)),
      first_obstacle_(first_obstacle),
      defaults_{margin, self_margin, std::min(self_margin, 0.0)},
      widest_{margin, self_margin} {}

void ContactTable::set_margin(BodyId body, double margin) {
  const auto index = static_cast<std::size_t>(body);
  if (margins_.size() <= index) margins_.resize(index + 1, -1);
  margins_[index] = margin;
  widest_[0] = std::max(widest_[0], margin);
}

void ContactTable::add(BodyPair pair, const Entry& entry) {
  entries_.emplace(ordered(pair), entry);
  for (const auto& [a, b] : {pair, BodyPair(pair.second, pair.first)})
    entry_bits_[bit_of(a)] |= std::uint64_t{1} << bit_of(b);
  widest_[0] = std::max(widest_[0], entry.rule.reach());
  if (ordered(pair).second < first_obstacle_) widest_[1] = std::max(widest_[1], entry.rule.reach());
}

void ContactTable::set(BodyPair pair, PairRule rule) {
  entries_.erase(ordered(pair));
  add(pair, {rule, false, 0, 0});
}

void ContactTable::set(BodyPair pair, PairRule rule, double from, double to) {
  add(pair, {rule, true, from, to});
  changes_[from] |= false;
  changes_[to] |= rule.distance < 0;
}

void ContactTable::cap_clearance(BodyPair pair, double most) {
  caps_.emplace_back(pair, most);
  cap_bits_ |= std::uint64_t{1} << bit_of(pair.first);
}

double ContactTable::capped(BodyPair pair) const {
  double least = clearance_;
  for (const auto& [capped, most] : caps_) {
    const BodyId other = capped.first == pair.first ? pair.second : pair.first;
    if ((capped.first == pair.first || capped.first == pair.second) &&
        (capped.second == other || (capped.second == kEveryObstacle && other >= first_obstacle_)))
      least = std::min(least, most);
  }
  return least;
}

bool ContactTable::is_checked(BodyPair pair) const {
  const auto [first, last] = entries_.equal_range(ordered(pair));
  const auto own = std::find_if(first, last, [](const auto& entry) { return !entry.second.timed; });
  return own != last ? !own->second.rule.allowed() : !disabled_->contains(ordered(pair));
}

PairRule ContactTable::look_up(BodyPair pair, PairKind kind, double time) const {
  std::optional<PairRule> own;
  std::optional<PairRule> timed;
  if (may_have_entry(pair.first, pair.second)) {
    for (auto [at, last] = entries_.equal_range(ordered(pair)); at != last; ++at) {
      const Entry& entry = at->second;
      if (!entry.timed) own = entry.rule;
      if (entry.timed && entry.from <= time && time <= entry.to && (!timed || entry.rule.distance < timed->distance))
        timed = entry.rule;
    }
  }
  if (timed || own) return timed ? *timed : *own;
  const auto margin_of = [this](BodyId body) {
    return static_cast<std::size_t>(body) < margins_.size() ? margins_[static_cast<std::size_t>(body)] : -1;
  };
  const double margin = std::max(margin_of(pair.first), margin_of(pair.second));
  return {kind == PairKind::kObstacle && margin >= 0 ? margin : defaults_[static_cast<int>(kind)]};
}

ContactTable ContactTable::requiring(PairKind kind, double distance) const {
  ContactTable table(disabled_, first_obstacle_, distance, PairRule::kAllowed);
  table.grows_ = false;
  if (kind != PairKind::kObstacle) {
    table.defaults_ = {PairRule::kAllowed, distance, distance};
    table.widest_ = {PairRule::kAllowed, distance};
  }
  for (const auto& [pair, entry] : entries_) {
    if (entry.timed || entry.rule.distance < 0) table.set(pair, {PairRule::kAllowed});
  }
  return table;
}
}  // namespace clearway::detail
