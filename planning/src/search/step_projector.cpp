#include "planning/src/search/step_projector.hpp"

#include <algorithm>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "planning/src/search/step_projector.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.

#include "clearway/kinematics/internal/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace clearway::detail::HWY_NAMESPACE {
namespace {
/// Projects the step onto the plane that it passes farthest, a little beyond, and again until it passes none.
void project_step(const float* planes, int blocks, std::ptrdiff_t joints, float* work) {
  constexpr int kProjections = 12;
  constexpr float kOvershoot = 1.2F;
  constexpr float kCloseEnough = -1e-3F;  // Metres.
  float* step = work;
  const float* least = work + joints;
  const float* most = work + 2 * joints;
  const float* ease = work + 3 * joints;
  for (int projection = 0; projection < kProjections; ++projection) {
    float worst = kCloseEnough;
    const float* gradient = nullptr;
    for (int i = 0; i < 8 * blocks; i += kBlockLanes) {
      const float* slack = planes + i / 8 * 8 * (joints + 1) + i % 8;
      BlockFloats room = load_block(slack);
      for (std::ptrdiff_t j = 0; j < joints; ++j)
        room = hn::MulAdd(load_block(slack + 8 * (j + 1)), splat_block(step[j]), room);
      const BlockFloats lowest = hn::MinOfLanes(BlockTag(), room);
      const bool worse = hn::GetLane(lowest) < worst;
      gradient = worse ? slack + 8 + std::countr_zero(bits_of<BlockTag>(hn::Eq(room, lowest))) : gradient;
      worst = std::min(worst, hn::GetLane(lowest));
    }
    if (gradient == nullptr) return;
    float size = 1e-6F;
    for (std::ptrdiff_t j = 0; j < joints; ++j) size += gradient[8 * j] * gradient[8 * j] * ease[j];
    const float push = -kOvershoot * worst / size;
    for (std::ptrdiff_t j = 0; j < joints; ++j)
      step[j] = std::min(std::max(step[j] + push * gradient[8 * j] * ease[j], least[j]), most[j]);
  }
}
}  // namespace
}  // namespace clearway::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "planning/src/search/motion_validator.hpp"

namespace clearway::detail {
HWY_EXPORT(project_step);

StepProjector::StepProjector(MotionValidator& validator, const std::vector<double>& weights)
    : validator_(validator), work_(3 * weights.size()) {
  for (const double weight : weights) work_.push_back(static_cast<float>(1 / (weight * weight)));
}

StepProjector::Planes StepProjector::planes_at(const double* q) {
  const auto first = static_cast<int>(planes_.size());
  return {first, contact_planes(validator_.clear_query(), q, planes_)};
}

void StepProjector::project(const Planes& planes, const double* from, double* step, const Config& low,
                            const Config& high) {
  const auto joints = static_cast<std::ptrdiff_t>(work_.size() / 4);
  for (std::ptrdiff_t j = 0; j < joints; ++j) {
    work_[j] = static_cast<float>(step[j]);
    work_[joints + j] = static_cast<float>(low[j] - from[j]);
    work_[2 * joints + j] = static_cast<float>(high[j] - from[j]);
  }
  HWY_DYNAMIC_DISPATCH(project_step)(planes_.data() + planes.first, planes.blocks, joints, work_.data());
  for (std::ptrdiff_t j = 0; j < joints; ++j)
    step[j] = std::clamp<double>(work_[j], low[j] - from[j], high[j] - from[j]);
}
}  // namespace clearway::detail
#endif
