// Independent arms, judged by closed forms and by brute force at offsets across the skew.
#include "clearway/planning/arms.hpp"

#include <span>

#include "tests/support/input_error.hpp"
#include "tests/tasks/pick_and_place.hpp"

namespace clearway::test {
namespace {
const ArmsOptions kPatient{.timeout = 120};

/// A ball of radius 0.05 that goes through some places.
Arm disc(const std::string& name, const std::vector<Eigen::Vector2d>& places) {
  static const Planner planner = planner_for(puck());
  Arm arm{name, planner, places.front()};
  for (const Eigen::Vector2d& place : std::span(places).subspan(1)) arm.task.emplace_back(move_to(JointGoal{place}));
  return arm;
}
std::vector<Arm> crossing() { return {disc("a", {{-0.5, 0}, {0.5, 0}}), disc("b", {{0, -0.5}, {0, 0.5}})}; }

/// Where an arm's planned joints are, so long after its controller starts.
Config config_at(const Arm& arm, const std::vector<Segment>& segments, double time) {
  Config q = arm.start;
  for (const Segment& segment : segments) {
    const auto* motion = std::get_if<Motion>(&segment);
    const double duration = motion != nullptr ? motion->trajectory.duration() : std::get<Event>(segment).duration;
    if (motion != nullptr && time > 0) q = state_at(motion->trajectory, std::min(time, duration));
    time -= duration;
  }
  return q;
}

/// The least gap between two discs, from time 0 on.
double least_gap(const std::vector<Arm>& arms, const ArmsResult& result, double skew, int first = 0, int second = 1) {
  double least = 1e9;
  for (int k = -4; k <= 4; ++k) {
    for (double time = 0; time < result.stats.duration + skew; time += 0.005) {
      const auto at = [&](int i, double now) {
        return config_at(arms[i], result.arms[i].segments, now - arms[i].begins);
      };
      least = std::min(least, (at(first, time) - at(second, time + skew * k / 4)).norm() - 0.1);
    }
  }
  return least;
}

std::vector<Arm> settled(std::vector<Arm> arms, const ArmsResult& result) {
  for (std::size_t i = 0; i < arms.size(); ++i) arms[i].segments = result.arms.at(i).segments;
  return arms;
}

/// Each as if it were alone.
std::vector<Arm> heedless(std::vector<Arm> arms, const World& world = {}) {
  for (Arm& arm : arms) arm.segments = arm.planner.plan_task(world, arm.start, arm.task).segments;
  return arms;
}

TEST(Arms, ThatCrossKeepApartAtEveryOffset) {
  for (const double skew : {0.0, 0.1, 0.6}) {
    const ArmsOptions options{.skew = skew, .timeout = 120};
    const ArmsResult result = plan_arms(World(), crossing(), options);
    ASSERT_TRUE(result) << result.message;
    const double gap = least_gap(crossing(), result, skew);
    EXPECT_GT(gap, 0.01) << skew;
    const ArmsCheckResult check = check_arms(World(), settled(crossing(), result), options);
    ASSERT_TRUE(check) << check.message;
    EXPECT_NEAR(check.clearance.value().distance, gap, 3e-3) << skew;
    EXPECT_LT(result.stats.duration, 1.7 * result.arms[0].stats.duration + skew);
  }
}

TEST(Arms, AreRefutedOnceTheSkewLetsThemTouch) {
  std::vector<Arm> arms = heedless(crossing());
  EXPECT_EQ(check_arms(World(), arms).status, Status::kCollision);
  arms[1].begins = 0.5;
  const ArmsResult both{.arms = {{.segments = arms[0].segments}, {.segments = arms[1].segments}},
                        .stats = {.duration = 3}};
  int refuted = 0;
  for (double skew = 0.2; skew < 0.5; skew += 0.03) {
    const ArmsCheckResult check = check_arms(World(), arms, {.skew = skew, .timeout = 120});
    const double gap = least_gap(arms, both, skew);
    EXPECT_TRUE(check ? gap > 0 : gap < 2e-3) << skew << ": " << gap << " " << check.message;
    if (check || refuted++ > 0) continue;
    EXPECT_THAT(check.message, mentions("arm '", "/tool'", "if that is"));
  }
  EXPECT_GT(refuted, 0);
  EXPECT_LT(refuted, 9);
}

TEST(Arms, SwapPlaces) {
  const std::vector<Arm> arms{disc("a", {{-0.5, 0}, {0.5, 0}}), disc("b", {{0.5, 0}, {-0.5, 0}})};
  const ArmsResult result = plan_arms(World(), arms, kPatient);
  ASSERT_TRUE(result) << result.message;
  EXPECT_GT(least_gap(arms, result, 0.1), 0);
}

TEST(Arms, TakeTurnsAtOnePlaceWhileTheRestOverlaps) {
  std::vector<Arm> arms;
  for (const Eigen::Vector2d& home :
       {Eigen::Vector2d(-0.8, 0), Eigen::Vector2d(0.5, 0.7), Eigen::Vector2d(0.5, -0.7)}) {
    arms.push_back(disc("arm" + std::to_string(arms.size()), {home, {0, 0}, home, {0, 0}, home}));
    for (const int step : {3, 1}) arms.back().task.insert(arms.back().task.begin() + step, WaitStep{0.2});
  }
  const ArmsResult result = plan_arms(World(), arms, kPatient);
  ASSERT_TRUE(result) << result.message;
  for (int i = 0; i < 3; ++i) EXPECT_GT(least_gap(arms, result, 0.1, i, (i + 1) % 3), 0.01);
  double in_turns = 0;
  for (const Arm& arm : arms) in_turns += arm.planner.plan_task(World(), arm.start, arm.task).stats.duration;
  EXPECT_LT(result.stats.duration, 0.6 * in_turns);
}

TEST(Arms, ArePlannedRoundOneThatIsUnderWay) {
  std::vector<Arm> arms = crossing();
  arms[0] = heedless({disc("a", {{-0.9, 0}, {0.9, 0}})})[0];
  const auto half_of = [](const Arm& arm) {
    return std::get<Motion>(heedless({arm})[0].segments[0]).trajectory.duration() / 2;
  };
  const double lead = half_of(arms[0]) - half_of(arms[1]);  // With which both are in the middle at once.
  for (const auto& [first, second] : {std::pair(-lead, 0.0), std::pair(0.0, lead)}) {
    arms[0].begins = first;
    arms[1].begins = second;
    EXPECT_FALSE(check_arms(World(), heedless(arms)));
    const ArmsResult result = plan_arms(World(), arms, kPatient);
    ASSERT_TRUE(result) << result.message;
    EXPECT_GT(least_gap(arms, result, 0.1), 0.01);
    EXPECT_EQ(result.arms[0].stats.duration, std::get<Motion>(arms[0].segments[0]).trajectory.duration());
  }
  arms[1] = disc("b", {{0, 0}, {0, 0.5}});
  arms[1].begins = 3;
  const ArmsResult late = plan_arms(World(), arms, kPatient);
  EXPECT_EQ(late.failure.value().place, FailurePlace::kStanding);
  EXPECT_EQ(late.failed_arm, 1);
  arms[1].segments = heedless({arms[1]})[0].segments;
  EXPECT_FALSE(check_arms(World(), arms).arms[1]);
}

TEST(Arms, KeepClearOfEachOthersBasesAndKeepTheMargin) {
  RobotDescription robot = puck();
  robot.links.front().collisions.push_back({.shape = Sphere{0.2}, .X_LG = make_pose({0, -1.5, 0})});
  robot.X_WR = make_pose({0, 1.5, 0});
  std::vector<Arm> arms = crossing();
  arms[1].planner = planner_for(robot);
  arms[1].task = {WaitStep{1}};
  EXPECT_THAT(check_arms(World(), heedless(arms)).message, mentions("arm 'a'", "'b/base'"));
  World world;
  world.set_margin(0.1);
  const ArmsResult result = plan_arms(world, arms, kPatient);
  ASSERT_TRUE(result) << result.message;
  for (const double time : milliseconds(0, result.stats.duration))
    ASSERT_GT(config_at(arms[0], result.arms[0].segments, time).norm(), 0.35);
}

TEST(Arms, SeeABodyOfAnotherOnlyWhileItIsThere) {
  // It is a closed mesh that would hold all of the other's ball.
  const Obstacle crate{"crate", box_mesh({0.4, 0.4, 0.4}), make_pose({-0.5, 0, 0})};
  std::vector<Arm> arms{disc("a", {{-0.5, 0}, {0.5, 0}}), disc("b", {{0, -0.9}})};
  const auto check = [&](double comes, double stays, double begins) {
    arms[1].task = {WaitStep{comes}, AddStep{crate}, WaitStep{stays}, RemoveStep{"crate"}};
    arms[0].begins = begins;
    return check_arms(World(), heedless(arms), kPatient);
  };
  EXPECT_TRUE(check(1, 5, 0));
  EXPECT_THAT(check(1, 0.5, 2).message, mentions("arm 'a'", "'crate'"));
  EXPECT_THAT(check(1, 0, 2).message, mentions("arm 'a'", "'crate'"));
  arms[0] = disc("a", {{0.5, 0}, {-0.5, 0}});
  EXPECT_TRUE(check(0.1, 0.3, 0.3));
  EXPECT_FALSE(check(0.1, 1, 0));
  EXPECT_FALSE(check(10, 1, 0));

  arms[1].task = {AddStep{crate}, WaitStep{3}, RemoveStep{"crate"}};
  const ArmsResult result = plan_arms(World(), arms, kPatient);
  ASSERT_TRUE(result) << result.message;
  EXPECT_GT((config_at(arms[0], result.arms[0].segments, 3.1) - values({-0.5, 0})).lpNorm<Eigen::Infinity>(), 0.25);
}

TEST(Arms, SeeWhatAnotherCarriesAndWhereItLeavesIt) {
  const World world({{"rod", Box{{0.02, 0.8, 0.02}}, make_pose({-0.5, 0.46, 0})}});
  std::vector<Arm> arms{disc("a", {{-0.5, 0}, {0, 0}, {0, -0.5}}), disc("b", {{0.8, 0.6}, {-0.8, 0.6}})};
  arms[0].task.insert(arms[0].task.begin() + 1, DetachStep{"rod"});
  arms[0].task.insert(arms[0].task.begin(), AttachStep{"rod", "tool"});
  for (const double begins : {0.0, 10.0}) {
    arms[1].begins = begins;
    std::vector<Arm> blind = arms;
    blind[0] = heedless({arms[0]}, world)[0];
    blind[1] = heedless({arms[1]})[0];
    EXPECT_THAT(check_arms(world, blind).arms[1].message, mentions("'rod'"));
    const ArmsResult result = plan_arms(world, arms, kPatient);
    ASSERT_TRUE(result) << result.message;
    for (const double time : milliseconds(0, result.stats.duration)) {
      const Config b = config_at(arms[1], result.arms[1].segments, time - begins);
      const double x = config_at(arms[0], result.arms[0].segments, time)[0];
      ASSERT_GT(std::hypot(std::max(std::abs(b[0] - x) - 0.01, 0.0), std::max(std::abs(b[1] - 0.46) - 0.4, 0.0)), 0.05);
    }
  }
}

TEST(Arms, ShareRulesByTheirFullNames) {
  std::vector<Arm> arms = heedless(crossing());
  World world;
  world.allow_collision("a/tool", "b/tool");
  EXPECT_TRUE(check_arms(world, arms));
  arms[1].begins = 5;
  EXPECT_TRUE(check_arms(World(), arms));
  arms[1].own.set_margin("tool", 0.45);
  const ArmsCheckResult check = check_arms(World(), arms);
  EXPECT_FALSE(check.arms[0]);
  EXPECT_FALSE(check.arms[1]);
}

TEST(Arms, LowerNoMarginOfEachOthersOrOfTheCells) {
  World world({{"post", Sphere{0.1}, make_pose({0, 0.3, 0})}});
  std::vector<Arm> arms = heedless({disc("a", {{-0.5, 0}, {0.5, 0}}), disc("b", {{-0.5, -0.3}, {0.5, -0.3}})});
  arms[1].own.set_margin("post", 0.2);
  EXPECT_TRUE(check_arms(world, arms));
  arms[0].own.set_margin("post", 0.2);
  arms[1].own.set_margin("post", 0.01);
  EXPECT_THAT(check_arms(world, arms).message, mentions("arm 'a'", "'post'"));
  world.set_margin("post", 0.2);
  arms[0].own.set_margin("post", 0.01);
  EXPECT_FALSE(check_arms(world, arms));

  World apart;
  apart.set_margin("tool", "tool", 0.25);
  arms[0].own = arms[1].own = World();
  arms[0].own.set_zone(Zone{Box{{0.1, 0.1, 0.1}}});
  arms[0].own.allow_collision("tool", "zone");
  EXPECT_TRUE(check_arms(World(), arms));
  EXPECT_THAT(check_arms(apart, arms).message, mentions("/tool'", "200 mm"));
}

TEST(Arms, SeeAMovingBodyUntilALateArmRemovesIt) {
  const World world(
      {{.name = "crate", .shape = Sphere{0.1}, .motion = {{0, make_pose({-2, 0, 0})}, {4, make_pose({2, 0, 0})}}}});
  std::vector<Arm> arms{disc("a", {{0, 0.9}}), disc("b", {{0, 0}})};
  arms[0].task = {WaitStep{1.6}, RemoveStep{"crate"}};
  arms[1].task = {WaitStep{1}};
  arms = {heedless({arms[0]}, world)[0], heedless({arms[1]})[0]};
  EXPECT_TRUE(check_arms(world, arms, {.skew = 0.24}));
  EXPECT_FALSE(check_arms(world, arms, {.skew = 0.26}));
}

TEST(Arms, AllowForTwoGrippersThatKeepNoExactTime) {
  const auto slide = [](const std::string& name, double from, double to, double begins) {
    const JointGroup group(Robot(puck()), std::vector<std::string>{"slide_x"}, {.held = {{"slide_y", from}}});
    return Arm{.name = name,
               .planner = Planner(group),
               .start = values({0}),
               .task = {SetStep{{{"slide_y", to}}, 2}},
               .begins = begins};
  };
  EXPECT_FALSE(check_arms(World(), heedless({slide("a", 0, 0.3, 0), slide("b", -0.3, 0, 1.5)})));
  EXPECT_TRUE(check_arms(World(), heedless({slide("a", 0, 0.3, 0), slide("b", -0.3, 0, 2.2)})));
}

TEST(Arms, AreNotBlamedForWhereAnObstacleWasNotBeforeTimeZero) {
  const World world({{.name = "crate",
                      .shape = Sphere{0.1},
                      .motion = {{0, make_pose({-0.5, 0, 0})}, {1, make_pose({-0.5, 1, 0})}}}});
  std::vector<Arm> arms = heedless({crossing()[0]});
  EXPECT_FALSE(check_arms(world, arms));
  arms[0].begins = -0.7;
  EXPECT_TRUE(check_arms(world, arms));
}

TEST(Arms, AllowForTheirSkewAgainstMovingObstaclesToo) {
  const std::vector<Keyframe> lift{{1, Pose::Identity()}, {1.01, make_pose({0, 0, 0.9})}};
  const World world({{.name = "gate", .shape = Box{{0.02, 20, 0.5}}, .motion = lift}});
  const std::vector<Arm> arms{disc("a", {{-0.5, 0}, {0.5, 0}})};
  const ArmsResult result = plan_arms(world, arms, {.skew = 0.5, .timeout = 120});
  ASSERT_TRUE(result) << result.message;
  EXPECT_LT(config_at(arms[0], result.arms[0].segments, 1.5)[0], -0.06);
}

TEST(Arms, SayWhyThereIsNoAnswer) {
  const ArmsResult overlap = plan_arms(World(), {disc("a", {{0, 0}, {0.5, 0}}), disc("b", {{0.05, 0}, {0, 0.5}})});
  EXPECT_EQ(overlap.status, Status::kStartInCollision);
  EXPECT_THAT(overlap.message, mentions("arm 'a'", "'b/tool'"));
  const ArmsResult one_goal =
      plan_arms(World(), {disc("a", {{-0.5, 0}, {0, 0}}), disc("b", {{0.5, 0}, {0, 0}})}, kPatient);
  EXPECT_EQ(one_goal.status, Status::kGoalInCollision);
  EXPECT_THAT(one_goal.message, mentions("/tool'"));
  const ArmsResult beyond = plan_arms(World(), {crossing()[0], disc("b", {{0, -0.5}, {0, 7}})});
  EXPECT_EQ(beyond.status, Status::kGoalOutOfLimits);
  EXPECT_EQ(beyond.failed_arm, 1);
  EXPECT_TRUE(beyond.arms.empty());
}

TEST(Arms, RefuseWhatIsMalformed) {
  const World world({{"cube", Sphere{0.01}, make_pose({0.9, 0.9, 0})}});
  const auto error = [&world](const auto& change, double skew = 0.1) {
    std::vector<Arm> arms = crossing();
    change(arms);
    return input_error_of([&] { return plan_arms(world, arms, {.skew = skew}); });
  };
  EXPECT_THAT(error([](auto& arms) { arms[1].name = "a"; }), mentions("another arm has that name"));
  EXPECT_THAT(error([](auto& arms) { arms.clear(); }), mentions("0 arms"));
  EXPECT_THAT(error([](auto& /*arms*/) {}, 100), mentions("skew", "seconds"));
  EXPECT_THAT(error([](auto& arms) { arms[1].begins = -1; }), mentions("arm 'b'", "under way"));
  EXPECT_THAT(error([](auto& arms) { arms[0].task = arms[1].task = {RemoveStep{"cube"}}; }),
              mentions("arm 'b'", "'cube'", "arm 'a'"));
  EXPECT_THAT(error([](auto& arms) {
                arms[0].task = {RemoveStep{"cube"}};
                arms[1].task = {move_to(PoseGoal{.link = "tool", .frame = "cube"})};
              }),
              mentions("arm 'b'", "another arm handles"));
  EXPECT_THAT(error([](auto& arms) {
                arms[0].task = {AddStep{{"cup", Sphere{0.01}, make_pose({0.9, 0, 0})}}};
                arms[1].own.attach({"cup", Sphere{0.01}, "tool"});
              }),
              mentions("'cup'", "arm 'b'", "rename"));
  EXPECT_THAT(input_error_of([] { return check_arms(World(), crossing()); }), mentions("arm 'a'", "no segments"));
}
}  // namespace
}  // namespace clearway::test
