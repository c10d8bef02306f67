#include "control/src/cell.hpp"

#include <algorithm>

#include "clearway/collision/internal/real_time.hpp"
#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"

namespace clearway::detail {
namespace {
/// Metres by which a pair that is inside its margin may still close, as in a plan. With none, no motion is provable.
constexpr double kGive = 1e-4;
/// Metres beyond the clearance that a manoeuvre likes to leave. More forgives a rougher forecast, and is farther round.
constexpr double kRoom = 0.02;

World padded(const World& world) {
  World wider = world;
  wider.set_margin(world.margin() + Cell::kPadding);
  wider.set_self_margin(world.self_margin() + Cell::kPadding);
  for (const auto& [first, second, distance] : world.margins()) {
    second.empty() ? wider.set_margin(first, distance + Cell::kPadding)
                   : wider.set_margin(first, second, distance + Cell::kPadding);
  }
  return wider;
}
}  // namespace

Cell::Cell(const CollisionModel& model, const World& world, const ServoOptions& options, double handed_at,
           const TrajectoryPoint& arm, const Floors& before)
    : prepared(prepare_world(model, world, {})),
      padded_table(table_of(*prepare_world(model, padded(world), {}))),
      roomy_table(padded_table),
      eased_table(table_of(*prepared)),
      eased_at(arm.positions),
      constraints(model.group(), world, options.constraints, options.speed_limits),
      epoch(handed_at),
      proved_until(handed_at + last_keyframe(*prepared)),
      grows(std::ranges::any_of(world.obstacles(), [](const Obstacle& body) { return body.growth > 0; })) {
  const JointGroup& group = model.group();
  for (const Link& link : group.robot().links()) tools.push_back({link.name, {group, link.name, Pose::Identity()}});
  for (const AttachedBody& body : world.attached()) tools.push_back({body.name, {group, body.link, body.X_LB}});
  const auto tool_of = [this](const std::string& name) {
    if (find_tool(name) < 0) throw InputError("a constraint names " + quote(name) + ", which is not on the robot");
    return find_tool(name);
  };
  for (const TiltConstraint& tilt : options.constraints) tilt_tools.push_back(tool_of(tilt.link));
  for (const SpeedLimit& limit : options.speed_limits) speed_tools.push_back(tool_of(limit.link));
  roomy_table.set_clearance(world.margin() + options.clearance + kRoom);
  for (const Contact& contact : contacts(query(table_of(*prepared), arm.time), arm.positions.data())) {
    // The rule itself, to which a query adds an obstacle's growth.
    const double margin = table_of(*prepared).rule(contact.pair.first, contact.pair.second, contact.kind, 0).distance;
    const double distance = contact.distance - (contact.required - margin);
    if (contact.still || margin <= 0 || distance <= 0) continue;
    const Floors::key_type names(bodies_of(*prepared).name(contact.pair.first),
                                 bodies_of(*prepared).name(contact.pair.second));
    double& floor = floors[names] = std::max(distance - kGive, distance / 2);
    if (const auto old = before.find(names); old != before.end() && old->second < distance)
      floor = std::max(floor, old->second);
    eased_table.set(contact.pair, {std::min(floor, margin)});
    is_eased = true;
  }
  prepare_for_real_time(query(padded_table, epoch));
}

int Cell::find_tool(std::string_view name) const {
  const auto found = std::ranges::find_if(tools, [name](const Tool& tool) { return tool.name == name; });
  return found == tools.end() ? -1 : static_cast<int>(found - tools.begin());
}
}  // namespace clearway::detail
