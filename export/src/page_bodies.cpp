#include "export/src/page_bodies.hpp"

#include <algorithm>

namespace clearway::detail {
JsonWriter PageBodies::Placed::json() const {
  JsonWriter json = JsonWriter::object().add("link", std::to_string(link)).add("pose", json_pose(parts[0].second));
  if (motion == nullptr) return json;
  return json.add(
      "motion", json_list(*motion, [](const Keyframe& key) {
        return JsonWriter::object().add("time", json_number(key.time)).add("pose", json_pose(key.X_WB)).text();
      }));
}

PageBodies::PageBodies(const Story& story) : story_(story) {
  for (std::size_t arm = 0; arm < story.arms.size(); ++arm) add_bodies(arm);
  for (Body& body : bodies_) {
    const std::size_t shots = story.arms[body.arm].shots.size();
    body.changes = body.changes || body.is_carried || body.first_shot > 0 || body.last_shot + 1 < shots;
  }
}

void PageBodies::add_bodies(std::size_t arm) {
  const std::vector<Shot>& shots = story_.arms[arm].shots;
  for (std::size_t shot = 0; shot < shots.size(); ++shot) {
    for (const auto& [name, now] : placed_in(arm, shot)) {
      std::vector<std::size_t>& indices = indices_[{arm, name}];
      if (indices.empty() || shots[shot].added.contains(name)) {
        indices.push_back(bodies_.size());
        bodies_.push_back({story_.arms[arm].full_name(name), arm, now, shot});
      }
      Body& body = bodies_[indices.back()];
      body.last_shot = shot;
      body.is_carried = body.is_carried || now.link != kWorld;
      body.changes =
          body.changes || now.motion != nullptr || now.parts[0].second.matrix() != body.first.parts[0].second.matrix();
    }
  }
}

std::map<std::string, PageBodies::Placed> PageBodies::placed_in(std::size_t arm, std::size_t shot) const {
  const World& world = story_.arms[arm].shots[shot].world;
  std::map<std::string, Placed> bodies;
  for (const Obstacle& obstacle : world.obstacles()) {
    if (arm > 0 && !story_.arms[arm].owns(obstacle.name)) continue;
    Placed& body = bodies[obstacle.name];
    if (body.parts.empty() && !obstacle.motion.empty()) body.motion = &obstacle.motion;
    body.parts.emplace_back(&obstacle.shape, obstacle.X_WB);
  }
  for (const AttachedBody& attached : world.attached()) {
    Placed& body = bodies[attached.name];
    body.link = static_cast<std::ptrdiff_t>(story_.arms[arm].robot.link_index(attached.link));
    body.parts.emplace_back(&attached.shape, attached.X_LB);
  }
  return bodies;
}

std::size_t PageBodies::index_of(std::size_t arm, std::size_t shot, const std::string& name) const {
  if (arm > 0 && !story_.arms[arm].owns(name)) return index_of(0, 0, name);
  const auto last_shot = [this](std::size_t index) { return bodies_[index].last_shot; };
  return *std::ranges::lower_bound(indices_.at({arm, name}), shot, {}, last_shot);
}

std::string PageBodies::bodies(PageShapes& shapes) const {
  return json_list(bodies_, [&shapes](const Body& body) {
    const Pose X_BF = body.first.parts[0].second.inverse();
    const auto write_part = [&](const auto& part) { return shapes.part(*part.first, X_BF * part.second); };
    JsonWriter json = body.first.json().add("name", json_string(body.name)).add("arm", std::to_string(body.arm));
    json.add("carried", json_bool(body.is_carried)).add("changes", json_bool(body.changes));
    return json.add("parts", json_list(body.first.parts, write_part)).text();
  });
}

std::string PageBodies::placements(std::size_t arm, std::size_t shot) const {
  JsonWriter list = JsonWriter::list();
  for (const auto& [name, now] : placed_in(arm, shot)) {
    const std::size_t index = index_of(arm, shot, name);
    if (bodies_[index].changes) list.add(now.json().add("body", std::to_string(index)).text());
  }
  return list.text();
}

std::string PageBodies::anchor(std::size_t arm, std::size_t shot, const std::string& name) const {
  JsonWriter json = JsonWriter::object();
  if (name.empty()) return json.text();
  const Robot& robot = story_.arms[arm].robot;
  if (robot.find_link(name)) return json.add("link", std::to_string(robot.link_index(name))).text();
  return json.add("body", std::to_string(index_of(arm, shot, name))).text();
}
}  // namespace clearway::detail
