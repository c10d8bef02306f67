// The key `arms` of a scene. tests/python/test_arm_scenes.py takes such scenes through the program.
#include "clearway/scenes/scene_runner.hpp"
#include "tests/support/data.hpp"
#include "tests/support/input_error.hpp"

namespace clearway::test {
namespace {
using testing::ElementsAre;

/// A gantry whose fingers are 2 cm to each side of a point on the x axis.
std::string arm(const std::string& name, const std::string& x, const std::string& more = "") {
  return R"({"name": ")" + name + R"(", "robot": {"model": "gripper.urdf"}, "group": ["slide_x", "slide_y"], )" + more +
         R"("limits": {"acceleration": 10, "jerk": 500}, "start": {"slide_y": 0, "slide_x": )" + x +
         R"(}, "goal": {"joints": {"slide_y": 0.5}}})";
}

/// `top` and `own` are further keys, each with its comma, of the cell and of its second arm.
Scene cell(const std::string& top = "", const std::string& own = "") {
  return parse_scene("{" + top + R"("arms": [)" + arm("a", "-0.5") + ", " + arm("b", "0.5", own) + "]}",
                     source_dir() / "tests/cases", "s.json");
}

std::string error_in(const std::string& top, const std::string& own = "") {
  return input_error_of([&] { return SceneRunner().set_up_arms(cell(top, own)); });
}

TEST(SceneOfArms, GivesEachKeyToTheCellOrToItsArm) {
  const SceneArmsSetup setup = SceneRunner().set_up_arms(
      cell(R"("skew": 0.25, "margin": 0.02, "clearance": 0.03, "planner": {"seed": 7, "timeout": 9},
              "obstacles": [{"name": "post", "sphere": {"radius": 0.1}, "skew": 0.5}],
              "allowed_collisions": [["left_finger", "post"], ["a/tool", "b/pen"]],)",
           R"("begins": 1.5, "attached": [{"name": "pen", "link": "tool", "sphere": {"radius": 0.01}}],
              "self_margin": 0.001, "zone": {"box": {"size": [4, 4, 4]}}, "posture": {"slide_x": 0.1},
              "constraints": [{"link": "tool", "max_speed": 0.3}],
              "margins": [{"for": ["pen", "a/left_finger"], "margin": 0.04}, {"for": ["pen", "post"], "margin": 0}],)"));
  EXPECT_EQ(setup.options.skew, 0.25);
  EXPECT_EQ(setup.options.clearance, 0.03);
  EXPECT_EQ(setup.options.seed, 7U);
  EXPECT_EQ(setup.options.timeout, 9);
  EXPECT_EQ(setup.world.margin(), 0.02);
  EXPECT_EQ(setup.world.obstacles().at(0).skew, 0.5);
  EXPECT_EQ(setup.world.allowed_collisions().size(), 2U);
  EXPECT_TRUE(setup.arms.at(0).own.attached().empty());
  const Arm& b = setup.arms.at(1);
  EXPECT_EQ(b.name, "b");
  EXPECT_EQ(b.begins, 1.5);
  EXPECT_THAT(b.start, ElementsAre(0.5, 0));
  EXPECT_EQ(std::get<MoveStep>(b.task.at(0)).goals.size(), 1U);
  EXPECT_EQ(b.own.attached().at(0).name, "pen");
  EXPECT_EQ(b.own.margins().size(), 2U);
  EXPECT_EQ(b.own.self_margin(), 0.001);
  EXPECT_TRUE(b.own.zone());
  EXPECT_EQ(b.speed_limits.at(0).speed, 0.3);
  EXPECT_EQ(b.posture.at("slide_x"), 0.1);
  EXPECT_EQ(cell().skew, ArmsOptions().skew);
}

TEST(SceneOfArms, SaysWhereAKeyGoes) {
  EXPECT_THAT(error_in(R"("limits": {},)"), mentions("s.json: limits", "an entry of 'arms'"));
  EXPECT_THAT(error_in("", R"("obstacles": [],)"), mentions("s.json: arms[1].obstacles", "at the top"));
  EXPECT_THAT(error_in("", R"("start_velocity": {},)"), mentions("arms[1].start_velocity", "'result'"));
  EXPECT_THAT(error_in("", R"("begin": 1,)"), mentions("arms[1]", "did you mean 'begins'"));
  EXPECT_THAT(error_in("", R"("result": {"file": "none.json"},)"), mentions("arms[1].result", "none.json"));
  const std::string twins = R"({"arms": [)" + arm("a", "0") + ", " + arm("a", "1") + "]}";
  EXPECT_THAT(input_error_of([&] { return parse_scene(twins, ""); }), mentions("arms[1].name", "another arm"));
}

TEST(SceneOfArms, RefusesNamesThatNothingHas) {
  EXPECT_THAT(error_in(R"("allowed_collisions": [["a/tool", "b/tol"]],)"),
              mentions("s.json: allowed_collisions[0]", "did you mean 'b/tool'"));
  EXPECT_THAT(error_in("", R"("margins": [{"for": "c/tool", "margin": 0}],)"),
              mentions("arms[1]: margins", "'c/tool'"));
  EXPECT_THAT(error_in(R"("obstacles": [{"name": "pen", "sphere": {"radius": 1}}],)",
                       R"("attached": [{"name": "pen", "link": "tool", "sphere": {"radius": 1}}],)"),
              mentions("arms[1].attached[0].name", "obstacles[0]"));
  EXPECT_THAT(input_error_of([] { return SceneRunner().check_arms(cell(), {{"c"}}); }), mentions("'c'", "'a', 'b'"));
  EXPECT_THAT(input_error_of([] { return SceneRunner().check_arms(cell(), {}); }), mentions("nothing for arm 'a'"));
  EXPECT_THAT(input_error_of([] { return SceneRunner().plan(cell()); }), mentions("one robot"));
}

TEST(SceneOfArms, TakesEveryArmOutOfCloudsAndDepthImages) {
  // Three pixels in a row, 1 m from the camera: on a finger of each arm, and half way between.
  Scene scene = cell();
  const PointCloud seen({{-0.5, 0, 1}, {0, 0, 1}, {0.5, 0, 1}}, 0.005);
  const Pose X_WC = make_pose({0, 0.02, -1}, {0, 0, 0});
  scene.obstacles = {{"cloud", seen, X_WC}, {"image", seen, X_WC}};
  scene.remove_robot["cloud"] = 0.01;
  scene.depth_images.emplace("image", SceneDepthImage{{3, 1, std::array<std::uint16_t, 3>{1000, 1000, 1000}, 0.001},
                                                      {.fx = 2, .fy = 2, .cx = 1, .cy = 0}});
  const SceneArmsSetup setup = SceneRunner().set_up_arms(scene);
  ASSERT_EQ(setup.world.obstacles().size(), 2U);
  for (const Obstacle& body : setup.world.obstacles()) {
    const std::vector<Eigen::Vector3d>& kept = std::get<PointCloud>(body.shape).points();
    ASSERT_EQ(kept.size(), 1U) << body.name;
    EXPECT_EQ(kept[0].x(), 0) << body.name;
  }
  EXPECT_THAT(setup.warnings, testing::Contains(mentions("2 of 3 points", "the arms")));
  EXPECT_THAT(setup.warnings, testing::Contains(mentions("2 were taken out as the arms")));
}
}  // namespace
}  // namespace clearway::test
