// The tests in tests/python compare with MuJoCo itself. These run the same code under the sanitizers.
#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>

#include "clearway/core/error.hpp"
#include "clearway/parsing/load_world.hpp"

namespace clearway {
namespace {
using testing::HasSubstr;
using testing::ThrowsMessage;

std::filesystem::path write(const std::string& text) {
  const std::string name = testing::UnitTest::GetInstance()->current_test_info()->name();
  std::filesystem::path file = std::filesystem::current_path() / (name + ".xml");
  std::ofstream(file) << "<mujoco><compiler angle='radian'/>" << text << "</mujoco>";
  return file;
}

#ifdef CLEARWAY_HAS_MUJOCO
TEST(Mjcf, AParallelogramBecomesMimics) {
  const Robot robot = load_robot(write(R"(
    <asset><mesh name="tip" vertex="0 0 0  .01 0 0  0 .01 0  0 0 .01"/></asset>
    <default><joint axis="0 1 0"/><geom size=".005"/></default>
    <worldbody>
      <body name="crank"><joint name="crank" range="-.5 .5"/><geom/>
        <body name="bar" pos="0 0 .1"><joint name="bar"/><geom type="mesh" mesh="tip"/></body></body>
      <body name="rocker" pos=".05 0 0"><joint name="rocker"/><geom/></body>
    </worldbody>
    <equality><connect body1="rocker" body2="bar" anchor="0 0 .1"/></equality>
    <actuator><motor joint="crank" gear="3" ctrlrange="-2 2"/></actuator>)"));
  const auto joint = [&robot](const char* name) { return robot.joints()[robot.joint_index(name)]; };
  EXPECT_EQ(joint("crank").effort, 6);
  EXPECT_NEAR(joint("bar").mimic.value().multiplier, -1, 1e-6);
  EXPECT_NEAR(joint("rocker").mimic.value().multiplier, 1, 1e-6);
}

TEST(Mjcf, AWorldHasEachGeomThatCollides) {
  const std::vector<WorldShape> shapes = load_world(write(R"(
    <asset><hfield name="hill" nrow="2" ncol="3" size="1 1 .5 .1" elevation="0 1 0 0 0 0"/></asset>
    <worldbody>
      <geom name="hill" type="hfield" hfield="hill"/><geom name="sign" size="1" contype="0" conaffinity="0"/>
      <body name="crate" pos="1 2 3"><freejoint/><geom type="box" size=".1 .2 .3" pos="0 0 1"/></body>
    </worldbody>)"));
  ASSERT_EQ(shapes.size(), 2);
  EXPECT_EQ(shapes[0].name, "hill");
  EXPECT_EQ(shapes[1].name, "crate");
  EXPECT_EQ(std::get<Box>(shapes[1].shape).size, Eigen::Vector3d(0.2, 0.4, 0.6));
  EXPECT_EQ(shapes[1].X_FS.translation(), Eigen::Vector3d(1, 2, 4));
}

TEST(Mjcf, MujocosErrorIsAnInputError) {
  EXPECT_THAT([] { return load_robot(write("<worldbody><geom sise='1'/></worldbody>")); },
              ThrowsMessage<InputError>(HasSubstr("sise")));
}
#else
TEST(Mjcf, ABuildWithoutMujocoSaysWhatToInstall) {
  EXPECT_THAT([] { return load_robot(write("")); }, ThrowsMessage<InputError>(HasSubstr("-DCLEARWAY_MUJOCO=")));
}
#endif
}  // namespace
}  // namespace clearway
