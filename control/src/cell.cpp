#include "control/src/cell.hpp"

#include <algorithm>

#include "clearway/collision/internal/real_time.hpp"
#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"

namespace clearway::detail {
namespace {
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

Cell::Cell(const CollisionModel& model, const World& world, const ServoOptions& options, double handed_at)
    : prepared(prepare_world(model, world, {})),
      padded_table(table_of(*prepare_world(model, padded(world), {}))),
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
  prepare_for_real_time(query(padded_table, epoch));
}

int Cell::find_tool(std::string_view name) const {
  const auto found = std::ranges::find_if(tools, [name](const Tool& tool) { return tool.name == name; });
  return found == tools.end() ? -1 : static_cast<int>(found - tools.begin());
}

void CellExchange::offer(std::unique_ptr<Cell> cell, const World& world) {
  auto copy = std::make_shared<const World>(world);
  const std::scoped_lock lock(mutex_);
  world_.swap(copy);
  slots_[back_].swap(cell);
  back_ = middle_.exchange(back_ | kFresh) & ~kFresh;
}

std::shared_ptr<const World> CellExchange::latest_world() const {
  const std::scoped_lock lock(mutex_);
  return world_;
}

bool CellExchange::take() {
  if ((middle_.load() & kFresh) == 0) return false;
  front_ = middle_.exchange(front_) & ~kFresh;
  return true;
}
}  // namespace clearway::detail
