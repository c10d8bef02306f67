// Binds what a plan is made from: robots, kinematics, trajectories, worlds and collision queries.
#include <cmath>

#include "clearway/kinematics/forward.hpp"
#include "clearway/parsing/expand_xacro.hpp"
#include "clearway/parsing/inspect.hpp"
#include "clearway/parsing/load_depth_image.hpp"
#include "clearway/parsing/load_mesh.hpp"
#include "clearway/parsing/load_tool_path.hpp"
#include "clearway/parsing/load_world.hpp"
#include "python/src/types.hpp"

namespace clearway::python {
namespace {
using Names = std::vector<std::string>;
using Path = std::filesystem::path;
using Points = std::vector<Eigen::Vector3d>;
using Rows = std::vector<Config>;
using SharedTrajectory = std::shared_ptr<Trajectory>;
/// Edits keep the GIL, and whatever releases it works on a copy, so threads cannot race on a world.
using SharedWorld = std::shared_ptr<World>;

CollisionWorkspace& workspace() {
  thread_local CollisionWorkspace scratch;
  return scratch;
}

std::vector<Mesh::Triangle> as_triangles(const Points& rows) {
  std::vector<Mesh::Triangle> triangles(rows.size());
  for (std::size_t i = 0; i < 3 * rows.size(); ++i) {
    const double index = rows[i / 3][i % 3];
    if (!(index >= 0 && index <= UINT32_MAX) || index != std::floor(index))
      throw InputError("triangles[" + std::to_string(i / 3) + "] must hold the indices of three vertices");
    triangles[i / 3][i % 3] = static_cast<std::uint32_t>(index);
  }
  return triangles;
}

/// Times, positions, velocities and accelerations, with a row for each point.
std::vector<Array> columns(const std::vector<TrajectoryPoint>& points, py::ssize_t joints) {
  std::vector<Array> arrays(4, {{std::ssize(points), joints}, {}});
  arrays[0].shape.pop_back();
  for (const TrajectoryPoint& point : points) {
    arrays[0].values.push_back(point.time);
    std::size_t next = 1;
    for (const Config* row : {&point.positions, &point.velocities, &point.accelerations}) {
      std::vector<double>& values = arrays[next++].values;
      values.insert(values.end(), row->data(), row->data() + row->size());
    }
  }
  return arrays;
}

void bind_robots(py::module_& m) {
  define(m, "make_pose(xyz, rpy)",
         [](const Eigen::Vector3d& xyz, const Eigen::Vector3d& rpy) { return make_pose(xyz, rpy); });
  define(m, "load_tool_path(file)", [](const Path& file) {
    const Unlocked unlocked;
    return load_tool_path(file);
  });
  define(m, "load_robot(model, options)", [](const Path& model, const LoadOptions& options) {
    const Unlocked unlocked;
    return load_robot(model, options);
  });
  define(m, "expand_xacro(file, options)", [](const Path& file, const LoadOptions& options) {
    const Unlocked unlocked;
    Names warnings;
    const std::string xml = expand_xacro(file, options, &warnings);
    return std::pair(xml, warnings);
  });
  // Each finding is its kind, place and message, and whether it blocks planning.
  define(m, "inspect(robot)", [](const Robot& robot) {
    const Unlocked unlocked;
    std::vector<std::pair<Names, bool>> found;
    for (const auto& [kind, place, message, blocks] : inspect(robot.description()))
      found.emplace_back(Names{std::string(to_string(kind)), place, message}, blocks);
    return found;
  });
  define(m, "robot_name(robot)", [](const Robot& robot) { return robot.description().name; });
  define(m, "robot_links(robot)", [](const Robot& robot) { return robot.links(); });
  define(m, "robot_joints(robot)", [](const Robot& robot) { return robot.joints(); });
  define(m, "robot_warnings(robot)", [](const Robot& robot) { return robot.description().warnings; });
  define(m, "robot_group_names(robot)", [](const Robot& robot) {
    Names names;
    for (const NamedGroup& group : robot.description().groups) names.push_back(group.name);
    return names;
  });
  define(m, "robot_state_names(robot)", [](const Robot& robot) {
    Names names;
    for (const NamedState& state : robot.description().states) names.push_back(state.name);
    return names;
  });

  define(m, "make_group(robot, joints, options)",
         [](const Robot& robot, const GroupChoice& joints, const GroupOptions& options) {
           if (const auto* name = std::get_if<std::string>(&joints))
             return JointGroup(robot, std::string_view(*name), options);
           if (const auto* names = std::get_if<Names>(&joints)) return JointGroup(robot, *names, options);
           return JointGroup(robot, options);
         });
  define(m, "group_robot(group)", [](const JointGroup& group) { return group.robot(); });
  define(m, "group_joint_names(group)", [](const JointGroup& group) { return group.joint_names(); });
  define(m, "group_warnings(group)", [](const JointGroup& group) { return group.warnings(); });
  define(m, "group_limits(group)", [](const JointGroup& group) { return group.limits(); });
  define(m, "group_held(group)", [](const JointGroup& group) { return group.held(); });
  define(m, "group_holding(group, state)",
         [](const JointGroup& group, const JointValues& state) { return group.holding(state); });
  define(m, "group_velocities(group, values)",
         [](const JointGroup& group, const JointValues& values) { return group.velocities(values); });
  define(m, "group_accelerations(group, values)",
         [](const JointGroup& group, const JointValues& values) { return group.accelerations(values); });
  define(m, "group_state(group, name)",
         [](const JointGroup& group, const std::string& name) { return group.state(name); });
  define(m, "group_config(group, values, others)",
         [](const JointGroup& group, const JointValues& values, const std::optional<Config>& others) {
           return others ? group.config(values, *others) : group.config(values);
         });
}

void bind_kinematics(py::module_& m) {
  define(m, "link_pose(group, link, q)",
         [](const JointGroup& group, const std::string& link, const Config& q) { return link_pose(group, link, q); });
  define(m, "link_poses(group, q)", [](const JointGroup& group, const Config& q) {
    const std::vector<Pose> poses = link_poses(group, q);
    py::dict named;
    for (std::size_t i = 0; i < poses.size(); ++i) named[write(group.robot().links()[i].name)] = write(poses[i]);
    return named;
  });
  define(m, "link_jacobian(group, link, q)", [](const JointGroup& group, const std::string& link, const Config& q) {
    return link_jacobian(group, link, q);
  });
  define(m, "inverse_kinematics(group, goal, q_near, seed)",
         [](const JointGroup& group, const PoseGoal& goal, const Config& q_near, std::uint64_t seed) {
           const Unlocked unlocked;
           return inverse_kinematics(group, goal, q_near, seed);
         });

  define(m, "make_dynamics(group, options)",
         [](const JointGroup& group, const DynamicsOptions& options) { return Dynamics(group, options); });
  define(m, "inverse_dynamics(dynamics, q, v, a)",
         [](const Dynamics& self, const Config& q, const Config& v, const Config& a) { return self.inverse(q, v, a); });
  define(m, "forward_dynamics(dynamics, q, v, tau)",
         [](const Dynamics& self, const Config& q, const Config& v, const Config& tau) {
           return self.forward(q, v, tau);
         });
  define(m, "mass_matrix(dynamics, q)", [](const Dynamics& self, const Config& q) { return self.mass_matrix(q); });
}

void bind_trajectories(py::module_& m) {
  define(m, "make_trajectory(joint_names, times, positions, velocities, accelerations)",
         [](const Names& names, const std::vector<double>& times, const Rows& q, const Rows& v, const Rows& a) {
           if (q.size() != times.size() || v.size() != times.size() || a.size() != times.size())
             throw InputError("positions, velocities and accelerations must each have a row for each time");
           std::vector<TrajectoryPoint> points;
           points.reserve(times.size());
           for (std::size_t i = 0; i < times.size(); ++i) points.push_back({times[i], q[i], v[i], a[i]});
           return Trajectory(names, std::move(points));
         });
  define(m, "read_trajectory(file)", [](const Path& file) { return read_trajectory(file); });
  define(m, "trajectory_joint_names(trajectory)", [](const SharedTrajectory& self) { return self->joint_names(); });
  define(m, "trajectory_points(trajectory)",
         [](const SharedTrajectory& self) { return columns(self->points(), std::ssize(self->joint_names())); });
  define(m, "trajectory_sample(trajectory, time)", [](const SharedTrajectory& self, const std::vector<double>& times) {
    std::vector<TrajectoryPoint> points;
    for (const double time : times) {
      if (std::isnan(time)) throw InputError("a time to sample at is not a number");
      points.push_back(self->sample(time));
    }
    return columns(points, std::ssize(self->joint_names()));
  });
}

void bind_shapes(py::module_& m) {
  define(m, "make_mesh(vertices, triangles)",
         [](const Points& vertices, const Points& triangles) { return Mesh(vertices, as_triangles(triangles)); });
  define(m, "mesh_vertices(mesh)", [](const Mesh& mesh) { return mesh.vertices(); });
  define(m, "mesh_triangles(mesh)", [](const Mesh& mesh) {
    Array indices{{std::ssize(mesh.triangles()), 3}, {}};
    for (const Mesh::Triangle& one : mesh.triangles())
      indices.values.insert(indices.values.end(), one.begin(), one.end());
    return indices;
  });
  define(m, "make_cloud(points, radius, sides)",
         [](Points points, double radius, std::optional<std::vector<double>> sides) {
           return sides ? PointCloud(std::move(points), std::move(*sides), radius)
                        : PointCloud(std::move(points), radius);
         });
  define(m, "cloud_points(cloud)", [](const PointCloud& cloud) { return cloud.points(); });
  define(m, "cloud_radius(cloud)", [](const PointCloud& cloud) { return cloud.radius(); });
  define(m, "cloud_sides(cloud)", [](const PointCloud& cloud) {
    return Array{{std::ssize(cloud.sides())}, cloud.sides()};
  });

  // Each of these also returns its warnings.
  define(m, "load_mesh(file, scale)", [](const Path& file, const Eigen::Vector3d& scale) {
    const Unlocked unlocked;
    Names warnings;
    const Mesh mesh = load_mesh(file, scale, &warnings);
    return std::pair(mesh, warnings);
  });
  define(m, "load_point_cloud(file, radius, scale)", [](const Path& file, std::optional<double> radius, double scale) {
    const Unlocked unlocked;
    Names warnings;
    const PointCloud cloud = load_point_cloud(file, {radius, scale}, &warnings);
    return std::pair(cloud, warnings);
  });
  define(m, "load_world(file, options)", [](const Path& file, const LoadOptions& options) {
    const Unlocked unlocked;
    std::pair<std::vector<Obstacle>, Names> loaded;
    for (const WorldShape& one : load_world(file, options, &loaded.second))
      loaded.first.push_back({one.name, one.shape, one.X_FS});
    return loaded;
  });
}

void bind_worlds(py::module_& m) {
  define(m, "make_world(obstacles)", [](std::vector<Obstacle> obstacles) {
    const Unlocked unlocked;
    return World(std::move(obstacles));
  });
  define(m, "world_after(world, seconds)", [](const SharedWorld& self, double time) { return self->after(time); });
  define(m, "world_at(world, time)", [](const SharedWorld& self, double time) { return self->at(time); });
  define(m, "world_copy(world)", [](const SharedWorld& self) { return *self; });
  define(m, "world_add(world, obstacle)", [](const SharedWorld& self, const Obstacle& one) { self->add(one); });
  define(m, "world_attach(world, body)", [](const SharedWorld& self, const AttachedBody& one) { self->attach(one); });
  define(m, "world_move(world, name, pose)",
         [](const SharedWorld& self, const std::string& name, const Pose& X_WB) { self->move(name, X_WB); });
  define(m, "world_remove(world, name)", [](const SharedWorld& self, const std::string& name) { self->remove(name); });
  define(m, "world_allow_collision(world, first, second)",
         [](const SharedWorld& self, const std::string& first, const std::string& second) {
           self->allow_collision(first, second);
         });
  define(m, "world_set_margin(world, margin)",
         [](const SharedWorld& self, double margin) { self->set_margin(margin); });
  define(m, "world_margin(world)", [](const SharedWorld& self) { return self->margin(); });
  define(m, "world_set_body_margin(world, name, margin)",
         [](const SharedWorld& self, const std::string& name, double margin) { self->set_margin(name, margin); });
  define(m, "world_set_pair_margin(world, first, second, margin)",
         [](const SharedWorld& self, const std::string& first, const std::string& second, double margin) {
           self->set_margin(first, second, margin);
         });
  define(m, "world_margins(world)", [](const SharedWorld& self) { return self->margins(); });
  define(m, "world_set_self_margin(world, margin)",
         [](const SharedWorld& self, double margin) { self->set_self_margin(margin); });
  define(m, "world_self_margin(world)", [](const SharedWorld& self) { return self->self_margin(); });
  define(m, "world_set_zone(world, zone)",
         [](const SharedWorld& self, const std::optional<Zone>& zone) { self->set_zone(zone); });
  define(m, "world_zone(world)", [](const SharedWorld& self) { return self->zone(); });
  define(m, "world_obstacles(world)", [](const SharedWorld& self) { return self->obstacles(); });
  define(m, "world_attached(world)", [](const SharedWorld& self) { return self->attached(); });
  define(m, "world_allowed_collisions(world)", [](const SharedWorld& self) { return self->allowed_collisions(); });
}

void bind_collisions(py::module_& m) {
  define(m, "make_model(group)", [](const JointGroup& group) {
    const Unlocked unlocked;
    return CollisionModel(group);
  });
  define(m, "model_group(model)", [](const CollisionModel& model) { return model.group(); });
  define(m, "model_disabled_pairs(model)", [](const CollisionModel& model) { return model.disabled_pairs(); });
  define(m, "model_warnings(model)", [](const CollisionModel& model) { return model.warnings(); });

  define(m, "make_checker(model, world)", [](const CollisionModel& model, const World& world) {
    const Unlocked unlocked;
    return CollisionChecker(model, world);
  });
  define(m, "is_free(checker, q)",
         [](const CollisionChecker& self, const Config& q) { return self.is_free(q, workspace()); });
  define(m, "contacts(checker, q)",
         [](const CollisionChecker& self, const Config& q) { return self.contacts(q, workspace()); });
  define(m, "clearance(checker, q)",
         [](const CollisionChecker& self, const Config& q) { return self.clearance(q, workspace()); });
  define(m, "trajectory_clearance(checker, trajectory)",
         [](const CollisionChecker& self, const SharedTrajectory& curve) {
           const Unlocked unlocked;
           return self.clearance(*curve, workspace());
         });
  define(m, "obstacle_clearance(checker, q)",
         [](const CollisionChecker& self, const Config& q) { return self.obstacle_clearance(q, workspace()); });
  define(m, "trajectory_obstacle_clearance(checker, trajectory)",
         [](const CollisionChecker& self, const SharedTrajectory& curve) {
           const Unlocked unlocked;
           return self.obstacle_clearance(*curve, workspace());
         });
  define(m, "self_clearance(checker, q)",
         [](const CollisionChecker& self, const Config& q) { return self.self_clearance(q, workspace()); });
  define(m, "trajectory_self_clearance(checker, trajectory)",
         [](const CollisionChecker& self, const SharedTrajectory& curve) {
           const Unlocked unlocked;
           return self.self_clearance(*curve, workspace());
         });
  define(m, "first_contact(checker, start, end)",
         [](const CollisionChecker& self, const Config& start, const Config& end) {
           const Unlocked unlocked;
           return self.first_contact(start, end, workspace());
         });
  define(m, "trajectory_first_contact(checker, trajectory)",
         [](const CollisionChecker& self, const SharedTrajectory& curve) {
           const Unlocked unlocked;
           return self.first_contact(*curve, workspace());
         });
  define(m, "without_robot(checker, cloud, pose, q, padding)",
         [](const CollisionChecker& self, const PointCloud& cloud, const Pose& X_WC, const Config& q, double padding) {
           const Unlocked unlocked;
           return self.without_robot(cloud, X_WC, q, padding);
         });
}

/// From a file's name, or a view of rows of 16-bit or single-precision numbers.
DepthImage read_depth_image(py::handle value, std::optional<double> scale) {
  if (!PyMemoryView_Check(value.ptr())) {
    const Path file = read_file_name(value, "image");
    const Unlocked unlocked;
    return load_depth_image(file, scale);
  }
  const Py_buffer& view = *PyMemoryView_GET_BUFFER(value.ptr());
  const std::string_view format = view.format;
  if (view.ndim != 2 || PyBuffer_IsContiguous(&view, 'C') == 0 || (format != "H" && format != "f"))
    wrong_type(value, "image", "rows of uint16 or float32");
  const std::size_t height = view.shape[0];
  const std::size_t width = view.shape[1];
  if (format == "f") return {width, height, std::span(static_cast<const float*>(view.buf), width * height), scale};
  return {width, height, std::span(static_cast<const std::uint16_t*>(view.buf), width * height), scale};
}

void bind_sensing(py::module_& m) {
  define(m, "add_depth_image(world, name, image, scale, camera, model, q, radius, remove_robot, remove_bodies, unseen)",
         [](const SharedWorld& world, const std::string& name, py::handle pixels, std::optional<double> scale,
            const DepthCamera& camera, const CollisionModel& model, const Config& q, double radius,
            std::optional<double> padding, const BodyPaddings& bodies, const std::optional<UnseenSpace>& unseen) {
           const DepthImage image = read_depth_image(pixels, scale);
           World copy = *world;
           const std::size_t before = copy.obstacles().size();
           DepthCounts counts;
           {
             const Unlocked unlocked;
             counts = add_depth_image(copy, name, image, camera, model, q, {radius, padding, bodies, unseen});
           }
           for (const Obstacle& part : std::span(copy.obstacles()).subspan(before)) world->add(part);
           return counts;
         });
  define(m, "without_bodies(cloud, pose, world, bodies)",
         [](const PointCloud& cloud, const Pose& X_WC, const World& world, const BodyPaddings& bodies) {
           const Unlocked unlocked;
           return without_bodies(cloud, X_WC, world, bodies);
         });
}
}  // namespace

void bind_model(py::module_& module) {
  bind_robots(module);
  bind_kinematics(module);
  bind_trajectories(module);
  bind_shapes(module);
  bind_worlds(module);
  bind_collisions(module);
  bind_sensing(module);
}
}  // namespace clearway::python
