#pragma once
#include <algorithm>

#include "clearway/collision/internal/course.hpp"
#include "collision/src/continuous/motion_bound.hpp"

namespace clearway::detail {
/// An obstacle that moves, grows, comes or goes. Its frame (B) is numbered after those of the robot. Times are its own.
class Mover {
 public:
  /// @param whole  Its shape in B, as one geom.
  Mover(const Obstacle& obstacle, const Pose& X_WR, const Geom& whole);

  [[nodiscard]] const Geom& geom() const { return geom_; }
  [[nodiscard]] const Course& course() const { return *course_; }
  [[nodiscard]] double skew() const { return skew_; }
  /// It is there only between these two times.
  [[nodiscard]] double from() const { return from_; }
  [[nodiscard]] double until() const { return until_; }
  /// The time of a robot's from which it does nothing but grow, whatever its skew.
  [[nodiscard]] double settled() const { return settled_; }

  /// X_RB.
  [[nodiscard]] Rigid pose(double time) const { return relative(X_WR_, course_->pose(time)); }
  [[nodiscard]] double padding() const { return padding_; }
  /// How far it may reach beyond its shape: its padding and its growth.
  [[nodiscard]] double swelling(double time) const { return padding_ + growth_ * std::max(time - grows_from_, 0.0); }
  /// At least how far any point of it, between two times, is from where it is halfway between them.
  [[nodiscard]] double stray(double first, double last) const;
  /// At most the distance of a point from it, given in B.
  [[nodiscard]] double distance_bound(const Vec3& p_B) const;
  /// What points that move by `own` do as seen from B, between two times that have no keyframe between them.
  /// @param farthest  The points' distance from the origin of B at one end.
  [[nodiscard]] PointMotion seen_from_it(const PointMotion& own, double first, double last, double farthest) const;

 private:
  Geom geom_;
  std::shared_ptr<const Course> course_;
  Rigid X_WR_;
  double skew_;
  double growth_;
  double grows_from_;
  double padding_ = 0;
  double from_ = -Passage::kAlways;
  double until_ = Passage::kAlways;
  double settled_ = -Passage::kAlways;
  // A rounded box that holds it, in the frame of its shape.
  Vec3 centre_{0, 0, 0};
  Vec3 half_;
  double radius_;
  double extent_;  ///< No point of it is farther than this from the origin of B.
};
}  // namespace clearway::detail
