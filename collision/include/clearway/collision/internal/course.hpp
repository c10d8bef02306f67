#pragma once
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "clearway/collision/world.hpp"
#include "clearway/kinematics/internal/rigid.hpp"

namespace clearway::detail {
/// Where a frame (C) is in the world at each time. From each keyframe to the next its origin moves in a straight line
/// and it turns evenly. It stands before the first and after the last.
class Course {
 public:
  /// @param keys  One or more, in order of time.
  explicit Course(std::span<const Keyframe> keys);

  /// Adds a keyframe, unless it is no later than the last.
  void extend(double time, const Rigid& X_WC);
  /// Drops the keyframes after a time, but for the first.
  void cut_after(double time);

  [[nodiscard]] double end() const { return legs_.back().time; }
  /// X_WC.
  [[nodiscard]] Rigid pose(double time) const;
  /// At least how far a point within `radius` of the origin goes between two times.
  [[nodiscard]] double travel(double from, double to, double radius) const;
  /// The time of a keyframe strictly between two times, and near their middle, if there is one.
  [[nodiscard]] std::optional<double> keyframe_between(double from, double to) const;

  struct Speed {
    double linear;
    double angular;
  };
  [[nodiscard]] Speed speed(double time) const;

 private:
  /// From one keyframe to the next. The last has no velocity.
  struct Leg {
    double time;
    Rigid X_WC;
    Speed gone{0, 0};  ///< Metres and radians, from the first keyframe.
    Speed speed{0, 0};
    Vec3 velocity{0, 0, 0};
    Vec3 spin{0, 0, 0};
  };

  [[nodiscard]] const Leg& leg_at(double time) const;

  std::vector<Leg> legs_;
};

/// How a body (B) of another arm passes through the world.
struct Passage {
  static constexpr double kAlways = std::numeric_limits<double>::infinity();

  double from = -kAlways;  ///< It is there only between these two times.
  double until = kAlways;
  std::shared_ptr<const Course> course{};  ///< If set, it rides on this, and its own pose and motion are not read.
  Pose X_CB = Pose::Identity();
  double padding = 0;  ///< No point of it is farther than this from where the course puts it.
};

/// A shape that takes up no room, for a body that keeps its name and its rules while it is not there.
[[nodiscard]] const Shape& no_shape();

struct WorldEditor {
  /// Puts `parts` in the place of the obstacles that have their names, or else at the end. Keeps every rule.
  static void replace(World& world, std::vector<Obstacle> parts);
};
}  // namespace clearway::detail
