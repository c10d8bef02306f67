// An arm that is inside a margin may leave it, and comes no nearer meanwhile.
#include <span>
#include <thread>

#include "benchmarks/programs/hostile_targets.hpp"
#include "control/src/cell_exchange.hpp"
#include "tests/control/streams.hpp"

namespace clearway::test {
namespace {
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

/// The puck touches the wall at this x.
constexpr double kTouch = -0.0505;

World wall_with_margin(double margin) {
  World world = wall(2);
  world.set_margin(margin);
  return world;
}

double farthest_x(const Stream& stream, std::size_t from = 0) {
  double farthest = -1;
  for (const TrajectoryPoint& point : std::span(stream.points).subspan(from))
    farthest = std::max(farthest, point.positions[0]);
  return farthest;
}

TEST(ServoMargin, AStartInsideComesNoNearerLeavesAndThenKeepsIt) {
  for (const double gap : {0.01, 0.0005}) {
    SCOPED_TRACE(gap);
    Stream stream(fast_puck(), wall_with_margin(0.05), values({kTouch - gap, 0}), {.rate = 250});
    stream.hold(JointTarget{values({0.3, 0})}, 0.5);
    stream.hold(TwistTarget{"tool", {1, 0.1, 0}}, 0.3);
    stream.hold(JointTarget{values({-0.3, 0.2})}, 0.8);
    EXPECT_LT((stream.q() - values({-0.3, 0.2})).norm(), 1e-9);
    EXPECT_LT(farthest_x(stream), kTouch - gap + 1e-4);
    const std::size_t left = stream.points.size();
    stream.hold(JointTarget{values({kTouch - gap, 0})}, 1);
    EXPECT_LT(farthest_x(stream, left), kTouch - 0.05);
    EXPECT_THAT(stream.said, Not(Contains(HasSubstr("unsafe"))));
  }
}

TEST(ServoMargin, IsReportedAndHoldsAgainOnceTheBodyHasLeft) {
  const auto at = [](double time, double gap) { return Keyframe{time, make_pose({0.1 + gap, 0, 0})}; };
  World world(
      {{.name = "cart", .shape = Sphere{0.05}, .motion = {at(0, 0.002), at(0.5, 0.5), at(2, 0.5), at(4, 0.003)}}});
  world.set_margin(0.05);
  Stream stream(fast_puck(), world, values({0, 0}), {.rate = 100});
  EXPECT_TRUE(stream.step(StopTarget{}).inside_margin);
  stream.hold(StopTarget{}, 1);
  EXPECT_FALSE(stream.servo.last().inside_margin);
  EXPECT_EQ(stream.servo.last().status, ServoStatus::kUnsafe) << "it stands where the cart will break the margin";
}

TEST(ServoMargin, TheShieldAloneKeepsTheFloorAndTheOtherMargins) {
  World world = wall_with_margin(0.05);
  world.add({"post", Sphere{0.05}, make_pose({-0.28, 0, 0})});
  const auto is_proved = [&](double x, double speed) {
    return Servo(fast_puck().model(), world, values({x, 0}), {.start_velocity = values({speed, 0})}).last().is_proved;
  };
  // From 0.05 m/s the puck stops in 0.65 mm, and from 0.9 m/s in 55 mm.
  EXPECT_TRUE(is_proved(-0.09, -0.05));
  EXPECT_FALSE(is_proved(-0.09, 0.05));
  EXPECT_FALSE(is_proved(-0.09, -0.9));
  EXPECT_FALSE(is_proved(kTouch + 0.001, 0));
}

TEST(ServoMargin, AStreamOfWorldsDoesNotLowerTheFloor) {
  const ServoOptions options;
  const auto at = [](double gap) { return TrajectoryPoint{.positions = values({kTouch - gap, 0})}; };
  detail::CellExchange cells(fast_puck().model(), options, wall_with_margin(0.05), at(0.01));
  const auto floor_at = [&](double gap) {
    cells.note_set_point(at(gap));
    cells.offer(wall_with_margin(0.05));
    cells.take();
    return cells.current().floors.at({"tool", "wall"});
  };
  EXPECT_NEAR(floor_at(0.01), 0.0099, 1e-7);
  EXPECT_NEAR(floor_at(0.00991), 0.0099, 1e-7);
  EXPECT_NEAR(floor_at(0.02), 0.0199, 1e-7);
  EXPECT_NEAR(floor_at(0.005), 0.0049, 1e-7) << "a wall that is found to be nearer gets a floor of its own";
}

TEST(ServoMargin, HoldsForPairsOfItsOwnUnderHostileTargets) {
  const ReferenceScene reference(wren().group(), table_and_pillar());
  const auto first = reference.distances(left_of_pillar(), 2);
  const std::array<NamePair, 2> pairs{{{"palm", "upper_arm"}, {"palm", "pillar"}}};
  World world = table_and_pillar();
  // Too wide to leave.
  for (const NamePair& pair : pairs) world.set_margin(pair.first, pair.second, 2);
  Stream stream(wren(), world, left_of_pillar(), {.rate = 50});
  benchmark::HostileTargets targets(wren().group(), world, "tool", 50, 5);
  double farthest = 0;
  for (int tick = 0; tick < 300; ++tick) {
    ASSERT_NE(stream.step(targets.next(stream.q())).status, ServoStatus::kUnsafe);
    farthest = std::max(farthest, (stream.q() - left_of_pillar()).norm());
    if (tick % 30 != 29) continue;
    const auto now = reference.distances(stream.q(), 2);
    for (const NamePair& pair : pairs) ASSERT_GT(now.at(pair), first.at(pair) - 1e-4);
  }
  EXPECT_GT(farthest, 0.3);
}

TEST(ServoMargin, AnArmThatBrakesIntoANewMarginLeavesItOnceAtRest) {
  for (const Detours detours : {Detours::kInStep, Detours::kOff}) {
    Stream stream(fast_puck(), {}, values({-0.6, 0}), {.rate = 250, .detours = detours});
    while (stream.q()[0] < kTouch - 0.09) stream.step(TwistTarget{"tool", {1, 0, 0}});
    stream.servo.set_world(wall_with_margin(0.05));
    const JointTarget back{values({-0.3, 0})};
    for (int tick = 0; stream.step(back).status == ServoStatus::kUnsafe; ++tick) {
      ASSERT_LT(tick, 20'000);
      if (stream.servo.last().at_rest) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    const double stood_at = stream.q()[0];
    EXPECT_GT(stood_at, kTouch - 0.05);
    stream.hold(back, 0.8);
    EXPECT_LT((stream.q() - back.q).norm(), 1e-9);
    EXPECT_LT(farthest_x(stream), stood_at + 1e-4);
  }
}
}  // namespace
}  // namespace clearway::test
