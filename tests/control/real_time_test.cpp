// A tick allocates nothing, frees nothing and takes no lock. The linker sends those calls through here.
#include <pthread.h>

#include <cstdlib>

#include "benchmarks/programs/hostile_targets.hpp"
#include "clearway/parsing/load_mesh.hpp"
#include "tests/control/streams.hpp"

namespace {
thread_local long calls = 0;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define CLEARWAY_COUNTED(Result, symbol, parameters, arguments) \
  extern "C" Result __real_##symbol parameters;                 \
  extern "C" Result __wrap_##symbol parameters {                \
    ++calls;                                                    \
    return __real_##symbol arguments;                           \
  }
// NOLINTEND(bugprone-macro-parentheses)
CLEARWAY_COUNTED(void*, malloc, (std::size_t size), (size))
CLEARWAY_COUNTED(void*, calloc, (std::size_t count, std::size_t size), (count, size))
CLEARWAY_COUNTED(int, pthread_mutex_lock, (pthread_mutex_t * mutex), (mutex))
// The forms of operator new and operator delete.
CLEARWAY_COUNTED(void*, _Znwm, (std::size_t size), (size))
CLEARWAY_COUNTED(void*, _Znam, (std::size_t size), (size))
CLEARWAY_COUNTED(void*, _ZnwmSt11align_val_t, (std::size_t size, std::size_t alignment), (size, alignment))
CLEARWAY_COUNTED(void, _ZdlPv, (void* memory), (memory))
CLEARWAY_COUNTED(void, _ZdlPvm, (void* memory, std::size_t size), (memory, size))

namespace clearway::test {
namespace {
TEST(ServoRealTime, ATickAllocatesNothingAndTakesNoLock) {
  World world = table_and_pillar();
  world.add({"bin", load_mesh(source_dir() / "scenes/examples/bin.stl"), make_pose({0.1, -0.5, 0})});
  std::vector<Eigen::Vector3d> points;
  points.reserve(900);
  for (int i = 0; i < 900; ++i) points.emplace_back(-0.4, 0.02 * (i % 30) - 0.3, 0.2 + i / 1500.0);
  world.add({"cloud", PointCloud(points, 0.01)});
  world.add({.name = "bird", .shape = Sphere{0.05}, .motion = {{0, make_pose({-1, 1, 1})}, {1, make_pose({1, 1, 1})}}});
  World laden = world;
  laden.attach({"load", Sphere{0.01}, "tool", make_pose({0, 0, 0.05}), {"left_finger", "right_finger"}, 0.1});
  World buried = world;
  buried.add({"fog", Sphere{2}});
  const ServoOptions constrained{
      .rate = 100, .constraints = {{"tool", {0, 0, 1}, {0, 0, -1}, 1}}, .speed_limits = {{"tool", 1}}};
  for (const bool plain : {true, false}) {
    Servo servo(wren().model(), plain ? world : laden, left_of_pillar(),
                plain ? ServoOptions{.rate = 200} : constrained);
    benchmark::HostileTargets targets(wren().group(), world, "tool", 1 / servo.period(), 4);
    std::set<ServoStatus> seen;
    for (int tick = 1; tick < (plain ? 4000 : 1000); ++tick) {
      if (tick % 490 == 0 || tick % 500 == 0) {
        const long before = calls;
        servo.set_world(tick % 490 == 0 ? buried : plain ? world : laden);
        ASSERT_GT(calls, before) << "nothing is being counted";
      }
      const ServoTarget& target = targets.next(servo.last().point.positions);
      const long before = calls;
      const ServoStep& step = servo.step(target);
      ASSERT_EQ(calls, before) << "in tick " << tick << ", " << to_string(step.status);
      seen.insert(step.status);
    }
    EXPECT_GE(seen.size(), 4);
  }
}

/// Returns the statuses that the ticks had.
std::set<ServoStatus> expect_no_calls(Servo& servo, const ServoTarget& target, int ticks) {
  std::set<ServoStatus> seen;
  for (int tick = 0; tick < ticks; ++tick) {
    const long before = calls;
    const ServoStatus status = servo.step(target).status;
    EXPECT_EQ(calls, before) << "in tick " << tick << ", " << to_string(status);
    seen.insert(status);
  }
  return seen;
}

TEST(ServoRealTime, NorDoesOneThatFindsTheArmInsideAMesh) {
  Servo servo(fast_puck().model(), {}, values({0, 0}));
  servo.set_world(vault());
  EXPECT_THAT(expect_no_calls(servo, JointTarget{values({0.5, 0})}, 3), testing::ElementsAre(ServoStatus::kUnsafe));
  EXPECT_EQ(servo.last().names[1], "vault");
}

TEST(ServoRealTime, NorDoesOneAmongThousandsOfClosePairs) {
  World world;
  for (int i = 0; i < 5000; ++i) world.add({"grit", Sphere{0.001}, make_pose({1e-6 * i, 0, -0.054})});
  Servo servo(fast_puck().model(), world, values({0, 0}));
  expect_no_calls(servo, JointTarget{values({0, 0.01})}, 5);
  EXPECT_FALSE(servo.last().at_rest);
}

TEST(ServoRealTime, NorDoesOneThatDodgesOrLeavesAMarginUnderConstraints) {
  const Planner weak(JointGroup(wren().group().robot(), "arm",
                                {.acceleration = 10.0, .jerk = 300.0, .torque = JointValues{{"shoulder_pan", 5}}}));
  const PoseTarget here{"tool", link_pose(weak.group(), "tool", left_of_pillar())};
  const Eigen::Vector3d p_WT = here.X_WL.translation();
  const std::vector<Keyframe> fall{{0, make_pose(p_WT + Eigen::Vector3d(1, -1, 0))}, {2, make_pose(p_WT)}};
  World thrown = table_and_pillar();
  thrown.add({.name = "bin", .shape = load_mesh(source_dir() / "scenes/examples/bin.stl"), .motion = fall});
  World wide = table_and_pillar();
  wide.set_margin("palm", "pillar", 0.5);
  for (const World* world : {&thrown, &wide}) {
    Servo servo(weak.model(), {}, left_of_pillar(), {.rate = 100, .constraints = {{"tool", {0, 0, 1}, {0, 0, -1}, 1}}});
    servo.set_world(*world);
    expect_no_calls(servo, world == &thrown ? ServoTarget(here) : TwistTarget{"tool", {0, -0.2, 0}}, 60);
    EXPECT_GT((servo.last().point.positions - left_of_pillar()).norm(), 0.05);
  }
}
}  // namespace
}  // namespace clearway::test
