#pragma once
#include "planning/src/proof/motion_proof.hpp"

namespace clearway::detail {
struct ProvedEvent {
  Event event;
  CellState after;
  std::vector<RestingContact> resting;
};

/// Carries out a step that is not a move, and proves it: that a part is at the gripper that takes it, and the sweep of
/// joints that are set. At either end of a task, and where a body arrives, it also proves where the robot stands.
/// The event has the plain step's number.
/// @param lasting  Seconds that it is said to take. Obstacles move on for that long, if that is more than it needs.
/// @throws Interrupted
[[nodiscard]] Outcome<ProvedEvent> prove_event(const Request& request, const CellState& cell, std::size_t step,
                                               CollisionWorkspace& workspace, const Deadline& deadline,
                                               double lasting = 0);

/// The corners of the way that a step's joints really go towards `end`: a finger stops on the part that it closes on.
[[nodiscard]] Path closing_path(const Request& request, std::size_t step, const MoveProblem& problem, Config end,
                                CollisionWorkspace& workspace, const Deadline& deadline);
}  // namespace clearway::detail
