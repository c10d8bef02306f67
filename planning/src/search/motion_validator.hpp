#pragma once
#include <memory>

#include "clearway/collision/internal/sampled_check.hpp"
#include "clearway/core/internal/random.hpp"
#include "planning/src/proof/motion_proof.hpp"

namespace clearway::detail {
/// A pair keeps this share of the distance that it has at an end, if that is less than the clearance. More leaves a
/// search less room to get away from that end.
inline constexpr double kShareOfEndDistance = 0.8;

/// What the stages that plan one move work with: its problem, which they only read, and their scratch memory, random
/// numbers and checks. The final proof sees none of it. Belongs to one thread. A continuous check throws Interrupted.
class MotionValidator {
 public:
  MotionValidator(MoveProblem move, std::uint64_t seed, Deadline until, double wanted_clearance = 0);

  /// Lets searches reach a start or a goal: widens the box that they sample, and gives up as much of their reserve of
  /// torque as it needs.
  void admit(const Config& q);
  /// Takes in the start's resting contacts that the move cannot change.
  void admit(const std::vector<Resting>& resting);

  /// Caps the clearance of the pairs that are near at an end of a motion, so that it can leave or reach that end.
  void make_room(const Config& q);
  /// Asks the full clearance again, with no caps.
  void reset_clearance();

  /// The proof's rules, with the clearance for all but what is fixed to these tools and their bases.
  [[nodiscard]] ContactTable arm_table(const std::vector<const ToolFrame*>& tools) const;

  /// With the rules that the proof has.
  [[nodiscard]] Query query() { return {problem.query(workspace, deadline), table_}; }
  /// With the clearance too. Every check of a motion uses this.
  [[nodiscard]] Query clear_query() { return {problem.query(workspace, deadline), clear_table}; }
  [[nodiscard]] bool is_free(const Config& q) { return detail::is_free(query(), q.data()); }
  [[nodiscard]] bool has_constraints() const { return !constraints.empty() || holding_; }
  /// Tilts are proved, and holding torques are sampled.
  [[nodiscard]] bool keeps_constraints(const double* from, const double* to);
  /// The constraints, and `detail::sampled_check`.
  [[nodiscard]] bool sampled_check(const double* from, const double* to) {
    return keeps_constraints(from, to) && detail::sampled_check(clear_query(), from, to, hints);
  }
  /// True only if the motion is free at every instant, given that one of its ends is.
  [[nodiscard]] bool continuous_check(const double* from, const double* to);
  [[nodiscard]] bool is_valid(const double* from, const double* to) {
    return sampled_check(from, to) && continuous_check(from, to);
  }
  [[nodiscard]] bool is_valid(const Spline& curve);
  /// Asks ahead what the final proof will say of a motion of this move, to `goal` if that is not null.
  [[nodiscard]] std::optional<Failure> try_proof(const Trajectory& trajectory, MotionKind kind, MotionEnd end,
                                                 const ResolvedGoal* goal = nullptr,
                                                 std::optional<FollowTimes> follow_times = {});

  /// Moves a configuration to where each constraint has room. Returns whether that worked.
  bool project(Config& q) const;
  /// About the longest straight motion between such configurations that keeps the constraints.
  [[nodiscard]] double max_step() const;

  const MoveProblem problem;
  const double clearance;
  ContactTable clear_table;
  std::vector<ConstraintPointer> constraints;  ///< The problem's, and any that the search has chosen to keep.
  Random random;
  Deadline deadline;
  CollisionWorkspace workspace;
  SampledCheckHints hints;
  std::vector<double> preview;  ///< Scratch memory for shortcuts.
  Config low;  ///< Corners of the box in which searches sample. It is finite, even where the limits are not.
  Config high;

 private:
  [[nodiscard]] bool keeps_constraints(const Spline& curve) const;
  [[nodiscard]] bool continuous_check(const Spline& curve);

  ContactTable table_;
  std::optional<TorqueConstraint> holding_;
  Spline line_;
};
}  // namespace clearway::detail
