#pragma once
#include <optional>
#include <vector>

#include "clearway/core/config.hpp"
#include "clearway/kinematics/internal/frame_tree.hpp"

namespace clearway {
struct PoseGoal;
}

namespace clearway::detail {
inline constexpr double kTurn = 6.283185307179586;

/// A joint of the group that moves the goal's link.
struct IkVariable {
  int index = 0;  ///< Its place in the group.
  double lower = 0;
  double upper = 0;
  bool periodic = true;  ///< A whole turn leaves the link where it was.
  double unit = 1;       ///< The travel that counts for as much as one radian.

  /// No angle is ruled out by the limits.
  [[nodiscard]] bool turns_freely() const { return periodic && upper - lower >= kTurn; }
  /// `value` if it is inside the limits. Otherwise a value whole turns away that is, or else the nearest limit.
  [[nodiscard]] double confine(double value) const;
  /// Of the values inside the limits that equal `value` up to whole turns, the nearest to `near`. Both are inside.
  [[nodiscard]] double nearest_equivalent(double value, double near) const;
};

/// A pose goal as the solvers see it: one chain of frames from the root or the goal's frame (R) to the frame (F) that
/// carries the link (L).
struct IkProblem {
  /// @param X_LT  The goal is for this frame, which then stands for L.
  /// @throws InputError if the goal is malformed.
  IkProblem(const JointGroup& group, const PoseGoal& goal, const Rigid& X_LT = Rigid::identity());

  /// The tolerances are wide enough to matter before the last, exact steps.
  [[nodiscard]] bool is_loose() const { return position_tolerance > 5e-4 * length || orientation_tolerance > 5e-4; }

  std::vector<MovingFrame> frames;  ///< Each is the parent of the next, and `variable` is a place in `variables`.
  std::vector<IkVariable> variables;
  Config lower;  ///< These two are for every joint of the group.
  Config upper;
  Vec3 p_FL{};
  std::optional<Vec3> free_axis;  ///< In F, of unit length.
  Rigid target{};                 ///< At the goal: the axes of F and the origin of L, in R.
  /// Errors of position are divided by this length to compare them with angles, so that a robot's size does not matter.
  double length = 1;
  double position_tolerance = 0;
  double orientation_tolerance = 0;
};
}  // namespace clearway::detail
