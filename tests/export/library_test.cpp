// What the command line cannot reach. Independent readers judge the files themselves, in test_*.py.
#include <algorithm>
#include <limits>

#include "clearway/export/export.hpp"
#include "clearway/export/view.hpp"
#include "tests/support/data.hpp"
#include "tests/support/input_error.hpp"

namespace clearway {
namespace {
using test::input_error_of;
using test::mentions;

Trajectory step(const std::string& joint, double from, double to) {
  const Config zero = Config::Zero(1);
  return {{joint}, {{0, Config::Constant(1, from), zero, zero}, {0.5, Config::Constant(1, to), zero, zero}}};
}

TEST(Export, PutsMotionsOfDifferentJointsOnOneClock) {
  const std::vector<Segment> task{Motion{step("left", 1, 2)}, Event{1, AttachStep{"cup", "hand"}},
                                  Event{2, SetStep{{{"finger", 0.25}}}}, Motion{step("right", 3, 4)},
                                  Event{4, DetachStep{"cup"}}};
  EXPECT_EQ(export_motion(task, ExportFormat::kCsv).bytes,
            "time,left,left.velocity,left.acceleration,right,right.velocity,right.acceleration,event\n"
            "0.0,1.0,0.0,0.0,3.0,0.0,0.0,\n"
            "0.5,2.0,0.0,0.0,3.0,0.0,0.0,\"attach cup to hand; set finger = 0.25\"\n"
            "1.0,2.0,0.0,0.0,4.0,0.0,0.0,detach cup\n");
}

Event closing(double from, double to, double duration) {
  return {.action = SetStep{{{"finger", to}}}, .duration = duration, .from = {{"finger", from}}};
}

TEST(Timeline, HasTheGripperAndTheWaitsOnOneClock) {
  Event stopped = closing(1, 0, 2);
  stopped.reached = {{"finger", 0.5}};
  const Trajectory whole = timeline({stopped, Event{.action = AttachStep{"cup", "hand"}}, Motion{step("arm", 1, 2)},
                                     Event{.action = WaitStep{3}, .duration = 3}, closing(0.5, 0.5, 0),
                                     closing(0.5, 1, 1), Event{.action = RemoveStep{"cup"}}});
  EXPECT_EQ(whole.joint_names(), (std::vector<std::string>{"arm", "finger"}));
  EXPECT_EQ(whole.duration(), 6.5);
  const auto rise = [](double u) {
    u = std::clamp(u, 0.0, 1.0);
    return u * u * u * (10 - 15 * u + 6 * u * u);
  };
  for (int tick = 0; tick <= 65; ++tick) {
    const double time = tick / 10.0;
    const Config q = whole.sample(time).positions;
    EXPECT_NEAR(q[0], 1 + rise((time - 2) / 0.5), 1e-12) << time;
    EXPECT_NEAR(q[1], 1 - 0.5 * rise(time / 2) + 0.5 * rise(time - 5.5), 1e-12) << time;
  }
}

TEST(Timeline, MovesOnlyTheDriverIfASetNamesItsMimicToo) {
  Event both = closing(0, 1, 2);
  std::get<SetStep>(both.action).values["a_mirror"] = -1;
  const Trajectory whole = timeline({both});
  EXPECT_EQ(whole.joint_names(), std::vector<std::string>{"finger"});
  EXPECT_NEAR(whole.sample(1).positions[0], 0.5, 1e-12);
}

TEST(Timeline, RefusesAJump) {
  const auto error_of = [](const std::vector<Segment>& task) { return input_error_of([&] { return timeline(task); }); };
  const Motion first{step("arm", 1, 2)};
  EXPECT_THAT(error_of({first, Event{1, SetStep{{{"finger", 0.25}}}}}), mentions("'finger'", "plan the task again"));
  EXPECT_THAT(error_of({closing(0, 1, 0)}), mentions("'finger'", "plan the task again"));
  EXPECT_THAT(error_of({first, closing(0, 1, 1), first}), mentions("'arm'", "jump"));
  std::vector<TrajectoryPoint> points = first.trajectory.points();
  points.back().velocities[0] = 1;
  EXPECT_THAT(error_of({Motion{{{"arm"}, points}}, closing(0, 1, 1)}), mentions("'arm'", "not at rest"));
  EXPECT_THAT(error_of({closing(0, 1, -1)}), mentions("duration is -1"));
  EXPECT_THAT(error_of({}), mentions("no segments"));
}

TEST(Export, TakesATaskThatHasOnlyEvents) {
  const std::vector<Segment> task{Event{0, DetachStep{"cup"}}};
  EXPECT_EQ(export_motion(task, ExportFormat::kCsv, {.rate = 10}).bytes, "time,event\n0.0,detach cup\n");
  EXPECT_THAT(input_error_of([&] { return export_motion(task, ExportFormat::kRos2); }), mentions("no motion"));
}

TEST(Export, RefusesWhatItCannotWrite) {
  EXPECT_THAT(input_error_of([] { return export_motion(std::vector<Segment>(), ExportFormat::kCsv); }),
              mentions("no segments"));
  const ExportOptions options{.rate = std::numeric_limits<double>::quiet_NaN()};
  EXPECT_THAT(input_error_of([&] { return export_motion(step("a", 0, 1), ExportFormat::kCsv, options); }),
              mentions("rate", "must be from"));
}

TEST(View, GivesAPageAndTheVerdictOfThePlan) {
  Scene scene = read_scene(test::source_dir() / "scenes/examples/pillar.json");
  const ViewResult proved = view(scene);
  EXPECT_TRUE(proved) << proved.message;
  EXPECT_THAT(proved.html, mentions("<!doctype html>", "three.js authors", "\"pillar\""));

  scene.obstacles.push_back({"fog", Sphere{5}});
  const ViewResult failed = view(scene);
  EXPECT_EQ(failed.status, Status::kStartInCollision);
  EXPECT_THAT(failed.message, mentions("'fog'"));
  EXPECT_THAT(failed.html, mentions("\"second\": \"fog\""));
}
}  // namespace
}  // namespace clearway
