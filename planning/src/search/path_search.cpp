#include "planning/src/search/path_search.hpp"

#include <algorithm>

namespace clearway::detail {
namespace {
Failure no_path(MotionValidator& validator, const Config& from, const Config& end) {
  constexpr double kSecondsToExplain = 1e-3;  // It takes microseconds, unless the direct motion grazes for long.
  const MoveProblem& problem = validator.problem;
  Failure failure{FailureKind::kNoPath, {}, {{"timeout", validator.deadline.seconds()}}};
  if (!problem.constraints.empty()) failure.amounts["constraints"] = static_cast<double>(problem.constraints.size());
  if (problem.torque)
    failure.amounts["torque_limits"] = static_cast<double>(problem.torque->limits().array().isFinite().count());
  failure.configuration = values_of(problem.group(), end);
  Spline line;
  line.set_line(from.data(), end.data(), static_cast<int>(from.size()));
  try {
    const Deadline deadline(kSecondsToExplain, {});
    if (const auto contact =
            continuous_check(problem.query(validator.workspace, deadline), line, ContactSearch::kFirst)) {
      const BodyIndex& bodies = bodies_of(*problem.world);
      const double margin = std::max(contact->required, 0.0);
      failure.names = {bodies.name(contact->pair.first), bodies.name(contact->pair.second)};
      failure.causes.push_back({FailureKind::kContact,
                                failure.names,
                                {{"distance", margin}, {"margin", margin}, {"progress", contact->time}},
                                FailurePlace::kPath});
    }
  } catch (const Interrupted&) {
    return failure;
  }
  return failure;
}
}  // namespace

Outcome<FoundPath> find_path(MotionValidator& validator, const Config& from, GoalSampler& ends,
                             const std::string& planner, std::int64_t max_tries) {
  if (ends.ends().front().q == from) return FoundPath{{from}, 0};
  const Outcome<Config> escape = find_escape(validator, from, validator.problem.leaving);
  if (const auto* failure = std::get_if<Failure>(&escape)) return placed(FailurePlace::kStart, *failure);
  const auto& first = std::get<Config>(escape);
  validator.admit(first);
  std::optional<FoundPath> found;
  try {
    found = planner.starts_with("ompl:") ? ompl_search(planner, validator, first, ends)
                                         : rrt_connect(validator, first, ends, max_tries);
  } catch (const Interrupted&) {
    found.reset();
  }
  if (!found) return no_path(validator, first, ends.ends().front().q);
  found->corners = shorten(validator, std::move(found->corners));
  found->corners.insert(found->corners.begin(), from);
  found->corners.erase(std::unique(found->corners.begin(), found->corners.end()), found->corners.end());
  return std::move(*found);
}

double length_of(const Path& path) {
  double length = 0;
  for (std::size_t i = 1; i < path.size(); ++i) length += (path[i] - path[i - 1]).norm();
  return length;
}
}  // namespace clearway::detail
