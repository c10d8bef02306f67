// Goals in the frame of a body that moves: what the motions do, by the tests' own kinematics, and what a check refuses.
#include "tests/support/input_error.hpp"
#include "tests/support/world_at.hpp"
#include "tests/tasks/pick_and_place.hpp"

namespace clearway::test {
namespace {
using Eigen::Vector3d;

/// A cube that slides over the table along -y.
World belt(double speed, double turn = 0) {
  World world = table();
  world.add(
      {.name = "cube",
       .shape = Box{{0.05, 0.05, 0.05}},
       .motion = {{0, make_pose({0.5, 0.5, 0.025})}, {1.6 / speed, make_pose({0.5, -1.1, 0.025}, {0, 0, turn})}}});
  return world;
}

std::vector<TaskStep> pick() {
  return {PickStep{"cube", "tool", {down_at(0, 0, 0.015).X_WL}, {"left_finger", "right_finger"}, {}, {{"grip", 0.04}}}};
}

PlanResult plan(const World& world, const std::vector<TaskStep>& task) {
  return wren().plan_task(world, left_of_pillar(), task, seeded(0));
}

Pose tool_in_cube(const World& world, const Trajectory& trajectory, double time) {
  return world_at(world, time).obstacles().back().X_WB.inverse() *
         reference_pose(wren().group(), "tool", state_at(trajectory, time));
}

TEST(Tracking, PicksAPartInMotionAndComesToRest) {
  for (const double speed : {0.05, 0.3}) {
    const World world = belt(speed);
    const PlanResult result = plan(world, pick());
    ASSERT_TRUE(result) << result.message;
    const Motion& motion = motion_at(result, 0);
    const auto& close = std::get<Event>(result.segments.at(1));
    EXPECT_TRUE(keeps_limits(motion.trajectory, wren().group().limits()));
    EXPECT_EQ(result.stats.duration, motion.trajectory.duration());
    EXPECT_NEAR(close.reached.at("grip"), 0.015, 1e-3);
    const double closes = close.time.value();
    EXPECT_EQ(std::get<Event>(result.segments.at(2)).time, std::round(1e9 * (closes + close.duration)) / 1e9);
    for (const double time : milliseconds(motion.arrivals.at(0).time, motion.arrivals.at(2).time)) {
      const Vector3d at = tool_in_cube(world, motion.trajectory, time).translation();
      ASSERT_LT(at.head<2>().norm(), 6e-4) << time;
      const bool is_closing = time >= closes && time <= closes + close.duration;
      ASSERT_TRUE(!is_closing || std::abs(at.z() - 0.015) < 2e-4) << time;
    }
    for (int i = 0; 0.02 * i < closes; ++i)
      ASSERT_FALSE(
          ReferenceScene(wren().group(), world_at(world, 0.02 * i)).collides(state_at(motion.trajectory, 0.02 * i)));
    EXPECT_TRUE(wren().check_task(world, result.segments, left_of_pillar(), pick()));
    EXPECT_FALSE(wren().check_task(belt(1.01 * speed), result.segments, left_of_pillar(), pick()));
  }
}

TEST(Tracking, FollowsAPathOnThePartAndWaitsOverIt) {
  PoseGoal above = down_at(0, 0, 0.1);
  above.frame = "cube";
  PathGoal seam{"tool", {{down_at(0, 0, 0.1).X_WL}, {down_at(0.06, 0, 0.1).X_WL}}};
  seam.frame = "cube";
  seam.speed = 0.08;
  const std::vector<TaskStep> task{move_to(above), WaitStep{0.25}, move_to(seam)};
  const World world = belt(0.15);
  const PlanResult result = plan(world, task);
  ASSERT_TRUE(result) << result.message;
  const Motion& motion = motion_at(result, 0);
  Vector3d before(0, 0, 0.1);
  for (const double time : milliseconds(motion.arrivals.at(0).time + 1e-3, motion.arrivals.at(1).time)) {
    const Vector3d at = tool_in_cube(world, motion.trajectory, time).translation();
    ASSERT_LT((at.tail<2>() - Eigen::Vector2d(0, 0.1)).norm(), 5e-4);
    ASSERT_LT((at - std::exchange(before, at)).norm(), time < motion.arrivals[0].time + 2e-3 ? 2e-4 : 0.0801e-3);
  }
  EXPECT_NEAR(before.x(), 0.06, 5e-4);
}

TEST(Tracking, IsRefusedByACheckIfAnEventIsOutOfItsTime) {
  const World world = belt(0.2);
  const PlanResult result = plan(world, pick());
  const auto check = [&](const auto& edit) {
    std::vector<Segment> segments = result.segments;
    edit(segments);
    return wren().check_task(world, segments, left_of_pillar(), pick());
  };
  const auto event = [](std::vector<Segment>& segments, int i) -> Event& { return std::get<Event>(segments.at(i)); };
  EXPECT_FALSE(check([&](auto& all) { event(all, 1).time = event(all, 2).time = std::nullopt; }));
  EXPECT_FALSE(check(
      [&](auto& all) { event(all, 1).time = motion_at(result, 0).arrivals[0].time, event(all, 1).duration = 0; }));
  EXPECT_THAT(input_error_of([&] { return check([&](auto& all) { event(all, 1).duration += 1e-4; }); }),
              mentions("needs a point"));
  EXPECT_EQ(check([&](auto& all) {
              auto& motion = std::get<Motion>(all[0]);
              std::vector<TrajectoryPoint> points = motion.trajectory.points();
              std::erase_if(points,
                            [&](const TrajectoryPoint& point) { return point.time > motion.arrivals.back().time; });
              motion.trajectory = {motion.trajectory.joint_names(), points};
            }).status,
            Status::kWrongEnd);
}

TEST(Tracking, IsRefusedByACheckIfTheToolTwistsAboutItsFreeAxis) {
  PoseGoal above = down_at(0, 0, 0.1);
  above.frame = "cube";
  above.free_axis = Vector3d::UnitZ();
  const std::vector<TaskStep> task{move_to(above), WaitStep{1}};
  std::vector<Segment> segments = plan(belt(0.1), task).segments;
  auto& motion = std::get<Motion>(segments.at(0));
  std::vector<TrajectoryPoint> points = motion.trajectory.points();
  for (TrajectoryPoint& point : points) {
    const double u = std::clamp(point.time - motion.arrivals[0].time, 0.0, 1.0);
    point.positions[5] += 0.1 * u * u * u * (10 - 15 * u + 6 * u * u);
    point.velocities[5] += 3 * u * u * (1 - u) * (1 - u);
    point.accelerations[5] += 6 * u * (1 - u) * (1 - 2 * u);
  }
  motion.trajectory = {motion.trajectory.joint_names(), points};
  EXPECT_EQ(wren().check_task(belt(0.1), segments, left_of_pillar(), task).failure.value().kind,
            FailureKind::kNotTracked);
}

TEST(Tracking, EndsBeforeABodyThatStandsIsTaken) {
  World world = belt(0.1);
  world.add({"rail", Box{{0.01, 2, 0.01}}, make_pose({0.5, 0, 0.19})});
  for (const Link& link : wren().group().robot().links()) world.allow_collision(link.name, "rail");
  PoseGoal above = down_at(0, 0, 0.16);
  above.frame = "cube";
  const PlanResult result = plan(world, {move_to(above), AttachStep{"rail", "tool"}});
  ASSERT_TRUE(result) << result.message;
  EXPECT_FALSE(std::get<Event>(result.segments.at(1)).time);
}

TEST(Tracking, SaysWhyAPartCannotBeTracked) {
  World far = table();
  far.add(
      {.name = "cube", .shape = Sphere{0.02}, .motion = {{0, make_pose({3, 0, 0.1})}, {1, make_pose({3, 0.3, 0.1})}}});
  EXPECT_THAT(plan(far, pick()),
              fails_with(Status::kGoalUnreachable, "no time was found at which 'cube'", "out of reach"));
  EXPECT_THAT(plan(belt(0.2, 2), pick()), fails_with(Status::kGoalUnreachable, "turns or changes speed"));
  LinearGoal line{down_at(0, 0, 0.1)};
  line.pose.frame = "cube";
  EXPECT_THAT(input_error_of([&] { return plan(belt(0.2), {move_to(line)}); }),
              mentions("step 0", "first move to a plain pose"));
  EXPECT_THAT(input_error_of([&] {
                return plan(belt(0.2), {move_to(line.pose), DetachStep{"tray"}});
              }),
              mentions("step 1", "put down"));
}
}  // namespace
}  // namespace clearway::test
