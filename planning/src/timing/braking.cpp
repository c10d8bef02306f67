// The way to rest from a moving start.
#include "planning/src/timing/time_move.hpp"

namespace clearway::detail {
namespace {
/// More swerves find a way out of a tighter spot, and take longer to say that there is none.
constexpr int kSwerves = 1200;
/// A limit on torque may call for less than full force: each way is tried with so many, each this share of the last.
constexpr int kForces = 6;
constexpr double kGentler = 0.6;

std::optional<Failure> too_fast(const MoveProblem& problem, FailureKind kind, const Config& rates,
                                const Config& limits) {
  for (Eigen::Index j = 0; j < rates.size(); ++j) {
    if (auto failure =
            past_limit(kind, problem.group().joint_names()[j], rates[j], -limits[j], limits[j], 1e-9 * limits[j]))
      return placed(FailurePlace::kStart, *failure);
  }
  return std::nullopt;
}
}  // namespace

Outcome<Braking> find_braking(MotionValidator& validator, const TrajectoryPoint& state) {
  const MoveProblem& problem = validator.problem;
  Random& random = validator.random;
  if (auto failure = too_fast(problem, FailureKind::kVelocityLimit, state.velocities, problem.limits.velocity))
    return *failure;
  if (auto failure =
          too_fast(problem, FailureKind::kAccelerationLimit, state.accelerations, problem.limits.acceleration))
    return *failure;
  Failure straight;
  // Straight first; then each joint as hard as it can; then swerves.
  for (int i = 0; i < kSwerves; ++i) {
    const int forces = problem.torque ? kForces : 1;
    const int way = i / forces;
    JointLimits limits = problem.limits;
    limits.acceleration *= std::pow(kGentler, i % forces);
    const Grid grid({state.positions, state.positions.array() + 1}, limits, state.accelerations.cwiseAbs());
    const double to_stop = state.velocities.cwiseAbs().cwiseQuotient(grid.change).maxCoeff() * grid.step;
    const double strength = way % 4 < 2 ? 1 : random.uniform();
    const Config push =
        strength * Config::NullaryExpr(state.positions.size(), [&random] { return random.uniform(-1, 1); });
    EntryRamp ramp(grid, state, way % 2 == 0, push,
                   way < 2 ? 0 : 1 + random.below(2 + static_cast<int>(std::min(2 * to_stop, 1e4))));
    Trajectory trajectory =
        GridMotion(grid, limits, {ramp.samples.back()}, &ramp, nullptr).trajectory(problem.group().joint_names());
    try {
      validator.deadline.check();
      const std::optional<Failure> failure = validator.try_proof(trajectory, MotionKind::kTimed, MotionEnd::kOpen);
      if (!failure) return Braking{grid, std::move(ramp), std::move(trajectory)};
      if (i == 0) straight = *failure;
    } catch (const Interrupted&) {
      if (i == 0) throw;
      break;
    }
  }
  return placed(FailurePlace::kBraking, straight);
}
}  // namespace clearway::detail
