#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <map>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/random.hpp"
#include "clearway/scenes/scene_runner.hpp"
#include "tests/support/data.hpp"

namespace clearway {
namespace {
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using Keys = std::map<std::string, std::string>;

std::filesystem::path cases() { return test::source_dir() / "tests" / "cases"; }

/// A scene for a two-axis gantry with a gripper, with `changes` to its keys. An empty value removes a key.
std::string scene_text(Keys changes = {}) {
  changes.merge(Keys{{"robot", R"({"model": "gripper.urdf"})"},
                     {"group", R"(["slide_x", "slide_y"])"},
                     {"limits", R"({"acceleration": 10, "jerk": 500})"},
                     {"start", R"({"slide_x": -0.8, "slide_y": 0.25})"},
                     {"goal", R"({"joints": {"slide_x": 0.8}})"}});
  std::string text;
  for (const auto& [key, value] : changes) {
    if (!value.empty()) text += (text.empty() ? "{\"" : ", \"") + key + "\": " + value;
  }
  return text + "}";
}

Scene scene_with(const Keys& changes = {}) { return parse_scene(scene_text(changes), cases(), "s.json"); }

template <class Work>
std::string error_of(const Work& work) {
  try {
    work();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

TEST(ReadScene, ReadsEveryKey) {
  const Scene scene = scene_with(
      {{"version", "1"},
       {"name", R"("all")"},
       {"robot", R"({"model": "a.urdf", "srdf": "b/a.srdf", "packages": {"p": "."}, "pose": {"xyz": [1, 2, 3]}})"},
       {"group", R"("arm")"},
       {"limits", R"({"velocity": {"a": 2}, "jerk": 7, "scale": 0.5})"},
       {"obstacles", R"([{"name": "b", "box": {"size": [1, 2, 3]}, "pose": {"quat_xyzw": [0, 0, 0.707, 0.707]}},
           {"name": "s", "sphere": {"radius": 4}, "pose": {"rpy": [0, 0, 1.5707963267948966]}},
           {"name": "c", "cylinder": {"radius": 5, "length": 6}},
           {"name": "m", "mesh": {"file": "block.stl"}},
           {"name": "n", "mesh": {"file": "package://p/block.stl", "scale": [2, 3, 4]}}])"},
       {"attached", R"([{"name": "k", "link": "l", "capsule": {"radius": 7, "length": 8}, "touch_links": ["t"],
           "mass": 2, "pose": {"xyz": [0, 0, 9]}}])"},
       {"allowed_collisions", R"([["l", "b"]])"},
       {"margin", "0.01"},
       {"start", R"("home")"},
       {"goal", R"([{"named": "up"}, {"link": "l", "pose": {}, "tolerance": {"position": 0.5}}])"},
       {"planner", R"({"name": "ompl:RRTConnect", "seed": 18446744073709551615, "timeout": 2, "refine": 3})"}});
  EXPECT_EQ(scene.name, "all");
  EXPECT_EQ(scene.model, cases() / "a.urdf");
  EXPECT_EQ(scene.load_options.srdf, cases() / "b/a.srdf");
  EXPECT_EQ(scene.load_options.X_WR.translation(), Eigen::Vector3d(1, 2, 3));
  EXPECT_EQ(std::get<std::string>(scene.group), "arm");
  EXPECT_EQ(std::get<JointValues>(scene.group_options.velocity).at("a"), 2);
  EXPECT_TRUE(std::holds_alternative<std::monostate>(scene.group_options.acceleration));
  EXPECT_EQ(std::get<double>(scene.group_options.jerk), 7);
  EXPECT_EQ(scene.group_options.scale, 0.5);

