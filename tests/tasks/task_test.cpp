// Tasks: choices that suit later steps, parts at rest, grippers and blending.
#include "clearway/scenes/scene_runner.hpp"
#include "tests/support/input_error.hpp"
#include "tests/tasks/pick_and_place.hpp"

namespace clearway::test {
namespace {
/// Plays the segments back with its own account of the joints and the bodies. A pair that is too near at either end of
/// a motion may be so near that end, and no nearer than there; every other pair is held to the margin throughout.
class Replay {
 public:
  Replay(const JointGroup& group, const World& world, const Config& start)
      : all_(group.robot()), limited_(group), world_(world), q_(all_.config(group.held(), Config::Zero(all_.size()))) {
    q_ = with(group.joint_names(), start);
  }

  void play(const std::vector<Segment>& segments) {
    for (const Segment& segment : segments) std::visit([this](const auto& one) { play(one); }, segment);
  }
  [[nodiscard]] const World& world() const { return world_; }

 private:
  [[nodiscard]] Config with(const std::vector<std::string>& names, const Config& values) const {
    JointValues named;
    for (Eigen::Index j = 0; j < values.size(); ++j) named[names[j]] = values[j];
    return all_.config(named, q_);
  }

  void play(const Event& event) {
    if (const auto* set = std::get_if<SetStep>(&event.action)) {
      q_ = all_.config(event.reached.empty() ? set->values : event.reached, q_);
    } else if (const auto* attach = std::get_if<AttachStep>(&event.action)) {
      const Obstacle part = *std::ranges::find(world_.obstacles(), attach->object, &Obstacle::name);
      const Pose X_LB = reference_pose(all_, attach->link, q_).inverse() * part.X_WB;
      EXPECT_TRUE(event.pose.isApprox(X_LB, 1e-9));
      world_.remove(part.name);
      world_.attach({part.name, part.shape, attach->link, X_LB, attach->touch_links});
    } else {
      const AttachedBody part =
          *std::ranges::find(world_.attached(), std::get<DetachStep>(event.action).object, &AttachedBody::name);
      world_.remove(part.name);
      world_.add({part.name, part.shape, reference_pose(all_, part.link, q_) * part.X_LB});
      EXPECT_TRUE(event.pose.isApprox(world_.obstacles().back().X_WB, 1e-9));
    }
  }

  void play(const Motion& motion) {
    constexpr int kSamples = 400;
    const Trajectory& trajectory = motion.trajectory;
    const std::vector<std::string>& names = trajectory.joint_names();
    ASSERT_EQ(with(names, trajectory.points().front().positions), q_);
    ASSERT_TRUE(is_well_formed(trajectory, trajectory.points().front().positions));
    ASSERT_TRUE(names != limited_.joint_names() || keeps_limits(trajectory, limited_.limits()));
    const ReferenceScene reference(all_, world_);
    std::map<NamePair, std::map<int, double>> near;
    for (int i = 0; i <= kSamples; ++i) {
      const Config q = with(names, state_at(trajectory, trajectory.duration() * i / kSamples));
      for (const auto& [pair, distance] : reference.distances(q, world_.margin() + 1e-7)) {
        if (distance <= reference.margin(pair) + 1e-8) near[pair][i] = distance;
      }
    }
    for (auto& [pair, samples] : near) {
      const bool gripped = pair.first.ends_with("finger") || pair.second.ends_with("finger");
      for (const auto& [end, step] : {std::pair(0, 1), std::pair(kSamples, -1)}) {
        const double least = samples.contains(end) ? samples[end] - 1e-4 : 0;
        for (int i = end; samples.contains(i); i += step) {
          EXPECT_TRUE(gripped || samples[i] >= least) << pair.first << " nears " << pair.second;
          samples.erase(i);
        }
      }
      EXPECT_THAT(samples, testing::IsEmpty()) << pair.first << " and " << pair.second;
    }
    q_ = with(names, trajectory.points().back().positions);
  }

