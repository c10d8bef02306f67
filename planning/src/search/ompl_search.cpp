// OMPL's planners on our checker. This is the only file that includes OMPL.
#include <ompl/base/goals/GoalStates.h>
#include <ompl/base/objectives/PathLengthOptimizationObjective.h>
#include <ompl/base/spaces/RealVectorStateSpace.h>
#include <ompl/geometric/PathGeometric.h>
#include <ompl/geometric/planners/informedtrees/BITstar.h>
#include <ompl/geometric/planners/kpiece/BKPIECE1.h>
#include <ompl/geometric/planners/kpiece/KPIECE1.h>
#include <ompl/geometric/planners/prm/PRM.h>
#include <ompl/geometric/planners/rrt/RRT.h>
#include <ompl/geometric/planners/rrt/RRTConnect.h>
#include <ompl/geometric/planners/rrt/RRTstar.h>

#include <algorithm>
#include <mutex>
#include <numeric>

#include "planning/src/search/path_search.hpp"

namespace clearway::detail {
namespace {
namespace ob = ompl::base;
namespace og = ompl::geometric;

/// The shares of the time left for a search that keeps all the clearance, and for one that optimizes its path.
constexpr double kShareForClearance = 0.25;
constexpr double kShareForOptimizing = 0.8;

const double* data_of(const ob::State* state) { return state->as<ob::RealVectorStateSpace::StateType>()->values; }

template <class Planner>
ob::PlannerPtr make(const ob::SpaceInformationPtr& space) {
  return std::make_shared<Planner>(space);
}
struct Offered {
  const char* name;
  ob::PlannerPtr (*make)(const ob::SpaceInformationPtr&);
};
constexpr std::array kOffered{
    Offered{"ompl:RRTConnect", make<og::RRTConnect>}, Offered{"ompl:RRT", make<og::RRT>},
    Offered{"ompl:RRTstar", make<og::RRTstar>},       Offered{"ompl:PRM", make<og::PRM>},
    Offered{"ompl:BITstar", make<og::BITstar>},       Offered{"ompl:KPIECE1", make<og::KPIECE1>},
    Offered{"ompl:BKPIECE1", make<og::BKPIECE1>},
};

class SeededSampler : public ob::RealVectorStateSampler {
 public:
  SeededSampler(const ob::StateSpace* space, std::uint32_t seed) : RealVectorStateSampler(space) {
    rng_.setLocalSeed(seed);
  }
};

/// For KPIECE: the two joints that move the robot most. OMPL's own projection aborts on spaces of one or two joints.
class LeadingJoints : public ob::ProjectionEvaluator {
 public:
  LeadingJoints(const ob::StateSpace* space, const detail::MotionValidator& validator)
      : ProjectionEvaluator(space), joints_(validator.low.size()) {
    const auto sweep = [&validator](int j) {
      return leverage_of(*validator.problem.world)[j] * (validator.high[j] - validator.low[j]);
    };
    std::iota(joints_.begin(), joints_.end(), 0);
    std::ranges::stable_sort(joints_, std::greater(), sweep);
    joints_.resize(std::min<std::size_t>(joints_.size(), 2));
    for (const int j : joints_) cellSizes_.push_back(std::max(validator.high[j] - validator.low[j], 1e-3) / 20);
    defaultCellSizes_ = false;
  }

  [[nodiscard]] unsigned getDimension() const override { return static_cast<unsigned>(joints_.size()); }
  void project(const ob::State* state, Eigen::Ref<Eigen::VectorXd> projection) const override {
    for (Eigen::Index i = 0; i < projection.size(); ++i) projection[i] = data_of(state)[joints_[i]];
  }

 private:
  std::vector<int> joints_;
};

/// Accepts only motions that pass the continuous check. It takes a lock, as PRM asks from two threads.
class ContinuousValidator : public ob::MotionValidator {
 public:
  ContinuousValidator(ob::SpaceInformation* space, detail::MotionValidator& validator)
      : MotionValidator(space), validator_(validator) {}

  bool is_valid(const ob::State* state) const {
    const std::scoped_lock lock(mutex_);
    return si_->satisfiesBounds(state) && is_free(validator_.query(), data_of(state)) &&
           validator_.keeps_constraints(data_of(state), data_of(state));
  }

  bool checkMotion(const ob::State* from, const ob::State* to) const override {
    const std::scoped_lock lock(mutex_);
    try {
      return validator_.is_valid(data_of(from), data_of(to));
    } catch (const Interrupted&) {  // It must not unwind OMPL's threads.
      return false;
    }
  }

  bool checkMotion(const ob::State* from, const ob::State* to,
                   std::pair<ob::State*, double>& last_valid) const override {
    if (checkMotion(from, to)) return true;
    ob::State* part = si_->allocState();
    last_valid.second = 0;
    for (const double share : {0.5, 0.25}) {
      si_->getStateSpace()->interpolate(from, to, share, part);
      if (!checkMotion(from, part)) continue;
      last_valid.second = share;
      break;
    }
    if (last_valid.first != nullptr) si_->copyState(last_valid.first, last_valid.second > 0 ? part : from);
    si_->freeState(part);
    return false;
  }

