#pragma once
#include <initializer_list>

#include "clearway/parsing/load_robot.hpp"
#include "clearway/planning/planner.hpp"
#include "tests/support/data.hpp"
#include "tests/support/reference_scene.hpp"
#include "tests/support/robots.hpp"

// The robots and worlds that the planning tests share.
namespace clearway::test {
inline Config values(std::initializer_list<double> list) {
  return Eigen::Map<const Config>(list.begin(), static_cast<Eigen::Index>(list.size()));
}

/// With time enough that the seed decides the outcome, however busy the machine is.
inline PlanOptions seeded(std::uint64_t seed, const std::string& planner = PlanOptions().planner) {
  return {.planner = planner, .seed = seed, .timeout = 20};
}

/// A gantry whose "tool" is a ball of radius 0.05. Its joint values are that ball's x and y.
inline RobotDescription puck() {
  RobotDescription robot = gantry();
  robot.links.back().collisions.push_back({.shape = Sphere{0.05}});
  robot.disabled_pairs.emplace();
  return robot;
}

inline Planner planner_for(RobotDescription robot, const GroupOptions& options = {}) {
  // The reference needs a list, and a robot with no geometry has no pairs to work out.
  if (std::ranges::all_of(robot.links, [](const Link& link) { return link.collisions.empty(); }))
    robot.disabled_pairs.emplace();
  return Planner(JointGroup(Robot(std::move(robot)), options));
}

/// A "wall", 1 mm thick, that reaches `half_width` each way along the y axis. From 0.95 on, the puck cannot pass it.
inline World wall(double half_width) {
  World world;
  world.add({"wall", Box{{0.001, 2 * half_width, 1}}});
  return world;
}

/// A "post" of radius 0.1.
inline World post_at(double x, double y) {
  World world;
  world.add({"post", Sphere{0.1}, make_pose({x, y, 0})});
  return world;
}

/// The continuous joint "spin" swings a "boom", 1 m long, about z. At zero it lies along x.
inline RobotDescription boom() {
  RobotDescription robot = bare_base("boom");
  add_joint(robot, "spin", JointType::kContinuous, "base", "boom", Pose::Identity());
  robot.links.back().collisions.push_back({.shape = Box{{1, 0.04, 0.04}}, .X_LG = make_pose({0.5, 0, 0})});
  robot.disabled_pairs.emplace();
  return robot;
}

/// The same boom, turned through gears by the continuous joint "motor".
inline RobotDescription geared_boom(double multiplier) {
  RobotDescription robot = boom();
  robot.joints[0].mimic = Mimic{"motor", multiplier};
  add_joint(robot, "motor", JointType::kContinuous, "base", "rotor", Pose::Identity());
  return robot;
}

/// A post that the boom meets at this angle.
inline World post_at_angle(double angle) { return post_at(0.8 * std::cos(angle), 0.8 * std::sin(angle)); }

/// The six joints of the examples' arm.
inline const Planner& wren() {
  static const Planner planner = [] {
    const std::filesystem::path folder = source_dir() / "scenes/examples/wren";
    return Planner(JointGroup(load_robot(folder / "wren.urdf", {.srdf = folder / "wren.srdf"}), "arm",
                              {.acceleration = 10.0, .jerk = 300.0}));
  }();
  return planner;
}

/// The pillar stands between `left_of_pillar()` and `right_of_pillar()`.
inline World table_and_pillar() {
  World world;
  world.add({"table", Box{{1.4, 1.6, 0.04}}, make_pose({0.4, 0, -0.02})});
  world.add({"pillar", Cylinder{.radius = 0.06, .length = 1.1}, make_pose({0.52, 0, 0.55})});
  return world;
}
inline Config left_of_pillar() { return values({0.8, 0.5, 1.45, 0, 1.19, 0}); }
inline Config right_of_pillar() { return values({-1.1, 0.5, 1.45, 0, 1.19, 0}); }

inline Config random_free_config(const JointGroup& group, const ReferenceScene& reference, detail::Random& random) {
  Config q = random_config(group, random);
  while (reference.collides(q)) q = random_config(group, random);
  return q;
}
}  // namespace clearway::test
