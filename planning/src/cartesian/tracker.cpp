#include "planning/src/cartesian/tracker.hpp"

#include <Eigen/Cholesky>
#include <algorithm>

#include "clearway/kinematics/internal/turns.hpp"

namespace clearway::detail {
namespace {
/// A step of so many radians counts for as much as an error of one tolerance. Less spends the tolerance sooner.
constexpr double kUsualStep = 0.2;
constexpr double kLongestStep = 0.4;
/// So many steps are damped alike. Later ones are taken only if the tool is still not on the path, and ever less
/// damped.
constexpr int kDampedSteps = 3;
constexpr int kMaxSteps = 10;
constexpr double kNearLimit = 0.2;

Config ease_of(const Config& velocity, const std::vector<Eigen::Index>& joints) {
  Config ease = Config::Zero(velocity.size());
  if (joints.empty()) return ease;
  Config speeds = velocity(joints);
  std::ranges::sort(speeds);
  ease(joints) = (velocity(joints) / speeds[speeds.size() / 2]).cwiseMax(0.05).cwiseMin(2);
  return ease;
}

Tracker::Twist scale_of(const PoseError& tolerance) {
  Tracker::Twist scale;
  scale << Eigen::Vector3d::Constant(1 / tolerance.position), Eigen::Vector3d::Constant(1 / tolerance.orientation);
  return scale;
}
}  // namespace

Tracker::Tracker(MotionValidator& checks, const ToolFrame& tool, const ToolPath& followed, bool straight)
    : validator(checks),
      path(followed),
      is_line(straight),
      chain(tool.chain(checks.problem.group())),
      joints(chain.joints()),
      ease(ease_of(checks.problem.limits.velocity, joints)),
      arm_table_(checks.arm_table({&tool})) {
  if (path.turn_per_metre() == 0) return;
  const Rigid quarter = path.pose(path.end() / 4);
  const Eigen::Vector3d shift = to_eigen(quarter.p - path.pose(0).p);
  turn_for_shift_ = turn_between(path.pose(0), quarter) * shift.transpose() / shift.squaredNorm();
}

Tracker::Twist Tracker::error(const Config& q, const Rigid& target, Jacobian& jacobian) const {
  const Rigid X_BT = chain.pose(q.data(), jacobian);
  for (auto column : jacobian.colwise())
    column.tail<3>() = path.bound_part(column.tail<3>() - turn_for_shift_ * column.head<3>(), X_BT);
  const Eigen::Vector3d shift = to_eigen(target.p - X_BT.p);
  Twist error;
  error << shift, path.turn_to(X_BT, target) - path.bound_part(turn_for_shift_ * shift, X_BT);
  return error;
}

double Tracker::share_of(const Twist& error, const PoseError& allowed) {
  return std::max(error.head<3>().norm() / allowed.position, error.tail<3>().norm() / allowed.orientation);
}

Eigen::Matrix<double, 6, 6> Tracker::normal_matrix(const Twist& scale, const Config& weights) const {
  Eigen::Matrix<double, 6, 6> normal = scale.cwiseAbs2().cwiseInverse().asDiagonal();
  for (const Eigen::Index j : joints) {
    const Twist column = jacobian_.col(j);
    normal.noalias() += (weights[j] * column) * column.transpose();
  }
  return normal;
}

/// Damped least squares.
Config Tracker::least_step(const Twist& error, const Twist& scale, const Config& weights) const {
  return weights.cwiseProduct(
      jacobian_.transpose().lazyProduct(normal_matrix(scale, weights).llt().solve(error).eval()));
}

double Tracker::log_manipulability(const Config& q) {
  (void)error(q, Rigid::identity(), jacobian_);
  return std::log(
      normal_matrix(scale_of(ToolPath::kLineTolerance), ease.cwiseAbs2()).llt().matrixLLT().diagonal().prod());
}

double Tracker::settle(Config& q, const Rigid& target, double enough, const Config& joint_ease, bool limited) {
  const JointLimits& limits = validator.problem.limits;
  Twist scale = scale_of(path.tolerance());
  for (int i = 0;; ++i) {
    const Twist miss = error(q, target, jacobian_);
    const double share = share_of(miss, path.tolerance());
    if (share < enough || (i >= kDampedSteps && share < 0.95 * kMaxShare) || i == kMaxSteps) return share;
    if (i >= kDampedSteps) {
      const bool by_position = miss.head<3>().norm() / path.tolerance().position == share;
      scale *= 1.6;
      scale.segment<3>(by_position ? 0 : 3) *= 1.15;
    }
    Config weights = (kUsualStep * joint_ease).cwiseAbs2();
    Config step = least_step(miss, scale, weights);
    bool is_near = false;
    for (const Eigen::Index j : joints) {
      const double room = step[j] > 0 ? limits.upper[j] - q[j] : q[j] - limits.lower[j];
      const double near = std::min(kNearLimit, (limits.upper[j] - limits.lower[j]) / 8);
      if (!limited || room >= near) continue;
      weights[j] *= room > 0 ? std::max(std::pow(room / near, 2), 1e-3) : 0;
      is_near = true;
    }
    if (is_near) step = least_step(miss, scale, weights);
    q += std::min(kLongestStep / step.cwiseAbs().maxCoeff(), 1.0) * step;
    if (limited) q = q.cwiseMax(limits.lower).cwiseMin(limits.upper);
  }
}

Config Tracker::null_part(const Config& q, const Config& change) {
  (void)error(q, chain.pose(q.data()), jacobian_);
  return change - least_step(jacobian_.lazyProduct(change), scale_of(path.tolerance()), ease.cwiseAbs2());
}

Tracker::Room Tracker::room_at(std::span<const double> configs) {
  const MoveProblem& problem = validator.problem;
  const auto size = static_cast<std::size_t>(ease.size());
  for (std::size_t at = 0; validator.has_constraints() && at < configs.size(); at += size) {
    if (problem.broken_constraint(Eigen::Map<const Config>(&configs[at], ease.size()))) return Room::kBlocked;
  }
  const SampledCheckHints exact{.simplified = false};
  if (sampled_check({validator.query(), arm_table_}, configs, exact)) return Room::kClear;
  return sampled_check(validator.query(), configs, exact) ? Room::kNear : Room::kBlocked;
}
}  // namespace clearway::detail
