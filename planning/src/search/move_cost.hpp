#pragma once
#include <vector>

#include "planning/src/proof/move_problem.hpp"

namespace clearway::detail {
/// What is attached to one link, with the direction in it that points up at the start.
struct Load {
  std::string name;
  ToolChain chain;
  Vec3 up;

  /// The angle by which that direction has left the vertical.
  [[nodiscard]] double tilt(const Config& q) const;
  /// The most by which it tilts, on a path of straight motions, beyond what it has at the path's end.
  [[nodiscard]] double needless_tilt(const Path& path) const;
};

/// How much an engineer would mind a move to some configuration, in seconds: chiefly its duration, and then the travel
/// of the joints and the tool, the tilt of what is carried, and a change of the arm's configuration.
class MoveCost {
 public:
  /// The problem must outlive it. Joints of `posture` that it does not move are passed over.
  MoveCost(const MoveProblem& problem, const JointValues& posture);

  /// The start, but for the joints that have a posture.
  [[nodiscard]] const Config& preferred() const { return preferred_; }
  [[nodiscard]] const std::vector<Load>& loads() const { return loads_; }

  /// The part that depends on the joints' values alone.
  [[nodiscard]] double of_joints(const Config& q) const;
  /// By joint, the travel towards `preferred` that lowers that by about the same amount.
  [[nodiscard]] Config ease(const Config& q) const;
  /// The rest, for the straight motion there. It is never negative.
  [[nodiscard]] double of_way(const Config& q, const ToolChain& tool) const;

 private:
  const MoveProblem& problem_;
  Config preferred_;
  Config has_posture_;  ///< By joint, 1 or 0.
  std::vector<Load> loads_;
};
}  // namespace clearway::detail
