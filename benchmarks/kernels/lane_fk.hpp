#pragma once
#include "collision/src/broadphase/filter.hpp"

namespace clearway::detail {
/// The FK with which the filter begins, alone: fills in `X_RF` of every frame but the root from the frames' `value`s.
void forward_in_lanes(const FrameTree& tree, FrameLanes* batch);
}  // namespace clearway::detail
