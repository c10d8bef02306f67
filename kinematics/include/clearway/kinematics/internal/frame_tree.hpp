#pragma once
#include <array>
#include <vector>

#include "clearway/kinematics/internal/rigid.hpp"

namespace clearway {
class JointGroup;
}

namespace clearway::detail {
/// A frame (F) that a joint moves: its pose in its parent (P) is X_PJ, then a turn about or a slide along z by
/// `multiplier * q[variable]`.
struct MovingFrame {
  int parent = 0;
  int variable = 0;
  double multiplier = 1;
  bool slides = false;
  Rigid X_PJ = Rigid::identity();
  std::array<float, 12> X_PJ_float{};  ///< The same: x, y, z, p.
};

/// X_RF of a frame, from X_RP of its parent and its joint's value (with the multiplier already applied).
[[nodiscard]] Rigid frame_pose(const Rigid& X_RP, const MovingFrame& frame, double value);

/// A group's kinematics, with fixed and held joints folded away and every axis turned to z.
/// Frame 0 is the robot's root link (R) and does not move. A parent comes before its children.
struct FrameTree {
  struct Placement {
    int frame = 0;
    Rigid X_FL = Rigid::identity();
  };

  explicit FrameTree(const JointGroup& group);

  /// Writes X_RF for every frame.
  void forward(const double* q, Rigid* X_RF) const;

  /// The joints on the way from one link (B) to another (L). Each frame is the parent of the next, and B of the first.
  struct Chain {
    std::vector<MovingFrame> frames;
    Rigid X_FL;  ///< In the last frame, or in B if there is none.
  };
  [[nodiscard]] Chain chain_between(std::size_t base, std::size_t link) const;

  int variables = 0;
  std::vector<MovingFrame> frames;
  std::vector<Placement> links;  ///< In the robot's order.
};
}  // namespace clearway::detail
