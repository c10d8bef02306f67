#include "clearway/planning/internal/cell_rules.hpp"

#include <algorithm>
#include <map>

#include "clearway/core/error.hpp"

namespace clearway::detail {
namespace {
/// A name, with the arm whose link it was taken for if it was given plainly.
struct Reading {
  std::string name;
  const Arm* arm = nullptr;
};

class RuleReader {
 public:
  RuleReader(const std::vector<Arm>& arms, const Arm& reader, bool has_zone)
      : arms_(arms), reader_(reader), has_zone_(has_zone) {}

  /// The pairs, in the reader's names, that a rule is about. An empty second name stays so.
  /// @param owner        Whose rule it is. Null for the cell's.
  /// @param across_arms  Whether two plain names may be links of different arms.
  [[nodiscard]] std::vector<NamePair> pairs(const NamePair& names, const Arm* owner, bool across_arms) const {
    const bool is_of_zone = names.first == Zone::kName || names.second == Zone::kName;
    const auto has_own_zone = [](const Arm& arm) { return arm.own.zone().has_value(); };
    const bool is_others = owner != nullptr && owner != &reader_;
    if (is_of_zone && (is_others || (!has_zone_ && owner == nullptr && std::ranges::any_of(arms_, has_own_zone))))
      return {};
    std::vector<NamePair> found;
    for (const Reading& a : readings(names.first, owner)) {
      for (const Reading& b : readings(names.second, owner)) {
        const bool is_across = a.arm != nullptr && b.arm != nullptr && a.arm != b.arm;
        if (a.name == b.name || (is_across && !across_arms && names.first != names.second)) continue;
        // What another arm asks of shared bodies is about that arm alone.
        if (is_others && !is_full(a.name, *owner) && !is_full(b.name, *owner)) continue;
        found.emplace_back(plain(a.name), plain(b.name));
      }
    }
    return found;
  }

 private:
  static bool is_full(const std::string& name, const Arm& arm) {
    return !arm.name.empty() && name.starts_with(arm.name + "/");
  }
  [[nodiscard]] std::string plain(const std::string& name) const {
    return is_full(name, reader_) ? name.substr(reader_.name.size() + 1) : name;
  }

  [[nodiscard]] std::vector<Reading> readings(const std::string& name, const Arm* owner) const {
    std::vector<Reading> all;
    for (const Arm& arm : arms_) {
      if (!arm.name.empty() && (owner == nullptr || owner == &arm) && is_on(arm, name))
        all.push_back({arm.name + "/" + name, &arm});
    }
    return all.empty() ? std::vector{Reading{name}} : all;
  }

  const std::vector<Arm>& arms_;
  const Arm& reader_;
  bool has_zone_;
};
}  // namespace

bool is_on(const Arm& arm, const std::string& name) {
  return arm.planner.group().robot().find_link(name) ||
         std::ranges::count(arm.own.attached(), name, &AttachedBody::name) > 0;
}

void drop_rules_for(const std::string& name, World& world) {
  world.add({name, Sphere{}});
  world.remove(name);  // Its rules go with it.
}

World bare_world(const World& shared, const Arm& arm, std::vector<Obstacle> obstacles) {
  World world(std::move(obstacles));
  for (const AttachedBody& body : arm.own.attached()) world.attach(body);
  world.set_margin(shared.margin());
  world.set_self_margin(std::max(shared.self_margin(), arm.own.self_margin()));
  if (shared.zone() && arm.own.zone()) throw InputError("both it and the whole cell have a zone; keep one");
  world.set_zone(arm.own.zone() ? arm.own.zone() : shared.zone());
  return world;
}

void write_cell_rules(const World& shared, const std::vector<Arm>& arms, const Arm& arm, World& world) {
  const RuleReader reader(arms, arm, world.zone().has_value());
  std::map<NamePair, double> margins;
  const auto read = [&](const World& rules, const Arm* owner) {
    for (const NamePair& names : rules.allowed_collisions()) {
      for (const auto& [first, second] : reader.pairs(names, owner, false)) world.allow_collision(first, second);
    }
    for (const Margin& margin : rules.margins()) {
      for (const auto& [first, second] : reader.pairs({margin.first, margin.second}, owner, true)) {
        double& distance = margins[std::minmax(first, second)];
        distance = std::max(distance, margin.distance);
      }
    }
  };
  read(shared, nullptr);
  for (const Arm& owner : arms) read(owner.own, &owner);
  for (const auto& [names, distance] : margins)
    names.first.empty() ? world.set_margin(names.second, distance)
                        : world.set_margin(names.first, names.second, distance);
}
}  // namespace clearway::detail
