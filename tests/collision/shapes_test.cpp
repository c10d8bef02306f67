// Each kind of shape against each other kind.
#include <numbers>

#include "tests/collision/agreement.hpp"
#include "tests/support/reference_fcl.hpp"

namespace clearway::test {
namespace {
using Eigen::Vector3d;
using std::numbers::pi;

/// Configurations of the floating robot: random, on a grid, and grazing from each of those.
std::vector<Config> poses_to_try(const ReferenceScene& reference, Random& random) {
  std::vector<Config> configs;
  for (int i = 0; i < 8; ++i) {
    Config& q = configs.emplace_back(6);
    q.head<3>() = random_vector(random, i % 2 == 0 ? 0.08 : 0.3);
    q.tail<3>() = random_vector(random, pi);
  }
  add_grazing(reference, 1, configs);
  std::vector<Config> grid;
  for (int i = 0; i < 10; ++i) {
    Config& q = grid.emplace_back(6);
    const int cells = i % 2 == 0 ? 2 : 5;
    for (int k = 0; k < 3; ++k) {
      q[k] = 0.05 * (random.below(2 * cells + 1) - cells);
      q[3 + k] = i % 4 == 0 || i % 4 == 3 ? pi / 2 * random.below(4) : 0;  // So that faces stay parallel in between.
    }
    if (i % 2 == 1) q.tail<3>() = grid[i - 1].tail<3>();
  }
  add_grazing(reference, 1, grid);
  configs.insert(configs.end(), grid.begin(), grid.end());
  return configs;
}

class EachShape : public testing::TestWithParam<int> {
 protected:
  void TearDown() override {
    if (HasFailure()) return;
    EXPECT_GT(tally.free, 30);
    EXPECT_GT(tally.touching, 15);
  }
  void compare(const Subject& subject, const World& world) {
    expect_agreement(subject, world, poses_to_try(ReferenceScene(subject.group(), world), random), tally);
  }

