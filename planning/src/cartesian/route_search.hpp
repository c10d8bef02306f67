#pragma once
#include "planning/src/cartesian/tracker.hpp"
#include "planning/src/search/goal_sampler.hpp"

namespace clearway::detail {
struct RouteOptions {
  int round = 0;        ///< Each looks at more routes than the last.
  bool greedy = false;  ///< Whether to track the path with the least motion, and with no regard to collisions.
  bool rewind = false;  ///< Whether a route may begin whole turns of a joint from where it was meant to.
  double speed = 0;     ///< The tool's.
};

/// Where and why following a path ends.
struct DeadEnd {
  double place = -1;
  Failure why{};
  Config q{};
};

struct Routes {
  std::vector<Route> found;  ///< The best first. They may collide, if all do.
  DeadEnd farthest;          ///< If there are none.
  bool had_choice = false;   ///< Whether a later round could find others.
};

/// Ways for the joints to take the tool along all of its path, from any of some configurations at its first pose.
[[nodiscard]] Routes find_routes(Tracker& tracker, const std::string& tool, const std::vector<GoalSampler::End>& roots,
                                 const RouteOptions& options);
}  // namespace clearway::detail
