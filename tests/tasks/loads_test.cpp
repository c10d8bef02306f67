// Level loads and torque limits.
#include "clearway/kinematics/dynamics.hpp"
#include "clearway/kinematics/internal/torque_range.hpp"
#include "tests/support/input_error.hpp"
#include "tests/tasks/measures.hpp"

namespace clearway::test {
namespace {
TiltConstraint level_within(double angle) { return {"tool", {0, 0, 1}, {0, 0, -1}, angle}; }

PlanOptions constrained(const TiltConstraint& constraint, std::uint64_t seed = 0,
                        const std::string& planner = "rrt-connect") {
  PlanOptions options = seeded(seed, planner);
  options.constraints = {constraint};
  return options;
}

TEST(LevelLoad, StaysLevelAtEveryInstant) {
  const World world = table_and_pillar();
  int tilted_without = 0;
  for (const double angle : {0.01, 0.05, 0.3, 1.7}) {
    for (int seed = 0; seed < 3; ++seed) {
      const PlanResult result =
          wren().plan(world, left_of_pillar(), JointGoal{right_of_pillar()}, constrained(level_within(angle), seed));
      ASSERT_TRUE(is_sound(result, wren().group(), world, left_of_pillar(), right_of_pillar())) << angle;
      EXPECT_LE(worst_tilt(wren().group(), level_within(angle), result.trajectory.value()), angle);
      const Trajectory loose =
          wren().plan(world, left_of_pillar(), JointGoal{right_of_pillar()}, seeded(seed)).trajectory.value();
      tilted_without += worst_tilt(wren().group(), level_within(angle), loose) > angle ? 1 : 0;
    }
  }
  EXPECT_GE(tilted_without, 6) << "the constraints asked for nothing";
}

TEST(LevelLoad, HoldsWithAPlannerOfOmpl) {
  const PlanResult result = wren().plan(table_and_pillar(), left_of_pillar(), JointGoal{right_of_pillar()},
                                        constrained(level_within(0.8), 1, "ompl:RRTConnect"));
  ASSERT_TRUE(is_sound(result, wren().group(), table_and_pillar(), left_of_pillar()));
  EXPECT_LE(worst_tilt(wren().group(), level_within(0.8), result.trajectory.value()), 0.8);
}

TEST(LevelLoad, IsCheckedRightToItsBound) {
  detail::Random random(9);
  for (int i = 0; i < 12; ++i) {
    const Planner planner = planner_for(i % 2 == 0 ? branching_robot() : serial_arm(6));
    const JointGroup& group = planner.group();
    const Trajectory trajectory =
        planner.plan(World(), random_config(group, random), JointGoal{random_config(group, random)}).trajectory.value();
    TiltConstraint constraint{"tool", {1, 2, 0}, {0, 0.3, 1}, 0};
    const double worst = worst_tilt(group, constraint, trajectory);
    constraint.max_angle = worst - 1e-5;
    EXPECT_THAT(planner.check(World(), trajectory, {.constraints = {constraint}}),
                fails_with(Status::kConstraintBreach, "tilts 'tool'"));
    constraint.max_angle = worst + 1e-4;
    EXPECT_TRUE(planner.check(World(), trajectory, {.constraints = {constraint}})) << i;
  }
}

TEST(LevelLoad, SaysWhichEndIsTilted) {
  const Config tilted = values({0, 0.5, 1.45, 0, 0.69, 0});
  const PlanOptions options = constrained(level_within(0.1));
  EXPECT_THAT(wren().plan(World(), tilted, JointGoal{left_of_pillar()}, options),
              fails_with(Status::kStartBreaksConstraint, "by 0.50", "0.1 is allowed"));
  EXPECT_THAT(wren().plan(World(), left_of_pillar(), JointGoal{tilted}, options),
              fails_with(Status::kGoalBreaksConstraint, "by 0.50"));
  EXPECT_THAT(
      wren().plan(World(), left_of_pillar(), PoseGoal{"tool", reference_pose(wren().group(), "tool", tilted)}, options),
      fails_with(Status::kGoalBreaksConstraint, "by 0.50"));
  EXPECT_THAT(
      input_error_of([&] { return wren().plan(World(), tilted, JointGoal{tilted}, constrained(level_within(5))); }),
      mentions("radians"));
}

World carrying(double mass, World world = World()) {
  world.attach({"ball", Sphere{0.03}, "tool", make_pose({0, 0, 0.03}), {}, mass});
  return world;
}

TEST(TorqueLimit, IsKeptAndNearlyReached) {
  const Planner planner = wren_with({.acceleration = 25.0, .jerk = 800.0, .torque = true});
  const Planner unlimited = wren_with({.acceleration = 25.0, .jerk = 800.0, .torque = false});
  const World world = carrying(9, table_and_pillar());
  const auto share = [&](const PlanResult& result) {
    return worst_torques(planner.group(), world, result.trajectory.value())
        .cwiseQuotient(planner.group().limits().torque)
        .maxCoeff();
  };
  for (int seed = 0; seed < 3; ++seed) {
    const PlanResult result = planner.plan(world, left_of_pillar(), JointGoal{right_of_pillar()}, seeded(seed));
    ASSERT_TRUE(is_sound(result, planner.group(), world, left_of_pillar(), right_of_pillar()));
    EXPECT_THAT(share(result), testing::AllOf(testing::Gt(0.9), testing::Le(1)));
    const PlanResult hasty = unlimited.plan(world, left_of_pillar(), JointGoal{right_of_pillar()}, seeded(seed));
    ASSERT_GT(share(hasty), 1.05);
    EXPECT_THAT(planner.check(world, hasty.trajectory.value()), fails_with(Status::kLimitBreach, "torque limit"));
  }
}

TEST(TorqueLimit, CostsLittleMoreThanTheLeastTime) {
  // A mass of 2 kg at 1 m, turned 2 rad by 4 N m, needs 2 s at full torque one way and then the other.
  RobotDescription robot = boom();
  robot.joints[0].velocity = 10;
  robot.links.back().inertial = Inertial{2, make_pose({1, 0, 0})};
  const Planner planner = planner_for(robot, {.torque = JointValues{{"spin", 4}}});
  const PlanResult result = planner.plan(World(), values({0}), JointGoal{values({2})});
  ASSERT_TRUE(is_sound(result, planner.group(), World(), values({0}), values({2})));
  EXPECT_THAT(result.stats.duration, testing::AllOf(testing::Gt(2), testing::Lt(2.2)));
}

TEST(TorqueLimit, SlowsOnlyWhereItMust) {
  // The same mass on a swing: near the level it has little torque to spare, and hanging down it has plenty.
  RobotDescription robot = boom();
  robot.joints[0].axis = Eigen::Vector3d::UnitY();
  robot.links.back().inertial = Inertial{2, make_pose({1, 0, 0})};
  const Planner planner = planner_for(robot, {.torque = JointValues{{"spin", 22}}});
  const PlanResult result = planner.plan(World(), values({0}), JointGoal{values({-1.5})});
  ASSERT_TRUE(is_sound(result, planner.group(), World(), values({0})));
  EXPECT_LE(worst_torques(planner.group(), World(), result.trajectory.value())[0], 22);
  const double one_pace = planner_for(robot).plan(World(), values({0}), JointGoal{values({-1.5})}).stats.duration *
                          std::sqrt(20 / (22 - 19.62));
  EXPECT_LT(result.stats.duration, 0.65 * one_pace);
}

TEST(TorqueLimit, GoesRoundWhereTheLoadCouldNotBeHeld) {
  RobotDescription robot = planar_arm();
  robot.X_WR = make_pose({0, 0, 0}, {std::numbers::pi / 2, 0, 0});
  const World world = carrying(2);
  // At full stretch and level it would need 15.7 N m, so the elbow has to bend on the way.
  const Planner planner = planner_for(robot, {.torque = JointValues{{"shoulder", 12}, {"elbow", 12}}});
  const PlanResult result = planner.plan(world, values({-1.4, 0}), JointGoal{values({1.4, 0})}, seeded(0));
  ASSERT_TRUE(is_sound(result, planner.group(), world, values({-1.4, 0})));
  EXPECT_LE(worst_torques(planner.group(), world, result.trajectory.value()).maxCoeff(), 12);
  EXPECT_THAT(planner.plan(world, values({0, 0}), JointGoal{values({1.4, 0})}),
              fails_with(Status::kLoadTooHeavy, "the start", "'shoulder'", "15.7", "12"));
  EXPECT_THAT(planner.plan(world, values({1.4, 0}), JointGoal{values({0, 0})}),
              fails_with(Status::kLoadTooHeavy, "the goal", "'shoulder'"));
}

TEST(TorqueLimit, HoldsOnAStraightMove) {
  const Planner planner = wren_with({.acceleration = 25.0, .jerk = 800.0, .torque = true});
  const Config start = wren_at(down_at(0.6, -0.2, 0.1));
  const LinearGoal goal{down_at(0.6, 0.2, 0.4), 2};
  const PlanResult result = planner.plan(carrying(12), start, goal);
  ASSERT_TRUE(is_sound(result, planner.group(), carrying(12), start));
  EXPECT_TRUE(keeps_line(planner.group(), goal, result.trajectory.value()));
  const Config torques = worst_torques(planner.group(), carrying(12), result.trajectory.value());
  EXPECT_THAT(torques.cwiseQuotient(planner.group().limits().torque).maxCoeff(),
              testing::AllOf(testing::Gt(0.9), testing::Le(1)));
}

TEST(TorqueLimit, HasRangesThatHoldEveryTorqueWithinThem) {
  RobotDescription robot = branching_robot();
  detail::Random random(4);
  for (Link& link : robot.links)
    link.inertial = Inertial{random.uniform(0.5, 3), make_pose({0.1, -0.2, 0.15}, {1, 2, 3}),
                             Eigen::Vector3d(0.2, 0.3, 0.4).asDiagonal()};
  for (Joint& joint : robot.joints) {
    for (double* value : {&joint.armature, &joint.damping, &joint.stiffness, &joint.spring_rest})
      *value = random.uniform(0, 20);
  }
  robot.links.back().weight_borne = 0.8;
  const JointGroup group = all_joints(robot);
  const Dynamics dynamics(group, {.damping = true});
  double tightest = 0;
  for (int i = 0; i < 600; ++i) {
    std::array<Config, 3> state{Config(group.size()), Config(group.size()), Config(group.size())};
    std::vector<detail::JointRanges> ranges(group.size());
    for (Eigen::Index j = 0; j < group.size(); ++j) {
      std::size_t order = 0;
      for (detail::Range* range : {&ranges[j].position, &ranges[j].velocity, &ranges[j].acceleration}) {
        // Most cases blur just one number, so that no other term can hide a missing one.
        const bool blurred = i % 4 == 0 || (j == i % group.size() && order == static_cast<std::size_t>(i % 3));
        *range = {random.uniform(-3, 3), blurred ? std::pow(10, random.uniform(-4, 0)) : 0};
        state.at(order++)[j] = range->centre + (random.below(2) == 0 ? range->radius : -range->radius);
      }
    }
    std::vector<detail::Range> bounds(ranges.size());
    detail::torque_ranges(*detail::make_body_tree(group, {.damping = true}, {}), ranges.data(), bounds.data());
    const Config torques = dynamics.inverse(state[0], state[1], state[2]);
    for (Eigen::Index j = 0; j < group.size(); ++j) {
      ASSERT_LE(std::abs(torques[j] - bounds[j].centre), bounds[j].radius + 1e-9) << i;
      tightest = std::max(tightest, std::abs(torques[j] - bounds[j].centre) / (bounds[j].radius + 1e-9));
    }
  }
  EXPECT_GT(tightest, 0.5);
}

TEST(MassError, RaisesTheWorstTorqueByUpToItsShare) {
  const Trajectory trajectory = wren().plan(World(), left_of_pillar(), JointGoal{right_of_pillar()}).trajectory.value();
  const Config nominal = worst_torques(wren().group(), World(), trajectory);
  const CheckResult exact = wren().check(World(), trajectory, {.mass_error = 0});
  const CheckResult rough = wren().check(World(), trajectory, {.mass_error = 0.1});
  ASSERT_TRUE(rough);
  for (int j = 0; j < 3; ++j) {
    EXPECT_NEAR(exact.torques.at(j).torque, nominal[j], 0.01 * nominal[j]);
    EXPECT_THAT(rough.torques.at(j).torque / exact.torques.at(j).torque,
                testing::AllOf(testing::Gt(1.04), testing::Lt(1.11)));
  }
  EXPECT_EQ(rough.torques[0].limit, 150);
  EXPECT_EQ(wren().check(World(), trajectory, {.mass_error = 0.1}).torques[1].torque, rough.torques[1].torque);
  EXPECT_NE(wren().check(World(), trajectory, {.mass_error = 0.1, .seed = 1}).torques[1].torque,
            rough.torques[1].torque);
}
}  // namespace
}  // namespace clearway::test
