#pragma once
#include "planning/src/proof/move_problem.hpp"

// What the obstacles that move or grow do to a robot that waits. Times are from the problem's clock.
namespace clearway::detail {
/// A planned segment among them lasts a whole number of hundredths of a second. A controller that begins each segment
/// on a tick then keeps the task's clock.
[[nodiscard]] inline double whole_ticks(double seconds) { return std::ceil(std::max(seconds * 100 - 1e-6, 0.0)) / 100; }

/// The first contact with one of them while the problem's joints stand at `q` for so many seconds.
[[nodiscard]] std::optional<Failure> prove_waiting(const Query& query, const Config& q, double seconds);

/// The same once the last step is over, until the last time in any obstacle's motion.
[[nodiscard]] std::optional<Failure> prove_aftermath(const CellState& cell, CollisionWorkspace& workspace,
                                                     const Deadline& deadline);

/// The failure for a contact on a curve, with its time. @param q  The configuration then.
[[nodiscard]] Failure timed_failure(const Query& query, const Config& q, const Contact& contact);
}  // namespace clearway::detail
