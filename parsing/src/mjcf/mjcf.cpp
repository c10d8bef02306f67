// Which bodies of a compiled model are the robot, and which are obstacles.
#include "parsing/src/mjcf/mjcf.hpp"

#include <algorithm>
#include <utility>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/model/internal/stated_limits.hpp"
#include "parsing/src/mjcf/body_tree.hpp"
#include "parsing/src/mjcf/compile_file.hpp"
#include "parsing/src/mjcf/geom_shapes.hpp"
#include "parsing/src/mjcf/meeting_pairs.hpp"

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

/// Allows the pairs with an obstacle that MuJoCo never lets touch, and those at a bearing. Two obstacles count if a
/// task could pick one up. The margins of the other pairs give the cell's.
void filter_pairs(const CompiledModel& model, const std::vector<bool>& members, MujocoCell& cell) {
  const std::map<std::string, std::vector<int>> owners = mjcf::geoms_by_owner(cell.geom_owners);
  const auto margin = [&model](const std::vector<int>& geoms) {
    return model.geoms[std::ranges::max(geoms, {}, [&model](int id) { return model.geoms[id].margin; })].margin;
  };
  for (auto a = owners.begin(); a != owners.end(); ++a) {
    for (auto b = std::next(a); b != owners.end(); ++b) {
      const int first = model.geoms[a->second[0]].body;
      const int second = model.geoms[b->second[0]].body;
      if ((members[first] && members[second]) || model.bodies[first].weld == model.bodies[second].weld) continue;
      const bool with_link = members[first] || members[second];
      const bool stands = !model.bodies[model.top_of(members[first] ? second : first)].mocap;
      if (!can_touch(model, a->second, b->second)) {
        cell.allowed_collisions.emplace_back(a->first, b->first);
      } else if (with_link && stands && model.overlap_as_drawn(a->second, b->second) &&
                 is_bearing(model, a->second, b->second)) {
        cell.allowed_collisions.emplace_back(a->first, b->first);
        cell.robot.warnings.push_back(joined_warning(model, a->first, b->first));
      } else if (with_link) {
        cell.margin = std::max(cell.margin, margin(a->second) + margin(b->second));
      }
    }
  }
}

/// A file's robot may be a real one, but a simulation's weighs what MuJoCo says.
void apply_gravity(const CompiledModel& model, MujocoCell& cell) {
  cell.robot.gravity = Eigen::Vector3d(model.slice("gravity", 0, 3).data());
  const std::span<const double> by_actuators =
      model.slice("jnt_actgravcomp", 0, static_cast<double>(model.length("jnt_actgravcomp")));
  if (std::ranges::count(by_actuators, 1.0) > 0) return;
  for (Link& link : cell.robot.links) {
    const auto body = std::ranges::find(cell.body_links, link.name);
    if (body != cell.body_links.end())
      link.weight_borne = model.at("body_gravcomp", static_cast<double>(body - cell.body_links.begin()));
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
  mjcf::warn_of_unchecked(model, cell.robot.warnings, /*by_filters=*/true);
  filter_pairs(model, members, cell);
  return cell;
}
}  // namespace clearway::detail
