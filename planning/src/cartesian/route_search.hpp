#pragma once
#include "planning/src/cartesian/tracker.hpp"
#include "planning/src/search/goal_sampler.hpp"

namespace clearway::detail {
struct RouteOptions {
  int round;        ///< Each looks at more routes than the last.
  bool greedy;      ///< Whether to track the path with the least motion, and with no regard to collisions.
  bool from_start;  ///< Whether a route must begin where the arm is.
  bool may_touch;   ///< Whether the routes that collide least will do, as where a part rests on its table.
  double speed;     ///< The tool's.
};

/// Where and why following a path ends.
struct DeadEnd {
  double place = -1;
  Failure why{};
  Config q{};
};

struct Routes {
  std::vector<Route> found;  ///< The best first.
  DeadEnd farthest;          ///< If there are none. It has no place if no route leads back to the path's first pose.
  bool had_choice = false;   ///< Whether a later round could find others.
};

/// Ways for the joints to take the tool along all of its path, through any of some configurations at one place.
[[nodiscard]] Routes find_routes(Tracker& tracker, const std::string& tool, double place,
                                 const std::vector<GoalSampler::End>& roots, const RouteOptions& options);
}  // namespace clearway::detail
