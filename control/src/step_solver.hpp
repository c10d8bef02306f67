#pragma once
#include <vector>

#include "clearway/kinematics/forward.hpp"

namespace clearway::detail {
/// A small quadratic program: the step nearest to a wanted one, in some metric, that keeps linear bounds.
/// Its work is bounded by counts, so its answer may be rough. Only the constructor allocates.
class StepSolver {
 public:
  StepSolver(Eigen::Index joints, int max_bounds);

  /// Each of these two drops the bounds. A step `d` costs |J d|^2 + damping |d|^2.
  void set_metric(const Jacobian& jacobian, double damping);
  /// A step costs the sum of the squares of its weighted parts.
  void set_metric(const std::vector<double>& weights);
  /// Multiplies by the metric's inverse.
  void solve(double* values) const;

  /// Asks that `row . d >= least`, and returns the row to fill in, which is zero.
  double* add_bound(double least);
  [[nodiscard]] int bounds() const { return bounds_; }
  /// How much more than a bound asks a step gives.
  [[nodiscard]] double slack(int bound, const Config& step) const;
  [[nodiscard]] double least(int bound) const { return least_[bound]; }

  /// Moves a step into the bounds, by Hildreth's method. Returns the bound that moved it most, or -1 if none did.
  int project(Config& step);

 private:
  Eigen::Index joints_;
  int bounds_ = 0;
  Eigen::MatrixXd factor_;  ///< Cholesky's, in the lower triangle.
  Eigen::MatrixXd rows_;    ///< A column for each bound.
  Eigen::MatrixXd pushes_;  ///< The same, times the metric's inverse.
  std::vector<double> least_;
  std::vector<double> gains_;  ///< Each row times its push. 0 until that is needed.
  std::vector<double> forces_;
};
}  // namespace clearway::detail
