// Goals, options, planners, threads and failures of Planner::plan, and Planner::solve_ik.
#include <gtest/gtest.h>

#include <future>
#include <thread>

#include "tests/planning/audit.hpp"
#include "tests/planning/fixtures.hpp"
#include "tests/support/input_error.hpp"

namespace clearway::test {
namespace {
using detail::Random;

PoseGoal tool_at(double x, double y) { return {"tool", make_pose({x, y, 0})}; }

/// Plans, and stops the plan from this thread once it has had time to begin.
PlanResult plan_and_cancel(const World& world, PlanOptions options) {
  const Planner planner = planner_for(puck());
  std::stop_source source;
  options.cancel = source.get_token();
  auto plan = std::async(std::launch::async, [&] {
    return planner.plan(world, values({-0.5, 0}), JointGoal{values({0.5, 0})}, options);
  });
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  source.request_stop();
  return plan.get();
}

/// Every number of a trajectory.
std::vector<double> numbers_of(const PlanResult& result) {
  std::vector<double> numbers;
  for (const TrajectoryPoint& point : result.trajectory.value().points()) {
    numbers.push_back(point.time);
    for (const Config* field : {&point.positions, &point.velocities, &point.accelerations}) {
      numbers.insert(numbers.end(), field->data(), field->data() + field->size());
    }
  }
  return numbers;
}

/// The message of a plan that must fail with `status`, and return no motion.
std::string failure(const PlanResult& result, Status status) {
  EXPECT_EQ(to_string(result.status), to_string(status)) << result.message;
  EXPECT_FALSE(result);
  EXPECT_FALSE(result.trajectory.has_value());
  EXPECT_TRUE(result.path.empty());
  return result.message;
}

TEST(Goals, ANamedStateIsReached) {
  const World world = table_and_pillar();
  const PlanResult result = wren().plan(world, left_of_pillar(), NamedGoal{"folded"}, seeded(1));
  EXPECT_TRUE(is_sound(result, wren().group(), world, left_of_pillar(), values({0, -0.9, 2.4, 0, 1.2, 0})));
}

TEST(Goals, JointsThatANamedStateLeavesOutEndWhereTheyStart) {
  RobotDescription robot = puck();
  robot.states.push_back({.name = "east", .values = {{"slide_x", 0.7}}});
  const Planner planner = planner_for(robot);
  const PlanResult result = planner.plan(wall(0.5), values({-0.5, 0.2}), NamedGoal{"east"}, seeded(1));
  EXPECT_TRUE(is_sound(result, planner.group(), wall(0.5), values({-0.5, 0.2}), values({0.7, 0.2})));
}

TEST(Goals, APoseIsReachedWithinItsTolerance) {
  const JointGroup& arm = wren().group();
  const World world = table_and_pillar();
  const ReferenceScene reference(arm, world);
  for (int seed = 0; seed < 20; ++seed) {
    Random random(seed);
    const Config start = random_free_config(arm, reference, random);
    PoseGoal goal{"tool", reference_pose(arm, "tool", random_free_config(arm, reference, random))};
    if (seed % 2 == 0) goal.position_tolerance = goal.orientation_tolerance = 1e-8;
    const PlanResult result = wren().plan(world, start, goal, seeded(seed));
    ASSERT_TRUE(is_sound(result, arm, world, start)) << "seed " << seed;
    EXPECT_TRUE(reaches(arm, end_of(result), goal)) << "seed " << seed;
  }
}

TEST(Goals, OfAListTheOneThatCanBeReachedIsReported) {
  const Planner planner = planner_for(puck());
  const World world = wall(1);
  const Config start = values({-0.2, 0});
  const Config end = values({-0.9, 0.9});
  // In the wall, past a limit, out of reach, and two that are nearer but behind the wall.
  const std::vector<Goal> hopeless{JointGoal{values({0, 0})}, JointGoal{values({-1.5, 0})}, tool_at(3, 0),
                                   JointGoal{values({0.2, 0})}, tool_at(0.2, 0.1)};
  for (const Goal& good : {Goal(JointGoal{end}), Goal(tool_at(end[0], end[1]))}) {
    for (std::size_t place = 0; place <= hopeless.size(); ++place) {
      std::vector<Goal> goals = hopeless;
      goals.insert(goals.begin() + static_cast<std::ptrdiff_t>(place), good);
      const PlanResult result = planner.plan(world, start, goals, seeded(place));
      ASSERT_TRUE(is_sound(result, planner.group(), world, start));
      EXPECT_EQ(result.goal_index, place);
      EXPECT_LE((end_of(result) - end).norm(), 1e-5);
    }
  }
}

TEST(Goals, OfAListInOpenSpaceTheNearestIsTaken) {
  const std::vector<Goal> goals{JointGoal{values({1, 1})}, JointGoal{values({0.1, 0})}, tool_at(-0.8, 0)};
  const Planner planner = planner_for(puck());
  EXPECT_EQ(planner.plan({}, values({0, 0}), goals).goal_index, 1U);
  EXPECT_EQ(planner.plan({}, values({-0.8, 0}), goals).goal_index, 2U);
}

TEST(PathOnly, GivesAFreePathAndNoTiming) {
  const World world = table_and_pillar();
  const ReferenceScene reference(wren().group(), world);
  const JointLimits& limits = wren().group().limits();
  for (int seed = 0; seed < 5; ++seed) {
    PlanOptions options = seeded(seed);
    options.path_only = true;
    const PlanResult result = wren().plan(world, right_of_pillar(), JointGoal{left_of_pillar()}, options);
    ASSERT_TRUE(result) << result.message;
    EXPECT_FALSE(result.trajectory.has_value());
    EXPECT_EQ(result.joint_names, wren().group().joint_names());
    ASSERT_GT(result.path.size(), 2U);
    EXPECT_EQ(result.path.front(), right_of_pillar());
    EXPECT_EQ(result.path.back(), left_of_pillar());
    double length = 0;
    for (std::size_t i = 1; i < result.path.size(); ++i) {
      const Config& q = result.path[i];
      EXPECT_FALSE(line_collides(reference, result.path[i - 1], q)) << "seed " << seed;
      EXPECT_EQ(q, q.cwiseMax(limits.lower).cwiseMin(limits.upper)) << "seed " << seed;
      length += (q - result.path[i - 1]).norm();
    }
    EXPECT_NEAR(result.stats.path_length, length, 1e-9);
    EXPECT_EQ(result.stats.duration, 0);
  }
}

TEST(Stats, NestAndMatchTheTrajectory) {
  const PlanResult result = wren().plan(table_and_pillar(), right_of_pillar(), JointGoal{left_of_pillar()}, seeded(1));
  EXPECT_EQ(result.stats.duration, result.trajectory.value().points().back().time);
  EXPECT_GT(result.stats.prepare_us, 0);
  EXPECT_GT(result.stats.path_us, result.stats.prepare_us);
  EXPECT_GT(result.stats.total_us, result.stats.path_us);
}

class EveryPlanner : public testing::TestWithParam<std::string> {};

TEST_P(EveryPlanner, GoesRoundAThinWallAndPrintsNothing) {
  const Planner planner = planner_for(puck());
  const Config start = values({-0.5, 0});
  const Config goal = values({0.5, 0});
  for (int seed = 0; seed < 5; ++seed) {
    testing::internal::CaptureStdout();
    testing::internal::CaptureStderr();
    const PlanResult result = planner.plan(wall(0.7), start, JointGoal{goal}, seeded(seed, GetParam()));
    EXPECT_EQ(testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr(), "");
    ASSERT_TRUE(is_sound(result, planner.group(), wall(0.7), start, goal)) << "seed " << seed;
  }
}

TEST_P(EveryPlanner, TakesTheArmRoundAPillarToAPose) {
  const World world = table_and_pillar();
  const PoseGoal pose{"tool", reference_pose(wren().group(), "tool", left_of_pillar())};
  const PlanResult result = wren().plan(world, right_of_pillar(), {tool_at(5, 0), pose}, seeded(1, GetParam()));
  ASSERT_TRUE(is_sound(result, wren().group(), world, right_of_pillar()));
  EXPECT_TRUE(reaches(wren().group(), end_of(result), pose));
  EXPECT_EQ(result.goal_index, 1U);
}

TEST_P(EveryPlanner, TurnsOneJointTheLongWayRound) {
  const Planner planner = planner_for(boom());
  const World world = post_at_angle(0.5);
  const PlanResult result = planner.plan(world, values({0}), JointGoal{values({1})}, seeded(1, GetParam()));
  EXPECT_TRUE(is_sound(result, planner.group(), world, values({0}), values({1})));
}

TEST_P(EveryPlanner, TimesOutAtASealedWall) {
  const PlanResult result = planner_for(puck()).plan(wall(1), values({-0.06, 0}), JointGoal{values({0.06, 0})},
                                                     {.planner = GetParam(), .timeout = 0.1});
  EXPECT_THAT(failure(result, Status::kTimeout), mentions("0.1 s", "'tool'", "'wall'"));
}

TEST_P(EveryPlanner, IsCancelledFromAnotherThread) {
  const PlanResult result = plan_and_cancel(wall(1), {.planner = GetParam(), .timeout = 60});
  EXPECT_THAT(failure(result, Status::kCancelled), mentions("cancelled"));
  EXPECT_LT(result.stats.total_us, 60e6) << "it ran until its timeout";
}

INSTANTIATE_TEST_SUITE_P(Planners, EveryPlanner, testing::ValuesIn(planner_names()), [](const auto& planner) {
  std::string name = planner.param;
  std::ranges::replace_if(
      name, [](char letter) { return letter == ':' || letter == '-'; }, '_');
  return name;
});

TEST(PlannerNames, HoldTheDefaultAndOmpls) {
  EXPECT_THAT(planner_names(), testing::IsSupersetOf({"rrt-connect", "ompl:RRTConnect", "ompl:RRTstar", "ompl:PRM",
                                                      "ompl:BITstar", "ompl:KPIECE1"}));
}

TEST(Cancel, BeforeTheCallStopsEvenAnEasyPlan) {
  std::stop_source source;
  source.request_stop();
  const Planner planner = planner_for(puck());
  const PlanOptions options{.cancel = source.get_token()};
  failure(planner.plan({}, values({0, 0}), JointGoal{values({1, 0})}, options), Status::kCancelled);
  EXPECT_EQ(planner.solve_ik({}, values({0, 0}), {tool_at(3, 0)}, options).status, Status::kCancelled);
}

TEST(Cancel, EndsRefining) {
  const PlanResult result = plan_and_cancel(wall(0.5), {.timeout = 60, .refine = 60});
  EXPECT_LT(result.stats.total_us, 60e6);
  if (result.status == Status::kCancelled) return;  // On a busy machine, before the first motion was found.
  EXPECT_TRUE(is_sound(result, planner_for(puck()).group(), wall(0.5), values({-0.5, 0}), values({0.5, 0})));
}

TEST(Seed, GivesTheSamePointsInAnyOrderFromAnyThread) {
  constexpr int kSeeds = 16;
  const World world = table_and_pillar();
  const std::array<Goal, 2> goals{JointGoal{left_of_pillar()},
                                  PoseGoal{"tool", reference_pose(wren().group(), "tool", left_of_pillar())}};
  const auto plan_all = [&](const Planner& planner, int first) {
    std::vector<std::vector<double>> numbers(kSeeds);
    for (int i = 0; i < kSeeds; ++i) {
      const int seed = (first + i) % kSeeds;
      PlanOptions options = seeded(seed);
      options.timeout += first;
      numbers[seed] = numbers_of(planner.plan(world, right_of_pillar(), goals[seed % 2], options));
    }
    return numbers;
  };
  const auto expected = plan_all(Planner(wren().group()), 0);
  EXPECT_TRUE(expected[0] != expected[2]) << "the seed is not used";
  std::array<std::future<std::vector<std::vector<double>>>, 8> threads;
  for (int i = 0; i < 8; ++i) threads[i] = std::async(std::launch::async, plan_all, std::cref(wren()), 2 * i + 1);
  for (auto& thread : threads) EXPECT_TRUE(thread.get() == expected);
}

TEST(Failure, ACollisionNamesBothBodiesAndTheDepth) {
  const Planner planner = planner_for(puck());
  const World world = post_at(0.13, 0);
  const Config free = values({-0.5, 0});
  const Config inside = values({0, 0});
  EXPECT_THAT(failure(planner.plan(world, inside, JointGoal{free}), Status::kStartInCollision),
              mentions("start", "'tool'", "'post'", "20 mm"));
  for (const Goal& goal : {Goal(JointGoal{inside}), Goal(tool_at(0, 0))}) {
    EXPECT_THAT(failure(planner.plan(world, free, goal, seeded(1)), Status::kGoalInCollision),
                mentions("goal", "'tool'", "'post'", "20 mm"));
  }
  failure(planner.plan(world, inside, JointGoal{inside}), Status::kStartInCollision);
}

TEST(Failure, ABreachOfTheMarginGivesTheGapAndTheMargin) {
  World world = post_at(0.157, 0);
  world.set_margin(0.02);
  EXPECT_THAT(
      failure(planner_for(puck()).plan(world, values({-0.5, 0}), JointGoal{values({0, 0})}), Status::kGoalInCollision),
      mentions("'tool'", "'post'", "7 mm", "margin", "20 mm"));
}

TEST(Failure, ASelfCollisionNamesBothLinks) {
  const Config q = values({0, 2.3, 2.8, 0, 0, 0});
  const auto touching = ReferenceScene(wren().group(), {}).distances(q, 1e-9);
  ASSERT_FALSE(touching.empty());
  const std::string message = failure(wren().plan({}, left_of_pillar(), JointGoal{q}), Status::kGoalInCollision);
  EXPECT_TRUE(std::ranges::any_of(touching, [&message](const auto& entry) {
    return testing::Value(message, mentions("'" + entry.first.first + "'", "'" + entry.first.second + "'"));
  })) << message;
}

TEST(Failure, ALimitNamesTheJointAndTheExcess) {
  const Planner planner = planner_for(puck());
  const Config zero = values({0, 0});
  EXPECT_THAT(failure(planner.plan({}, values({0, 1.0002}), JointGoal{zero}), Status::kStartOutOfLimits),
              mentions("start", "'slide_y'", " 0.0002 ", "upper"));
  EXPECT_THAT(failure(planner.plan({}, zero, JointGoal{values({-1.25, 0})}), Status::kGoalOutOfLimits),
              mentions("goal", "'slide_x'", " 0.25 ", "lower"));
  failure(planner.plan({}, zero, JointGoal{values({1.00001, 0})}), Status::kGoalOutOfLimits);
}

TEST(Failure, AnUnreachablePoseNamesTheLinkAndTheMiss) {
  EXPECT_THAT(
      failure(planner_for(puck()).plan({}, values({0, 0}), tool_at(1.25, 0), seeded(1)), Status::kGoalUnreachable),
      mentions("'tool'", "250 mm"));
}

TEST(Failure, OfAListExplainsEachGoal) {
  const std::vector<Goal> goals{JointGoal{values({0, 1.5})}, JointGoal{values({0, 0})}, tool_at(1.25, 0)};
  EXPECT_THAT(failure(planner_for(puck()).plan(post_at(0.13, 0), values({-0.5, 0}), goals, seeded(1)),
                      Status::kGoalInCollision),
              mentions("'slide_y'", "'post'", "250 mm"));
}

TEST(Failure, HasItsNameFromResultFiles) {
  EXPECT_EQ(to_string(Status::kSuccess), "success");
  EXPECT_EQ(to_string(Status::kStartInCollision), "start_in_collision");
  EXPECT_EQ(to_string(Status::kGoalInCollision), "goal_in_collision");
  EXPECT_EQ(to_string(Status::kStartOutOfLimits), "start_out_of_limits");
  EXPECT_EQ(to_string(Status::kGoalOutOfLimits), "goal_out_of_limits");
  EXPECT_EQ(to_string(Status::kGoalUnreachable), "goal_unreachable");
  EXPECT_EQ(to_string(Status::kTimeout), "timeout");
  EXPECT_EQ(to_string(Status::kCancelled), "cancelled");
  EXPECT_EQ(to_string(Status::kNotProved), "not_proved");
}

TEST(SolveIk, GivesFreeDistinctSolutionsInsideTheLimitsNearestFirst) {
  const JointGroup& arm = wren().group();
  const World world = table_and_pillar();
  const ReferenceScene reference(arm, world);
  std::size_t count = 0;
  for (int seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Random random(seed);
    const Config known = random_free_config(arm, reference, random);
    const Config start = seed % 3 == 0 ? known : random_config(arm, random);
    const PoseGoal goal{"tool", reference_pose(arm, "tool", known)};
    const IkResult result = wren().solve_ik(world, start, {goal}, seeded(seed));
    ASSERT_TRUE(result) << result.message;
    ASSERT_FALSE(result.solutions.empty());
    EXPECT_LE((result.solutions[0] - start).norm(), (known - start).norm() + 0.01);
    for (std::size_t i = 0; i < result.solutions.size(); ++i) {
      const Config& q = result.solutions[i];
      EXPECT_TRUE(reaches(arm, q, goal));
      EXPECT_FALSE(reference.collides(q));
      EXPECT_EQ(q, q.cwiseMax(arm.limits().lower).cwiseMin(arm.limits().upper));
      for (std::size_t earlier = 0; earlier < i; ++earlier) {
        EXPECT_GT((q - result.solutions[earlier]).norm(), 1e-3);
        EXPECT_LE((result.solutions[earlier] - start).norm(), (q - start).norm());
      }
    }
    count += result.solutions.size();
  }
  EXPECT_GT(count, 90U) << "the arm has up to eight solutions for a pose";
}

TEST(SolveIk, SaysWhyThereIsNoSolution) {
  const Planner planner = planner_for(puck());
  const IkResult blocked = planner.solve_ik(post_at(0.13, 0), values({-0.5, 0}), {tool_at(0, 0)}, seeded(1));
  EXPECT_EQ(blocked.status, Status::kGoalInCollision);
  EXPECT_THAT(blocked.message, mentions("'tool'", "'post'", "20 mm"));
  const IkResult far = planner.solve_ik({}, values({0, 0}), {tool_at(1.25, 0)}, seeded(1));
  EXPECT_EQ(far.status, Status::kGoalUnreachable);
  EXPECT_THAT(far.message, mentions("'tool'", "250 mm"));
  EXPECT_TRUE(blocked.solutions.empty() && far.solutions.empty());
}

TEST(Malformed, StartsAndGoalsThrowFromEveryCall) {
  const Planner planner = planner_for(puck());
  const Config zero = values({0, 0});
  const Trajectory still(planner.group().joint_names(), {{0, zero, zero, zero}});
  const auto expect_refused = [&](const Config& start, const std::vector<Goal>& goals, const char* what,
                                  const char* why) {
    EXPECT_THAT(input_error_of([&] { return planner.plan({}, start, goals); }), mentions(what, why));
    EXPECT_THAT(input_error_of([&] { return planner.solve_ik({}, start, goals); }), mentions(what, why));
    EXPECT_THAT(input_error_of([&] { return planner.check({}, still, start, goals); }), mentions(what, why));
  };
  const Goal good = JointGoal{zero};
  expect_refused(values({0, 0, 0}), {good}, "start", "3 values");
  expect_refused(Config(), {good}, "start", "0 values");
  expect_refused(values({0, NAN}), {good}, "start", "finite");
  expect_refused(zero, {}, "goals", "empty");
  expect_refused(zero, {JointGoal{values({0, 0, 0})}}, "goal", "3 values");
  // A bad goal is refused even beside one that will do.
  expect_refused(zero, {good, JointGoal{values({HUGE_VAL, 0})}}, "goal", "finite");
  expect_refused(zero, {good, NamedGoal{"home"}}, "state", "'home'");
  expect_refused(zero, {good, PoseGoal{"tol"}}, "'tol'", "'tool'");
  expect_refused(zero, {tool_at(NAN, 0)}, "pose", "finite");
  expect_refused(zero, {PoseGoal{.link = "tool", .position_tolerance = -1}}, "position", "tolerance");
  PoseGoal stretched = tool_at(0, 0);
  stretched.X_WL.linear() *= 2;
  expect_refused(zero, {stretched}, "pose", "rotation");
}

TEST(Malformed, OptionsWorldsAndGroupsThrow) {
  const Planner planner = planner_for(puck());
  const auto error = [&](const PlanOptions& options, const World& world = {}) {
    return input_error_of([&] { return planner.plan(world, values({0, 0}), JointGoal{values({1, 0})}, options); });
  };
  EXPECT_THAT(error({.planner = "ompl:RRTconect"}), mentions("'ompl:RRTconect'", "'ompl:RRTConnect'"));
  for (const double timeout : {0.0, -1.0, std::nan("")}) EXPECT_THAT(error({.timeout = timeout}), mentions("timeout"));
  for (const double refine : {-1.0, HUGE_VAL, std::nan("")}) EXPECT_THAT(error({.refine = refine}), mentions("refine"));
  World attached;
  attached.attach({"part", Sphere{0.1}, "hand"});
  EXPECT_THAT(error({}, attached), mentions("'hand'"));
  World allowed = wall(1);
  allowed.allow_collision("tool", "wal");
  EXPECT_THAT(error({}, allowed), mentions("'wal'", "'wall'"));
  EXPECT_THAT(input_error_of([] { return planner_for(bare_base("statue")).plan({}, Config(), JointGoal{}); }),
              mentions("no movable joint"));
}
}  // namespace
}  // namespace clearway::test
