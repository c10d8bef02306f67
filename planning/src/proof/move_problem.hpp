#pragma once
#include <optional>
#include <vector>

#include "planning/src/constraints/torque.hpp"
#include "planning/src/proof/request.hpp"
#include "planning/src/proof/resting_contacts.hpp"

namespace clearway::detail {
using Path = std::vector<Config>;

/// What one step asks of the joints that it moves, in the cell as it then is. Stages share it, and none edits it.
struct MoveProblem {
  /// @param standing  Whether it is for the task's joints, standing still before an event or after the last step.
  /// @throws InputError if the step is malformed, or Interrupted.
  MoveProblem(const Request& request, CellState before, std::size_t step, const Deadline& deadline,
              bool standing = false);

  [[nodiscard]] const JointGroup& group() const { return model.group(); }
  [[nodiscard]] Query query(CollisionWorkspace& workspace, const Deadline& deadline) const {
    return Query(*world, table_of(*world), workspace, deadline).at(cell.clock);
  }

  /// The joint that is past a limit at the start, whether it is held or not, if any is.
  [[nodiscard]] std::optional<Failure> start_out_of_limits() const;
  /// The same for a configuration that the joints are to reach.
  [[nodiscard]] std::optional<Failure> out_of_limits(const Config& q) const;
  /// The constraint that the robot breaks by standing in a configuration, if any.
  [[nodiscard]] std::optional<Failure> broken_constraint(const Config& q) const;
  /// The resting contacts at the start, or why nothing can begin there.
  [[nodiscard]] Outcome<std::vector<Resting>> check_start(CollisionWorkspace& workspace,
                                                          const Deadline& deadline) const;
  /// The time that the slowest joint needs at full speed.
  [[nodiscard]] double cruising_time(const Config& from, const Config& to) const {
    return (to - from).cwiseAbs().cwiseQuotient(limits.velocity).maxCoeff();
  }
  /// The time that the slowest joint needs from rest at one configuration to rest at another, leaving jerk aside.
  [[nodiscard]] double least_time(const Config& from, const Config& to) const;

  CellState cell;
  CollisionModel model;
  std::shared_ptr<const PreparedWorld> world;
  Config start;
  JointLimits limits;  ///< The group's, widened to take in a start that is just outside.
  std::vector<ResolvedGoal> goals;
  std::vector<ConstraintPointer> constraints;
  std::optional<TorqueConstraint> torque;
  std::vector<SpeedLimit> speed_limits;
  RestingRules leaving;
  RestingRules arriving;
};

/// Goes through a task's names, so that a slip in a late step shows before any planning.
/// @throws InputError, which names the step, or Interrupted.
void require_valid_steps(const Request& request, const Deadline& deadline);

/// The joint outside a group that is held past a limit, if any is.
[[nodiscard]] std::optional<Failure> held_out_of_limits(const JointGroup& group);

/// A failure of that kind, if a joint's value is more than `slack` outside its limits.
[[nodiscard]] std::optional<Failure> past_limit(FailureKind kind, const std::string& joint, double value, double lower,
                                                double upper, double slack);
}  // namespace clearway::detail
