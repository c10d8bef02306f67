#pragma once
#include <functional>

#include "planning/src/proof/motion_proof.hpp"

namespace clearway::detail {
/// Sees each motion that the proof has been through, whatever it found, with the time at which the motion begins.
using MotionObserver = std::function<void(const MoveProblem&, const Trajectory&, const CollisionProof&, double)>;

/// The one function that makes a success. It proves that the segments do all that the request asks, from their points
/// alone, and shares nothing with a search but the immutable robot and world.
/// @param end  Unless it is null, gets the cell as the segments leave it.
/// @throws InputError if a motion has other joints than its step, or Interrupted.
[[nodiscard]] CheckResult prove(const Request& request, const std::vector<Segment>& segments, const Deadline& deadline,
                                const MotionObserver& observe = {}, CellState* end = nullptr);
}  // namespace clearway::detail