  const Shape& shape = shape_zoo()[GetParam()].shape;
  Random random = seeded(GetParam());
  Tally tally;
};

TEST_P(EachShape, AsALinkAgreesWithBruteForceOnEveryObstacle) {
  RobotDescription robot = floating_robot();
  add_shape(robot, shape);
  const Subject subject{JointGroup(Robot(robot))};
  for (const NamedShape& other : shape_zoo()) {
    World world;
    world.add({other.name, other.shape});
    SCOPED_TRACE(other.name);
    compare(subject, world);
  }
}

TEST_P(EachShape, AsAnAttachedBodyAgreesWithBruteForceAtAMargin) {
  const Subject subject{JointGroup(Robot(floating_robot()))};
  for (const NamedShape& other : shape_zoo()) {
    World world;
    world.attach({"part", shape, "body", make_pose({0.05, 0, 0}, {pi / 2, 0, 0})});
    world.add({other.name, other.shape, make_pose({0, 0.05, 0}, {0, pi / 2, 0})});
    world.set_margin(random.below(2) == 0 ? 0.05 : 1e-3);
    SCOPED_TRACE(other.name);
    compare(subject, world);
  }
}

TEST_P(EachShape, AsALinkAgreesWithBruteForceOnOtherLinks) {
  // Half of the zoo, which meets the other half when that has its turn.
  for (std::size_t i = 0; i <= shape_zoo().size() / 2; ++i) {
    const NamedShape& other = shape_zoo()[(GetParam() + i) % shape_zoo().size()];
    RobotDescription robot = floating_robot();
    add_shape(robot, shape);
    robot.links[0].collisions.push_back({.shape = other.shape});
    World world;
    world.set_margin(0.02);  // Which is not for parts of the robot.
    SCOPED_TRACE(other.name);
    compare(Subject(JointGroup(Robot(robot))), world);
  }
}

INSTANTIATE_TEST_SUITE_P(Zoo, EachShape, testing::Range(0, static_cast<int>(shape_zoo().size())),
                         [](const auto& one) { return shape_zoo()[one.param].name; });

TEST(Boxes, OnAGridAreAsFarApartAsTheClosedFormSays) {
  const Vector3d fixed_size(0.1, 0.15, 0.25);
  const Vector3d moving_size(0.3, 0.2, 0.1);
  RobotDescription robot = floating_robot();
  add_shape(robot, Box{moving_size});
  World world;
  world.add({"box", Box{fixed_size}});
  Subject(JointGroup(Robot(robot))).on_each_target(world, [&](const auto& checker, auto& workspace) {
    for (int x = -6; x <= 6; ++x) {
      for (int y = -6; y <= 6; ++y) {
        for (int z = -6; z <= 6; ++z) {
          const Config q = config_of({0.05 * x, 0.05 * y, 0.05 * z, 0, 0, 0});
          const double gap = (q.head<3>().cwiseAbs() - (fixed_size + moving_size) / 2).cwiseMax(0).norm();
          ASSERT_EQ(checker.is_free(q, workspace), gap > 1e-12) << describe(q);
          ASSERT_NEAR(std::max(checker.clearance(q, workspace).value().distance, 0.0), gap, 1e-6) << describe(q);
        }
      }
    }
  });
}

TEST(Triangles, InParallelPlanesOnAGridAgreeWithBruteForce) {
  RobotDescription robot = floating_robot();
  add_shape(robot, zoo_shape("triangle"));
  const Subject subject{JointGroup(Robot(robot))};
  std::vector<Config> grid;
  for (int x = -4; x <= 4; ++x) {
    for (int y = -4; y <= 4; ++y) {
      for (const double z : {-0.1, -0.05, 0.0}) {
        for (int turn = 0; turn < 4; ++turn) grid.push_back(config_of({0.05 * x, 0.05 * y, z, pi / 2 * turn, 0, 0}));
      }
    }
  }
  World world;
  world.add({"triangle", zoo_shape("triangle")});
  Tally tally;
  for (const double margin : {0.06, 0.0}) {
    world.set_margin(margin);
    expect_agreement(subject, world, grid, tally);
  }
  EXPECT_GT(tally.free, 100);
  EXPECT_GT(tally.touching, 100);
}

// The other tests are only as good as the reference.
TEST(Reference, AgreesWithFclWhereFclIsRight) {
  Random random = seeded(1);
  Tally tally;
  // No closed mesh here is big enough to hold another of the shapes, which FCL would miss.
  const std::array names{"box", "thin_plate", "sphere", "cylinder", "capsule", "cup", "ring", "open_box", "triangle"};
  for (const char* first : names) {
    for (const char* second : names) {
      SCOPED_TRACE(std::string(first) + " and " + second);
      const Shape& a = zoo_shape(first);
      const Shape& b = zoo_shape(second);
      for (int i = 0; i < 30; ++i) {
        const Pose X_AB = random_pose(random, 0.25);
        const double distance = ReferenceShape(a).distance(ReferenceShape(b), X_AB, HUGE_VAL);
        ASSERT_EQ(distance == 0, fcl_collides(a, b, X_AB)) << "pose " << i << ", distance " << distance;
        ++(distance == 0 ? tally.touching : tally.free);
        if (distance == 0 || !std::holds_alternative<Mesh>(a) || !std::holds_alternative<Mesh>(b)) continue;
        ASSERT_NEAR(distance, fcl_distance(std::get<Mesh>(a), std::get<Mesh>(b), X_AB), 1e-9) << "pose " << i;
      }
    }
  }
  EXPECT_GT(tally.free, 500);
  EXPECT_GT(tally.touching, 500);
}

TEST(Reference, AgreesWithClosedFormsForCylindersAndSolids) {
  const auto distance = [](const char* a, const char* b, const Pose& X_AB) {
    return ReferenceShape(zoo_shape(a)).distance(ReferenceShape(zoo_shape(b)), X_AB, HUGE_VAL);
  };
  EXPECT_NEAR(distance("cylinder", "cylinder", make_pose({0.13, 0, 0.24})), 0.05, 1e-8);
  EXPECT_NEAR(distance("cylinder", "cylinder", make_pose({0.11, 0.01, 0.02}, {0.7, 0, 0})), 0.01, 1e-8);
  EXPECT_NEAR(distance("box", "disc", make_pose({0, 0, 0.3}, {0.5, 0, 0})), 0.15 - 0.1 * std::sin(0.5), 1e-8);
  EXPECT_NEAR(distance("point", "open_box", make_pose({0.01, 0, 0})), 0.14, 1e-12);
  EXPECT_NEAR(distance("cup", "point", make_pose({0, 0, -0.05})), 0.04, 1e-12);
  EXPECT_EQ(distance("cup", "point", make_pose({0, 0, -0.095})), 0);
  EXPECT_EQ(distance("convex_mesh", "nested", Pose::Identity()), 0);
  EXPECT_NEAR(distance("hollow_with_an_island", "point", make_pose({-0.15, 0, 0})), 0.04, 1e-12);
  EXPECT_EQ(distance("hollow_with_an_island", "point", make_pose({-0.195, 0, 0})), 0);
  EXPECT_EQ(distance("hollow_with_an_island", "point", make_pose({0.1, 0.1, 0.1})), 0);
  EXPECT_EQ(distance("overlapping_pieces", "point", Pose::Identity()), 0);
  EXPECT_EQ(distance("inside_out_cone", "point", Pose::Identity()), 0);
}
}  // namespace
}  // namespace clearway::test
