// Straight moves, and goals that leave something free.
#include "clearway/kinematics/internal/tool_chain.hpp"
#include "tests/tasks/measures.hpp"

namespace clearway::test {
namespace {
TEST(StraightMove, KeepsToItsLineAndSpeedWhereverItSucceeds) {
  detail::Random random(5);
  int followed = 0;
  for (const Planner& planner : {wren(), planner_for(serial_arm(7))}) {
    for (int i = 0; i < 30; ++i) {
      const Config start = 0.7 * random_config(planner.group(), random);
      const auto some = [&random](double most) {
        return Eigen::Vector3d(Eigen::Vector3d::NullaryExpr([&] { return random.uniform(-most, most); }));
      };
      const Eigen::Vector3d shift = some(0.12);  // Compilers evaluate arguments in different orders.
      const LinearGoal goal{{"tool", reference_pose(planner.group(), "tool", start) * make_pose(shift, some(0.4))},
                            i % 3 == 0   ? 0.1
                            : i % 3 == 1 ? 0.5
                                         : 50};
      const PlanResult result = planner.plan(World(), start, goal, seeded(i));
      if (result.status == Status::kLineNotFollowed || result.status == Status::kStartInCollision) continue;
      ++followed;
      ASSERT_TRUE(is_sound(result, planner.group(), World(), start)) << i;
      EXPECT_TRUE(reaches(planner.group(), end_of(result), goal.pose)) << i;
      EXPECT_TRUE(keeps_line(planner.group(), goal, result.trajectory.value())) << i;
      EXPECT_TRUE(planner.check(World(), result.trajectory.value(), start, {goal})) << i;
    }
  }
  EXPECT_GT(followed, 30);
}

TEST(StraightMove, TakesLittleLongerThanItsLengthOverItsSpeed) {
  const PlanResult result =
      wren().plan(table(), wren_at(down_at(0.5, -0.2, 0.2)), LinearGoal{down_at(0.5, 0.2, 0.2), 0.2});
  ASSERT_TRUE(result) << result.message;
  EXPECT_GT(result.stats.duration, 2);
  const Trajectory quickest =
      wren().plan(table(), wren_at(down_at(0.5, 0.1, 0.3)), LinearGoal{down_at(0.5, 0.1, 0.05)}).trajectory.value();
  EXPECT_LT(line_errors(wren().group(), "tool", quickest, 0, quickest.duration()).offset, 1e-5);
  EXPECT_LT(result.stats.duration, 2.15);
}

TEST(StraightMove, MayOnlyTurnOrStayWhereItIs) {
  const Config start = wren_at(down_at(0.5, 0, 0.2));
  for (const double yaw : {0.0, 1e-7, 1.0}) {
    const LinearGoal goal{down_at(0.5, 0, 0.2, yaw), 0.05};
    const PlanResult result = wren().plan(table(), start, goal);
    ASSERT_TRUE(is_sound(result, wren().group(), table(), start)) << yaw;
    EXPECT_TRUE(reaches(wren().group(), end_of(result), goal.pose));
    EXPECT_LT(result.stats.duration, 1);
  }
}

TEST(StraightMove, SaysHowFarItGotAndWhy) {
  const Planner planner = planner_for(puck());
  const LinearGoal across{{"tool", make_pose({0.5, 0, 0})}, 1};
  // The puck's edge meets the wall when its centre is 60 mm short of it.
  EXPECT_THAT(planner.plan(thick_wall(), values({-0.5, 0}), across),
              fails_with(Status::kLineNotFollowed, "44% of the way", "collision", "'wall'"));
  const LinearGoal beyond{{"tool", make_pose({1.5, 0, 0})}, 1};
  EXPECT_THAT(planner.plan(World(), values({-0.5, 0}), beyond),
              fails_with(Status::kLineNotFollowed, "75% of the way", "'slide_x'", "upper limit of 1"));
  EXPECT_THAT(wren().plan(World(), wren_at(down_at(0.5, 0, 0.3)), LinearGoal{down_at(1.5, 0, 0.3), 1}),
              fails_with(Status::kLineNotFollowed, "% of the way", "singularity"));
}

TEST(StraightMove, SlowsNearASingularityAndKeepsItsBranch) {
  // The wrist passes close to straight, where the joints on each side of it have to swing round.
  const Config start = values({-0.2, 0.3, 1.2, 1.3, 0.2, -1.3});
  LinearGoal goal{{"tool", reference_pose(wren().group(), "tool", start)}, 1};
  goal.pose.X_WL.translation().y() += 0.2;
  for (const double side : {0.0, -0.4}) {
    goal.pose.X_WL.translation().y() += side;
    const PlanResult result = wren().plan(World(), start, goal);
    ASSERT_TRUE(is_sound(result, wren().group(), World(), start));
    EXPECT_TRUE(keeps_line(wren().group(), goal, result.trajectory.value()));
    EXPECT_GT(end_of(result)[4], 0);
    EXPECT_LT(result.stats.duration, 4);
  }
}

TEST(StraightMove, DoesWithoutWhatTheGoalLeavesFree) {
  const Planner planner = planner_for(planar_arm());
  const Config start = values({0, 1.5});
  LinearGoal goal{{"tool", make_pose({0.3, 0.5, 0})}, 0.3};
  EXPECT_THAT(planner.plan(World(), start, goal), fails_with(Status::kLineNotFollowed, "2 joints"));
  goal.pose.free_axis = Eigen::Vector3d::UnitZ();
  const PlanResult result = planner.plan(World(), start, goal);
  ASSERT_TRUE(is_sound(result, planner.group(), World(), start));
  EXPECT_LT(line_errors(planner.group(), "tool", result.trajectory.value(), 0, result.stats.duration).offset, 5e-4);
}

TEST(StraightMove, PassesThroughASingularityAndLeavesOne) {
  const Config start = values({0, 0.3, 1.2, 0, -0.2, 0});
  for (const double miss : {0.0, 0.002}) {
    const LinearGoal goal{{"tool", reference_pose(wren().group(), "tool", values({miss, 0.1, 1.3, 0, 0.2, 0}))}, 0.1};
    const PlanResult result = wren().plan(World(), start, goal);
    ASSERT_TRUE(is_sound(result, wren().group(), World(), start)) << miss;
    EXPECT_TRUE(keeps_line(wren().group(), goal, result.trajectory.value()));
    EXPECT_LT(std::abs(end_of(result)[3]), 0.5) << "the wrist swung round";
  }
  const Planner planner = planner_for(planar_arm());
  const Config stretched = values({0, 0});
  LinearGoal inwards{{"tool", make_pose({-0.2, 0, 0}) * reference_pose(planner.group(), "tool", stretched)}, 0.2};
  inwards.pose.free_axis = Eigen::Vector3d::UnitZ();
  const PlanResult result = planner.plan(World(), stretched, inwards);
  ASSERT_TRUE(is_sound(result, planner.group(), World(), stretched));
  EXPECT_LT(line_errors(planner.group(), "tool", result.trajectory.value(), 0, result.stats.duration).offset, 5e-4);
}

TEST(StraightMove, TakesOverFromAnyStateOnItsLine) {
  const LinearGoal goal{down_at(0.5, 0.2, 0.2, 0.5), 0.3};
  const Trajectory first = wren().plan(table(), wren_at(down_at(0.45, -0.2, 0.25)), goal).trajectory.value();
  for (const double time : {0.02, 0.05, 0.1, 0.15, 0.7, first.duration() - 0.15, first.duration() - 0.08}) {
    const TrajectoryPoint now = first.sample(time);
    const PlanOptions moving{.start_velocity = now.velocities, .start_acceleration = now.accelerations};
    const PlanResult result = wren().plan(table(), now.positions, goal, moving);
    ASSERT_TRUE(result) << time << ": " << result.message;
    const Trajectory& second = result.trajectory.value();
    EXPECT_EQ(second.points().front().velocities, now.velocities);
    EXPECT_TRUE(keeps_limits(second, wren().group().limits()));
    EXPECT_TRUE(keeps_line(wren().group(), goal, second)) << time;
    EXPECT_LT(time + second.duration(), first.duration() + 0.15);
    if (time != 0.7) continue;
    EXPECT_THAT(wren().plan(table(), now.positions, LinearGoal{down_at(0.3, 0, 0.2)}, moving),
                fails_with(Status::kLineNotFollowed, "straight move"));
  }
}

TEST(Check, RefutesACurveOrAHurryWhereALineWasAsked) {
  const Config start = wren_at(down_at(0.5, -0.2, 0.2));
  const PoseGoal pose = down_at(0.5, 0.2, 0.2);
  EXPECT_THAT(wren().check(World(), wren().plan(World(), start, pose).trajectory.value(), start, {LinearGoal{pose}}),
              fails_with(Status::kConstraintBreach, "off its line"));
  const Trajectory straight = wren().plan(World(), start, LinearGoal{pose, 0.2}).trajectory.value();
  EXPECT_THAT(wren().check(World(), straight, start, {LinearGoal{pose, 0.198}}),
              fails_with(Status::kConstraintBreach, "past its speed of 0.198"));
}

TEST(ToolChain, BoundsTheAccelerationAndJerkOfItsTool) {
  constexpr double kStep = 1e-3;
  detail::Random random(6);
  std::array<double, 3> tightest{};
  for (const Planner& planner : {planner_for(branching_robot()), planner_for(planar_arm())}) {
    const JointGroup& group = planner.group();
    const detail::ToolChain chain(group, "tool", Pose::Identity());
    for (int i = 0; i < 500; ++i) {
      // Most rates are zero, so that no term of a bound can hide the lack of another.
      const auto rates = [&] {
        return Config(
            Config::NullaryExpr(group.size(), [&] { return random.below(3) == 0 ? random.uniform(-3, 3) : 0; }));
      };
      const std::array<Config, 4> c{random_config(group, random), rates(), rates(), rates()};
      const auto at = [&](double t) {
        return Eigen::Matrix4d(
            reference_pose(group, "tool", c[0] + t * (c[1] + t / 2 * (c[2] + t / 3 * c[3]))).matrix());
      };
      const Eigen::Matrix4d second = (at(kStep) - 2 * at(0) + at(-kStep)) / (kStep * kStep);
      const Eigen::Matrix4d third =
          (at(2 * kStep) - 2 * at(kStep) + 2 * at(-kStep) - at(-2 * kStep)) / (2 * std::pow(kStep, 3));
      const std::array<Config, 3> most{c[1].cwiseAbs(), c[2].cwiseAbs(), c[3].cwiseAbs()};
      const auto [origin, axis] = chain.max_acceleration(c[0].data(), most[0].data(), most[1].data(), 0);
      const double jerk = chain.max_jerk(c[0].data(), most[0].data(), most[1].data(), most[2].data(), 0);
      const std::array shares{second.col(3).norm() / (origin + 1e-3), second.col(0).norm() / (axis + 1e-3),
                              third.col(3).norm() / (jerk + 1e-3)};
      for (std::size_t k = 0; k < 3; ++k) tightest.at(k) = std::max(tightest.at(k), shares.at(k));
    }
  }
  EXPECT_THAT(tightest, testing::Each(testing::AllOf(testing::Gt(0.9), testing::Le(1))));
}

TEST(LooseGoal, TurnsAboutItsFreeAxisToGetClear) {
  // Only along the slot is the palm narrow enough.
  World world = table();
  for (const double x : {0.44, 0.56}) world.add({"jaw", Box{{0.02, 0.4, 0.12}}, make_pose({x, 0, 0.06})});
  PoseGoal goal = down_at(0.5, 0, 0.05, 1.57);
  EXPECT_EQ(wren().plan(world, left_of_pillar(), goal, {.timeout = 0.1}).status, Status::kGoalInCollision);
  goal.free_axis = Eigen::Vector3d::UnitZ();
  const PlanResult result = wren().plan(world, left_of_pillar(), goal, seeded(1));
  ASSERT_TRUE(is_sound(result, wren().group(), world, left_of_pillar()));
  const Pose X_WT = reference_pose(wren().group(), "tool", end_of(result));
  EXPECT_LT((X_WT.translation() - goal.X_WL.translation()).norm(), 1e-5);
  EXPECT_LT(angle_between(X_WT.linear().col(2), -Eigen::Vector3d::UnitZ()), 1e-4);
}

TEST(LooseGoal, ReachesSeveralPosesWithJointsThatTheyShare) {
  const Planner planner = planner_for(branching_robot());
  detail::Random random(2);
  for (int i = 0; i < 10; ++i) {
    const Config answer = random_config(planner.group(), random);
    AllPoses goal;
    for (const char* link : {"tool", "camera"})
      goal.poses.push_back({link, reference_pose(planner.group(), link, answer)});
    const PlanResult result = planner.plan(World(), random_config(planner.group(), random), goal, seeded(i));
    ASSERT_TRUE(result) << result.message;
    for (const PoseGoal& pose : goal.poses) EXPECT_TRUE(reaches(planner.group(), end_of(result), pose));
    goal.poses[1].X_WL.translation().x() += 1;
    EXPECT_THAT(planner.solve_ik(World(), answer, {goal}), fails_with(Status::kGoalUnreachable, "'camera'"));
  }
}
}  // namespace
}  // namespace clearway::test
