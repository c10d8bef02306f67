#include "benchmarks/baseline/ompl_recipe.hpp"

#include <ompl/base/spaces/RealVectorStateSpace.h>
#include <ompl/geometric/SimpleSetup.h>
#include <ompl/geometric/planners/rrt/RRTConnect.h>

#include <algorithm>
#include <numbers>

namespace clearway::baseline {
namespace {
namespace ob = ompl::base;
namespace og = ompl::geometric;

/// The joint limits, with one turn for a continuous joint, widened if need be to hold the start and the goal.
ob::StateSpacePtr joint_space(const JointGroup& group, const Config& start, const Config& goal) {
  auto space = std::make_shared<ob::RealVectorStateSpace>();
  for (Eigen::Index i = 0; i < group.size(); ++i) {
    const bool is_continuous = std::isinf(group.limits().upper[i]);
    space->addDimension(std::min({is_continuous ? -std::numbers::pi : group.limits().lower[i], start[i], goal[i]}),
                        std::max({is_continuous ? std::numbers::pi : group.limits().upper[i], start[i], goal[i]}));
  }
  return space;
}
}  // namespace

void set_up_ompl(std::uint32_t seed) {
  ompl::msg::noOutputHandler();
  ompl::RNG::setSeed(seed);
}

PlanResult plan_with_ompl(const JointGroup& group, FclChecker& checker, const Config& start, const Config& goal,
                          double timeout) {
  if (!checker.is_free(start)) return {Status::kStartInCollision, "FCL finds the start in collision"};
  if (!checker.is_free(goal)) return {Status::kGoalInCollision, "FCL finds the goal in collision"};

  const auto values_of = [size = group.size()](const ob::State* state) {
    return Eigen::Map<const Config>(state->as<ob::RealVectorStateSpace::StateType>()->values, size);
  };
  og::SimpleSetup setup(joint_space(group, start, goal));
  const auto state_of = [&setup](const Config& q) {
    ob::ScopedState<> state(setup.getStateSpace());
    state = std::vector<double>(q.begin(), q.end());
    return state;
  };
  setup.setStateValidityChecker([&](const ob::State* state) { return checker.is_free(values_of(state)); });
  setup.getSpaceInformation()->setStateValidityCheckingResolution(0.005);
  setup.setPlanner(std::make_shared<og::RRTConnect>(setup.getSpaceInformation()));
  setup.setStartAndGoalStates(state_of(start), state_of(goal));
  // Given only seconds, OMPL would start a thread to watch the clock, and wait for it to end.
  if (setup.solve(ob::timedPlannerTerminationCondition(timeout)) != ob::PlannerStatus::EXACT_SOLUTION) {
    return {Status::kTimeout, "RRTConnect found no path in time"};
  }
  setup.simplifySolution();

  PlanResult result{Status::kSuccess};
  for (const ob::State* state : setup.getSolutionPath().getStates()) result.path.emplace_back(values_of(state));
  result.stats.path_length = setup.getSolutionPath().length();
  return result;
}
}  // namespace clearway::baseline
