#pragma once
#include <set>
#include <vector>

#include "clearway/planning/internal/cell_state.hpp"

namespace clearway::detail {
/// What is claimed of the motions.
enum class Claim : std::uint8_t {
  kTrajectory,  ///< They go from the start to rest at the goals, within every limit.
  kPath,        ///< The same of the straight motions between their points, whose times count the corners.
  kAnyEnds,     ///< As `kTrajectory`, wherever and in whatever state the one motion begins and ends.
};

/// All that is asked, for planning and for the proof alike. A single goal is a task of one step.
struct Request {
  /// `world` must outlive it. @throws InputError if it is malformed as a whole.
  Request(const CollisionModel& model, const World& world, TrajectoryPoint state, std::vector<TaskStep> task,
          std::vector<TiltConstraint> common, bool given_as_task, Claim claimed = Claim::kTrajectory);

  /// Whether the first step can take over from a moving start.
  [[nodiscard]] bool can_start_moving() const;

  CellState cell;
  TrajectoryPoint start;
  std::vector<TaskStep> steps;
  std::vector<TiltConstraint> constraints;
  bool is_task;  ///< Whether failures name their step, and parts may stay at rest.
  Claim claim;
  JointValues torque_limits;    ///< They hold throughout. Empty if there are none.
  std::set<std::string> parts;  ///< The bodies that a step attaches or detaches.
};

/// Goes through a task's names, so that a slip in a late step shows before any planning.
/// @throws InputError, which names the step, or Interrupted.
void require_valid_steps(const Request& request, const Deadline& deadline);

[[nodiscard]] bool has_line(const std::vector<Goal>& goals);
/// What a step that is not a move does.
[[nodiscard]] Event::Action action_of(const TaskStep& step);
/// @throws InputError unless it is above 0.
void require_timeout(double seconds);
}  // namespace clearway::detail
