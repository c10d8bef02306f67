// Path goals: what the planner's motions do, by kinematics of the tests' own, and what the proof makes of others.
#include "tests/support/input_error.hpp"
#include "tests/tasks/measures.hpp"

namespace clearway::test {
namespace {
using Eigen::Vector3d;

PathGoal through(const std::vector<Vector3d>& points, const Vector3d& rpy = {0, std::numbers::pi, 0}) {
  PathGoal goal{"tool"};
  for (const Vector3d& point : points) goal.poses.push_back({make_pose(point, rpy)});
  return goal;
}

PathGoal on_gantry(const std::vector<Vector3d>& points) { return through(points, {0, 0, 0}); }

PathGoal rectangle() {
  return through(
      {{0.4, 0, 0.1}, {0.4, 0.1, 0.1}, {0.55, 0.1, 0.1}, {0.55, -0.1, 0.1}, {0.4, -0.1, 0.1}, {0.4, 0, 0.1}});
}

/// Of radius 0.1, about (x, 0, z).
PathGoal circle(double x, double z) {
  PathGoal goal = through({{x + 0.1, 0, z}, {x - 0.1, 0, z}, {x + 0.1, 0, z}});
  goal.poses[1].via = Vector3d(x, 0.1, z);
  goal.poses[2].via = Vector3d(x, -0.1, z);
  return goal;
}

struct Sample {
  double time;  ///< From the first of the follow times.
  Pose X_FT;
  double speed;
};

std::vector<Sample> samples_of(const JointGroup& group, const PlanResult& result, const std::string& frame = "base",
                               const std::string& link = "tool") {
  const ReferenceScene reference(group, World());
  const auto [begin, end] = result.follow_times.value();
  const auto pose = [&](double time) -> Pose {
    const std::vector<Pose> poses = reference.link_poses(state_at(result.trajectory.value(), time));
    return (frame == "base" ? Pose::Identity() : poses[group.robot().link_index(frame)].inverse()) *
           poses[group.robot().link_index(link)];
  };
  std::vector<Sample> samples;
  for (int i = 0; begin + 2e-3 * i + 1e-5 < end; ++i) {
    const double time = begin + 2e-3 * i;
    samples.push_back(
        {time - begin, pose(time), (pose(time + 1e-5).translation() - pose(time).translation()).norm() / 1e-5});
  }
  return samples;
}

/// The least and the greatest, outside ramps of that length.
std::pair<double, double> speeds_of(const std::vector<Sample>& samples, double ramp) {
  std::pair range(1e9, 0.0);
  for (const Sample& sample : samples) {
    if (sample.time > ramp && sample.time < samples.back().time - ramp)
      range.first = std::min(range.first, sample.speed);
    range.second = std::max(range.second, sample.speed);
  }
  return range;
}

double distance_from(const PathGoal& lines, const Vector3d& point) {
  double least = 1e9;
  for (std::size_t i = 1; i < lines.poses.size(); ++i) {
    const Vector3d from = lines.poses[i - 1].X_FT.translation();
    const Vector3d along = lines.poses[i].X_FT.translation() - from;
    least = std::min(
        least, (point - from - std::clamp((point - from).dot(along) / along.squaredNorm(), 0.0, 1.0) * along).norm());
  }
  return least;
}

TEST(ToolPath, GoesRoundACircleAtASteadySpeed) {
  PathGoal goal = circle(0.45, 0.1);
  goal.speed = 0.2;
  goal.min_speed = 0.195;
  const PlanResult result = wren().plan(table(), left_of_pillar(), goal, seeded(0));
  ASSERT_TRUE(is_sound(result, wren().group(), table(), left_of_pillar()));
  const std::vector<Sample> samples = samples_of(wren().group(), result);
  double swept = 0;
  for (const Sample& sample : samples) {
    const Vector3d spoke = sample.X_FT.translation() - Vector3d(0.45, 0, 0.1);
    ASSERT_LT(std::hypot(spoke.head<2>().norm() - 0.1, spoke.z()), 1e-4);
    swept += std::remainder(std::atan2(spoke.y(), spoke.x()) - swept, 2 * std::numbers::pi);
  }
  EXPECT_NEAR(swept, 2 * std::numbers::pi, 1e-3);
  EXPECT_THAT(speeds_of(samples, 0.2), testing::Pair(testing::Gt(0.198), testing::Le(0.2)));
  EXPECT_LT(samples.back().time, 1.06 * std::numbers::pi);
}

TEST(ToolPath, CutsCornersOnlyAsFarAsItsBlendAllows) {
  PathGoal goal = rectangle();
  goal.speed = 0.15;
  for (const double blend : {0.0, 0.015, 1.0}) {
    goal.blend = blend;
    const PlanResult result = wren().plan(table(), left_of_pillar(), goal, seeded(0));
    ASSERT_TRUE(is_sound(result, wren().group(), table(), left_of_pillar())) << blend;
    const std::vector<Sample> samples = samples_of(wren().group(), result);
    for (const Sample& sample : samples) {
      const Vector3d at = sample.X_FT.translation();
      const bool is_in_blend = std::ranges::any_of(
          goal.poses, [&](const PathPose& corner) { return (corner.X_FT.translation() - at).norm() < blend; });
      ASSERT_LT(distance_from(goal, at), 5e-4 + (is_in_blend ? blend / 2 : 0)) << blend;
    }
    EXPECT_THAT(speeds_of(samples, 0.2), testing::Pair(testing::Gt(blend > 0 ? 0.14 : 0.01), testing::Le(0.15)))
        << blend;
  }
}

TEST(ToolPath, GainsNoRoomFromABlendWhereItIsStraightButForRounding) {
  std::vector<Vector3d> bowed;
  std::vector<Vector3d> rounded;
  for (int i = 0; i <= 400; ++i) {
    const Vector3d on_line(0.4 + 0.00037 * i, -0.1 + 0.00043 * i, 0.1);
    rounded.emplace_back((on_line * 1e4).array().round() / 1e4);
    bowed.emplace_back(on_line + Vector3d(0, 0, 0.0012 * std::sin(std::numbers::pi * i / 400)));
  }
  const Trajectory off = wren().plan(table(), left_of_pillar(), through(bowed), seeded(0)).trajectory.value();
  PathGoal goal = through(rounded);
  goal.blend = 0.05;
  EXPECT_EQ(wren().check(table(), off, left_of_pillar(), {goal}).status, Status::kConstraintBreach);
}

TEST(ToolPath, MustReachItsMinSpeedHoweverShortItIs) {
  PathGoal goal = through({{0.4, 0, 0.1}, {0.45, 0, 0.1}});
  goal.speed = 100;
  goal.min_speed = 80;
  EXPECT_THAT(wren().plan(table(), left_of_pillar(), goal, seeded(0)),
              fails_with(Status::kPathNotFollowed, "min_speed"));
}

TEST(ToolPath, SaysWhichSpeedWouldWork) {
  PathGoal goal = rectangle();
  goal.speed = 0.3;
  goal.min_speed = 0.25;
  const PlanResult result = wren().plan(table(), left_of_pillar(), goal, seeded(0));
  ASSERT_THAT(result,
              fails_with(Status::kPathNotFollowed, "% of the way", "under its min_speed of 0.25", "would work"));
  const Failure& failure = result.failure.value();
  const double along = failure.amounts.at("progress") * 0.7;
  EXPECT_THAT((std::array{0.1, 0.25, 0.45, 0.6}), testing::Contains(testing::DoubleNear(along, 2e-3)));
  goal.speed = failure.amounts.at("feasible_speed");
  goal.min_speed = 0.8 * goal.speed;
  EXPECT_TRUE(wren().plan(table(), left_of_pillar(), goal, seeded(0)));
}

TEST(ToolPath, SaysHowFarItGotAndWhy) {
  const Planner planner = planner_for(puck());
  const auto plan = [&](const World& world, double from, double to) {
    return planner.plan(world, values({-0.5, 0.5}), on_gantry({{from, 0, 0}, {to, 0, 0}}), seeded(0));
  };
  EXPECT_THAT(plan(thick_wall(), -0.5, 0.5), fails_with(Status::kPathNotFollowed, "44% of the way", "'wall'"));
  EXPECT_THAT(plan({}, -0.5, 1.5), fails_with(Status::kPathNotFollowed, "75% of the way", "upper limit of 1"));
  EXPECT_THAT(plan({}, 1.5, 0), fails_with(Status::kPathNotFollowed, " 0% of the way", "out of reach"));
}

TEST(ToolPath, FollowsWhateverTheJointsCanDo) {
  detail::Random random(3);
  for (const Planner& planner : {wren(), planner_for(serial_arm(7)), planner_for(serial_arm(9))}) {
    const JointGroup& group = planner.group();
    const ReferenceScene reference(group, World());
    for (int i = 0; i < 4;) {
      const Config from = 0.7 * random_config(group, random);
      const Config to = from + 0.25 * random_config(group, random);
      if (line_collides(reference, from, to)) continue;
      PathGoal goal{"tool"};
      for (int k = 0; k <= 100; ++k)
        goal.poses.push_back({reference_pose(group, "tool", from + (to - from) * k / 100)});
      if (++i % 2 == 0) goal.free_axis = Vector3d::UnitZ();
      const Config start = random_free_config(group, reference, random);
      const PlanResult result = planner.plan({}, start, goal, seeded(i));
      ASSERT_TRUE(is_sound(result, group, {}, start)) << i;
      for (const Sample& sample : samples_of(group, result))
        ASSERT_LT(distance_from(goal, sample.X_FT.translation()), 5e-4);
      EXPECT_TRUE(planner.check({}, result.trajectory.value(), start, {goal})) << i;
    }
  }
}

TEST(ToolPath, BeginsWhereTheWristHasRoomForAllOfIt) {
  RobotDescription robot = gantry();
  robot.links.back().name = robot.joints.back().child = "head";
  Joint& wrist = add_joint(robot, "wrist", JointType::kRevolute, "head", "tool", Pose::Identity());
  wrist.lower = -6;
  wrist.upper = 6;
  const Planner planner = planner_for(robot);
  PathGoal goal{"tool"};
  for (int i = 0; i <= 4; ++i) goal.poses.push_back({make_pose({0.1 * i, 0, 0}, {0, 0, 1 + 2.0 * i})});
  const PlanResult result = planner.plan({}, values({0, 0.1, 1}), goal, seeded(0));
  ASSERT_TRUE(result) << result.message;
  EXPECT_NEAR(end_of(result)[2], 9 - 2 * std::numbers::pi, 1e-3);
}

/// A gantry, and a "platter" that turns about the z axis at x = 1.
Planner gantry_and_turntable() {
  RobotDescription robot = gantry();
  add_joint(robot, "turn", JointType::kContinuous, "base", "platter", make_pose({1, 0, 0}));
  return planner_for(robot);
}

TEST(ToolPath, TurnsThePartWhereTheToolCannotReach) {
  const Planner planner = gantry_and_turntable();
  PathGoal goal = circle(0, 0);
  goal.frame = "platter";
  goal.speed = 0.1;
  goal.orientation_tolerance = std::numbers::pi;
  const PlanResult result = planner.plan({}, values({0, 0, 0}), goal, seeded(0));
  ASSERT_TRUE(is_sound(result, planner.group(), {}, values({0, 0, 0})));
  const std::vector<Sample> samples = samples_of(planner.group(), result, "platter");
  for (const Sample& sample : samples) ASSERT_NEAR(sample.X_FT.translation().norm(), 0.1, 5e-4);
  EXPECT_THAT(speeds_of(samples, 1), testing::Pair(testing::Gt(0.095), testing::Le(0.1)));
}

TEST(ToolPath, TakesAPartPastAFixedTool) {
  World world = table();
  world.add({"wheel", Sphere{0.01}, make_pose({0.5, 0, 0.15})});
  world.attach({"casting", Box{{0.1, 0.1, 0.02}}, "tool", make_pose({0, 0, 0.06})});
  PathGoal goal = through({{-0.04, 0.03, 0.022}, {0.04, -0.03, 0.022}});
  goal.link = "wheel";
  goal.frame = "casting";
  const PlanResult result = wren().plan(world, left_of_pillar(), goal, seeded(0));
  ASSERT_TRUE(is_sound(result, wren().group(), world, left_of_pillar()));
  for (const Sample& sample : samples_of(wren().group(), result))
    ASSERT_LT(distance_from(goal, (sample.X_FT * make_pose({0, 0, 0.06})).inverse() * Vector3d(0.5, 0, 0.15)), 5e-4);
}

TEST(ToolPath, SmoothsAwayNoiseInClosePoses) {
  detail::Random random(1);
  std::vector<Vector3d> points;
  for (int i = 0; i <= 10'000; ++i)
    points.emplace_back(2e-5 * i + random.uniform(-5e-5, 5e-5), random.uniform(-5e-5, 5e-5), 0);
  PathGoal goal = on_gantry(points);
  goal.speed = 0.05;
  goal.min_speed = 0.045;
  const PlanResult result = planner_for(puck()).plan({}, values({0, 0}), goal, seeded(0));
  ASSERT_TRUE(result) << result.message;
  EXPECT_EQ(result.follow_times.value().begin, 0);
  EXPECT_LT(result.stats.duration, 4.3);
  EXPECT_LT(result.trajectory.value().points().size(), 500);
}

TEST(ToolPath, RefusesWhatIsAmbiguousOrImpossible) {
  const auto error_with = [](const auto& change) {
    PathGoal goal = on_gantry({{0, 0, 0}, {0.2, 0, 0}});
    change(goal);
    return input_error_of([&] { return planner_for(puck()).plan({}, values({0, 0}), goal); });
  };
  EXPECT_THAT(error_with([](PathGoal& goal) { goal.poses[1].via = Vector3d(0.3, 0, 0); }),
              mentions("pose 1", "in line"));
  EXPECT_THAT(error_with([](PathGoal& goal) { goal.poses[0].via = Vector3d(0, 1, 0); }), mentions("pose 0", "via"));
  EXPECT_THAT(error_with([](PathGoal& goal) {
                goal.poses[1] = {Pose::Identity(), Vector3d(0, 1, 0)};
              }),
              mentions("two arcs"));
  EXPECT_THAT(error_with([](PathGoal& goal) {
                goal.poses[1].X_FT = make_pose({1, 0, 0}, {0, 0, 3.1416});
              }),
              mentions("half a turn"));
  EXPECT_THAT(error_with([](PathGoal& goal) { goal.min_speed = goal.speed = 0.1; }), mentions("min_speed"));
  EXPECT_THAT(error_with([](PathGoal& goal) { goal.poses.pop_back(); }), mentions("1 poses"));
  EXPECT_THAT(error_with([](PathGoal& goal) { goal.frame = "tool"; }), mentions("no planned joint", "relative"));
  PathGoal straight = on_gantry({{0, 0, 0}, {0.2, 0, 0}});
  straight.poses[1].via = Vector3d(0.05, 0, 0);
  EXPECT_NEAR(planner_for(puck()).plan({}, values({0, 0}), straight).stats.path_length, 0.2, 1e-6);
}

/// The gantry stops at each point, a second apart.
Trajectory stopping_at(const std::vector<Vector3d>& points) {
  std::vector<TrajectoryPoint> stops;
  stops.reserve(points.size());
  for (const Vector3d& point : points)
    stops.push_back({static_cast<double>(stops.size()), point.head<2>(), values({0, 0}), values({0, 0})});
  return {{"slide_x", "slide_y"}, stops};
}

CheckResult check_stops(const PathGoal& goal, const std::vector<Vector3d>& points, std::optional<FollowTimes> times) {
  const Trajectory trajectory = stopping_at(points);
  return planner_for(puck()).check({}, Motion{trajectory, {{0, 0, trajectory.duration(), times}}}, points[0].head<2>(),
                                   {goal});
}

/// The Frechet distance between close samples of two polylines, by Eiter and Mannila's recurrence.
double frechet_distance(const std::vector<Vector3d>& first, const std::vector<Vector3d>& second) {
  const auto sampled = [](const std::vector<Vector3d>& corners) {
    std::vector<Vector3d> points{corners[0]};
    for (std::size_t i = 1; i < corners.size(); ++i) {
      for (int k = 1; k <= 60; ++k) points.emplace_back(corners[i - 1] + (corners[i] - corners[i - 1]) * k / 60);
    }
    return points;
  };
  const std::vector<Vector3d> columns = sampled(second);
  std::vector<double> row(columns.size() + 1, 1e9);
  row[0] = 0;
  for (const Vector3d& point : sampled(first)) {
    double diagonal = std::exchange(row[0], 1e9);
    for (std::size_t k = 1; k < row.size(); ++k)
      diagonal =
          std::exchange(row[k], std::max(std::min({diagonal, row[k], row[k - 1]}), (point - columns[k - 1]).norm()));
  }
  return row.back();
}

TEST(PathProof, AgreesWithTheFrechetDistance) {
  detail::Random random(8);
  const auto somewhere = [&random] { return Vector3d(random.uniform(-0.02, 0.02), random.uniform(-0.02, 0.02), 0); };
  for (int i = 0; i < 60; ++i) {
    const std::vector<Vector3d> path{somewhere(), somewhere(), somewhere(), somewhere()};
    const std::vector<Vector3d> stops{path[0], somewhere(), somewhere(), somewhere(), path[3]};
    const double distance = frechet_distance(path, stops);
    PathGoal goal = on_gantry(path);
    goal.position_tolerance = 1.005 * distance;
    EXPECT_TRUE(check_stops(goal, stops, {{0, 4}})) << i;
    goal.position_tolerance = distance - 5e-4;  // Samples overstate it by up to half their spacing.
    EXPECT_EQ(check_stops(goal, stops, {{0, 4}}).status, Status::kConstraintBreach) << i;
  }
}

TEST(PathProof, RefutesWhatSkipsTurnsBackOrStrays) {
  const Vector3d a(0, 0, 0);
  const Vector3d b(0.1, 0, 0);
  const Vector3d c(0.1, 0.1, 0);
  PathGoal goal = on_gantry({a, b, c, a});
  for (const auto times : {std::optional<FollowTimes>(), std::optional(FollowTimes{0, 3})}) {
    EXPECT_TRUE(check_stops(goal, {a, b, c, a}, times));
    EXPECT_THAT(check_stops(goal, {a, c, b, a}, times), fails_with(Status::kConstraintBreach, "off its path"));
    EXPECT_FALSE(check_stops(goal, {a, b, a, a}, times));
    EXPECT_FALSE(check_stops(goal, {a, a, a, a}, times));
    EXPECT_TRUE(check_stops(goal, {a, b + Vector3d(4.9e-4, 0, 0), c, a}, times));
    EXPECT_FALSE(check_stops(goal, {a, b + Vector3d(5.1e-4, 0, 0), c, a}, times));
  }
  EXPECT_FALSE(check_stops(goal, {a, b, 0.9 * b, b, c, a}, {}));
  EXPECT_TRUE(check_stops(goal, {c, a, b, c, a}, {}));
  EXPECT_FALSE(check_stops(goal, {c, a, b, c, a}, {{0.5, 4}}));
  EXPECT_FALSE(check_stops(goal, {a, b, c, a, b, a}, {{0, 3}}));
  const std::vector<Vector3d> cutting{a, {0.08, 0, 0}, {0.1, 0.02, 0}, c, a};
  for (const double blend : {0.0, 0.018, 0.02}) {
    goal.blend = blend;
    EXPECT_EQ(static_cast<bool>(check_stops(goal, cutting, {})), blend == 0.02) << blend;
  }
}

TEST(PathProof, HoldsATrajectoryToItsSpeeds) {
  // A quintic from rest to rest peaks at 1.875 times its mean speed.
  const std::vector<Vector3d> points{{0, 0, 0}, {0.1, 0, 0}, {0.2, 0, 0}, {0.3, 0, 0}};
  PathGoal goal = on_gantry({points.front(), points.back()});
  goal.speed = 0.1876;
  EXPECT_TRUE(check_stops(goal, points, {}));
  goal.min_speed = 0.01;
  EXPECT_THAT(check_stops(goal, points, {}), fails_with(Status::kConstraintBreach, "under its min_speed"));
  goal.speed = 0.1874;
  EXPECT_THAT(check_stops(goal, points, {}), fails_with(Status::kConstraintBreach, "past its speed"));
}

TEST(PathProof, HoldsTheToolToItsTurn) {
  PathGoal goal = circle(0.45, 0.1);
  goal.speed = 0.2;
  const Trajectory trajectory = wren().plan({}, left_of_pillar(), goal).trajectory.value();
  const auto check_with = [&](const Vector3d& rpy) {
    PathGoal other = goal;
    other.poses[1].X_FT = other.poses[1].X_FT * make_pose({0, 0, 0}, rpy);
    return static_cast<bool>(wren().check({}, trajectory, left_of_pillar(), {other}));
  };
  EXPECT_TRUE(check_with({0, 0.004, 0}));
  EXPECT_FALSE(check_with({0, 0.0055, 0}));
  EXPECT_FALSE(check_with({0, 0, 0.0055}));
  goal.free_axis = Vector3d::UnitZ();
  EXPECT_TRUE(check_with({0, 0, 1}));
  EXPECT_FALSE(check_with({0.0055, 0, 0}));
}
}  // namespace
}  // namespace clearway::test