  ASSERT_EQ(scene.obstacles.size(), 5);
  EXPECT_EQ(std::get<Box>(scene.obstacles[0].shape).size, Eigen::Vector3d(1, 2, 3));
  for (const int i : {0, 1}) {  // Both are a quarter turn about z.
    EXPECT_LT((scene.obstacles[i].X_WB * Eigen::Vector3d(1, 0, 0) - Eigen::Vector3d(0, 1, 0)).norm(), 1e-15);
  }
  EXPECT_EQ(std::get<Sphere>(scene.obstacles[1].shape).radius, 4);
  EXPECT_EQ(std::get<Cylinder>(scene.obstacles[2].shape).length, 6);
  const Eigen::Vector3d corner = std::get<Mesh>(scene.obstacles[3].shape).vertices()[0];
  EXPECT_TRUE(
      std::get<Mesh>(scene.obstacles[4].shape).vertices()[0].isApprox(corner.cwiseProduct(Eigen::Vector3d(2, 3, 4))));
  ASSERT_EQ(scene.attached.size(), 1);
  EXPECT_EQ(std::get<Capsule>(scene.attached[0].shape).radius, 7);
  EXPECT_EQ(scene.attached[0].link, "l");
  EXPECT_EQ(scene.attached[0].X_LB.translation().z(), 9);
  EXPECT_THAT(scene.attached[0].touch_links, ElementsAre("t"));
  EXPECT_EQ(scene.attached[0].mass, 2);
  EXPECT_THAT(scene.allowed_collisions, ElementsAre(NamePair("l", "b")));
  EXPECT_EQ(scene.margin, 0.01);

