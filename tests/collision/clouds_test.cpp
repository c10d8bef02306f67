// Point clouds and maps of cubes as obstacles, against brute force.
#include "tests/collision/agreement.hpp"
#include "tests/support/input_error.hpp"

namespace clearway::test {
namespace {
using Eigen::Vector3d;
constexpr int kKinds = 6;

/// Sheets, as a camera sees them: flat or bent, smooth or noisy.
std::vector<Vector3d> sheets(Random& random, double reach) {
  std::vector<Vector3d> points;
  for (int sheet = 0; sheet < 4; ++sheet) {
    const Pose X = random_pose(random, reach);
    const double bend = sheet % 2 == 0 ? 0 : random.uniform(0, 4);
    for (int i = 0; i < 400; ++i) {
      const Vector3d p = random_vector(random, 0.15);
      points.push_back(X * Vector3d(p.x(), p.y(), bend * p.x() * p.x() + (sheet < 2 ? 0 : 0.03 * p.z())));
    }
  }
  return points;
}

/// Clumps of cubes of three sizes on one grid, and one large cube.
PointCloud cubes(Random& random, double reach, double radius) {
  std::vector<Vector3d> centres{random_vector(random, reach)};
  std::vector<double> sides{0.4 * reach};
  for (int clump = 0; clump < 3; ++clump) {
    const Vector3d middle = random_vector(random, reach);
    for (int i = 0; i < 25; ++i) {
      sides.push_back(0.0125 * (1 << random.below(3)));
      centres.emplace_back((((middle + random_vector(random, 0.1)) / sides.back()).array().floor() + 0.5) *
                           sides.back());
    }
  }
  return {centres, sides, radius};
}

/// A cloud of the given kind, about `reach` around X.
Obstacle random_cloud(int kind, Random& random, const Pose& X, double reach) {
  if (kind == 0) return {"cloud", PointCloud(sheets(random, reach), random.uniform(0.001, 0.02)), X};
  if (kind == 1 || kind == 2) return {"cloud", cubes(random, reach, kind == 1 ? 0 : 0.01), X};
  std::vector<Vector3d> points;
  if (kind == 3) {  // Specks of dust, which fit inside links, with a stray one.
    for (int i = 0; i < 60; ++i) points.push_back(random_vector(random, reach));
    points.emplace_back(3e4, -1e5, 20);
    return {"cloud", PointCloud(points, 1e-5), X};
  }
  if (kind == 4) {  // One point many times, and a line.
    points.assign(100, random_vector(random, reach));
    const Vector3d start = random_vector(random, reach);
    for (int i = 0; i < 300; ++i) points.emplace_back(start + Vector3d(0.002 * i, 0, 0));
    return {"cloud", PointCloud(points, 0.004), X};
  }
  const Vector3d offset(2e4, -3e4, 100);  // In a site's coordinates.
  points = sheets(random, reach);
  for (Vector3d& point : points) point += offset;
  return {"cloud", PointCloud(points, 0.003), X * make_pose(-offset)};
}

/// Calls `visit` with random robots among clouds of each kind.
void for_random_worlds(int first_seed, const std::function<void(const Subject&, World&, Random&)>& visit) {
  for (int seed = first_seed; seed < first_seed + 2 * kKinds; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Random random = seeded(seed);
    const Pose X_WR = seed % 5 == 0 ? random_pose(random, 1e3) : Pose::Identity();
    const Subject subject(random_robot(random, X_WR));
    World world = random_world(subject.group(), random, 1, 1.3);
    world.add(random_cloud(seed % kKinds, random, X_WR * random_pose(random, 0.1), 0.9));
    world.allow_collision("cloud", "link_1");
    world.set_margin(seed % 4 == 0 ? 0.02 : 0);
    visit(subject, world, random);
  }
}

/// Calls `visit` with each shape, floating, near a cloud.
void for_each_shape(int seed, const std::function<void(const Subject&, World&, Random&)>& visit) {
  Random random = seeded(seed);
  int kind = seed;
  for (const NamedShape& moving : shape_zoo()) {
    RobotDescription robot = floating_robot();
    add_shape(robot, moving.shape);
    const Subject subject{JointGroup(Robot(robot))};
    for (int i = 0; i < 3; ++i, ++kind) {
      SCOPED_TRACE(moving.name + " in a cloud of kind " + std::to_string(kind % kKinds));
      World world({random_cloud(kind % kKinds, random, random_pose(random, 0.05), 0.3)});
      visit(subject, world, random);
    }
  }
}

Config floating_config(const Subject& subject, Random& random, const Vector3d& centre, double reach) {
  Config q = random_config(subject.group(), random);
  q.head<3>() = centre + random_vector(random, reach);
  return q;
}

/// From `from` to `to`, and well off the straight line between them.
Motion curve(const JointGroup& group, const Config& from, const Config& to, Random& random) {
  const auto noise = [&](double size) {
    return Config((to - from).unaryExpr([&](double change) { return change * random.uniform(-size, size); }));
  };
  return Motion(Trajectory(group.joint_names(), {{0, from, noise(2), noise(10)}, {0.7, to, noise(2), noise(10)}}));
}

TEST(Clouds, AgreeWithBruteForceAtInstantsForEachShape) {
  Tally tally;
  for_each_shape(0, [&](const Subject& subject, World& world, Random& random) {
    std::vector<Config> configs(8);
    for (Config& q : configs) q = floating_config(subject, random, Vector3d::Zero(), 0.45);
    add_grazing(ReferenceScene(subject.group(), world), 1, configs);
    expect_agreement(subject, world, configs, tally);
  });
  EXPECT_GT(tally.free, 150);
  EXPECT_GT(tally.touching, 150);
}

TEST(Clouds, AgreeWithBruteForceAtInstantsOfRandomRobots) {
  Tally tally;
  for_random_worlds(0, [&](const Subject& subject, World& world, Random& random) {
    std::vector<Config> configs(12);
    for (Config& q : configs) q = random_config(subject.group(), random);
    add_grazing(ReferenceScene(subject.group(), world), 1, configs);
    expect_agreement(subject, world, configs, tally);
  });
  EXPECT_GT(tally.free, 20);
  EXPECT_GT(tally.touching, 20);
}

TEST(Clouds, AgreeWithDenseSamplingAlongMotionsOfRandomRobots) {
  Tally tally;
  for_random_worlds(100, [&](const Subject& subject, World& world, Random& random) {
    const ReferenceScene reference(subject.group(), world);
    for (int tries = 0, done = 0; tries < 60 && done < 6; ++tries) {
      const Config from = random_config(subject.group(), random);
      if (reference.collides(from)) continue;
      const Config to = from + random.uniform(0.02, 0.5) * (random_config(subject.group(), random) - from);
      expect_agreement(subject, world, ++done % 2 == 0 ? Motion(from, to) : curve(subject.group(), from, to, random),
                       300, tally);
    }
  });
  EXPECT_GT(tally.free, 10);
  EXPECT_GT(tally.touching, 10);
}

// Sampling would miss most of these contacts, which are a ten-thousandth of a millimetre deep.
TEST(Clouds, TellApartMotionsThatGrazeTheMargin) {
  constexpr int kSamples = 30;
  Tally tally;
  for_each_shape(3, [&](const Subject& subject, World& world, Random& random) {
    const double y = random.uniform(0.3, 0.7);
    const Motion motion(floating_config(subject, random, {-1, y, 0}, 0.1),
                        floating_config(subject, random, {1, y, 0}, 0.1));
    const ReferenceScene reference(subject.group(), world);
    const auto clearance = [&](double time) { return reference.obstacle_clearance(motion.at(time)); };
    std::pair nearest{HUGE_VAL, 0};
    for (int i = 1; i < kSamples; ++i) nearest = std::min(nearest, {clearance(1.0 * i / kSamples), i});
    const auto [time, distance] =
        golden_minimum((nearest.second - 1.0) / kSamples, (nearest.second + 1.0) / kSamples, clearance);
    if (distance < 1e-4) return;
    world.set_margin(distance + 1e-7);
    expect_agreement(subject, world, motion, kSamples, tally, time);
    world.set_margin(distance - 1e-5);
    expect_agreement(subject, world, motion, kSamples, tally);
  });
  EXPECT_GT(tally.free, 15);
  EXPECT_GT(tally.touching, 15);
}

CollisionChecker floating(const Shape& shape, const World& world) {
  RobotDescription robot = floating_robot();
  add_shape(robot, shape);
  return {CollisionModel(JointGroup(Robot(robot))), world};
}

TEST(Clouds, CollideFromInsideAClosedMeshButNotAnOpenOne) {
  const World world({{"cloud", PointCloud({{0.01, 0.02, 0}, {2, 0, 0}}, 0.001)}});
  CollisionWorkspace workspace;
  EXPECT_FALSE(floating(box_mesh({0.3, 0.3, 0.3}), world).is_free(Config::Zero(6), workspace));
  EXPECT_TRUE(floating(zoo_shape("open_box"), world).is_free(Config::Zero(6), workspace));
}

TEST(Clouds, GiveTheDepthOfTheNearestWayOut) {
  std::vector<Vector3d> floors;  // The ball has just room between two of them.
  for (int i = 0; i < 41 * 41 * 6; ++i) {
    const std::array step{i % 41 - 20, i / 41 % 41 - 20, i / (41 * 41) - 3};
    floors.emplace_back(0.02 * step[0], 0.02 * step[1], 0.23 * step[2]);
  }
  CollisionWorkspace workspace;
  const auto contacts = floating(Sphere{0.1}, World({{"cloud", PointCloud(floors, 0.01)}}))
                            .contacts(config_of({0, 0, 0.1, 0, 0, 0}), workspace);
  ASSERT_EQ(contacts.size(), 1U);
  EXPECT_NEAR(contacts[0].distance, -0.01, 1e-3);
}

TEST(Clouds, MayBeEmpty) {
  World world({{"cloud", PointCloud({}, 0.01)}});
  world.allow_collision("cloud", "body");
  CollisionWorkspace workspace;
  EXPECT_TRUE(floating(Sphere{1}, world).is_free(Config::Zero(6), workspace));
  EXPECT_FALSE(floating(Sphere{1}, world).clearance(Config::Zero(6), workspace));
}

TEST(Clouds, AreRefusedIfMalformedOrOnTheRobot) {
  const std::vector<Vector3d> one{{0, 0, 0}};
  EXPECT_THAT(input_error_of([&] { return PointCloud(one, 0); }), mentions("radius", "above 0"));
  EXPECT_THAT(input_error_of([&] { return PointCloud({{0, NAN, 0}}, 1); }), mentions("point 0", "not finite"));
  EXPECT_THAT(input_error_of([&] { return PointCloud(one, {1, 1}, 0); }), mentions("2 side lengths"));
  EXPECT_THAT(input_error_of([&] { return PointCloud(one, {-1}, 0); }), mentions("cube 0"));
  EXPECT_THAT(input_error_of([&] { return PointCloud(one, {1}, -1); }), mentions("radius"));
  const PointCloud cloud(one, 1);
  EXPECT_THAT(input_error_of([&] { World().attach({"part", cloud, "body"}); }), mentions("'part'", "only an obstacle"));
  EXPECT_THAT(input_error_of([&] { return floating(cloud, {}); }), mentions("'body'", "only an obstacle"));
}

TEST(WithoutRobot, TakesJustThePointsNearAnyLinkOrLoad) {
  std::size_t taken = 0;
  for (int seed = 0; seed < 6; ++seed) {
    Random random = seeded(seed);
    const JointGroup group = random_robot(random, random_pose(random, 2));
    World world = random_world(group, random, 1, 1);
    world.set_margin(0.3);
    const Config q = random_config(group, random);
    const std::vector<Pose> X_WL = ReferenceScene(group, world).link_poses(q);
    std::vector<std::pair<ReferenceShape, Pose>> bodies;
    for (std::size_t i = 0; i < X_WL.size(); ++i) {
      for (const Geometry& one : group.robot().links()[i].collisions)
        bodies.emplace_back(one.shape.value_or(Box{}), X_WL[i] * one.X_LG);
    }
    bodies.emplace_back(world.attached()[0].shape, X_WL.back() * world.attached()[0].X_LB);

    const Pose X_WC = random_pose(random, 2);
    const double padding = 0.01 * seed;
    const ReferenceShape ball(Sphere{0.004});
    std::vector<Vector3d> points;
    std::vector<Vector3d> expected;
    for (std::size_t i = 0; i < 600; ++i) {
      const Pose X_WP = bodies[i % bodies.size()].second * make_pose(random_vector(random, 0.2));
      points.push_back(X_WC.inverse() * X_WP.translation());
      const auto is_near = [&](const auto& body) {
        return body.first.distance(ball, body.second.inverse() * X_WP, 1) <= padding;
      };
      if (std::ranges::none_of(bodies, is_near)) expected.push_back(points.back());
    }
    const PointCloud left =
        CollisionChecker(CollisionModel(group), world).without_robot({points, 0.004}, X_WC, q, padding);
    EXPECT_EQ(left.points(), expected) << "seed " << seed;
    EXPECT_EQ(left.radius(), 0.004);
    taken += points.size() - expected.size();
  }
  EXPECT_GT(taken, 300U);
  EXPECT_LT(taken, 3300U);
}

TEST(WithoutRobot, CarvesALargeCubeAndKeepsTheRestOfIt) {
  const PointCloud map({{0, 0, 0}, {3, 0, 0}}, {0.8, 0.1}, 0);
  const Config q = config_of({0.4, 0, 0, 0, 0, 0});
  const PointCloud left = floating(Sphere{0.03}, {}).without_robot(map, Pose::Identity(), q, 0.01);
  double volume = 0;
  for (const double side : left.sides()) volume += side * side * side;
  EXPECT_NEAR(volume, 0.512 + 0.001 - 4 * 0.001, 1e-12) << "the ball is at a corner of four of the smallest cubes";
  CollisionWorkspace workspace;
  EXPECT_NEAR(floating(Sphere{0.03}, World({{"map", left}})).clearance(q, workspace).value_or(Proximity{}).distance,
              0.07, 1e-6);
}

TEST(WithoutRobot, RefusesBadArguments) {
  const CollisionChecker checker = floating(Sphere{1}, {});
  const auto error = [&](const Pose& X_WC, const Config& q, double padding) {
    return input_error_of([&] { return checker.without_robot(PointCloud({}, 1), X_WC, q, padding); });
  };
  EXPECT_THAT(error(Pose::Identity(), Config::Zero(6), -1), mentions("padding"));
  EXPECT_THAT(error(Pose::Identity(), Config::Zero(2), 0), mentions("2 values"));
  EXPECT_THAT(error(make_pose({NAN, 0, 0}), Config::Zero(6), 0), mentions("pose"));
}
}  // namespace
}  // namespace clearway::test
