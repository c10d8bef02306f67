// Edits to a world, as between one plan and the next.
#include "collision/src/geometry/prepared_shape.hpp"
#include "tests/collision/agreement.hpp"
#include "tests/support/input_error.hpp"

namespace clearway::test {
namespace {
using testing::ElementsAre;

/// A floating ball of radius 0.1 at the origin, and obstacles whose surfaces are 0.8, 1.8 and 2.8 from it.
class WorldEdits : public testing::Test {
 protected:
  WorldEdits() {
    world.add({"mesh", box_mesh({0.2, 0.2, 0.2}), make_pose({1, 0, 0})});
    world.add({"cloud", PointCloud({{0, 0, 0}, {0, 1, 0}}, 0.1), make_pose({0, 2, 0})});
    world.add({"ball", Sphere{0.1}, make_pose({0, 0, 3})});
  }

  static CollisionModel floating_ball() {
    RobotDescription robot = floating_robot();
    add_shape(robot, Sphere{0.1});
    return CollisionModel(JointGroup(Robot(robot)));
  }
  static void expect_nearest(const CollisionChecker& checker, const std::string& name, double distance) {
    CollisionWorkspace workspace;
    const Proximity nearest = checker.clearance(Config::Zero(6), workspace).value_or(Proximity{});
    EXPECT_EQ(nearest.second, name);
    EXPECT_NEAR(nearest.distance, distance, 1e-6);
  }

  CollisionModel model = floating_ball();
  World world;
};

TEST_F(WorldEdits, PrepareNoOtherShapeAgain) {
  const auto prepared = [](const World& of, int i) { return detail::prepare_fixed(of.obstacles()[i].shape, {}); };
  const std::array before{prepared(world, 0), prepared(world, 1)};
  ASSERT_TRUE(before[0] && before[1]);
  world.move("mesh", make_pose({5, 0, 0}, {1, 2, 3}));
  world.move("cloud", make_pose({0, 5, 0}, {1, 2, 3}));
  world.add({"twin", world.obstacles()[0].shape});
  world.remove("ball");
  const World copy = world;
  EXPECT_THAT((std::array{prepared(copy, 0), prepared(copy, 1), prepared(copy, 2)}),
              ElementsAre(before[0], before[1], before[0]));
}

TEST_F(WorldEdits, ReachNewCheckersButNotOldOnes) {
  const CollisionChecker before(model, world);
  world.move("cloud", make_pose({0, -1.5, 0}));
  expect_nearest({model, world}, "cloud", 0.3);
  world.move("mesh", make_pose({0, 0, -0.4}, {0, 0, 1}));
  expect_nearest({model, world}, "mesh", 0.2);
  world.remove("mesh");
  expect_nearest({model, world}, "cloud", 0.3);
  world.remove("cloud");
  expect_nearest({model, world}, "ball", 2.8);
  expect_nearest(before, "mesh", 0.8);
}

TEST_F(WorldEdits, MoveAndRemoveAllThePartsOfABody) {
  world.add({"mesh", Sphere{0.1}, make_pose({1, 1, 0})});
  world.move("mesh", make_pose({1.5, 0, 0}, {0, 0, M_PI / 2}));
  expect_nearest({model, world}, "mesh", 0.3);
  world.remove("mesh");
  expect_nearest({model, world}, "cloud", 1.8);
}

TEST_F(WorldEdits, RemoveAnAttachedBodyAndWhatItMayTouch) {
  world.attach({"part", Sphere{0.5}, "body"});
  world.allow_collision("cloud", "part");
  world.allow_collision("ball", "body");
  expect_nearest({model, world}, "mesh", 0.4);
  world.remove("part");
  expect_nearest({model, world}, "mesh", 0.8);
  EXPECT_THAT(world.allowed_collisions(), ElementsAre(NamePair("ball", "body")));
}

TEST_F(WorldEdits, ThatFailChangeNothing) {
  world.allow_collision("clod", "body");
  const World before = world;
  EXPECT_THAT(input_error_of([&] { world.move("clod", Pose::Identity()); }), mentions("did you mean 'cloud'"));
  EXPECT_THAT(input_error_of([&] { world.remove("clod"); }), mentions("did you mean 'cloud'"));
  EXPECT_THAT(input_error_of([&] { world.move("cloud", make_pose({NAN, 0, 0})); }), mentions("'cloud'", "not finite"));
  EXPECT_THAT(input_error_of([&] { world.add({"bad", Sphere{-1}}); }), mentions("'bad'"));
  EXPECT_THAT(input_error_of([&] { world.attach({"bad", PointCloud({}, 1), "body"}); }), mentions("'bad'"));
  ASSERT_EQ(world.obstacles().size(), before.obstacles().size());
  for (std::size_t i = 0; i < world.obstacles().size(); ++i) {
    EXPECT_EQ(world.obstacles()[i].name, before.obstacles()[i].name);
    EXPECT_EQ(world.obstacles()[i].X_WB.matrix(), before.obstacles()[i].X_WB.matrix());
  }
  EXPECT_TRUE(world.attached().empty());
  EXPECT_EQ(world.allowed_collisions(), before.allowed_collisions());
}
}  // namespace
}  // namespace clearway::test
