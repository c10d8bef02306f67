#include "clearway/planning/internal/bounded_path.hpp"

#include "clearway/trajectory/internal/splice.hpp"
#include "planning/src/search/path_search.hpp"

namespace clearway::detail {
std::vector<Config> bounded_path(const CollisionModel& model, const World& world, const Config& start, const Goal& goal,
                                 const PlanOptions& options) {
  // More of either reach harder goals, and take longer to give up on hopeless ones.
  constexpr int kRoundsOfIk = 32;
  constexpr std::int64_t kTries = 20'000;
  const Deadline deadline(std::numeric_limits<double>::infinity(), options.cancel);
  const Request request(model, world, at_rest(start), {MoveStep{{goal}}}, CommonConstraints(options), false,
                        Claim::kPath);
  try {
    MotionValidator validator(MoveProblem(request, request.cell, 0, deadline), options.seed, deadline,
                              options.clearance);
    GoalSampler ends(validator, validator.problem.goals, {0}, {}, options.seed);
    if (ends.find_first(2, kRoundsOfIk)) return {};
    Outcome<FoundPath> found = find_path(validator, start, ends, PlanOptions().planner, {kTries});
    if (auto* path = std::get_if<FoundPath>(&found)) return std::move(path->corners);
    return {};
  } catch (const Interrupted&) {
    return {};
  }
}
}  // namespace clearway::detail
