// The proof that a motion is free at every instant.
#include <numbers>

#include "tests/collision/agreement.hpp"

namespace clearway::test {
namespace {
using Eigen::Vector3d;
using std::numbers::pi;

/// Quintics from `from` to `to` with random velocities and accelerations, which take them well off the straight line.
Trajectory random_curve(const JointGroup& group, const Config& from, const Config& to, Random& random) {
  const auto noise = [&](double size) {
    Config values(from.size());
    for (Eigen::Index i = 0; i < values.size(); ++i) values[i] = random.uniform(-size, size) * (to[i] - from[i]);
    return values;
  };
  const int pieces = 1 + random.below(3);
  std::vector<TrajectoryPoint> points;
  double time = 0;
  for (int i = 0; i <= pieces; ++i) {
    points.push_back({time, from + (to - from) * i / pieces, noise(2), noise(10)});
    time += random.uniform(0.05, 1);
  }
  return {group.joint_names(), points};
}

/// Part of the way from `from` to a random configuration: straight for an even `index`, and curved for an odd one.
Motion random_motion(const JointGroup& group, const Config& from, int index, Random& random) {
  const double share = random.uniform(0.02, index % 2 == 0 ? 1 : 0.4);
  const Config to = from + share * (random_config(group, random) - from);
  return index % 2 == 0 ? Motion(from, to) : Motion(random_curve(group, from, to, random));
}

std::optional<Config> free_config(const JointGroup& group, const ReferenceScene& reference, Random& random) {
  for (int i = 0; i < 30; ++i) {
    const Config q = random_config(group, random);
    if (!reference.collides(q)) return q;
  }
  return std::nullopt;
}

/// Calls `visit` with motions of random robots in random worlds. Each starts free.
void for_random_motions(int first_seed, int obstacles,
                        const std::function<void(const Subject&, const World&, const Motion&, Random&)>& visit) {
  for (int seed = first_seed; seed < first_seed + 12; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Random random = seeded(seed);
    const Subject subject(random_robot(random, seed % 3 == 0 ? random_pose(random, 1e4) : Pose::Identity()));
    const World world = random_world(subject.group(), random, obstacles, 1.3);
    const ReferenceScene reference(subject.group(), world);
    for (int i = 0; i < 8; ++i) {
      const std::optional<Config> from = free_config(subject.group(), reference, random);
      if (!from) break;
      visit(subject, world, random_motion(subject.group(), *from, i, random), random);
    }
  }
}

TEST(Motions, OfRandomRobotsAgreeWithDenseSampling) {
  Tally tally;
  for_random_motions(0, 8, [&](const Subject& subject, const World& world, const Motion& motion, Random& /*random*/) {
    expect_agreement(subject, world, motion, 400, tally);
  });
  EXPECT_GT(tally.free, 15);
  EXPECT_GT(tally.touching, 15);
}

/// The point of a shape that is farthest along a direction.
Vector3d extreme_point(const Shape& shape, const Vector3d& d) {
  if (const auto* box = std::get_if<Box>(&shape)) return d.cwiseSign().cwiseProduct(box->size / 2);
  if (const auto* sphere = std::get_if<Sphere>(&shape)) return sphere->radius * d.normalized();
  const Vector3d end(0, 0, std::copysign(0.5, d.z()));
  if (const auto* c = std::get_if<Capsule>(&shape)) return c->length * end + c->radius * d.normalized();
  if (const auto* c = std::get_if<Cylinder>(&shape)) {
    return c->length * end + c->radius * Vector3d(d.x(), d.y(), 0).normalized();
  }
  return std::ranges::max(std::get<Mesh>(shape).vertices(), {}, [&d](const Vector3d& v) { return v.dot(d); });
}

// No sampling would find these contacts, which may last a millionth of the motion.
TEST(Motions, FindASpeckThatALinkBrushesForAnInstant) {
  Tally tally;
  for_random_motions(100, 1, [&](const Subject& subject, World world, const Motion& motion, Random& random) {
    const std::vector<Link>& links = subject.group().robot().links();
    const double time = random.uniform(0, motion.duration());
    const std::vector<Pose> X_WL = ReferenceScene(subject.group(), world).link_poses(motion.at(time));
    const int link = 1 + random.below(static_cast<int>(links.size()) - 1);
    const Geometry& geometry = links[link].collisions.back();
    const Pose X_WB = X_WL[link] * geometry.X_LG * make_pose(extreme_point(*geometry.shape, random_vector(random, 1)));
    const int carrier = random.below(2) * random.below(static_cast<int>(links.size()));
    if (carrier == 0) {
      world.add({"speck", Sphere{1e-7}, X_WB});
    } else {
      world.attach({"speck", Sphere{1e-7}, links[carrier].name, X_WL[carrier].inverse() * X_WB});
    }
    // The speck and the link are not a pair if they are joined rigidly.
    if (ReferenceScene(subject.group(), world).collides(motion.at(time))) {
      expect_agreement(subject, world, motion, 20, tally, time);
    }
  });
  EXPECT_GT(tally.touching, 40);
}

/// When, and how near, a motion passes nearest to an obstacle.
std::pair<double, double> nearest_approach(const ReferenceScene& reference, const Motion& motion, int samples) {
  const auto clearance = [&](double time) { return reference.obstacle_clearance(motion.at(time)); };
  const double step = motion.duration() / samples;
  std::pair best{0.0, HUGE_VAL};
  for (int i = 0; i <= samples; ++i) {
    if (const double d = clearance(i * step); d < best.second) best = {i * step, d};
  }
  return golden_minimum(std::max(best.first - step, 0.0), std::min(best.first + step, motion.duration()), clearance);
}

/// Sets the margin a hair over, and then a hair under, the motion's least distance from the obstacles.
void compare_at_grazing_margins(const Subject& subject, World world, const Motion& motion, int samples, Tally& tally) {
  const auto [time, distance] = nearest_approach(ReferenceScene(subject.group(), world), motion, samples);
  if (distance < 1e-4 || std::isinf(distance)) return;
  world.set_margin(distance + 1e-7);
  expect_agreement(subject, world, motion, samples, tally, time);
  world.set_margin(distance - 1e-5);
  expect_agreement(subject, world, motion, samples, tally);
}

TEST(Motions, OfRandomRobotsThatGrazeTheMarginAreToldApart) {
  Tally tally;
  for_random_motions(200, 6, [&](const Subject& subject, const World& world, const Motion& motion, Random& /*random*/) {
    compare_at_grazing_margins(subject, world, motion, 30, tally);
  });
  EXPECT_GT(tally.free, 15);
  EXPECT_GT(tally.touching, 15);
}

TEST(Motions, OfEachShapePastEachOtherAgreeWithDenseSampling) {
  Random random = seeded(1);
  Tally tally;
  for (const NamedShape& moving : shape_zoo()) {
    RobotDescription robot = floating_robot();
    add_shape(robot, moving.shape);
    const Subject subject{JointGroup(Robot(robot))};
    for (const NamedShape& fixed : shape_zoo()) {
      SCOPED_TRACE(moving.name + " past " + fixed.name);
      World world;
      world.add({"obstacle", fixed.shape});
      Config from = random_config(subject.group(), random);
      Config to = random_config(subject.group(), random);
      from.head<3>() = Vector3d(-0.5, 0, 0) + random_vector(random, 0.3);
      to.head<3>() = Vector3d(0.5, 0, 0) + random_vector(random, 0.3);
      expect_agreement(subject, world, Motion(from, to), 100, tally);
    }
  }
  EXPECT_GT(tally.free, 50);
  EXPECT_GT(tally.touching, 50);
}

void compare_problems(const std::vector<Problem>& problems) {
  const Subject subject(problems[0].group);
  Random random = seeded(1);
  Tally tally;
  for (const Problem& problem : problems) {
    SCOPED_TRACE(problem.name);
    expect_agreement(subject, problem.world, Motion(problem.start, problem.goal), 100, tally);
    const Config nearby = problem.start + 0.05 * (problem.goal - problem.start);
    expect_agreement(subject, problem.world, Motion(random_curve(problem.group, problem.start, nearby, random)), 30,
                     tally);
    for (int i = 0; i < 4; ++i) {
      const Motion motion = random_motion(problem.group, i < 2 ? problem.start : problem.goal, i, random);
      expect_agreement(subject, problem.world, motion, 100, tally);
      if (i == 2) compare_at_grazing_margins(subject, problem.world, motion, 10, tally);
    }
  }
  EXPECT_GT(tally.free, 2);
  EXPECT_GT(tally.touching, 2);
}

TEST(Motions, OfTheExampleArmAgreeWithDenseSampling) { compare_problems(example_problems()); }

class MotionsOfARealRobot : public testing::TestWithParam<std::string> {};

TEST_P(MotionsOfARealRobot, AgreeWithDenseSampling) {
  const std::vector<Problem> problems = shared_problems(GetParam());
  if (problems.empty()) GTEST_SKIP() << "CLEARWAY_DATA has no problems for " << GetParam();
  compare_problems(problems);
}

INSTANTIATE_TEST_SUITE_P(Shared, MotionsOfARealRobot, testing::Values("panda", "ur5", "fetch", "baxter"),
                         [](const auto& one) { return one.param; });

/// A ball of radius 1 cm that circles the z axis at 1 m, at `gain` times the planned joint's value.
JointGroup boom(double gain) {
  RobotDescription robot = bare_robot();
  add_link(robot, "motor", "base", JointType::kContinuous);
  add_link(robot, "ball", "base", JointType::kContinuous).mimic = Mimic{"motor", gain};
  add_shape(robot, Sphere{0.01}, make_pose({1, 0, 0}));
  return JointGroup(Robot(robot));
}

TEST(Motions, MeetAWallOfNoThicknessWhenTheClosedFormSays) {
  World world;
  world.add({"wall", Box{{0, 1, 1}}, make_pose({0, 1, 0})});
  for (const double gain : {1.0, 40.0}) {  // Both motions end where they start.
    Subject(boom(gain)).on_each_target(world, [gain](const auto& checker, auto& workspace) {
      const auto contact = checker.first_contact(config_of({0}), config_of({2 * pi}), workspace);
      ASSERT_TRUE(contact);
      EXPECT_EQ(contact->first, "ball");
      EXPECT_EQ(contact->second, "wall");
      EXPECT_NEAR(contact->time * 2 * pi * gain, std::acos(0.01), 1.1e-6);
    });
  }
}

TEST(Motions, FollowTheBulgeBetweenTwoPointsAtTheSamePlace) {
  // The quintic is v t (1 - t), which peaks at v / 4.
  const auto bulge = [](double v) {
    return Trajectory({"motor"}, {{0, config_of({0}), config_of({v}), config_of({-2 * v})},
                                  {1, config_of({0}), config_of({-v}), config_of({-2 * v})}});
  };
  World world;
  world.add({"wall", Box{{0, 1, 1}}, make_pose({0, 1, 0})});
  const double touching = std::acos(0.01);
  Subject(boom(1)).on_each_target(world, [&](const auto& checker, auto& workspace) {
    EXPECT_FALSE(checker.first_contact(bulge(4 * (touching - 1e-5)), workspace));
    EXPECT_TRUE(checker.first_contact(bulge(4 * (touching + 1e-7)), workspace));
    const auto contact = checker.first_contact(bulge(8), workspace);
    ASSERT_TRUE(contact);
    EXPECT_NEAR(8 * contact->time * (1 - contact->time), touching, 1.1e-6);
    EXPECT_LT(contact->time, 0.5);
  });
}

TEST(Motions, MaySlideAndSpinTenMicronsAboveAFloorButNotOnIt) {
  for (const Shape& floor : {Shape(Box{{2, 2, 0.1}}), Shape(box_mesh({2, 2, 0.1}))}) {
    for (const auto& [name, depth] : {std::pair("box", 0.15), {"cylinder", 0.1}, {"sphere", 0.1}, {"cup", 0.1}}) {
      SCOPED_TRACE(name);
      RobotDescription robot = floating_robot();
      add_shape(robot, zoo_shape(name), make_pose({0, 0, depth}));
      World world;
      world.add({"floor", floor, make_pose({0, 0, -0.05})});
      Subject(JointGroup(Robot(robot))).on_each_target(world, [](const auto& checker, auto& workspace) {
        const auto slide = [&](double height) {
          return checker.first_contact(config_of({-1.4, 0, height, 0, 0, 0}), config_of({0.5, 0.2, height, 1, 0, 0}),
                                       workspace);
        };
        EXPECT_FALSE(slide(1e-5));
        EXPECT_TRUE(slide(0));
      });
    }
  }
}

TEST(Motions, ThatStayInsideASolidOrGoNowhereAreNotFree) {
  World world;
  world.add({"block", box_mesh({3, 3, 3})});
  Subject(boom(1)).on_each_target(world, [](const auto& checker, auto& workspace) {
    const Config zero = config_of({0});
    EXPECT_EQ(checker.first_contact(zero, config_of({1}), workspace).value().time, 0);
    EXPECT_EQ(checker.first_contact(zero, zero, workspace).value().time, 0);
    EXPECT_EQ(checker.first_contact(Trajectory({"motor"}, {{0, zero, zero, zero}}), workspace).value().time, 0);
  });
}

TEST(TrajectoryClearance, IsRealAndNoSampleIsNearer) {
  int compared = 0;
  for (int seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Random random = seeded(seed);
    const JointGroup group = random_robot(random);
    const World world = random_world(group, random, 6, 1.3);
    const ReferenceScene reference(group, world);
    const std::optional<Config> from = free_config(group, reference, random);
    if (!from) continue;
    const Config to = *from + 0.1 * (random_config(group, random) - *from);
    const Trajectory curve = random_curve(group, *from, to, random);
    double least = HUGE_VAL;
    for (int i = 0; i <= 100; ++i) {
      least = std::min(least, reference.clearance(curve.sample(curve.duration() * i / 100).positions));
    }
    compared += least > 0 ? 1 : 0;
    Subject(group).on_each_target(world, [&](const auto& checker, auto& workspace) {
      const TimedProximity nearest = checker.clearance(curve, workspace).value();
      const double said = std::max(nearest.distance, 0.0);
      EXPECT_LE(said, least + 1e-4);
      const auto near = reference.distances(curve.sample(nearest.time).positions, said + 1e-3);
      ASSERT_TRUE(near.contains(sorted_pair(nearest.first, nearest.second)));
      EXPECT_NEAR(said, near.at(sorted_pair(nearest.first, nearest.second)), 1.1e-6);
    });
  }
  EXPECT_GT(compared, 10);
}
}  // namespace
}  // namespace clearway::test
