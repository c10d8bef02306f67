// Obstacles that move or grow, against brute force on the world as it stands at each instant.
#include "tests/collision/agreement.hpp"
#include "tests/support/input_error.hpp"
#include "tests/support/world_at.hpp"

namespace clearway::test {
namespace {
Obstacle random_mover(const std::string& name, const Pose& X_WR, Random& random) {
  Obstacle body{name, shape_zoo()[random.below(static_cast<int>(shape_zoo().size()))].shape};
  double time = random.uniform(-0.3, 0.3);
  for (int keys = 1 + random.below(4); keys > 0; --keys, time += random.uniform(0.1, 0.6))
    body.motion.push_back({time, X_WR * random_pose(random, 1.6)});
  return body;
}

/// A world in which the robot may touch itself.
World among_only(const JointGroup& group, std::vector<Obstacle> obstacles) {
  World world(std::move(obstacles));
  for (const Link& a : group.robot().links()) {
    for (const Link& b : group.robot().links()) {
      if (a.name < b.name) world.allow_collision(a.name, b.name);
    }
  }
  return world;
}

TEST(Movers, AreProvedAsBruteForceSeesThem) {
  constexpr int kSamples = 60;
  Random random = seeded(1);
  Tally tally;
  for (int round = 0; round < 8; ++round) {
    const Pose X_WR = random_pose(random, 2);
    const JointGroup group = random_robot(random, X_WR);
    const Subject subject(group);
    for (int i = 0; i < 10; ++i) {
      const World world = among_only(group, {random_mover("one", X_WR, random), random_mover("other", X_WR, random)});
      const Config from = random_config(group, random);
      const Config to = i % 3 == 0 ? from : Config(from + 0.5 * (random_config(group, random) - from));
      const auto scene_at = [&](double time) { return ReferenceScene(group, world_at(world, time)); };
      double first_seen = 2;
      for (int k = 0; k <= kSamples && first_seen > 1; ++k) {
        const double time = 1.0 * k / kSamples;
        if (scene_at(time).collides(from + time * (to - from))) first_seen = time;
      }
      ++(first_seen > 1 ? tally.free : tally.touching);
      subject.on_each_target(world, [&](const CollisionChecker& checker, CollisionWorkspace& workspace) {
        EXPECT_EQ(checker.is_free(from, workspace), first_seen > 0);
        const auto contact = checker.first_contact(from, to, workspace);
        ASSERT_TRUE(contact || first_seen > 1) << "round " << round << ", case " << i;
        if (!contact) return;
        EXPECT_LE(contact->time, first_seen);
        World padded = world_at(world, contact->time);
        padded.set_margin(1e-4);
        EXPECT_TRUE(ReferenceScene(group, padded).collides(from + contact->time * (to - from)));
      });
    }
  }
  EXPECT_GT(tally.free, 10);
  EXPECT_GT(tally.touching, 10);
}

CollisionChecker ball_among(const Obstacle& body) {
  RobotDescription robot = bare_robot();
  add_link(robot, "ball", "base", JointType::kPrismatic, Eigen::Vector3d::UnitX());
  add_shape(robot, Sphere{0.01});
  return {CollisionModel(JointGroup(Robot(robot))), World({body})};
}

TEST(Movers, AreMetWhenAClosedFormSays) {
  CollisionWorkspace workspace;
  const Config here = config_of({0.5});
  const auto time_of = [&](const Obstacle& body) {
    return ball_among(body).first_contact(here, here, workspace).value().time;
  };
  const std::vector<Keyframe> shot{{0.2, make_pose({0.5, -20, 0})}, {0.7, make_pose({0.5, 20, 0})}};
  EXPECT_NEAR(time_of({.name = "bullet", .shape = Sphere{0.002}, .motion = shot}), 0.2 + (20 - 0.012) / 80, 1e-7);
  const std::vector<Keyframe> swing{{0, make_pose({0, 0, 0}, {0, 0, -1.5})}, {1, make_pose({0, 0, 0}, {0, 0, 1.5})}};
  EXPECT_NEAR(time_of({.name = "blade", .shape = Box{{2, 0.002, 1}}, .motion = swing}),
              (1.5 - std::asin(0.011 / 0.5)) / 3, 1e-5);
  EXPECT_NEAR(time_of({.name = "cloud", .shape = Sphere{0.09}, .growth = 0.5}), 0.8, 1e-5);
}

TEST(Movers, WithASkewAreProvedAsEachShiftOfThemIs) {
  constexpr int kShifts = 12;
  Random random = seeded(2);
  Tally tally;
  int only_when_shifted = 0;
  CollisionWorkspace workspace;
  for (int round = 0; round < 4; ++round) {
    const JointGroup group = random_robot(random, Pose::Identity());
    const CollisionModel model(group);
    for (int i = 0; i < 10; ++i) {
      const Config from = random_config(group, random);
      const Config to = i % 3 == 0 ? from : Config(from + 0.3 * (random_config(group, random) - from));
      Obstacle body = random_mover("one", Pose::Identity(), random);
      const auto time_of = [&](const Obstacle& one, double margin) {
        World world = among_only(group, {one});
        world.set_margin(margin);
        const auto contact = CollisionChecker(model, world).first_contact(from, to, workspace);
        return contact ? contact->time : 2;
      };
      const double skew = random.uniform(0.02, 0.4);
      const auto earliest = [&](double margin) {
        double time = 2;
        for (int k = 0; k <= kShifts; ++k)
          time = std::min(time, time_of(World({body}).after(skew * (2.0 * k / kShifts - 1)).obstacles()[0], margin));
        return time;
      };
      Obstacle skewed = body;
      skewed.skew = skew;
      const double found = time_of(skewed, 0);
      EXPECT_LE(found, earliest(0) + 2e-3) << "round " << round << ", case " << i;
      // Between two shifts, no point of it goes farther than this.
      EXPECT_GE(found, earliest(60 * skew / kShifts) - 2e-3) << "round " << round << ", case " << i;
      ++(found > 1 ? tally.free : tally.touching);
      only_when_shifted += found < time_of(body, 0) - 0.01 ? 1 : 0;
    }
  }
  EXPECT_GT(tally.free, 5);
  EXPECT_GT(only_when_shifted, 3);
}

TEST(Movers, WithASkewAreMetWhenAClosedFormSays) {
  CollisionWorkspace workspace;
  // At time 0.5 + t, the ball is at x = t and the cart at y = t. So they pass at the skew over the root of 2.
  const auto meets = [&](double ahead, double skew) {
    const std::vector<Keyframe> pass{{-1, make_pose({0, ahead - 1.5, 0})}, {2, make_pose({0, ahead + 1.5, 0})}};
    return ball_among({.name = "cart", .shape = Sphere{0.09}, .motion = pass, .skew = skew})
        .first_contact(config_of({-0.5}), config_of({0.5}), workspace);
  };
  const double least = 0.4 - 0.1 * std::sqrt(2);
  for (const double ahead : {-0.4, 0.4}) {
    EXPECT_FALSE(meets(ahead, least - 1e-3));
    EXPECT_NEAR(meets(ahead, least + 1e-4).value().time, 0.5 - std::copysign(0.1, ahead) / std::sqrt(2), 0.01);
  }
  const World late({{.name = "cart", .shape = Sphere{1}, .motion = {{0}, {2, make_pose({2, 0, 0})}}, .skew = 0.5}});
  EXPECT_NEAR(late.after(1).obstacles()[0].pose_at(-0.5).translation().x(), 0.5, 1e-12);
}

TEST(Movers, HaveTheirClearanceWhereTheyPass) {
  CollisionWorkspace workspace;
  const std::vector<Keyframe> pass{{0, make_pose({0.2, -1, 0})}, {4, make_pose({0.2, 3, 0})}};
  const Config zero = config_of({0});
  const Trajectory standing({"ball"}, {{0, zero, zero, zero}, {3, zero, zero, zero}});
  const auto least = ball_among({.name = "cart", .shape = Sphere{0.09}, .motion = pass, .growth = 0.01})
                         .clearance(standing, workspace);
  EXPECT_NEAR(least.value().distance, 0.1, 1e-4);
  EXPECT_NEAR(least.value().time, 1, 0.01);
}

TEST(Movers, NeedTimesThatRiseAndASaneSpeed) {
  const auto add = [](std::vector<Keyframe> motion) {
    World().add({.name = "cart", .shape = Sphere{1}, .motion = std::move(motion)});
  };
  EXPECT_THAT(input_error_of([&] { return add({{1}, {1}}); }), mentions("cart", "must rise"));
  EXPECT_THAT(input_error_of([&] { return add({{0}, {1, make_pose({500, 0, 0})}}); }), mentions("faster", "metres"));
  EXPECT_THAT(input_error_of([&] { return add({{1.7e9}}); }), mentions("from the start of the trajectory"));
  EXPECT_THAT(input_error_of([&] { return World().add({.name = "cart", .shape = Sphere{1}, .growth = -1}); }),
              mentions("growth"));
}
}  // namespace
}  // namespace clearway::test
