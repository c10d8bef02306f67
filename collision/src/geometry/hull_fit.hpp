#pragma once
#include <vector>

#include "collision/src/geometry/ticker.hpp"
#include "collision/src/narrowphase/gjk.hpp"

namespace clearway::detail {
struct PaddedHull {
  std::vector<float> floats;  ///< At most `kMaxPoints` points, in the layout that the support kernel reads.
  double pad = 0;
};

/// A hull of a few of the points, with a pad that covers them all and the error of the support kernel.
/// It is quickest if each point is near the one before. @throws Interrupted
[[nodiscard]] PaddedHull fit_hull(const std::vector<Vec3>& points, Ticker& ticker);
}  // namespace clearway::detail
