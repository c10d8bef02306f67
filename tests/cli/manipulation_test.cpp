// Tasks, moving starts, torques and retiming, from the command line.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/cli/program.hpp"

namespace clearway::test {
namespace {
using testing::HasSubstr;

std::string example(const std::string& name) { return source_dir() / "scenes/examples" / name; }

TEST(CliTask, WritesSegmentsThatCheckAccepts) {
  const TempDir folder;
  const std::string scene = example("pick-and-place.json");
  const Ended planned = run({"plan", scene, "--timeout", "120"});
  ASSERT_EQ(planned.status, 0) << planned.err;
  Json result = planned.json();
  EXPECT_FALSE(result.contains("points"));
  const Json& segments = result.at("segments");
  ASSERT_EQ(segments.size(), 7U);
  EXPECT_EQ(segments[0].at("moves").at(1).at("time"), segments[0].at("points").back().at("time_from_start"));
  EXPECT_EQ(segments[1], Json::parse(R"({"step": 2, "set": {"grip": 0.015}, "from": {"grip": 0}, "duration": 0.282})"));
  EXPECT_EQ(segments[2].at("attach").at("object"), "carton");
  EXPECT_NEAR(segments[4].at("pose").at("xyz").at(1), -0.35, 1e-5);
  EXPECT_EQ(run({"check", scene, folder.write("task.json", planned.out)}).status, 0);
  EXPECT_EQ(run({"check", example("shelf.json"), folder.path() / "task.json"}).status, 2);

  result["segments"].erase(6);
  const Ended refuted = run({"check", scene, folder.write("short.json", result.dump())});
  EXPECT_EQ(refuted.status, 1);
  EXPECT_THAT(refuted.err, HasSubstr("step 9"));
}

TEST(CliTask, NamesTheStepThatFailsAndLeavesWhatItSetsOutOfTheDefaultGroup) {
  const TempDir folder;
  Json scene = Json::parse(contents(example("shelf.json")));
  scene["robot"] = {{"model", example("wren/wren.urdf")}, {"srdf", example("wren/wren.srdf")}};
  scene.erase("group");
  scene.erase("goal");
  scene["task"] = Json::parse(R"([{"set": {"grip": 0.02}}, {"move": {"joints": {"elbow": 9}}}])");
  const Ended ended = run({"plan", folder.write("scene.json", scene.dump())});
  EXPECT_EQ(ended.status, 1);
  EXPECT_EQ(ended.json().at("step"), 1);
  EXPECT_EQ(ended.json().at("status"), "goal_out_of_limits");
  EXPECT_EQ(ended.json().at("joint_names").size(), 6U);
}

TEST(CliPlan, BeginsAtTheStartVelocity) {
  const TempDir folder;
  Json scene = case_scene("thin-plate");
  scene["start_velocity"] = {{"slide_y", 0.3}};
  const std::string file = folder.write("scene.json", scene.dump());
  const Ended planned = run({"plan", file});
  ASSERT_EQ(planned.status, 0) << planned.err;
  EXPECT_EQ(planned.json().at("points").at(0).at("velocities"), Json::parse("[0, 0.3]"));
  EXPECT_EQ(run({"check", file, folder.write("move.json", planned.out)}).status, 0);
  EXPECT_EQ(run({"check", case_file("thin-plate.json"), folder.path() / "move.json"}).json().at("status"),
            "wrong_start");
}

TEST(CliCheck, ReportsTheWorstTorquesForAMassError) {
  const TempDir folder;
  const std::string scene = example("level-carry.json");
  const std::string move = folder.write("move.json", run({"plan", scene, "--timeout", "120"}).out);
  const auto shoulder = [&](const char* error) {
    return run({"check", scene, move, "--mass-error", error}).json().at("worst_torques").at(1);
  };
  EXPECT_EQ(shoulder("0").at("joint"), "shoulder_lift");
  EXPECT_LE(shoulder("0").at("torque"), shoulder("0").at("limit"));
  EXPECT_GT(shoulder("0.1").at("torque"), shoulder("0").at("torque"));
  EXPECT_THAT(run({"check", scene, move, "--mass-error", "10"}).err, HasSubstr("0.1 means 10%"));
}

TEST(CliRetime, TimesAPathWhoseJointsAreInAnyOrder) {
  const TempDir folder;
  const std::string scene = case_file("thin-plate.json");
  const Json path = run({"bench", folder.write("one.jsonl", case_scene("thin-plate").dump()), "--path-only"}).json();
  Json swapped{{"joint_names", {path["joint_names"][1], path["joint_names"][0]}}};
  for (const Json& q : path.at("path")) swapped["path"].push_back({q[1], q[0]});
  const Ended timed = run({"retime", scene, folder.write("path.json", swapped.dump())});
  ASSERT_EQ(timed.status, 0) << timed.err;
  const std::string move = folder.write("move.json", timed.out);
  EXPECT_EQ(run({"check", scene, move}).status, 0);
  EXPECT_EQ(run({"retime", scene, move, "--tolerance", "0.1"}).status, 0);

  swapped["path"] = {swapped["path"].front(), swapped["path"].back()};
  const Ended refused = run({"retime", scene, folder.write("straight.json", swapped.dump())});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr("waypoint 0"));
}
}  // namespace
}  // namespace clearway::test
