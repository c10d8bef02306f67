#include "collision/src/continuous/mover.hpp"

namespace clearway::detail {
namespace {
std::shared_ptr<const Course> course_of(const Obstacle& obstacle) {
  if (obstacle.passage && obstacle.passage->course) return obstacle.passage->course;
  if (obstacle.motion.empty()) return std::make_shared<Course>(std::vector<Keyframe>{{0, obstacle.X_WB}});
  return std::make_shared<Course>(obstacle.motion);
}
}  // namespace

Mover::Mover(const Obstacle& obstacle, const Pose& X_WR, const Geom& whole)
    : geom_(whole),
      course_(course_of(obstacle)),
      X_WR_(to_rigid(X_WR)),
      skew_(obstacle.skew),
      growth_(obstacle.growth),
      grows_from_(obstacle.grows_from),
      settled_(course_->end()),
      half_(whole.primitive.v[0]),
      radius_(whole.primitive.radius) {
  if (whole.tree != nullptr) {
    Eigen::AlignedBox3d box;
    for (const Vec3& vertex : whole.tree->vertices) box.extend(Eigen::Vector3d(vertex.x, vertex.y, vertex.z));
    centre_ = to_vec3(box.center().eval());
    half_ = 0.5 * to_vec3(box.sizes().eval());
  }
  extent_ = norm(whole.X_FS.apply(centre_)) + norm(half_) + radius_;
  if (const auto& passage = obstacle.passage) {
    padding_ = passage->padding;
    from_ = passage->from;
    until_ = passage->until;
    settled_ = std::max({settled_, from_, std::isfinite(until_) ? until_ : from_});
  }
  settled_ += skew_;
}

double Mover::stray(double first, double last) const {
  const double middle = first + (last - first) / 2;
  return std::max(course_->travel(first, middle, extent_), course_->travel(middle, last, extent_));
}

double Mover::distance_bound(const Vec3& p_B) const {
  const Vec3 p = geom_.X_FS.unapply(p_B) - centre_;
  const auto beyond = [](double value, double half) { return std::max(std::abs(value) - half, 0.0); };
  return norm(Vec3{beyond(p.x, half_.x), beyond(p.y, half_.y), beyond(p.z, half_.z)}) - radius_;
}

PointMotion Mover::seen_from_it(const PointMotion& own, double first, double last, double farthest) const {
  const auto [linear, angular] = course_->speed(first + (last - first) / 2);
  const double travel = own.travel + linear * (last - first);
  const double turn = angular * (last - first);
  const double reach = farthest + travel;
  // Coriolis and centripetal terms.
  return {travel + turn * reach, own.sag + (2 * turn * travel + turn * turn * reach) / 8};
}
}  // namespace clearway::detail
