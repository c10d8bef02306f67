// The servo is useful: it is quick, loses no distance, slides, goes round, and says what it did.
#include "tests/control/streams.hpp"

namespace clearway::test {
namespace {
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(Servo, ReachesAJumpOnAStraightLineInAboutTheLeastTimeWithoutPassingIt) {
  for (const double rate : {20.0, 100.0, 333.0, 1000.0, 4000.0}) {
    for (const double distance : {1e-4, 0.02, 0.8}) {
      SCOPED_TRACE(std::to_string(rate) + " Hz, " + std::to_string(distance) + " m");
      Stream stream(fast_puck(), {}, values({0, 0}), {.rate = rate});
      const Config goal = values({distance, -distance / 2});
      // The closed forms for a move that reaches no limit but jerk's, also acceleration's, or all three.
      const double ramp = 10.0 / 300;
      const double least = distance > 0.14    ? distance + 0.1 + ramp
                           : distance > 0.023 ? ramp + std::sqrt(ramp * ramp + 0.4 * distance)
                                              : 4 * std::cbrt(distance / 600);
      stream.hold(JointTarget{goal}, 1.03 * least + 4 / rate);
      EXPECT_LT((stream.q() - goal).norm(), 1e-7);
      for (const TrajectoryPoint& point : stream.points) {
        ASSERT_LE(point.positions[0], distance + 1e-9);
        ASSERT_NEAR(point.positions[1], -point.positions[0] / 2, 1e-3 * distance);
      }
      stream.hold(JointTarget{goal}, 20 / rate);
      EXPECT_TRUE(stream.servo.last().at_rest);
      EXPECT_EQ(stream.latest, "following none");
      EXPECT_TRUE(stream.keeps_the_promise());
    }
  }
}

TEST(Servo, FollowsSmallMovesWithNoLagAndNoLoss) {
  for (const int ticks_between : {1, 20}) {
    Stream stream(wren(), table_and_pillar(), left_of_pillar());
    PoseTarget target{"tool", stream.tool()};
    const Pose first = target.X_WL;
    for (int tick = 1; tick <= 1000; ++tick) {
      target.X_WL.translation().z() += 0.0002;
      stream.step(tick % ticks_between == 0 ? ServoTarget(target) : ServoTarget());
      if (tick > 300) {
        ASSERT_LT((stream.tool().translation() - target.X_WL.translation()).norm(), 5e-5) << tick;
      }
    }
    stream.hold(target, 0.4);
    EXPECT_LT((stream.tool().translation() - first.translation() - Eigen::Vector3d(0, 0, 0.2)).norm(), 1e-7);
    EXPECT_TRUE(stream.tool().linear().isApprox(first.linear(), 1e-7));
    EXPECT_TRUE(stream.keeps_the_promise());
  }
}

TEST(Servo, WithNoAnticipationLagsByItsBrakingDistanceAndNeverOvershoots) {
  Stream stream(fast_puck(), {}, values({0, 0}), {.anticipate = false});
  for (int tick = 1; tick <= 1000; ++tick) stream.step(JointTarget{values({0.0002 * tick, 0})});
  EXPECT_NEAR(0.2 - stream.q()[0], 0.2 * std::sqrt(0.2 / 300), 4e-4);
  stream.hold(JointTarget{values({0.2, 0})}, 0.2);
  for (const TrajectoryPoint& point : stream.points) ASSERT_LT(point.positions[0], 0.2 + 1e-6);
  EXPECT_NEAR(stream.q()[0], 0.2, 1e-10);
}

TEST(Servo, OvershootsAHaltByOneIntervalAndItsBrakingDistance) {
  for (const int ticks_between : {1, 33}) {
    Stream stream(fast_puck(), {}, values({0, 0}));
    JointTarget target{values({0, 0})};
    for (int tick = 1; tick <= 990; ++tick) {
      if (tick % ticks_between == 0) target.q[0] = 0.0002 * tick;
      stream.step(target);
    }
    stream.hold(target, 0.4);
    double farthest = 0;
    for (const TrajectoryPoint& point : stream.points) farthest = std::max(farthest, point.positions[0]);
    // The halt shows when the next target is due. From 0.2 m/s, a jerk of 300 then turns the puck round in this much.
    const double least = 0.0002 * (ticks_between - 1) + 2.0 / 3 * 0.2 * std::sqrt(2 * 0.2 / 300);
    EXPECT_NEAR(farthest - target.q[0], least, 1e-4);
    EXPECT_NEAR(stream.q()[0], target.q[0], 1e-9);
  }
}

TEST(Servo, FollowsAStreamThatComesUnevenly) {
  Stream stream(fast_puck(), {}, values({0, 0}));
  JointTarget target{values({0, 0})};
  for (int tick = 1; tick <= 1000; ++tick) {
    if (tick % 60 == 0 || tick % 60 == 27) target.q[0] = 0.0002 * tick;
    stream.step(target);
    if (tick > 400) {
      ASSERT_NEAR(stream.q()[0], 0.0002 * tick, 1e-5) << tick;
    }
  }
}

TEST(Servo, ATwistTravelsItsIntegral) {
  for (const double rate : {50.0, 1000.0}) {
    Stream stream(wren(), table_and_pillar(), left_of_pillar(), {.rate = rate});
    const Pose first = stream.tool();
    stream.hold(TwistTarget{"tool", {-0.1, 0, 0.2}, {0, 0, 0.4}}, 1);
    stream.hold(TwistTarget{"tool"}, 0.5);
    EXPECT_LT((stream.tool().translation() - first.translation() - Eigen::Vector3d(-0.1, 0, 0.2)).norm(), 1e-6);
    EXPECT_TRUE(
        stream.tool().linear().isApprox(Eigen::AngleAxisd(0.4, Eigen::Vector3d::UnitZ()) * first.linear(), 1e-6));
    EXPECT_TRUE(stream.keeps_the_promise());
  }
}

TEST(Servo, SlidesAlongAWallAndThenALimit) {
  World world = wall(2);
  world.set_margin(0.02);
  Stream stream(fast_puck(), world, values({-0.3, 0}), {.detours = Detours::kOff});
  stream.hold(JointTarget{values({0.3, 0.6})}, 1);
  EXPECT_NEAR(stream.q()[0], -0.0705 - 0.006, 2e-4);
  EXPECT_NEAR(stream.q()[1], 0.6, 1e-6);
  EXPECT_THAT(stream.said, Contains("turned collision tool wall"));
  EXPECT_EQ(stream.latest, "stopped collision tool wall");
  stream.hold(JointTarget{values({-0.9, 5})}, 1.5);
  EXPECT_LT((stream.q() - values({-0.9, 1})).norm(), 1e-8);
  EXPECT_EQ(stream.latest, "stopped position_limit " + fast_puck().group().joint_names()[1]);
  EXPECT_TRUE(stream.keeps_the_promise());
}

TEST(Servo, AnArmThatIsPressedOnATableKeepsItsSpeedAlongIt) {
  Stream stream(wren(), table_and_pillar(), left_of_pillar());
  const Pose first = stream.tool();
  stream.hold(TwistTarget{"tool", {0, 0, -0.5}}, 1.2);
  const Pose down = stream.tool();
  stream.hold(TwistTarget{"tool", {-0.2, 0, -0.2}}, 1);
  EXPECT_THAT(stream.latest, testing::MatchesRegex("turned collision .* table"));
  stream.hold(TwistTarget{"tool"}, 0.2);
  EXPECT_NEAR(stream.tool().translation().x() - down.translation().x(), -0.2, 0.005);
  EXPECT_NEAR(ReferenceScene(wren().group(), stream.world).obstacle_clearance(stream.q()), 0.005, 0.002);
  EXPECT_TRUE(stream.tool().linear().isApprox(first.linear(), 0.03));
  EXPECT_TRUE(stream.keeps_the_promise());
}

TEST(Servo, ComesToRestAtTheEdgeOfItsReachAndLeavesItAgain) {
  Stream stream(wren(), {}, left_of_pillar());
  const PoseTarget home{"tool", stream.tool()};
  PoseTarget far = home;
  far.X_WL.translation() << 2, 2, 1;
  stream.hold(far, 3);
  EXPECT_LT(stream.points.back().velocities.norm(), 0.02);
  EXPECT_EQ(stream.latest, "stopped singularity tool");
  stream.hold(home, 3);
  EXPECT_TRUE(stream.tool().isApprox(home.X_WL, 1e-4));
  EXPECT_TRUE(stream.keeps_the_promise());
}

TEST(Servo, PassesThroughAWristSingularityWithoutSpinningTheWrist) {
  const auto at = [](double share) { return values({0.2 * share, 0.5, 1.0, 0.3, 0.4 - 0.8 * share, 0}); };
  Stream stream(wren(), {}, at(0));
  for (int tick = 1; tick <= 1000; ++tick) {
    const Pose X_WL = link_pose(wren().group(), "tool", at(tick / 1000.0));
    stream.step(PoseTarget{"tool", X_WL});
    if (tick > 300) {
      ASSERT_LT((stream.tool().translation() - X_WL.translation()).norm(), 1e-3) << tick;
    }
    ASSERT_NEAR(stream.q()[3], 0.3, 0.05);
  }
  EXPECT_TRUE(stream.keeps_the_promise());
}

TEST(Servo, ReachesATargetBehindAnObstacleTheSameWayEachTime) {
  const Pose X_WL = link_pose(wren().group(), "tool", right_of_pillar());
  for (const ServoTarget& target :
       {ServoTarget(JointTarget{right_of_pillar()}), ServoTarget(PoseTarget{"tool", X_WL})}) {
    std::vector<Config> halfway;
    for (int run = 0; run < 2; ++run) {
      World world = table_and_pillar();
      world.add({"screen", Box{{0.2, 0.01, 0.4}}, make_pose({0.4, 0, 0.2})});
      Stream stream(wren(), world, left_of_pillar(), {.rate = 250});
      stream.hold(target, 7);
      EXPECT_TRUE(stream.tool().isApprox(X_WL, 1e-4)) << stream.latest;
      EXPECT_THAT(stream.said, Contains(HasSubstr("turned")));
      EXPECT_TRUE(stream.keeps_the_promise());
      halfway.push_back(stream.points[400].positions);
    }
    EXPECT_EQ(halfway[0], halfway[1]);
  }
}

TEST(Servo, LeavesADeadEndOnlyIfThereIsAWayAndItMay) {
  const JointTarget behind{values({0.3, 0})};
  Stream open(fast_puck(), wall(0.5), values({-0.3, 0}));
  open.hold(behind, 3);
  EXPECT_LT((open.q() - behind.q).norm(), 1e-9);
  EXPECT_THAT(open.said, Contains("turned detour"));
  EXPECT_TRUE(open.keeps_the_promise());
  Stream sealed(fast_puck(), wall(2), values({-0.3, 0}));
  Stream forbidden(fast_puck(), wall(0.5), values({-0.3, 0}), {.detours = Detours::kOff});
  for (Stream* stream : {&sealed, &forbidden}) {
    stream->hold(behind, 1);
    EXPECT_EQ(stream->latest, "stopped collision tool wall");
  }
}

TEST(Servo, ReachesATargetThatIsNearerToAnObstacleThanItsClearance) {
  Stream stream(fast_puck(), wall(2), values({-0.3, 0}));
  stream.hold(JointTarget{values({-0.0507, 0.1})}, 1.5);
  EXPECT_NEAR(stream.q()[0], -0.0507, 1e-9);
  stream.hold(JointTarget{values({-0.3, 0})}, 1);
  EXPECT_NEAR(stream.q()[0], -0.3, 1e-9);
  EXPECT_TRUE(stream.keeps_the_promise());
}

TEST(Servo, SaysThatItIsTurnedWhileItSlidesSlowly) {
  Stream stream(fast_puck(), wall(2), values({-0.06, 0}));
  for (int tick = 1; tick <= 1000; ++tick) stream.step(JointTarget{values({0, 5e-5 * tick})});
  EXPECT_THAT(stream.said, testing::Not(Contains(HasSubstr("stopped"))));
  EXPECT_NEAR(stream.q()[1], 0.05, 1e-3);
}

TEST(Servo, MovesAtNearlyALinksSpeedLimitAndSaysSo) {
  Stream stream(fast_puck(), {}, values({-0.5, 0}), {.speed_limits = {{"tool", 0.25}}});
  stream.hold(JointTarget{values({0.5, 0.9})}, 1);
  EXPECT_GT(stream.points.back().velocities.norm(), 0.23);
  EXPECT_EQ(stream.latest, "slowed link_speed tool");
  EXPECT_TRUE(stream.keeps_the_promise());
}

TEST(Servo, StopsForSilenceAndForEachKindOfBadTarget) {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  Pose squashed = Pose::Identity();
  squashed.linear() *= 2;
  for (const ServoTarget& target : std::vector<ServoTarget>{{},
                                                            JointTarget{values({nan, 0})},
                                                            JointTarget{values({0})},
                                                            PoseTarget{"tool", make_pose({0, nan, 0})},
                                                            PoseTarget{"tool", squashed},
                                                            PoseTarget{"toll"},
                                                            TwistTarget{"tool", {0, 0, 0}, {nan, 0, 0}}}) {
    const bool silent = target.index() == 0;
    Stream stream(fast_puck(), {}, values({-0.9, 0}));
    stream.hold(TwistTarget{"tool", {2, 0, 0}}, 0.3);
    EXPECT_THAT(stream.latest, HasSubstr("slowed rate_limit"));
    if (silent) stream.hold(target, 0.1);
    EXPECT_GT(stream.points.back().velocities[0], 0.99);
    stream.said.clear();
    stream.hold(target, 0.1 + 10.0 / 300 + 0.004);
    EXPECT_TRUE(stream.servo.last().at_rest);
    EXPECT_THAT(stream.said, ElementsAre(silent ? "stopped no_target" : "stopped bad_target"));
    EXPECT_FALSE(stream.step(JointTarget{values({0.9, 0})}).at_rest);
    EXPECT_TRUE(stream.keeps_the_promise());
  }
}
}  // namespace
}  // namespace clearway::test
