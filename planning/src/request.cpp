#include "planning/src/request.hpp"

#include <algorithm>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/core/internal/validate.hpp"
#include "clearway/trajectory/internal/splice.hpp"
#include "planning/src/search/path_search.hpp"

namespace clearway {
std::vector<std::string> planner_names() {
  std::vector<std::string> names = detail::ompl_planner_names();
  names.insert(names.begin(), PlanOptions().planner);
  return names;
}

void detail::require_valid(const JointGroup& group, const PlanOptions& options) {
  if (!(options.timeout > 0))
    throw InputError("the timeout is " + number(options.timeout) + ", but must be above 0 seconds");
  if (!(options.refine >= 0) || !std::isfinite(options.refine)) {
    throw InputError("the time to refine is " + number(options.refine) + ", but must be 0 or more seconds");
  }
  static const std::vector<std::string> names = planner_names();
  if (std::ranges::count(names, options.planner) == 0) {
    throw InputError("there is no planner " + quote(options.planner) + did_you_mean(options.planner, names) +
                     " The planners are " + quote_all(names));
  }
  if (group.size() == 0) throw InputError("the group has no movable joint, so there is nothing to plan");
}

std::vector<Eigen::Index> detail::group_order(const JointGroup& group, const std::vector<std::string>& names,
                                              const std::string& what) {
  if (!std::ranges::is_permutation(names, group.joint_names())) {
    throw InputError("the " + what + " has the joints " + quote_all(names) + ", but the group has " +
                     quote_all(group.joint_names()) + "; plan or check with a group of the same joints");
  }
  std::vector<Eigen::Index> order;
  for (const std::string& name : group.joint_names()) order.push_back(std::ranges::find(names, name) - names.begin());
  return order;
}

bool detail::has_line(const std::vector<Goal>& goals) {
  return std::ranges::any_of(goals, [](const Goal& goal) { return std::holds_alternative<LinearGoal>(goal); });
}

TrajectoryPoint detail::start_state(const JointGroup& group, ConfigView start, const Config& velocity,
                                    const Config& acceleration) {
  require_checkable(start, group, "the start");
  TrajectoryPoint state = at_rest(start);
  if (velocity.size() > 0) state.velocities = velocity;
  if (acceleration.size() > 0) state.accelerations = acceleration;
  require_config(state.velocities, group.size(), "the start velocity");
  require_config(state.accelerations, group.size(), "the start acceleration");
  return state;
}
}  // namespace clearway
