#pragma once
#include <span>

#include "control/src/shield.hpp"

namespace clearway::detail {
/// Predicts the arm's motion through some waypoints, with a cheap model of the tracker: the joints move in step, under
/// their limits of velocity and acceleration. Only the constructor allocates.
class Rollout {
 public:
  static constexpr int kMaxSamples = 65;

  /// @param leverage  By joint, about how many metres a unit of it moves any point.
  explicit Rollout(std::vector<double> leverage);

  /// Sets where the rollouts that follow begin, and the limits that they keep.
  void start_from(std::span<const JointState> states, std::span<const Rates> rates);
  /// Samples the motion at steps of travel. It rounds each waypoint but the last, and comes to rest there.
  void run(std::span<const Config> waypoints);

  /// Whether the start is so near a waypoint, for its speed, that the arm should turn to the next.
  [[nodiscard]] bool turns_at(const Config& waypoint) const { return turns(start_, start_velocity_, waypoint); }
  /// The time from one place to another at full speed.
  [[nodiscard]] double seconds_between(const Config& from, const Config& to) const;
  /// The time in which the slowest joint brakes from full speed.
  [[nodiscard]] double braking_time() const { return braking_time_; }
  [[nodiscard]] const Config& start() const { return start_; }
  [[nodiscard]] const Config& leverage() const { return leverage_; }

  /// Whether the last run came to rest within the horizon.
  [[nodiscard]] bool arrives() const { return arrives_; }
  /// The first is the start.
  [[nodiscard]] int samples() const { return samples_; }
  [[nodiscard]] const double* position(int sample) const { return positions_.col(sample).data(); }
  /// In seconds from the start.
  [[nodiscard]] double time(int sample) const { return times_[sample]; }
  [[nodiscard]] double duration() const { return times_[samples_ - 1]; }

 private:
  [[nodiscard]] bool turns(const Config& q, const Config& velocity, const Config& waypoint) const;
  void add_sample(const Config& q, double time);

  Config leverage_;
  Config start_;
  Config start_velocity_;
  Config per_velocity_;      ///< By joint, 1 over its limit.
  Config per_acceleration_;  ///< The same, for an acceleration that is lowered to stand for the jerk limit too.
  double braking_time_ = 0;

  bool arrives_ = false;
  int samples_ = 0;
  Eigen::MatrixXd positions_;
  std::array<double, kMaxSamples> times_{};

  // Scratch memory.
  Config q_;
  Config velocity_;
  Config change_;
};
}  // namespace clearway::detail
