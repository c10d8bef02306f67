// Which bodies of a compiled model are the robot, and which are obstacles.
#include "parsing/src/mjcf/mjcf.hpp"

#include <algorithm>
#include <utility>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/model/internal/stated_limits.hpp"
#include "parsing/src/mjcf/body_tree.hpp"
#include "parsing/src/mjcf/compile_file.hpp"
#include "parsing/src/mjcf/filters.hpp"
#include "parsing/src/mjcf/geom_shapes.hpp"

namespace clearway::detail {
namespace {
using mjcf::CompiledModel;

/// Bodies that move as one are one obstacle, and so is each body that cannot move.
int leader_of(const CompiledModel& model, int body) {
  int top = body;
  while (top > 0 && model.bodies[top].joints.empty() && !model.bodies[top].mocap) top = model.bodies[top].parent;
  return top > 0 ? top : body;
}

bool is_free(const CompiledModel& model, int body) {
  const std::vector<int>& joints = model.bodies[body].joints;
  return !joints.empty() && model.joints[joints[0]].kind == mjcf::JointKind::kFree;
}

/// The geoms of the bodies that are no `members` of the robot. Each geom of the world is an obstacle of its own.
std::vector<MujocoObstacle> make_obstacles(const CompiledModel& model, const std::vector<bool>& members,
                                           mjcf::NamePool& names) {
  const std::vector<Pose> X_WB = model.body_poses(model.qpos);
  std::vector<MujocoObstacle> obstacles;
  std::vector<double> masses(model.bodies.size());
  for (int id = 0; id < std::ssize(model.bodies); ++id) masses[leader_of(model, id)] += model.bodies[id].inertial.mass;
  for (int id = 0; id < std::ssize(model.geoms); ++id) {
    const mjcf::Geom& geom = model.geoms[id];
    if (members[geom.body] || !geom.collides()) continue;
    const int leader = leader_of(model, geom.body);
    const mjcf::Body& body = model.bodies[leader];
    const mjcf::PlacedShape placed = collision_shape(model, geom);
    const std::string name = leader == 0 ? names.take(geom.name, "_geom") : body.name;
    obstacles.push_back({{name, placed.shape, X_WB[geom.body] * placed.X_BS},
                         id,
                         is_free(model, leader) ? std::exchange(masses[leader], 0.0) : 0.0});
  }
  return obstacles;
}

std::vector<int> default_roots(const CompiledModel& model) {
  std::vector<int> roots;
  for (int id = 1; id < std::ssize(model.bodies); ++id) {
    if (model.bodies[id].parent == 0 && model.carries_actuator(id)) roots.push_back(id);
  }
  // The other side of a closed loop may stand on the world by itself.
  for (std::size_t i = 0; i < roots.size(); ++i) {
    for (const mjcf::Equality& loop : model.equalities) {
      if (loop.kind > mjcf::EqualityKind::kWeld) continue;
      const std::array tops{model.top_of(loop.first), model.top_of(loop.second)};
      const int other = tops[0] == roots[i] ? tops[1] : (tops[1] == roots[i] ? tops[0] : 0);
      const bool stands = other > 0 && !model.bodies[other].mocap && !is_free(model, other);
      if (stands && std::ranges::count(roots, other) == 0) roots.push_back(other);
    }
  }
  if (roots.empty()) throw InputError(model.source, "no joint has an actuator, so name the robot's first body");
  return roots;
}

std::vector<bool> find_members(const CompiledModel& model, const std::vector<std::string>& names) {
  std::vector<int> roots = names.empty() ? default_roots(model) : std::vector<int>();
  std::vector<std::string> known;
  std::ranges::transform(model.bodies, std::back_inserter(known), &mjcf::Body::name);
  for (const std::string& name : names) {
    roots.push_back(static_cast<int>(std::ranges::find(known, name) - known.begin()));
    if (roots.back() == std::ssize(known)) {
      throw InputError(model.source, "there is no body " + quote(name) + did_you_mean(name, known));
    }
  }
  std::vector<bool> members(model.bodies.size());
  for (int id = 0; id < std::ssize(members); ++id) {
    members[id] = std::ranges::count(roots, id) > 0 || members[model.bodies[id].parent];
  }
  for (const int root : roots) {
    for (const int joint : model.joints_between(root, 0)) {
      const int body = model.joints[joint].body;
      if (members[body]) continue;
      throw InputError(model.source, "body " + quote(known[root]) + " rides on joint " +
                                         quote(model.joints[joint].name) + "; begin the robot at " +
                                         quote(known[body]));
    }
  }
  return members;
}

/// A file's robot may be a real one, but a simulation's weighs what MuJoCo says. Compensation is free, unless it comes
/// out of a joint's `actuatorfrcrange`.
void apply_gravity(const CompiledModel& model, MujocoCell& cell) {
  cell.robot.gravity = Eigen::Vector3d(model.slice("gravity", 0, 3).data());
  if (model.at("compensates", 0) == 0) return;
  bool paid = false;
  bool motors_bind = false;
  for (int j = 0; j < std::ssize(model.joints) && model.length("jnt_actgravcomp") > 0; ++j) {
    if (cell.joint_names[j].empty()) continue;
    const bool capped = model.at("jnt_actfrclimited", j) != 0;
    const bool pays = capped && model.at("jnt_actgravcomp", j) != 0;
    paid = paid || pays;
    motors_bind = motors_bind || model.joints[j].has_limited_actuator || (capped && !pays);
  }
  if (paid && motors_bind) {
    cell.robot.warnings.push_back(
        model.source + ": some force ranges include gravcomp and others do not; torque limits assume that all do");
  }
  for (std::size_t id = 0; id < cell.body_links.size() && !paid; ++id) {
    const auto link = std::ranges::find(cell.robot.links, cell.body_links[id], &Link::name);
    if (link != cell.robot.links.end()) link->weight_borne = model.at("body_gravcomp", static_cast<double>(id));
  }
}

void apply_bounds(const std::map<std::string, std::pair<double, double>>& bounds, RobotDescription& robot) {
  for (const auto& [name, range] : bounds) {
    const auto joint = std::ranges::find(robot.joints, name, &Joint::name);
    if (joint == robot.joints.end() || joint->type == JointType::kFixed) {
      throw InputError("bounds", "the robot has no movable joint " + quote(name));
    }
    replace_range(*joint, range.first, range.second, robot.warnings);
  }
}
}  // namespace

RobotDescription read_mjcf_robot(const XmlElement& root, const std::filesystem::path& file) {
  std::vector<std::string> warnings;
  const CompiledModel model(mjcf::compile_file(root, file, warnings), file.string());
  mjcf::NamePool names = model.body_names;
  RobotDescription robot =
      make_robot(model, std::vector(model.bodies.size(), true), /*with_visuals=*/true, names).robot;
  warn_of_margins(model, robot.warnings);
  robot.warnings.insert(robot.warnings.begin(), warnings.begin(), warnings.end());
  return robot;
}

std::vector<WorldShape> read_mjcf_world(const XmlElement& root, const std::filesystem::path& file,
                                        std::vector<std::string>& warnings) {
  const CompiledModel model(mjcf::compile_file(root, file, warnings), file.string());
  mjcf::NamePool names = model.body_names;
  std::vector<WorldShape> shapes;
  for (MujocoObstacle& one : make_obstacles(model, std::vector(model.bodies.size(), false), names)) {
    shapes.push_back(std::move(one.part));
  }
  warn_of_margins(model, warnings);
  mjcf::warn_of_unchecked(model, warnings, /*by_filters=*/false);
  return shapes;
}

MujocoCell convert_mujoco(const MujocoArrays& arrays, const std::vector<std::string>& roots,
                          const std::map<std::string, std::pair<double, double>>& bounds) {
  const CompiledModel model(arrays, "MjModel");
  const std::vector<bool> members = find_members(model, roots);
  mjcf::NamePool names = model.body_names;
  MujocoCell cell = make_robot(model, members, /*with_visuals=*/false, names);
  apply_bounds(bounds, cell.robot);
  apply_gravity(model, cell);
  cell.obstacles = make_obstacles(model, members, names);
  for (const MujocoObstacle& one : cell.obstacles) cell.geom_owners[one.geom] = one.part.name;
  filter_obstacles(model, cell);
  return cell;
}
}  // namespace clearway::detail
