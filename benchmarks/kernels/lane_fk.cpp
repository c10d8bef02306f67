#include "benchmarks/kernels/lane_fk.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "benchmarks/kernels/lane_fk.cpp"
#include <hwy/foreach_target.h>

#include "clearway/kinematics/internal/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace clearway::detail::HWY_NAMESPACE {
namespace {
HWY_INLINE LaneVec load_column(const FrameLanes& frame, int row, int lane) {
  return {load(&frame.X_RF[row][lane]), load(&frame.X_RF[row + 1][lane]), load(&frame.X_RF[row + 2][lane])};
}

HWY_INLINE void store_column(const LaneVec& v, FrameLanes& frame, int row, int lane) {
  store(v.x, &frame.X_RF[row][lane]);
  store(v.y, &frame.X_RF[row + 1][lane]);
  store(v.z, &frame.X_RF[row + 2][lane]);
}

void forward_batch(const FrameTree& tree, FrameLanes* batch) {
  constexpr std::array<float, 12> kIdentity{1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0};
  for (int lane = 0; lane < kBatch; lane += kLanes) {
    for (std::size_t f = 1; f < tree.frames.size(); ++f) {
      const MovingFrame& frame = tree.frames[f];
      const FrameLanes& parent = batch[frame.parent];
      const LanePose X_RP = frame.parent == 0 ? splat_pose(kIdentity.data())
                                              : LanePose{load_column(parent, 0, lane), load_column(parent, 3, lane),
                                                         load_column(parent, 6, lane), load_column(parent, 9, lane)};
      const LanePose X_RF = child_pose(X_RP, frame, load(&batch[f].value[lane]));
      store_column(X_RF.x, batch[f], 0, lane);
      store_column(X_RF.y, batch[f], 3, lane);
      store_column(X_RF.z, batch[f], 6, lane);
      store_column(X_RF.p, batch[f], 9, lane);
    }
  }
}
}  // namespace
}  // namespace clearway::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clearway::detail {
HWY_EXPORT(forward_batch);
void forward_in_lanes(const FrameTree& tree, FrameLanes* batch) { HWY_DYNAMIC_DISPATCH(forward_batch)(tree, batch); }
}  // namespace clearway::detail
#endif
