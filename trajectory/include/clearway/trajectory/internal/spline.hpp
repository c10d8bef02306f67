#pragma once
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace clearway {
class Trajectory;
struct TrajectoryPoint;
}  // namespace clearway

namespace clearway::detail {
/// A curve in joint space with continuous velocity, made of polynomial pieces, with bounds on each piece's rates.
/// It is the form in which a motion is proved. Its memory is reused from one curve to the next.
class Spline {
 public:
  /// The straight motion from `from` at time `begin` to `to` at time `end`.
  void set_line(const double* from, const double* to, int joints, double begin = 0, double end = 1);
  /// The quintics through a trajectory's points. A single point gives one piece of no length.
  /// @throws InputError if the curve goes beyond `kFarthest`.
  void set_trajectory(const Trajectory& trajectory);
  /// The same for two or more points. Returns the piece and the joint that go beyond `kFarthest`, if any do.
  /// Allocates nothing if it has held as many pieces before.
  std::optional<std::pair<int, int>> set_points(std::span<const TrajectoryPoint> points);
  /// The uniform cubic B-spline of `count` (at least four) control points, which are `step` seconds apart.
  void set_b_spline(const double* controls, int count, int joints, double step);

  /// Joint values beyond this lose too much to rounding for a proof.
  static constexpr double kFarthest = 1e5;

  [[nodiscard]] int joints() const { return joints_; }
  [[nodiscard]] int pieces() const { return static_cast<int>(times_.size()) - 1; }
  /// When a piece begins, or the curve ends.
  [[nodiscard]] double time(int piece) const { return times_[piece]; }
  [[nodiscard]] double begin() const { return times_.front(); }
  [[nodiscard]] double end() const { return times_.back(); }
  [[nodiscard]] int piece_at(double time) const;
  void evaluate(double time, double* q) const;
  /// With its rates. Allocates nothing if the vectors already have the right size.
  void evaluate(double time, TrajectoryPoint& state) const;
  /// By joint, bounds on the magnitudes of velocity and acceleration throughout a piece.
  [[nodiscard]] const double* speed(int piece) const { return &rates_[std::size_t{2} * piece * joints_]; }
  [[nodiscard]] const double* acceleration(int piece) const { return speed(piece) + joints_; }
  /// The same for the jerk of one joint.
  [[nodiscard]] double jerk(int piece, int joint) const;
  /// The sum of the bounds on speed, with a weight for each joint.
  [[nodiscard]] double weighted_speed(int piece, const std::vector<double>& weights) const {
    return std::inner_product(weights.begin(), weights.end(), speed(piece), 0.0);
  }

 private:
  void resize(int pieces, int joints, int terms);
  [[nodiscard]] double& coefficient(int piece, int joint, int power) {
    return coefficients_[(static_cast<std::size_t>(piece) * joints_ + joint) * terms_ + power];
  }
  void set_rates(int piece, int joint, double speed, double acceleration);

  int joints_ = 0;
  int terms_ = 0;
  std::vector<double> times_;
  std::vector<double> coefficients_;  ///< Of the powers of the share of a piece that has passed.
  std::vector<double> rates_;
};
}  // namespace clearway::detail
