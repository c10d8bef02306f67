#include "clearway/collision/internal/body_index.hpp"

#include <bit>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"

namespace clearway::detail {
BodyIndex::BodyIndex(Robot robot, const World& world)
    : robot_(std::move(robot)),
      has_zone_(world.zone().has_value()),
      first_attached_(static_cast<BodyId>(robot_.links().size())),
      slots_(std::bit_ceil(2 * world.obstacles().size() + 1), -1) {
  const auto id = [this](std::size_t place) { return static_cast<BodyId>(robot_.links().size() + place); };
  names_.reserve(world.attached().size() + world.obstacles().size());
  parts_.reserve(names_.capacity());
  for (const AttachedBody& body : world.attached()) {
    std::size_t link = 0;
    try {
      link = robot_.link_index(body.link);
    } catch (const InputError& error) {
      throw InputError("attached body " + quote(body.name), error.what());
    }
    std::size_t place = 0;
    while (place < names_.size() && (names_[place] != body.name || links_[place] != link)) ++place;
    parts_.push_back(id(place));
    if (place < names_.size()) continue;
    names_.push_back(body.name);
    links_.push_back(link);
  }
  first_obstacle_ = id(names_.size());
  for (const Obstacle& obstacle : world.obstacles()) {
    int& slot = slots_[slot_of(obstacle.name)];
    if (slot < 0) {
      slot = static_cast<int>(names_.size());
      names_.push_back(obstacle.name);
    }
    parts_.push_back(id(slot));
  }
}

std::size_t BodyIndex::slot_of(std::string_view name) const {
  std::size_t slot = std::hash<std::string_view>()(name) & (slots_.size() - 1);
  while (slots_[slot] >= 0 && names_[slots_[slot]] != name) slot = (slot + 1) & (slots_.size() - 1);
  return slot;
}

std::size_t BodyIndex::link(BodyId body) const {
  const auto index = static_cast<std::size_t>(body);
  return body < first_attached_ ? index : links_[index - robot_.links().size()];
}

const std::string& BodyIndex::name(BodyId body) const {
  const auto index = static_cast<std::size_t>(body);
  return body < first_attached_ ? robot_.links()[index].name : names_[index - robot_.links().size()];
}

std::vector<BodyId> BodyIndex::find(const std::string& name, const std::string& what) const {
  std::vector<BodyId> found;
  const std::size_t links = robot_.links().size();
  if (const auto link = robot_.find_link(name)) found.push_back(static_cast<BodyId>(*link));
  for (std::size_t place = 0; place < links_.size(); ++place) {
    if (names_[place] == name) found.push_back(static_cast<BodyId>(links + place));
  }
  if (const int place = slots_[slot_of(name)]; place >= 0) found.push_back(static_cast<BodyId>(links + place));
  if (!found.empty()) return found;
  std::vector<std::string> known = names_;
  for (const Link& link : robot_.links()) known.push_back(link.name);
  throw InputError(what + " names " + quote(name) + ", which is no link or body" + did_you_mean(name, known));
}
}  // namespace clearway::detail
