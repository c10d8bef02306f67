// Plans and checks among obstacles that move.
#include "tests/support/input_error.hpp"
#include "tests/support/world_at.hpp"
#include "tests/tasks/pick_and_place.hpp"

namespace clearway::test {
namespace {
using Eigen::Vector3d;

Obstacle mover(const char* name, const Shape& shape, const std::vector<std::pair<double, Vector3d>>& places) {
  Obstacle body{name, shape};
  for (const auto& [time, xyz] : places) body.motion.push_back({time, make_pose(xyz)});
  return body;
}

/// By brute force, through the motion and on until a time.
testing::AssertionResult is_free(const JointGroup& group, const World& world, const Trajectory& trajectory,
                                 double until) {
  for (int i = 0; 0.01 * i <= std::max(until, trajectory.duration()); ++i) {
    const double time = 0.01 * i;
    if (ReferenceScene(group, world_at(world, time))
            .collides(state_at(trajectory, std::min(time, trajectory.duration()))))
      return testing::AssertionFailure() << "it collides at " << time << " s";
  }
  return keeps_limits(trajectory, group.limits());
}

const Planner& disc() {
  static const Planner planner = planner_for(puck());
  return planner;
}

PlanResult cross(const World& world, double timeout = 120) {
  PlanOptions options = seeded(0);
  options.timeout = timeout;
  return disc().plan(world, values({-0.5, 0}), JointGoal{values({0.5, 0})}, options);
}

TEST(MovingObstacles, AreWaitedFor) {
  const World world({mover("gate", Box{{0.02, 20, 0.5}}, {{2, {0, 0, 0}}, {3, {0, 0, 1}}})});
  const PlanResult result = cross(world);
  ASSERT_TRUE(result) << result.message;
  EXPECT_TRUE(is_free(disc().group(), world, result.trajectory.value(), 3));
  EXPECT_LT(result.stats.duration, 2.5 + cross(World()).stats.duration);
}

TEST(MovingObstacles, AreSteppedAsideFromAndGoneRound) {
  for (const Obstacle& body : {mover("head-on", Sphere{0.1}, {{0, {1.5, 0, 0}}, {3, {-1.5, 0, 0}}}),
                               mover("over the goal", Sphere{0.1}, {{0, {0.5, 3, 0}}, {5, {0.5, -0.5, 0}}}),
                               mover("parked", Box{{0.02, 1, 1}}, {{0, {0, 0.01, 0}}, {1, {0, 0, 0}}})}) {
    const World world({body});
    const PlanResult result = cross(world);
    ASSERT_TRUE(result) << body.name << ": " << result.message;
    EXPECT_TRUE(is_free(disc().group(), world, result.trajectory.value(), 5)) << body.name;
    EXPECT_EQ(disc().check(world, cross(World()).trajectory.value()).status, Status::kCollision) << body.name;
  }
}

TEST(MovingObstacles, AreProvedAgainstTheRobotThatStandsAtItsGoal) {
  const World world({mover("late", Sphere{0.1}, {{20, {0.5, 2, 0}}, {22, {0.5, 0, 0}}})});
  const CheckResult check = disc().check(world, cross(World()).trajectory.value());
  EXPECT_EQ(check.status, Status::kCollision);
  EXPECT_EQ(check.failure.value().place, FailurePlace::kStanding);
  EXPECT_GT(check.time, 21.5);
  EXPECT_EQ(cross(world).status, Status::kGoalInCollision);
}

TEST(MovingObstacles, AreCheckedWheneverTheRobotStands) {
  const Config here = values({0.5, 0});
  const Config none = values({0, 0});
  const World world({mover("cart", Sphere{0.1}, {{2, {0.5, 2, 0}}, {4, {0.5, -2, 0}}})});
  const auto check = [&](double first, double last, double velocity, double from_time) {
    const Trajectory standing(disc().group().joint_names(),
                              {{first, here, none, none}, {last, here, values({velocity, 0}), none}});
    return disc().check(world, standing, {.from_time = from_time}).status;
  };
  EXPECT_EQ(check(0, 1, 1e-12, 0), Status::kCollision);
  EXPECT_EQ(check(5, 6, 0, 0), Status::kCollision);
  EXPECT_EQ(check(0, 1, 0, 3.5), Status::kSuccess);
}

TEST(MovingObstacles, GoOnFromWhereTheyAreInALaterWorld) {
  Obstacle cart = mover("cart", Box{{0.1, 0.2, 0.3}}, {{1, {0.5, 2, 0}}, {3, {0.5, 1, 0}}, {4, {0.5, -2, 0}}});
  cart.motion[2].X_WB.rotate(Eigen::AngleAxisd(1, Vector3d::UnitZ()));
  cart.growth = 0.02;
  const World world({cart});
  const Trajectory direct = cross(World()).trajectory.value();
  const Trajectory standing(direct.joint_names(), {{0, values({0.5, 0}), values({0, 0}), values({0, 0})}});
  const double hit = disc().check(world, standing).time;
  for (const double seconds : {0.5, 1.0, 3.1})
    EXPECT_NEAR(disc().check(world.after(seconds), standing).time, hit - seconds, 1e-5);
  EXPECT_TRUE(disc().check(world.at(hit - 1e-3), standing).resting_contacts.empty());
  EXPECT_FALSE(disc().check(world.at(hit + 1e-3), standing));
}

TEST(MovingObstacles, ThatOnlyGrowAreGoneRound) {
  World world = table();
  for (int i = 0; i < 3; ++i)
    world.add({.name = "post" + std::to_string(i),
               .shape = Cylinder{0.04, 1.4},
               .X_WB = make_pose({0.3 + 0.1 * i, 0, 0.7}),
               .growth = 0.002});
  const PlanResult result = wren().plan(world, left_of_pillar(), JointGoal{right_of_pillar()}, seeded(0));
  ASSERT_TRUE(result) << result.message;
  EXPECT_TRUE(is_free(wren().group(), world, result.trajectory.value(), 0));
}

TEST(MovingObstacles, ThatLeaveNoWayAreNamed) {
  EXPECT_EQ(cross(World({mover("there", Sphere{0.1}, {{0, {-0.5, 0, 0}}, {1, {9, 0, 0}}})})).status,
            Status::kStartInCollision);
  const PlanResult swept = cross(World({mover("wiper", Box{{0.1, 40, 1}}, {{0, {20, 0, 0}}, {1, {-20, 0, 0}}})}), 0.3);
  EXPECT_EQ(swept.status, Status::kTimeout);
}

TEST(MovingObstacles, GoOnDuringAWaitForAsLongAsItIsSaidToLast) {
  const World world({mover("cart", Sphere{0.1}, {{4, {-0.5, 2, 0}}, {6, {-0.5, -2, 0}}})});
  const std::vector<TaskStep> task{WaitStep{1}, move_to(JointGoal{values({0.5, 0})})};
  PlanResult result = disc().plan_task(world, values({-0.5, 0}), task, seeded(0));
  ASSERT_TRUE(result) << result.message;
  std::get<Event>(result.segments[0]).duration = 10;
  const CheckResult check = disc().check_task(world, result.segments, values({-0.5, 0}), task);
  EXPECT_EQ(check.status, Status::kCollision);
  EXPECT_NEAR(check.time, 4.9, 0.1);
}

TEST(MovingObstacles, DelayTheMoveBeforeAStepThatTheyBlock) {
  // A bar sweeps over the cube for three seconds, so that the gripper cannot stay there until it has gone.
  World world = cube_on_table();
  world.add(
      mover("bar", Box{{0.03, 0.03, 0.1}}, {{0, {0.5, 1.4, 0.12}}, {1.5, {0.5, 0.2, 0.12}}, {3, {1.7, 0.2, 0.12}}}));
  const PlanResult result = wren().plan_task(world, left_of_pillar(), pick_and_place(), seeded(0));
  ASSERT_TRUE(result) << result.message;
  double start = 0;
  for (const Segment& segment : result.segments) {
    const auto* motion = std::get_if<Motion>(&segment);
    const double duration = motion != nullptr ? motion->trajectory.duration() : std::get<Event>(segment).duration;
    for (int i = 0; motion != nullptr && 0.02 * i < duration; ++i) {
      const ReferenceScene reference(wren().group(), world_at(World({world.obstacles().back()}), start + 0.02 * i));
      ASSERT_FALSE(reference.collides(state_at(motion->trajectory, 0.02 * i))) << start + 0.02 * i;
    }
    EXPECT_NEAR(std::remainder(start, 0.01), 0, 1e-9);
    start += duration;
  }
  const PlanResult still = wren().plan_task(cube_on_table(), left_of_pillar(), pick_and_place(), seeded(0));
  EXPECT_EQ(wren().check_task(world, still.segments, left_of_pillar(), pick_and_place()).status, Status::kCollision);
}

TEST(MovingObstacles, AreRefusedWhereTheirTimesHaveNoMeaning) {
  World world = table();
  world.add(mover("cube", Box{{0.05, 0.05, 0.05}}, {{0, {0.5, 0.2, 0.1}}, {1, {0.5, 0, 0.1}}}));
  PoseGoal above = down_at(0, 0, 0.2);
  above.frame = "cube";
  EXPECT_THAT(input_error_of([&] { return wren().plan(world, left_of_pillar(), above); }),
              mentions("cube", "has a motion"));
  EXPECT_THAT(input_error_of([&] { return wren().plan_task(world, left_of_pillar(), {grasp_cube()}); }),
              mentions("cube", "has a motion"));
  const std::vector<TaskStep> late{WaitStep{2}, AddStep{world.obstacles().back()}};
  EXPECT_THAT(input_error_of([&] { return wren().plan_task(table(), left_of_pillar(), late); }),
              mentions("motion is over"));
  PlanOptions options;
  options.path_only = true;
  EXPECT_THAT(
      input_error_of([&] { return wren().plan(world, left_of_pillar(), JointGoal{right_of_pillar()}, options); }),
      mentions("no times"));
}
}  // namespace
}  // namespace clearway::test
