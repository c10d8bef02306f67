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

const double* values_of(const ob::State* state) { return state->as<ob::RealVectorStateSpace::StateType>()->values; }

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
  LeadingJoints(const ob::StateSpace* space, const Problem& problem)
      : ProjectionEvaluator(space), joints_(problem.start.size()) {
    const auto sweep = [&problem](int j) { return problem.probe.leverage()[j] * (problem.high[j] - problem.low[j]); };
    std::iota(joints_.begin(), joints_.end(), 0);
    std::ranges::stable_sort(joints_, std::greater(), sweep);
    joints_.resize(std::min<std::size_t>(joints_.size(), 2));
    for (const int j : joints_) cellSizes_.push_back(std::max(problem.high[j] - problem.low[j], 1e-3) / 20);
    defaultCellSizes_ = false;
  }

  [[nodiscard]] unsigned getDimension() const override { return static_cast<unsigned>(joints_.size()); }
  void project(const ob::State* state, Eigen::Ref<Eigen::VectorXd> projection) const override {
    for (Eigen::Index i = 0; i < projection.size(); ++i) projection[i] = values_of(state)[joints_[i]];
  }

 private:
  std::vector<int> joints_;
};

/// Accepts only motions that are proved. It takes a lock, as PRM asks from two threads.
class ProvingValidator : public ob::MotionValidator {
 public:
  ProvingValidator(ob::SpaceInformation* space, Problem& problem) : MotionValidator(space), problem_(problem) {}

  bool is_valid(const ob::State* state) const {
    const std::scoped_lock lock(mutex_);
    return si_->satisfiesBounds(state) && problem_.probe.is_free(values_of(state)) &&
           (!problem_.conditions.any() || problem_.conditions.hold(values_of(state), values_of(state)));
  }

  bool checkMotion(const ob::State* from, const ob::State* to) const override {
    const std::scoped_lock lock(mutex_);
    return problem_.is_clear(values_of(from), values_of(to));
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
  Problem& problem_;
  mutable std::mutex mutex_;
};

ob::SpaceInformationPtr make_space(Problem& problem) {
  const auto joints = static_cast<unsigned>(problem.start.size());
  auto space = std::make_shared<ob::RealVectorStateSpace>(joints);
  ob::RealVectorBounds bounds(joints);
  bounds.low.assign(problem.low.begin(), problem.low.end());
  bounds.high.assign(problem.high.begin(), problem.high.end());
  space->setBounds(bounds);
  space->registerDefaultProjection(std::make_shared<LeadingJoints>(space.get(), problem));
  space->setStateSamplerAllocator([&problem](const ob::StateSpace* of) {
    return std::make_shared<SeededSampler>(of, static_cast<std::uint32_t>(problem.random.next()) | 1U);
  });
  auto information = std::make_shared<ob::SpaceInformation>(space);
  auto validator = std::make_shared<ProvingValidator>(information.get(), problem);
  information->setMotionValidator(validator);
  information->setStateValidityChecker([validator](const ob::State* state) { return validator->is_valid(state); });
  information->setup();
  return information;
}

ob::ProblemDefinitionPtr define(const ob::SpaceInformationPtr& space, const Config& start, const GoalSampler& goals) {
  const auto state_of = [&space](const Config& q) {
    ob::ScopedState<> state(space);
    state = std::vector<double>(q.data(), q.data() + q.size());
    return state;
  };
  auto definition = std::make_shared<ob::ProblemDefinition>(space);
  definition->addStartState(state_of(start));
  auto ends = std::make_shared<ob::GoalStates>(space);
  for (const GoalSampler::End& end : goals.ends()) ends->addState(state_of(end.q));
  definition->setGoal(ends);
  // Any path satisfies this, so an optimizing planner stops at its first.
  auto objective = std::make_shared<ob::PathLengthOptimizationObjective>(space);
  objective->setCostThreshold(objective->infiniteCost());
  definition->setOptimizationObjective(objective);
  return definition;
}

/// Whatever the planner did, its path is taken only if it joins the start to an end by motions that are proved here.
std::optional<Found> accept(const og::PathGeometric& states, Problem& problem, const GoalSampler& goals) {
  Found found{{problem.start}, 0};
  for (unsigned i = 1; i < states.getStateCount(); ++i) {
    const Config q = Eigen::Map<const Config>(values_of(states.getState(i)), problem.start.size());
    found.path.emplace_back(q.cwiseMax(problem.limits.lower).cwiseMin(problem.limits.upper));
  }
  const auto gap = [&found](const GoalSampler::End& end) { return (end.q - found.path.back()).norm(); };
  const auto end = std::ranges::min_element(goals.ends(), {}, gap);
  if (gap(*end) > 0) found.path.push_back(end->q);
  found.end = end - goals.ends().begin();
  for (std::size_t i = 1; i < found.path.size(); ++i) {
    if (!problem.probe.proves(found.path[i - 1].data(), found.path[i].data())) return std::nullopt;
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

std::optional<Found> ompl_search(const std::string& name, Problem& problem, GoalSampler& goals, const Budget& budget) {
  static std::once_flag silenced;  // OMPL writes to standard output unless it is told not to, for the whole process.
  std::call_once(silenced, [] { ompl::msg::setLogLevel(ompl::msg::LOG_NONE); });
  problem.probe.stop_simplifying();
  for (int round = 0; round < 8; ++round) goals.find_more();
  if (problem.low == problem.high) return std::nullopt;  // OMPL refuses a space with no extent.
  const Offered& offered = *std::ranges::find_if(kOffered, [&name](const Offered& one) { return name == one.name; });
  while (!budget.spent()) {
    const ob::SpaceInformationPtr space = make_space(problem);
    const ob::ProblemDefinitionPtr definition = define(space, problem.start, goals);
    const ob::PlannerPtr planner = offered.make(space);
    planner->setProblemDefinition(definition);
    planner->setup();
    const ob::PlannerStatus status =
        planner->solve(ob::PlannerTerminationCondition([&budget] { return budget.spent(); }));
    if (status != ob::PlannerStatus::EXACT_SOLUTION) continue;
    if (auto found = accept(*definition->getSolutionPath()->as<og::PathGeometric>(), problem, goals)) return found;
  }
  return std::nullopt;
}
}  // namespace clearway::detail
