// What may touch what: grasps, parts at rest, and margins by pair.
#include "tests/support/input_error.hpp"
#include "tests/tasks/pick_and_place.hpp"

namespace clearway::test {
namespace {
using testing::Contains;
using testing::ElementsAre;
using testing::UnorderedElementsAre;

PlanResult attempt(const World& world, const std::vector<TaskStep>& task) {
  return wren().plan_task(world, left_of_pillar(), task, seeded(0));
}

/// From a start that has the open fingers around the cube.
PlanResult at_the_cube(const World& world, const std::vector<TaskStep>& task) {
  return wren().plan_task(world, wren_at(down_at(0.5, 0.2, 0.04)), task, seeded(0));
}

TEST(Grasp, StopsTheFingersWhereTheyMeetThePart) {
  std::vector<TaskStep> task = pick_and_place();
  task[2] = SetStep{{{"grip", 0.04}}};
  const PlanResult result = attempt(cube_on_table(), task);
  ASSERT_TRUE(result) << result.message;
  // The fingers are 80 mm apart at 0, and the cube is 50 mm wide.
  EXPECT_NEAR(std::get<Event>(result.segments.at(1)).reached.at("grip"), 0.015, 1e-5);
  EXPECT_TRUE(wren().check_task(cube_on_table(), result.segments, left_of_pillar(), task));
}

TEST(Grasp, ProvesTheFingersWhereTheyStopAndNotWhereTheyWereSent) {
  // The bead clears the cube, and would clear shut fingers, but not fingers that are on the cube.
  World world = cube_on_table();
  const std::vector<TaskStep> task{SetStep{{{"grip", 0.04}}}, grasp_cube(),
                                   move_to(LinearGoal{down_at(0.5, 0.2, 0.06)}),
                                   move_to(LinearGoal{down_at(0.44, 0.2, 0.06)})};
  ASSERT_TRUE(at_the_cube(world, task));
  world.add({"bead", Sphere{0.002}, make_pose({0.46, 0.231, 0.065})});
  EXPECT_THAT(at_the_cube(world, task), fails_with(Status::kLineNotFollowed, "step 3", "finger", "'bead'"));
}

TEST(Grasp, ExcusesOnlyFingersThatOpenAfterARelease) {
  const auto release_then = [](double grip) {
    return at_the_cube(cube_on_table(),
                       {SetStep{{{"grip", 0.04}}}, grasp_cube(), DetachStep{"cube"}, SetStep{{{"grip", grip}}}});
  };
  EXPECT_TRUE(release_then(0));
  EXPECT_THAT(release_then(0.03), fails_with(Status::kCollision, "step 3", "finger", "'cube'"));
}

/// The cube in the hand, with the fingers at `grip`. From 0.015 on they are in it.
PlanResult holding(double grip, const std::vector<TaskStep>& task, World world = World()) {
  world.attach({"cube", Box{{0.05, 0.05, 0.05}}, "tool", Pose::Identity(), {"left_finger", "right_finger"}});
  return wren_with({.acceleration = 10.0, .jerk = 300.0, .held = {{"grip", grip}}})
      .plan_task(world, wren_at(down_at(0.5, 0, 0.2)), task, seeded(0));
}

TEST(Grasp, LetsFingersThatAreFoundDeepInAPartOnlyOpen) {
  const DetachStep release{"cube"};
  const MoveStep away = move_to(LinearGoal{down_at(0.6, 0, 0.2)});
  EXPECT_TRUE(holding(0.02, {release}));
  EXPECT_TRUE(holding(0.02, {release, SetStep{{{"grip", 0}}}, move_to(LinearGoal{down_at(0.5, 0, 0.3)})}));
  EXPECT_THAT(holding(0.02, {release, away}), fails_with(Status::kStartInCollision, "finger", "'cube'"));
  EXPECT_THAT(holding(0.02, {release, SetStep{{{"grip", 0.025}}}}), fails_with(Status::kCollision, "'cube'"));
}

TEST(Grasp, SweepsFingersThatAreDeepInSomethingThatTheyMayTouch) {
  const auto wire_at = [](double y) { return World({{"wire", Box{{0.001, 0.001, 0.001}}, make_pose({0.5, y, 0.2})}}); };
  World opening = wire_at(0.038);
  EXPECT_THAT(holding(0.02, {SetStep{{{"grip", 0}}}}, opening), fails_with(Status::kCollision, "'wire'"));
  World closing = wire_at(0.01);
  closing.allow_collision("wire", "cube");
  EXPECT_THAT(holding(0.02, {SetStep{{{"grip", 0.04}}}}, closing), fails_with(Status::kCollision, "'wire'"));
}

TEST(Grasp, IsNotHinderedByMarginsThatAreForOtherMoments) {
  World world = cube_on_table();
  world.set_margin("cube", "table", 0.02);
  world.set_margin("cube", "left_finger", 0.005);
  world.set_self_margin(0.002);
  const PlanResult result = attempt(world, pick_and_place());
  EXPECT_TRUE(result) << result.message;
  EXPECT_TRUE(attempt(world, {SetStep{{{"grip", 0.0395}}}}));
}

TEST(Grasp, NeedsThePartToBeAtTheGripper) {
  const PlanResult result = attempt(cube_on_table(), {move_to(down_at(0.5, 0.2, 0.3)), grasp_cube()});
  EXPECT_THAT(result, fails_with(Status::kNotAtGripper, "step 1", "'cube'"));
  const Failure failure = result.failure.value_or(Failure{});
  EXPECT_THAT(failure.names, ElementsAre("cube", "tool"));
  EXPECT_NEAR(failure.amounts.at("distance"), 0.24, 0.02);
  EXPECT_EQ(at_the_cube(cube_on_table(), {AttachStep{"cube", "shoulder"}}).status, Status::kNotAtGripper);
}

TEST(Grasp, LetsAnAttachedToolTouchItsPart) {
  World world = cube_on_table(0, 0.005);
  world.attach({"cup", Cylinder{.radius = 0.01, .length = 0.05}, "tool", make_pose({0, 0, 0.025})});
  const auto task = [](double depth) {
    return std::vector<TaskStep>{move_to(down_at(0.5, 0.2, 0.2)), move_to(LinearGoal{down_at(0.5, 0.2, 0.1 - depth)}),
                                 AttachStep{"cube", "tool", {"cup"}}, move_to(LinearGoal{down_at(0.5, 0.2, 0.2)})};
  };
  const PlanResult result = attempt(world, task(0));
  EXPECT_TRUE(result) << result.message;
  EXPECT_THAT(attempt(world, task(0.005)), fails_with(Status::kLineNotFollowed, "'cup'", "'cube'"));
}

/// The cube between two more, which are one mesh. They stand flush with it, or overlap it by `squeeze`.
World cube_between_neighbours(double squeeze) {
  std::vector<Eigen::Vector3d> vertices;
  std::vector<Mesh::Triangle> triangles;
  for (const double side : {-1, 1}) {
    const Mesh one = box_mesh({0.05, 0.05, 0.05}, {side * (0.05 - squeeze), 0, 0});
    const auto first = static_cast<std::uint32_t>(vertices.size());
    vertices.insert(vertices.end(), one.vertices().begin(), one.vertices().end());
    for (const auto& [a, b, c] : one.triangles()) triangles.push_back({first + a, first + b, first + c});
  }
  World world = cube_on_table();
  world.add({"neighbours", Mesh(vertices, triangles), make_pose({0.5, 0.2, 0.025})});
  return world;
}

TEST(RestingContacts, LetAPartOutOfAFlushRowAndBackIn) {
  const std::vector<TaskStep> task{SetStep{{{"grip", 0.04}}}, grasp_cube(),
                                   MoveStep{.goals = {LinearGoal{down_at(0.5, 0.2, 0.15)}}, .stop = true},
                                   move_to(LinearGoal{down_at(0.5, 0.2, 0.04)}), DetachStep{"cube"}};
  for (const double squeeze : {0.0, 1e-5, -1e-5}) {
    const PlanResult result = at_the_cube(cube_between_neighbours(squeeze), task);
    EXPECT_TRUE(result) << squeeze << ": " << result.message;
  }
  EXPECT_THAT(at_the_cube(cube_between_neighbours(0.003), task),
              fails_with(Status::kStartInCollision, "'cube'", "'neighbours'"));
  std::vector<TaskStep> askew = task;
  askew[2] = move_to(LinearGoal{down_at(0.52, 0.2, 0.15)});
  EXPECT_THAT(at_the_cube(cube_between_neighbours(0), askew), fails_with(Status::kLineNotFollowed, "'neighbours'"));
}

TEST(RestingContacts, LetAPartUpTheSideOfAStack) {
  World world = cube_on_table();
  for (int i = 0; i < 4; ++i)
    world.add({"carton " + std::to_string(i), Box{{0.05, 0.05, 0.05}}, make_pose({0.55, 0.2, 0.025 + 0.05 * i})});
  for (const char* link : {"palm", "flange", "wrist_2", "wrist_1"}) {
    for (int i = 0; i < 4; ++i) world.allow_collision(link, "carton " + std::to_string(i));
  }
  const PlanResult result = at_the_cube(world, {grasp_cube(), move_to(LinearGoal{down_at(0.5, 0.2, 0.3)})});
  EXPECT_TRUE(result) << result.message;
}

TEST(RestingContacts, AreNotGrantedAtAWaypointThatTheApproachLeavesAgain) {
  World world = cube_on_table(0, 0.01);
  world.add({"glass", Box{{0.01, 0.1, 0.03}}, make_pose({0.42, 0.2, 0.075})});
  const auto by_way_of = [&world](double x) {
    return at_the_cube(world, {grasp_cube(), move_to(LinearGoal{cube_at(0.5, 0.2, 0.09)}),
                               MoveStep{.goals = {LinearGoal{cube_at(x, 0.2, 0.09)}}, .stop = true},
                               MoveStep{.goals = {LinearGoal{cube_at(0.5, 0.2, 0.09)}}, .stop = true},
                               move_to(LinearGoal{cube_at(0.5, 0.2, 0.025)}), DetachStep{"cube"}});
  };
  EXPECT_TRUE(by_way_of(0.47));
  for (const double x : {0.455, 0.4495}) EXPECT_THAT(by_way_of(x).message, mentions("'cube'", "'glass'"));
}

TEST(RestingContacts, DoNotLetAToolBeDraggedInATask) {
  World world = table();
  world.set_margin(0.02);
  world.attach({"cup", Cylinder{.radius = 0.01, .length = 0.1}, "tool", make_pose({0, 0, 0.05})});
  const auto slide = [&world](const std::vector<TaskStep>& task) {
    return wren().plan_task(world, wren_at(down_at(0.5, 0.2, 0.1)), task, seeded(0));
  };
  const MoveStep lift = move_to(LinearGoal{down_at(0.5, -0.2, 0.2)});
  EXPECT_TRUE(slide({lift}));
  EXPECT_THAT(slide({move_to(LinearGoal{down_at(0.5, -0.2, 0.1)}), lift}).message,
              mentions("step 0", "'cup'", "'table'"));
}

TEST(RestingContacts, LetAPartLieOnALinkOfTheRobot) {
  RobotDescription robot = puck();
  add_joint(robot, "bolts", JointType::kFixed, "base", "deck", make_pose({0.2, 0, 0}));
  robot.links.back().collisions.push_back({.shape = Box{{0.1, 0.1, 0.1}}});
  const World world({{"part", Box{{0.1, 0.1, 0.1}}, make_pose({0.1, 0, 0})}});
  const std::vector<TaskStep> task{AttachStep{"part", "tool"}, move_to(JointValues{{"slide_x", -0.5}}),
                                   move_to(JointValues{{"slide_x", 0}}), DetachStep{"part"},
                                   move_to(JointValues{{"slide_x", -0.5}})};
  const PlanResult result = planner_for(robot).plan_task(world, values({0, 0}), task, seeded(0));
  EXPECT_TRUE(result) << result.message;
}

TEST(RestingContacts, AreListedWithTheirSpansFromTheBeginningOfTheTask) {
  const PlanResult result = attempt(cube_on_table(), pick_and_place());
  ASSERT_TRUE(result) << result.message;
  const double grasped = motion_at(result, 0).trajectory.duration() + std::get<Event>(result.segments[1]).duration;
  const double placed = grasped + motion_at(result, 3).trajectory.duration();
  std::vector<RestingContact> on_table;
  for (const RestingContact& contact : result.resting_contacts) {
    if (contact.first == "cube" && contact.second == "table") on_table.push_back(contact);
  }
  ASSERT_EQ(on_table.size(), 2U);
  EXPECT_NEAR(on_table[0].from, grasped, 1e-9);
  EXPECT_LT(on_table[0].to, grasped + 0.2);
  EXPECT_GT(on_table[1].from, placed - 0.2);
  EXPECT_NEAR(on_table[1].to, placed, 1e-9);
  EXPECT_NEAR(on_table[1].distance, -1e-4, 3e-5);
  EXPECT_THAT(wren().plan(table(), left_of_pillar(), JointGoal{right_of_pillar()}).resting_contacts,
              testing::IsEmpty());
}

/// The puck, with an "elbow" of radius 0.05 that rides 0.3 m above it, and a "door" on a joint of its own at x = 0.5.
Planner puck_with_door() {
  RobotDescription robot = puck();
  add_joint(robot, "mast", JointType::kFixed, "tool", "elbow", make_pose({0, 0, 0.3}));
  robot.links.back().collisions.push_back({.shape = Sphere{0.05}});
  add_joint(robot, "hinge", JointType::kRevolute, "base", "door", make_pose({0.5, 0, 0}));
  robot.links.back().collisions.push_back({.shape = Box{{0.02, 0.2, 0.1}}});
  return Planner(JointGroup(Robot(robot), {"slide_x", "slide_y"}, {.held = {{"hinge", 0}}}));
}

std::vector<std::string> too_near(const World& world, double x) {
  CollisionWorkspace workspace;
  std::vector<std::string> pairs;
  for (const Proximity& near : CollisionChecker(puck_with_door().model(), world).contacts(values({x, 0}), workspace)) {
    const auto [first, second] = std::minmax(near.first, near.second);
    pairs.push_back(std::string(first).append(" ").append(second));
  }
  return pairs;
}

TEST(Margins, OfAPairReplaceThoseOfItsBodiesWhichReplaceTheWorlds) {
  constexpr double kTenMillimetresOff = -0.0605;
  World world = wall(0.4);
  world.set_margin(0.005);
  EXPECT_THAT(too_near(world, kTenMillimetresOff), testing::IsEmpty());
  world.set_margin("elbow", 0.03);
  EXPECT_THAT(too_near(world, kTenMillimetresOff), ElementsAre("elbow wall"));
  world.set_margin("tool", 0.002);
  EXPECT_THAT(too_near(world, -0.0535), ElementsAre("elbow wall"));
  world.set_margin("wall", 0.02);
  EXPECT_THAT(too_near(world, kTenMillimetresOff), UnorderedElementsAre("elbow wall", "tool wall"));
  world.set_margin("wall", "elbow", 0.001);
  EXPECT_THAT(too_near(world, kTenMillimetresOff), ElementsAre("tool wall"));
  world.set_margin("elbo", 0.1);
  EXPECT_THAT(input_error_of([&] { return too_near(world, 0); }), mentions("'elbo'", "'elbow'"));
  EXPECT_THAT(input_error_of([&] { world.set_margin("tool", -1); }), mentions("margin"));
}

TEST(Margins, OfALinkAreKeptAllAlongAMotion) {
  const Planner planner = puck_with_door();
  World world({{"lamp", Sphere{0.05}, make_pose({-0.4, 0, 0.3})}});
  world.set_margin("elbow", 0.08);
  const PlanResult result = planner.plan(world, values({-0.4, -0.5}), JointGoal{values({-0.4, 0.5})}, seeded(0));
  ASSERT_TRUE(result) << result.message;
  for (const double time : milliseconds(0, result.stats.duration))
    ASSERT_GT((state_at(result.trajectory.value(), time) - values({-0.4, 0})).norm(), 0.18);
}

TEST(Margins, HoldFromAnotherMechanismOfTheSameModel) {
  World world;
  EXPECT_THAT(too_near(world, 0.43), testing::IsEmpty());
  world.set_margin(0.02);
  EXPECT_THAT(too_near(world, 0.43), ElementsAre("door tool"));
}

TEST(Margins, HoldWithinTheRobotOnlyIfAskedFor) {
  CollisionWorkspace workspace;
  World world;
  world.set_margin(0.5);
  const auto checker = [&world] { return CollisionChecker(wren().model(), world); };
  const Proximity nearest = checker().self_clearance(left_of_pillar(), workspace).value_or(Proximity{});
  ASSERT_GT(nearest.distance, 0.002);
  EXPECT_TRUE(checker().is_free(left_of_pillar(), workspace));
  world.set_margin(nearest.first, nearest.second, nearest.distance + 1e-4);
  EXPECT_FALSE(checker().is_free(left_of_pillar(), workspace));
  world.set_margin(nearest.first, nearest.second, nearest.distance - 1e-4);
  EXPECT_TRUE(checker().is_free(left_of_pillar(), workspace));
  world.set_self_margin(0.5);
  EXPECT_FALSE(checker().is_free(left_of_pillar(), workspace));
}

TEST(Clearance, ToObstaclesIsNotHiddenByThatWithinTheRobot) {
  const World world({{"far", Sphere{0.1}, make_pose({0.9, 0.9, 0.9})}});
  const Trajectory trajectory = wren().plan(world, left_of_pillar(), JointGoal{right_of_pillar()}).trajectory.value();
  const CheckResult result = wren().check(world, trajectory);
  const TimedProximity obstacle = result.obstacle_clearance.value_or(TimedProximity{});
  const TimedProximity self = result.self_clearance.value_or(TimedProximity{});
  EXPECT_EQ(obstacle.second, "far");
  const ReferenceScene reference(wren().group(), world);
  EXPECT_NEAR(obstacle.distance, reference.obstacle_clearance(state_at(trajectory, obstacle.time)), 1e-6);
  EXPECT_NEAR(self.distance, reference.clearance(state_at(trajectory, self.time)), 1e-6);
  EXPECT_LT(self.distance, obstacle.distance);
  EXPECT_EQ(result.clearance.value_or(TimedProximity{}).distance, self.distance);
}

TEST(FailureData, GivesTheKindStepTimeNamesAndAmounts) {
  const PlanResult planned = attempt(cube_on_table(), pick_and_place());
  ASSERT_TRUE(planned) << planned.message;
  World world = cube_on_table();
  world.add({"crumb", Sphere{0.002}, make_pose({0.45, -0.3, 0.004})});
  const CheckResult result = wren().check_task(world, planned.segments, left_of_pillar(), pick_and_place());
  const Failure failure = result.failure.value_or(Failure{});
  EXPECT_EQ(failure.kind, FailureKind::kContact);
  EXPECT_EQ(failure.step, 6U);
  EXPECT_THAT(failure.names, ElementsAre("cube", "crumb"));
  EXPECT_THAT(failure.amounts, Contains(testing::Key("distance")));
  const double placed = motion_at(planned, 0).trajectory.duration() + std::get<Event>(planned.segments[1]).duration +
                        motion_at(planned, 3).trajectory.duration();
  EXPECT_NEAR(failure.time.value_or(0), placed - 0.1, 0.1);
  EXPECT_EQ(failure.time, result.time);

  const Failure limit =
      planner_for(puck()).plan({}, values({0, 0}), JointGoal{values({0, 1.5})}).failure.value_or(Failure{});
  EXPECT_EQ(limit.kind, FailureKind::kPositionLimit);
  EXPECT_EQ(limit.place, FailurePlace::kGoal);
  EXPECT_THAT(limit.names, ElementsAre("slide_y"));
  EXPECT_THAT(limit.amounts, ElementsAre(testing::Pair("limit", 1), testing::Pair("value", 1.5)));
}

TEST(Cancelling, HoldsInEveryStage) {
  std::stop_source source;
  source.request_stop();
  const std::stop_token cancel = source.get_token();
  const Config start = left_of_pillar();
  const std::vector<Segment> segments = attempt(cube_on_table(), pick_and_place()).segments;
  const Trajectory trajectory = std::get<Motion>(segments.at(0)).trajectory;
  EXPECT_EQ(wren().check({}, trajectory, {.cancel = cancel}).status, Status::kCancelled);
  EXPECT_EQ(wren().check({}, trajectory, {.timeout = 1e-9}).status, Status::kTimeout);
  EXPECT_EQ(wren().check_task(cube_on_table(), segments, start, pick_and_place(), {.cancel = cancel}).status,
            Status::kCancelled);
  EXPECT_EQ(wren().retime({}, {start, right_of_pillar()}, {.cancel = cancel}).status, Status::kCancelled);
  EXPECT_EQ(
      wren().plan({}, start, JointGoal{start}, {.start_velocity = Config::Constant(6, 0.3), .cancel = cancel}).status,
      Status::kCancelled);

  // A mesh whose preparation was cut short is prepared whole the next time.
  const World world({{"crate", box_mesh({0.2, 0.2, 2}), make_pose({0.52, 0, 0})}});
  EXPECT_EQ(wren().plan(world, start, JointGoal{right_of_pillar()}, {.cancel = cancel}).status, Status::kCancelled);
  EXPECT_TRUE(
      is_sound(wren().plan(world, start, JointGoal{right_of_pillar()}, seeded(0)), wren().group(), world, start));
}
}  // namespace
}  // namespace clearway::test
