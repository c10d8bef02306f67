// Robots as their makers ship them: packages, MoveIt's files, mobile bases and missing meshes.
#include <gtest/gtest.h>

#include <cstdlib>

#include "clearway/kinematics/forward.hpp"
#include "clearway/planning/planner.hpp"
#include "clearway/scenes/scene_runner.hpp"
#include "tests/support/data.hpp"
#include "tests/support/input_error.hpp"

namespace clearway::test {
namespace {
namespace fs = std::filesystem;

constexpr const char* kTriangle = "v 0 0 0\nv 0.1 0 0\nv 0 0.1 0\nf 1 2 3\n";

/// "base" carries "body", which has this geometry, on the joint "j".
std::string urdf(const std::string& type, const std::string& inside_joint,
                 const std::string& geometry = R"(<sphere radius="0.1"/>)") {
  return R"(<robot name="r"><link name="base"/><link name="body"><collision><geometry>)" + geometry +
         R"(</geometry></collision></link><joint name="j" type=")" + type +
         R"("><parent link="base"/><child link="body"/>)" + inside_joint + "</joint></robot>";
}
std::string arm(const std::string& geometry = R"(<sphere radius="0.1"/>)") {
  return urdf("revolute", R"(<limit lower="-2" upper="2" velocity="3" effort="5"/>)", geometry);
}

class Shipped : public testing::Test {
 protected:
  fs::path write(const std::string& name, const std::string& text) {
    fs::create_directories((folder_.path() / name).parent_path());
    return folder_.write(name, text);
  }
  fs::path package(const std::string& place, const std::string& name) {
    write(place + "/part.obj", kTriangle);
    return write(place + "/package.xml", "<package><name>" + name + "</name></package>").parent_path();
  }
  ScenePlanResult plan(const std::string& scene) { return SceneRunner().plan(parse_scene(scene, folder_.path())); }

  TempDir folder_;
};

/// Sets an environment variable for a while.
class Variable {
 public:
  Variable(const char* name, const std::string& value) : name_(name) { setenv(name, value.c_str(), 1); }
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;
  ~Variable() { unsetenv(name_); }

 private:
  const char* name_;
};

