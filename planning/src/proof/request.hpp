#pragma once
#include <set>
#include <vector>

#include "clearway/planning/internal/cell_state.hpp"
#include "clearway/planning/internal/plain_steps.hpp"

namespace clearway::detail {
/// What is claimed of the motions.
enum class Claim : std::uint8_t {
  kTrajectory,  ///< They go from the start to rest at the goals, within every limit.
  kPath,        ///< The same of the straight motions between their points, whose times count the corners.
  kAnyEnds,     ///< As `kTrajectory`, wherever and in whatever state the one motion begins and ends.
};

/// What holds in every move of a request.
struct CommonConstraints {
  /// From any kind of options.
  template <class Options>
  explicit CommonConstraints(const Options& options) : tilts(options.constraints), speed_limits(options.speed_limits) {}

  std::vector<TiltConstraint> tilts;
  std::vector<SpeedLimit> speed_limits;
};

/// Steps during which the robot moves along with a body.
struct Tracking {
  std::string body;
  std::size_t first;  ///< The move to a pose in its frame.
};

/// All that is asked, for planning and for the proof alike. A single goal is a task of one step. Stages count its plain
/// steps, and results count those that were given.
struct Request : PlainSteps {
  /// `world` must outlive it. @throws InputError if it is malformed as a whole.
  Request(const CollisionModel& model, const World& world, TrajectoryPoint state, std::vector<TaskStep> task,
          CommonConstraints constraints, bool given_as_task, Claim claimed = Claim::kTrajectory);

  /// Whether the first step can take over from a moving start.
  [[nodiscard]] bool can_start_moving() const;
  /// The step, as it was given, that a plain step is part of.
  [[nodiscard]] std::size_t given_step(std::size_t step) const { return origins[step].step; }

  /// Whether a step is the first of some that track a moving body.
  [[nodiscard]] bool begins_tracking(std::size_t step) const { return tracking[step] && tracking[step]->first == step; }
  [[nodiscard]] bool tracks() const;
  /// Some of its steps as a request of their own, for a robot that is at rest in a cell at a time.
  [[nodiscard]] Request part(std::size_t first, std::size_t end, CellState before, double time) const;

  CellState cell;
  TrajectoryPoint start;
  CommonConstraints common;
  bool is_task;  ///< Whether failures name their step, and parts may stay at rest.
  Claim claim;
  JointValues torque_limits;                      ///< They hold throughout. Empty if there are none.
  std::set<std::string> parts;                    ///< The bodies that a step attaches or detaches.
  bool is_timed;                                  ///< Whether an obstacle moves or grows at any step.
  std::vector<std::optional<Tracking>> tracking;  ///< By step.
  double begins = 0;                              ///< On the obstacles' clock.
  bool is_first = true;                           ///< Whether the robot stands from time 0 until it begins.
  bool is_final = true;                           ///< Whether the robot then stays where it is.
  /// For searches that may well be hopeless: the rounds after which they give up, if the deadline is not sooner.
  std::optional<int> rounds{};
};

[[nodiscard]] bool has_line(const std::vector<Goal>& goals);
/// @throws InputError unless it is above 0.
void require_timeout(double seconds);
}  // namespace clearway::detail
