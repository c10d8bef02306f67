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
  bool gave_way = true;  ///< Whether the search may have asked less clearance than this end and this way need.
};

struct SearchBudget {
  /// For the default planner, which otherwise goes on until the validator's deadline.
  std::int64_t tries = std::numeric_limits<std::int64_t>::max();
  /// If there already is a motion: the seconds that another may take at most. The search then keeps all its clearance.
  std::optional<double> duration{};
};

/// A shortened path from `from`, out of any resting contacts there, by the planner of that name. It leaves in the
/// validator the clearance that the path keeps.
[[nodiscard]] Outcome<FoundPath> find_path(MotionValidator& validator, const Config& from, GoalSampler& ends,
                                           const std::string& planner, const SearchBudget& budget);

/// A path that `find_path` found or, if that tilts a load for nothing, another that does not and is about as quick.
/// The validator then keeps to that too.
[[nodiscard]] Path keep_level(MotionValidator& validator, Path path, const std::vector<Load>& loads);

/// A path that `find_path` found or, if a continuous joint goes the long way round between two corners, one on which it
/// goes the short way.
[[nodiscard]] Path unwound(MotionValidator& validator, Path path, const ResolvedGoal& goal);

/// `q` itself if it has no resting contact that the move can change. Otherwise a free configuration nearby, to which a
/// straight motion leaves them.
[[nodiscard]] Outcome<Config> find_escape(MotionValidator& validator, const Config& q, const RestingRules& rules);

/// Our own RRT-Connect. It searches by sampled checks, and checks continuously only the motions that it returns.
[[nodiscard]] std::optional<FoundPath> rrt_connect(MotionValidator& validator, const Config& from, GoalSampler& ends,
                                                   const SearchBudget& budget);

/// The names of the planners of OMPL that are offered, each beginning "ompl:".
[[nodiscard]] std::vector<std::string> ompl_planner_names();
/// One of those, which checks continuously every motion that it accepts. One that optimizes does so, for most of the
/// time that is left, if there already is a motion.
[[nodiscard]] std::optional<FoundPath> ompl_search(const std::string& name, MotionValidator& validator,
                                                   const Config& from, GoalSampler& ends, const SearchBudget& budget);

/// Shortens a valid path by a bounded amount of work. Its ends stay, and it is still valid.
[[nodiscard]] Path shorten(MotionValidator& validator, Path path);

/// By joint, how many times slower it is than most, from 1 to 20. Its detours cost that much more time.
[[nodiscard]] std::vector<double> slowness_of(const Config& velocity);
[[nodiscard]] double length_of(const Path& path);
}  // namespace clearway::detail
