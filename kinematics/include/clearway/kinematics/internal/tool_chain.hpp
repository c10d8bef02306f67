#pragma once
#include <vector>

#include "clearway/kinematics/forward.hpp"
#include "clearway/kinematics/internal/frame_tree.hpp"

namespace clearway::detail {
/// The joints from the world (W) to a frame (T) that is fixed on a link (L). Arrays have a value for each joint of the
/// group, and are not checked.
class ToolChain {
 public:
  /// @param base  A link that stands for W, and may move. Empty for the world itself.
  /// @throws InputError if there is no such link.
  ToolChain(const JointGroup& group, std::string_view link, const Pose& X_LT, std::string_view base = {});

  /// The places in the group of the joints that move T in W, in rising order.
  [[nodiscard]] std::vector<Eigen::Index> joints() const;
  /// X_WT
  [[nodiscard]] Rigid pose(const double* q) const;
  /// As above, and the Jacobian of T in W.
  Rigid pose(const double* q, Jacobian& jacobian) const;
  /// That of T's origin in W.
  [[nodiscard]] Vec3 velocity(const double* q, const double* v) const;

  struct Acceleration {
    double origin;  ///< Of T's origin.
    double axis;    ///< Of any unit vector that is fixed in T.
  };
  /// Bounds that hold for `duration` from `q`, given bounds on each joint's speed and acceleration. See docs/proof.md.
  [[nodiscard]] Acceleration max_acceleration(const double* q, const double* speed, const double* acceleration,
                                              double duration) const;

  /// The same for the jerk of T's origin.
  [[nodiscard]] double max_jerk(const double* q, const double* speed, const double* acceleration, const double* jerk,
                                double duration) const;

 private:
  Eigen::Index variables_;
  Rigid X_WR_;
  Rigid X_FT_{};
  std::vector<MovingFrame> frames_;
};
}  // namespace clearway::detail
