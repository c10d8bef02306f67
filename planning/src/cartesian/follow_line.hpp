#pragma once
#include <variant>

#include "clearway/trajectory/internal/smooth_path.hpp"
#include "planning/src/proof/goal.hpp"
#include "planning/src/proof/resting_contacts.hpp"

namespace clearway::detail {
/// A smooth path, on one branch of the inverse kinematics, along which a tool keeps to a line.
struct LinePath {
  Trajectory path;  ///< As in smooth_path.hpp. It is proved free.
  double max_rate;  ///< In shares a second, for the tool's speed.
};

/// Follows a line from the problem's start, or says how far it got and why.
[[nodiscard]] std::variant<LinePath, Failure> follow_line(Problem& problem, const ResolvedGoal& target,
                                                          const EndRules& rules);

/// Times such a path within the tool's speed and every limit.
[[nodiscard]] Trajectory time_line(const Problem& problem, const LinePath& line, const Passing& passing);
}  // namespace clearway::detail
