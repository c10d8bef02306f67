#include <gmock/gmock.h>

#include <cstdlib>

#include "clearway/trajectory/trajectory.hpp"

// Eigen calls malloc itself, so to count `new` would miss it. The linker sends this program's calls here instead.
namespace {
thread_local std::size_t allocations = 0;
}
extern "C" {
void* __real_malloc(std::size_t size);
void* __real_calloc(std::size_t count, std::size_t size);
void* __real_realloc(void* memory, std::size_t size);
void* __real__Znwm(std::size_t size);  // operator new
void* __wrap_malloc(std::size_t size) { return ++allocations, __real_malloc(size); }
void* __wrap_calloc(std::size_t count, std::size_t size) { return ++allocations, __real_calloc(count, size); }
void* __wrap_realloc(void* memory, std::size_t size) { return ++allocations, __real_realloc(memory, size); }
void* __wrap__Znwm(std::size_t size) { return ++allocations, __real__Znwm(size); }
}

namespace clearway {
namespace {
TEST(Sampling, IntoAStateOfTheRightSizeAllocatesNothing) {
  std::vector<TrajectoryPoint> points;
  points.reserve(9);
  for (int i = 0; i < 9; ++i) {
    points.push_back({0.25 * i, Config::Constant(3, i * i), Config::Constant(3, i), Config::Constant(3, -i)});
  }
  const Trajectory trajectory({"a", "b", "c"}, points);

  std::size_t before = allocations;
  TrajectoryPoint state = trajectory.sample(0.1);
  ASSERT_GE(allocations - before, 3U) << "the library's allocations are not being counted";

  before = allocations;
  for (int tick = -100; tick <= 2100; ++tick) trajectory.sample(tick / 1000.0, state);  // On, between and past points.
  EXPECT_EQ(allocations - before, 0U);
  EXPECT_EQ(state.positions[2], 64);
}
}  // namespace
}  // namespace clearway