  JointGroup all_;
  JointGroup limited_;
  World world_;
  Config q_;
};

TEST(Task, PicksAndPlacesWithAndWithoutAMargin) {
  for (const double margin : {0.0, 0.012}) {
    for (const double height : {0.0, -5e-4, 1e-6}) {
      const World world = cube_on_table(height, margin);
      const PlanResult result = wren().plan_task(world, left_of_pillar(), pick_and_place(), seeded(1));
      ASSERT_TRUE(result) << result.message;
      Replay replay(wren().group(), world, left_of_pillar());
      replay.play(result.segments);
      EXPECT_TRUE(replay.world().obstacles().back().X_WB.isApprox(make_pose({0.45, -0.3, 0.025}), 1e-5));
      const CheckResult check = wren().check_task(world, result.segments, left_of_pillar(), pick_and_place());
      EXPECT_TRUE(check) << check.message;
    }
  }
}

TEST(Task, FlowsThroughEachGoalAndKeepsItsLines) {
  std::vector<TaskStep> task = pick_and_place();
  const PlanResult result = wren().plan_task(cube_on_table(), left_of_pillar(), task, seeded(1));
  ASSERT_TRUE(result) << result.message;
  ASSERT_EQ(result.segments.size(), 7U);
  const auto& [carry, arrivals] = motion_at(result, 3);
  ASSERT_EQ(arrivals.size(), 3U);
  EXPECT_TRUE(reaches(wren().group(), state_at(carry, arrivals[0].time), down_at(0.5, 0.2, 0.15)));
  for (int i = 0; i < 2; ++i) EXPECT_GT(state_at(carry, arrivals[i].time, 1).norm(), 0.1);
  EXPECT_TRUE(keeps_line(wren().group(), {{"tool"}, 0.2}, carry, 0, arrivals[0].time));
  EXPECT_TRUE(keeps_line(wren().group(), {{"tool"}, 0.1}, carry, arrivals[1].time));

  for (TaskStep& step : task) {
    if (auto* move = std::get_if<MoveStep>(&step)) move->stop = true;
  }
  const PlanResult stopping = wren().plan_task(cube_on_table(), left_of_pillar(), task, seeded(1));
  EXPECT_EQ(stopping.segments.size(), task.size());
  EXPECT_GT(stopping.stats.duration, result.stats.duration + 0.1);
  EXPECT_THAT(wren().check_task(cube_on_table(), result.segments, left_of_pillar(), task),
              fails_with(Status::kWrongEnd, "step 0"));
}

TEST(Task, PassesAWaypointAtSpeed) {
  const Planner planner = planner_for(puck());
  const std::vector<TaskStep> task{move_to(JointValues{{"slide_x", 0}, {"slide_y", 0.2}}),
                                   move_to(JointValues{{"slide_x", 0.8}})};
  const PlanResult result = planner.plan_task(World(), values({-0.8, 0}), task);
  ASSERT_EQ(result.segments.size(), 1U) << result.message;
  const auto& [trajectory, arrivals] = motion_at(result, 0);
  EXPECT_LT((state_at(trajectory, arrivals.at(0).time) - values({0, 0.2})).norm(), 1e-9);
  EXPECT_EQ(trajectory.points().back().positions, values({0.8, 0.2}));
  EXPECT_TRUE(keeps_limits(trajectory, planner.group().limits()));
  EXPECT_LT(result.stats.duration, 1.15) << "a stop would make it over 1.2 s";
}

TEST(Task, LeavesAndMeetsASupportByMovesThatAreNotStraight) {
  const std::vector<TaskStep> task{move_to(down_at(0.5, 0.2, 0.04)), grasp_cube(), move_to(cube_at(0.45, -0.3, 0.025)),
                                   DetachStep{"cube"}, move_to(JointGoal{left_of_pillar()})};
  for (int seed = 0; seed < 4; ++seed) {
    const World world = cube_on_table(0, 0.006 * seed);
    const PlanResult result = wren().plan_task(world, left_of_pillar(), task, seeded(seed));
    ASSERT_TRUE(result) << result.message;
    Replay(wren().group(), world, left_of_pillar()).play(result.segments);
  }
}

TEST(Task, ChoosesTheGraspThatCanBePlaced) {
  // The slot takes the gripper only one way round, and that is not the grasp nearest the start.
  World world = cube_on_table();
  for (const double y : {-0.35, -0.25}) world.add({"slot", Box{{0.3, 0.02, 0.13}}, make_pose({0.45, y, 0.065})});
  const std::vector<Goal> grasps{down_at(0.5, 0.2, 0.04), down_at(0.5, 0.2, 0.04, std::numbers::pi / 2)};
  std::vector<TaskStep> task{MoveStep{grasps}, grasp_cube(), move_to(cube_at(0.45, -0.3, 0.05))};
  const Config start = wren_at(down_at(0.5, 0.2, 0.2));
  const PlanResult result = wren().plan_task(world, start, task, seeded(0));
  ASSERT_TRUE(result) << result.message;
  EXPECT_EQ(motion_at(result, 0).arrivals.at(0).goal_index, 1U);
  task.pop_back();
  EXPECT_EQ(motion_at(wren().plan_task(world, start, task, seeded(0)), 0).arrivals.at(0).goal_index, 0U);
}

TEST(Task, ChoosesTheBranchFromWhichALineCanBeFollowed) {
  // From the nearest branch, the wrist would have to roll past its limit.
  const Config start = values({0, 0.5, 1.45, 0, 1.19, 2.8});
  const Pose X_WT = reference_pose(wren().group(), "tool", start);
  const LinearGoal twist{{"tool", X_WT * make_pose({0, 0, 0.02}, {0, 0, 1})}, 0.1};
  EXPECT_THAT(wren().plan(table(), start, twist), fails_with(Status::kLineNotFollowed, "'wrist_roll'"));
  const PlanResult result =
      wren().plan_task(table(), start, {move_to(PoseGoal{"tool", X_WT}), move_to(twist)}, seeded(0));
  ASSERT_TRUE(result) << result.message;
  Replay(wren().group(), table(), start).play(result.segments);
}

TEST(Task, NamesTheStepThatFails) {
  const auto outcome = [](std::size_t step, const TaskStep& instead, double height = 0) {
    std::vector<TaskStep> task = pick_and_place();
    task[step] = instead;
    return wren().plan_task(cube_on_table(height), left_of_pillar(), task, {.timeout = 0.3});
  };
  const PlanResult far = outcome(5, move_to(cube_at(3, 0, 0.1)));
  EXPECT_THAT(far, fails_with(Status::kGoalUnreachable, "step 5 (move)", "'cube'"));
  EXPECT_EQ(far.failed_step, 5U);
  EXPECT_THAT(far.segments, testing::IsEmpty());
  EXPECT_THAT(outcome(6, move_to(LinearGoal{cube_at(0.45, -0.3, 0.022), 0.1})),
              fails_with(Status::kLineNotFollowed, "step 6", "'cube'", "'table'"));
  EXPECT_THAT(outcome(3, AttachStep{"cube", "tool"}),
              fails_with(Status::kCollision, "step 2", "finger", "touch_links"));
  EXPECT_THAT(outcome(2, SetStep{{{"grip", 0.05}}}), fails_with(Status::kGoalOutOfLimits, "step 2 (set)", "'grip'"));
  EXPECT_THAT(outcome(3, grasp_cube(), -0.003), fails_with(Status::kStartInCollision, "step 4", "3 mm inside 'table'"));
}

TEST(Task, LetsFingersIntoAPartOnlyByClosingOnIt) {
  std::vector<TaskStep> task = pick_and_place();
  World wide = table();
  wide.add({"cube", Box{{0.05, 0.15, 0.05}}, make_pose({0.5, 0.2, 0.025})});
  EXPECT_THAT(wren().plan_task(wide, left_of_pillar(), task, {.timeout = 0.3}),
              fails_with(Status::kLineNotFollowed, "step 1", "finger"));

  task[2] = SetStep{{{"grip", 0.04}}};
  EXPECT_TRUE(wren().plan_task(cube_on_table(), left_of_pillar(), task, seeded(0)));
  // Left on the cube, a finger may be drawn up along it, but not dragged through it.
  task[2] = SetStep{{{"grip", 0.02}}};
  task.resize(9);
  task[8] = move_to(LinearGoal{down_at(0.45, -0.3, 0.15), 0.2});
  EXPECT_TRUE(wren().plan_task(cube_on_table(), left_of_pillar(), task, seeded(0)));
  task[8] = move_to(LinearGoal{down_at(0.45, -0.15, 0.04), 0.2});
  EXPECT_THAT(wren().plan_task(cube_on_table(), left_of_pillar(), task, {.timeout = 0.3}),
              fails_with(Status::kLineNotFollowed, "step 8", "finger"));
}

TEST(Task, ApproachesAndSetsDownInTwoStagesInsideTheMargin) {
  std::vector<TaskStep> task = pick_and_place();
  task.insert(task.begin() + 6, move_to(LinearGoal{cube_at(0.45, -0.3, 0.03), 0.3}));
  task.insert(task.begin() + 1, move_to(LinearGoal{down_at(0.5, 0.2, 0.06), 0.3}));
  World world = cube_on_table(0, 0.018);
  const Obstacle support = world.obstacles().front();
  world.remove("table");
  world.add({"base", support.shape, support.X_WB});  // It may even have the name of a link.
  const PlanResult result = wren().plan_task(world, left_of_pillar(), task, seeded(0));
  ASSERT_TRUE(result) << result.message;
  EXPECT_TRUE(wren().check_task(world, result.segments, left_of_pillar(), task));
}

TEST(Task, HoldsEveryStepToTheTorqueLimitsAndConstraints) {
  const Planner weak = wren_with({.torque = JointValues{{"shoulder_lift", 60}}});
  World world = table();
  world.add({"cube", Sphere{0.02}, reference_pose(weak.group(), "tool", left_of_pillar()), 100});
  EXPECT_THAT(weak.plan_task(world, left_of_pillar(), {grasp_cube()}),
              fails_with(Status::kLoadTooHeavy, "step 0", "afterwards"));
  const std::vector<Segment> lifted =
      wren_with({.torque = false}).plan_task(world, left_of_pillar(), {grasp_cube()}).segments;
  EXPECT_EQ(weak.check_task(world, lifted, left_of_pillar(), {grasp_cube()}).status, Status::kLoadTooHeavy);
  world.add({"boulder", Sphere{0.3}, make_pose({0, 0, 0.5})});
  EXPECT_THAT(wren().plan_task(world, left_of_pillar(), {grasp_cube()}),
              fails_with(Status::kStartInCollision, "'boulder'"));

  // The elbow swings a load out, and the shoulder, which stands still, has to bear it.
  World loaded;
  loaded.attach({"ball", Sphere{0.02}, "tool", Pose::Identity(), {}, 5});
  const std::vector<TaskStep> swing{
      MoveStep{.goals = {JointValues{{"elbow", 1.5}}}, .group = std::vector<std::string>{"elbow"}}};
  const Config upright = Config::Zero(6);
  const std::vector<Segment> hasty =
      wren_with({.acceleration = 20.0, .jerk = 800.0, .torque = false}).plan_task(loaded, upright, swing).segments;
  const Planner limited =
      wren_with({.acceleration = 20.0, .jerk = 800.0, .torque = JointValues{{"shoulder_lift", 60}}});
  EXPECT_THAT(limited.check_task(loaded, hasty, upright, swing),
              fails_with(Status::kLimitBreach, "'shoulder_lift'", "torque"));
  EXPECT_TRUE(limited.plan_task(loaded, upright, swing));

  const JointValues straight{
      {"shoulder_lift", 0}, {"elbow", 0}, {"forearm_roll", 0}, {"wrist_pitch", 0}, {"wrist_roll", 0}};
  const Planner stiff(JointGroup(wren().group().robot(), {"shoulder_pan"}, {.held = straight}));
  const PlanOptions level{.constraints = {{"tool", {0, 0, 1}, {0, 0, 1}, 0.1}}};
  EXPECT_THAT(
      stiff.plan_task(World(), values({0}), {SetStep{{{"wrist_pitch", 1}}}, SetStep{{{"wrist_pitch", 0}}}}, level),
      fails_with(Status::kConstraintBreach, "step 0", "tilts"));
}

TEST(Task, MovesOneArmWhileTheOtherHoldsAPartAtRest) {
  Scene scene = read_scene(source_dir() / "scenes/examples/two-arms.json");
  std::get<PoseGoal>(std::get<MoveStep>(scene.task[0]).goals[0]).X_WL.translation().z() = 0.125;
  scene.task.back() = scene.task[1];
  scene.task[1] = AttachStep{"fixture", "left_tool"};
  scene.plan_options.timeout = 60;
  const ScenePlanResult result = SceneRunner().plan(scene);
  ASSERT_TRUE(result) << result.message;
  EXPECT_TRUE(SceneRunner().check(scene, result.segments));
}

TEST(Task, FlowsThroughGoalsThatAreCloseTogether) {
  std::vector<TaskStep> task;
  for (int i = 1; i <= 20; ++i) task.emplace_back(move_to(JointValues{{"shoulder_pan", 0.8 - 0.05 * i}}));
  const PlanResult result = wren().plan_task(World(), left_of_pillar(), task, seeded(0));
  EXPECT_EQ(result.segments.size(), 1U);
  EXPECT_LT(result.stats.duration, 3);
}

TEST(Task, ProvesTheSweepOfAGripper) {
  const Config start = wren_at(down_at(0.5, 0, 0.2));
  World world;
  world.add(
      {"wire", Box{{0.2, 0.001, 0.001}}, make_pose({0.5, 0.025, 0.2})});  // Between where a finger starts and ends.
  const std::vector<TaskStep> task{SetStep{{{"grip", 0.04}}}};
  EXPECT_THAT(wren().plan_task(world, start, task), fails_with(Status::kCollision, "step 0 (set)", "'wire'"));
  EXPECT_THAT(wren().check_task(world, wren().plan_task(World(), start, task).segments, start, task),
              fails_with(Status::kCollision, "'wire'"));
}

TEST(Task, RefusesStepsThatMakeNoSense) {
  const auto error = [](const std::vector<TaskStep>& task) {
    return input_error_of([&] { return wren().plan_task(cube_on_table(), left_of_pillar(), task); });
  };
  EXPECT_THAT(error({}), mentions("0 steps"));
  EXPECT_THAT(error({AttachStep{"cuub", "tool"}}), mentions("step 0", "'cuub'", "'cube'"));
  EXPECT_THAT(error({grasp_cube(), grasp_cube()}), mentions("step 1", "already attached"));
  EXPECT_THAT(error({DetachStep{"cube"}}), mentions("step 0", "not attached"));
  EXPECT_THAT(error({move_to(cube_at(0, 0, 0))}), mentions("step 0", "attach it first"));
  EXPECT_THAT(error({SetStep{{{"elbow", 1}}}}), mentions("step 0", "'elbow'", "use a move"));
  EXPECT_THAT(error({MoveStep{.goals = {NamedGoal{"closed"}}, .group = "gripper"}}), mentions("step 0", "'grip'"));
}

TEST(Task, IsRefutedWhenItsWorldOrItsSegmentsChange) {
  const std::vector<TaskStep> task = pick_and_place();
  const std::vector<Segment> segments = wren().plan_task(cube_on_table(), left_of_pillar(), task, seeded(1)).segments;
  const auto verdict = [&](const World& world, const std::vector<Segment>& given) {
    return wren().check_task(world, given, left_of_pillar(), task);
  };
  World world = cube_on_table();
  world.add({"crumb", Sphere{0.002}, make_pose({0.45, -0.3, 0.004})});  // Only the carried cube comes so low.
  EXPECT_THAT(verdict(world, segments), fails_with(Status::kCollision, "step 6", "'cube'", "'crumb'"));
  EXPECT_THAT(verdict(cube_on_table(), {segments.begin(), segments.end() - 1}),
              fails_with(Status::kWrongEnd, "step 9"));
  std::vector<Segment> changed = segments;
  std::swap(changed.at(1), changed.at(2));
  EXPECT_THAT(verdict(cube_on_table(), changed), fails_with(Status::kWrongEnd, "step 2"));
  changed = segments;
  changed.back() = Motion{wren().plan(World(), right_of_pillar(), JointGoal{left_of_pillar()}).trajectory.value()};
  EXPECT_THAT(verdict(cube_on_table(), changed), fails_with(Status::kWrongStart, "step 9"));
}

TEST(Task, IsRepeatableAndNeverSlowerForRefining) {
  const auto plan = [](double refine) {
    return wren().plan_task(cube_on_table(), left_of_pillar(), pick_and_place(),
                            {.seed = 3, .timeout = 60, .refine = refine});
  };
  const auto text = [](PlanResult result) {
    result.stats = {};
    return to_json(ScenePlanResult{std::move(result)});
  };
  EXPECT_EQ(text(plan(0)), text(plan(0)));
  EXPECT_LE(plan(0.05).stats.duration, plan(0).stats.duration);
}

TEST(Task, ExamplesAreSoundAndReadBackFromTheirFiles) {
  for (const char* name : {"pick-and-place.json", "two-arms.json"}) {
    SCOPED_TRACE(name);
    Scene scene = read_scene(source_dir() / "scenes/examples" / name);
    scene.plan_options.timeout = 120;
    const SceneRunner runner;
    const ScenePlanResult result = runner.plan(scene);
    ASSERT_TRUE(result) << result.message;
    EXPECT_THAT(result.warnings, testing::IsEmpty());
    const std::vector<Segment> segments = parse_segments(to_json(result));
    const SceneCheckResult check = runner.check(scene, segments);
    EXPECT_TRUE(check) << check.message;
    const SceneSetup setup = runner.set_up(scene);
    Replay(setup.planner.group(), setup.world, setup.start).play(segments);
  }
}
}  // namespace
}  // namespace clearway::test
