#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "clearway/scenes/scene_runner.hpp"
#include "scenes/src/sensed_obstacles.hpp"
#include "tests/support/data.hpp"
#include "tests/support/reference_scene.hpp"

namespace clearway::test {
namespace {
std::vector<std::string> example_names() {
  std::vector<std::string> names;
  for (const auto& file : std::filesystem::directory_iterator(source_dir() / "scenes/examples")) {
    // Those with a task are played back with the tests of tasks.
    if (file.path().extension() == ".json" && read_scene(file.path()).task.empty()) names.push_back(file.path().stem());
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
  const ReferenceScene reference(group, world);
  const Config& start = trajectory.points().front().positions;
  const Config& end = trajectory.points().back().positions;
  bool straight_line_collides = false;
  for (int i = 0; i <= 500; ++i) {
    const double share = i / 500.0;
    ASSERT_FALSE(reference.collides(trajectory.sample(share * trajectory.duration()).positions)) << "at " << share;
    straight_line_collides = straight_line_collides || reference.collides(start + share * (end - start));
  }
  EXPECT_TRUE(straight_line_collides) << "an example should need a planner";
}

INSTANTIATE_TEST_SUITE_P(Scenes, Example, testing::ValuesIn(example_names()), [](auto one) {
  std::ranges::replace(one.param, '-', '_');
  return one.param;
});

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
