// Vendors' own packages, planned for unedited. .ci/judge_scenes.py shows the same scenes to an outside judge.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "clearway/parsing/internal/read_file.hpp"
#include "clearway/scenes/scene_runner.hpp"
#include "tests/support/data.hpp"
#include "tests/support/reference_scene.hpp"

namespace clearway::test {
namespace {
class Vendor : public testing::TestWithParam<std::string> {};

TEST_P(Vendor, GoesRoundAnObstacleStraightFromXacro) {
  const auto data = shared_data();
  if (!data) GTEST_SKIP() << "the robots are absent; set CLEARWAY_DATA";
  const std::string text = detail::read_text_file(source_dir() / "tests/shipped" / (GetParam() + ".json"));
  Scene scene = parse_scene(text, *data / "xacro");
  scene.plan_options.timeout = 120;  // The seed decides the outcome, however busy the machine is.
  const ScenePlanResult result = SceneRunner().plan(scene);
  ASSERT_TRUE(result) << result.message;
  EXPECT_THAT(result.warnings, testing::IsEmpty());

  RobotDescription robot = load_robot(scene.model, scene.load_options).description();
  if (!robot.disabled_pairs) {
    robot.disabled_pairs.emplace();
    for (const Joint& joint : robot.joints) robot.disabled_pairs->emplace_back(joint.parent, joint.child);
  }
  World world;
  for (const Obstacle& obstacle : scene.obstacles) world.add(obstacle);
  const ReferenceScene reference(JointGroup(Robot(std::move(robot)), result.joint_names), world);
  const Trajectory& trajectory = result.trajectory.value();
  for (int i = 0; i <= 200; ++i) {
    ASSERT_FALSE(reference.collides(trajectory.sample(trajectory.duration() * i / 200).positions)) << "at " << i;
  }
  const Config halfway = (trajectory.points().front().positions + trajectory.points().back().positions) / 2;
  EXPECT_TRUE(reference.collides(halfway)) << "the obstacle is not in the way";
}

INSTANTIATE_TEST_SUITE_P(Packages, Vendor, testing::Values("ur5e", "panda"), [](const auto& one) { return one.param; });
}  // namespace
}  // namespace clearway::test
