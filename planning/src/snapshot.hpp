#pragma once
#include "clearway/collision/world.hpp"

namespace clearway::detail {
/// Where a plan failed, for the viewer.
struct Snapshot {
  World world;
  JointValues start;  ///< As the failed step begins. Joints that it leaves out are as at the request's start.
  JointValues at{};   ///< The `Failure`'s.
};
}  // namespace clearway::detail
