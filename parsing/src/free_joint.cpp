#include "parsing/src/free_joint.hpp"

#include <algorithm>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/model/internal/stated_limits.hpp"

namespace clearway::detail {
namespace {
/// Two slides in the plane and the turn about its normal. For a normal along z they are x, y and z.
std::vector<Eigen::Vector3d> planar_axes(const Joint& joint) {
  const double length = joint.axis.stableNorm();
  if (!(length > 1e-9))
    throw InputError(joint.source, "planar joint " + quote(joint.name) + " has an axis of no length");
  const Eigen::Vector3d normal = joint.axis / length;
  const Eigen::Vector3d rough = std::abs(normal.x()) < 0.9 ? Eigen::Vector3d::UnitX() : Eigen::Vector3d::UnitY();
  const Eigen::Vector3d x = (rough - rough.dot(normal) * normal).normalized();
  return {x, normal.cross(x), normal};
}
}  // namespace

std::vector<std::string> free_joint_parts(const std::string& name, Freedom freedom) {
  if (freedom == Freedom::kPlanar) return {name + "/x", name + "/y", name + "/theta"};
  return {name + "/x", name + "/y", name + "/z", name + "/yaw", name + "/pitch", name + "/roll"};
}

void add_free_joint(const Joint& joint, Freedom freedom, RobotDescription& description) {
  const Eigen::Matrix3d unit = Eigen::Matrix3d::Identity();
  const std::vector<Eigen::Vector3d> axes =
      freedom == Freedom::kPlanar
          ? planar_axes(joint)
          : std::vector<Eigen::Vector3d>{unit.col(0), unit.col(1), unit.col(2), unit.col(2), unit.col(1), unit.col(0)};
  const std::vector<std::string> names = free_joint_parts(joint.name, freedom);
  const std::size_t slides = freedom == Freedom::kPlanar ? 2 : 3;
  const bool bounded = std::isfinite(joint.lower) && std::isfinite(joint.upper);
  for (std::size_t i = 0; i < names.size(); ++i) {
    Joint part = joint;
    part.name = names[i];
    part.axis = axes[i];
    part.type = i < slides ? JointType::kPrismatic : (i == slides ? JointType::kContinuous : JointType::kRevolute);
    if (i == slides) {
      part.upper = std::numeric_limits<double>::infinity();
      part.lower = -part.upper;
    } else if (i > slides || !bounded) {
      part.lower = part.upper = 0;
      part.limit_sources.lower = part.limit_sources.upper = {kAssumedOrigin, joint.source};
    }
    if (i > 0) {
      part.parent = description.joints.back().child;
      part.X_PJ = Pose::Identity();
    }
    if (i + 1 < names.size()) {
      part.child = names[i] + "_link";
      description.links.push_back({.name = part.child, .source = joint.source});
    }
    description.joints.push_back(std::move(part));
  }
}

std::vector<std::size_t> find_free_joint(const Robot& robot, const std::string& name) {
  for (const Freedom freedom : {Freedom::kPlanar, Freedom::kFloating}) {
    const std::vector<std::string> names = free_joint_parts(name, freedom);
    std::vector<std::size_t> parts;
    for (const std::string& part : names) {
      if (const auto index = robot.find_joint(part)) parts.push_back(*index);
    }
    if (parts.size() == names.size()) return parts;
  }
  return {};
}
}  // namespace clearway::detail
