// Frames, relative moves, picks and places, waits, bodies that come and go, speed limits and zones.
#include "tests/support/input_error.hpp"
#include "tests/tasks/pick_and_place.hpp"

namespace clearway::test {
namespace {
using Eigen::Vector3d;

PickStep pick_cube(std::vector<Pose> grasps = {down_at(0, 0, 0.015).X_WL}) {
  return {"cube", "tool", std::move(grasps), {"left_finger", "right_finger"}, {{"grip", 0}}, {{"grip", 0.04}}};
}

Pose tool_at(const Motion& motion, std::size_t arrival) {
  return reference_pose(wren().group(), "tool", state_at(motion.trajectory, motion.arrivals.at(arrival).time));
}

TEST(Frames, PutAGoalOnABodyOrWhereTheLinkIs) {
  World world = table();
  const Pose X_WF = make_pose({0.5, 0.1, 0.01}, {0, 0, 0.7});
  world.add({"fixture", Box{{0.1, 0.1, 0.02}}, X_WF});
  PoseGoal above = down_at(0.05, 0, 0.2);
  above.frame = "fixture";
  const Pose offset = make_pose({0.02, 0, 0.05}, {0, 0, 0.3});
  const std::vector<TaskStep> task{move_to(above),
                                   move_to(PoseGoal{.link = "tool", .X_WL = offset, .relative = Relative::kWorld}),
                                   move_to(LinearGoal{{.link = "tool", .X_WL = offset, .relative = Relative::kTool}})};
  const PlanResult result = wren().plan_task(world, left_of_pillar(), task, seeded(0));
  ASSERT_TRUE(result) << result.message;
  std::vector<Pose> wanted(3, X_WF * above.X_WL);
  wanted[1].translation() += offset.translation();
  wanted[1].linear() = offset.linear() * wanted[0].linear();
  wanted[2] = wanted[1] * offset;
  for (const Segment& segment : result.segments) {
    const auto& motion = std::get<Motion>(segment);
    for (std::size_t i = 0; i < motion.arrivals.size(); ++i)
      EXPECT_LT((tool_at(motion, i).matrix() - wanted.at(motion.arrivals[i].step).matrix()).norm(), 3e-4);
  }
}

TEST(Frames, MayMoveWithThePlannedJoints) {
  const JointGroup group = planner_for(branching_robot()).group();
  detail::Random random(4);
  for (int i = 0; i < 20; ++i) {
    const auto seen = [&group](const Config& q) -> Pose {
      return reference_pose(group, "camera", q).inverse() * reference_pose(group, "tool", q);
    };
    const PoseGoal goal{.link = "tool", .X_WL = seen(random_config(group, random)), .frame = "camera"};
    const std::optional<Config> q = inverse_kinematics(group, goal, random_config(group, random));
    EXPECT_LT((seen(q.value()).matrix() - goal.X_WL.matrix()).norm(), 2e-4);
  }
}

TEST(Sets, KeepTheScaleTheStatedLimitsAndTheSpeedOfALink) {
  const auto seconds = [](const GroupOptions& limits, const std::vector<SpeedLimit>& caps) {
    const JointGroup elbow(wren().group().robot(), std::vector<std::string>{"elbow"}, limits);
    PlanOptions options = seeded(0);
    options.speed_limits = caps;
    const JointGroup held = elbow.holding(
        {{"shoulder_pan", 0}, {"shoulder_lift", 0}, {"forearm_roll", 0}, {"wrist_pitch", 0}, {"wrist_roll", 0}});
    const PlanResult result =
        Planner(held).plan_task(World(), values({1.4}), {SetStep{{{"shoulder_pan", 1.5}}}}, options);
    EXPECT_TRUE(result) << result.message;
    return result.stats.duration;
  };
  EXPECT_NEAR(seconds({.scale = 0.1}, {}), 10 * seconds({}, {}), 0.011);
  EXPECT_NEAR(seconds({.velocity = JointValues{{"shoulder_pan", 0.2}}}, {}), 1.875 * 1.5 / 0.2, 1e-3);
  EXPECT_NEAR(seconds({.acceleration = 0.5}, {}), std::sqrt(10 / std::sqrt(3) * 1.5 / 0.5), 1e-3);
  const double radius =
      reference_pose(wren().group(), "tool", values({0, 0, 1.4, 0, 0, 0})).translation().head<2>().norm();
  EXPECT_NEAR(seconds({}, {{"tool", 0.05}}) / (1.875 * 1.5 * radius / 0.05), 1.01, 0.005);
}

TEST(Sets, KeepADecelerationThatIsStatedAlone) {
  RobotDescription robot = puck();
  Joint& slide = robot.joints.back();
  slide.acceleration.reset();
  slide.deceleration = 0.1;
  const std::string name = slide.name;
  const JointGroup group(Robot(robot), std::vector{robot.joints.front().name}, {.held = {{name, 0}}});
  const PlanResult result = Planner(group).plan_task(World(), values({0}), {SetStep{{{name, 0.5}}}});
  ASSERT_TRUE(result) << result.message;
  EXPECT_NEAR(result.stats.duration, std::sqrt(10 / std::sqrt(3) * 0.5 / 0.1), 1e-3);
}

TEST(Events, BringNoBodyIntoClosedFingers) {
  const Obstacle cube{"cube", Box{{0.05, 0.05, 0.05}}, make_pose({0.5, 0.2, 0.185})};
  const PlanResult result = wren().plan_task(table(), wren_at(down_at(0.5, 0.2, 0.2)),
                                             {SetStep{{{"grip", 0.04}}}, AddStep{cube}, grasp_cube()}, seeded(0));
  EXPECT_EQ(result.status, Status::kStartInCollision) << result.message;
}

TEST(Events, MustSayWhatWasProved) {
  const std::vector<TaskStep> task{pick_cube()};
  const PlanResult result = wren().plan_task(cube_on_table(), left_of_pillar(), task, seeded(0));
  int edits = 0;
  for (std::size_t i = 0; i < result.segments.size(); ++i) {
    std::vector<Segment> edited = result.segments;
    auto* event = std::get_if<Event>(&edited[i]);
    if (event == nullptr || (event->reached.empty() && !std::holds_alternative<AttachStep>(event->action))) continue;
    event->pose.translation().x() += 0.01;
    for (auto& joint : event->reached) joint.second += 0.01;
    EXPECT_EQ(wren().check_task(cube_on_table(), edited, left_of_pillar(), task).status, Status::kWrongEnd);
    ++edits;
  }
  EXPECT_EQ(edits, 2);
}

TEST(PickAndPlace, KeepsAConstraintOnItsPartWhileThatIsCarried) {
  const TiltConstraint level{"cube", Vector3d::UnitZ(), Vector3d::UnitZ(), 0.05};
  PlaceStep place{.object = "cube", .poses = {make_pose({0.45, -0.3, 0.025})}, .open = {{"grip", 0}}};
  PlanOptions options = seeded(0);
  options.constraints = {level};
  EXPECT_TRUE(wren().plan_task(cube_on_table(), left_of_pillar(), {pick_cube(), place}, options));
  place.constraints = {level};
  place.speed_limits = {{"cube", 0.1}};
  const PlanResult result = wren().plan_task(cube_on_table(), left_of_pillar(), {pick_cube(), place}, seeded(0));
  ASSERT_TRUE(result) << result.message;
  EXPECT_GT(result.stats.duration, 0.5 / 0.1);
}

TEST(PickAndPlace, DescendsToTheGraspThatItApproached) {
  // The grasps' approaches lean to each other's side. A wall is in the way of the first.
  World world = cube_on_table();
  world.add({"wall", Box{{0.2, 0.02, 0.3}}, make_pose({0.5, 0.27, 0.15})});
  const auto leaning = [](double roll) {
    return make_pose({0, 0, 0.015}, {roll, 0, 0}) * down_at(0, 0, 0, std::numbers::pi / 2).X_WL;
  };
  const PickStep pick = pick_cube({leaning(-0.5), leaning(0.5)});
  const PlaceStep place{"cube", {make_pose({0.05, -0.3, 0.045})}, "table", {{"grip", 0}}};
  const std::vector<TaskStep> task{pick, place};
  const PlanResult result = wren().plan_task(world, right_of_pillar(), task, seeded(0));
  ASSERT_TRUE(result) << result.message;
  const Motion& taking = motion_at(result, 1);
  ASSERT_EQ(taking.arrivals.size(), 2);
  EXPECT_EQ(taking.arrivals[0].goal_index, 1);
  const Pose X_WG = make_pose({0.5, 0.2, 0.025}) * pick.grasps[1];
  EXPECT_LT((tool_at(taking, 0).matrix() - (X_WG * make_pose({0, 0, -0.1})).matrix()).norm(), 2e-4);
  EXPECT_LT((tool_at(taking, 1).matrix() - X_WG.matrix()).norm(), 3e-4);
  EXPECT_TRUE(keeps_line(wren().group(), {{"tool"}, pick.speed}, taking.trajectory, taking.arrivals[0].time));
  double duration = 0;
  for (const Segment& segment : result.segments) {
    const auto* event = std::get_if<Event>(&segment);
    duration += event != nullptr ? event->duration : std::get<Motion>(segment).trajectory.duration();
    if (event == nullptr || !std::holds_alternative<DetachStep>(event->action)) continue;
    EXPECT_EQ(event->step, 1);
    EXPECT_LT((event->pose.translation() - Vector3d(0.45, -0.3, 0.025)).norm(), 5e-5);
  }
  EXPECT_NEAR(result.stats.duration, duration, 1e-8);
  EXPECT_TRUE(wren().check_task(world, result.segments, right_of_pillar(), task));
  const std::vector<TaskStep> other{pick_cube({leaning(-0.5)}), place};
  EXPECT_FALSE(wren().check_task(world, result.segments, right_of_pillar(), other));
  EXPECT_THAT(wren().plan_task(world, right_of_pillar(), other),
              fails_with(Status::kGoalInCollision, "step 0 (pick 'cube')"));
  EXPECT_THAT(input_error_of([&] { return wren().plan_task(world, right_of_pillar(), {place}); }),
              mentions("step 0 (place 'cube')", "not attached"));
}

TEST(Events, TakeTheirTime) {
  const Robot& robot = wren().group().robot();
  const double least = 1.875 * 0.04 / robot.joints()[robot.joint_index("grip")].velocity.value();
  std::vector<TaskStep> task{SetStep{{{"grip", 0.04}}}, WaitStep{1.5}, SetStep{{{"grip", 0}}, 2 * least}};
  PlanResult result = wren().plan_task({}, left_of_pillar(), task);
  EXPECT_NEAR(result.stats.duration, 1.5 + 3 * least, 1e-3);
  std::get<Event>(result.segments.at(1)).duration = 1;
  EXPECT_FALSE(wren().check_task({}, result.segments, left_of_pillar(), task));
  std::get<SetStep>(task[2]).duration = 0.9 * least;
  EXPECT_THAT(wren().plan_task({}, left_of_pillar(), task),
              fails_with(Status::kLimitBreach, "step 2", "'grip'", "it needs"));
}

TEST(Bodies, CountFromWhenTheyComeUntilTheyGo) {
  const Planner planner = planner_for(puck());
  const Obstacle gate{"gate", Box{{0.02, 3, 1}}};
  const TaskStep cross = move_to(LinearGoal{{"tool", make_pose({0.5, 0, 0})}});
  const auto plan = [&](const std::vector<TaskStep>& task, const World& world = {}) {
    return planner.plan_task(world, values({-0.5, 0}), task);
  };
  EXPECT_TRUE(plan({cross, AddStep{gate}}));
  EXPECT_THAT(plan({AddStep{gate}, cross}), fails_with(Status::kLineNotFollowed, "step 1", "'gate'"));
  EXPECT_TRUE(plan({AddStep{gate}, RemoveStep{"gate"}, cross, AddStep{gate}}));
  EXPECT_TRUE(plan({AddStep{gate}, RelocateStep{"gate", make_pose({0.8, 0, 0})}, cross}));
  EXPECT_THAT(plan({AddStep{gate}, RelocateStep{"gate", make_pose({-0.5, 0, 0})}, RemoveStep{"gate"}}),
              fails_with(Status::kStartInCollision, "step 1 (relocate 'gate')"));
  World open;
  open.allow_collision("tool", "gate");
  EXPECT_TRUE(plan({WaitStep{1}, AddStep{gate}, cross}, open));
  World wary;
  wary.set_margin("gate", 0.3);
  EXPECT_FALSE(plan({AddStep{gate}, RelocateStep{"gate", make_pose({0.8, 0, 0})}, cross}, wary));
  EXPECT_THAT(input_error_of([&] { return plan({AddStep{gate}, AddStep{gate}}); }), mentions("step 1", "already"));
}

TEST(SpeedLimit, HoldsInEveryKindOfMove) {
  const std::vector<Goal> goals{JointGoal{right_of_pillar()}, LinearGoal{down_at(0.4, 0.2, 0.3)}};
  for (const Goal& goal : goals) {
    const PlanResult free = wren().plan(table(), left_of_pillar(), goal);
    const PlanResult capped = wren().plan(table(), left_of_pillar(), goal, {.speed_limits = {{"tool", 0.25}}});
    ASSERT_TRUE(is_sound(capped, wren().group(), table(), left_of_pillar()));
    EXPECT_THAT(line_errors(wren().group(), "tool", capped.trajectory.value(), 0, capped.stats.duration).speed,
                testing::AllOf(testing::Gt(0.24), testing::Le(0.25)));
    EXPECT_THAT(wren().check(table(), free.trajectory.value(), {.speed_limits = {{"tool", 0.25}}}),
                fails_with(Status::kConstraintBreach, "past its speed of 0.25"));
  }
}

TEST(Zone, KeepsAllThatMovesInside) {
  const Planner planner = planner_for(puck());
  World world = wall(0.3);
  world.set_zone(Zone{Box{{1.6, 0.8, 1}}, make_pose({0, 0.1, 0})});
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    const PlanResult result = planner.plan(world, values({-0.5, -0.2}), JointGoal{values({0.5, -0.2})}, seeded(seed));
    ASSERT_TRUE(result) << result.message;
    for (const double time : milliseconds(0, result.stats.duration))
      ASSERT_LT(std::abs(state_at(result.trajectory.value(), time)[1] - 0.1), 0.35);
  }
  EXPECT_THAT(planner.plan(world, values({-0.5, 0}), JointGoal{values({-0.76, 0})}),
              fails_with(Status::kGoalInCollision, "10 mm outside the zone"));
  world.set_zone(Zone{Box{{1, 1, 1}}, make_pose({500, 0, 0})});
  EXPECT_THAT(planner.plan(world, values({-0.5, 0}), JointGoal{values({-0.6, 0})}),
              fails_with(Status::kStartInCollision, "zone"));
}
}  // namespace
}  // namespace clearway::test
