#pragma once
#include "clearway/model/robot.hpp"

namespace clearway::detail {
/// Fits the hulls of a robot's large meshes that queries would otherwise fit on first use. It changes no answer. The
/// robot must be one that a `CollisionModel` has accepted. Returns whether it has any large mesh.
bool fit_all_hulls(const Robot& robot);
}  // namespace clearway::detail
