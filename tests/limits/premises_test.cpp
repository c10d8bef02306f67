// No link is lost, nothing that matters is guessed, and a measured state is taken as it comes.
#include "tests/limits/rig.hpp"

namespace clearway::test {
namespace {
using testing::Contains;
using testing::SizeIs;

const std::string kSlide = jointed("x", "prismatic", "base", range("-1", "1"));
const std::string kMove = R"("group": ["x"], "goal": {"joints": {"x": 0.5}})";
const std::string kFromLeft = kMove + R"(, "start": {"x": -0.5})";
const std::string kPost =
    R"(, "obstacles": [{"name": "post", "sphere": {"radius": 0.01}, "pose": {"xyz": [0.5, 0, 0.3]}}])";

using LinkGeometry = Rig;

TEST_F(LinkGeometry, VisualsStandInForMissingCollisionsUnlessWaived) {
  folder.write("m.obj", "v 0 -1 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\n");
  for (const char* shape : {"<box size='1 1 1'/>", "<mesh filename='m.obj'/>"}) {
    (void)load(kSlide + jointed("cover", "fixed", "x_link", "", element("visual", shape)));
    EXPECT_EQ(plan(kFromLeft + kPost).status, Status::kGoalInCollision) << shape;
    const ScenePlanResult waived = plan(kFromLeft + kPost, R"(, "waived_links": ["cover_link"])");
    EXPECT_TRUE(waived) << waived.message;
    EXPECT_THAT(waived.warnings, Contains(mentions("'cover_link'", "not checked")));
  }
  (void)load(kSlide + jointed("cover", "fixed", "x_link", "", element("visual", "<box size='1 1 1'/>") + ball()));
  EXPECT_TRUE(plan(kFromLeft + kPost));
}

TEST_F(LinkGeometry, AVisualThatCannotBeReadLoadsButStopsAPlanByName) {
  for (const char* shape : {"<mesh filename='gone.stl'/>", "<cone/>"}) {
    EXPECT_THAT(load(kSlide + jointed("cover", "fixed", "x_link", "", element("visual", shape))).links(), SizeIs(3));
    EXPECT_THAT(refusal(kFromLeft), mentions("'cover_link'", "waived_links"));
    EXPECT_TRUE(plan(kFromLeft, R"(, "waived_links": ["cover_link"])"));
  }
}

TEST_F(LinkGeometry, AnSrdfNeedNotListTheNeighboursOfAVisualLink) {
  (void)load(jointed("x", "prismatic", "base", range("-1", "1"), ball()) +
             jointed("dial", "continuous", "x_link", "", element("visual", "<sphere radius='0.02'/>")));
  folder.write("r.srdf", "<robot name='r'/>");
  const ScenePlanResult result = plan(kFromLeft, R"(, "srdf": "r.srdf")");
  EXPECT_TRUE(result) << result.message;
}

TEST_F(LinkGeometry, EveryShapeOfAnElementIsReadAndOfOtherRepeatsTheFirst) {
  const Robot robot = load(jointed("a", "fixed", "base", "<origin xyz='1 0 0'/><origin xyz='2 0 0'/>",
                                   "<inertial/><collision><origin xyz='0 0 3'/>"
                                   "<geometry><sphere radius='1'/><box size='1 1 1'/></geometry>"
                                   "<geometry><cylinder radius='1' length='1'/></geometry></collision>"));
  ASSERT_THAT(robot.links()[1].collisions, SizeIs(3));
  for (const Geometry& shape : robot.links()[1].collisions) EXPECT_EQ(shape.X_LG.translation().z(), 3);
  EXPECT_EQ(robot.joints()[0].X_PJ.translation().x(), 1);
  EXPECT_THAT(robot.description().warnings,
              testing::UnorderedElementsAre(mentions("second <origin>"), mentions("<mass>")));
}

using HeldJoints = Rig;

TEST_F(HeldJoints, TravelIsThatOfTheGeometry) {
  const auto travel = [&](const std::string& body) { return JointGroup(load(kSlide + body), {"x"}).guessed().at("h"); };
  const std::string about_z = "<axis xyz='0 0 1'/>";
  EXPECT_NEAR(travel(jointed("h", "prismatic", "base", range("-0.1", "0.2"), ball())), 0.3, 1e-12);
  EXPECT_EQ(travel(jointed("h", "prismatic", "base", range("0", "9"))), 0);
  EXPECT_NEAR(travel(jointed("h", "revolute", "base", about_z + range("0", "1"), ball("2 0 0"))), 4 * std::sin(0.5),
              1e-12);
  EXPECT_NEAR(travel(jointed("h", "revolute", "base", about_z + range("-25.13274", "25.13274"), ball("2 0 0"))), 4,
              1e-6);
  EXPECT_NEAR(
      travel(jointed("h", "continuous", "base", about_z, element("collision", "<cylinder radius='1' length='1'/>"))), 0,
      1e-12);
  EXPECT_NEAR(travel(jointed("h", "prismatic", "base", range("0", "0.01")) +
                     jointed("m", "prismatic", "base", range("0", "1") + "<mimic joint='h' multiplier='30'/>", ball())),
              0.3, 1e-12);
  // The ball is on the axis until a joint further on takes it out.
  EXPECT_GT(travel(jointed("h", "continuous", "base", about_z) +
                   jointed("out", "prismatic", "h_link", range("0", "1"), ball())),
            1);
}

TEST_F(HeldJoints, OneThatMattersMustBeGivenAValue) {
  const Robot robot = load(kSlide + jointed("hoist", "prismatic", "x_link", range("0", "0.11"), ball()));
  EXPECT_THAT(refusal(kFromLeft), mentions("'hoist'", "0.11 m"));
  const SceneRunner runner;
  const ScenePlanResult given = runner.plan(scene(kMove + R"(, "start": {"x": -0.5, "hoist": 0})"));
  ASSERT_TRUE(given) << given.message;
  EXPECT_THAT(input_error_of([&] { return runner.check(scene(kFromLeft), given.trajectory.value()); }),
              mentions("'hoist'"));

  const JointGroup group(robot, {"x"});
  const JointGoal goal{Config::Ones(1)};
  EXPECT_THAT(input_error_of([&] { return Planner(group).plan({}, Config::Zero(1), goal); }), mentions("'hoist'"));
  EXPECT_TRUE(Planner(group.holding({{"x", 7}, {"hoist", 0}})).plan({}, Config::Zero(1), goal));
  (void)load(kSlide + jointed("hoist", "prismatic", "x_link", range("0", "0.1"), ball()));
  EXPECT_TRUE(plan(kFromLeft));
}

TEST_F(HeldJoints, ACarriedBodyIsGeometryToo) {
  (void)load(kSlide + jointed("wrist", "continuous", "x_link", ""));
  const std::string rod = R"({"name": "rod", "box": {"size": [0.01, 1, 0.01]})";
  EXPECT_TRUE(plan(kFromLeft));
  EXPECT_THAT(refusal(kFromLeft + R"(, "attached": [)" + rod + R"(, "link": "wrist_link"}])"), mentions("'wrist'"));
  EXPECT_THAT(refusal(R"("group": ["x"], "start": {"x": 0}, "obstacles": [)" + rod + R"(}],
      "task": [{"attach": {"object": "rod", "link": "wrist_link"}}, {"move": {"joints": {"x": 1}}}])"),
              mentions("'wrist'"));
}

TEST_F(HeldJoints, ADifferentialDriveMayTurnOrStandButNotSlide) {
  (void)load(kSlide);
  folder.write("r.srdf",
               R"(<robot name="r"><virtual_joint name="d" type="planar" parent_frame="odom" child_link="base"/>
      <joint_property joint_name="d" property_name="motion_model" value="diff_drive"/></robot>)");
  const std::string base = R"(, "srdf": "r.srdf", "bounds": {"d/x": [-2, 2], "d/y": [-2, 2]})";
  const std::string keys = R"("start": {"x": 0, "d/x": 1, "d/y": 0, "d/theta": 0}, "goal": {"joints": {"d/theta": 1}})";
  EXPECT_THAT(refusal(keys, base), mentions("'d/x'", "diff_drive"));
  EXPECT_TRUE(plan(keys + R"(, "group": ["d/theta", "x"])", base));
}

class MeasuredState : public Rig {
 protected:
  void SetUp() override {
    (void)load(kSlide + jointed("left", "prismatic", "x_link", range("0", "0.04"), ball("0.1 0 0")) +
               jointed("right", "prismatic", "x_link", range("-0.04", "0") + "<mimic joint='left' multiplier='-1'/>",
                       ball("-0.1 0 0")));
  }
  static std::string fingers(const std::string& left, const std::string& right) {
    return R"("start": {"x": 0, "left": )" + left + R"(, "right": )" + right + "}";
  }
};

TEST_F(MeasuredState, AGripperMayReadALittleOffButNotFar) {
  EXPECT_TRUE(plan(kMove + "," + fingers("0.0405", "-0.0412")));
  EXPECT_TRUE(plan(kMove + "," + fingers("-0.0003", "0")));
  EXPECT_EQ(plan(kMove + "," + fingers("0.05", "-0.05")).status, Status::kStartOutOfLimits);
  EXPECT_THAT(refusal(kMove + "," + fingers("0.03", "-0.02")), mentions("'right'", "'left'"));
  const ScenePlanResult task =
      plan(fingers("0.0405", "-0.0405") + R"(, "task": [{"move": {"joints": {"x": 0.2}}}, {"set": {"left": 0.01}}])");
  EXPECT_TRUE(task) << task.message;
}

TEST_F(MeasuredState, JointsOutsideTheGroupMayShowNoiseButNotMove) {
  const std::string keys = kMove + "," + fingers("0.02", "-0.02");
  EXPECT_TRUE(
      plan(keys + R"(, "start_velocity": {"left": 0.002, "right": 0.001}, "start_acceleration": {"right": -0.05})"));
  EXPECT_THAT(refusal(keys + R"(, "start_velocity": {"right": 0.05})"), mentions("start_velocity", "'right'", "still"));
  EXPECT_THAT(refusal(keys + R"(, "start_acceleration": {"left": 1})"), mentions("start_acceleration", "'left'"));
}

TEST_F(MeasuredState, AHugeMultiplierIsBlamedRatherThanAValue) {
  (void)load(kSlide + jointed("gear", "continuous", "base", "<mimic joint='x' multiplier='1e12'/>"));
  EXPECT_THAT(refusal(kFromLeft), mentions("r.urdf:3", "'gear'", "multiplier"));
}
}  // namespace
}  // namespace clearway::test
