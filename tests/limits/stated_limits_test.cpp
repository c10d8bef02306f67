// A stated limit is never exceeded, whichever file states it.
#include "tests/limits/rig.hpp"

namespace clearway::test {
namespace {
using testing::Contains;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::IsEmpty;

std::string control(const std::string& interface, const std::string& body, const std::string& attributes = "") {
  return "\n<ros2_control name='c' type='system'><joint name='j'><command_interface name='" + interface + "' " +
         attributes + ">" + body + "</command_interface></joint></ros2_control>";
}

std::string ends(const std::string& min, const std::string& max) {
  return "<param name='min'>" + min + "</param><param name='max'> " + max + " </param>";
}

class StatedLimits : public Rig {
 protected:
  Robot one_joint(const std::string& in_joint, const std::string& after = "", const std::string& yaml = "",
                  const std::string& type = "revolute") {
    LoadOptions options;
    if (!yaml.empty()) options.joint_limits = folder.write("l.yaml", "joint_limits:\n  j: {" + yaml + "}");
    return load(jointed("j", type, "base", in_joint) + after, options);
  }
  /// Lower, upper, velocity, acceleration, jerk and torque.
  static std::vector<double> limits_of(const Robot& robot, GroupOptions options = {}) {
    options.torque = true;
    const JointLimits limits = JointGroup(robot, options).limits();
    return {limits.lower[0],        limits.upper[0], limits.velocity[0],
            limits.acceleration[0], limits.jerk[0],  limits.torque[0]};
  }
  const std::string own = range("-2", "2", "acceleration='8' jerk='90' effort='50'");
};

TEST_F(StatedLimits, HoldInANestedIncludedOrMergedModel) {
  const std::string arm =
      "<model name='arm'><link name='a'/><link name='b'/><joint name='j' type='revolute'><parent>a</parent>"
      "<child>b</child><axis><xyz>0 0 1</xyz><limit><lower>-2</lower><upper>2</upper></limit></axis></joint>" +
      control("position", ends("-1", "0.5")) + "</model>";
  (void)folder.write("arm.sdf", "<sdf version='1.9'>" + arm + "</sdf>");
  for (const std::string& inner : {arm, std::string("<include><uri>arm.sdf</uri></include>"),
                                   std::string("<include merge='true'><uri>arm.sdf</uri></include>")}) {
    const Robot robot =
        load_robot(folder.write("cell.sdf", "<sdf version='1.9'><model name='cell'>" + inner + "</model></sdf>"));
    EXPECT_EQ(JointGroup(robot).limits().upper[0], 0.5) << inner;
  }
}

TEST_F(StatedLimits, EverySourceTightensAndNoneWidens) {
  const auto interfaces = [](const std::string& size, bool as_attributes) {
    std::string text;
    for (const char* kind : {"position", "velocity", "acceleration", "jerk", "effort"}) {
      text += as_attributes ? control(kind, "", "min='-" + size + "' max='" + size + "'")
                            : control(kind, ends("-" + size, size));
    }
    return text;
  };
  const auto yaml = [](const std::string& size) {
    std::string text = "min_position: -" + size;
    for (const char* kind : {"position", "velocity", "acceleration", "jerk", "effort"})
      text += std::string(", max_") + kind + ": " + size;
    return text;
  };
  for (const Robot& robot : {one_joint(own, interfaces("1", false)), one_joint(own, interfaces("1", true)),
                             one_joint(own, "", yaml("1")), one_joint(own, interfaces("1", false), yaml("1.5"))}) {
    EXPECT_THAT(limits_of(robot), ElementsAre(-1, 1, 1, 1, 1, 1));
  }
  for (const Robot& robot : {one_joint(own, interfaces("99", false)), one_joint(own, interfaces("inf", true)),
                             one_joint(own, "", yaml("99"))}) {
    EXPECT_THAT(limits_of(robot), ElementsAre(-2, 2, 2, 8, 90, 50));
    EXPECT_THAT(limits_of(robot, {.velocity = 99.0, .acceleration = 99.0, .jerk = 99.0}),
                ElementsAre(-2, 2, 2, 8, 90, 50));
  }
}

TEST_F(StatedLimits, EachLimitKnowsItsSource) {
  const Robot robot = one_joint(own + "<safety_controller soft_lower_limit='-1' soft_upper_limit='3'/>",
                                control("velocity", ends("-0.3", "0.7")), "max_jerk: 5");
  const LimitSources& sources = robot.joints()[0].limit_sources;
  EXPECT_THAT(limits_of(robot), ElementsAre(-1, 2, 0.3, 8, 5, 50));
  EXPECT_THAT(sources.lower, FieldsAre("safety_controller", mentions("r.urdf:2")));
  EXPECT_THAT(sources.upper, FieldsAre("limit", mentions("r.urdf:2")));
  EXPECT_THAT(sources.velocity, FieldsAre("ros2_control", mentions("r.urdf:3")));
  EXPECT_THAT(sources.jerk, FieldsAre("joint_limits", mentions("l.yaml:2")));
  EXPECT_THAT(sources.deceleration, FieldsAre("", ""));
}

TEST_F(StatedLimits, PlaceholdersAndFalseFlagsLeaveTheModelsLimits) {
  const std::string off =
      "has_velocity_limits: false, has_acceleration_limits: false, max_acceleration: 0, "
      "has_jerk_limits: false, has_effort_limits: false, has_position_limits: false, min_position: 0, max_position: 0";
  for (const Robot& robot : {one_joint(own, "", off), one_joint(own + "<safety_controller k_velocity='1'/>"),
                             one_joint(own + "<safety_controller soft_lower_limit='0' soft_upper_limit='0'/>"),
                             one_joint(own, control("velocity", ends("-1", "1") + "<limits enable='false'/>"))}) {
    EXPECT_THAT(limits_of(robot), ElementsAre(-2, 2, 2, 8, 90, 50));
  }
  const Joint negative = one_joint("<limit lower='0' upper='1' velocity='-0.08' effort='-1'/>").joints()[0];
  EXPECT_EQ(negative.velocity, 0.08);
  EXPECT_FALSE(negative.effort);
  const Joint unstated =
      one_joint("<limit velocity='1' effort='1'/>", "", "min_position: 1, max_position: 2").joints()[0];
  EXPECT_EQ(std::pair(unstated.lower, unstated.upper), std::pair(1.0, 2.0));
}

TEST_F(StatedLimits, BrakingCapsAccelerationButNeverRaisesItsDefault) {
  const std::string bare = range("-2", "2");
  EXPECT_EQ(limits_of(one_joint(range("-2", "2", "acceleration='8' deceleration='3' effort='1'")))[3], 3);
  EXPECT_EQ(limits_of(one_joint(own, control("acceleration", ends("-3", "5"))))[3], 3);
  EXPECT_EQ(limits_of(one_joint(own, "", "has_deceleration_limits: true, max_deceleration: -3"))[3], 3);
  EXPECT_EQ(limits_of(one_joint(bare, "", "max_deceleration: 0.2"))[3], 0.2);
  EXPECT_EQ(limits_of(one_joint(bare, "", "max_deceleration: 5"))[3], 1);
  EXPECT_EQ(limits_of(one_joint(bare, "", "max_deceleration: 5"), {.acceleration = 9.0})[3], 5);
}

TEST_F(StatedLimits, AContinuousJointKeepsARangeThatItsControllerStates) {
  const auto turning = [&](const std::string& in_joint, const std::string& after) {
    return limits_of(one_joint(in_joint, after, "", "continuous"));
  };
  EXPECT_EQ(turning("", control("position", ends("-20", "30")))[0], -20);
  EXPECT_EQ(turning("", control("position", ends("-20", "30")))[1], 30);
  EXPECT_EQ(turning("<safety_controller soft_lower_limit='-1' soft_upper_limit='2'/>", "")[1], 2);
  EXPECT_TRUE(std::isinf(turning("<safety_controller soft_lower_limit='.1' soft_upper_limit='-.1'/>", "")[1]));
  const std::vector<double> one_end = turning("", control("position", "", "max='1'"));
  EXPECT_EQ(one_end[1], 1);
  EXPECT_LT(one_end[0], -7);
}

TEST_F(StatedLimits, AMimicJointsStatementsReachItsSource) {
  const Robot robot =
      load(jointed("source", "revolute", "base", own) +
           jointed("j", "revolute", "base",
                   range("-4", "4", "deceleration='6' effort='1'") +
                       "<mimic joint='source' multiplier='-2'/><safety_controller soft_upper_limit='1'/>") +
           control("velocity", ends("-1", "1")));
  EXPECT_THAT(limits_of(robot), ElementsAre(-0.5, 2, 0.5, 3, 90, 50));
  EXPECT_THAT(input_error_of([&] {
                return JointGroup(robot, {.torque = JointValues{{"j", 1}}});
              }),
              mentions("'j'", "'source'"));
}

TEST_F(StatedLimits, OnlyAValueByNameWidensAndItWarns) {
  const std::string body = jointed("j", "revolute", "base", own + "<safety_controller soft_upper_limit='1'/>");
  const Robot robot = load(body, {.bounds = {{"j", {-1, 1.5}}}});
  EXPECT_EQ(robot.joints()[0].upper, 1.5);
  EXPECT_THAT(robot.description().warnings, ElementsAre(mentions("'j'", "wider")));
  EXPECT_THAT(
      JointGroup(robot, {.velocity = JointValues{{"j", 3}}, .torque = JointValues{{"j", 60}}}).warnings(),
      testing::IsSupersetOf({mentions("velocity", "raised", "r.urdf:2"), mentions("torque", "raised", "r.urdf:2")}));
  EXPECT_THAT(JointGroup(robot, {.velocity = JointValues{{"j", 2}}}).warnings(), IsEmpty());
}

TEST_F(StatedLimits, ContradictionsAndBadNumbersAreRefusedWithTheirPlace) {
  EXPECT_THAT(input_error_of([&] { return one_joint(own, control("position", ends("3", "4"))); }),
              mentions("r.urdf:3", "'j'", "no position left", "r.urdf:2"));
  EXPECT_THAT(input_error_of([&] { return one_joint(own, control("velocity", ends("-1", "1,5"))); }),
              mentions("r.urdf:3", "1,5"));
}

TEST_F(StatedLimits, PlanCheckAndRetimeAllKeepASoftLimit) {
  const std::string keys = R"("start": {"j": 0}, "goal": {"joints": {"j": 1.5}})";
  (void)one_joint(own);
  const ScenePlanResult before = plan(keys);
  ASSERT_TRUE(before) << before.message;
  (void)one_joint(own + "<safety_controller soft_lower_limit='-1' soft_upper_limit='1'/>");
  EXPECT_EQ(plan(keys).status, Status::kGoalOutOfLimits);
  EXPECT_EQ(SceneRunner().check(scene(keys), before.trajectory.value()).status, Status::kLimitBreach);
  EXPECT_THAT(SceneRunner().retime(scene(keys), {{"j"}, before.path}).message, mentions("'j'", "limit"));
}

/// A level boom whose tip is 1 m out: each kilogram there takes 9.81 N m.
class CarriedMass : public Rig {
 protected:
  Robot boom(const std::string& wrist_effort = "900") {
    return load(
        jointed("lift", "revolute", "base", "<axis xyz='0 1 0'/>" + range("-1", "1")) +
        jointed("wrist", "revolute", "lift_link",
                "<origin xyz='0.5 0 0'/><axis xyz='0 1 0'/>" + range("-1", "1", "effort='" + wrist_effort + "'")));
  }
  static World carrying(double mass) {
    World world;
    world.attach({"part", Sphere{0.01}, "wrist_link", make_pose({0.5, 0, 0}), {}, mass});
    return world;
  }
  const Config level = Config::Zero(1);
  const Config raised = Config::Constant(1, -0.2);
  const GroupOptions quick{.acceleration = 10.0, .jerk = 300.0, .held = {{"wrist", 0}}};
};

TEST_F(CarriedMass, TurnsTorqueLimitsOnUnlessTheyAreTurnedOff) {
  const Planner planner(JointGroup(boom(), {"lift"}, quick));
  const PlanResult empty = planner.plan(carrying(0), level, JointGoal{raised});
  const PlanResult loaded = planner.plan(carrying(4), level, JointGoal{raised});
  ASSERT_TRUE(empty && loaded) << loaded.message;
  for (double time = 0; time < loaded.stats.duration; time += 1e-3) {
    const TrajectoryPoint at = loaded.trajectory.value().sample(time);
    ASSERT_LE(std::abs(4 * (at.accelerations[0] - 9.81 * std::cos(at.positions[0]))), 50);
  }
  EXPECT_EQ(planner.check(carrying(4), empty.trajectory.value()).status, Status::kLimitBreach);
  EXPECT_EQ(planner.plan(carrying(6), level, JointGoal{raised}).status, Status::kLoadTooHeavy);
  EXPECT_FALSE(planner.retime(carrying(6), {level, raised}));
  GroupOptions off = quick;
  off.torque = false;
  EXPECT_TRUE(Planner(JointGroup(boom(), {"lift"}, off)).plan(carrying(6), level, JointGoal{raised}));
}

TEST_F(CarriedMass, CountsForAHeldJointThatBearsIt) {
  const PlanResult result = Planner(JointGroup(boom("5"), {"lift"}, quick)).plan(carrying(2), level, JointGoal{raised});
  EXPECT_EQ(result.status, Status::kLoadTooHeavy);
  EXPECT_THAT(result.message, mentions("'wrist'"));
}

TEST_F(CarriedMass, CountsOnceATaskTakesIt) {
  const Planner planner(JointGroup(boom(), {"lift"}, quick));
  const World world({{"part", Sphere{0.48}, make_pose({1, 0, 0}), 6}});
  EXPECT_TRUE(planner.plan(world, level, JointGoal{raised}));
  EXPECT_EQ(planner.plan_task(world, level, {AttachStep{"part", "wrist_link"}, MoveStep{{JointGoal{raised}}}}).status,
            Status::kLoadTooHeavy);
  const ScenePlanResult from_scene = plan(R"("start": {"lift": 0, "wrist": 0},
      "obstacles": [{"name": "part", "sphere": {"radius": 0.48}, "pose": {"xyz": [1, 0, 0]}, "mass": 6}],
      "task": [{"attach": {"object": "part", "link": "wrist_link"}}, {"move": {"joints": {"lift": -0.2}}}])");
  EXPECT_EQ(from_scene.status, Status::kLoadTooHeavy);
  EXPECT_THAT(from_scene.warnings, Contains(mentions("no link has a mass")));
}
}  // namespace
}  // namespace clearway::test
