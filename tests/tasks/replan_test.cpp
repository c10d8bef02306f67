// Moving starts, starts inside the margin, and paths from other planners.
#include "tests/support/input_error.hpp"
#include "tests/tasks/measures.hpp"

namespace clearway::test {
namespace {
PlanOptions moving(const Config& velocity, const Config& acceleration = {}) {
  PlanOptions options = seeded(0);
  options.start_velocity = velocity;
  options.start_acceleration = acceleration;
  return options;
}

void expect_sound_from(const PlanResult& result, const Planner& planner, const World& world,
                       const TrajectoryPoint& state, const Config& goal) {
  ASSERT_TRUE(result) << result.message;
  const Trajectory& trajectory = result.trajectory.value();
  const TrajectoryPoint& first = trajectory.points().front();
  EXPECT_EQ(std::tie(first.positions, first.velocities, first.accelerations),
            std::tie(state.positions, state.velocities, state.accelerations));
  EXPECT_EQ(end_of(result), goal);
  EXPECT_TRUE(keeps_limits(trajectory, planner.group().limits()));
  const ReferenceScene reference(planner.group(), world);
  for (int i = 0; i <= 200; ++i)
    ASSERT_FALSE(reference.collides(state_at(trajectory, trajectory.duration() * i / 200)));
  EXPECT_TRUE(planner.check(world, trajectory, state.positions, {JointGoal{goal}},
                            {.start_velocity = state.velocities, .start_acceleration = state.accelerations}));
  EXPECT_EQ(planner.check(world, trajectory, state.positions, {JointGoal{goal}}).status, Status::kWrongStart);
}

TEST(MovingStart, TakesOverFromAnyInstantOfARunningTrajectory) {
  const World world = table_and_pillar();
  const Trajectory running =
      wren().plan(world, left_of_pillar(), JointGoal{right_of_pillar()}, seeded(1)).trajectory.value();
  for (int i = 1; i < 24; ++i) {
    SCOPED_TRACE(i);
    const TrajectoryPoint now = running.sample(running.duration() * i / 24);
    const Config goal = i % 2 == 0 ? left_of_pillar() : right_of_pillar();
    expect_sound_from(wren().plan(world, now.positions, JointGoal{goal}, moving(now.velocities, now.accelerations)),
                      wren(), world, now, goal);
  }
}

TEST(MovingStart, CarriesOnWithoutStopping) {
  const Planner planner = planner_for(puck());
  // At full speed, 1.6 m and the braking take 0.9 s. Braking first would add 0.2 s.
  const PlanResult result =
      planner.plan(World(), values({-0.8, 0}), JointGoal{values({0.8, 0})}, moving(values({2, 0})));
  expect_sound_from(result, planner, World(), {0, values({-0.8, 0}), values({2, 0}), values({0, 0})}, values({0.8, 0}));
  EXPECT_LT(result.stats.duration, 1);
}

TEST(MovingStart, SwervesWhereItCannotBrakeAndElseSaysSo) {
  const Planner planner = planner_for(puck());
  const TrajectoryPoint now{0, values({-0.24, 0}), values({2, 0}), values({0, 0})};
  const JointGoal goal{values({-0.8, 0})};
  expect_sound_from(planner.plan(wall(0.01), now.positions, goal, moving(now.velocities)), planner, wall(0.01), now,
                    goal.q);
  EXPECT_THAT(planner.plan(wall(0.9), now.positions, goal, moving(now.velocities)),
              fails_with(Status::kCannotStop, "'wall'"));
  EXPECT_THAT(planner.plan(World(), values({0.95, 0}), goal, moving(now.velocities)),
              fails_with(Status::kCannotStop, "'slide_x'", "position limit"));
  EXPECT_THAT(planner.plan(World(), now.positions, goal, moving(values({2.1, 0}))),
              fails_with(Status::kStartOutOfLimits, "velocity", "'slide_x'"));
  EXPECT_THAT(
      input_error_of([&] { return planner.plan_task(World(), now.positions, {WaitStep{1}}, moving(now.velocities)); }),
      mentions("moving", "first"));
}

TEST(MovingStart, BrakesWithinATorqueLimit) {
  RobotDescription robot = boom();
  robot.links.back().inertial = Inertial{2, make_pose({1, 0, 0})};
  const Planner planner = planner_for(robot, {.torque = JointValues{{"spin", 6}}});
  const PlanResult result = planner.plan(World(), values({0}), JointGoal{values({-1})}, moving(values({1.5})));
  expect_sound_from(result, planner, World(), {0, values({0}), values({1.5}), values({0})}, values({-1}));
  EXPECT_LE(worst_torques(planner.group(), World(), result.trajectory.value())[0], 6);
}

TEST(RunningTrajectory, IsCheckedAgainstANewWorldFromAGivenTime) {
  const Planner planner = planner_for(puck());
  World world = post_at(0, 0.5);
  const Trajectory running = planner.plan(world, values({-0.8, 0}), JointGoal{values({0.8, 0})}).trajectory.value();
  world.move("post", make_pose({0, 0, 0}));
  const double half = running.duration() / 2;  // Then it is in the middle of the post, at 2 m/s.
  for (const double time : {0.0, 0.3, half + 0.07})
    EXPECT_THAT(planner.check(world, running, {.from_time = time}), fails_with(Status::kCollision, "'post'")) << time;
  EXPECT_NEAR(planner.check(world, running, {.from_time = 0.3}).time, half - 0.075, 2e-3);
  for (const double time : {half + 0.08, running.points().rbegin()[1].time - 1e-9, 100.0})
    EXPECT_TRUE(planner.check(world, running, {.from_time = time})) << time;
}

TEST(MeasuredStart, IsAtRestIfItsRatesAreOnlyNoise) {
  const Planner planner = planner_for(puck());
  const LinearGoal line{{"tool", make_pose({0.3, 0, 0})}};
  const auto plan = [&](double speed) {
    return planner.plan({}, values({0, 0}), line, {.start_velocity = values({speed, -speed})});
  };
  const PlanResult result = plan(1e-4);
  ASSERT_TRUE(result) << result.message;
  EXPECT_TRUE(
      planner.check({}, result.trajectory.value(), values({0, 0}), {line}, {.start_velocity = values({1e-4, -1e-4})}));
  EXPECT_THAT(plan(0.1), fails_with(Status::kLineNotFollowed, "straight move"));
}

TEST(StartInsideTheMargin, MovesAwayAndThenKeepsTheMargin) {
  const Planner planner = planner_for(puck());
  World world = wall(0.4);
  world.set_margin(0.05);
  const Config start = values({-0.0605, 0});  // 10 mm from the wall.
  for (int seed = 0; seed < 5; ++seed) {
    const PlanResult result = planner.plan(world, start, JointGoal{values({0.5, 0})}, seeded(seed));
    ASSERT_TRUE(is_sound(result, planner.group(), wall(0.4), start, values({0.5, 0})));
    const ReferenceScene reference(planner.group(), world);
    double least = 0.01 - 1e-4;
    for (const double time : milliseconds(0, result.stats.duration)) {
      const double gap = reference.obstacle_clearance(state_at(result.trajectory.value(), time));
      ASSERT_GT(gap, least) << time;
      if (gap > 0.051) least = 0.05;
    }
    EXPECT_TRUE(planner.check(world, result.trajectory.value()));
  }
  EXPECT_EQ(planner.plan(world, values({-0.05, 0}), JointGoal{values({-0.5, 0})}).status, Status::kStartInCollision);
  EXPECT_EQ(planner.plan(world, values({-0.5, 0}), JointGoal{start}).status, Status::kGoalInCollision);
}

TEST(StartInsideTheMargin, IsRefutedIfItSlidesAlongGoesNearerComesBackOrStays) {
  const Planner planner = planner_for(puck());
  World world = wall(0.4);
  world.set_margin(0.05);
  const auto verdict = [&](std::vector<Config> path) {
    path.insert(path.begin(), values({-0.0605, 0}));
    return planner.check(world, planner.retime(World(), path, {.tolerance = 0}).trajectory.value()).status;
  };
  EXPECT_EQ(verdict({values({-0.2, 0.2}), values({-0.5, 0})}), Status::kSuccess);
  EXPECT_EQ(verdict({values({-0.0605, 0.2}), values({-0.5, 0})}), Status::kCollision);
  EXPECT_EQ(verdict({values({-0.06, 0}), values({-0.5, 0})}), Status::kCollision);
  EXPECT_EQ(verdict({values({-0.2, 0}), values({-0.09, 0}), values({-0.5, 0})}), Status::kCollision);
  EXPECT_EQ(verdict({values({-0.07, 0.2})}), Status::kCollision);
}

/// The farthest that any joint is from a path.
double worst_stray(const std::vector<Config>& path, const Trajectory& trajectory) {
  double worst = 0;
  for (const double time : milliseconds(0, trajectory.duration())) {
    const Config q = state_at(trajectory, time);
    double nearest = 1e9;
    for (std::size_t i = 1; i < path.size(); ++i) {
      const Config along = path[i] - path[i - 1];
      const double share = std::clamp((q - path[i - 1]).dot(along) / (along.squaredNorm() + 1e-300), 0.0, 1.0);
      nearest = std::min(nearest, (q - path[i - 1] - share * along).cwiseAbs().maxCoeff());
    }
    worst = std::max(worst, nearest);
  }
  return worst;
}

TEST(Retime, CopesWithRepeatsReversalsAndTinySegments) {
  const Config a = left_of_pillar();
  const Config b = right_of_pillar();
  const auto near_a = [&a](double by) { return Config(a.array() + by); };
  const std::vector<std::vector<Config>> paths{{a},
                                               {a, a},
                                               {a, a, b, b, b},
                                               {a, near_a(1e-15)},
                                               {a, near_a(1e-9)},
                                               {a, near_a(1e-12), near_a(-1e-7), near_a(1e-4), b},
                                               {a, b, near_a(1e-9), b},
                                               {a, b, a}};
  for (const std::vector<Config>& path : paths) {
    for (const double tolerance : {0.0, 1e-6, 0.01, 0.5}) {
      EXPECT_TRUE(is_sound(wren().retime(World(), path, {tolerance}), wren().group(), World(), a, path.back()))
          << path.size() << " " << tolerance;
    }
  }
  const Trajectory there_and_back = wren().retime(World(), {a, b, a}).trajectory.value();
  EXPECT_LT((state_at(there_and_back, there_and_back.duration() / 2) - b).norm(), 1e-9);
}

TEST(Retime, KeepsWithinItsToleranceAndIsQuickerForMore) {
  const Planner planner = planner_for(serial_arm(5));
  detail::Random random(8);
  double stopping = 0;
  double flowing = 0;
  for (int i = 0; i < 6; ++i) {
    std::vector<Config> path{0.2 * random_config(planner.group(), random)};
    for (int k = 0; k < 6; ++k)
      path.emplace_back(path.back() + std::pow(0.1, random.uniform(0.8, 3)) * random_config(planner.group(), random));
    for (const double tolerance : {0.0, 0.003, 0.05}) {
      const PlanResult result = planner.retime(World(), path, {tolerance});
      ASSERT_TRUE(is_sound(result, planner.group(), World(), path.front(), path.back()));
      EXPECT_LE(worst_stray(path, result.trajectory.value()), tolerance + 1e-9);
      (tolerance == 0 ? stopping : flowing) += tolerance == 0.003 ? 0 : result.stats.duration;
    }
  }
  EXPECT_LT(flowing, 0.8 * stopping);
}

TEST(Retime, FlowsAlongADenseCurveThatHugsAnObstacle) {
  const Planner planner = planner_for(puck());
  for (const double radius : {0.5, 0.1502}) {
    std::vector<Config> path;
    for (int i = 0; i <= 500; ++i) path.push_back(radius * values({std::cos(i * 0.01), std::sin(i * 0.01)}));
    const PlanResult result = planner.retime(post_at(0, 0), path);
    ASSERT_TRUE(is_sound(result, planner.group(), post_at(0, 0), path.front(), path.back()));
    // The larger circle is 2.5 m at 2 m/s. The smaller leaves 0.2 mm, which is less than rounding would cut.
    EXPECT_LT(result.stats.duration, radius == 0.5 ? 1.7 : 12) << radius;
  }
}

TEST(Retime, SaysWhereAPathIsAtFault) {
  const Planner planner = planner_for(puck());
  EXPECT_THAT(planner.retime(thick_wall(), {values({-1, 0}), values({-0.5, 0}), values({0.5, 0})}),
              fails_with(Status::kCollision, "waypoint 1", "44%", "'wall'"));
  EXPECT_THAT(planner.retime(World(), {values({0, 0}), values({0, 1.2})}),
              fails_with(Status::kLimitBreach, "waypoint 1", "'slide_y'"));
  EXPECT_THAT(input_error_of([&] {
                return planner.retime(World(), {values({0, 0}), values({0})});
              }),
              mentions("waypoint 1"));
}
}  // namespace
}  // namespace clearway::test
