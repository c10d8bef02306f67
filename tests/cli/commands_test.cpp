#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/stat.h>

#include <cmath>

#include "tests/cli/program.hpp"

namespace clearway::test {
namespace {
namespace fs = std::filesystem;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

std::vector<Json> json_lines(const std::string& text) {
  std::vector<Json> all;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) all.push_back(Json::parse(line));
  return all;
}

class Cli : public testing::Test {
 protected:
  [[nodiscard]] std::string path(const std::string& name) const { return folder_.path() / name; }
  [[nodiscard]] std::string write(const std::string& name, const std::string& text) const {
    return folder_.write(name, text);
  }
  [[nodiscard]] auto file_count() const { return std::distance(fs::directory_iterator(folder_.path()), {}); }

  /// Checks a move of the gantry from rest to rest, by 1.6 m in `seconds`. It is one quintic, which peaks at
  /// 3 / seconds in velocity, 9.24 / seconds^2 in acceleration and 96 / seconds^3 in jerk.
  [[nodiscard]] Ended check_move(const Json& scene, double seconds, double end_velocity = 0) const {
    const auto point = [](double time, double x, double v) {
      return Json{{"time_from_start", time}, {"positions", {0, x}}, {"velocities", {0, v}}, {"accelerations", {0, 0}}};
    };
    const Json move{{"joint_names", {"slide_y", "slide_x"}},
                    {"points", {point(0, -0.8, 0), point(seconds, 0.8, end_velocity)}}};
    return run({"check", write("scene.json", scene.dump()), write("move.json", move.dump())});
  }

  /// Twelve problems in two scenarios. Each lacks a jerk limit, and the sixth starts outside its limits.
  [[nodiscard]] std::string problems() const {
    std::string text;
    for (int i = 0; i < 12; ++i) {
      Json scene = case_scene(i == 5 ? "start-far-outside" : i % 2 == 0 ? "thin-plate" : "carried-part");
      scene["name"] = (i < 6 ? "set/first/" : "second/") + std::to_string(i);
      scene["planner"]["seed"] = i;
      scene["limits"].erase("jerk");
      text += scene.dump() + "\r\n";
    }
    return text;
  }

  const std::string solvable_ = case_file("thin-plate.json");

