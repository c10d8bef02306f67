#include "clearway/planning/reach.hpp"

#include <algorithm>
#include <numbers>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/parallel.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/core/internal/validate.hpp"
#include "clearway/kinematics/internal/turns.hpp"
#include "clearway/planning/internal/given_state.hpp"
#include "planning/src/pipeline.hpp"

namespace clearway {
namespace detail {
namespace {
using Eigen::Vector3d;

/// Goals that a thread takes at a time. More share the cost of its scratch memory, and the work less evenly.
constexpr std::size_t kGoalsAtATime = 8;
constexpr std::size_t kMaxRounds = 100'000;
constexpr std::size_t kMaxDirections = 32;
constexpr double kMaxPlaces = 1e6;
constexpr double kUsualPlaces = 20'000;

class BatchSolver {
 public:
  BatchSolver(const Planner& planner, const World& world, ConfigView start, const BatchIkOptions& options)
      : options_(options),
        world_(world.at(0)),
        problem_(Request(planner.model(), world_, start_state(planner.group(), start, {}, {}), {MoveStep{}},
                         CommonConstraints(PlanOptions{.constraints = options.constraints}), false, Claim::kAnyEnds),
                 {planner.model(), world_, start}, 0, {}) {
    require_valid_options(planner.group(), {.posture = options.posture});
    if (options.rounds < 1 || options.rounds > kMaxRounds)
      throw InputError("the rounds are " + std::to_string(options.rounds) + ", but must be from 1 to 100000");
    problem_.limits = planner.group().limits();
  }

  [[nodiscard]] const MoveProblem& problem() const { return problem_; }

  /// Calls `work(i, validator)` for each place below `count`, until it is cancelled.
  template <class Work>
  void for_each(std::size_t count, const Work& work) const {
    in_parallel(count, kGoalsAtATime, options_.threads, [&](std::size_t first, std::size_t end) {
      if (options_.cancel.stop_requested()) return;
      MotionValidator validator(problem_, options_.seed, {});
      for (std::size_t i = first; i < end && !options_.cancel.stop_requested(); ++i) work(i, validator);
    });
  }

  [[nodiscard]] IkAnswer solve(MotionValidator& validator, const PoseGoal& goal) const {
    const std::vector<ResolvedGoal> goals =
        resolve_goals(problem_.group(), problem_.cell.world(), {goal}, problem_.start);
    GoalSampler sampler(validator, goals, {0}, options_.posture, options_.seed);
    const Status status = sampler.find_any(static_cast<int>(options_.rounds));
    return {status, sampler.ends().empty() ? Config() : sampler.ends().front().q};
  }

