#include "parsing/src/mesh/link_units.hpp"

#include <algorithm>

#include "clearway/parsing/internal/units.hpp"

namespace clearway::detail {
LinkUnits::LinkUnits(const RobotDescription& robot) {
  // How much of a slide's travel counts. More allows for longer beams, and misses more on a base that drives far.
  constexpr double kShareOfTravel = 0.4;
  double travel = 0;
  for (const Joint& joint : robot.joints) {
    robot_size_ += joint.X_PJ.translation().norm();
    if (joint.type == JointType::kPrismatic) travel = std::max(travel, joint.upper - joint.lower);
    if (joint.type != JointType::kFixed || moving_links_.contains(joint.parent)) moving_links_.insert(joint.child);
  }
  robot_size_ = std::max(robot_size_, kShareOfTravel * travel);
}

std::string LinkUnits::doubt(const Link& link, const Geometry& geometry, const Mesh& mesh) const {
  // Exporters write a scale of 1 whatever the unit, so only another one settles the matter.
  if (geometry.file && !(geometry.file->scale.array().abs() == 1).all()) return {};
  const std::string reason = doubt_of_units(mesh, geometry.X_LG, robot_size_);
  // A fixed link may be the floor, or the cell.
  if (reason.empty() || (!moving_links_.contains(link.name) && doubt_of_units(bounds_of(mesh)).empty())) return {};
  return reason + "; give it a scale of 0.001, or of 1.000001 if it really is in metres";
}
}  // namespace clearway::detail
