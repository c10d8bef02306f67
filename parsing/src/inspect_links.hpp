#pragma once
#include "clearway/parsing/inspect.hpp"

namespace clearway::detail {
/// Adds what looks wrong with the geometry and the inertia of each link.
void inspect_links(const RobotDescription& robot, std::vector<Finding>& findings);
}  // namespace clearway::detail
