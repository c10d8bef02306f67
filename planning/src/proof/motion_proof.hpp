#pragma once
#include <optional>
#include <vector>

#include "planning/src/proof/goal.hpp"
#include "planning/src/proof/resting_contacts.hpp"

namespace clearway::detail {
/// What must hold in one move's share of a trajectory, which begins where the leg before it ends.
struct Leg {
  double until;
  const std::vector<Tilt>* tilts;
  const ResolvedGoal* target = nullptr;  ///< If there is one, it is reached at `until`, by a line if it asks for one.
};

[[nodiscard]] CheckResult fault_at(Status status, double time, const std::string& what);

/// The proof of a trajectory, from its points alone: limits, torques, collisions, and each leg.
/// Returns the first fault. The trajectory has the group's joints in the group's order.
[[nodiscard]] std::optional<CheckResult> first_fault(Problem& problem, const Trajectory& trajectory,
                                                     const std::vector<Leg>& legs, const EndRules& rules);

/// As above, with the problem's own tilts throughout, and no target.
[[nodiscard]] std::optional<CheckResult> first_fault(Problem& problem, const Trajectory& trajectory,
                                                     const EndRules& rules = {});

/// `slow_down`, with the problem's loads.
[[nodiscard]] Trajectory within_limits(const Problem& problem, const Trajectory& trajectory);
[[nodiscard]] Trajectory within_limits(const Problem& problem, const Trajectory& trajectory,
                                       std::vector<double>& marks);
}  // namespace clearway::detail
