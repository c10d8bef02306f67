#include "control/src/step_solver.hpp"

#include <algorithm>
#include <numeric>

namespace clearway::detail {
StepSolver::StepSolver(Eigen::Index joints, int max_bounds)
    : joints_(joints),
      factor_(joints, joints),
      rows_(joints, max_bounds),
      pushes_(joints, max_bounds),
      least_(max_bounds),
      gains_(max_bounds),
      forces_(max_bounds) {}

void StepSolver::set_metric(const Jacobian& jacobian, double damping) {
  bounds_ = 0;
  for (Eigen::Index i = 0; i < joints_; ++i) {
    for (Eigen::Index j = 0; j <= i; ++j) {
      double sum = jacobian.col(i).dot(jacobian.col(j));
      for (Eigen::Index k = 0; k < j; ++k) sum -= factor_(i, k) * factor_(j, k);
      factor_(i, j) = i == j ? std::sqrt(std::max(sum, 0.0) + damping) : sum / factor_(j, j);
    }
  }
}

void StepSolver::set_metric(const std::vector<double>& weights) {
  bounds_ = 0;
  factor_.setZero();
  for (Eigen::Index j = 0; j < joints_; ++j) factor_(j, j) = weights[j];
}

void StepSolver::solve(double* values) const {
  for (Eigen::Index i = 0; i < joints_; ++i) {
    for (Eigen::Index k = 0; k < i; ++k) values[i] -= factor_(i, k) * values[k];
    values[i] /= factor_(i, i);
  }
  for (Eigen::Index i = joints_; i-- > 0;) {
    for (Eigen::Index k = i + 1; k < joints_; ++k) values[i] -= factor_(k, i) * values[k];
    values[i] /= factor_(i, i);
  }
}

double* StepSolver::add_bound(double least) {
  least_[bounds_] = least;
  gains_[bounds_] = forces_[bounds_] = 0;
  double* row = &rows_(0, bounds_++);
  std::fill_n(row, joints_, 0);
  return row;
}

double StepSolver::slack(int bound, const Config& step) const {
  return std::inner_product(step.data(), step.data() + joints_, &rows_(0, bound), -least_[bound]);
}

int StepSolver::project(Config& step) {
  constexpr int kMaxSweeps = 40;
  constexpr double kCloseEnough = 1e-7;
  constexpr double kGive = 1e-6;  // Keeps a bound that no joint has a hold on from asking for a huge step.
  double worst = 1;
  for (int sweep = 0; sweep < kMaxSweeps && worst > kCloseEnough; ++sweep) {
    worst = 0;
    for (int i = 0; i < bounds_; ++i) {
      const double spare = slack(i, step);
      if (spare >= 0 && forces_[i] == 0) continue;
      double* push = &pushes_(0, i);
      if (gains_[i] == 0) {
        std::copy_n(&rows_(0, i), joints_, push);
        solve(push);
        gains_[i] = std::inner_product(push, push + joints_, &rows_(0, i), kGive);
      }
      const double change = std::max(-spare / gains_[i], -forces_[i]);
      forces_[i] += change;
      for (Eigen::Index j = 0; j < joints_; ++j) step[j] += change * push[j];
      worst = std::max(worst, std::abs(change) * gains_[i]);
    }
  }
  int firmest = -1;
  double most = 0;
  for (int i = 0; i < bounds_; ++i) {
    if (const double effect = forces_[i] * forces_[i] * gains_[i]; effect > most) {
      most = effect;
      firmest = i;
    }
  }
  return firmest;
}
}  // namespace clearway::detail
