// What the command line cannot reach. Independent readers judge the files themselves, in test_*.py.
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