  EXPECT_EQ(std::get<std::string>(scene.start), "home");
  const auto& goals = std::get<std::vector<Goal>>(scene.goal);
  EXPECT_EQ(std::get<NamedGoal>(goals.at(0)).state, "up");
  EXPECT_EQ(std::get<PoseGoal>(goals.at(1)).position_tolerance, 0.5);
  EXPECT_EQ(std::get<PoseGoal>(goals.at(1)).orientation_tolerance, 1e-4);
  EXPECT_EQ(scene.plan_options.planner, "ompl:RRTConnect");
  EXPECT_EQ(scene.plan_options.seed, UINT64_MAX);
  EXPECT_EQ(scene.plan_options.timeout, 2);
  EXPECT_EQ(scene.plan_options.refine, 3);
}

TEST(ReadScene, ErrorsGiveTheKeyAndTheCause) {
  const auto body = [](const std::string& keys) { return R"([{"name": "a", )" + keys + "}]"; };
  const std::string ball = R"("sphere": {"radius": 1})";
  const std::vector<std::array<std::string, 3>> rows{
      {"version", "2", "version: must be 1"},
      {"version", R"("1")", "version: must be 1"},
      {"name", "null", "name: must be a string, but is null"},
      {"obstacels", "[]", "unknown key 'obstacels'; did you mean 'obstacles'?"},
      {"robot", "", "the key 'robot' is missing"},
      {"robot", R"("a.urdf")", "robot: must be an object such as"},
      {"robot", R"({"model": "a\u0000b"})", "robot.model: must not hold a zero character"},
      {"robot", R"({"model": "absent.urdf"})", "absent.urdf"},
      {"group", "[]", "group: must be the name of an SRDF group"},
      {"group", R"("arm")", "group: the robot has no group named 'arm'"},
      {"limits", R"({"jerk": {"slide_x": 0}})", "limits.jerk.slide_x: must be a number above 0, but is 0"},
      {"limits", R"({"jerk": {"slide": 1}})", "limits: "},
      {"limits", R"({"scale": 1.5})", "limits.scale: must be above 0 and at most 1"},
      {"margin", "-0.1", "margin: must be a number that is 0 or more"},
      {"margin", "1e999", "s.json:1: not valid JSON"},
      {"obstacles", "{}", "obstacles: must be a list, but is an object"},
      {"obstacles", "[{" + ball + "}]", "obstacles[0]: the key 'name' is missing"},
      {"obstacles", body(R"("pose": {})"), "obstacles[0]: has no shape"},
      {"obstacles", body(ball + R"(, "box": {"size": [1, 1, 1]})"), "has both 'box' and 'sphere'"},
      {"obstacles", body(ball + ", " + ball), "obstacles[0]: the key 'sphere' is repeated"},
      {"obstacles", body(R"("sphere": {"radios": 1})"), "sphere: unknown key 'radios'; did you mean 'radius'?"},
      {"obstacles", body(R"("sphere": {"radius": 1e9})"), "obstacles[0].sphere: has a size"},
      {"obstacles", body(R"("box": {"size": [1, 1]})"), "box.size: must be a list of 3 numbers, but is a list of 2"},
      {"obstacles", body(R"("box": {"size": [1, "1", 1]})"), "box.size[1]: must be a number"},
      {"obstacles", body(R"("box": {"size": [1, -1, 1]})"), "box.size: every side must be above 0"},
      {"obstacles", body(R"("mesh": {"file": "block.stl", "scale": 0})"), "mesh.scale: must not be 0"},
      {"obstacles", body(R"("mesh": {"file": "package://p/a.stl"})"), "mesh.file: 'package://p/a.stl' was not found"},
      {"obstacles", body(ball + R"(, "pose": {"rpy": [0, 0, 0], "quat_xyzw": [0, 0, 0, 1]})"), "pose: has both"},
      {"obstacles", body(ball + R"(, "pose": {"quat_xyzw": [0, 0, 0, 0]})"), "quat_xyzw: must be a unit quaternion"},
      {"obstacles", body(ball + R"(, "pose": {"quat_xyzw": [0, 0, 1, 1]})"), "its length is 1.41421"},
      {"obstacles", body(ball + R"(}, {"name": "a", )" + ball), "[1].name: 'a' is already the name of obstacles[0]"},
      {"attached", body(ball + R"(, "link": "tol")"), "attached[0].link: "},
      {"attached", body(ball + R"(, "link": "tool", "touch_links": ["x"])"), "attached[0].touch_links: "},
      {"allowed_collisions", R"(["tool", "base"])", "allowed_collisions[0]: must be a list of 2"},
      {"allowed_collisions", R"([["base", "tol"]])", "[0]: there is no link or body 'tol'; did you mean 'tool'?"},
      {"start", "[0, 0]", "start: must be an object of values by joint name"},
      {"start", R"({"slide_x": 0})", "start: no value is given for 'slide_y'"},
      {"start", R"({"slide_x": 0, "slide_x": 1})", "start: the key 'slide_x' is repeated"},
      {"start", R"("home")", "start: the robot has no state named 'home'"},
      {"goal", "", "the key 'goal' is missing"},
      {"goal", "[]", "goal: must hold at least one goal"},
      {"goal", "{}", "goal: is empty"},
      {"goal", R"({"joints": {}})", "goal.joints: must give a value"},
      {"goal", R"({"link": "tool"})", "goal: the key 'pose' is missing"},
      {"goal", R"({"link": "tool", "named": "a"})", "goal: has both 'named' and 'link'"},
      {"goal", R"([{"joints": {"slide_x": 0}}, {"link": "tol", "pose": {}}])", "goal[1].link: "},
      {"goal", R"({"joints": {"grip": 0.05}})", "goal.joints: joint 'grip'"},
      {"planner", R"({"seed": -1})", "planner.seed: must be a whole number"},
      {"planner", R"({"seed": 1.5})", "planner.seed: must be a whole number"},
      {"planner", R"({"timeout": 0})", "planner.timeout: must be a number above 0"},
      {"planner", R"({"name": "rrt-conect"})", "did you mean 'rrt-connect'?"},
      {"task", "[]", "has both 'goal' and 'task'"},
      {"constraints", R"([{"link": "tool", "axis": [0, 0, 0], "along": [0, 0, 1], "max_angle": 1}])",
       "constraints[0].axis: must be a direction"},
      {"constraints", R"([{"link": "tool", "axis": [0, 0, 1], "along": [0, 0, 1], "max_angle": 10}])",
       "constraints[0].max_angle: must be at most pi"},
      {"constraints", R"([{"link": "tol", "axis": [0, 0, 1], "along": [0, 0, 1], "max_angle": 1}])",
       "constraints[0].link: "},
      {"start_velocity", R"({"slide_z": 1})", "start_velocity: "},
      {"start_velocity", R"({"grip": 1})", "start_velocity: joint 'grip' is outside the group"},
      {"limits", R"({"torque": 5})", "limits.torque: must be true, false, or an object"},
      {"limits", R"({"torque": {"slide_z": 5}})", "limits: the torque limit names 'slide_z'"},
      {"robot", R"({"model": "gantry.urdf", "args": {"n": []}})", "robot.args.n"},
      {"robot", R"({"model": "gantry.urdf", "joint_limits": 1})", "robot.joint_limits"},
      {"obstacles", body(R"("points": {})"), "'file' is missing"},
      {"obstacles", body(R"("world": {})"), "world: the key 'file' is missing"},
      {"goal", R"({"link": "tool", "pose": {}, "free_axis": [0, 0, 0]})", "goal.free_axis: must be a direction"},
      {"goal", R"({"link": "tool", "pose": {}, "linear": {"speed": 0}})",
       "goal.linear.speed: must be a number above 0"},
      {"goal", R"({"all": [{"link": "tol", "pose": {}}]})", "goal.all[0].link: "}};
  const SceneRunner runner;
  for (const auto& row : rows) {
    const std::string error = error_of([&] { return runner.plan(scene_with({{row[0], row[1]}})); });
    EXPECT_THAT(error, testing::AllOf(testing::StartsWith("s.json:"), HasSubstr(row[2]))) << row[0] << ": " << row[1];
  }
}

TEST(ReadScene, ErrorsInATaskNameTheStep) {
  const std::vector<std::array<std::string, 2>> rows{
      {"[]", "task: must hold at least one step"},
      {"[{}]", "task[0]: does nothing"},
      {R"([{"atach": {}}])", "task[0]: unknown key 'atach'; did you mean 'attach'?"},
      {R"([{"set": {"grip": 0}, "stop": true}])", "task[0]: has both 'set' and 'stop'"},
      {R"([{"move": {"named": "a"}, "stop": 1}])", "task[0].stop: must be true or false"},
      {R"([{"attach": {"object": "a"}}])", "task[0].attach: the key 'link' is missing"},
      {R"([{"set": {"grip": 0}}, {"detach": {"object": "a"}}])", "step 1 (detach 'a'): 'a' is not attached"},
      {R"([{"move": {"link": "tol", "pose": {}}}])", "step 0 (move): "}};
  for (const auto& row : rows) {
    const std::string error = error_of([&] {
      return SceneRunner().plan(scene_with({{"goal", ""}, {"task", row[0]}}));
    });
    EXPECT_THAT(error, testing::AllOf(testing::StartsWith("s.json:"), HasSubstr(row[1]))) << row[0];
  }
}

TEST(ReadScene, ErrorsGiveTheLine) {
  const auto error = [](const std::string& text, std::size_t line = 0) {
    return error_of([&] { return parse_scene(text, {}, "f", line); });
  };
  EXPECT_THAT(error("{\n  \"a\": 1,\n  b: 2}"), HasSubstr("f:3: not valid JSON at column 3"));
  EXPECT_THAT(error("{", 12), HasSubstr("f:12: not valid JSON"));
  EXPECT_THAT(error(R"({"version": 3})", 12), HasSubstr("f:12: version:"));
  EXPECT_THAT(error("{} {}"), HasSubstr("not valid JSON"));
  EXPECT_THAT(error(scene_text() + std::string(1, '\0') + "x"), HasSubstr("zero byte"));
  EXPECT_THAT(error(" \n"), HasSubstr("f: is empty"));
  EXPECT_THAT(error("[]"), HasSubstr("f: must be an object"));
  EXPECT_THAT(error(std::string(100'000, '[')), HasSubstr("nested more than 64 deep"));
}

TEST(ReadScene, EveryTruncationIsAnInputError) {
  const std::string text = scene_text();
  for (std::size_t size = 0; size < text.size(); ++size) {
    EXPECT_THROW((void)parse_scene(text.substr(0, size), cases()), InputError) << size;
  }
}

TEST(SceneRunner, JointsThatAGoalOmitsEndWhereTheyStart) {
  const ScenePlanResult result = SceneRunner().plan(scene_with());
  ASSERT_TRUE(result && result.trajectory) << result.message;
  EXPECT_THAT(result.path.back(), ElementsAre(0.8, 0.25));
  EXPECT_GT(result.stats.prepare_us, 0);
  EXPECT_LE(result.stats.prepare_us, result.stats.path_us);
  EXPECT_LE(result.stats.path_us, result.stats.total_us);
  EXPECT_THAT(to_json(result), Not(HasSubstr("goal_index")));
}

TEST(SceneRunner, UsesTheGroupsAndStatesOfAnSrdf) {
  const test::TempDir folder;
  const auto srdf = folder.write("a.srdf", R"(<robot name="gantry">
      <group name="xy"><joint name="slide_x"/><joint name="slide_y"/></group>
      <group_state name="a" group="xy"><joint name="slide_x" value="0.1"/><joint name="slide_y" value="0.2"/></group_state>
      <group_state name="b" group="xy"><joint name="slide_x" value="0.3"/><joint name="slide_y" value="0.4"/></group_state>
      </robot>)");
  const ScenePlanResult result =
      SceneRunner().plan(scene_with({{"robot", R"({"model": "gripper.urdf", "srdf": ")" + srdf.string() + "\"}"},
                                     {"group", R"("xy")"},
                                     {"start", R"("a")"},
                                     {"goal", R"([{"joints": {"slide_x": 5}}, {"named": "b"}])"}}));
  ASSERT_TRUE(result) << result.message;
  EXPECT_THAT(result.path.front(), ElementsAre(0.1, 0.2));
  EXPECT_THAT(result.path.back(), ElementsAre(0.3, 0.4));
  EXPECT_THAT(to_json(result), HasSubstr("\"goal_index\": 1"));
}

TEST(SceneRunner, KeepsARobotOnlyForScenesThatShareIt) {
  const SceneRunner runner;
  const Keys::value_type peg{"obstacles",
                             R"([{"name": "peg", "sphere": {"radius": 0.005}, "pose": {"xyz": [-0.8, 0.13, 0]}}])"};
  const Keys::value_type open{"start", R"({"slide_x": -0.8, "slide_y": 0.25, "grip": 0.1})"};
  const ScenePlanResult first = runner.plan(scene_with({peg}));
  ASSERT_TRUE(first) << first.message;
  EXPECT_GT(first.stats.load_us, 0);
  EXPECT_EQ(runner.plan(scene_with()).stats.load_us, 0);
  EXPECT_EQ(runner.plan(scene_with({peg, open})).status, Status::kStartInCollision);
  EXPECT_TRUE(runner.plan(scene_with({peg, open, {"allowed_collisions", R"([["peg", "right_finger"]])"}})));
  EXPECT_EQ(runner.plan(scene_with({peg, {"margin", "10"}})).status, Status::kGoalInCollision);
  const Keys::value_type moved{"robot", R"({"model": "gripper.urdf", "pose": {"xyz": [0, -0.1, 0]}})"};
  EXPECT_EQ(runner.plan(scene_with({peg, moved})).status, Status::kStartInCollision);
  for (const char* limits : {R"({"acceleration": 1, "jerk": 500})", R"({"acceleration": 10, "jerk": 5})",
                             R"({"acceleration": 10, "jerk": 500, "velocity": 0.5})"}) {
    EXPECT_GT(runner.plan(scene_with({peg, {"limits", limits}})).stats.duration, 1.5 * first.stats.duration) << limits;
  }
}

TEST(Results, NumbersReadBackExactlyAndTimesPrintAsGiven) {
  detail::Random random(3);
  const auto any_double = [&random] {
    const auto value = std::bit_cast<double>(random.next());
    return std::isfinite(value) ? value : -0.0;
  };
  const auto any_pair = [&] { return Config(Eigen::Vector2d(any_double(), any_double())); };
  std::vector<TrajectoryPoint> points{{0, Eigen::Vector2d(-0.0, 5e-324), Eigen::Vector2d(1e22, 3), Config::Zero(2)}};
  for (std::int64_t ns = 1; points.size() < 3000; ns += 1 + random.below(10'000'000)) {
    points.push_back({static_cast<double>(ns) / 1e9, any_pair(), any_pair(), any_pair()});
  }
  ScenePlanResult result;
  result.status = Status::kSuccess;
  result.joint_names = {"a \"quoted\" \\ name", "épaule"};
  result.trajectory = Trajectory(result.joint_names, points);

  for (const JsonLayout layout : {JsonLayout::kReadable, JsonLayout::kOneLine}) {
    const std::string text = to_json(result, layout);
    EXPECT_EQ(text.find('\n') == std::string::npos, layout == JsonLayout::kOneLine);
    const Trajectory read = parse_trajectory(text);
    EXPECT_EQ(read.joint_names(), result.joint_names);
    ASSERT_EQ(read.points().size(), points.size());
    EXPECT_TRUE(std::signbit(read.points()[0].positions[0]));
    for (std::size_t i = 0; i < points.size(); ++i) {
      const TrajectoryPoint& point = read.points()[i];
      ASSERT_TRUE(point.time == points[i].time && point.positions == points[i].positions &&
                  point.velocities == points[i].velocities && point.accelerations == points[i].accelerations)
          << i;
    }
    EXPECT_NE(text.find("\"time_from_start\": 0.000000001,"), std::string::npos);
    for (auto at = text.find("time_from_start"); at != std::string::npos; at = text.find("time_from_start", at + 1)) {
      ASSERT_LE(text.find(',', at) - text.find('.', at), 10) << text.substr(at, 50);
    }
  }
}

TEST(Results, AFailureHasAMessageAndNoPoints) {
  ScenePlanResult result;
  result.message = "caf\xE9";  // Not UTF-8.
  result.warnings = {"guessed"};
  result.path = {Config::Zero(1)};
  const std::string text = to_json(result);
  EXPECT_THAT(text, HasSubstr("\"message\": \"caf\xEF\xBF\xBD\""));
  EXPECT_THAT(text, HasSubstr(R"("warnings": ["guessed"])"));
  EXPECT_THAT(text, Not(HasSubstr("\"path\"")));
  EXPECT_THAT(error_of([&] { return parse_trajectory(text); }), HasSubstr("a plan that ended with 'not_proved'"));
}

TEST(ReadTrajectory, TakesOtherProgramsFilesButNeedsEveryField) {
  const auto with_points = [](const std::string& points) {
    return parse_trajectory(R"({"header": {}, "joint_names": ["a"], "points": [)" + points + "]}", "t");
  };
  const auto error = [&](const std::string& points) { return error_of([&] { return with_points(points); }); };
  const std::string state = R"("positions": [1], "velocities": [2], "accelerations": [3])";
  const std::string point = R"({"time_from_start": {"sec": 1, "nanosec": 5}, "effort": [], )" + state + "}";
  EXPECT_EQ(with_points(point).duration(), 1.000000005);
  EXPECT_THAT(error(""), HasSubstr("t: points: must hold at least one point"));
  EXPECT_THAT(error(point + "," + point), HasSubstr("points[1].time_from_start: times must strictly increase"));
  EXPECT_THAT(error("{" + state + "}"), HasSubstr("points[0]: the key 'time_from_start' is missing"));
  EXPECT_THAT(error(R"({"time_from_start": 0, "positions": [1, 2]})"), HasSubstr("positions: must be a list of 1"));
  EXPECT_THAT(error(R"({"time_from_start": 0, "positions": [1], "velocities": []})"),
              testing::AllOf(HasSubstr("points[0]: has no 'velocities'"), HasSubstr("quintic")));
  EXPECT_THAT(error_of([] { return parse_trajectory(R"({"path": []})"); }), HasSubstr("--path-only"));
}
}  // namespace
}  // namespace clearway
