#pragma once
#include "planning/src/pipeline.hpp"
#include "planning/src/proof/shared_cell.hpp"

namespace clearway::detail {
/// What an arm would do if the others stood still, or what it has been given to do.
struct SoloPlan {
  std::vector<Segment> segments{};
  std::optional<PlannedTask> task{};  ///< If its moves can be given other times.
  /// The plain steps before which it stands out of the way of all that moves, in order, and then the count of all.
  std::vector<std::size_t> waits{};
};

struct ArmFailure {
  std::size_t arm;
  Failure failure;
};

struct Coordination {
  std::size_t first_arm = 0;  ///< Of arms that are ready at the same time, this goes first, and then the next.
  int rounds = 1;             ///< As in `Request`.
  double padding = 0;         ///< Of the other arms.
};

/// Fits the arms' tasks in among each other, a stretch at a time: from one place where an arm can wait to the next.
/// The arm that is ready first takes the earliest times that the others' stretches so far leave free.
/// @param options  By arm. @throws Interrupted
[[nodiscard]] std::variant<std::vector<std::vector<Segment>>, ArmFailure> coordinate(
    const SharedCell& cell, const std::vector<SoloPlan>& plans, const std::vector<PlanOptions>& options,
    const Coordination& how, const Deadline& deadline);
}  // namespace clearway::detail
