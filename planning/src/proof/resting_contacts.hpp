#pragma once
#include <optional>
#include <string>
#include <vector>

#include "planning/src/problem.hpp"

// A rest is a pair, of a body of the robot and an obstacle, that is not free at one end of a motion. It is held to a
// weaker demand until it is clear. docs/tasks.md gives the rules.
namespace clearway::detail {
/// Which rests one end of a motion may have.
struct RestRules {
  /// Any link may be inside the margin, and any attached body may touch. So it is at every start.
  bool anything = false;
  bool may_stay = false;             ///< Whether a rest at the start may still be one at the end.
  std::vector<std::string> parts{};  ///< Attached bodies that may touch.
  std::vector<NamePair> hand{};      ///< A link of a gripper and its part, which have no margin and may touch.
  std::vector<NamePair> grip{};      ///< The same, for its touch links. They may begin a move at any depth.
  bool gripping = false;             ///< Whether those close or open, and so may sink into the part.
};

/// The rules for the two ends of a motion.
struct EndRules {
  RestRules leaving{.anything = true};
  RestRules arriving{};
};

/// Whether a configuration is free but for the rests that the rules permit.
[[nodiscard]] bool may_rest(Problem& problem, const Config& q, const RestRules& rules);

/// The problem's world, with each rest at its start excused that no joint of its group can change. Nothing if there
/// are none, or the rules do not permit them all.
[[nodiscard]] std::optional<World> without_still_rests(Problem& problem, const RestRules& rules);

/// As `CollisionChecker::first_contact`, with the rests that the rules permit at each end.
[[nodiscard]] std::optional<TimedProximity> first_contact(Problem& problem, const Trajectory& trajectory,
                                                          const EndRules& rules);

/// As `CollisionChecker::clearance`, for the pairs that are free at both ends.
[[nodiscard]] std::optional<TimedProximity> clearance_of_others(Problem& problem, const Trajectory& trajectory);

/// `q` itself if it is free. Otherwise a free configuration nearby to which a straight motion leaves its rests.
[[nodiscard]] std::optional<Config> step_clear(Problem& problem, const Config& q, const RestRules& rules);
}  // namespace clearway::detail
