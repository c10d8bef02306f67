// Odd models and trajectories that must not slip through as a success.
#include <gtest/gtest.h>

#include "tests/planning/audit.hpp"
#include "tests/planning/fixtures.hpp"
#include "tests/support/input_error.hpp"

namespace clearway::test {
namespace {
TrajectoryPoint rest(double time, const Config& q) { return {time, q, Config::Zero(q.size()), Config::Zero(q.size())}; }

/// A cube of side 1 around the origin, with some more triangles between its corners.
World cube_with(const std::vector<Mesh::Triangle>& extra) {
  std::vector<Eigen::Vector3d> corners;
  corners.reserve(8);
  for (unsigned i = 0; i < 8; ++i) corners.emplace_back((i >> 2U) - 0.5, (i >> 1U & 1U) - 0.5, (i & 1U) - 0.5);
  std::vector<Mesh::Triangle> triangles{{0, 1, 3}, {0, 3, 2}, {4, 6, 7}, {4, 7, 5}, {0, 4, 5}, {0, 5, 1},
                                        {2, 3, 7}, {2, 7, 6}, {0, 2, 6}, {0, 6, 4}, {1, 5, 7}, {1, 7, 3}};
  triangles.insert(triangles.end(), extra.begin(), extra.end());
  World world;
  world.add({"cube", Mesh(corners, triangles)});
  return world;
}

TEST(Loopholes, AMeshWithARepeatedFaceOrAnInnerWallIsStillSolid) {
  const Planner planner = planner_for(puck());
  for (const World& world : {cube_with({{0, 1, 3}}), cube_with({{3, 1, 0}}), cube_with({{0, 1, 7}, {0, 7, 6}})}) {
    EXPECT_EQ(planner.plan(world, values({0.25, -0.25}), JointGoal{values({0.3, -0.25})}).status,
              Status::kStartInCollision);
    EXPECT_TRUE(planner.plan(world, values({0.56, -0.25}), JointGoal{values({0.56, 0.25})}));
  }
}

TEST(Loopholes, WithNoSrdfTheFirstLinkIsCheckedAgainstWhatIsFixedToTheBase) {
  RobotDescription robot = boom();
  robot.disabled_pairs.reset();
  robot.links[0].collisions.push_back({.shape = Sphere{0.1}});
  add_joint(robot, "bolts", JointType::kFixed, "base", "pillar", make_pose({0, 0.8, 0}));
  robot.links.back().collisions.push_back({.shape = Box{{0.1, 0.1, 2}}});
  const Planner planner = planner_for(robot);
  EXPECT_EQ(planner.model().disabled_pairs(), (std::vector<NamePair>{{"base", "boom"}}));
  const CheckResult result = planner.check({}, {{"spin"}, {rest(0, values({0})), rest(10, values({3}))}});
  EXPECT_EQ(result.status, Status::kCollision);
  EXPECT_THAT(result.message, mentions("'boom'", "'pillar'"));
}

TEST(Loopholes, WithNoSrdfNeighboursThatAreUsuallyApartAreChecked) {
  RobotDescription robot = planar_arm();
  robot.links[1].collisions.push_back({.shape = Box{{0.3, 0.05, 0.05}}, .X_LG = make_pose({0.25, 0, 0})});
  robot.links[2].collisions.push_back({.shape = Box{{0.2, 0.05, 0.05}}, .X_LG = make_pose({0.2, 0, 0})});
  const Planner planner = planner_for(robot);
  EXPECT_THAT(planner.model().disabled_pairs(), testing::IsEmpty());
  EXPECT_TRUE(planner.plan({}, values({0, 0}), JointGoal{values({0, 2})}));
  EXPECT_EQ(planner.plan({}, values({0, 0}), JointGoal{values({0, 2.95})}).status, Status::kGoalInCollision);
}

TEST(Loopholes, WithNoSrdfFingersMayMeetButNotPassThroughEachOther) {
  const auto plan_shut = [](double overlap) {
    RobotDescription robot = puck();
    robot.disabled_pairs.reset();
    for (const double side : {1, -1}) {
      Joint& joint = add_joint(robot, side > 0 ? "grip" : "mirror", JointType::kPrismatic, "tool",
                               side > 0 ? "finger" : "thumb", make_pose({0, 0, 0.2}), {0, side, 0}, 0, 0.04);
      if (side < 0) joint.mimic = Mimic{"grip"};
      robot.links.back().collisions.push_back(
          {.shape = Box{{0.02, 0.02, 0.05}}, .X_LG = make_pose({0, side * (0.01 - overlap / 2), 0})});
    }
    const Planner planner(JointGroup(Robot(robot), {"slide_x", "slide_y"}, {.held = {{"grip", 0}}}));
    return planner.plan({}, values({0, 0}), JointGoal{values({0.5, 0})}).status;
  };
  EXPECT_EQ(plan_shut(0), Status::kSuccess);
  EXPECT_EQ(plan_shut(3e-4), Status::kSuccess);
  EXPECT_EQ(plan_shut(5e-3), Status::kStartInCollision);
}

TEST(Loopholes, ALimitThatCannotBeComputedIsNotCalledInfinite) {
  const CheckResult result = planner_for(puck()).check(
      {}, {{"slide_x", "slide_y"}, {rest(0, values({0, 0})), rest(1e-200, values({0.5, 0}))}});
  EXPECT_EQ(result.status, Status::kLimitBreach);
  EXPECT_THAT(result.message, testing::Not(testing::HasSubstr("inf")));
}

TEST(Loopholes, TimesSoLongThatABoundWouldUnderflowAreRefused) {
  const auto there_and_back = [](double time) {
    return Trajectory({"slide_x", "slide_y"}, {rest(0, values({-0.06, 0})), rest(time, values({-0.05, 0})),
                                               rest(2 * time, values({-0.06, 0}))});
  };
  const Planner planner = planner_for(puck());
  EXPECT_EQ(planner.check(wall(1), there_and_back(10)).status, Status::kCollision);
  EXPECT_THROW((void)planner.check(wall(1), there_and_back(1e170)), InputError);
}

TEST(Loopholes, AStepInAccelerationAtTheStartIsAFault) {
  std::vector points{rest(0, values({0, 0})), rest(2, values({0.5, 0}))};
  points[0].accelerations[0] = 1;
  const CheckResult result =
      planner_for(puck()).check({}, {{"slide_x", "slide_y"}, points}, values({0, 0}), {JointGoal{values({0.5, 0})}});
  EXPECT_EQ(result.status, Status::kWrongStart);
}

TEST(Loopholes, AMimicOfAHeldJointKeepsItsLimits) {
  RobotDescription robot = puck();
  add_joint(robot, "grip", JointType::kRevolute, "tool", "finger", Pose::Identity());
  Joint& follower = add_joint(robot, "mirror", JointType::kRevolute, "tool", "thumb", Pose::Identity());
  follower.mimic = Mimic{"grip"};
  follower.lower = 0;
  follower.upper = 0.1;
  const auto plan_holding = [&robot](double grip) {
    const Planner planner(JointGroup(Robot(robot), {"slide_x", "slide_y"}, {.held = {{"grip", grip}}}));
    return planner.plan({}, values({0, 0}), JointGoal{values({0.5, 0})});
  };
  EXPECT_TRUE(plan_holding(0.05));
  EXPECT_EQ(plan_holding(0.5).status, Status::kStartOutOfLimits);
  EXPECT_THAT(plan_holding(0.5).message, mentions("'mirror'"));
}

TEST(Loopholes, AMimicTooFastToCheckIsRefused) {
  EXPECT_THROW((void)planner_for(geared_boom(1e9)).plan({}, values({0}), JointGoal{values({1})}), InputError);
}

TEST(OpenMesh, PassesAnObstacleThatIsInItsHull) {
  // A box of 0.2 m whose top has a groove, 8 mm deep, along x. With no bottom, it is an open mesh.
  const std::vector<std::array<double, 2>> profile{{-0.1, -0.1}, {-0.1, 0.1}, {0, 0.092}, {0.1, 0.1}, {0.1, -0.1}};
  std::vector<Eigen::Vector3d> vertices;
  std::vector<Mesh::Triangle> triangles;
  for (const auto& [y, z] : profile) vertices.insert(vertices.end(), {{-0.1, y, z}, {0.1, y, z}});
  for (std::uint32_t i = 0; i < 8; ++i) triangles.push_back({i, i + 1, i + 2});
  RobotDescription robot = puck();
  robot.links.back().collisions = {{.shape = Mesh(vertices, triangles)}};
  const Planner planner = planner_for(robot);
  const World world({{"bead", Sphere{0.002}, make_pose({0, 0, 0.097})}});
  CollisionWorkspace workspace;
  const Config start = values({-0.5, 0});
  ASSERT_FALSE(CollisionChecker(planner.model(), world).first_contact(start, values({0.5, 0}), workspace));

  const PlanResult past = planner.plan(world, start, JointGoal{values({0.5, 0})}, {.clearance = 0});
  ASSERT_TRUE(is_sound(past, planner.group(), world, start));
  EXPECT_LT(past.stats.path_length, 1.001);
  const PlanResult into = planner.plan(world, start, JointGoal{values({0, 0})}, seeded(0));
  EXPECT_TRUE(is_sound(into, planner.group(), world, start, values({0, 0})));
  EXPECT_EQ(into.path.size(), 2U);
}
}  // namespace
}  // namespace clearway::test
