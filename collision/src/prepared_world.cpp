#include "collision/src/prepared_world.hpp"

#include <algorithm>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/model/internal/joint_drive.hpp"
#include "clearway/model/internal/joint_travel.hpp"
#include "clearway/trajectory/internal/spline.hpp"
#include "collision/src/geometry/prepared_shape.hpp"
#include "collision/src/prepared_robot.hpp"

namespace clearway::detail {
namespace {
std::vector<BodyId> find_one(const BodyIndex& bodies, const std::string& name, const std::string& what) {
  std::vector<BodyId> found = bodies.find(name, what);
  if (found.size() > 1 && !bodies.is_attached(found[0]) && !bodies.is_obstacle(found[0]))
    throw InputError(what + " names " + quote(name) + ", which is both a link and a body; rename the body");
  return found;
}

/// Writes the world's rules into its table. Returns whether they change which pairs of links are checked.
bool write_rules(const PreparedRobot& robot, const BodyIndex& bodies, const World& world, ContactTable& table) {
  bool between_links = false;
  const auto for_each_pair = [&](const std::string& first, const std::string& second, const char* what,
                                 const auto& visit) {
    for (const BodyId a : find_one(bodies, first, what)) {
      for (const BodyId b : find_one(bodies, second, what)) {
        between_links = between_links || !bodies.is_obstacle(std::max(a, b));
        visit(BodyPair(std::minmax(a, b)));
      }
    }
  };
  std::set<BodyPair> listed;
  for (const auto& [fingers, rule] : robot.meeting_fingers) table.set(fingers, rule);
  for (const auto& [first, second] : world.allowed_collisions())
    for_each_pair(first, second, "an allowed collision", [&](BodyPair pair) { listed.insert(pair); });
  std::set<BodyPair> allowed = listed;
  for (std::size_t i = 0; i < world.attached().size(); ++i) {
    const AttachedBody& body = world.attached()[i];
    for (const std::string& name : body.touch_links)
      allowed.insert(std::minmax({bodies.of_part(i), bodies.find(name, "attached body " + quote(body.name)).front()}));
  }
  for (const BodyPair& pair : allowed) table.set(pair, {PairRule::kAllowed});
  for (const Margin& margin : world.margins()) {
    if (margin.second.empty()) {
      for (const BodyId body : find_one(bodies, margin.first, "a margin")) table.set_margin(body, margin.distance);
      continue;
    }
    for_each_pair(margin.first, margin.second, "a margin", [&](BodyPair pair) {
      const auto cluster = [&](BodyId body) { return bodies.is_obstacle(body) ? 0 : robot.cluster[bodies.link(body)]; };
      const bool is_moot = allowed.contains(pair) || cluster(pair.first) == cluster(pair.second);
      // A margin for a body that a task picks up or puts down is moot for a while, and holds for the rest.
      const bool has_body = bodies.is_obstacle(pair.second) || bodies.is_attached(pair.second);
      if (listed.contains(pair) || (is_moot && !has_body)) {
        throw InputError("a margin is given between " + quote(margin.first) + " and " + quote(margin.second) +
                         ", which are fixed to each other or allowed to touch; remove it");
      }
      if (!is_moot) table.set(pair, {margin.distance});
    });
  }
  return between_links;
}

/// A world with six walls round its zone. They are so thick that no body of the robot can be beyond them.
World with_walls(const JointGroup& group, World world, const Zone& zone) {
  const Robot& robot = group.robot();
  if (robot.find_link(Zone::kName) || std::ranges::count(world.obstacles(), Zone::kName, &Obstacle::name) > 0 ||
      std::ranges::count(world.attached(), Zone::kName, &AttachedBody::name) > 0)
    throw InputError(quote(Zone::kName) + " is the name of the zone, and of a link or body too; rename that");
  const Pose& X_WR = robot.description().X_WR;
  double thickness = 1 + (X_WR.translation() - zone.X_WZ.translation()).norm();
  const std::vector<JointDrive> drives = joint_drives(group);
  for (std::size_t i = 0; i < drives.size(); ++i) {
    const Joint& joint = robot.joints()[i];
    thickness += joint.X_PJ.translation().norm();
    if (joint.type != JointType::kPrismatic) continue;
    const auto [variable, multiplier, offset] = drives[i];
    const double travel = variable < 0 ? 0 : std::max(-group.limits().lower[variable], group.limits().upper[variable]);
    thickness += std::abs(offset) + std::abs(multiplier) * std::min(travel, Spline::kFarthest);
  }
  std::vector<MountedShape> shapes = link_shapes(robot);
  for (const AttachedBody& body : world.attached()) shapes.push_back({0, &body.shape, body.X_LB});
  double farthest = 0;
  for (const MountedShape& mounted : shapes) {
    // A primitive holds its own origin, and so cannot lie beyond that.
    const auto* mesh = std::get_if<Mesh>(mounted.shape);
    double radius = 0;
    for (std::size_t i = 0; mesh != nullptr && i < mesh->vertices().size(); ++i)
      radius = std::max(radius, mesh->vertices()[i].squaredNorm());
    farthest = std::max(farthest, mounted.X_LS.translation().norm() + std::sqrt(radius));
  }
  thickness += farthest;
  for (int wall = 0; wall < 6; ++wall) {
    Box box{zone.box.size.array() + 2 * thickness};
    box.size[wall / 2] = thickness;
    const double shift = (wall % 2 == 0 ? 0.5 : -0.5) * (zone.box.size[wall / 2] + thickness);
    world.add({Zone::kName, box, zone.X_WZ * make_pose(shift * Eigen::Vector3d::Unit(wall / 2))});
  }
  return world;
}
}  // namespace

PreparedWorld::PreparedWorld(const CollisionModel& model, const World& world, const Deadline& deadline)
    : robot(model.prepared_),
      bodies(robot->group.robot(), world),
      table(robot->disabled, bodies.first_obstacle(), world.margin(), world.self_margin()),
      geometry(robot->geometry) {
  if (write_rules(*robot, bodies, world, table) || !world.attached().empty()) {
    std::vector<Part> parts = geometry->parts;
    for (std::size_t i = 0; i < world.attached().size(); ++i) {
      const AttachedBody& body = world.attached()[i];
      const BodyId id = bodies.of_part(i);
      parts.push_back(robot->mount(prepare_moving(body.shape, deadline), id, bodies.link(id), body.X_LB));
    }
    geometry = robot->assemble(std::move(parts), table);
  }
  const Rigid X_WR = to_rigid(robot->group.robot().description().X_WR);
  obstacles.reserve(world.obstacles().size());
  for (std::size_t i = 0; i < world.obstacles().size(); ++i) {
    if (i % 1024 == 1023) deadline.check();
    const Obstacle& obstacle = world.obstacles()[i];
    const Rigid X_RS = relative(X_WR, to_rigid(obstacle.X_WB));
    const auto add = [&](std::vector<Geom>& list, const Geom& placed) {
      Geom& geom = list.emplace_back(placed);
      geom.body = bodies.of_part(world.attached().size() + i);
      geom.obstacle = true;
    };
    const std::shared_ptr<const PreparedShape> shape = prepare_fixed(obstacle.shape, deadline);
    if (obstacle.changes()) {
      if (shape && !shape->tree && !shape->cloud) continue;
      const Rigid X_BS = obstacle.passage ? to_rigid(obstacle.passage->X_CB) : Rigid::identity();
      Geom whole = !shape        ? place(primitive_piece(obstacle.shape), nullptr, X_BS)
                   : shape->tree ? place({}, shape->tree.get(), X_BS)
                                 : place(*shape->cloud, X_BS);
      whole.frame = static_cast<int>(geometry->frames.size() + movers.size());
      whole.body = bodies.of_part(world.attached().size() + i);
      whole.obstacle = true;
      movers.emplace_back(obstacle, robot->group.robot().description().X_WR, whole);
    } else if (!shape) {
      add(obstacles, place(primitive_piece(obstacle.shape), nullptr, X_RS));
    } else if (shape->tree) {
      for (const Piece& piece : shape->pieces) add(obstacles, place(piece, shape->tree.get(), X_RS));
      add(meshes, place({}, shape->tree.get(), X_RS));
    } else if (shape->cloud) {
      add(obstacles, place(*shape->cloud, X_RS));
    }
    if (shape) shapes.push_back(shape);
  }
  for (std::vector<Geom>* list : {&obstacles, &meshes}) {
    if (!std::ranges::is_sorted(*list, {}, &Geom::body)) std::ranges::stable_sort(*list, {}, &Geom::body);
  }
  boxes = BoxTree(obstacles);
}

std::shared_ptr<const PreparedWorld> prepare_world(const CollisionModel& model, const World& world,
                                                   const Deadline& deadline) {
  if (const auto& zone = world.zone())
    return std::make_shared<const PreparedWorld>(model, with_walls(model.group(), world, *zone), deadline);
  return std::make_shared<const PreparedWorld>(model, world, deadline);
}
const BodyIndex& bodies_of(const PreparedWorld& world) { return world.bodies; }
bool has_movers(const PreparedWorld& world) { return !world.movers.empty(); }
bool is_mover(const PreparedWorld& world, BodyId body) {
  return std::ranges::any_of(world.movers, [body](const Mover& mover) { return mover.geom().body == body; });
}
double last_keyframe(const PreparedWorld& world) {
  return world.movers.empty() ? 0 : std::ranges::max_element(world.movers, {}, &Mover::settled)->settled();
}
const ContactTable& table_of(const PreparedWorld& world) { return world.table; }
std::vector<BodyId> bodies_fixed_to(const PreparedWorld& world, std::size_t link) {
  std::vector<BodyId> bodies;
  for (const Geom* geom : world.geometry->frames[world.geometry->tree.links[link].frame].geoms) {
    if (bodies.empty() || bodies.back() != geom->body) bodies.push_back(geom->body);
  }
  return bodies;
}
const std::vector<double>& leverage_of(const PreparedWorld& world) { return world.geometry->leverage; }
}  // namespace clearway::detail
