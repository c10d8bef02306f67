#include <cmath>

#include "clearway/core/internal/random.hpp"
#include "clearway/model/internal/joint_drive.hpp"
#include "clearway/model/joint_group.hpp"
#include "tests/support/input_error.hpp"

namespace clearway {
namespace {
using test::input_error_of;
using test::mentions;
using testing::DoubleEq;
using testing::ElementsAre;
using testing::IsEmpty;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// Adds a joint with every limit, and the link that it carries, which is named after it.
Joint& add(RobotDescription& robot, const std::string& name, const std::string& parent,
           JointType type = JointType::kRevolute) {
  robot.links.push_back({.name = name + "_link"});
  robot.joints.push_back({.name = name,
                          .type = type,
                          .parent = parent + "_link",
                          .child = name + "_link",
                          .lower = -1,
                          .upper = 1,
                          .velocity = 2,
                          .acceleration = 8,
                          .jerk = 64});
  return robot.joints.back();
}

enum Place { kTurn, kSlide, kFlange, kGrip, kMirror };

RobotDescription arm() {
  RobotDescription robot{.links = {{.name = "base_link"}}};
  add(robot, "turn", "base", JointType::kContinuous);
  add(robot, "slide", "turn", JointType::kPrismatic).lower = 0.25;
  add(robot, "flange", "slide", JointType::kFixed);
  add(robot, "grip", "flange");
  add(robot, "mirror", "flange").mimic = Mimic{"grip", -1, 0};
  return robot;
}

template <class Edit>
Robot arm_with(const Edit& edit) {
  RobotDescription robot = arm();
  edit(robot);
  return Robot(std::move(robot));
}

template <class Edit>
std::string error_of_arm(const Edit& edit) {
  return input_error_of([&] { return arm_with(edit); });
}

std::vector<double> list(const Config& q) { return {q.begin(), q.end()}; }

TEST(Robot, OrdersAnyTreeDepthFirst) {
  detail::Random random(3);
  RobotDescription description{.links = {{.name = "0_link"}}};
  for (int i = 1; i < 300; ++i) add(description, std::to_string(i), std::to_string(random.below(i)));
  for (int i = 1; i < 299; ++i) {
    std::swap(description.links[i], description.links[random.below(i)]);
    std::swap(description.joints[i], description.joints[random.below(i)]);
  }
  const Robot robot(description);
  ASSERT_EQ(robot.links().size(), 300);
  std::vector<std::string> branch{"0_link"};
  EXPECT_EQ(robot.links()[0].name, "0_link");
  for (std::size_t j = 0; j < robot.joints().size(); ++j) {
    const Joint& joint = robot.joints()[j];
    EXPECT_EQ(robot.joint_index(joint.name), j);
    EXPECT_EQ(robot.link_index(joint.child), j + 1);
    while (!branch.empty() && branch.back() != joint.parent) branch.pop_back();
    ASSERT_FALSE(branch.empty()) << joint.name << " hangs from a branch that was already left";
    branch.push_back(joint.child);
  }
}

TEST(Robot, TakesAVeryDeepChainOfMimics) {
  constexpr int kDepth = 9'999;  // With the root, the most links that a robot may have.
  RobotDescription description{.links = {{.name = "0_link"}}};
  for (int i = 1; i <= kDepth; ++i) {
    Joint& joint = add(description, std::to_string(i), std::to_string(i - 1));
    if (i < kDepth) joint.mimic = Mimic{std::to_string(i + 1), 1, 1};
  }
  const Mimic mimic = Robot(std::move(description)).joints()[0].mimic.value_or(Mimic{});
  EXPECT_EQ(mimic.joint, std::to_string(kDepth));
  EXPECT_EQ(mimic.offset, kDepth - 1);
}

TEST(Robot, NormalizesJoints) {
  const Robot robot = arm_with([](RobotDescription& r) {
    r.joints[kSlide].axis = {0, 3, 4};
    r.joints[kFlange].axis.setZero();
    r.joints[kFlange].mimic = Mimic{"nothing"};
    r.groups = {{"both", {"grip", "turn"}}};
  });
  EXPECT_EQ(robot.joints()[kTurn].lower, -kInfinity);
  EXPECT_TRUE(robot.joints()[kSlide].axis.isApprox(Eigen::Vector3d(0, 0.6, 0.8)));
  EXPECT_FALSE(robot.joints()[kFlange].mimic);
  EXPECT_THAT(robot.description().groups[0].joints, ElementsAre("turn", "grip"));
  EXPECT_FALSE(robot.find_link("turn"));
  EXPECT_THAT(input_error_of([&] { return robot.joint_index("trun"); }), mentions("'trun'", "did you mean 'turn'"));
}

TEST(Robot, AMimicOfAFixedJointStaysAtItsOffset) {
  const Robot robot = arm_with([](RobotDescription& r) { r.joints[kSlide].mimic = Mimic{"flange", 2, 0.5}; });
  EXPECT_EQ(robot.joints()[kSlide].type, JointType::kFixed);
  EXPECT_EQ(robot.joints()[kSlide].X_PJ.translation().x(), 0.5);
  EXPECT_THAT(robot.description().warnings, ElementsAre(mentions("'slide'", "'flange'")));
}

TEST(Robot, RefusesWhatIsNotATree) {
  using R = RobotDescription;
  EXPECT_THAT(error_of_arm([](R& r) { r = {}; }), mentions("no links"));
  EXPECT_THAT(error_of_arm([](R& r) { r.links.push_back(r.links[1]); }), mentions("already a link", "'turn_link'"));
  EXPECT_THAT(error_of_arm([](R& r) { r.joints.push_back(r.joints[0]); }), mentions("already a joint", "'turn'"));
  EXPECT_THAT(error_of_arm([](R& r) { r.links.push_back({.name = "stray"}); }), mentions("'stray'", "one root"));
  EXPECT_THAT(error_of_arm([](R& r) { r.joints[kGrip].parent = "flange"; }), mentions("'grip'", "'flange_link'"));
  EXPECT_THAT(error_of_arm([](R& r) { r.joints[kGrip].child = "slide_link"; }), mentions("'slide'", "loop"));
  EXPECT_THAT(error_of_arm([](R& r) { r.joints[kSlide].parent = "grip_link"; }), mentions("own ancestor"));
  EXPECT_THAT(error_of_arm([](R& r) {
                add(r, "back", "grip").child = "base_link";
                r.links.pop_back();
              }),
              mentions("own ancestor"));
}

TEST(Robot, RefusesBadNumbersAndNames) {
  using R = RobotDescription;
  EXPECT_THAT(error_of_arm([](R& r) { r.joints[kGrip].lower = 2; }), mentions("'grip'", "swapped"));
  EXPECT_THAT(error_of_arm([](R& r) { r.joints[kGrip].upper = kInfinity; }), mentions("'grip'", "finite"));
  EXPECT_THAT(error_of_arm([](R& r) { r.joints[kGrip].axis.setZero(); }), mentions("'grip'", "axis"));
  EXPECT_THAT(error_of_arm([](R& r) { r.joints[kGrip].jerk = 0; }), mentions("'grip'", "jerk"));
  EXPECT_THAT(error_of_arm([](R& r) { r.joints[kGrip].X_PJ.linear() *= 2; }), mentions("'grip'", "rotation"));
  EXPECT_THAT(error_of_arm([](R& r) { r.joints[kGrip].mimic = Mimic{"mirror"}; }), mentions("mimics itself"));
  EXPECT_THAT(error_of_arm([](R& r) { r.joints[kGrip].mimic = Mimic{"tunr"}; }), mentions("'tunr'", "'turn'"));
  EXPECT_THAT(error_of_arm([](R& r) { r.links[0].collisions = {{.shape = Sphere{-1}}}; }), mentions("'base_link'"));
  EXPECT_THAT(error_of_arm([](R& r) { r.links[0].collisions.resize(1); }), mentions("neither"));
  EXPECT_THAT(error_of_arm([](R& r) { r.links[0].inertial = Inertial{.mass = -1}; }), mentions("mass"));
  EXPECT_THAT(error_of_arm([](R& r) { r.X_WR.translation().x() = kInfinity; }), mentions("root"));
  EXPECT_THAT(error_of_arm([](R& r) { r.groups = {{"g", {"mirror"}}}; }), mentions("'g'", "'mirror'"));
  EXPECT_THAT(error_of_arm([](R& r) { r.states = {{"s", "g", {{"x", 0}}}}; }), mentions("'s'", "'x'"));
  EXPECT_THAT(error_of_arm([](R& r) { r.disabled_pairs.emplace().emplace_back("base_link", "x"); }), mentions("'x'"));
}

TEST(JointGroup, ChoosesJointsAndHoldsTheRest) {
  const Robot robot = arm_with([](RobotDescription& r) { r.groups = {{"hand", {"grip"}}, {"none", {}}}; });
  EXPECT_THAT(JointGroup(robot).joint_names(), ElementsAre("turn", "slide", "grip"));
  EXPECT_THAT(JointGroup(robot).warnings(), IsEmpty());
  EXPECT_THAT(JointGroup(robot, {"grip", "turn"}).joint_names(), ElementsAre("grip", "turn"));
  EXPECT_EQ(JointGroup(robot, "hand").held(), (JointValues{{"slide", 0.25}, {"turn", 0}}));
  EXPECT_EQ(JointGroup(robot, "hand", {.held = {{"slide", 7}, {"grip", 1}, {"mirror", -1}}}).held(),
            (JointValues{{"slide", 7}, {"turn", 0}}));
  EXPECT_EQ(JointGroup(Robot({.links = {{.name = "alone"}}})).size(), 0);

  EXPECT_THAT(input_error_of([&] { return JointGroup(robot, "hnad"); }), mentions("'hnad'", "'hand'"));
  EXPECT_THAT(input_error_of([&] { return JointGroup(robot, "none"); }), mentions("'none'"));
  EXPECT_THAT(input_error_of([&] { return JointGroup(robot, {"flange"}); }), mentions("'flange'", "fixed"));
  EXPECT_THAT(input_error_of([&] { return JointGroup(robot, {"mirror"}); }), mentions("'mirror'", "'grip'"));
  EXPECT_THAT(input_error_of([&] { return JointGroup(robot, {"turn", "turn"}); }), mentions("twice"));
  EXPECT_THAT(input_error_of([&] {
                return JointGroup(robot, {"turn"}, {.held = {{"mirror", 1}}});
              }),
              mentions("'mirror'", "'grip'"));
}

TEST(JointGroup, OneNumberCapsNamesReplaceAndScaleSlowsTime) {
  const Robot robot(arm());
  const JointGroup group(robot, {"turn", "slide"},
                         {.velocity = 6.0, .acceleration = JointValues{{"slide", 16}, {"grip", 1}}, .scale = 0.5});
  EXPECT_THAT(list(group.limits().lower), ElementsAre(-kInfinity, 0.25));
  EXPECT_THAT(list(group.limits().velocity), ElementsAre(1, 1));
  EXPECT_THAT(list(JointGroup(robot, {"turn"}, {.velocity = 0.5}).limits().velocity), ElementsAre(0.5));
  EXPECT_THAT(group.warnings(), ElementsAre(mentions("acceleration", "'slide'", "raised to 16", "of 8")));
  EXPECT_THAT(list(group.limits().acceleration), ElementsAre(2, 4));
  EXPECT_THAT(list(group.limits().jerk), ElementsAre(8, 8));

  const auto error = [&](const GroupOptions& options) {
    return input_error_of([&] { return JointGroup(robot, options); });
  };
  EXPECT_THAT(error({.acceleration = JointValues{{"slide", 0}}}), mentions("acceleration", "'slide'"));
  EXPECT_THAT(error({.velocity = JointValues{{"slid", 1}}}), mentions("'slid'", "'slide'"));
  EXPECT_THAT(error({.velocity = JointValues{{"flange", 1}}}), mentions("'flange'", "fixed"));
  EXPECT_THAT(error({.jerk = -1.0}), mentions("jerk", "positive"));
  EXPECT_THAT(error({.jerk = kInfinity}), mentions("jerk", "finite"));
  for (const double scale : {0.0, 1.5, 1e-200, std::nan("")}) EXPECT_THAT(error({.scale = scale}), mentions("scale"));
}

TEST(JointGroup, MissingLimitsGetDefaultsAndOneWarningOfEachKind) {
  const JointGroup group(arm_with([](RobotDescription& r) {
    for (const Place j : {kTurn, kSlide}) r.joints[j].velocity = r.joints[j].jerk = std::nullopt;
    r.joints[kSlide].acceleration.reset();
  }));
  EXPECT_THAT(list(group.limits().velocity), ElementsAre(0.5, 0.25, 2));
  EXPECT_THAT(list(group.limits().acceleration), ElementsAre(8, 0.5, 8));
  EXPECT_THAT(list(group.limits().jerk), ElementsAre(DoubleEq(80), DoubleEq(5), 64));
  EXPECT_THAT(group.warnings(), ElementsAre(mentions("velocity", "'turn', 'slide';"), mentions("for 'slide';"),
                                            mentions("jerk", "'turn', 'slide';")));
}

TEST(JointGroup, AMimicTightensItsSource) {
  const Robot robot = arm_with([](RobotDescription& r) { r.joints[kMirror].mimic = Mimic{"grip", -2, 0.5}; });
  const JointGroup group(robot, {"grip"}, {.acceleration = JointValues{{"mirror", 3}}});
  EXPECT_EQ(group.limits().lower[0], -0.25);
  EXPECT_EQ(group.limits().upper[0], 0.75);
  EXPECT_EQ(group.limits().velocity[0], 1);
  EXPECT_EQ(group.limits().acceleration[0], 1.5);
  EXPECT_THAT(group.warnings(), ElementsAre(mentions("'mirror'", "narrow", "[-0.25, 0.75]")));
}

TEST(JointGroup, MimicLimitsThatLeaveNoRoomAreIgnored) {
  for (const double offset : {2.0, 5.0}) {
    const JointGroup group(arm_with([&](RobotDescription& r) {
                             r.joints[kMirror].mimic = Mimic{"grip", 1, offset};
                           }),
                           {"grip"});
    EXPECT_EQ(group.limits().lower[0], -1);
    EXPECT_EQ(group.limits().upper[0], 1);
    EXPECT_THAT(group.warnings(), ElementsAre(mentions("'mirror'", "ignored")));
  }
}

TEST(JointGroup, ConfigOrdersValuesAndChecksTheOthers) {
  const JointGroup group(Robot(arm()), {"grip", "turn"}, {.held = {{"slide", 0.5}}});
  EXPECT_THAT(list(group.config({{"turn", 1}, {"grip", 0.2}, {"mirror", -0.21}, {"slide", 0.50005}})),
              ElementsAre(0.2, 1));
  EXPECT_THAT(list(group.config({{"turn", 1}}, Eigen::Vector2d(3, 4))), ElementsAre(3, 1));

  const auto error = [&](const JointValues& values) { return input_error_of([&] { return group.config(values); }); };
  EXPECT_THAT(error({{"turn", 1}}), mentions("no value", "'grip'"));
  EXPECT_THAT(error({{"turn", 1}, {"grpi", 0}}), mentions("'grpi'", "did you mean 'grip'"));
  EXPECT_THAT(error({{"turn", kInfinity}, {"grip", 0}}), mentions("'turn'", "not finite"));
  EXPECT_THAT(error({{"turn", 1}, {"grip", 0}, {"slide", 0.5002}}), mentions("'slide'", "0.5002", "held"));
  EXPECT_THAT(error({{"turn", 1}, {"grip", 0}, {"mirror", 0.04}}), mentions("'mirror'", "'grip'"));
  EXPECT_THAT(error({{"turn", 1}, {"grip", 0}, {"flange", 1}}), mentions("'flange'", "fixed"));
  EXPECT_THAT(input_error_of([&] { return group.config({}, Config::Zero(3)); }), mentions("3 values"));
}

TEST(JointGroup, OfStatesWithOneNameTakesItsOwn) {
  const Robot robot = arm_with([](RobotDescription& r) {
    r.states = {
        {"home", "hand", {{"grip", 1}}}, {"home", "all", {{"turn", 2}, {"grip", 2}}}, {"home", "", {{"turn", 3}}}};
  });
  EXPECT_EQ(JointGroup(robot).state("home").at("turn"), 2);
  EXPECT_EQ(JointGroup(robot, {"turn"}).state("home").at("turn"), 3);
  EXPECT_THAT(input_error_of([&] { return JointGroup(robot).state("hom"); }), mentions("'hom'", "'home'"));
}

TEST(JointDrives, FollowChainsOfMimics) {
  const Robot robot = arm_with([](RobotDescription& r) {
    r.joints[kMirror].mimic = Mimic{"grip", -2, 0.5};
    r.joints[kSlide].mimic = Mimic{"mirror", 3, 1};
  });
  const auto values = [](const JointGroup& group, const std::vector<double>& q) {
    std::vector<double> result;
    for (const auto& [variable, multiplier, offset] : detail::joint_drives(group)) {
      result.push_back(variable < 0 ? offset : multiplier * q[variable] + offset);
    }
    return result;
  };
  const std::vector<double> expected{7, 3 * (-2 * 0.125 + 0.5) + 1, 0, 0.125, -2 * 0.125 + 0.5};
  EXPECT_EQ(values(JointGroup(robot, {"grip", "turn"}), {0.125, 7}), expected);
  EXPECT_EQ(values(JointGroup(robot, {"turn"}, {.held = {{"grip", 0.125}}}), {7}), expected);
}
}  // namespace
}  // namespace clearway
