#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "clearway/scenes/scene_runner.hpp"
#include "scenes/src/sensed_obstacles.hpp"
#include "tests/support/data.hpp"
#include "tests/support/reference_scene.hpp"
#include "tests/support/world_at.hpp"

namespace clearway::test {
namespace {
std::vector<std::string> example_names() {
  std::vector<std::string> names;
  for (const auto& file : std::filesystem::directory_iterator(source_dir() / "scenes/examples")) {
    if (file.path().extension() != ".json") continue;
    // Those with a task are played back with the tests of tasks, and those with arms in tests/python/test_arms.py.
    const Scene scene = read_scene(file.path());
    if (scene.task.empty() && scene.arms.empty()) names.push_back(file.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

class Example : public testing::TestWithParam<std::string> {};

TEST_P(Example, IsPlannedWithNoWarningAndIsFreeByBruteForce) {
  Scene scene = read_scene(source_dir() / "scenes/examples" / (GetParam() + ".json"));
  scene.plan_options.timeout = 120;  // The seed decides the outcome, however busy the machine is.
  const SceneRunner runner;
  const ScenePlanResult result = runner.plan(scene);
  ASSERT_TRUE(result) << result.message;
  const Trajectory& trajectory = result.trajectory.value();
  const SceneCheckResult check = runner.check(scene, trajectory);
  EXPECT_TRUE(check) << check.message;

  const JointGroup group(load_robot(scene.model, scene.load_options), result.joint_names);
  std::vector<std::string> removed;
  World world(
      detail::obstacles_without_robot(scene, CollisionModel(group), trajectory.points().front().positions, removed));
  EXPECT_EQ(result.warnings, removed) << "an example may only say what remove_robot took out";
  for (const AttachedBody& body : scene.attached) world.attach(body);
  for (const auto& [first, second] : scene.allowed_collisions) world.allow_collision(first, second);
  world.set_margin(scene.margin);
  const bool moves = std::ranges::any_of(world.obstacles(), &Obstacle::changes);
  auto reference = std::make_unique<ReferenceScene>(group, world_at(world, 0));
  const Config& start = trajectory.points().front().positions;
  const Config& end = trajectory.points().back().positions;
  bool straight_line_collides = false;
  for (int i = 0; i <= 500; ++i) {
    const double share = i / 500.0;
    if (moves) reference = std::make_unique<ReferenceScene>(group, world_at(world, share * trajectory.duration()));
    ASSERT_FALSE(reference->collides(trajectory.sample(share * trajectory.duration()).positions)) << "at " << share;
    straight_line_collides = straight_line_collides || reference->collides(start + share * (end - start));
  }
  EXPECT_TRUE(straight_line_collides || result.follow_times) << "an example should need a planner";
}

INSTANTIATE_TEST_SUITE_P(Scenes, Example, testing::ValuesIn(example_names()), [](auto one) {
  std::ranges::replace(one.param, '-', '_');
  return one.param;
});

TEST(Doorway, TurnsTheCartTheShortWayToItsGoal) {
  Scene scene = read_scene(source_dir() / "scenes/examples/doorway.json");
  scene.plan_options.timeout = 120;
  for (const std::uint64_t seed : {2, 5}) {
    scene.plan_options.seed = seed;
    const std::vector<TrajectoryPoint> points = SceneRunner().plan(scene).trajectory.value().points();
    double turned = 0;
    for (std::size_t i = 1; i < points.size(); ++i)
      turned += std::abs(points[i].positions[2] - points[i - 1].positions[2]);
    EXPECT_LT(turned, 4.5) << seed;
  }
}

Scene weld() {
  Scene scene = read_scene(source_dir() / "scenes/examples/weld.json");
  scene.plan_options.timeout = 120;
  return scene;
}

/// From a point in the part's frame to the seam: a half circle about z, and three sides of a rectangle behind it.
double distance_to_seam(const Eigen::Vector3d& p_PT) {
  const double beyond_back = -0.12 - p_PT.x();
  const double beyond_side = std::abs(p_PT.y()) - 0.1;
  const double across = p_PT.x() > 0 ? p_PT.head<2>().norm() - 0.1 : std::max(beyond_back, beyond_side);
  return std::hypot(across, p_PT.z() - 0.012);
}

TEST(WeldExample, GoesOnceRoundTheSeamAtItsSpeed) {
  const Scene scene = weld();
  const ScenePlanResult result = SceneRunner().plan(scene);
  ASSERT_TRUE(result) << result.message;
  const JointGroup group(load_robot(scene.model, scene.load_options), result.joint_names);
  const ReferenceScene reference(group, World());
  const std::size_t platter = group.robot().link_index("platter");
  const std::size_t tip = group.robot().link_index("wire_tip");
  // Frames: P the part, which is the platter's too, and T the tip of the wire.
  const auto tip_at = [&](double time) -> Eigen::Vector3d {
    const std::vector<Pose> X_WL = reference.link_poses(result.trajectory.value().sample(time).positions);
    return (X_WL[platter].inverse() * X_WL[tip]).translation();
  };
  const auto [begin, end] = result.follow_times.value();
  const int steps = 2'000;
  const double step = (end - begin) / steps;
  double turned = 0;
  for (int i = 0; i < steps; ++i) {
    const double time = begin + i * step;
    const Eigen::Vector3d p_PT = tip_at(time);
    const Eigen::Vector3d p_PT_next = tip_at(time + step);
    // The straight cut across a right angle passes half the blend from each side.
    const bool in_blend = std::hypot(p_PT.x() + 0.12, std::abs(p_PT.y()) - 0.1) < 0.005;
    ASSERT_LE(distance_to_seam(p_PT), in_blend ? 3e-3 : 5e-4) << "at " << time;
    const double speed = (p_PT_next - p_PT).norm() / step;
    const bool in_ramp = time < begin + 1 || time + step > end - 1;
    ASSERT_LE(speed, 0.04 + 1e-6) << "at " << time;
    ASSERT_GE(speed, in_ramp ? 0 : 0.03 - 1e-4) << "at " << time;  // A chord is a little shorter than its arc.
    turned += std::atan2(p_PT.cross(p_PT_next).z(), p_PT.head<2>().dot(p_PT_next.head<2>()));
  }
  EXPECT_NEAR(turned, 2 * std::numbers::pi, 0.01);
}

TEST(WeldExample, CannotBeFinishedWithTheTurntableStill) {
  Scene scene = weld();
  scene.group = std::string("arm");
  const ScenePlanResult result = SceneRunner().plan(scene);
  EXPECT_EQ(result.status, Status::kPathNotFollowed) << result.message;
}

TEST(ExampleArm, IsFreeOfItselfInEveryNamedState) {
  const std::filesystem::path folder = source_dir() / "scenes/examples/wren";
  const JointGroup all(load_robot(folder / "wren.urdf", {.srdf = folder / "wren.srdf"}));
  const ReferenceScene reference(all, World());
  ASSERT_THAT(all.robot().description().states, testing::Not(testing::IsEmpty()));
  for (const NamedState& state : all.robot().description().states) {
    EXPECT_FALSE(reference.collides(all.config(state.values, Config::Zero(all.size())))) << state.name;
  }
}
}  // namespace
}  // namespace clearway::test
