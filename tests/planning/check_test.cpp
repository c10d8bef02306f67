// Planner::check, on trajectories with planted faults.
#include <gtest/gtest.h>

#include "tests/planning/audit.hpp"
#include "tests/planning/fixtures.hpp"
#include "tests/support/input_error.hpp"

namespace clearway::test {
namespace {
TrajectoryPoint rest(double time, const Config& q) { return {time, q, Config::Zero(q.size()), Config::Zero(q.size())}; }

Trajectory of_puck(std::vector<TrajectoryPoint> points) { return {{"slide_x", "slide_y"}, std::move(points)}; }

/// One metre along x in one second. It peaks at a velocity of 1.875, an acceleration of 10 / sqrt(3) and a jerk of 60.
Trajectory sweep() { return of_puck({rest(0, values({-0.5, 0})), rest(1, values({0.5, 0}))}); }

/// The message of a check that must fail with `status`.
std::string fault(const CheckResult& result, Status status) {
  EXPECT_EQ(to_string(result.status), to_string(status)) << result.message;
  EXPECT_FALSE(result);
  EXPECT_FALSE(result.clearance.has_value());
  return result.message;
}

TEST(Check, ReportsTheLeastClearanceOfASoundTrajectory) {
  const CheckResult result = planner_for(puck()).check(post_at(0, 0.2), sweep());
  ASSERT_TRUE(result) << result.message;
  const TimedProximity& nearest = result.clearance.value();
  EXPECT_EQ(nearest.first, "tool");
  EXPECT_EQ(nearest.second, "post");
  EXPECT_NEAR(nearest.distance, 0.05, 1e-4);
  EXPECT_NEAR(nearest.time, 0.5, 0.01);
}

TEST(Check, FindsAThinWallBetweenTwoPoints) {
  const CheckResult result = planner_for(puck()).check(wall(1), sweep());
  EXPECT_THAT(fault(result, Status::kCollision), mentions("'tool'", "'wall'"));
  EXPECT_NEAR(state_at(sweep(), result.time)[0], -0.0505, 2e-6);
}

TEST(Check, TellsAGrazeFromANearMiss) {
  const Planner planner = planner_for(puck());
  for (const double margin : {0.0, 0.03}) {
    for (const double gap : {-1e-5, 1e-5}) {
      World world = post_at(0.123, 0.15 + margin + gap);
      world.set_margin(margin);
      EXPECT_EQ(planner.check(world, sweep()).status, gap < 0 ? Status::kCollision : Status::kSuccess)
          << "margin " << margin << ", gap " << gap;
    }
  }
}

TEST(Check, FollowsTheCurveAndNotTheLineBetweenPoints) {
  std::vector<TrajectoryPoint> points = sweep().points();
  points[0].velocities[1] = 1;  // The curve bulges to y = 5 / 16.
  points[1].velocities[1] = -1;
  const Planner planner = planner_for(puck());
  EXPECT_TRUE(planner.check(post_at(0, 0), of_puck(points)));
  fault(planner.check(post_at(0, 0.45), of_puck(points)), Status::kCollision);
}

TEST(Check, FindsAGrainPlantedInTheWayOfAPlan) {
  const JointGroup& arm = wren().group();
  for (int seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    World world = table_and_pillar();
    const Trajectory plan =
        wren().plan(world, right_of_pillar(), JointGoal{left_of_pillar()}, seeded(seed)).trajectory.value();
    const double planted = plan.duration() * detail::Random(seed).uniform(0.3, 1);
    world.add({"grain", Sphere{0.001}, reference_pose(arm, "left_finger", state_at(plan, planted))});
    const ReferenceScene reference(arm, world);
    ASSERT_TRUE(reference.collides(state_at(plan, planted)));
    const CheckResult result = wren().check(world, plan);
    EXPECT_THAT(fault(result, Status::kCollision), mentions("'grain'"));
    EXPECT_LE(result.time, planted);
    EXPECT_LT(reference.clearance(state_at(plan, result.time)), 2e-6);
    for (int i = 0; i < 50; ++i) EXPECT_FALSE(reference.collides(state_at(plan, result.time * i / 50)));
  }
}

TEST(Check, FindsABreachOfEachRateByOnePartInAMillion) {
  struct Rate {
    const char* name;
    LimitOverride GroupOptions::*limit;
    double peak;
    double time;
  };
  for (const Rate& rate : {Rate{"velocity", &GroupOptions::velocity, 1.875, 0.5},
                           Rate{"acceleration", &GroupOptions::acceleration, 10 / std::sqrt(3), 0.5 - std::sqrt(3) / 6},
                           Rate{"jerk", &GroupOptions::jerk, 60, 0}}) {
    GroupOptions options;
    options.*rate.limit = rate.peak * (1 + 1e-6);
    EXPECT_TRUE(planner_for(puck(), options).check({}, sweep())) << rate.name;
    options.*rate.limit = rate.peak * (1 - 1e-6);
    const CheckResult result = planner_for(puck(), options).check({}, sweep());
    EXPECT_THAT(fault(result, Status::kLimitBreach), mentions("'slide_x'", rate.name));
    EXPECT_NEAR(result.time, rate.time, 1e-3) << rate.name;
  }
}

TEST(Check, FindsAnOvershootBetweenPointsThatAreInsideTheLimits) {
  for (const double side : {-1, 1}) {
    std::vector points{rest(0, values({0, 0.75 * side})), rest(1, values({0, 0.75 * side}))};
    points[0].velocities[1] = side;
    points[1].velocities[1] = -side;
    const CheckResult result = planner_for(puck()).check({}, of_puck(points));
    EXPECT_THAT(fault(result, Status::kLimitBreach), mentions("'slide_y'", "position", "0.0625"));
    EXPECT_NEAR(state_at(of_puck(points), result.time)[1], side, 1e-4);
  }
}

TEST(Check, ReportsTheEarlierOfTwoFaults) {
  const Planner planner = planner_for(puck(), {.velocity = 1.8});  // Passed at x = -0.13.
  fault(planner.check(post_at(-0.2, 0), sweep()), Status::kCollision);
  EXPECT_THAT(fault(planner.check(post_at(0.3, 0), sweep()), Status::kLimitBreach), mentions("1.8", "0.075"));
}

TEST(Check, JudgesASinglePoint) {
  const Planner planner = planner_for(puck());
  EXPECT_TRUE(planner.check(wall(1), of_puck({rest(0, values({0.5, 0}))})));
  fault(planner.check(wall(1), of_puck({rest(0, values({0, 0}))})), Status::kCollision);
  fault(planner.check(wall(1), of_puck({rest(0, values({1.1, 0}))})), Status::kLimitBreach);
}

TEST(Check, FindsAWrongStart) {
  const Planner planner = planner_for(puck());
  const std::vector<Goal> goals{JointGoal{values({0.5, 0})}};
  const Config start = values({-0.5, 0});
  EXPECT_TRUE(planner.check({}, sweep(), start, goals));
  EXPECT_THAT(fault(planner.check({}, sweep(), values({-0.5, 0.001}), goals), Status::kWrongStart),
              mentions("'slide_y'", "0.001"));
  std::vector<TrajectoryPoint> late = sweep().points();
  late[0].time = 0.01;
  EXPECT_THAT(fault(planner.check({}, of_puck(late), start, goals), Status::kWrongStart), mentions("0.01 s"));
  std::vector<TrajectoryPoint> moving = sweep().points();
  moving[0].velocities[1] = 0.25;
  EXPECT_THAT(fault(planner.check({}, of_puck(moving), start, goals), Status::kWrongStart),
              mentions("'slide_y'", "0.25"));
}

TEST(Check, FindsAWrongEnd) {
  const Planner planner = planner_for(puck());
  const Config start = values({-0.5, 0});
  const Goal reached = PoseGoal{"tool", make_pose({0.5, 0, 0})};
  const Goal other_joints = JointGoal{values({0.5, 0.002})};
  const Goal other_place = PoseGoal{"tool", make_pose({0.503, 0, 0})};
  const Goal other_turn = PoseGoal{"tool", make_pose({0.5, 0, 0}, {0, 0, 0.004})};
  const auto wrong_end = [&](const Trajectory& trajectory, const Goal& goal) {
    const CheckResult result = planner.check({}, trajectory, start, {goal});
    EXPECT_EQ(result.time, 1);
    return fault(result, Status::kWrongEnd);
  };
  EXPECT_THAT(wrong_end(sweep(), other_joints), mentions("'slide_y'", "0.002"));
  EXPECT_THAT(wrong_end(sweep(), other_place), mentions("'tool'", "3 mm"));
  EXPECT_THAT(wrong_end(sweep(), other_turn), mentions("'tool'", "0.004 rad"));
  EXPECT_TRUE(planner.check({}, sweep(), start, {other_joints, reached, other_place}));
  for (const auto field : {&TrajectoryPoint::velocities, &TrajectoryPoint::accelerations}) {
    std::vector<TrajectoryPoint> points = sweep().points();
    (points[1].*field)[0] = 1e-12;
    EXPECT_THAT(wrong_end(of_puck(points), reached), mentions("'slide_x'", "1e-12"));
  }
}

TEST(Check, LetsAContinuousJointEndWholeTurnsAwayButNotStartSo) {
  const Planner planner = planner_for(boom());
  const Trajectory turn({"spin"}, {rest(0, values({0})), rest(2, values({1}))});
  EXPECT_TRUE(planner.check({}, turn, values({0}), {JointGoal{values({1 - 3 * kTurn})}}));
  fault(planner.check({}, turn, values({0}), {JointGoal{values({1 + kTurn / 2})}}), Status::kWrongEnd);
  fault(planner.check({}, turn, values({kTurn}), {JointGoal{values({1})}}), Status::kWrongStart);
}

TEST(Check, FindsAGearedFollowerLeftHalfATurnFromItsGoal) {
  const Planner planner = planner_for(geared_boom(0.5));
  const Trajectory turn({"motor"}, {rest(0, values({0})), rest(2, values({1}))});
  EXPECT_TRUE(planner.check({}, turn, values({0}), {JointGoal{values({1})}}));
  EXPECT_EQ(planner.check({}, turn, values({0}), {JointGoal{values({1 + kTurn})}}).status, Status::kWrongEnd);
}

TEST(Check, MatchesJointsByName) {
  const Planner planner = planner_for(puck());
  const Trajectory along_y({"slide_y", "slide_x"}, sweep().points());
  EXPECT_TRUE(planner.check(post_at(0.3, 0), along_y, values({0, -0.5}), {JointGoal{values({0, 0.5})}}));
  fault(planner.check(post_at(0, 0.3), along_y), Status::kCollision);
  // Velocities and accelerations go with their joint too.
  for (const auto field : {&TrajectoryPoint::velocities, &TrajectoryPoint::accelerations}) {
    std::vector<TrajectoryPoint> points = sweep().points();
    (points[0].*field)[1] = 11;
    EXPECT_THAT(fault(planner.check({}, Trajectory(along_y.joint_names(), points)), Status::kLimitBreach),
                mentions("'slide_x'"));
  }
}

TEST(Check, RefusesOtherJoints) {
  const Planner planner = planner_for(puck());
  const Trajectory misnamed({"slide_x", "slide_z"}, sweep().points());
  const Trajectory partial({"slide_x"}, {rest(0, values({0}))});
  EXPECT_THAT(input_error_of([&] { return planner.check({}, misnamed); }), mentions("'slide_z'", "'slide_y'"));
  EXPECT_THAT(input_error_of([&] { return planner.check({}, partial); }), mentions("'slide_y'"));
}
}  // namespace
}  // namespace clearway::test
