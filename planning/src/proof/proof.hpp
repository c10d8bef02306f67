#pragma once
#include <functional>

#include "clearway/planning/internal/pieces.hpp"
#include "planning/src/proof/motion_proof.hpp"

namespace clearway::detail {
/// Sees each motion that the proof has been through, whatever it found, with the time at which the motion begins.
using MotionObserver = std::function<void(const MoveProblem&, const Trajectory&, const CollisionProof&, double)>;

/// A piece that has been proved, with the cell before and after it. Both have their clocks.
struct ProvedPiece {
  const TaskPiece& piece;
  std::size_t step;  ///< The plain step at which it begins.
  const CellState& before;
  const CellState& after;
};
using PieceObserver = std::function<void(const ProvedPiece&)>;

/// The one function that makes a success. It proves that the segments do all that the request asks, from their points
/// alone, and shares nothing with a search but the immutable robot and world.
/// @throws InputError if a motion has other joints than its step, or Interrupted.
[[nodiscard]] CheckResult prove(const Request& request, const std::vector<Segment>& segments, const Deadline& deadline,
                                const MotionObserver& observe = {}, const PieceObserver& follow = {});

/// The same, with the clearances and the torques that a check reports. Interrupted gives a failure.
[[nodiscard]] CheckResult check(const Request& request, const std::vector<Segment>& segments,
                                const CheckOptions& options, const Deadline& deadline);
}  // namespace clearway::detail
