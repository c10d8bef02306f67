#include "parsing/src/mjcf/filters.hpp"

#include <algorithm>

#include "clearway/core/internal/text.hpp"
#include "parsing/src/mjcf/meeting_pairs.hpp"

namespace clearway::detail::mjcf {
namespace {
/// A link or an obstacle.
struct Owner {
  std::string name;
  std::vector<int> geoms;
  int body = 0;
  bool is_link = false;
  double margin = 0;
};

/// Calls `visit` with each two owners that can move against each other, and whether MuJoCo lets them touch.
template <class Visit>
void for_each_pair(const CompiledModel& model, const MujocoCell& cell, const Visit& visit) {
  std::map<std::string, Owner> owners;
  for (int id = 0; id < std::ssize(cell.geom_owners); ++id) {
    const std::string& name = cell.geom_owners[id];
    if (name.empty()) continue;
    const int body = model.geoms[id].body;
    Owner& owner = owners.try_emplace(name, Owner{name, {}, body, !cell.body_links[body].empty()}).first->second;
    owner.geoms.push_back(id);
    owner.margin = std::max(owner.margin, model.geoms[id].margin);
  }
  for (auto first = owners.begin(); first != owners.end(); ++first) {
    for (auto second = std::next(first); second != owners.end(); ++second) {
      const Owner& a = first->second;
      const Owner& b = second->second;
      if (model.bodies[a.body].weld == model.bodies[b.body].weld) continue;
      visit(a, b, std::ranges::any_of(a.geoms, [&](int one) {
              return std::ranges::any_of(b.geoms, [&](int other) { return model.can_touch(one, other); });
            }));
    }
  }
}

std::string joined_warning(const CompiledModel& model, const Owner& a, const Owner& b) {
  return model.source + ": " + quote(a.name) + " and " + quote(b.name) +
         " are drawn to touch at a hinge, so they are not checked against each other; if that contact holds the "
         "joint back in MuJoCo, exclude the pair there";
}

/// A moving body with no geom that collides is still there. MuJoCo's filters cannot speak for what is outside the
/// model, so against that it is checked by its visuals.
void cover_bare_bodies(const CompiledModel& model, RobotDescription& robot,
                       const std::vector<std::string>& body_links) {
  std::set<int> covered{0};
  for (const Geom& geom : model.geoms) {
    if (geom.collides()) covered.insert(model.bodies[geom.body].weld);
  }
  std::vector<std::string> bare;
  for (std::size_t id = 0; id < body_links.size(); ++id) {
    const Body& body = model.bodies[id];
    if (body_links[id].empty() || covered.contains(body.weld) || body.geoms.empty()) continue;
    Link& link = *std::ranges::find(robot.links, body_links[id], &Link::name);
    if (link.scenery) continue;
    bare.push_back(link.name);
    if (link.visuals.empty()) continue;
    for (const Link& other : robot.links) {
      if (!other.collisions.empty() || !other.waived) robot.disabled_pairs->emplace_back(link.name, other.name);
    }
    link.waived = false;
  }
  if (bare.empty()) return;
  robot.warnings.push_back(model.source + ": bodies " + quote_all(bare) +
                           " have only geoms that touch nothing in MuJoCo, so nothing in the model is checked against "
                           "them");
}
}  // namespace

void filter_links(const CompiledModel& model, const Couplings& couplings, MujocoCell& cell) {
  std::vector<NamePair>& pairs = cell.robot.disabled_pairs.emplace();
  for_each_pair(model, cell, [&](const Owner& a, const Owner& b, bool can_touch) {
    if (can_touch) {
      if (!is_bearing(model, a.geoms, b.geoms) && !is_open_linkage(model, couplings, a.geoms, b.geoms)) return;
      cell.robot.warnings.push_back(joined_warning(model, a, b));
    }
    pairs.emplace_back(a.name, b.name);
  });
  cover_bare_bodies(model, cell.robot, cell.body_links);
  warn_of_unchecked(model, cell.robot.warnings, /*by_filters=*/true);
}

// Two obstacles count as a pair, as a task could pick one up.
void filter_obstacles(const CompiledModel& model, MujocoCell& cell) {
  double self_margin = 0;
  for_each_pair(model, cell, [&](const Owner& a, const Owner& b, bool can_touch) {
    const Owner& obstacle = a.is_link ? b : a;
    if (obstacle.is_link) {
      if (can_touch) self_margin = std::max(self_margin, a.margin + b.margin);
    } else if (!can_touch) {
      cell.allowed_collisions.emplace_back(a.name, b.name);
    } else if (!a.is_link && !b.is_link) {
      return;
    } else if (!model.bodies[model.top_of(obstacle.body)].mocap && model.overlap_as_drawn(a.geoms, b.geoms) &&
               is_bearing(model, a.geoms, b.geoms)) {
      cell.allowed_collisions.emplace_back(a.name, b.name);
      cell.bearing_geoms.insert(cell.bearing_geoms.end(), obstacle.geoms.begin(), obstacle.geoms.end());
      cell.robot.warnings.push_back(joined_warning(model, a, b));
    } else {
      cell.margin = std::max(cell.margin, a.margin + b.margin);
    }
  });
  if (self_margin == 0) return;
  cell.robot.warnings.push_back(model.source + ": MuJoCo pushes some links apart from " + millimetres(self_margin) +
                                "; only surfaces are checked, so plan with a self_margin to keep clear");
}

void warn_of_unchecked(const CompiledModel& model, std::vector<std::string>& warnings, bool by_filters) {
  std::vector<std::string> names;
  for (int id = 1; id < std::ssize(model.bodies); ++id) {
    const Body& body = model.bodies[id];
    bool collides = false;
    bool has_other = false;
    bool has_partner = false;
    for (int one = 0; one < std::ssize(model.geoms); ++one) {
      if (!model.geoms[one].collides() || !model.hangs_from(model.geoms[one].body, id)) continue;
      collides = true;
      for (const Geom& other : model.geoms) {
        const Geom& own = model.geoms[one];
        if (own.body != id || !other.collides() || model.bodies[other.body].weld == body.weld) continue;
        has_other = true;
        has_partner =
            has_partner || !own.partners.empty() || ((own.type & other.affinity) | (own.affinity & other.type)) != 0;
      }
    }
    const bool is_drawn = !body.geoms.empty() && body.parent == 0 && !body.mocap;
    if ((is_drawn && !collides) || (by_filters && has_other && !has_partner)) names.push_back(body.name);
  }
  if (names.empty()) return;
  warnings.push_back(model.source + ": the contype and conaffinity of bodies " + quote_all(names) +
                     " let them touch nothing else in the model, so nothing there is checked against them");
}
}  // namespace clearway::detail::mjcf
