#include "planning/src/search/path_search.hpp"

#include "clearway/core/internal/text.hpp"
#include "planning/src/search/shorten.hpp"

namespace clearway::detail {
std::optional<Found> find_path(const std::string& planner, Problem& problem, GoalSampler& goals, const Budget& budget) {
  if (goals.ends().front().q == problem.start) return Found{{problem.start}, 0};
  auto found =
      planner.starts_with("ompl:") ? ompl_search(planner, problem, goals, budget) : rrt_connect(problem, goals, budget);
  if (found) shorten(problem, found->path);
  return found;
}

Failure no_path(const Problem& problem, const Config& end, double timeout) {
  std::string message = "no path was found in " + number(timeout) + " s";
  if (!problem.conditions.tilts().empty()) message += " that keeps the constraints";
  if (problem.conditions.loads()) message += " along which the load can be held";
  message += ", though the start and the goal are free";
  CollisionWorkspace workspace;
  if (const auto contact = problem.checker.first_contact(problem.start, end, workspace)) {
    message += "; " + number(100 * contact->time, 3) + "% of the way along, the direct motion " +
               describe(*contact, problem.world.margin());
  }
  return {Status::kTimeout, message, values_of(problem.group, end)};
}
}  // namespace clearway::detail
