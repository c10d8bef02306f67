#include "collision/src/prepared_world.hpp"

#include <unordered_map>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "collision/src/geometry/prepared_shape.hpp"
#include "collision/src/prepared_robot.hpp"
#include "collision/src/world_access.hpp"

namespace clearway::detail {
namespace {
int link_count(const PreparedWorld& arena) { return static_cast<int>(arena.robot->cluster.size()); }

std::size_t link_of(const Robot& robot, const AttachedBody& body, const std::string& link) {
  try {
    return robot.link_index(link);
  } catch (const InputError& error) {
    throw InputError("attached body " + quote(body.name), error.what());
  }
}

std::vector<std::pair<int, int>> find_excuses(const PreparedWorld& arena, const World& world) {
  std::vector<std::pair<int, int>> excuses;
  const Robot& robot = arena.robot->group.robot();
  int owner = link_count(arena);
  for (const AttachedBody& body : world.attached()) {
    for (const std::string& link : body.touch_links) excuses.emplace_back(link_of(robot, body, link), owner);
    ++owner;
  }
  if (!world.allowed_collisions().empty()) {
    const int owners = link_count(arena) + static_cast<int>(arena.names.size());
    std::unordered_map<std::string_view, std::vector<int>> by_name;
    for (int i = 0; i < owners; ++i) by_name[arena.name_of(i)].push_back(i);
    const auto owners_of = [&](const std::string& name) -> const std::vector<int>& {
      const auto found = by_name.find(name);
      if (found == by_name.end()) {
        std::vector<std::string> known = arena.names;
        for (const Link& link : robot.links()) known.push_back(link.name);
        throw InputError("an allowed collision names " + quote(name) + ", which is no link or body" +
                         did_you_mean(name, known));
      }
      if (found->second.size() > 1 && found->second[0] < link_count(arena)) {
        throw InputError("an allowed collision names " + quote(name) +
                         ", which is both a link and a body; rename the body");
      }
      return found->second;
    };
    const int first_obstacle = owner;
    for (const auto& [first, second] : world.allowed_collisions()) {
      const bool marked = second.starts_with(WorldAccess::kObstacleMark);
      for (const int a : marked ? by_name[first] : owners_of(first)) {
        for (const int b : marked ? by_name[std::string_view(second).substr(1)] : owners_of(second)) {
          if (!marked || (a < first_obstacle && b >= first_obstacle)) excuses.emplace_back(std::minmax(a, b));
        }
      }
    }
  }
  std::ranges::sort(excuses);
  return excuses;
}

/// The robot's own layout will do, unless the world attaches a body or lets two links touch.
std::shared_ptr<const RobotGeometry> find_layout(const PreparedWorld& arena, const World& world) {
  const PreparedRobot& robot = *arena.robot;
  const int links = link_count(arena);
  const auto between_links = [links](const std::pair<int, int>& pair) { return pair.second < links; };
  if (world.attached().empty() && std::ranges::none_of(arena.excuses, between_links)) return robot.layout;
  std::vector<Part> parts = robot.layout->parts;
  std::vector<int> cluster = robot.cluster;
  for (std::size_t i = 0; i < world.attached().size(); ++i) {
    const AttachedBody& body = world.attached()[i];
    const std::size_t link = link_of(robot.group.robot(), body, body.link);
    parts.push_back(
        robot.mount(WorldAccess::attached_solids(world)[i], static_cast<int>(cluster.size()), link, body.X_LB));
    cluster.push_back(robot.cluster[link]);
  }
  return robot.lay_out(std::move(parts), [&](int a, int b) {
    if (std::ranges::binary_search(arena.excuses, std::pair<int, int>(std::minmax(a, b)))) return false;
    return a < links && b < links ? robot.checks(a, b) : cluster[a] != cluster[b];
  });
}
}  // namespace

PreparedWorld::PreparedWorld(std::shared_ptr<const PreparedRobot> prepared, const World& world)
    : robot(std::move(prepared)), margin(world.margin()) {
  names.reserve(world.attached().size() + world.obstacles().size());
  for (const AttachedBody& body : world.attached()) names.push_back(body.name);
  const Rigid X_WR = to_rigid(robot->group.robot().description().X_WR);
  obstacles.reserve(world.obstacles().size());
  for (std::size_t i = 0; i < world.obstacles().size(); ++i) {
    const Obstacle& obstacle = world.obstacles()[i];
    const Rigid X_RS = relative(X_WR, to_rigid(obstacle.X_WB));
    const auto add = [&](std::vector<Geom>& list, const Geom& placed) {
      Geom& body = list.emplace_back(placed);
      body.owner = link_count(*this) + static_cast<int>(names.size());
      body.obstacle = true;
    };
    const auto& solid = WorldAccess::obstacle_solids(world)[i];
    if (!solid) {
      add(obstacles, place(primitive_piece(obstacle.shape), nullptr, X_RS));
    } else if (solid->tree) {
      for (const Piece& piece : solid->pieces) add(obstacles, place(piece, &*solid->tree, X_RS));
      add(meshes, place({}, &*solid->tree, X_RS));
    } else if (solid->cloud) {
      add(obstacles, place(*solid->cloud, X_RS));
    }
    if (solid) solids.push_back(solid);
    names.push_back(obstacle.name);
  }
  boxes = BoxTree(obstacles);
  excuses = find_excuses(*this, world);
  layout = find_layout(*this, world);
}

const std::string& PreparedWorld::name_of(int owner) const {
  const int links = link_count(*this);
  return owner < links ? robot->group.robot().links()[owner].name : names[owner - links];
}
}  // namespace clearway::detail
