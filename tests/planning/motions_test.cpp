// The trajectories that plans return: free, inside every limit, and quick.
#include <gtest/gtest.h>

#include "tests/planning/audit.hpp"
#include "tests/planning/fixtures.hpp"

namespace clearway::test {
namespace {
using detail::Random;

double log_uniform(Random& random, double low, double high) { return low * std::pow(high / low, random.uniform()); }

/// Each joint gets its own limits, over several orders of magnitude.
GroupOptions random_limits(const std::vector<std::string>& joints, Random& random) {
  const auto each = [&](double low, double high) {
    JointValues limits;
    for (const std::string& joint : joints) limits[joint] = log_uniform(random, low, high);
    return limits;
  };
  return {each(0.01, 100), each(0.01, 1e4), each(0.01, 1e7), false,
          random.below(2) == 0 ? 1 : log_uniform(random, 0.01, 1)};
}

/// The least time in which any motion can go from rest to rest: the slowest joint's S-curve, in closed form.
double least_time(const JointLimits& limits, const Config& from, const Config& to) {
  double slowest = 0;
  for (Eigen::Index i = 0; i < from.size(); ++i) {
    const double d = std::abs(to[i] - from[i]);
    if (d == 0) continue;
    const double a = limits.acceleration[i];
    const double j = limits.jerk[i];
    const double ramp = a / j;
    const double free_peak =
        d >= 2 * a * ramp * ramp ? a / 2 * (std::sqrt(ramp * ramp + 4 * d / a) - ramp) : std::cbrt(d * d * j / 4);
    const double peak = std::min(free_peak, limits.velocity[i]);
    slowest = std::max(slowest, d / peak + (peak >= a * ramp ? peak / a + ramp : 2 * std::sqrt(peak / j)));
  }
  return slowest;
}

/// A robot with no geometry, so that only its limits matter.
Robot ghost(RobotDescription robot) {
  robot.disabled_pairs.emplace();
  return Robot(std::move(robot));
}

TEST(Audit, FindsEachPlantedFault) {
  const Planner planner = planner_for(puck());
  const Config zero = values({0, 0});
  const auto holds = [&](double x, double time, const GroupOptions& limits, const World& world = {}) -> bool {
    const JointGroup group(planner.group().robot(), limits);
    const Trajectory motion(group.joint_names(), {{0, zero, zero, zero}, {time, values({x, 0}), zero, zero}});
    return is_sound({.status = Status::kSuccess, .trajectory = motion}, group, world, zero, values({x, 0}));
  };
  // One metre in one second peaks at a velocity of 1.875, an acceleration of 5.774 and a jerk of 60.
  EXPECT_TRUE(holds(1, 1, {1.88, 5.78, 60.1}));
  EXPECT_FALSE(holds(1, 1, {.velocity = 1.87}));
  EXPECT_FALSE(holds(1, 1, {.acceleration = 5.7}));
  EXPECT_FALSE(holds(1, 1, {.jerk = 59.9}));
  EXPECT_FALSE(holds(1.000001, 1, {}));
  EXPECT_FALSE(holds(1, 1 + 0.5e-9, {}));
  EXPECT_FALSE(holds(1, 1, {}, post_at(0.5, 0.149)));
}

TEST(Motion, OfTheArmAmongRandomObstaclesIsSound) {
  const JointGroup& arm = wren().group();
  int blocked = 0;
  for (int seed = 0; seed < 40; ++seed) {
    Random random(seed);
    const auto somewhere = [&random] {
      const double angle = random.uniform(0, kTurn);
      const double radius = random.uniform(0.55, 0.8);
      return make_pose({radius * std::cos(angle), radius * std::sin(angle), random.uniform(0.2, 0.9)},
                       {random.uniform(0, 3), random.uniform(0, 3), 0});
    };
    World world;
    world.add({"table", Box{{1.4, 1.6, 0.04}}, make_pose({0.4, 0, -0.02})});
    world.add({"plate", Box{{0.3, 0.3, 0.002}}, somewhere()});
    world.add({"rod", Cylinder{.radius = 0.01, .length = 0.4}, somewhere()});
    world.add({"handle", Capsule{.radius = 0.03, .length = 0.3}, somewhere()});
    world.add({"ball", Sphere{0.12}, somewhere()});
    world.add({"crate", box_mesh({0.2, 0.15, 0.1}), somewhere()});
    if (seed % 2 == 0) world.set_margin(0.015);
    if (seed % 3 == 0) world.attach({"part", Box{{0.2, 0.03, 0.03}}, "tool"});
    const ReferenceScene reference(arm, world);
    const Config start = random_free_config(arm, reference, random);
    const Config goal = random_free_config(arm, reference, random);
    blocked += line_collides(reference, start, goal) ? 1 : 0;
    const PlanResult result = wren().plan(world, start, JointGoal{goal}, seeded(seed));
    ASSERT_TRUE(is_sound(result, arm, world, start, goal)) << "seed " << seed;
    const CheckResult check = wren().check(world, result.trajectory.value(), start, {JointGoal{goal}});
    EXPECT_TRUE(check) << "seed " << seed << ": " << check.message;
  }
  EXPECT_GE(blocked, 10) << "too few plans had anything to avoid";
}

TEST(Motion, KeepsWidelyVariedLimitsOverTinyAndLongDistances) {
  const Robot robot = ghost(branching_robot());
  const std::vector<std::string> joints = JointGroup(robot).joint_names();
  for (int seed = 0; seed < 400; ++seed) {
    Random random(seed);
    const JointGroup group(robot, random_limits(joints, random));
    const Config start = random_config(group, random);
    const double share = seed % 2 == 0 ? 1 : log_uniform(random, 1e-13, 1);
    const Config goal = start + share * (random_config(group, random) - start);
    const PlanResult result = Planner(group).plan({}, start, JointGoal{goal}, seeded(seed));
    ASSERT_TRUE(is_sound(result, group, {}, start, goal)) << "seed " << seed;
    const double optimum = least_time(group.limits(), start, end_of(result));
    EXPECT_GE(result.stats.duration, optimum) << "seed " << seed;
    if (share < 1) continue;  // A tiny move takes a few steps of time, however near its goal is.
    EXPECT_LE(result.stats.duration, 1.5 * optimum) << "seed " << seed;
  }
}

TEST(Motion, KeepsWidelyVariedLimitsRoundObstacles) {
  for (int seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const Planner planner = planner_for(puck(), random_limits({"slide_x", "slide_y"}, random));
    const World world = wall(random.uniform(0.3, 0.9));
    const Config start = values({random.uniform(-1, -0.06), random.uniform(-0.3, 0.3)});
    const Config goal = values({random.uniform(0.06, 1), random.uniform(-0.3, 0.3)});
    const PlanResult result = planner.plan(world, start, JointGoal{goal}, seeded(seed));
    ASSERT_TRUE(is_sound(result, planner.group(), world, start, goal)) << "seed " << seed;
  }
}

TEST(Motion, ScaleSlowsTime) {
  const Config start = values({-0.8, 0.1});
  const JointGoal goal{values({0.9, -0.5})};
  const double full_speed = planner_for(puck()).plan({}, start, goal).trajectory.value().duration();
  for (const double scale : {0.5, 0.1, 0.003}) {
    const Trajectory slow = planner_for(puck(), {.scale = scale}).plan({}, start, goal).trajectory.value();
    const Config one = values({1, 1});
    EXPECT_TRUE(
        keeps_limits(slow, {-one, one, 2 * scale * one, 10 * scale * scale * one, 500 * std::pow(scale, 3) * one}));
    EXPECT_NEAR(slow.duration() * scale / full_speed, 1, 0.05) << "scale " << scale;
  }
}

TEST(Motion, MayStartAndEndOnLimits) {
  const World world = wall(0.9);  // The way round runs close to a limit too.
  for (int seed = 0; seed < 100; ++seed) {
    Random random(seed);
    const Planner planner = planner_for(puck(), random_limits({"slide_x", "slide_y"}, random));
    const Config start = values({-1, random.below(3) - 1.0});
    const Config goal = values({1, random.below(3) - 1.0});
    const PlanResult result = planner.plan(world, start, JointGoal{goal}, seeded(seed));
    ASSERT_TRUE(is_sound(result, planner.group(), world, start, goal)) << "seed " << seed;
  }
}

TEST(Motion, FromJustPastALimitGoesNoFartherPastIt) {
  const Planner planner = planner_for(puck());
  const Config start = values({-1.0001, 0});
  const Config goal = values({0.5, 0});
  for (int seed = 0; seed < 20; ++seed) {
    const PlanResult result = planner.plan(wall(0.5), start, JointGoal{goal}, seeded(seed));
    ASSERT_TRUE(is_sound(result, planner.group(), wall(0.5), start, goal)) << "seed " << seed;
  }
}

TEST(Motion, MayStartAndEndAMicrometreFromContact) {
  const Planner planner = planner_for(puck());
  const Config start = values({-0.050501, 0});
  const Config goal = -start;
  for (int seed = 0; seed < 20; ++seed) {
    const PlanResult result = planner.plan(wall(0.5), start, JointGoal{goal}, seeded(seed));
    ASSERT_TRUE(is_sound(result, planner.group(), wall(0.5), start, goal)) << "seed " << seed;
  }
}

TEST(Motion, ToWhereItAlreadyIsHasOnePoint) {
  const Planner planner = planner_for(puck());
  const Config q = values({0.3, -1});
  const PlanResult result = planner.plan({}, q, JointGoal{q});
  ASSERT_TRUE(is_sound(result, planner.group(), {}, q, q));
  EXPECT_EQ(result.trajectory.value().points().size(), 1U);
}

TEST(HugeLimits, OfVelocityAccelerationOrJerkAreUsable) {
  const Config start = values({-0.5, 0});
  const Config goal = values({0.5, 0.1});
  for (const double huge : {1e16, 1e300}) {
    for (int which = 1; which < 8; ++which) {
      const auto limit = [&](int bit, double usual) { return (which & bit) != 0 ? huge : usual; };
      const Planner planner = planner_for(puck(), {limit(1, 2), limit(2, 10), limit(4, 500)});
      for (const World& world : {World(), wall(0.5)}) {
        SCOPED_TRACE(testing::Message() << huge << " in the limits of mask " << which);
        const PlanResult result = planner.plan(world, start, JointGoal{goal}, seeded(which));
        EXPECT_TRUE(is_sound(result, planner.group(), world, start, goal));
        EXPECT_LT(result.stats.duration, 5);
      }
    }
  }
}

/// Some exporters write 1e16 for "no limit". The arm's fingers keep their limits.
RobotDescription without_position_limits(RobotDescription robot) {
  for (Joint& joint : robot.joints) {
    if (joint.type == JointType::kFixed || joint.parent == "palm") continue;
    joint.lower = -1e16;
    joint.upper = 1e16;
  }
  return robot;
}

class HugePositionLimits : public testing::TestWithParam<const char*> {};

TEST_P(HugePositionLimits, OfSlidesStillGiveAShortWayRound) {
  const Planner planner = planner_for(without_position_limits(puck()));
  const Config start = values({-0.5, 0});
  const Config goal = values({0.5, 0.1});
  for (int seed = 0; seed < 5; ++seed) {
    const PlanResult result = planner.plan(wall(0.5), start, JointGoal{goal}, seeded(seed, GetParam()));
    ASSERT_TRUE(is_sound(result, planner.group(), wall(0.5), start, goal)) << "seed " << seed;
    EXPECT_LT(result.stats.duration, 10) << "seed " << seed;
  }
}

TEST_P(HugePositionLimits, OfTurningJointsStillGiveAShortWayRound) {
  const JointGroup arm(Robot(without_position_limits(wren().group().robot().description())), "arm",
                       {.acceleration = 10.0, .jerk = 300.0});
  const Planner planner(arm);
  const World world = table_and_pillar();
  const PoseGoal pose{"tool", reference_pose(arm, "tool", left_of_pillar())};
  for (const Goal& goal : {Goal(JointGoal{left_of_pillar()}), Goal(pose)}) {
    const PlanResult result = planner.plan(world, right_of_pillar(), goal, seeded(1, GetParam()));
    ASSERT_TRUE(is_sound(result, arm, world, right_of_pillar()));
    EXPECT_TRUE(reaches(arm, end_of(result), pose));
    EXPECT_LT(result.stats.duration, 20);
  }
}

INSTANTIATE_TEST_SUITE_P(Planners, HugePositionLimits, testing::Values("rrt-connect", "ompl:RRTConnect"),
                         [](const auto& planner) { return planner.index == 0 ? "Default" : "Ompl"; });

TEST(ContinuousJoint, KeepsItsWindingAndTakesTheShortWay) {
  for (int seed = 0; seed < 200; ++seed) {
    Random random(seed);
    const Planner planner = planner_for(boom(), random_limits({"spin"}, random));
    const Config start = values({random.uniform(-1, 1) * log_uniform(random, 1, 5e4)});
    const Config goal = values({random.uniform(-20, 20)});
    const PlanResult result = planner.plan({}, start, JointGoal{goal}, seeded(seed));
    ASSERT_TRUE(is_sound(result, planner.group(), {}, start, goal)) << "seed " << seed;
    EXPECT_LE(std::abs(end_of(result)[0] - start[0]), kTurn / 2) << "seed " << seed;
  }
}

TEST(ContinuousJoint, TakesTheLongWayIfTheShortOneIsBlocked) {
  const Planner planner = planner_for(boom());
  const World world = post_at_angle(0.5);
  for (const double turns : {0, -3, 1000}) {
    const Config start = values({turns * kTurn});
    const PlanResult result = planner.plan(world, start, JointGoal{values({1})}, seeded(1));
    ASSERT_TRUE(is_sound(result, planner.group(), world, start, values({1}))) << turns << " turns";
    EXPECT_NEAR(end_of(result)[0] - start[0], 1 - kTurn, 1e-9);
  }
}

// With gears, a whole turn of the motor does not bring the boom back to where it was.
TEST(GearedJoint, IsFreeAndKeepsTheLimitsOfItsFollower) {
  for (const double multiplier : {0.5, -0.37, 2.5}) {
    const Planner planner = planner_for(geared_boom(multiplier));
    const Config start = values({7 * kTurn});
    const Config goal = values({start[0] + 1});
    const World world = post_at_angle(multiplier * start[0] - std::copysign(0.3, multiplier));
    const PlanResult result = planner.plan(world, start, JointGoal{goal}, seeded(1));
    ASSERT_TRUE(is_sound(result, planner.group(), world, start, goal)) << "multiplier " << multiplier;
    const Config share = values({1 / std::abs(multiplier)});
    EXPECT_TRUE(keeps_limits(result.trajectory.value(),
                             {values({-HUGE_VAL}), values({HUGE_VAL}), 2 * share, 10 * share, 500 * share}));
  }
}

TEST(GearedJoint, EndsWithItsFollowerWhereTheGoalPutsIt) {
  const Config start = values({0});
  const Config goal = values({5});
  for (const double multiplier : {0.5, -0.37, 2.5}) {
    SCOPED_TRACE(testing::Message() << "multiplier " << multiplier);
    const Planner planner = planner_for(geared_boom(multiplier));
    const PoseGoal pose{"boom", reference_pose(planner.group(), "boom", goal)};
    for (const Goal& either : {Goal(JointGoal{goal}), Goal(pose)}) {
      const PlanResult result = planner.plan({}, start, either, seeded(1));
      ASSERT_TRUE(is_sound(result, planner.group(), {}, start));
      EXPECT_TRUE(reaches(planner.group(), end_of(result), pose)) << (either.index() == 0 ? "joint goal" : "pose goal");
    }
  }
}

TEST(GearedJoint, ReachesAFreeGoalThoughATurnFromItCollides) {
  const Planner planner = planner_for(geared_boom(0.5));
  const World world = post_at_angle(0.5 * (5 - kTurn));
  const PlanResult result = planner.plan(world, values({0}), JointGoal{values({5})}, seeded(1));
  EXPECT_TRUE(is_sound(result, planner.group(), world, values({0}), values({5})));
}

TEST(GearedJoint, GoesTheLongWayOnlyToTheSamePlace) {
  const Planner planner = planner_for(geared_boom(0.5));
  const World world = post_at_angle(0.5);
  const PoseGoal pose{"boom", reference_pose(planner.group(), "boom", values({2}))};
  // The only way is two turns back. A search need not look so far, but must not stop after one.
  const PlanResult result = planner.plan(world, values({0}), JointGoal{values({2})}, {.timeout = 0.2});
  if (result.status == Status::kTimeout) return;
  ASSERT_TRUE(is_sound(result, planner.group(), world, values({0})));
  EXPECT_TRUE(reaches(planner.group(), end_of(result), pose));
}

TEST(Timing, OfAFreeMoveIsNearTheOptimum) {
  const Robot robot = ghost(serial_arm(6));
  for (int seed = 0; seed < 200; ++seed) {
    Random random(seed);
    const double acceleration = log_uniform(random, 2, 30);
    const double ramp = log_uniform(random, 0.002, 0.1);
    const JointGroup group(robot, {log_uniform(random, 0.5, 4), acceleration, acceleration / ramp});
    const Config start = random_config(group, random);
    const Config goal = random_config(group, random);
    const PlanResult result = Planner(group).plan({}, start, JointGoal{goal}, seeded(seed));
    ASSERT_TRUE(result) << result.message;
    const double optimum = least_time(group.limits(), start, goal);
    EXPECT_GE(result.stats.duration, optimum) << "seed " << seed;
    // Smoothing takes one ramp of the acceleration more than the optimum does.
    EXPECT_LE(result.stats.duration, 1.05 * optimum + ramp) << "seed " << seed;
  }
}

/// Plans round an obstacle with open space beside it, with many seeds.
void expect_flow(const Planner& planner, const World& world, const Config& start, const Config& goal) {
  const JointLimits& limits = planner.group().limits();
  for (int seed = 0; seed < 40; ++seed) {
    const PlanResult result = planner.plan(world, start, JointGoal{goal}, seeded(seed));
    ASSERT_TRUE(result) << result.message;
    ASSERT_GT(result.path.size(), 2U) << "the path has no corner";
    const Trajectory& trajectory = result.trajectory.value();
    double stopping = 0;
    for (std::size_t i = 1; i < result.path.size(); ++i)
      stopping += least_time(limits, result.path[i - 1], result.path[i]);
    EXPECT_LT(trajectory.duration(), stopping) << "seed " << seed;
    double slowest = 1;
    for (int i = 150; i <= 850; ++i) {
      const Config velocity = state_at(trajectory, trajectory.duration() * i / 1000, 1);
      slowest = std::min(slowest, velocity.cwiseQuotient(limits.velocity).cwiseAbs().maxCoeff());
    }
    EXPECT_GT(slowest, 0.1) << "seed " << seed;
  }
}

TEST(Timing, FlowsRoundAWall) { expect_flow(planner_for(puck()), wall(0.4), values({-0.8, 0}), values({0.8, 0})); }

TEST(Timing, FlowsRoundAPillar) { expect_flow(wren(), table_and_pillar(), right_of_pillar(), left_of_pillar()); }

TEST(Refine, IsNeverSlowerAndStillSound) {
  const World world = table_and_pillar();
  const PoseGoal pose{"tool", reference_pose(wren().group(), "tool", left_of_pillar())};
  const std::vector<Goal> goals{pose, JointGoal{values({1.2, 0.5, 1.45, 0, 1.19, 0})}};
  for (int seed = 0; seed < 10; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    PlanOptions options = seeded(seed);
    const double plain = wren().plan(world, right_of_pillar(), goals, options).trajectory.value().duration();
    options.refine = 0.1;
    const PlanResult refined = wren().plan(world, right_of_pillar(), goals, options);
    ASSERT_TRUE(is_sound(refined, wren().group(), world, right_of_pillar()));
    EXPECT_TRUE(wren().check(world, refined.trajectory.value(), right_of_pillar(), {goals.at(refined.goal_index)}));
    EXPECT_EQ(refined.path.back(), end_of(refined));
    EXPECT_LE(refined.trajectory.value().duration(), plain);
  }
}

TEST(Refine, FindsAQuickerWayThroughASlalom) {
  const Planner planner = planner_for(puck());
  World world;
  for (const double x : {-0.4, 0.0, 0.4})
    world.add({"wall", Box{{0.01, 1.4, 1}}, make_pose({x, x == 0 ? -0.3 : 0.3, 0})});
  const Config start = values({-0.8, 0});
  const Config goal = values({0.8, 0});
  int quicker = 0;
  for (int seed = 0; seed < 10; ++seed) {
    PlanOptions options = seeded(seed);
    const double plain = planner.plan(world, start, JointGoal{goal}, options).trajectory.value().duration();
    options.refine = 0.1;
    const PlanResult refined = planner.plan(world, start, JointGoal{goal}, options);
    ASSERT_TRUE(is_sound(refined, planner.group(), world, start, goal)) << "seed " << seed;
    EXPECT_LE(refined.trajectory.value().duration(), plain) << "seed " << seed;
    quicker += refined.trajectory.value().duration() < plain ? 1 : 0;
  }
  EXPECT_GT(quicker, 0);
}
}  // namespace
}  // namespace clearway::test
