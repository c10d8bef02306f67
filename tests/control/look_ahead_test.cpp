// The servo acts on what its rollouts will meet, before it is there.
#include "tests/control/streams.hpp"

namespace clearway::test {
namespace {
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

World ball_between(const Eigen::Vector3d& from, const Eigen::Vector3d& to, double seconds, World world = {}) {
  world.add({.name = "ball", .shape = Sphere{0.1}, .motion = {{0, make_pose(from)}, {seconds, make_pose(to)}}});
  return world;
}

/// The least distance between the puck and a ball that goes from y = -1 to y = 1 in two seconds.
double least_gap(const Stream& stream) {
  double least = 1e9;
  for (const TrajectoryPoint& point : stream.points)
    least = std::min(least, (point.positions - values({0, std::min(point.time - 1, 1.0)})).norm() - 0.15);
  return least;
}

TEST(ServoLookAhead, StepsOutOfTheWayOfAMovingBodyAndComesBack) {
  for (const double rate : {50.0, 500.0}) {
    SCOPED_TRACE(rate);
    const JointTarget here{values({0, 0})};
    Stream stream(fast_puck(), ball_between({0, -1, 0}, {0, 1, 0}, 2), here.q,
                  {.rate = rate, .detours = Detours::kOff});
    EXPECT_TRUE(stream.servo.last().is_proved);
    stream.hold(here, 0.8);
    EXPECT_THAT(stream.latest, HasSubstr("collision tool ball"));
    EXPECT_NE(stream.servo.last().status, ServoStatus::kUnsafe);
    stream.hold(here, 1.2);
    EXPECT_LT(stream.q().norm(), 1e-9);
    EXPECT_GT(least_gap(stream), 0.005);
    for (const TrajectoryPoint& point : stream.points) ASSERT_LT(point.positions.norm(), 0.3);
    EXPECT_TRUE(stream.keeps_the_promise());
  }
}

TEST(ServoLookAhead, StepsAsideUnderATwistButNotWithNoTarget) {
  const World world = ball_between({0, -1, 0}, {0, 1, 0}, 2);
  Stream steered(fast_puck(), world, values({0, 0}), {.rate = 250});
  steered.hold(TwistTarget{"tool"}, 2);
  EXPECT_GT(least_gap(steered), 0);
  EXPECT_TRUE(steered.servo.last().at_rest);
  EXPECT_TRUE(steered.keeps_the_promise());
  Stream stopped(fast_puck(), world, values({0, 0}), {.rate = 250});
  stopped.hold(StopTarget{}, 0.5);
  EXPECT_EQ(stopped.q(), values({0, 0}));
  EXPECT_THAT(stopped.said, testing::ElementsAre("unsafe collision tool ball"));
}

TEST(ServoLookAhead, AnArmThatHoldsAPoseDodgesWithinItsTilt) {
  const Pose X_WL = link_pose(wren().group(), "tool", left_of_pillar());
  const Eigen::Vector3d way = Eigen::Vector3d::UnitZ().cross(X_WL.translation()).normalized();
  const World world = ball_between(X_WL.translation() - 1.2 * way, X_WL.translation() + 0.8 * way, 2.5);
  Stream stream(wren(), world, left_of_pillar(), {.rate = 200, .constraints = {{"tool", {0, 0, 1}, {0, 0, -1}, 0.3}}});
  EXPECT_EQ(stream.servo.last().status, ServoStatus::kUnsafe);
  stream.hold(PoseTarget{"tool", X_WL}, 3.5);
  EXPECT_TRUE(stream.tool().isApprox(X_WL, 1e-6));
  EXPECT_TRUE(stream.keeps_the_promise());
}

TEST(ServoLookAhead, WaitsWellClearOfAMovingBodyAndSetsOffBeforeItHasPassed) {
  Stream stream(fast_puck(), ball_between({0, -1, 0}, {0, 1, 0}, 2), values({-0.5, 0}), {.rate = 500});
  const JointTarget target{values({0, 0})};
  stream.hold(target, 0.8);
  EXPECT_EQ(stream.latest, "stopped collision tool ball");
  EXPECT_NEAR(stream.q()[0], -0.15 - 0.05, 0.03);
  // The ball is clear of the target at 1.15 s.
  stream.hold(target, 0.35);
  EXPECT_GT(stream.points.back().velocities[0], 0.3);
  stream.hold(target, 0.3);
  EXPECT_LT(stream.q().norm(), 1e-9);
  EXPECT_GT(least_gap(stream), 0.005);
  EXPECT_THAT(stream.said, Not(Contains(HasSubstr("unsafe"))));
  EXPECT_TRUE(stream.keeps_the_promise());
}

TEST(ServoLookAhead, DoesNotWaitForABodyThatWillBeGoneByThen) {
  const JointTarget target{values({0.5, 0})};
  Stream alone(fast_puck(), {}, values({-0.8, 0}), {.rate = 250});
  Stream crossed(fast_puck(), ball_between({0, 0, 0}, {0, 1, 0}, 1), values({-0.8, 0}), {.rate = 250});
  for (Stream* stream : {&alone, &crossed}) stream->hold(target, 1.2);
  EXPECT_LT((crossed.q() - alone.q()).norm(), 1e-9);
}

TEST(ServoLookAhead, TurnsLongBeforeAStillObstacleAndNeverStops) {
  const Config behind = values({0.7, 0});
  for (const ServoTarget& target : {ServoTarget(JointTarget{behind}),
                                    ServoTarget(PoseTarget{"tool", link_pose(fast_puck().group(), "tool", behind)})}) {
    Stream stream(fast_puck(), wall(0.5), values({-0.7, 0}), {.rate = 500});
    stream.hold(target, 0.4);
    EXPECT_EQ(stream.latest, "turned detour");
    EXPECT_LT(stream.q()[0], -0.3);
    EXPECT_GT(std::abs(stream.q()[1]), 0.1);
    stream.hold(target, 1.5);
    EXPECT_LT((stream.q() - behind).norm(), 1e-7);
    for (const TrajectoryPoint& point : stream.points) {
      if (std::abs(point.positions[0]) < 0.5) {
        ASSERT_GT(point.velocities.norm(), 0.3) << point.time;
      }
    }
    EXPECT_TRUE(stream.keeps_the_promise());
  }
}

TEST(ServoLookAhead, LeavesAMazeToThePlanner) {
  World world;
  world.add({"near", Box{{0.01, 1.6, 1}}, make_pose({-0.2, 0.4, 0})});
  world.add({"far", Box{{0.01, 1.6, 1}}, make_pose({0.2, -0.4, 0})});
  Stream stream(fast_puck(), world, values({-0.5, 0}), {.rate = 100});
  stream.hold(JointTarget{values({0.5, 0})}, 6);
  EXPECT_THAT(stream.said, Contains("stopped detour"));
  EXPECT_LT((stream.q() - values({0.5, 0})).norm(), 1e-9);
  EXPECT_TRUE(stream.keeps_the_promise());
}
}  // namespace
}  // namespace clearway::test
