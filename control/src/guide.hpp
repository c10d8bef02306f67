#pragma once
#include "clearway/collision/internal/real_time.hpp"
#include "control/src/aim.hpp"
#include "control/src/shield.hpp"
#include "control/src/step_solver.hpp"

namespace clearway::detail {
/// Leads a goal in joint space straight towards the aim, on a leash from the arm. It slides the goal along obstacles,
/// limits and cones, so the arm turns before it meets them. It proves nothing. Only the constructor allocates.
class Guide {
 public:
  struct Progress {
    Hindrance hindrance{};  ///< What bent the goal's way.
    bool leashed = false;   ///< The goal is as far ahead as it may be.
    double error = 0;       ///< About how many metres it is from the aim.
  };

  Guide(const JointGroup& group, const ServoOptions& options, const Shield& shield, const Cell& cell);

  /// One tick's work.
  Progress advance(Cell& cell, const Aim& aim, const Shield& shield);
  /// Puts the goal where the arm is going to rest.
  void fall_back(const Shield& shield);
  /// After a refusal: the arm cuts the corners of a goal that is far ahead.
  void shorten_leash();
  void set_goal(const Config& q);

  [[nodiscard]] const Config& goal() const { return goal_; }
  /// How fast the goal is expected to go on.
  [[nodiscard]] const Config& velocity() const { return velocity_; }

  /// What a step towards a pose is damped by, at so many metres from it.
  [[nodiscard]] static double damping(double error);
  void keep_within_limits(Config& q) const { q = q.cwiseMax(lower_).cwiseMin(upper_); }
  /// By joint, about how many metres a unit of it moves any point.
  [[nodiscard]] const std::vector<double>& leverage() const { return leverage_; }
  /// The options' own, with axes of unit length.
  [[nodiscard]] const std::vector<TiltConstraint>& tilts() const { return tilts_; }

 private:
  static constexpr int kMaxPairs = 24;

  /// These two set the solver's metric, the step that is wanted and the velocity, and return the error.
  double want_joints(const Aim& aim, Hindrance& hindrance);
  double want_pose(const Cell& cell, const Aim& aim, Hindrance& hindrance);
  void add_bounds(Cell& cell, double time, double stride);
  double* add_bound(double room, double retreat, const Hindrance& hindrance);
  /// Slows the velocity so that a stop from it stays within the bounds.
  void cap_velocity(const Shield& shield);
  /// About the farthest that a step moves any point, in metres.
  [[nodiscard]] double stride_of(const Config& step) const;

  JointGroup group_;
  std::vector<TiltConstraint> tilts_;
  double clearance_;
  int rounds_;
  double leash_ = 0;  ///< Seconds at full speed.
  double share_of_leash_ = 1;
  std::vector<double> leverage_;
  Config lower_;
  Config upper_;
  Config goal_;
  Config velocity_;

  // Scratch memory.
  Config step_;
  Jacobian jacobian_;
  StepSolver solver_;
  std::vector<Hindrance> reasons_;  ///< By bound.
  std::array<NearPair, kMaxPairs> pairs_{};
  std::vector<double> gradients_;
};
}  // namespace clearway::detail
