#pragma once
#include <optional>
#include <string>
#include <vector>

#include "planning/src/search/goal_sampler.hpp"

namespace clearway::detail {
/// Straight motions to one of a sampler's ends, each of them checked continuously.
struct FoundPath {
  Path corners;
  std::size_t end;
};

/// A shortened path from `from`, out of any resting contacts there, by the planner of that name.
/// @param max_tries  For the default planner, which otherwise goes on until the validator's deadline.
[[nodiscard]] Outcome<FoundPath> find_path(MotionValidator& validator, const Config& from, GoalSampler& ends,
                                           const std::string& planner, std::int64_t max_tries);

/// `q` itself if it has no resting contact that the move can change. Otherwise a free configuration nearby, to which a
/// straight motion leaves them.
[[nodiscard]] Outcome<Config> find_escape(MotionValidator& validator, const Config& q, const RestingRules& rules);

/// Our own RRT-Connect. It searches by sampled checks, and checks continuously only the motions that it returns.
[[nodiscard]] std::optional<FoundPath> rrt_connect(MotionValidator& validator, const Config& from, GoalSampler& ends,
                                                   std::int64_t max_tries);

/// The names of the planners of OMPL that are offered, each beginning "ompl:".
[[nodiscard]] std::vector<std::string> ompl_planner_names();
/// One of those, which checks continuously every motion that it accepts.
[[nodiscard]] std::optional<FoundPath> ompl_search(const std::string& name, MotionValidator& validator,
                                                   const Config& from, GoalSampler& ends);

/// Shortens a valid path by a bounded amount of work. Its ends stay, and it is still valid.
[[nodiscard]] Path shorten(MotionValidator& validator, Path path);

[[nodiscard]] double length_of(const Path& path);
}  // namespace clearway::detail
