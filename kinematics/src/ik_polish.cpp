#include "kinematics/src/ik_polish.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <limits>

#include "clearway/kinematics/internal/turns.hpp"

namespace clearway::detail {
namespace {
constexpr int kMaxSteps = 60;
// The descent has stalled after this many steps that do not bring its least cost down by this factor.
constexpr int kPatience = 8;
constexpr double kProgress = 0.9;
constexpr double kFlat = 1e-4;  // A step that changes the cost by less than this share has found a minimum.
constexpr double kLeastDamping = 1e-13;
// Metres and radians: close enough to call a pose exact.
constexpr double kExact = 1e-9;
// A solution leaves this much of each tolerance for the rounding of whoever checks it.
constexpr double kAccepted = 1 - 1e-4;
constexpr double kAim = 1 - 1e-3;

/// Shortens three rows of `error` by `radius`, and weighs the Jacobian's so that least squares takes Newton's step on
/// the distance to that ball.
void allow_ball(double radius, Eigen::Ref<Eigen::Vector3d> error, Eigen::Ref<Eigen::Matrix3Xd> jacobian) {
  if (radius == 0) return;
  const double distance = error.norm();
  if (distance <= radius) {
    error.setZero();
    jacobian.setZero();
    return;
  }
  const Eigen::Vector3d direction = error / distance;
  const double across = std::sqrt(1 - radius / distance);
  error = (distance - radius) * direction;
  for (auto column : jacobian.colwise()) column = across * column + (1 - across) * direction.dot(column) * direction;
}
}  // namespace

// With no joints there is still a column, of zeros, as a block of an empty matrix would offset a null pointer.
IkPolisher::IkPolisher(const IkProblem& problem)
    : problem_(problem), jacobian_(6, std::max<Eigen::Index>(std::ssize(problem.variables), 1)) {}

IkPolisher::Errors IkPolisher::errors_at(const Config& q) {
  const double per_length = 1 / problem_.length;
  jacobian_.setZero();
  Rigid X_RF = Rigid::identity();
  for (const MovingFrame& frame : problem_.frames) {
    const IkVariable& variable = problem_.variables[frame.variable];
    X_RF = frame_pose(X_RF, frame, frame.multiplier * q[variable.index]);
    const Vec3 axis = frame.multiplier * variable.unit * X_RF.z;
    auto column = jacobian_.col(frame.variable);
    column.head<3>() += to_eigen(per_length * (frame.slides ? axis : cross(axis, problem_.target.p - X_RF.p)));
    if (!frame.slides) column.tail<3>() += to_eigen(axis);
  }
  const Vec3 offset = problem_.target.p - X_RF.apply(problem_.p_FL);
  error_ << to_eigen(per_length * offset), turn_between(X_RF, problem_.target);
  // So far the columns are about the target's origin; move them to the link's.
  for (auto column : jacobian_.colwise()) column.head<3>() -= column.tail<3>().cross(error_.head<3>());
  if (problem_.free_axis) {
    const Vec3 axis = X_RF.rotate(*problem_.free_axis);
    error_.tail<3>() = turn_between(axis, problem_.target.rotate(*problem_.free_axis));
    for (auto column : jacobian_.colwise()) column.tail<3>() -= to_eigen(dot(axis, to_vec3(column.tail<3>())) * axis);
  }
  return {norm(offset), error_.tail<3>().norm()};
}

bool IkPolisher::accepts(const Errors& errors) const {
  const bool any_orientation = problem_.orientation_tolerance >= kTurn / 2;
  return errors.position <= kAccepted * problem_.position_tolerance &&
         (any_orientation || errors.orientation <= kAccepted * problem_.orientation_tolerance);
}

bool IkPolisher::polish(Config& q) {
  start_ = q;
  if (accepts(descend(0, q))) return true;
  q = start_;
  return enter_tolerance(q);
}

bool IkPolisher::enter_tolerance(Config& q) { return accepts(descend(kAim, q)); }

IkPolisher::Errors IkPolisher::approach(Config& q) {
  const auto cost_at = [this](const Config& at) {
    (void)errors_at(at);
    allow_ball(orientation_radius(0), error_.tail<3>(), jacobian_.bottomRows<3>());
    return error_.squaredNorm();
  };
  double damping = 1;
  for (int steps = 0; steps < kMaxSteps; ++steps) {
    const double cost = cost_at(q);
    best_ = q;
    step(error_, damping + kLeastDamping, q);
    const bool better = cost_at(q) < cost;
    if (!better) q = best_;
    damping *= better ? 0.5 : 4;
  }
  return errors_at(q);
}

double IkPolisher::slide(Config& q, const Config& target, const Config& ease, double longest) {
  constexpr double kShortest = 5e-3;
  (void)errors_at(q);
  if (problem_.orientation_tolerance >= kTurn / 2) jacobian_.bottomRows<3>().setZero();
  const auto count = std::ssize(problem_.variables);
  Config move(count);  // In each variable's units, as the Jacobian is.
  Config weight(count);
  for (Eigen::Index i = 0; i < count; ++i)
    weight[i] = std::pow(ease[problem_.variables[i].index] / problem_.variables[i].unit, 2);
  if (count > 0) weight /= weight.maxCoeff();
  // A variable that is on a limit and would pass it stays, and the others solve again.
  for (bool locked_one = count > 0; locked_one;) {
    Eigen::Matrix<double, 6, 6> normal = 1e-10 * Eigen::Matrix<double, 6, 6>::Identity();
    Twist drift = Twist::Zero();
    for (Eigen::Index i = 0; i < count; ++i) {
      const IkVariable& variable = problem_.variables[i];
      move[i] = weight[i] > 0 ? (target[variable.index] - q[variable.index]) / variable.unit : 0;
      drift += move[i] * jacobian_.col(i);
      normal.noalias() += weight[i] * jacobian_.col(i) * jacobian_.col(i).transpose();
    }
    const Twist y = normal.llt().solve(drift);
    locked_one = false;
    for (Eigen::Index i = 0; i < count && !locked_one; ++i) {
      const IkVariable& variable = problem_.variables[i];
      move[i] -= weight[i] * jacobian_.col(i).dot(y);
      locked_one =
          weight[i] > 0 && (move[i] > 0 ? q[variable.index] >= variable.upper : q[variable.index] <= variable.lower);
      if (locked_one) weight[i] = 0;
    }
  }
  const double length = count > 0 ? move.cwiseAbs().maxCoeff() : 0;
  if (!(length > kShortest) || !std::isfinite(length)) return 0;
  Config moved = q;
  for (Eigen::Index i = 0; i < count; ++i) {
    const IkVariable& variable = problem_.variables[i];
    moved[variable.index] = std::clamp(q[variable.index] + std::min(1.0, longest / length) * variable.unit * move[i],
                                       variable.lower, variable.upper);
  }
  const bool reached = polish(moved);
  if (reached && (moved.array() >= problem_.lower.array() && moved.array() <= problem_.upper.array()).all()) q = moved;
  return std::min(length, longest);
}

double IkPolisher::orientation_radius(double share) const {
  return problem_.orientation_tolerance >= kTurn / 2 ? kTurn : share * problem_.orientation_tolerance;
}

IkPolisher::Errors IkPolisher::descend(double share, Config& q) {
  const double position_radius = share * problem_.position_tolerance / problem_.length;
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  Errors best{kInfinity, kInfinity};
  double least = kInfinity;
  double previous = kInfinity;
  double gain = 0.01;
  best_ = q;
  // A step that makes things worse is kept, since the valleys near a singularity are curved, but damps the next more.
  for (int steps = 0, idle = 0; steps < kMaxSteps && idle < kPatience; ++steps) {
    const Errors errors = errors_at(q);
    allow_ball(position_radius, error_.head<3>(), jacobian_.topRows<3>());
    allow_ball(orientation_radius(share), error_.tail<3>(), jacobian_.bottomRows<3>());
    const bool exact = errors.position <= kExact && error_.tail<3>().norm() <= kExact;
    if (accepts(errors) && (exact || share > 0)) return errors;
    const double cost = error_.squaredNorm();
    idle = cost < kProgress * least ? 0 : idle + 1;
    if (cost < least) {
      least = cost;
      best = errors;
      best_ = q;
    }
    if (std::abs(cost - previous) < kFlat * cost) break;
    if (idle == 0) gain /= 4;
    if (cost > previous) gain *= 4;
    previous = cost;
    step(error_, gain * cost + kLeastDamping, q);
  }
  q = best_;
  return best;
}

void IkPolisher::step(const Twist& excess, double damping, Config& q) {
  Twist remaining = excess;
  Twist y = Twist::Zero();
  // A variable that would pass a limit stops on it, and the others solve again for what remains.
  for (bool locked_one = true; locked_one;) {
    Eigen::Matrix<double, 6, 6> normal = damping * Eigen::Matrix<double, 6, 6>::Identity();
    for (const auto column : jacobian_.colwise()) normal.noalias() += column * column.transpose();
    y = normal.llt().solve(remaining);
    if (!y.allFinite()) return;
    locked_one = false;
    for (Eigen::Index i = 0; i < std::ssize(problem_.variables) && !locked_one; ++i) {
      const IkVariable& variable = problem_.variables[i];
      const double wanted = q[variable.index] + variable.unit * jacobian_.col(i).dot(y);
      const double allowed = std::clamp(wanted, variable.lower, variable.upper);
      if (allowed == wanted || variable.turns_freely()) continue;
      remaining -= (allowed - q[variable.index]) / variable.unit * jacobian_.col(i);
      q[variable.index] = allowed;
      jacobian_.col(i).setZero();
      locked_one = true;
    }
  }
  for (Eigen::Index i = 0; i < std::ssize(problem_.variables); ++i) {
    const IkVariable& variable = problem_.variables[i];
    q[variable.index] = variable.confine(q[variable.index] + variable.unit * jacobian_.col(i).dot(y));
  }
}
}  // namespace clearway::detail
