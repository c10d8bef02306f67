#include "tests/collision/fixtures.hpp"

#include <algorithm>
#include <numbers>

#include "clearway/scenes/scene.hpp"
#include "tests/support/data.hpp"
#include "tests/support/reference_shape.hpp"

namespace clearway::test {
namespace {
using Eigen::Vector3d;
using std::numbers::pi;

Mesh joined(const Mesh& a, const Mesh& b) {
  std::vector<Vector3d> vertices = a.vertices();
  std::vector<Mesh::Triangle> triangles = a.triangles();
  const auto offset = static_cast<std::uint32_t>(vertices.size());
  vertices.insert(vertices.end(), b.vertices().begin(), b.vertices().end());
  for (const auto& [i, j, k] : b.triangles()) triangles.push_back({i + offset, j + offset, k + offset});
  return {vertices, triangles};
}

Mesh without_last_face(const Mesh& box) {
  return {box.vertices(), {box.triangles().begin(), box.triangles().end() - 2}};
}

Mesh inside_out(const Mesh& mesh) {
  std::vector<Mesh::Triangle> triangles = mesh.triangles();
  for (Mesh::Triangle& triangle : triangles) std::swap(triangle[0], triangle[1]);
  return {mesh.vertices(), triangles};
}

/// The closed surface that a loop of (radius, height) points sweeps about z.
Mesh lathe(const std::vector<Eigen::Vector2d>& loop, std::uint32_t sides) {
  std::vector<Vector3d> vertices;
  std::vector<Mesh::Triangle> triangles;
  const auto index = [&](std::size_t point, std::uint32_t side) {
    return static_cast<std::uint32_t>(point % loop.size()) * sides + side % sides;
  };
  for (std::size_t i = 0; i < loop.size(); ++i) {
    for (std::uint32_t side = 0; side < sides; ++side) {
      const double angle = loop[i].x() == 0 ? 0 : 2 * pi * side / sides;
      vertices.emplace_back(loop[i].x() * std::cos(angle), loop[i].x() * std::sin(angle), loop[i].y());
      const std::array quad{index(i, side), index(i, side + 1), index(i + 1, side + 1), index(i + 1, side)};
      if (loop[i].x() != 0) triangles.push_back({quad[0], quad[1], quad[2]});
      if (loop[(i + 1) % loop.size()].x() != 0) triangles.push_back({quad[0], quad[2], quad[3]});
    }
  }
  return {vertices, triangles};
}

const Shape& random_shape(Random& random) {
  return shape_zoo()[random.below(static_cast<int>(shape_zoo().size()))].shape;
}

/// With the scene's own group, unless one is given.
Problem problem_of(const Scene& scene, std::optional<JointGroup> group = {}) {
  const auto& start = std::get<JointValues>(scene.start);
  if (!group) {
    group.emplace(load_robot(scene.model, scene.load_options), std::get<std::string>(scene.group),
                  GroupOptions{.held = start});
  }
  World world;
  for (const Obstacle& obstacle : scene.obstacles) world.add(obstacle);
  for (const AttachedBody& body : scene.attached) world.attach(body);
  world.set_margin(scene.margin);
  const auto* goal = std::get_if<JointValues>(&std::get<Goal>(scene.goal));
  return {scene.name, *group, world, group->config(start), group->config(goal != nullptr ? *goal : start)};
}
}  // namespace

const std::vector<NamedShape>& shape_zoo() {
  static const std::vector<NamedShape> zoo{
      {"box", Box{{0.1, 0.2, 0.3}}},
      {"thin_plate", Box{{0.3, 0.2, 1e-4}}},
      {"flat_box", Box{{0.2, 0, 0.1}}},
      {"sphere", Sphere{0.1}},
      {"point", Sphere{0}},
      {"cylinder", Cylinder{0.05, 0.2}},
      {"disc", Cylinder{0.1, 0}},
      {"needle", Cylinder{0, 0.3}},
      {"capsule", Capsule{0.05, 0.1}},
      {"convex_mesh", lathe({{0, -0.05}, {0.05, 0}, {0, 0.1}}, 4)},
      {"cup", lathe({{0, -0.1}, {0.15, -0.1}, {0.2, 0.1}, {0.19, 0.1}, {0.14, -0.09}, {0, -0.09}}, 8)},
      {"ring", lathe({{0.15, -0.025}, {0.2, 0}, {0.15, 0.025}}, 6)},
      {"nearly_convex_mesh", lathe({{0, -0.1}, {0.1, -0.1}, {0.0995, 0}, {0.1, 0.1}, {0, 0.098}}, 5)},
      {"open_box", without_last_face(box_mesh({0.3, 0.3, 0.3}))},
      {"triangle", Mesh({{-0.1, -0.1, 0}, {0.2, 0, 0}, {0, 0.15, 0}}, {{0, 1, 2}})},
      {"two_pieces", joined(box_mesh({0.02, 0.02, 0.02}, {0.15, 0, 0}), box_mesh({0.1, 0.1, 0.1}, {-0.1, 0, 0}))},
      {"open_and_closed",
       joined(without_last_face(box_mesh({0.1, 0.1, 0.1}, {0, 0.15, 0})), box_mesh({0.1, 0.1, 0.2}))},
      {"overlapping_pieces", joined(box_mesh({0.3, 0.1, 0.1}), box_mesh({0.2, 0.3, 0.2}))},
      {"nested", joined(box_mesh({0.4, 0.4, 0.4}), box_mesh({0.3, 0.3, 0.3}))},
      {"hollow_with_an_island", joined(joined(box_mesh({0.4, 0.4, 0.4}), inside_out(box_mesh({0.38, 0.38, 0.38}))),
                                       box_mesh({0.1, 0.1, 0.1}, {0.1, 0.1, 0.1}))},
      {"inside_out_cone", inside_out(lathe({{0, -0.1}, {0.25, -0.2}, {0, 0.25}}, 6))},
  };
  return zoo;
}

const Shape& zoo_shape(const std::string& name) {
  return shape_zoo().at(std::ranges::find(shape_zoo(), name, &NamedShape::name) - shape_zoo().begin()).shape;
}

RobotDescription bare_robot() {
  return {.name = "test", .links = {{.name = "base"}}, .disabled_pairs = std::vector<NamePair>()};
}

Joint& add_link(RobotDescription& robot, const std::string& name, const std::string& parent, JointType type,
                const Vector3d& axis, const Pose& X_PJ) {
  robot.links.push_back({.name = name});
  robot.joints.push_back({.name = name,
                          .type = type,
                          .parent = parent,
                          .child = name,
                          .X_PJ = X_PJ,
                          .axis = axis,
                          .lower = -3,
                          .upper = 3});
  return robot.joints.back();
}

void add_shape(RobotDescription& robot, const Shape& shape, const Pose& X_LG) {
  robot.links.back().collisions.push_back({.shape = shape, .X_LG = X_LG});
}

RobotDescription floating_robot() {
  RobotDescription robot = bare_robot();
  add_link(robot, "x", "base", JointType::kPrismatic, Vector3d::UnitX());
  add_link(robot, "y", "x", JointType::kPrismatic, Vector3d::UnitY());
  add_link(robot, "z", "y", JointType::kPrismatic, Vector3d::UnitZ());
  add_link(robot, "yaw", "z", JointType::kContinuous, Vector3d::UnitZ());
  add_link(robot, "pitch", "yaw", JointType::kContinuous, Vector3d::UnitY());
  add_link(robot, "body", "pitch", JointType::kContinuous, Vector3d::UnitX());
  return robot;
}

Config config_of(std::initializer_list<double> values) {
  return Eigen::Map<const Config>(values.begin(), std::ssize(values));
}

Vector3d random_vector(Random& random, double reach) {
  return {random.uniform(-reach, reach), random.uniform(-reach, reach), random.uniform(-reach, reach)};
}

Pose random_pose(Random& random, double reach) {
  const Vector3d xyz = random_vector(random, reach);
  return make_pose(xyz, random_vector(random, pi));
}

Config random_config(const JointGroup& group, Random& random) {
  Config q(group.size());
  for (Eigen::Index i = 0; i < q.size(); ++i) {
    const double upper = group.limits().upper[i];
    q[i] = std::isinf(upper) ? random.uniform(-pi, pi) : random.uniform(group.limits().lower[i], upper);
  }
  return q;
}

JointGroup random_robot(Random& random, const Pose& X_WR) {
  using enum JointType;
  RobotDescription robot = bare_robot();
  robot.X_WR = X_WR;
  add_shape(robot, random_shape(random));
  std::array types{kRevolute, kRevolute, kRevolute, kContinuous, kContinuous, kPrismatic, kPrismatic, kFixed};
  for (int i = 7; i > 0; --i) std::swap(types[i], types[random.below(i + 1)]);
  std::vector<std::string> planned;
  for (const JointType type : types) {
    const int count = static_cast<int>(robot.links.size());
    const std::string parent = robot.links[random.below(4) == 0 ? random.below(count) : count - 1].name;
    const std::string name = "link_" + std::to_string(count);
    const Vector3d axis =
        random.below(2) == 0 ? Vector3d::Unit(random.below(3)) : random_vector(random, 1).normalized();
    Pose X_PJ = random_pose(random, 1);
    X_PJ.translation() = 0.45 * X_PJ.translation().normalized();
    Joint& joint = add_link(robot, name, parent, type, axis, X_PJ);
    if (type != kFixed && planned.size() > 1 && random.below(4) == 0) {
      const double gain = type == kPrismatic ? 0.1 : 2.5;
      joint.mimic = {planned[random.below(2)], random.uniform(-gain, gain), random.uniform(-0.1, 0.1)};
      joint.lower = -10;
      joint.upper = 10;
    } else if (type != kFixed) {
      planned.push_back(name);
      if (type == kPrismatic) std::tie(joint.lower, joint.upper) = std::pair(-0.3, 0.4);
    }
    for (int shapes = 1 + random.below(4) / 3; shapes > 0; --shapes) {
      const Shape& shape = random_shape(random);
      add_shape(robot, shape, random_pose(random, 0.08));
    }
    robot.disabled_pairs->emplace_back(parent, name);
  }
  const auto held = planned.begin() + random.below(static_cast<int>(planned.size()));
  const GroupOptions options{.held = {{*held, 0.25}}};
  planned.erase(held);
  std::ranges::reverse(planned);  // A group's order need not be the model's.
  return {Robot(robot), planned, options};
}

World random_world(const JointGroup& group, Random& random, int obstacles, double reach) {
  World world;
  for (int i = 0; i < obstacles; ++i) {  // Each name has two parts.
    world.add({"obstacle_" + std::to_string(i / 2), random_shape(random),
               group.robot().description().X_WR * random_pose(random, reach)});
  }
  const Joint& last = group.robot().joints().back();
  world.attach({"part", random_shape(random), last.child, random_pose(random, 0.15), {last.parent}});
  world.allow_collision("obstacle_0", last.parent);
  return world;
}

std::vector<Problem> example_problems() {
  std::vector<Problem> problems;
  for (const char* name : {"pillar.json", "shelf.json", "bin.json", "carry.json"}) {
    const Scene scene = read_scene(source_dir() / "scenes/examples" / name);
    problems.push_back(problems.empty() ? problem_of(scene) : problem_of(scene, problems[0].group));
  }
  return problems;
}

std::vector<Problem> shared_problems(const std::string& robot) {
  std::vector<Problem> problems;
  const auto data = shared_data();
  if (!data) return problems;
  std::ifstream in(*data / "problems" / (robot + ".jsonl"));
  std::string line;
  for (int i = 0; std::getline(in, line); ++i) {
    if (i % 110 != 0) continue;
    const Scene scene = parse_scene(line, *data / "problems");
    problems.push_back(problems.empty() ? problem_of(scene) : problem_of(scene, problems[0].group));
  }
  return problems;
}
}  // namespace clearway::test
