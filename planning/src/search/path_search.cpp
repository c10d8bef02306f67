#include "planning/src/search/path_search.hpp"

#include <algorithm>
#include <numbers>

#include "clearway/kinematics/internal/turns.hpp"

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

/// Asks the full clearance again of every pair that the ends of a path and its way allow it for.
void restore_clearance(MotionValidator& validator, const ContactTable& at_start, const Path& path) {
  const ContactTable searched = std::exchange(validator.clear_table, at_start);
  validator.make_room(path.back());
  Spline line;
  for (std::size_t i = 1; i < path.size(); ++i) {
    line.set_line(path[i - 1].data(), path[i].data(), static_cast<int>(path[i].size()));
    while (const auto contact = continuous_check(validator.clear_query(), line, ContactSearch::kQuick)) {
      const double kept = searched.rule(contact->pair.first, contact->pair.second, contact->kind, 0).distance;
      if (kept >= contact->required) break;
      validator.clear_table.cap_clearance(contact->pair, kept);
    }
  }
}
}  // namespace

Outcome<FoundPath> find_path(MotionValidator& validator, const Config& from, GoalSampler& ends,
                             const std::string& planner, const SearchBudget& budget) {
  if (ends.ends().front().q == from) return FoundPath{{from}, 0};
  const Outcome<Config> escape = find_escape(validator, from, validator.problem.leaving);
  if (const auto* failure = std::get_if<Failure>(&escape)) return placed(FailurePlace::kStart, *failure);
  const auto& first = std::get<Config>(escape);
  validator.admit(first);
  validator.reset_clearance();
  validator.make_room(first);
  const ContactTable at_start = validator.clear_table;
  std::optional<FoundPath> found;
  try {
    found = planner.starts_with("ompl:") ? ompl_search(planner, validator, first, ends, budget)
                                         : rrt_connect(validator, first, ends, budget);
  } catch (const Interrupted&) {
    found.reset();
  }
  if (!found) return no_path(validator, first, ends.ends().front().q);
  if (found->gave_way && validator.clearance > 0) restore_clearance(validator, at_start, found->corners);
  found->corners = shorten(validator, std::move(found->corners));
  found->corners.insert(found->corners.begin(), from);
  found->corners.erase(std::unique(found->corners.begin(), found->corners.end()), found->corners.end());
  return std::move(*found);
}

Path keep_level(MotionValidator& validator, Path path, const std::vector<Load>& loads) {
  constexpr double kFairTilt = 0.4;  // Radians. Less leaves the search less room.
  constexpr double kAboutAsQuick = 1.2;
  constexpr std::int64_t kTries = 600;
  const MoveProblem& problem = validator.problem;
  const std::size_t known = validator.constraints.size();
  for (const Load& load : loads) {
    if (load.needless_tilt(path) <= kFairTilt) continue;
    const double most =
        std::min(std::max(load.tilt(path.front()), load.tilt(path.back())) + kFairTilt, std::numbers::pi);
    validator.constraints.push_back(
        make_tilt(problem.group(), problem.cell.world(), {load.name, to_eigen(load.up), {0, 0, 1}, most}));
  }
  if (validator.constraints.size() == known) return path;
  const auto duration_of = [&problem](const Path& corners) {
    Config travel = Config::Zero(problem.start.size());
    double cruising = 0;
    for (std::size_t i = 1; i < corners.size(); ++i) {
      travel += (corners[i] - corners[i - 1]).cwiseAbs();
      cruising += problem.cruising_time(corners[i - 1], corners[i]);
    }
    return std::max(cruising, problem.least_time(Config::Zero(travel.size()), travel));
  };
  const double longest = kAboutAsQuick * duration_of(path);
  const ContactTable kept = validator.clear_table;
  GoalSampler end(validator, {path.back(), 0, 0});
  Outcome<FoundPath> level = find_path(validator, path.front(), end, PlanOptions().planner, {kTries, longest});
  if (auto* found = std::get_if<FoundPath>(&level); found != nullptr && duration_of(found->corners) <= longest)
    return std::move(found->corners);
  validator.constraints.resize(known);
  validator.clear_table = kept;
  return path;
}

Path unwound(MotionValidator& validator, Path path, const ResolvedGoal& goal) {
  constexpr double kWorthIt = 1;  // Radians.
  constexpr std::int64_t kTries = 600;
  const MoveProblem& problem = validator.problem;
  const auto cruising = [&problem](const Path& corners) {
    double time = 0;
    for (std::size_t i = 1; i < corners.size(); ++i) time += problem.cruising_time(corners[i - 1], corners[i]);
    return time;
  };
  for (Eigen::Index j = 0; j < path.front().size(); ++j) {
    if (!wraps(problem.group(), j)) continue;
    const auto [least, most] = std::ranges::minmax_element(path, {}, [j](const Config& q) { return q[j]; });
    const auto first = std::min(least, most);
    const auto last = std::max(least, most);
    const double way = (*last)[j] - (*first)[j];
    if ((first == path.begin() && last + 1 == path.end()) || 2 * (std::abs(way) - std::numbers::pi) < kWorthIt)
      continue;
    Path after(last, path.end());
    for (Config& q : after) q[j] -= std::copysign(2 * std::numbers::pi, way);
    if (goal_missed(problem.group(), goal, after.back())) continue;
    const ContactTable kept = validator.clear_table;
    for (const Config& q : after) validator.admit(q);
    GoalSampler other(validator, {after.front(), 0, 0});
    const std::optional<FoundPath> rest =
        rrt_connect(validator, *first, other, {kTries, problem.least_time(*first, *last)});
    Path whole(path.begin(), first);
    if (rest) {
      whole.insert(whole.end(), rest->corners.begin(), rest->corners.end());
      whole.insert(whole.end(), after.begin() + 1, after.end());
      whole = shorten(validator, std::move(whole));
    }
    if (rest && cruising(whole) < cruising(path)) {
      path = std::move(whole);
    } else {
      validator.clear_table = kept;
    }
  }
  return path;
}

double length_of(const Path& path) {
  double length = 0;
  for (std::size_t i = 1; i < path.size(); ++i) length += (path[i] - path[i - 1]).norm();
  return length;
}
}  // namespace clearway::detail
