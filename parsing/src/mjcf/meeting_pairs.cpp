#include "parsing/src/mjcf/meeting_pairs.hpp"

#include <algorithm>
#include <cmath>

#include "parsing/src/mjcf/geom_shapes.hpp"

namespace clearway::detail::mjcf {
namespace {
/// As for the fingers of a robot with no SRDF.
constexpr double kMaxOverlap = 0.001;
/// The rounding of a mesh's vertices, in metres.
constexpr double kFlush = 1e-6;

/// How far a shape reaches along a unit vector in its frame.
double support(const Shape& shape, const Eigen::Vector3d& direction) {
  const double along = std::abs(direction.z()) / 2;
  if (const auto* box = std::get_if<Box>(&shape)) return box->size.dot(direction.cwiseAbs()) / 2;
  if (const auto* sphere = std::get_if<Sphere>(&shape)) return sphere->radius;
  if (const auto* capsule = std::get_if<Capsule>(&shape)) return capsule->radius + capsule->length * along;
  if (const auto* rod = std::get_if<Cylinder>(&shape))
    return rod->radius * direction.head<2>().norm() + rod->length * along;
  double most = -std::numeric_limits<double>::infinity();
  for (const Eigen::Vector3d& vertex : std::get<Mesh>(shape).vertices()) most = std::max(most, vertex.dot(direction));
  return most;
}

/// The same for some geoms, along a direction of the world.
double support(const CompiledModel& model, const std::vector<int>& geoms, const std::vector<Pose>& X_WB,
               const Eigen::Vector3d& direction) {
  double most = -std::numeric_limits<double>::infinity();
  for (const int id : geoms) {
    const PlacedShape placed = collision_shape(model, model.geoms[id]);
    const Pose X_WS = X_WB[model.geoms[id].body] * placed.X_BS;
    most = std::max(most,
                    X_WS.translation().dot(direction) + support(placed.shape, X_WS.linear().transpose() * direction));
  }
  return most;
}

/// Turning about a hinge does not change how far the two sides overlap along it.
bool is_bearing(const CompiledModel& model, const BodyJoint& hinge, const std::vector<int>& some,
                const std::vector<int>& others) {
  if (hinge.kind != JointKind::kHinge) return false;
  const std::vector<Pose> X_WB = model.body_poses(model.qpos0);
  const Eigen::Vector3d axis = X_WB[hinge.body].linear() * hinge.axis;
  const double overlap = std::min(support(model, some, X_WB, axis) + support(model, others, X_WB, -axis),
                                  support(model, some, X_WB, -axis) + support(model, others, X_WB, axis));
  return std::abs(overlap) < kFlush;
}
}  // namespace

bool only_meet(const CompiledModel& model, const Couplings& couplings, const std::vector<int>& some,
               const std::vector<int>& others) {
  const std::vector<int> between = model.joints_between(model.geoms[some[0]].body, model.geoms[others[0]].body);
  if (between.size() == 1) return is_bearing(model, model.joints[between[0]], some, others);
  const auto slides = [&model](int joint) { return model.joints[joint].kind == JointKind::kSlide; };
  if (between.size() != 2 || !std::ranges::all_of(between, slides)) return false;
  const int driver = couplings.joints[between[0]].driver;
  if (driver < 0 || driver != couplings.joints[between[1]].driver) return false;
  if (!std::isfinite(couplings.ranges[driver].first)) return false;
  // The overlap along a slide changes in proportion to the driver, so it is greatest at an end of its range.
  std::array<double, 2> overlaps{};
  for (const double value : {couplings.ranges[driver].first, couplings.ranges[driver].second}) {
    std::vector<double> q = model.qpos0;
    for (const int joint : between) {
      q[model.joints[joint].address] = couplings.joints[joint].multiplier * value + couplings.joints[joint].offset;
    }
    const std::vector<Pose> X_WB = model.body_poses(q);
    Eigen::Vector3d axis = X_WB[model.joints[between[0]].body].linear() * model.joints[between[0]].axis;
    for (double& overlap : overlaps) {
      overlap = std::max(overlap, support(model, some, X_WB, axis) + support(model, others, X_WB, -axis));
      axis = -axis;
    }
  }
  return std::ranges::min(overlaps) <= kMaxOverlap;
}
}  // namespace clearway::detail::mjcf
