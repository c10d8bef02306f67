#include <algorithm>
#include <cmath>

#include "tests/kinematics/on_each_target.hpp"
#include "tests/support/robots.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tests/kinematics/lanes_test.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "clearway/kinematics/internal/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace clearway::detail::HWY_NAMESPACE {
// Each takes `kMaxBatch` inputs.
void batch_sin_cos(const float* angles, float* sines, float* cosines) {
  for (int first = 0; first < kMaxBatch; first += kLanes) {
    Floats sine;
    Floats cosine;
    sin_cos(load(angles + first), sine, cosine);
    store(sine, sines + first);
    store(cosine, cosines + first);
  }
}

/// Reads q[variable][lane], and writes X_RF[number][lane] for the twelve numbers of one frame's pose.
void batch_poses(const FrameTree& tree, int frame, const float* q, float* X_RF) {
  std::vector<int> path;
  for (int i = frame; i > 0; i = tree.frames[i].parent) path.insert(path.begin(), i);
  constexpr std::array<float, 12> kIdentity{1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0};
  for (int first = 0; first < kMaxBatch; first += kLanes) {
    LanePose X = splat_pose(kIdentity.data());
    for (const int i : path) {
      const MovingFrame& next = tree.frames[i];
      X = child_pose(X, next,
                     hn::Mul(splat(static_cast<float>(next.multiplier)), load(q + kMaxBatch * next.variable + first)));
    }
    float* out = X_RF + first;
    for (const LaneVec* column : {&X.x, &X.y, &X.z, &X.p}) {
      store(column->x, out);
      store(column->y, out + kMaxBatch);
      store(column->z, out + 2 * kMaxBatch);
      if (column != &X.p) out += 3 * kMaxBatch;
    }
  }
}

unsigned batch_signs(const float* values) {
  unsigned bits = 0;
  for (int first = 0; first < kMaxBatch; first += kLanes)
    bits |= bits_of(hn::Lt(load(values + first), splat(0))) << first;
  return bits;
}

std::int64_t running_target() { return HWY_TARGET; }
}  // namespace clearway::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clearway::detail {
HWY_EXPORT(batch_sin_cos);
HWY_EXPORT(batch_poses);
HWY_EXPORT(batch_signs);
HWY_EXPORT(running_target);

namespace {
using Lanes = test::OnEachTarget;
CLEARWAY_ON_EACH_TARGET(Lanes);

TEST_P(Lanes, RunOnTheChosenTarget) { EXPECT_EQ(HWY_DYNAMIC_DISPATCH(running_target)(), GetParam()); }

TEST_P(Lanes, EveryLaneOfAMaskHasItsBit) {
  for (int lane = 0; lane < kMaxBatch; ++lane) {
    std::array<float, kMaxBatch> values{};
    values[lane] = -1;
    EXPECT_EQ(HWY_DYNAMIC_DISPATCH(batch_signs)(values.data()), 1U << lane);
  }
}

TEST_P(Lanes, SinCosKeepsItsStatedError) {
  Random random(1);
  double worst = 0;
  for (int i = 0; i < 50'000; ++i) {
    std::array<float, kMaxBatch> angles{};
    for (float& angle : angles) {
      // Half lie near odd quarter turns, where the series end and the reduction changes its mind.
      const double edge = (random.below(64) - 31.5) * std::numbers::pi + random.uniform(-0.05, 0.05);
      angle = static_cast<float>(i % 2 == 0 ? random.uniform(-100, 100) : edge);
    }
    std::array<float, kMaxBatch> sines{};
    std::array<float, kMaxBatch> cosines{};
    HWY_DYNAMIC_DISPATCH(batch_sin_cos)(angles.data(), sines.data(), cosines.data());
    for (int lane = 0; lane < kMaxBatch; ++lane) {
      const double angle = angles[lane];
      ASSERT_TRUE(std::isfinite(sines[lane] + cosines[lane])) << angle;
      worst = std::max({worst, std::abs(sines[lane] - std::sin(angle)), std::abs(cosines[lane] - std::cos(angle))});
    }
  }
  EXPECT_LT(worst, 3e-7);
}

TEST_P(Lanes, ForwardKinematicsMatchesDoublePrecision) {
  Random random(2);
  for (const JointGroup& group : {test::all_joints(test::branching_robot()), test::all_joints(test::serial_arm(7))}) {
    const FrameTree tree(group);
    std::vector<Rigid> expected(tree.frames.size());
    for (int trial = 0; trial < 500; ++trial) {
      Eigen::Matrix<float, kMaxBatch, Eigen::Dynamic> q(kMaxBatch, group.size());
      for (int lane = 0; lane < kMaxBatch; ++lane) q.row(lane) = test::random_config(group, random).cast<float>();
      const int frame = random.below(static_cast<int>(tree.frames.size()));
      std::array<float, std::size_t{12} * kMaxBatch> actual{};
      HWY_DYNAMIC_DISPATCH(batch_poses)(tree, frame, q.data(), actual.data());
      for (int lane = 0; lane < kMaxBatch; ++lane) {
        tree.forward(Config(q.row(lane).cast<double>()).data(), expected.data());
        const Rigid& X = expected[frame];
        const std::array<Vec3, 4> columns{X.x, X.y, X.z, X.p};
        for (int i = 0; i < 12; ++i) ASSERT_NEAR(actual[kMaxBatch * i + lane], columns[i / 3][i % 3], 2e-6);
      }
    }
  }
}
}  // namespace
}  // namespace clearway::detail
#endif
