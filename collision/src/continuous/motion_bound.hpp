#pragma once
#include <span>
#include <vector>

#include "clearway/kinematics/internal/frame_tree.hpp"
#include "collision/src/geometry/geom.hpp"

namespace clearway::detail {
/// Bounds on what one frame's joint does during an interval of length h.
struct JointMotion {
  double travel = 0;  ///< Its greatest speed, times h.
  double bend = 0;    ///< Its greatest acceleration, times h squared.
  double extent = 0;  ///< Its greatest distance from zero, if it slides.
};

/// Bounds on what any point of a geom does during that interval, seen from some frame.
struct PointMotion {
  double travel = 0;  ///< The length of its path.
  double sag = 0;     ///< How far it strays from the chord between its two ends.
};

/// The joints between the geoms of one frame and the frame that they are seen from. See docs/proof.md.
class MotionBound {
 public:
  struct Step {
    int frame;
    bool slides;
    double reach;  ///< No point is farther than this from the joint's axis while the slides before it are at zero.
  };

  MotionBound() = default;
  /// @param balls  In `from`. Their hull holds every point that it is asked about.
  MotionBound(const FrameTree& tree, int from, int to, const std::vector<Ball>& balls);

  /// @param joints  By frame.
  [[nodiscard]] PointMotion motion(const JointMotion* joints) const {
    double speed = 0;
    double acceleration = 0;
    double stretch = 0;
    for (const Step& step : steps_) {
      const JointMotion& joint = joints[step.frame];
      if (step.slides) {
        acceleration += joint.bend;
        speed += joint.travel;
        stretch += joint.extent;
        continue;
      }
      // Tangential, centripetal and Coriolis terms.
      const double reach = step.reach + stretch;
      acceleration += (joint.bend + joint.travel * joint.travel) * reach + 2 * joint.travel * speed;
      speed += joint.travel * reach;
    }
    return {speed, acceleration / 8};
  }

  /// From the geom outwards.
  [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }

 private:
  std::vector<Step> steps_;
};
}  // namespace clearway::detail
