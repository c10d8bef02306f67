// The key `points` of a scene.
#include "clearway/scenes/scene_runner.hpp"
#include "tests/clouds/files.hpp"

namespace clearway::test {
namespace {
/// The example arm stands upright, and then turns a little.
class CloudScenes : public CloudFiles {
 protected:
  Scene scene(const std::string& rows, const std::string& keys, const std::string& more = "") {
    folder.write("seen.xyz", rows);
    const std::string wren = (source_dir() / "scenes/examples/wren/wren").string();
    return parse_scene(R"({"robot": {"model": ")" + wren + R"(.urdf", "srdf": ")" + wren + R"(.srdf"}, "group": "arm",
      "limits": {"acceleration": 10, "jerk": 300}, )" +
                           more + R"(
      "obstacles": [{"name": "seen", "pose": {"xyz": [0, 0, 0.1]}, "points": {"file": "seen.xyz")" +
                           keys + R"(}}],
      "start": {"shoulder_pan": 0, "shoulder_lift": 0, "elbow": 0, "forearm_roll": 0, "wrist_pitch": 0, "wrist_roll": 0},
      "goal": {"joints": {"shoulder_pan": 0.05}}})",
                       folder.path());
  }

  SceneRunner runner;
};

TEST_F(CloudScenes, TakeTheRobotOutOnRequest) {
  const std::string rows = "0 0 0.05\n1 1 1\n";  // The first is inside the shoulder.
  const ScenePlanResult blocked = runner.plan(scene(rows, R"(, "radius": 0.005, "remove_robot": false)"));
  EXPECT_EQ(blocked.status, Status::kStartInCollision);
  EXPECT_THAT(blocked.message, mentions("'shoulder'", "inside 'seen'", "set 'remove_robot'"));

  const Scene cleaned = scene(rows, R"(, "radius": 0.005, "remove_robot": true)");
  const ScenePlanResult result = runner.plan(cleaned);
  ASSERT_TRUE(result.trajectory) << result.message;
  EXPECT_TRUE(runner.check(cleaned, *result.trajectory));
  EXPECT_THAT(result.warnings, testing::Contains(mentions("remove_robot", "1 of 2 points", "'seen'", "20 mm")));
}

TEST_F(CloudScenes, InMillimetresNeedTheirScale) {
  const std::string rows = "500 -100 200\n600 100 250\n";
  EXPECT_THAT(input_error_of([&] { return scene(rows, R"(, "radius": 0.005)"); }),
              mentions("'seen'", "millimetres", "'scale'"));
  EXPECT_TRUE(runner.plan(scene(rows, R"(, "radius": 0.005, "scale": 0.001)")));
  EXPECT_TRUE(runner.plan(scene(rows, R"(, "radius": 0.005, "scale": 1)")));
  EXPECT_TRUE(runner.plan(scene("1 1 1\n1 1 2\n1 2 1\n2 1 1\n900 900 900\n", R"(, "radius": 0.005)")))
      << "one stray point";
}

TEST_F(CloudScenes, KeepWhatIsBeyondThePaddingThoughItIsInsideTheMargin) {
  const std::string rows = "0.1 0 0.02\n";  // Its ball is about 30 mm from the shoulder.
  const std::string margin = R"("margin": 0.04,)";
  EXPECT_THAT(runner.plan(scene(rows, R"(, "radius": 0.005, "remove_robot": true)", margin)).message,
              mentions("from 'seen'", "margin is 40 mm"));
  EXPECT_TRUE(runner.plan(scene(rows, R"(, "radius": 0.005, "remove_robot": 0.05)", margin)));
}

TEST_F(CloudScenes, TakeTheLoadOutToo) {
  const std::string load = R"("attached": [
    {"name": "held", "link": "shoulder", "sphere": {"radius": 0.1}, "pose": {"xyz": [0.5, 0, 0]}}],)";
  EXPECT_THAT(runner.plan(scene("0.5 0 0\n", R"(, "radius": 0.005)", load)).message, mentions("'held'"));
  EXPECT_TRUE(runner.plan(scene("0.5 0 0\n", R"(, "radius": 0.005, "remove_robot": 0)", load)));
}

TEST_F(CloudScenes, LayFaultsToTheirKey) {
  const auto fault = [&](const std::string& keys, const std::string& more = "") {
    return input_error_of([&] { return scene("1 1 1\n", keys, more); });
  };
  EXPECT_THAT(fault(""), mentions("obstacles[0].points", "need a 'radius'"));
  EXPECT_THAT(fault(R"(, "radius": 0)"), mentions("obstacles[0].points", "above 0"));
  EXPECT_THAT(fault(R"(, "radius": 1, "scale": 0)"), mentions("points.scale"));
  EXPECT_THAT(fault(R"(, "radius": 1, "remove_robot": "yes")"), mentions("points.remove_robot", "padding"));
  EXPECT_THAT(fault(R"(, "radius": 1, "remove_robot": -1)"), mentions("points.remove_robot"));
  EXPECT_THAT(fault(R"(, "radius": 1)", R"("attached": [{"name": "a", "link": "tool", "points": {}}],)"),
              mentions("attached[0].points", "only an obstacle"));
}
}  // namespace
}  // namespace clearway::test
