#include "export/src/story_cell.hpp"

#include "clearway/kinematics/forward.hpp"
#include "clearway/planning/internal/cell_rules.hpp"

namespace clearway::detail {
namespace {
/// Metres. A wild trajectory can put a link where no world takes an obstacle.
constexpr double kFarthestNeighbour = 1e4;

void add_margin(World& world, const std::string& first, const std::string& second, double distance) {
  second.empty() ? world.set_margin(first, distance) : world.set_margin(first, second, distance);
}

/// Gives a world those of the rules that are about its bodies, the robot's links and some other names.
World with_rules(World world, const World& rules, const Robot& robot, std::set<std::string> names) {
  if (rules.allowed_collisions().empty() && rules.margins().empty()) return world;
  for (const Obstacle& body : world.obstacles()) names.insert(body.name);
  for (const AttachedBody& body : world.attached()) names.insert(body.name);
  if (world.zone()) names.insert(Zone::kName);
  const auto has = [&](const std::string& name) {
    return name.empty() || names.contains(name) || robot.find_link(name);
  };
  for (const auto& [first, second] : rules.allowed_collisions()) {
    if (has(first) && has(second)) world.allow_collision(first, second);
  }
  for (const auto& [first, second, distance] : rules.margins()) {
    if (has(first) && has(second)) add_margin(world, first, second, distance);
  }
  return world;
}

void add_standing(const ArmStory& arm, double time, std::vector<Obstacle>& parts) {
  const auto next = std::ranges::upper_bound(arm.shots, time, {}, &Shot::start);
  const Shot& shot = next == arm.shots.begin() ? *next : *std::prev(next);
  const Config q = shot.motion.sample(time - shot.start).positions;
  if (!q.allFinite()) return;
  const auto add = [&](const std::string& name, const Shape& shape, const Pose& X_WB) {
    if (X_WB.translation().norm() <= kFarthestNeighbour) parts.push_back({arm.full_name(name), shape, X_WB});
  };
  const std::vector<Pose> X_WL = link_poses(shot.model.group(), q);
  for (std::size_t i = 0; i < X_WL.size(); ++i) {
    const Link& link = arm.robot.links()[i];
    for (const Geometry& part : link.collisions) {
      if (part.shape) add(link.name, *part.shape, X_WL[i] * part.X_LG);
    }
  }
  for (const AttachedBody& load : shot.world.attached())
    add(load.name, load.shape, X_WL[arm.robot.link_index(load.link)] * load.X_LB);
  for (const Obstacle& body : shot.world.obstacles()) {
    if (arm.owns(body.name)) add(body.name, body.shape, body.pose_at(time));
  }
}
}  // namespace

ArmStory introduce(const World& shared, const std::vector<Arm>& arms, const Arm& arm) {
  ArmStory story{.name = arm.name, .robot = arm.planner.group().robot(), .begins = arm.begins};
  for (const AttachedBody& body : arm.own.attached()) story.loads.insert(body.name);
  for (const TaskStep& step : arm.task) {
    std::visit(
        [&story](const auto& one) {
          if constexpr (requires { one.object; }) story.handled.insert(one.object);
          if constexpr (requires { one.body; }) story.handled.insert(one.body.name);
        },
        step);
  }
  std::erase_if(story.handled, [&story](const std::string& name) { return story.loads.contains(name); });
  story.rules.set_zone(arm.own.zone() ? arm.own.zone() : shared.zone());
  write_cell_rules(shared, arms, arm, story.rules);
  return story;
}

World own_world(const Story& story, std::size_t index, const World& shared, const Arm& arm) {
  const ArmStory& own = story.arms[index];
  std::vector<Obstacle> obstacles = shared.obstacles();
  std::erase_if(obstacles, [&](const Obstacle& body) {
    return std::ranges::any_of(story.arms,
                               [&](const ArmStory& one) { return &one != &own && one.handled.contains(body.name); });
  });
  World world = bare_world(shared, arm, std::move(obstacles));
  for (const AttachedBody& body : shared.attached()) world.attach(body);  // Only a lone arm has any there.
  return with_rules(std::move(world), own.rules, own.robot, own.handled);
}

World neighbours(const Story& story, const ArmStory& arm, const Shot& shot, double time) {
  std::vector<Obstacle> parts;
  for (const ArmStory& other : story.arms) {
    if (&other != &arm) add_standing(other, time, parts);
  }
  World world(std::move(parts));
  for (const AttachedBody& body : shot.world.attached()) world.attach(body);
  world.set_margin(shot.world.margin());
  return with_rules(std::move(world), arm.rules, arm.robot, {});
}
}  // namespace clearway::detail
