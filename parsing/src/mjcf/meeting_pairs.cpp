#include "parsing/src/mjcf/meeting_pairs.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "parsing/src/mjcf/geom_shapes.hpp"

namespace clearway::detail::mjcf {
namespace {
/// The rounding of a mesh's vertices, in metres.
constexpr double kFlush = 1e-6;
/// How far one side of a bearing may be sunk into the other. More would take a boom that swings through a floor for
/// one.
constexpr double kMaxSunk = 0.03;
/// How far apart the hinges of a gripper's linkage may be, in metres. An arm and a door have theirs farther apart.
constexpr double kMaxBar = 0.15;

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

/// Whether a point in its frame is inside a shape.
bool contains(const Shape& shape, const Eigen::Vector3d& p) {
  if (const auto* box = std::get_if<Box>(&shape)) return (2 * p.cwiseAbs() - box->size).maxCoeff() < 0;
  if (const auto* sphere = std::get_if<Sphere>(&shape)) return p.norm() < sphere->radius;
  if (const auto* capsule = std::get_if<Capsule>(&shape))
    return std::hypot(p.head<2>().norm(), std::max(std::abs(p.z()) - capsule->length / 2, 0.0)) < capsule->radius;
  if (const auto* rod = std::get_if<Cylinder>(&shape))
    return p.head<2>().norm() < rod->radius && std::abs(p.z()) < rod->length / 2;
  // Seen from inside, a closed mesh's faces fill a whole sphere, and from outside they cancel (Van Oosterom and
  // Strackee, 1983).
  const Mesh& mesh = std::get<Mesh>(shape);
  double half_angle = 0;
  for (const Mesh::Triangle& triangle : mesh.triangles()) {
    const auto towards = [&](int i) -> Eigen::Vector3d { return (mesh.vertices()[triangle[i]] - p).normalized(); };
    const Eigen::Vector3d a = towards(0);
    const Eigen::Vector3d b = towards(1);
    const Eigen::Vector3d c = towards(2);
    half_angle += std::atan2(a.dot(b.cross(c)), 1 + a.dot(b) + b.dot(c) + c.dot(a));
  }
  return std::abs(half_angle) > std::numbers::pi;
}

/// A geom's shape (S) in the world, and how far it reaches either way along an axis.
struct AxialExtent {
  AxialExtent(const CompiledModel& model, const Geom& geom, const Pose& X_WB, const Eigen::Vector3d& axis)
      : placed(collision_shape(model, geom)),
        X_WS(X_WB * placed.X_BS),
        low(X_WS.translation().dot(axis) - support(placed.shape, X_WS.linear().transpose() * -axis)),
        high(X_WS.translation().dot(axis) + support(placed.shape, X_WS.linear().transpose() * axis)) {}

  [[nodiscard]] bool holds(const Eigen::Vector3d& p_W) const { return contains(placed.shape, X_WS.inverse() * p_W); }

  PlacedShape placed;
  Pose X_WS;
  double low;
  double high;
};

/// The geoms that move with the first of these joints that carries a body.
std::vector<int> branch_geoms(const CompiledModel& model, const std::vector<int>& joints, int body) {
  int top = body;
  for (const int joint : joints) {
    if (model.hangs_from(top, model.joints[joint].body)) top = model.joints[joint].body;
  }
  std::vector<int> geoms;
  for (int id = 0; id < std::ssize(model.geoms); ++id) {
    if (model.hangs_from(model.geoms[id].body, top)) geoms.push_back(id);
  }
  return geoms;
}
}  // namespace

bool is_open_linkage(const CompiledModel& model, const Couplings& couplings, const std::vector<int>& some,
                     const std::vector<int>& others) {
  const int first = model.bodies[model.geoms[some[0]].body].weld;
  const int second = model.bodies[model.geoms[others[0]].body].weld;
  const std::vector<int> between = model.joints_between(first, second);
  const auto passive = [&](int joint) { return is_passive(model, couplings, joint); };
  if (between.size() > 3 || model.top_of(first) != model.top_of(second) || model.hangs_from(first, second) ||
      model.hangs_from(second, first) || std::ranges::none_of(between, passive) ||
      !model.overlap_as_drawn(branch_geoms(model, between, first), branch_geoms(model, between, second)))
    return false;
  const std::vector<Pose> X_WB = model.body_poses(model.qpos0);
  const BodyJoint& pin = model.joints[between[0]];
  return std::ranges::all_of(between, [&](int id) {
    const BodyJoint& joint = model.joints[id];
    const Pose X_PJ = X_WB[pin.body].inverse() * X_WB[joint.body];
    return joint.kind == JointKind::kHinge && pin.axis.cross(X_PJ.linear() * joint.axis).norm() < 0.01 &&
           (X_PJ * joint.anchor - pin.anchor).norm() <= kMaxBar;
  });
}

// Turning about a hinge changes neither how far two geoms overlap along it, nor whether they share a point of it.
bool is_bearing(const CompiledModel& model, const std::vector<int>& some, const std::vector<int>& others) {
  const std::vector<int> between = model.joints_between(model.geoms[some[0]].body, model.geoms[others[0]].body);
  if (between.size() != 1 || model.joints[between[0]].kind != JointKind::kHinge) return false;
  const BodyJoint& hinge = model.joints[between[0]];
  const std::vector<Pose> X_WB = model.body_poses(model.qpos);
  const Eigen::Vector3d axis = X_WB[hinge.body].linear() * hinge.axis;
  const Eigen::Vector3d anchor = X_WB[hinge.body] * hinge.anchor;
  const auto extents = [&](const std::vector<int>& geoms) {
    std::vector<AxialExtent> all;
    all.reserve(geoms.size());
    for (const int id : geoms) all.emplace_back(model, model.geoms[id], X_WB[model.geoms[id].body], axis);
    return all;
  };
  const std::vector<AxialExtent> other_side = extents(others);
  bool touch = false;
  for (const AxialExtent& one : extents(some)) {
    for (const AxialExtent& other : other_side) {
      const double overlap = std::min(one.high - other.low, other.high - one.low);
      const double middle = (std::max(one.low, other.low) + std::min(one.high, other.high)) / 2;
      const Eigen::Vector3d p_W = anchor + (middle - anchor.dot(axis)) * axis;
      if (overlap >= kFlush && !(overlap <= kMaxSunk && one.holds(p_W) && other.holds(p_W))) return false;
      touch = touch || overlap > -kFlush;
    }
  }
  return touch;
}
}  // namespace clearway::detail::mjcf
