#pragma once
#include <Eigen/Core>

#include "clearway/core/config.hpp"
#include "kinematics/src/ik_problem.hpp"

namespace clearway::detail {
/// Finishes and judges IK guesses in double precision. Each `q` is a configuration of the group, inside its limits,
/// of which only the problem's variables are read or changed. Belongs to one thread.
class IkPolisher {
 public:
  /// Metres and radians.
  struct Errors {
    double position;
    double orientation;
  };

  /// `problem` must outlive the polisher.
  explicit IkPolisher(const IkProblem& problem);

  [[nodiscard]] Errors errors_at(const Config& q);
  [[nodiscard]] bool reaches(const Config& q) { return accepts(errors_at(q)); }
  /// Moves `q` onto the goal's exact pose or, failing that, inside its tolerances. Returns whether it reaches the goal.
  [[nodiscard]] bool polish(Config& q);
  /// As above, but stops as soon as it is inside the tolerances.
  [[nodiscard]] bool enter_tolerance(Config& q);
  /// Moves `q` as near as it will go to a pose that may be far out of reach. Slower than `polish`.
  Errors approach(Config& q);
  /// As in `IkStream`.
  double slide(Config& q, const Config& target, const Config& ease, double longest);

 private:
  using Twist = Eigen::Matrix<double, 6, 1>;  // Linear, then angular.

  [[nodiscard]] bool accepts(const Errors& errors) const;
  [[nodiscard]] double orientation_radius(double share) const;
  /// Damped least squares on the distance to `share` of each tolerance. Leaves in `q` the best that it met.
  Errors descend(double share, Config& q);
  void step(const Twist& excess, double damping, Config& q);

  const IkProblem& problem_;
  // As of the last `errors_at`, with positions in units of the problem's length.
  Twist error_ = Twist::Zero();
  Eigen::Matrix<double, 6, Eigen::Dynamic> jacobian_;
  Config best_;
  Config start_;
};
}  // namespace clearway::detail