 private:
  TempDir folder_;
};

TEST_F(Cli, HelpShowsExamples) {
  EXPECT_THAT(run({"--version"}).out, ContainsRegex("^clearway [0-9]+\\.[0-9]+\\.[0-9]+\n$"));
  for (const std::string command : {"plan", "check", "bench", "fk", "ik"}) {
    EXPECT_THAT(run({"--help"}).out, HasSubstr("  " + command + " "));
    const Ended help = run({command, "--help"});
    EXPECT_EQ(help.status, 0);
    EXPECT_THAT(help.out, HasSubstr("Examples:\n  clearway " + command + " "));
  }
}

TEST_F(Cli, BadUsageExitsWithTwoAndSaysWhy) {
  const std::string model = case_file("gantry.urdf");
  const std::vector<std::pair<Words, std::string>> rows{
      {{}, "Usage"},
      {{"plna"}, "did you mean 'plan'?"},
      {{"plan"}, "SCENE"},
      {{"plan", path("absent.json")}, "absent.json"},
      {{"plan", solvable_, "--fast"}, "--fast"},
      {{"plan", solvable_, "--seed", "-1"}, "--seed"},
      {{"plan", solvable_, "--timeout", "nan"}, "--timeout"},
      {{"plan", solvable_, "--timeout", "0"}, "--timeout"},
      {{"plan", solvable_, "--refine", "-1"}, "--refine"},
      {{"plan", solvable_, "--planner", "RRTConnect"}, "ompl:RRTConnect"},
      {{"plan", solvable_, "-o", path("no/folder.json")}, "cannot write"},
      {{"plan", solvable_, "-o", path("")}, "cannot write"},
      {{"plan", write("s.json", "{}"), "-o", path("s.json")}, "also an input"},
      {{"check", solvable_}, "TRAJECTORY"},
      {{"check", solvable_, solvable_}, "has no 'points'"},
      {{"bench", write("empty.jsonl", "\n")}, "holds no problems"},
      {{"bench", write("one.json", case_scene("margin").dump(2))}, "one scene on each line"},
      {{"bench", solvable_, "--threads", "0"}, "--threads"},
      {{"ik", solvable_}, "needs a pose goal"},
      {{"fk", model, "--joints", "slide_x"}, "NAME=VALUE"},
      {{"fk", model, "--joints", "slide_x=1m"}, "'1m'"},
      {{"fk", model, "--joints", "slide_x=0,slide_x=1"}, "twice"},
      {{"fk", model, "--joints", "slide_xx=0"}, "did you mean 'slide_x'?"}};
  for (const auto& [words, cause] : rows) {
    const Ended ended = run(words);
    EXPECT_EQ(ended.status, 2) << cause;
    EXPECT_EQ(ended.out, "");
    EXPECT_THAT(ended.err, HasSubstr(cause));
  }
}

TEST_F(Cli, TheSeedDecidesThePoints) {
  Json seeded = case_scene("thin-plate");
  seeded["planner"]["seed"] = 10;
  const std::string scene = write("seeded.json", seeded.dump());
  const Json points = run({"plan", scene}).json().at("points");
  EXPECT_EQ(run({"plan", solvable_, "--seed", "010"}).json().at("points"), points);
  EXPECT_NE(run({"plan", scene, "--seed", "11"}).json().at("points"), points);
}

TEST_F(Cli, OutputFollowsLinksAndKeepsTheMode) {
  const std::string file = write("real.json", "old");
  fs::permissions(file, fs::perms{0640});
  fs::create_symlink("real.json", path("link.json"));
  const Ended ended = run({"plan", solvable_, "-o", path("link.json")});
  EXPECT_EQ(ended.status, 0) << ended.err;
  EXPECT_EQ(ended.out, "");
  EXPECT_TRUE(fs::is_symlink(path("link.json")));
  EXPECT_EQ(Json::parse(contents(file))["status"], "success");
  EXPECT_EQ(fs::status(file).permissions(), fs::perms{0640});
  EXPECT_EQ(file_count(), 2);

  fs::create_symlink("new.json", path("dangling.json"));
  EXPECT_EQ(run({"plan", solvable_, "-o", path("dangling.json")}).status, 0);
  EXPECT_THAT(contents(path("new.json")), HasSubstr("success"));
}

TEST_F(Cli, OutputGoesStraightIntoAPipeOrStandardOutput) {
  ASSERT_EQ(mkfifo(path("pipe").c_str(), 0600), 0);
  const int reader = open(path("pipe").c_str(), O_RDONLY | O_NONBLOCK);
  EXPECT_EQ(run({"fk", case_file("gantry.urdf"), "-o", path("pipe")}).status, 0);
  std::array<char, 4096> text{};
  EXPECT_GT(read(reader, text.data(), text.size() - 1), 0);
  close(reader);
  EXPECT_THAT(text.data(), HasSubstr("bridge"));
  EXPECT_TRUE(fs::is_fifo(path("pipe")));

  const std::string log = write("log", "before\n");
  EXPECT_EQ(run({"fk", case_file("gantry.urdf"), "-o", "/dev/stdout"}, {.out = log}).status, 0);
  EXPECT_THAT(contents(log), AllOf(HasSubstr("before\n"), HasSubstr("bridge")));
}

TEST_F(Cli, AFailedPlanOrWriteLeavesTheFile) {
  const std::string file = write("out.json", "old");
  const Ended failed = run({"plan", case_file("inside-solid.json"), "-o", file});
  EXPECT_EQ(failed.status, 1);
  EXPECT_EQ(failed.json()["status"], "goal_in_collision");
  EXPECT_THAT(failed.err, HasSubstr(failed.json()["message"].get<std::string>()));
  const Ended full = run({"plan", solvable_, "-o", file}, {.largest_file = 400});
  EXPECT_EQ(full.status, 2);
  EXPECT_THAT(full.err, HasSubstr("cannot write " + file));
  EXPECT_EQ(contents(file), "old");
  EXPECT_EQ(file_count(), 1);
  const Ended cut = run({"plan", solvable_}, {.largest_file = 400});
  EXPECT_EQ(cut.status, 2);
  EXPECT_THAT(cut.err, HasSubstr("cannot write standard output"));
}

TEST_F(Cli, AnInterruptCancelsAndLeavesTheFile) {
  const std::string file = write("out", "old");
  const std::string scene = write("sealed.jsonl", case_scene("sealed-wall").dump());
  for (const char* command : {"plan", "bench"}) {
    const Program program({command, scene, "--timeout", "1000", "-o", file});
    program.interrupt();
    const Ended ended = program.wait();
    EXPECT_EQ(ended.status, 1);
    EXPECT_THAT(ended.err, HasSubstr("cancelled"));
    EXPECT_EQ(contents(file), "old");
    EXPECT_EQ(file_count(), 2);
  }
}

TEST_F(Cli, CheckReportsTheLeastClearance) {
  Json scene = case_scene("margin");
  scene.erase("margin");
  const Ended ended = check_move(scene, 4);
  ASSERT_EQ(ended.status, 0) << ended.err;
  const Json least = ended.json()["clearance"];
  EXPECT_NEAR(least["distance"].get<double>(), 0.003, 1.1e-4);
  EXPECT_EQ(least["between"], Json({"tool", "post"}));
  EXPECT_NEAR(least["time"].get<double>(), 2, 0.04);
}

TEST_F(Cli, CheckCatchesAPlantedCollision) {
  const Ended ended = check_move(case_scene("thin-plate"), 4);
  EXPECT_EQ(ended.status, 1);
  EXPECT_EQ(ended.json()["status"], "collision");
  EXPECT_NEAR(ended.json()["time"].get<double>(), 2 + 0.0112 / 0.75, 1e-4);  // 11.2 mm past halfway, at 0.75 m/s.
  EXPECT_THAT(ended.err, AllOf(HasSubstr("tool"), HasSubstr("plate")));
  EXPECT_EQ(check_move(case_scene("margin"), 4).json()["status"], "collision");
}

TEST_F(Cli, CheckCatchesAPlantedBreachOfEachLimit) {
  Json open = case_scene("thin-plate");
  open.erase("obstacles");
  const std::map<std::string, double> peaks{{"velocity", 1.5}, {"acceleration", 4 / std::sqrt(3)}, {"jerk", 12}};
  for (const auto& [kind, peak] : peaks) {
    Json scene = open;
    scene["limits"][kind] = peak * 1.001;
    EXPECT_EQ(check_move(scene, 2).status, 0) << kind;
    scene["limits"][kind] = peak * 0.999;
    const Ended ended = check_move(scene, 2);
    EXPECT_EQ(ended.status, 1);
    EXPECT_EQ(ended.json()["status"], "limit_breach");
    EXPECT_THAT(ended.err, AllOf(HasSubstr(kind), HasSubstr("slide_x")));
  }
  // To arrive moving backwards, it overshoots the end of the rail between the two points.
  const Ended overshoot = check_move(open, 10, -0.5);
  EXPECT_EQ(overshoot.json()["status"], "limit_breach");
  EXPECT_THAT(overshoot.err, HasSubstr("slide_x"));
}

TEST_F(Cli, CheckHoldsATrajectoryToTheScenesStartAndGoal) {
  Json scene = case_scene("already-there");
  EXPECT_EQ(check_move(scene, 4).json()["status"], "wrong_end");
  scene["goal"]["joints"]["slide_x"] = 0.8;
  EXPECT_EQ(check_move(scene, 4, 0.1).json()["status"], "wrong_end");
  scene["start"]["slide_y"] = 0.1;
  EXPECT_EQ(check_move(scene, 4).json()["status"], "wrong_start");
  EXPECT_EQ(run({"check", path("scene.json"), path("move.json"), "-o", write("report", "passed")}).status, 1);
  EXPECT_THAT(contents(path("report")), HasSubstr("wrong_start"));
}

TEST_F(Cli, BenchGivesTheSameResultsInOrderOnAnyThreads) {
  const std::string input = write("p.jsonl", problems());
  const Ended one = run({"bench", input, "-o", path("one.jsonl")});
  const Ended four = run({"bench", input, "--threads", "4"});
  ASSERT_EQ(one.status, 0) << one.err;
  std::vector<Json> a = json_lines(contents(path("one.jsonl")));
  std::vector<Json> b = json_lines(four.out);
  ASSERT_EQ(a.size(), 12);
  ASSERT_EQ(b.size(), 12);
  std::vector<double> times;
  for (std::size_t i = 0; i < a.size(); ++i) {
    EXPECT_THAT(a[i]["name"].get<std::string>(), testing::EndsWith("/" + std::to_string(i)));
    EXPECT_EQ(a[i]["stats"]["load_us"] > 0, i == 0);
    if (i != 5) times.push_back(a[i]["stats"]["path_us"]);
    a[i].erase("stats");
    b[i].erase("stats");
    EXPECT_TRUE(a[i] == b[i]) << i;
  }
  for (const std::string& table : {one.out, four.err}) {
    EXPECT_THAT(table, AllOf(ContainsRegex("\nset/first +5/6 .* 1\n"), ContainsRegex("\nsecond +6/6 "),
                             HasSubstr("start_out_of_limits")));
  }
  std::sort(times.begin(), times.end());
  std::array<double, 3> figures{};
  std::istringstream(one.out.substr(one.out.find("11/12") + 5)) >> figures[0] >> figures[1] >> figures[2];
  EXPECT_NEAR(figures[0], times[5], 0.06);
  EXPECT_NEAR(figures[1], std::accumulate(times.begin(), times.end(), 0.0) / 11, 0.06);
  EXPECT_NEAR(figures[2], (times[9] + times[10]) / 2, 0.06);
  const std::string warning = a[0].at("warnings").at(0);
  EXPECT_THAT(one.err, AllOf(HasSubstr("jerk"), HasSubstr(warning), Not(HasSubstr("\r"))));
  EXPECT_EQ(one.err.find(warning), one.err.rfind(warning));
}

TEST_F(Cli, BenchReportsBadLinesAndKeepsTheRest) {
  const std::string input = write("p.jsonl", "{oops\n\n" + problems() + R"({"name": "last", "robbot": 1})");
  const Ended ended = run({"bench", input, "--path-only", "-o", path("r.jsonl")});
  EXPECT_EQ(ended.status, 2);
  EXPECT_THAT(ended.err, AllOf(HasSubstr("p.jsonl:1: not valid JSON"), HasSubstr("p.jsonl:15: unknown key 'robbot'")));
  const std::vector<Json> results = json_lines(contents(path("r.jsonl")));
  ASSERT_EQ(results.size(), 14);
  EXPECT_EQ(results[0]["status"], "invalid_input");
  EXPECT_EQ(results[13]["name"], "last");
  EXPECT_EQ(results[1].at("path").back(), Json({0.8, 0}));
  EXPECT_FALSE(results[1].contains("points"));
}

TEST_F(Cli, BenchReadsAWindowsFileWithComments) {
  std::string bytes = "\xEF\xBB\xBF";
  for (const char letter : "// One\n/* two\nthree */\n" + problems() + "  // More\n{oops\n// The end") {
    if (letter != '\r') bytes += letter == '\n' ? "\r\n" : std::string{letter};
  }
  const Ended ended = run({"bench", write("p.jsonl", bytes), "--path-only"});
  EXPECT_THAT(ended.err, AllOf(HasSubstr("p.jsonl:17: not valid JSON"), HasSubstr("bad input in 1 of 13")));
  EXPECT_EQ(json_lines(ended.out).at(0).at("path").back(), Json({0.8, 0}));
  EXPECT_THAT(run({"bench", write("list.jsonl", "[\n" + problems() + "]")}).err, HasSubstr("a JSON list"));
}

TEST_F(Cli, BenchDrawsProgressOnATerminal) {
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK);
  if (terminal < 0 || grantpt(terminal) != 0 || unlockpt(terminal) != 0) GTEST_SKIP() << "no pseudo-terminal";
  const Ended ended = run({"bench", write("p.jsonl", problems()), "-o", path("r.jsonl")}, {.err = ptsname(terminal)});
  std::string shown;
  for (char letter = 0; read(terminal, &letter, 1) == 1;) shown += letter;
  close(terminal);
  EXPECT_EQ(ended.status, 0);
  EXPECT_THAT(shown, HasSubstr("####] 12/12, 1 not solved"));
}

