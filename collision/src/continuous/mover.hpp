#pragma once
#include <vector>

#include "clearway/collision/world.hpp"
#include "collision/src/continuous/motion_bound.hpp"

namespace clearway::detail {
/// An obstacle that moves or grows. Its frame (B) is numbered after those of the robot.
class Mover {
 public:
  /// @param whole  Its shape in B, as one geom.
  Mover(const Obstacle& obstacle, const Pose& X_WR, const Geom& whole);

  [[nodiscard]] const Geom& geom() const { return geom_; }
  /// X_RB.
  [[nodiscard]] Rigid pose(double time) const;
  /// At most the distance of a point from it, given in B.
  [[nodiscard]] double distance_bound(const Vec3& p_B) const;
  /// What points that move by `own` do as seen from B, during `h` seconds that hold no keyframe.
  /// @param time  Within them.
  /// @param farthest  The points' distance from the origin of B at one end.
  [[nodiscard]] PointMotion seen_from_it(const PointMotion& own, double time, double h, double farthest) const;

 private:
  /// From one keyframe to the next. The last has no velocity.
  struct Leg {
    double time;
    Rigid X_RB;
    Vec3 velocity{0, 0, 0};
    Vec3 axis{0, 0, 1};  ///< In B.
    double rate = 0;
  };

  [[nodiscard]] const Leg& leg_at(double time) const;

  Geom geom_;
  std::vector<Leg> legs_;
  // A rounded box that holds it, in the frame of its shape.
  Vec3 centre_{0, 0, 0};
  Vec3 half_;
  double radius_;
};
}  // namespace clearway::detail