 private:
  const BatchIkOptions& options_;
  World world_;
  MoveProblem problem_;
};

/// A box round the link's origin in many configurations, a little wider for those that were not drawn.
std::pair<Vector3d, Vector3d> region_of(const MoveProblem& problem, const std::string& link) {
  constexpr int kSamples = 20'000;
  const ToolChain chain = ToolFrame(problem.group(), problem.cell.world(), link).chain(problem.group());
  const MotionValidator sampled(problem, 0, {});
  Random random(0);
  Eigen::AlignedBox3d box;
  Config q = problem.start;
  for (int i = 0; i < kSamples; ++i) {
    for (Eigen::Index j = 0; j < q.size(); ++j) q[j] = random.uniform(sampled.low[j], sampled.high[j]);
    box.extend(to_eigen(chain.pose(q.data()).p));
  }
  return {box.min() - 0.03 * box.sizes(), box.max() + 0.03 * box.sizes()};
}

/// The finest of 1, 2 and 5 times a power of ten that gives no more than the usual count of positions.
double step_for(const Vector3d& size) {
  for (double decade = 1e-3;; decade *= 10) {
    for (const double step : {decade, 2 * decade, 5 * decade}) {
      if ((size.array() / step + 1).prod() <= kUsualPlaces) return step;
    }
  }
}

/// A region that was given has positions from its first corner on. Any other has them at whole numbers of steps.
void fill_in(ReachRequest& request, const MoveProblem& problem) {
  request.axis = unit_direction(request.axis, "the axis");
  if (request.directions.empty())
    request.directions = {{0, 0, -1}, {0, 0, 1}, {1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}};
  if (request.directions.size() > kMaxDirections)
    throw InputError("there are " + std::to_string(request.directions.size()) + " directions, but the limit is 32");
  for (Vector3d& direction : request.directions) direction = unit_direction(direction, "a direction");
  if (!(request.step >= 0 && std::isfinite(request.step)))
    throw InputError("the step is " + number(request.step) + ", but must be above 0 m");
  const auto [one, other] = request.region ? *request.region : region_of(problem, request.link);
  if (!(one - other).allFinite() || (one - other).norm() > Spline::kFarthest)
    throw InputError("the region's corners must be finite, and within 100 km of each other");
  Vector3d low = one.cwiseMin(other);
  Vector3d high = one.cwiseMax(other);
  if (request.step == 0) request.step = step_for(high - low);
  if (!request.region) {
    const Vector3d middle = (low + high) / 2;
    low = ((low / request.step).array().ceil() * request.step).matrix();
    // A link that moves in a plane stays in it.
    low = (low.array() <= high.array()).select(low, middle);
  }
  request.region = {low, high};
}
}  // namespace
}  // namespace detail

std::vector<IkAnswer> solve_ik_batch(const Planner& planner, const World& world, ConfigView start,
                                     const std::vector<PoseGoal>& goals, const BatchIkOptions& options) {
  const detail::BatchSolver solver(planner, world, start, options);
  std::vector<IkAnswer> answers(goals.size());
  solver.for_each(goals.size(), [&](std::size_t i, detail::MotionValidator& validator) {
    try {
      answers[i] = solver.solve(validator, goals[i]);
    } catch (const InputError& error) {
      throw InputError("goal " + std::to_string(i), error.what());
    }
  });
  return answers;
}

ReachMap map_reach(const Planner& planner, const World& world, ConfigView start, ReachRequest request,
                   const BatchIkOptions& options) {
  const detail::BatchSolver solver(planner, world, start, options);
  detail::fill_in(request, solver.problem());
  const Eigen::Vector3d low = request.region.value().first;
  const Eigen::Array3d counts = ((request.region.value().second - low).array() / request.step + 1e-6).floor() + 1;
  if (counts.prod() > detail::kMaxPlaces) {
    throw InputError("the grid has " + detail::number(counts.prod(), 3) +
                     " positions, but the limit is a million; give a longer step or a smaller region, in metres");
  }
  const auto columns = static_cast<std::size_t>(counts[0]);
  const auto rows = static_cast<std::size_t>(counts[1]);
  std::vector<ReachMap::Place> places(static_cast<std::size_t>(counts.prod()));
  solver.for_each(places.size(), [&](std::size_t i, detail::MotionValidator& validator) {
    const Eigen::Array<std::size_t, 3, 1> index{i % columns, i / columns % rows, i / columns / rows};
    // Whole nanometres, so that a file shows 0.3 and not its neighbour.
    ReachMap::Place& place =
        places[i] = {((low.array() + request.step * index.cast<double>()) * 1e9).round() / 1e9, 0, 0};
    PoseGoal goal{.link = request.link, .X_WL = make_pose(place.xyz), .orientation_tolerance = std::numbers::pi};
    if (solver.solve(validator, goal).status == Status::kGoalUnreachable) return;
    goal.orientation_tolerance = PoseGoal().orientation_tolerance;
    goal.free_axis = request.axis;
    for (std::size_t k = 0; k < request.directions.size(); ++k) {
      const Eigen::Vector3d turn =
          detail::turn_between(detail::to_vec3(request.axis), detail::to_vec3(request.directions[k]));
      goal.X_WL.linear() = detail::to_pose(detail::turned(detail::Rigid::identity(), turn)).linear();
      const Status status = solver.solve(validator, goal).status;
      if (status != Status::kGoalUnreachable) (status == Status::kSuccess ? place.reached : place.blocked) |= 1U << k;
    }
  });
  if (options.cancel.stop_requested()) return {.request = std::move(request)};
  std::erase_if(places, [](const ReachMap::Place& place) { return (place.reached | place.blocked) == 0; });
  return {Status::kSuccess, std::move(request), std::move(places)};
}
}  // namespace clearway
