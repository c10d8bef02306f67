// Whatever the servo is sent, and however its world changes, its set-points pass a proof from outside.
#include <atomic>
#include <thread>

#include "benchmarks/programs/hostile_targets.hpp"
#include "tests/control/streams.hpp"
#include "tests/support/input_error.hpp"

namespace clearway::test {
namespace {
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

/// Returns how far the joints went.
double attack(Stream& stream, int ticks, std::uint64_t seed) {
  benchmark::HostileTargets targets(stream.planner.group(), stream.world, "tool", stream.options.rate, seed);
  double travel = 0;
  for (int tick = 0; tick < ticks; ++tick)
    travel += stream.step(targets.next(stream.q())).point.velocities.norm() * stream.servo.period();
  EXPECT_TRUE(stream.keeps_the_promise());
  EXPECT_THAT(stream.said, Not(Contains(HasSubstr("unsafe"))));
  return travel;
}

TEST(ServoPromise, HoldsUnderHostileTargets) {
  for (const double rate : {10.0, 125.0, 1000.0}) {
    SCOPED_TRACE(rate);
    World world = table_and_pillar();
    world.set_margin(rate == 125 ? 0.02 : 0);
    world.set_zone(Zone{Box{{1.6, 1.8, 2}}, make_pose({0.2, 0, 0.2})});
    Stream stream(wren(), world, left_of_pillar(), {.rate = rate});
    EXPECT_GT(attack(stream, static_cast<int>(250 * std::sqrt(rate)), 1), 5);
    EXPECT_THAT(stream.said, Contains(HasSubstr("collision")));
    const ReferenceScene reference(wren().group(), world);
    for (std::size_t i = 0; i < stream.points.size(); i += stream.points.size() / 40)
      ASSERT_FALSE(reference.collides(stream.points[i].positions));
  }
}

TEST(ServoPromise, HoldsForTiltAndLinkSpeed) {
  Stream stream(wren(), table_and_pillar(), left_of_pillar(),
                {.rate = 200, .constraints = {{"tool", {0, 0, 1}, {0, 0, -1}, 0.3}}, .speed_limits = {{"tool", 0.5}}});
  EXPECT_GT(attack(stream, 3000, 2), 3);
  EXPECT_THAT(stream.said, Contains("turned tilt tool"));
  EXPECT_THAT(stream.said, Contains("slowed link_speed tool"));
}

TEST(ServoPromise, HoldsForTorque) {
  const Planner weak(JointGroup(wren().group().robot(), "arm",
                                {.acceleration = 10.0, .jerk = 300.0, .torque = JointValues{{"shoulder_pan", 3}}}));
  Stream stream(weak, table_and_pillar(), left_of_pillar(), {.rate = 100});
  EXPECT_GT(attack(stream, 1000, 3), 3);
  EXPECT_THAT(stream.said, Contains("slowed torque_limit"));
}

TEST(ServoPromise, TakesOverFromAMovingStart) {
  Stream stream(fast_puck(), wall(2), values({-0.3, 0}), {.start_velocity = values({0.9, -0.5})});
  EXPECT_FALSE(stream.servo.last().at_rest);
  stream.hold(JointTarget{values({-0.5, 0.2})}, 1);
  EXPECT_LT((stream.q() - values({-0.5, 0.2})).norm(), 1e-9);
  EXPECT_TRUE(stream.keeps_the_promise());
  const Servo doomed(fast_puck().model(), wall(2), values({-0.06, 0}), {.start_velocity = values({0.9, 0})});
  EXPECT_EQ(doomed.last().status, ServoStatus::kUnsafe);
}

TEST(ServoPromise, RefusesWhatItCannotKeep) {
  const auto error = [](const Config& start, const ServoOptions& options) {
    return input_error_of([&] { const Servo servo(fast_puck().model(), {}, start, options); });
  };
  EXPECT_THAT(error(values({0, 0}), {.rate = 0}), HasSubstr("rate"));
  EXPECT_THAT(error(values({0, 0}), {.timeout = -1}), HasSubstr("timeout"));
  EXPECT_THAT(error(values({0}), {}), HasSubstr("start"));
  EXPECT_THAT(error(values({1.1, 0}), {}), HasSubstr("outside its limits"));
  EXPECT_THAT(error(values({0.99, 0}), {.start_velocity = values({1, 0})}), HasSubstr("cannot stop"));
  EXPECT_THAT(error(values({0, 0}), {.speed_limits = {{"toll", 1}}}), HasSubstr("did you mean"));
  const CollisionModel overstretched(wren().group().holding({{"grip", 0.09}}));
  EXPECT_THAT(input_error_of([&] { const Servo servo(overstretched, {}, left_of_pillar()); }), HasSubstr("'grip'"));
  const Planner gentle = planner_for(puck(), {.jerk = 0.1});
  EXPECT_THAT(input_error_of([&] {
                const Servo servo(gentle.model(), {}, values({0, 0}), {.rate = 1e4});
              }),
              HasSubstr("rounding"));
}

TEST(ServoWorld, StopsForANewObstacleIfItCanAndOtherwiseBrakesHardest) {
  for (const double ahead : {0.2, 0.08}) {
    Stream stream(fast_puck(), {}, values({-0.9, 0}));
    const TwistTarget onwards{"tool", {1, 0, 0}};
    stream.hold(onwards, 0.5);
    const double x = stream.q()[0];
    World world;
    world.add({"door", Box{{0.001, 3, 1}}, make_pose({x + ahead, 0, 0})});
    stream.servo.set_world(world);
    stream.said.clear();
    stream.hold(onwards, 0.5);
    if (ahead == 0.2) {
      EXPECT_EQ(stream.latest, "stopped collision tool door");
      stream.world = world;
    } else {
      EXPECT_THAT(stream.said, testing::ElementsAre("unsafe collision tool door"));
      EXPECT_NEAR(stream.q()[0] - x, (0.1 + 10.0 / 300) / 2, 1.5e-3);
      stream.servo.set_world({});
      EXPECT_FALSE(stream.step(onwards).at_rest);
    }
    EXPECT_TRUE(stream.keeps_the_promise());
  }
}

/// A ball that crosses the puck's table along the y axis, in two seconds.
World crossing_ball() {
  World world;
  world.add({.name = "ball", .shape = Sphere{0.1}, .motion = {{0, make_pose({0, -1, 0})}, {2, make_pose({0, 1, 0})}}});
  return world;
}

TEST(ServoWorld, WaitsForAMovingObstacleWhoseTimesCountFromItsHandover) {
  for (const double delay : {0.0, 1.0}) {
    Stream stream(fast_puck(), {}, values({-0.5, 0}), {.detours = Detours::kOff});
    stream.hold({}, delay);
    stream.servo.set_world(crossing_ball());
    stream.hold(JointTarget{values({0, 0})}, 0.8);
    EXPECT_LT(stream.q()[0], -0.15);
    stream.hold(JointTarget{values({0, 0})}, 1.5);
    EXPECT_LT(stream.q().norm(), 1e-9);
    EXPECT_THAT(stream.said, Contains(HasSubstr("collision tool ball")));
    EXPECT_THAT(stream.said, Not(Contains(HasSubstr("unsafe"))));
    for (const TrajectoryPoint& point : stream.points)
      ASSERT_GT((point.positions - values({0, std::clamp(point.time - delay - 1, -1.0, 1.0)})).norm(), 0.15);
  }
}

TEST(ServoWorld, AnArmInTheWayIsWarnedAndMayLeave) {
  Stream stream(fast_puck(), crossing_ball(), values({0, 0.5}));
  stream.hold({}, 0.1);
  EXPECT_EQ(stream.latest, "unsafe collision tool ball");
  stream.hold(JointTarget{values({0.4, 0.5})}, 2);
  EXPECT_EQ(stream.latest, "following none");
  EXPECT_TRUE(stream.keeps_the_promise());
}

TEST(ServoWorld, NamesAMeshThatTheArmIsWhollyInside) {
  Servo servo(fast_puck().model(), {}, values({0, 0}));
  servo.set_world(vault());
  EXPECT_FALSE(servo.step(JointTarget{values({0.5, 0})}).is_proved);
  EXPECT_EQ(servo.last().names[1], "vault");
}

TEST(ServoWorld, AnArmInTheWayKeepsAStopThatClearsWhatStandsStill) {
  // The hardest stop halts y at once, and runs on along x into the post. The stop on the arm's line passes it.
  World world;
  world.add({"post", Sphere{0.01}, make_pose({0.055, -0.046, 0})});
  world.add(
      {.name = "lid", .shape = Box{{3, 3, 0.1}}, .motion = {{0, make_pose({0, 0, 1})}, {9, make_pose({0, 0, 0})}}});
  Stream stream(fast_puck(), {}, values({-0.4, -0.4 / 3}));
  const JointTarget onwards{values({0.9, 0.3})};
  while (stream.q()[0] < -0.012) stream.step(onwards);
  stream.servo.set_world(world);
  while (!stream.servo.last().at_rest) ASSERT_TRUE(stream.step(StopTarget{}).is_proved);
  EXPECT_EQ(stream.latest, "unsafe collision tool lid");
  EXPECT_GT((stream.q() - values({0.055, -0.046})).norm(), 0.06);
}

TEST(ServoWorld, WarnsBeforeAGrowingObstacleReachesIt) {
  World world;
  world.add({.name = "visitor", .shape = Sphere{0.1}, .X_WB = make_pose({0.65, 0, 0}), .growth = 1});
  Stream stream(fast_puck(), world, values({0, 0}));
  while (stream.step({}).status != ServoStatus::kUnsafe) ASSERT_LT(stream.points.size(), 1000);
  EXPECT_NEAR(stream.points.back().time, 0.5, 0.0011);
}

TEST(ServoWorld, IsReplacedAndPlannedInByOtherThreads) {
  Servo servo(fast_puck().model(), wall(0.5), values({-0.3, 0}));
  std::atomic<int> offers = 0;
  const std::jthread camera([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); ++offers) {
      servo.set_world(wall(offers % 2 == 0 ? 0.5 : 0.501));
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
  });
  const JointTarget behind{values({0.3, 0})};
  std::vector<TrajectoryPoint> points{servo.last().point};
  while (offers < 20 || (points.back().positions - behind.q).norm() > 1e-9) {
    const ServoStep& step = servo.step(behind);
    ASSERT_NE(step.status, ServoStatus::kUnsafe);
    ASSERT_LT(points.size(), 200'000);
    points.push_back(step.point);
    if (step.at_rest) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  EXPECT_TRUE(fast_puck().check(wall(0.5), Trajectory(fast_puck().group().joint_names(), points)));
}
}  // namespace
}  // namespace clearway::test
