// A program as it was written for version 1. It must build and pass, unchanged, with every later release.
#include <clearway/core/error.hpp>
#include <clearway/export/export.hpp>
#include <clearway/kinematics/dynamics.hpp>
#include <clearway/kinematics/forward.hpp>
#include <clearway/scenes/scene_runner.hpp>
#include <iostream>

namespace {
using namespace clearway;

void expect(bool holds, const std::string& what) {
  if (!holds) throw std::logic_error(what);
}

void open_saved_files() {
  const SceneRunner runner;
  for (const std::string name : {"move", "task"}) {
    const Scene scene = read_scene(name + ".scene.json");
    const SceneCheckResult check = runner.check(scene, read_segments(name + ".result.json"));
    expect(bool(check), "the saved result passes: " + check.message);
    const ScenePlanResult result = runner.plan(scene);
    expect(result && runner.check(scene, parse_segments(to_json(result))), "the scene is planned: " + result.message);
  }
  expect(read_segments("task.result.json").size() == 6, "every segment is read");
  const Trajectory saved = read_trajectory("move.result.json");
  expect(saved.sample(0).velocities[0] == 0.5, "the rates are read");
  expect(export_motion(saved, ExportFormat::kCsv, {.rate = 100}).bytes.starts_with("time,shoulder,"), "it is exported");
}

void use_the_library() {
  const JointGroup arm(load_robot("scara.urdf"), {"shoulder", "elbow", "lift", "twist"},
                       {.acceleration = 8.0, .jerk = 200.0});
  const Planner planner(arm);
  World world;
  world.add({"part", Box{{0.05, 0.05, 0.04}}, make_pose({0.4, 0, 0.02})});
  world.move("part", make_pose({0.4, 0.35, 0.02}));
  const Config start = arm.config({{"shoulder", -1.2}, {"elbow", 1.2}, {"lift", 0}, {"twist", 0}});
  const PoseGoal above{"cup", make_pose({0.4, 0.35, 0.1})};

  const PlanResult result = planner.plan(world, start, above, {.seed = 3, .timeout = 60});
  if (!result.trajectory) throw std::logic_error(result.message);
  const Config end = result.trajectory->points().back().positions;
  expect(link_pose(arm, "cup", end).isApprox(above.X_WL, 1e-4), "the goal is reached");
  expect(planner.check(world, *result.trajectory, start, {above}).status == Status::kSuccess, "it passes");
  expect(planner.solve_ik(world, start, {above}).solutions.size() == 2, "there are two elbows");
  expect(bool(planner.retime(world, result.path, {.tolerance = 0.05})), "its path is retimed");

  const LinearGoal down{{"cup", make_pose({0.4, 0.35, 0.04})}, 0.2};
  const std::vector<TaskStep> task{MoveStep{{down}}, AttachStep{"part", "cup"}, MoveStep{{JointGoal{start}}}};
  expect(planner.plan_task(world, end, task, {.timeout = 60}).segments.size() == 3, "a task is planned");

  CollisionWorkspace workspace;
  const auto nearest = CollisionChecker(planner.model(), world).clearance(end, workspace);
  expect(nearest && nearest->distance > 0, "it ends clear");
  const Config rest = Config::Zero(4);
  expect(std::abs(Dynamics(arm).inverse(end, rest, rest)[2] - 0.65 * 9.81) < 1e-9, "the lift holds its weight");
  try {
    (void)planner.plan(world, start, PoseGoal{"no such link"});
  } catch (const InputError&) {
    return;
  }
  throw std::logic_error("bad input is refused");
}
}  // namespace

int main() {
  try {
    open_saved_files();
    use_the_library();
  } catch (const std::exception& error) {
    std::cerr << "failed: " << error.what() << '\n';
    return 1;
  }
}
