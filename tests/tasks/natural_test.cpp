// Motions that keep clear, and that do nothing for no reason.
#include "tests/support/input_error.hpp"
#include "tests/tasks/pick_and_place.hpp"

namespace clearway::test {
namespace {
/// How near the puck comes to a ball.
double least_gap(const PlanResult& result, const Config& centre, double radius) {
  double least = HUGE_VAL;
  for (const double time : milliseconds(0, result.stats.duration))
    least = std::min(least, (state_at(result.trajectory.value(), time) - centre).norm() - radius - 0.05);
  return least;
}

Config travel_of(const Trajectory& trajectory) {
  const std::vector<TrajectoryPoint>& points = trajectory.points();
  Config travel = Config::Zero(points[0].positions.size());
  for (std::size_t i = 1; i < points.size(); ++i) travel += (points[i].positions - points[i - 1].positions).cwiseAbs();
  return travel;
}

Config end_of(const PlanResult& result) { return result.trajectory.value().points().back().positions; }

PlanOptions with_clearance(double clearance, std::uint64_t seed = 0) {
  PlanOptions options = seeded(seed);
  options.clearance = clearance;
  return options;
}

TEST(Clearance, IsKeptByDefaultAndCanBeWidenedOrTurnedOff) {
  const Planner planner = planner_for(puck());
  // The direct motion passes the post at 1 mm.
  const auto gap = [&](const PlanOptions& options) {
    const PlanResult result =
        planner.plan(post_at(0, 0), values({-0.6, 0.151}), JointGoal{values({0.6, 0.151})}, options);
    return least_gap(result, values({0, 0}), 0.1);
  };
  for (int seed = 0; seed < 4; ++seed) {
    EXPECT_GT(gap(seeded(seed)), 0.01);
    EXPECT_GT(gap(with_clearance(0.08, seed)), 0.08);
  }
  EXPECT_GT(gap(seeded(0, "ompl:RRTConnect")), 0.01);
  EXPECT_NEAR(gap(with_clearance(0)), 0.001, 1e-5);
  EXPECT_THAT(input_error_of([&] { return gap(with_clearance(-1)); }), mentions("clearance"));
}

TEST(Clearance, GivesWayOnlyForThePairThatIsNearAtAnEnd) {
  World world = post_at(0, 0);
  world.add({"stop", Sphere{0.1}, make_pose({0.752, 0.151, 0})});
  const PlanResult result =
      planner_for(puck()).plan(world, values({-0.6, 0.151}), JointGoal{values({0.6, 0.151})}, seeded(0));
  EXPECT_GT(least_gap(result, values({0, 0}), 0.1), 0.01);
  EXPECT_GT(least_gap(result, values({0.752, 0.151}), 0.1), 0.8 * 0.002 - 1e-6);
}

TEST(Clearance, GivesWayInAGapThatIsTooNarrowAndNowhereElse) {
  World world = post_at(0.5, -0.151);
  for (const double side : {-1, 1}) world.add({"wall", Box{{0.02, 1, 1}}, make_pose({0, side * 0.556, 0})});
  for (const char* planner : {"rrt-connect", "ompl:RRTConnect"}) {
    const PlanResult result = planner_for(puck()).plan(world, values({-0.6, 0}), JointGoal{values({0.9, 0})},
                                                       {.planner = planner, .timeout = 4});
    ASSERT_TRUE(result) << result.message;
    if (planner == PlanOptions().planner) {
      EXPECT_GT(least_gap(result, values({0.5, -0.151}), 0.1), 0.01);
    }
  }
}

TEST(Clearance, IsKeptByAnArmOnItsRealGeometry) {
  const ReferenceScene reference(wren().group(), World({table_and_pillar().obstacles().back()}));
  for (int seed = 0; seed < 3; ++seed) {
    const PlanResult result =
        wren().plan(table_and_pillar(), left_of_pillar(), JointGoal{right_of_pillar()}, seeded(seed));
    for (int i = 0; i <= 100; ++i)
      ASSERT_GT(reference.obstacle_clearance(state_at(result.trajectory.value(), result.stats.duration * i / 100)),
                0.01);
  }
}

TEST(NaturalMotion, LeavesStillAJointThatNeedNotMove) {
  RobotDescription robot = puck();
  add_joint(robot, "spin", JointType::kRevolute, "tool", "spindle", Pose::Identity());
  for (int seed = 0; seed < 8; ++seed) {
    const PlanResult result =
        planner_for(robot).plan(wall(0.4), values({-0.5, 0, 1}), JointGoal{values({0.5, 0, 1})}, seeded(seed));
    EXPECT_LT(travel_of(result.trajectory.value())[2], 1e-9);
  }
}

TEST(NaturalMotion, GoesRoundAnObstacleInTheConfigurationThatItStartsIn) {
  World world = table();
  world.add({"box", Box{{0.2, 0.05, 0.3}}, make_pose({0.5, 0, 0.15})});
  const Config start = wren_at(down_at(0.5, 0.25, 0.1));
  for (int seed = 0; seed < 6; ++seed) {
    const PlanResult result = wren().plan(world, start, down_at(0.5, -0.25, 0.1), seeded(seed));
    ASSERT_TRUE(result) << result.message;
    EXPECT_LT((end_of(result) - wren_at(down_at(0.5, -0.25, 0.1))).norm(), 1e-3);
  }
}

TEST(NaturalMotion, CarriesALoadLevelRoundAnObstacle) {
  World world = table_and_pillar();
  world.attach({"cup", Sphere{0.02}, "tool", Pose::Identity(), {"left_finger", "right_finger"}});
  for (int seed = 0; seed < 6; ++seed) {
    const PlanResult result = wren().plan(world, left_of_pillar(), JointGoal{right_of_pillar()}, seeded(seed));
    EXPECT_LT(worst_tilt(wren().group(), {"tool", {0, 0, 1}, {0, 0, -1}}, result.trajectory.value()), 0.6) << seed;
  }
}

/// The gantry on a third slide along x, so that the tool's x is the sum of "rail" and "slide_x".
Planner gantry_on_rail(double rail_speed) {
  RobotDescription robot = bare_base("gantry_on_rail");
  add_joint(robot, "rail", JointType::kPrismatic, "base", "carriage", Pose::Identity(), {1, 0, 0}, -1, 1).velocity =
      rail_speed;
  add_joint(robot, "slide_x", JointType::kPrismatic, "carriage", "bridge", Pose::Identity(), {1, 0, 0}, -1, 1);
  add_joint(robot, "slide_y", JointType::kPrismatic, "bridge", "tool", Pose::Identity(), {0, 1, 0}, -1, 1);
  return planner_for(robot);
}

TEST(SpareJoints, ShareTheWorkByTheirSpeeds) {
  const PoseGoal goal{"tool", make_pose({0.8, 0, 0})};
  EXPECT_NEAR(end_of(gantry_on_rail(2).plan({}, Config::Zero(3), goal))[0], 0.4, 0.02);
  EXPECT_LT(std::abs(end_of(gantry_on_rail(0.1).plan({}, Config::Zero(3), goal))[0]), 0.05);
}

TEST(SpareJoints, TakeThePostureAndKeepToTheGoalsBounds) {
  const Planner planner = gantry_on_rail(2);
  const Config start = Config::Zero(3);
  const PoseGoal goal{"tool", make_pose({0.3, 0, 0})};
  EXPECT_NEAR(end_of(planner.plan({}, start, goal, {.posture = {{"rail", -0.5}}}))[0], -0.5, 0.05);
  PoseGoal bounded = goal;
  bounded.bounds = {{"rail", {0.7, 0.9}}};
  const PlanResult result = planner.plan({}, start, bounded);
  EXPECT_THAT(end_of(result)[0], testing::AllOf(testing::Ge(0.7), testing::Lt(0.72)));
  EXPECT_TRUE(planner.check({}, result.trajectory.value(), start, {bounded}));
  EXPECT_THAT(planner.check({}, planner.plan({}, start, goal).trajectory.value(), start, {bounded}),
              fails_with(Status::kWrongEnd, "'rail'"));

  bounded.bounds = {{"rail", {2, 3}}};
  EXPECT_THAT(input_error_of([&] { return planner.plan({}, start, bounded); }), mentions("'rail'", "limits"));
  bounded.bounds = {{"rall", {0, 1}}};
  EXPECT_THAT(input_error_of([&] { return planner.plan({}, start, bounded); }), mentions("'rall'", "'rail'"));
  EXPECT_THAT(input_error_of([&] {
                return planner.plan({}, start, goal, {.posture = {{"rall", 0}}});
              }),
              mentions("posture", "'rall'", "'rail'"));
}

TEST(SpareJoints, EndInMuchTheSamePlaceForAnySeedAndForANearbyGoal) {
  const Planner planner = planner_for(serial_arm(7));
  detail::Random random(5);
  for (int i = 0; i < 20; ++i) {
    const Config start = 0.6 * random_config(planner.group(), random);
    PoseGoal goal{"tool", reference_pose(planner.group(), "tool", 0.6 * random_config(planner.group(), random))};
    const Config end = end_of(planner.plan({}, start, goal, seeded(0)));
    EXPECT_LT((end_of(planner.plan({}, start, goal, seeded(i + 1))) - end).norm(), 1e-9);
    goal.X_WL.translation() *= 0.999;
    EXPECT_LT((end_of(planner.plan({}, start, goal, seeded(0))) - end).cwiseAbs().maxCoeff(), 0.5) << i;
  }
}

TEST(BlockedPose, IsSolvedByMovingAsideWhatTheGoalLeavesFree) {
  RobotDescription robot = puck();
  add_joint(robot, "other", JointType::kPrismatic, "base", "head", Pose::Identity(), {1, 0, 0}, -1, 1);
  robot.links.back().collisions.push_back({.shape = Sphere{0.05}});
  const PlanResult result =
      planner_for(robot).plan({}, values({-0.5, 0.5, 0.5}), PoseGoal{"tool", make_pose({0.5, 0, 0})}, seeded(0));
  ASSERT_TRUE(result) << result.message;
  EXPECT_THAT(std::abs(end_of(result)[2] - 0.5), testing::AllOf(testing::Gt(0.11), testing::Lt(0.3)));
}

TEST(BlockedPose, IsGivenUpAtOnceIfTheToolItselfCollides) {
  RobotDescription robot = serial_arm(7);
  robot.links.back().collisions.push_back({.shape = Sphere{0.03}});
  robot.disabled_pairs.emplace();
  const Planner planner = planner_for(robot);
  PoseGoal goal{"tool", reference_pose(planner.group(), "tool", Config::Constant(7, 0.7))};
  const World world({{"crate", Box{{0.2, 0.2, 0.2}}, goal.X_WL}});
  for (int i = 0; i < 2; ++i, goal.free_axis = Eigen::Vector3d::UnitZ()) {
    const PlanResult result = planner.plan(world, Config::Zero(7), goal, seeded(0));
    EXPECT_EQ(result.status, Status::kGoalInCollision);
    EXPECT_LE(result.failure.value_or(Failure{}).amounts["solutions"], 8) << "one round of IK has eight guesses";
  }
  // A tolerance that reaches out of the crate leaves a solution.
  goal.position_tolerance = 0.25;
  EXPECT_TRUE(planner.plan(world, Config::Zero(7), goal, seeded(0)));
}

TEST(Refining, LetsAnOptimizingPlannerOfOmplGoOn) {
  const auto duration = [](double refine) {
    const PlanOptions options{.planner = "ompl:RRTstar", .timeout = 20, .refine = refine};
    const PlanResult result =
        planner_for(puck()).plan(wall(0.4), values({-0.5, 0.3}), JointGoal{values({0.5, 0.3})}, options);
    EXPECT_TRUE(is_sound(result, planner_for(puck()).group(), wall(0.4), values({-0.5, 0.3})));
    return result.stats.duration;
  };
  EXPECT_LE(duration(0.3), duration(0));
}
}  // namespace
}  // namespace clearway::test
