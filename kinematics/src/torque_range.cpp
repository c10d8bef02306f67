// The recursive Newton-Euler algorithm, with a ball in place of each vector. Unlike a box, a ball does not grow when it
// is turned.
#include "clearway/kinematics/internal/torque_range.hpp"

#include <cmath>

#include "clearway/core/internal/small_buffer.hpp"
#include "kinematics/src/body_tree.hpp"

namespace clearway::detail {
namespace {
/// A vector that is known to lie within `radius` of `centre`.
struct Blur {
  Vec3 centre{0, 0, 0};
  double radius = 0;
};
Blur operator+(const Blur& a, const Blur& b) { return {a.centre + b.centre, a.radius + b.radius}; }
Blur operator*(double s, const Blur& a) { return {s * a.centre, std::abs(s) * a.radius}; }
Blur operator*(const Mat3& m, const Blur& a) {
  return {m * a.centre, std::sqrt(dot(m.x, m.x) + dot(m.y, m.y) + dot(m.z, m.z)) * a.radius};
}
Blur cross(const Blur& a, const Blur& b) {
  return {cross(a.centre, b.centre), norm(a.centre) * b.radius + (norm(b.centre) + b.radius) * a.radius};
}

struct SpatialBlur {
  Blur angular{}, linear{};
};
SpatialBlur operator+(const SpatialBlur& a, const SpatialBlur& b) {
  return {a.angular + b.angular, a.linear + b.linear};
}
SpatialBlur operator*(const BodyInertia& body, const SpatialBlur& motion) {
  const Blur moment{body.moment};
  return {body.turning * motion.angular + cross(moment, motion.linear),
          body.mass * motion.linear + cross(motion.angular, moment)};
}

SpatialBlur joint_rate(const MovingFrame& frame, const Range& rate) {
  const Blur along = frame.multiplier * Blur{{0, 0, rate.centre}, rate.radius};
  return frame.slides ? SpatialBlur{{}, along} : SpatialBlur{along, {}};
}

/// The pose of a frame (F) in its parent (P), give or take a turn about or a slide along its z axis.
struct PoseBlur {
  Rigid X_PF{};
  double turn = 0;
  double slide = 0;

  [[nodiscard]] Blur wobbled(const Blur& in_F) const {
    const Vec3& v = in_F.centre;
    return {v, in_F.radius + turn * std::sqrt(v.x * v.x + v.y * v.y)};
  }
  [[nodiscard]] Blur down(const Blur& in_P) const { return wobbled({X_PF.unrotate(in_P.centre), in_P.radius}); }
  [[nodiscard]] Blur up(const Blur& in_F) const { return {X_PF.rotate(in_F.centre), wobbled(in_F).radius}; }

  [[nodiscard]] SpatialBlur motion_in_child(const SpatialBlur& motion) const {
    return {down(motion.angular), down(motion.linear + cross(motion.angular, Blur{X_PF.p, slide}))};
  }
  [[nodiscard]] SpatialBlur force_in_parent(const SpatialBlur& force) const {
    const Blur linear = up(force.linear);
    return {up(force.angular) + cross(Blur{X_PF.p, slide}, linear), linear};
  }
};
}  // namespace

void torque_ranges(const BodyTree& tree, const JointRanges* joints, Range* torques) {
  struct BodyBlur {
    PoseBlur pose{};
    SpatialBlur velocity{}, acceleration{}, force{};
  };
  SmallBuffer<BodyBlur> bodies(tree.frames.size());
  bodies[0].acceleration.linear = {-tree.gravity_R};
  for (std::size_t i = 1; i < tree.frames.size(); ++i) {
    const MovingFrame& frame = tree.frames[i];
    const JointRanges& joint = joints[frame.variable];
    const BodyBlur& parent = bodies[frame.parent];
    BodyBlur& body = bodies[i];
    body.pose.X_PF = frame_pose(Rigid::identity(), frame, frame.multiplier * joint.position.centre);
    (frame.slides ? body.pose.slide : body.pose.turn) = std::abs(frame.multiplier) * joint.position.radius;
    // The joint's rate crossed with itself is zero, so only the motion that is carried in is crossed with it.
    const SpatialBlur carried = body.pose.motion_in_child(parent.velocity);
    const SpatialBlur rate = joint_rate(frame, joint.velocity);
    const SpatialBlur coriolis{cross(carried.angular, rate.angular),
                               cross(carried.angular, rate.linear) + cross(carried.linear, rate.angular)};
    body.velocity = carried + rate;
    body.acceleration =
        body.pose.motion_in_child(parent.acceleration) + joint_rate(frame, joint.acceleration) + coriolis;
    const SpatialBlur& v = body.velocity;
    const SpatialBlur momentum = tree.inertias[i] * v;
    body.force = tree.inertias[i] * body.acceleration +
                 SpatialBlur{cross(v.angular, momentum.angular) + cross(v.linear, momentum.linear),
                             cross(v.angular, momentum.linear)};
  }
  for (int i = 0; i < tree.variables; ++i) {
    const auto& [q, v, a] = joints[i];
    const JointLoad& load = tree.loads[i];
    torques[i] = {
        load.torque(q.centre, v.centre, a.centre),
        std::abs(load.stiffness) * q.radius + std::abs(load.damping) * v.radius + std::abs(load.armature) * a.radius};
  }
  for (std::size_t i = tree.frames.size(); i-- > 1;) {
    const MovingFrame& frame = tree.frames[i];
    const Blur felt = frame.multiplier * (frame.slides ? bodies[i].force.linear : bodies[i].force.angular);
    torques[frame.variable].centre += felt.centre.z;
    torques[frame.variable].radius += felt.radius;
    bodies[frame.parent].force = bodies[frame.parent].force + bodies[i].pose.force_in_parent(bodies[i].force);
  }
  if (!tree.lifted) return;
  SmallBuffer<JointRanges> still(tree.variables);
  SmallBuffer<Range> lifts(tree.variables);
  for (int i = 0; i < tree.variables; ++i) still[i] = {joints[i].position, {}, {}};
  torque_ranges(*tree.lifted, still.data(), lifts.data());
  for (int i = 0; i < tree.variables; ++i)
    torques[i] = {torques[i].centre + lifts[i].centre, torques[i].radius + lifts[i].radius};
}

std::shared_ptr<const BodyTree> make_body_tree(const JointGroup& group, const DynamicsOptions& options,
                                               const std::vector<double>& mass_factors) {
  return std::make_shared<const BodyTree>(gather_bodies(group, options, mass_factors));
}

void add_torques(const BodyTree& tree, const double* q, const double* v, const double* a, double* tau) {
  tree.add_torques(q, v, a, tau);
}
}  // namespace clearway::detail
