#pragma once
#include <span>

#include "planning/src/proof/move_problem.hpp"

namespace clearway::detail {
/// One step's share of a motion, which begins where the leg before it ends.
struct Leg {
  const MoveProblem* problem;
  double until;
  const ResolvedGoal* goal = nullptr;  ///< If there is one, it is reached at `until`, by any line or path that it has.
  std::optional<FollowTimes> follow_times{};
};

enum class MotionKind : std::uint8_t {
  kTimed,
  kPath,  ///< Only its positions count.
};
enum class MotionEnd : std::uint8_t {
  kFinal,
  kOpen,  ///< It is only the beginning of a motion, and need not be clear of its resting contacts yet.
};

/// Proves a trajectory from its points alone: limits, collisions, constraints, and each leg's goal. Its failure is the
/// first in time, and has no place. The legs have one group and world, and the trajectory has that group's joints in
/// order. @throws Interrupted
[[nodiscard]] CollisionProof prove_motion(const Trajectory& trajectory, std::span<const Leg> legs, MotionKind kind,
                                          MotionEnd end, CollisionWorkspace& workspace, const Deadline& deadline);

/// A failure on the curve of `through_corners`, with its waypoint and progress in place of its time.
[[nodiscard]] Failure on_path(Failure failure);
}  // namespace clearway::detail
