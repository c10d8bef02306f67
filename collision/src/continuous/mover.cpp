#include "collision/src/continuous/mover.hpp"

#include <algorithm>

#include "clearway/kinematics/internal/turns.hpp"

namespace clearway::detail {
Mover::Mover(const Obstacle& obstacle, const Pose& X_WR, const Geom& whole)
    : geom_(whole), half_(whole.primitive.v[0]), radius_(whole.primitive.radius) {
  if (whole.tree != nullptr) {
    Eigen::AlignedBox3d box;
    for (const Vec3& vertex : whole.tree->vertices) box.extend(Eigen::Vector3d(vertex.x, vertex.y, vertex.z));
    centre_ = to_vec3(box.center().eval());
    half_ = 0.5 * to_vec3(box.sizes().eval());
  }
  const std::vector<Keyframe> still{{0, obstacle.X_WB}};
  const Keyframe* before = nullptr;
  for (const Keyframe& key : obstacle.motion.empty() ? still : obstacle.motion) {
    const Rigid X_RB = relative(to_rigid(X_WR), to_rigid(key.X_WB));
    if (before != nullptr) {
      Leg& leg = legs_.back();
      const Eigen::AngleAxisd turn(before->X_WB.linear().transpose() * key.X_WB.linear());
      leg.velocity = (1 / (key.time - leg.time)) * (X_RB.p - leg.X_RB.p);
      leg.axis = to_vec3(turn.axis());
      leg.rate = turn.angle() / (key.time - leg.time);
    }
    legs_.push_back({key.time, X_RB});
    before = &key;
  }
}

const Mover::Leg& Mover::leg_at(double time) const {
  return *std::prev(std::ranges::upper_bound(legs_.begin() + 1, legs_.end(), time, {}, &Leg::time));
}

Rigid Mover::pose(double time) const {
  const Leg& leg = leg_at(time);
  const double passed = std::max(time - leg.time, 0.0);
  Rigid X_RB = turned(leg.X_RB, leg.rate * passed * to_eigen(leg.X_RB.rotate(leg.axis)));
  X_RB.p = X_RB.p + passed * leg.velocity;
  return X_RB;
}

double Mover::distance_bound(const Vec3& p_B) const {
  const Vec3 p = geom_.X_FS.unapply(p_B) - centre_;
  const auto beyond = [](double value, double half) { return std::max(std::abs(value) - half, 0.0); };
  return norm(Vec3{beyond(p.x, half_.x), beyond(p.y, half_.y), beyond(p.z, half_.z)}) - radius_;
}

PointMotion Mover::seen_from_it(const PointMotion& own, double time, double h, double farthest) const {
  const Leg& leg = leg_at(time);
  const double moving = time < leg.time ? 0 : h;
  const double travel = own.travel + norm(leg.velocity) * moving;
  const double turn = leg.rate * moving;
  const double reach = farthest + travel;
  // Coriolis and centripetal terms. Growth counts as travel, so that an interval is halved until it too is small.
  return {travel + turn * reach + geom_.growth * h, own.sag + (2 * turn * travel + turn * turn * reach) / 8};
}
}  // namespace clearway::detail