TEST_F(Shipped, APackageIsFoundInEachPlaceInTurnAndAMissListsThem) {
  const fs::path model = write("a/b/ws/src/mine/urdf/r.urdf", arm(R"(<mesh filename="package://parts/part.obj"/>)"));
  package("a/b/ws/src/mine", "mine");
  const auto found = [&](const LoadOptions& options = {}) {
    return fs::canonical(load_robot(model, options).links()[1].collisions[0].file.value().path.parent_path());
  };
  const Variable ament("AMENT_PREFIX_PATH", (folder_.path() / "install").string());
  const Variable ros("ROS_PACKAGE_PATH", ":" + (folder_.path() / "ros").string());
  EXPECT_THAT(input_error_of(found), mentions("'parts'", "ws/src/parts", "ros/parts", "install/share/parts"));

  const fs::path installed = package("install/share/parts", "parts");
  EXPECT_EQ(found(), fs::canonical(installed));
  const fs::path on_path = package("ros/vendor/renamed", "parts");
  EXPECT_EQ(found(), fs::canonical(on_path));
  const fs::path neighbour = package("a/b/ws/src/vendor/parts-main", "parts");
  EXPECT_EQ(found(), fs::canonical(neighbour));
  const fs::path searched = package("extra/deep/parts", "parts");
  EXPECT_EQ(found({.package_path = {folder_.path() / "extra"}}), fs::canonical(searched));
  EXPECT_EQ(found({.packages = {{"parts", installed}}, .package_path = {folder_.path() / "extra"}}),
            fs::canonical(installed));
}

TEST_F(Shipped, JointLimitsCountUnlessTheirFlagIsFalse) {
  const fs::path model = write("r.urdf", arm());
  const auto joint_with = [&](const std::string& yaml) {
    return load_robot(model, {.joint_limits = write("limits.yaml", yaml)}).joints()[0];
  };
  const Joint set = joint_with(
      "usual: &usual {has_jerk_limits: true, max_jerk: 70}\njoint_limits:\n  j:\n    <<: *usual\n"
      "    has_velocity_limits: true\n    max_velocity: !degrees 90\n    max_acceleration: 9\n    min_position: -1\n");
  EXPECT_DOUBLE_EQ(set.velocity.value(), M_PI / 2);
  EXPECT_EQ(set.acceleration, 9);
  EXPECT_EQ(set.jerk, 70);
  EXPECT_EQ(std::pair(set.lower, set.upper), std::pair(-1.0, 2.0));
  EXPECT_EQ(joint_with("joint_limits: {j: {has_velocity_limits: false, max_velocity: 1}}").velocity, 3);
  EXPECT_EQ(
      joint_with("/**: {ros__parameters: {joint_limits: {j: {has_velocity_limits: true, max_velocity: 1}}}}").velocity,
      1);

  const auto error = [&](const std::string& yaml) { return input_error_of([&] { return joint_with(yaml); }); };
  EXPECT_THAT(error("joint_limits:\n  j:\n    has_velocity_limits: true\n    max_velocity: 1,5\n"),
              mentions("limits.yaml:4", "1,5"));
  EXPECT_THAT(error("joint_limits:\n  j: {has_jerk_limits: true, max_jerk: 0}\n"), mentions("limits.yaml:2", "'j'"));
  EXPECT_THAT(error("joint_limits:\n  j: {}\n  j: {}\n"), mentions("limits.yaml:3", "repeated"));
  EXPECT_THAT(error("joint_limits:\n  j:\n\thas_jerk_limits: true\n"), mentions("line 3", "tab"));
  EXPECT_THAT(error("joint_limits:\n  j:\n    max_jerk:\u00A01\n    max_effort: 2\n"), mentions("line 3", "U+00A0"));
  EXPECT_THAT(error("limits: 3\n"), mentions("'joint_limits'"));
  EXPECT_THAT(error("joint_limits: [\n"), mentions("limits.yaml", "YAML"));
}

TEST_F(Shipped, AMissingCollisionMeshBlocksPlanningUnlessItsLinkIsWaived) {
  write("r.urdf", arm(R"(<mesh filename="lost.stl"/>)"));
  const auto waiving = [&](const std::string& links) {
    return plan(R"({"robot": {"model": "r.urdf", "waived_links": )" + links +
                R"(}, "start": {"j": 0}, "goal": {"joints": {"j": 1}}})");
  };
  EXPECT_THAT(input_error_of([&] { return waiving(R"(["base"])"); }), mentions("lost.stl", "'body'", "waived_links"));
  EXPECT_THAT(input_error_of([&] { return waiving(R"(["bodi"])"); }), mentions("'bodi'", "'body'"));
  const ScenePlanResult result = waiving(R"(["body"])");
  EXPECT_TRUE(result) << result.message;
  EXPECT_THAT(result.warnings, testing::Contains(mentions("lost.stl", "not checked")));
}

TEST_F(Shipped, FreeJointsMoveAsTheirPartsSay) {
  const auto pose_at = [&](const std::string& text, const JointValues& values) {
    const JointGroup group(load_robot(write("r.urdf", text)));
    return link_pose(group, "body", group.config(values));
  };
  const Pose planar = pose_at(urdf("planar", R"(<origin xyz="0 0 1"/>)"), {{"j/x", 1}, {"j/y", 2}, {"j/theta", 0.3}});
  EXPECT_TRUE(planar.isApprox(make_pose({1, 2, 1}, {0, 0, 0.3})));
  const Pose upright = pose_at(urdf("planar", R"(<axis xyz="1 0 0"/>)"), {{"j/x", 1}, {"j/y", 2}, {"j/theta", 0.3}});
  EXPECT_TRUE(upright.isApprox(make_pose({0, 1, 2}, {0.3, 0, 0})));
  const Pose floating = pose_at(
      urdf("floating", ""), {{"j/x", 1}, {"j/y", 2}, {"j/z", 3}, {"j/roll", 0.1}, {"j/pitch", 0.2}, {"j/yaw", 0.3}});
  EXPECT_TRUE(floating.isApprox(make_pose({1, 2, 3}, {0.1, 0.2, 0.3})));
}

TEST_F(Shipped, AFloatingBodyTravelsOnlyWithinItsBounds) {
  write("r.urdf", urdf("floating", ""));
  const auto over_a_wall = [&](const std::string& bounds) {
    return plan(R"({"robot": {"model": "r.urdf", "bounds": )" + bounds + R"(}, "planner": {"timeout": 0.5},
      "obstacles": [{"name": "wall", "box": {"size": [0.01, 9, 1]}, "pose": {"xyz": [1, 0, 0]}}],
      "start": {"j/x": 0, "j/y": 0, "j/z": 0, "j/yaw": 0, "j/pitch": 0, "j/roll": 0}, "goal": {"joints": {"j/x": 2}}})");
  };
  const ScenePlanResult locked = over_a_wall("{}");
  EXPECT_EQ(locked.status, Status::kGoalOutOfLimits);
  EXPECT_THAT(locked.warnings, testing::Contains(mentions("'j'", "bounds")));
  EXPECT_EQ(over_a_wall(R"({"j/x": [0, 2], "j/z": [0, 0.59]})").status, Status::kTimeout);
  const ScenePlanResult result = over_a_wall(R"({"j/x": [0, 2], "j/z": [0, 0.8]})");
  ASSERT_TRUE(result) << result.message;
  for (int i = 0; i <= 2000; ++i) {
    const Config q = result.trajectory.value().sample(result.stats.duration * i / 2000).positions;
    ASSERT_GT(std::hypot(std::max(std::abs(q[0] - 1) - 0.005, 0.0), std::max(q[2] - 0.5, 0.0)), 0.1);
    ASSERT_LE(q[2], 0.8 + 1e-9);
  }
  EXPECT_THAT(input_error_of([&] { return over_a_wall(R"({"j/w": [0, 2]})"); }), mentions("bounds", "'j/w'"));
}

TEST_F(Shipped, AVirtualJointIsFixedUntilItHasBounds) {
  const fs::path model = write("r.urdf", arm());
  const fs::path srdf = write("r.srdf", R"(<robot name="r">
    <virtual_joint name="v" type="floating" parent_frame="map" child_link="base"/>
    <group name="all"><link name="base"/><joint name="j"/></group>
    <group_state name="s" group="all"><joint name="v" value="1 2 3 0.5 0.5 -0.5 0.5"/><joint name="j" value="0"/></group_state>
  </robot>)");
  EXPECT_EQ(JointGroup(load_robot(model, {.srdf = srdf}), "all").size(), 1);
  const JointGroup group(load_robot(model, {.srdf = srdf, .bounds = {{"v/x", {-1, 1}}}}), "all");
  ASSERT_EQ(group.size(), 7);
  EXPECT_EQ(group.robot().links()[0].name, "map");
  const Pose X_WB = link_pose(group, "base", group.config(group.state("s")));
  EXPECT_TRUE(X_WB.isApprox(Pose(Eigen::Translation3d(1, 2, 3) * Eigen::Quaterniond(0.5, 0.5, 0.5, -0.5))));
}

TEST_F(Shipped, ASceneTakesXacroArgumentsAndAWorldFile) {
  write("r.urdf.xacro", R"xml(<robot name="r" xmlns:xacro="http://www.ros.org/wiki/xacro">
    <xacro:arg name="radius" default="0.1"/><xacro:arg name="solid" default="true"/><link name="base"/>
    <link name="body"><xacro:if value="$(arg solid)"><collision><geometry><sphere radius="$(arg radius)"/></geometry></collision></xacro:if></link>
    <joint name="j" type="continuous"><parent link="base"/><child link="body"/></joint></robot>)xml");
  write("room.sdf",
        R"(<sdf version="1.7"><world name="w"><model name="crate"><static>true</static><pose>1 0 0 0 0 0</pose>
    <link name="l"><collision name="c"><geometry><box><size>1 1 1</size></box></geometry></collision></link></model></world></sdf>)");
  const auto with = [&](const std::string& args, const std::string& allowed = "[]") {
    return plan(R"({"robot": {"model": "r.urdf.xacro", "args": )" + args + R"(}, "allowed_collisions": )" + allowed +
                R"(,
      "obstacles": [{"name": "room", "world": {"file": "room.sdf"}, "pose": {"xyz": [0.5, 0, 0]}}],
      "start": {"j": 0}, "goal": {"joints": {"j": 1}}})");
  };
  EXPECT_TRUE(with(R"({"radius": "0.99"})"));
  using testing::Contains;
  EXPECT_THAT(with(R"({"raduis": 2})").warnings, Contains(mentions("'raduis'", "did you mean 'radius'")));
  EXPECT_THAT(with(R"({"radius": 2, "solid": false})").warnings, testing::Not(Contains(mentions("argument"))));
  EXPECT_THAT(with(R"({"radius": 1.01})").message, mentions("'body'", "'room/crate'", "10 mm"));
  EXPECT_TRUE(with(R"({"radius": 2, "solid": false})"));
  EXPECT_TRUE(with(R"({"radius": 2})", R"([["body", "room"]])"));
  EXPECT_TRUE(with(R"({"radius": 2})", R"([["room/crate", "body"]])"));
}

TEST_F(Shipped, ARobotPastTheLimitsIsRefused) {
  const auto chain = [](int links) {
    RobotDescription robot{.links = {{.name = "0"}}};
    for (int i = 1; i < links; ++i) {
      robot.links.push_back({.name = std::to_string(i)});
      robot.joints.push_back(
          {robot.links.back().name, JointType::kContinuous, std::to_string(i - 1), std::to_string(i)});
    }
    return Robot(std::move(robot));
  };
  EXPECT_THAT(input_error_of([&] { return chain(10'001); }), mentions("limit", "10000"));
  EXPECT_THAT(input_error_of([&] { return Planner(JointGroup(chain(258))); }), mentions("257", "256"));
}
}  // namespace
}  // namespace clearway::test
