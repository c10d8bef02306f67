#pragma once
#include <cstdint>
#include <stop_token>
#include <string>
#include <variant>
#include <vector>

#include "clearway/kinematics/inverse.hpp"

namespace clearway {
/// A value for each joint of the group. A continuous joint may end a whole number of turns from it.
struct JointGoal {
  Config q{};
};
/// A state that the robot's SRDF names. Planned joints that it leaves out end where they start.
struct NamedGoal {
  std::string state{};
};
using Goal = std::variant<JointGoal, NamedGoal, PoseGoal>;

struct PlanOptions {
  std::string planner = "rrt-connect";  ///< One of `planner_names()`.
  std::uint64_t seed = 0;               ///< With the default planner, the same request gives the same points.
  double timeout = 5;                   ///< Seconds after which the search gives up.
  double refine = 0;                    ///< Seconds to spend on a quicker motion, once one is found.
  bool path_only = false;               ///< Stop at a proved path, with no timing.
  std::stop_token cancel{};             ///< Lets another thread end the plan early.
};

/// "rrt-connect", and OMPL's planners as "ompl:RRTConnect" and so on.
[[nodiscard]] std::vector<std::string> planner_names();
}  // namespace clearway
