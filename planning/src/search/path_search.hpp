#pragma once
#include <optional>
#include <string>
#include <vector>

#include "planning/src/search/goal_sampler.hpp"

namespace clearway::detail {
/// Straight motions from the start to one of a goal set's ends, each of them proved.
struct Found {
  Path path;
  std::size_t end;
};

/// Our own RRT-Connect. It searches by guesses, and proves only the motions that it returns.
/// Returns nothing once the budget is spent.
[[nodiscard]] std::optional<Found> rrt_connect(Problem& problem, GoalSampler& goals, const Budget& budget);

/// A shortened path by the planner of that name, or nothing once the budget is spent.
[[nodiscard]] std::optional<Found> find_path(const std::string& planner, Problem& problem, GoalSampler& goals,
                                             const Budget& budget);
/// Why no path was found from the problem's start to `end`.
[[nodiscard]] Failure no_path(const Problem& problem, const Config& end, double timeout);

/// The names of the planners of OMPL that are offered, each beginning "ompl:".
[[nodiscard]] std::vector<std::string> ompl_planner_names();
/// One of those, which proves every motion that it accepts.
[[nodiscard]] std::optional<Found> ompl_search(const std::string& name, Problem& problem, GoalSampler& goals,
                                               const Budget& budget);
}  // namespace clearway::detail