TEST_F(Cli, FkFollowsMimicsAndNeedsNoMeshes) {
  const std::string model = write("arm.urdf", R"(<robot name="arm"><link name="base"/><link name="fore"/>
      <link name="upper"><collision><geometry><mesh filename="absent.stl"/></geometry></collision></link><link name="tip"/>
      <joint name="a" type="continuous"><parent link="base"/><child link="upper"/><axis xyz="0 0 1"/></joint>
      <joint name="b" type="continuous"><parent link="upper"/><child link="fore"/><origin xyz="1 0 0"/>
        <axis xyz="0 0 1"/><mimic joint="a" multiplier="2"/></joint>
      <joint name="c" type="prismatic"><parent link="fore"/><child link="tip"/>
        <limit lower="0.25" upper="1" velocity="1" effort="1"/></joint></robot>)");
  const Ended ended = run({"fk", "--joints", "a=0.3", model, "--json"});
  ASSERT_EQ(ended.status, 0) << ended.err;
  EXPECT_EQ(ended.json()["poses"].size(), 4);
  const std::vector<double> tip{std::cos(0.3) + 0.25 * std::cos(0.9),
                                std::sin(0.3) + 0.25 * std::sin(0.9),
                                0,
                                0,
                                0,
                                std::sin(0.45),
                                std::cos(0.45)};
  EXPECT_THAT(ended.json()["poses"]["tip"].get<std::vector<double>>(),
              testing::Pointwise(testing::DoubleNear(1e-14), tip));
  const Ended table = run({"fk", model, "--joints", "a=0,c=2"});
  EXPECT_THAT(table.out, ContainsRegex("\ntip +3.000000( +0.000000){5} +1.000000\n"));
  EXPECT_THAT(table.err, HasSubstr("'c' is at 2, outside its limits"));
}

TEST_F(Cli, IkPutsTheNearestSolutionFirst) {
  const Ended ended = run({"ik", case_file("nearest-equivalent.json")});
  ASSERT_EQ(ended.status, 0) << ended.err;
  EXPECT_EQ(ended.json()["joint_names"], Json({"turn", "lift"}));
  EXPECT_NEAR(ended.json()["solutions"][0][0].get<double>(), 2 * M_PI - 0.5, 1e-4);
  const Ended far = run({"ik", case_file("out-of-reach.json")});
  EXPECT_EQ(far.status, 1);
  EXPECT_EQ(far.json()["status"], "goal_unreachable");
}
}  // namespace
}  // namespace clearway::test
