#pragma once
#include <memory>
#include <optional>

#include "clearway/trajectory/internal/grid.hpp"
#include "planning/src/budget.hpp"
#include "planning/src/cartesian/follow_line.hpp"
#include "planning/src/cell.hpp"
#include "planning/src/proof/motion_proof.hpp"

namespace clearway::detail {
/// How a move that begins in motion comes to rest, proved.
struct Braking {
  Grid grid;
  EntryRamp lead;
  Trajectory trajectory;
};

/// One move of a task, while it is planned.
struct Move {
  [[nodiscard]] Leg leg(double until) const { return {until, &problem->conditions.tilts(), &targets[goal]}; }

  /// For a move that has been planned.
  [[nodiscard]] const Trajectory& planned() const { return trajectory.value(); }

  std::size_t step = 0;
  bool stop = false;
  std::shared_ptr<const Cell> cell{};  ///< At its start.
  std::unique_ptr<Problem> problem{};
  std::vector<ResolvedGoal> targets{};
  EndRules rules{};
  std::optional<Braking> braking{};

  // What has been chosen.
  std::size_t goal = 0;
  Config end{};
  std::optional<LinePath> line{};
  Path path{};
  std::optional<Trajectory> trajectory{};  ///< Proved, and ending at rest.
};

/// Finds the move's `braking` from a moving state, or says why there is none.
[[nodiscard]] std::optional<Failure> find_braking(Move& move, const TrajectoryPoint& state);

/// Gives the move a `path` and a `trajectory` to the end that has been chosen, or says why not.
/// If it has them already, they are replaced only by quicker ones.
[[nodiscard]] std::optional<Failure> plan_move(Move& move, const PlanOptions& options, const Budget& budget);

/// A trajectory near the path of a planned move that is not straight, which is still to be proved.
/// @param first, last  The states at its ends. Null leaves an end as it is.
[[nodiscard]] Trajectory pass_through(Move& move, const TrajectoryPoint* first, const TrajectoryPoint* last);
}  // namespace clearway::detail