 private:
  detail::MotionValidator& validator_;
  mutable std::mutex mutex_;
};

ob::SpaceInformationPtr make_space(detail::MotionValidator& validator) {
  const auto joints = static_cast<unsigned>(validator.low.size());
  auto space = std::make_shared<ob::RealVectorStateSpace>(joints);
  ob::RealVectorBounds bounds(joints);
  bounds.low.assign(validator.low.begin(), validator.low.end());
  bounds.high.assign(validator.high.begin(), validator.high.end());
  space->setBounds(bounds);
  space->registerDefaultProjection(std::make_shared<LeadingJoints>(space.get(), validator));
  space->setStateSamplerAllocator([&validator](const ob::StateSpace* of) {
    return std::make_shared<SeededSampler>(of, static_cast<std::uint32_t>(validator.random.next()) | 1U);
  });
  auto information = std::make_shared<ob::SpaceInformation>(space);
  auto continuous = std::make_shared<ContinuousValidator>(information.get(), validator);
  information->setMotionValidator(continuous);
  information->setStateValidityChecker([continuous](const ob::State* state) { return continuous->is_valid(state); });
  information->setup();
  return information;
}

ob::ProblemDefinitionPtr define(const ob::SpaceInformationPtr& space, const Config& start, const GoalSampler& ends,
                                bool optimizes) {
  const auto state_of = [&space](const Config& q) {
    ob::ScopedState<> state(space);
    state = std::vector<double>(q.data(), q.data() + q.size());
    return state;
  };
  auto definition = std::make_shared<ob::ProblemDefinition>(space);
  definition->addStartState(state_of(start));
  auto goal = std::make_shared<ob::GoalStates>(space);
  for (const GoalSampler::End& end : ends.ends()) goal->addState(state_of(end.q));
  definition->setGoal(goal);
  auto objective = std::make_shared<ob::PathLengthOptimizationObjective>(space);
  // Any path satisfies an infinite cost, so an optimizing planner then stops at its first.
  objective->setCostThreshold(optimizes ? objective->identityCost() : objective->infiniteCost());
  definition->setOptimizationObjective(objective);
  return definition;
}

/// Whatever the planner did, its path is taken only if it joins the start to an end by motions that pass the continuous
/// check here.
std::optional<FoundPath> accept(const og::PathGeometric& states, detail::MotionValidator& validator, const Config& from,
                                const GoalSampler& ends) {
  FoundPath found{{from}, 0};
  for (unsigned i = 1; i < states.getStateCount(); ++i) {
    const Config q = Eigen::Map<const Config>(data_of(states.getState(i)), validator.low.size());
    found.corners.emplace_back(q.cwiseMax(validator.problem.limits.lower).cwiseMin(validator.problem.limits.upper));
  }
  const auto gap = [&found](const GoalSampler::End& end) { return (end.q - found.corners.back()).norm(); };
  const auto end = std::ranges::min_element(ends.ends(), {}, gap);
  if (gap(*end) > 0) found.corners.push_back(end->q);
  found.end = end - ends.ends().begin();
  for (std::size_t i = 1; i < found.corners.size(); ++i) {
    if (!validator.continuous_check(found.corners[i - 1].data(), found.corners[i].data())) return std::nullopt;
  }
  return found;
}
}  // namespace

std::vector<std::string> ompl_planner_names() {
  std::vector<std::string> names;
  names.reserve(kOffered.size());
  for (const Offered& offered : kOffered) names.emplace_back(offered.name);
  return names;
}

std::optional<FoundPath> ompl_search(const std::string& name, detail::MotionValidator& validator, const Config& from,
                                     GoalSampler& ends, const SearchBudget& budget) {
  static std::once_flag silenced;  // OMPL writes to standard output unless it is told not to, for the whole process.
  std::call_once(silenced, [] { ompl::msg::setLogLevel(ompl::msg::LOG_NONE); });
  validator.hints.simplified = false;
  for (int round = 0; round < 8; ++round) ends.find_more();
  if (validator.low == validator.high) return std::nullopt;  // OMPL refuses a space with no extent.
  const Offered& offered = *std::ranges::find_if(kOffered, [&name](const Offered& one) { return name == one.name; });
  for (const GoalSampler::End& end : ends.ends()) validator.make_room(end.q);
  for (bool keeps_clear = validator.clearance > 0; !validator.deadline.expired(); keeps_clear = false) {
    const ob::SpaceInformationPtr space = make_space(validator);
    const ob::PlannerPtr planner = offered.make(space);
    const bool optimizes = budget.duration && planner->getSpecs().optimizingPaths;
    const ob::ProblemDefinitionPtr definition = define(space, from, ends, optimizes);
    planner->setProblemDefinition(definition);
    planner->setup();
    if (!keeps_clear && !budget.duration) validator.clear_table.set_clearance(0);
    const double share = keeps_clear && !budget.duration ? kShareForClearance : 1;
    const Deadline deadline = validator.deadline.share(optimizes ? kShareForOptimizing : share);
    const ob::PlannerStatus status =
        planner->solve(ob::PlannerTerminationCondition([&deadline] { return deadline.expired(); }));
    if (status != ob::PlannerStatus::EXACT_SOLUTION) continue;
    if (auto found = accept(*definition->getSolutionPath()->as<og::PathGeometric>(), validator, from, ends))
      return found;
  }
  return std::nullopt;
}
}  // namespace clearway::detail
