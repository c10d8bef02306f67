#pragma once
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "clearway/core/config.hpp"

// Why a request has no answer, as data. docs/failures.md lists the names and amounts of each kind.
namespace clearway {
/// What is wrong. Later releases may add values.
enum class FailureKind {
  kContact,
  kNotMovingAway,  ///< A pair that starts inside its margin stays there.
  kNoEscape,       ///< No short motion leads out of a resting contact, or into it.
  kPositionLimit,
  kVelocityLimit,
  kAccelerationLimit,
  kJerkLimit,
  kTorqueLimit,
  kHoldingTorque,
  kTilt,
  kOffLine,
  kToolSpeed,
  kOutOfReach,
  kSingularity,
  kNoGoal,  ///< None of several goals will do. Each cause is that of one.
  kNoPath,
  kGoalMissed,
  kLateStart,
  kWrongState,  ///< A joint is not as the start has it, or not at rest at the end.
  kWrongSegment,
  kNotAtGripper,
  kOutOfTime,
  kCancelled,
  kOffPath,
  kTooSlow,     ///< Under a path's `min_speed`.
  kNotTracked,  ///< A link does not keep pace with a moving frame, or that turns or changes speed meanwhile.
};

/// What it is wrong with. Later releases may add values.
enum class FailurePlace {
  kRequest,
  kStart,
  kGoal,
  kAfterwards,    ///< The robot once a task's last event is over.
  kPath,          ///< One that was given, or the direct motion to a goal.
  kSweep,         ///< That of a step that sets joints.
  kLine,          ///< A straight move that is being planned.
  kBraking,       ///< From a moving start.
  kTrajectory,    ///< One that was given.
  kPlannedCurve,  ///< The planner's own trajectory.
  kToolPath,      ///< A path goal that is being planned.
  kStanding,      ///< The robot at rest, in an event or after its last step, while obstacles move.
};

/// As in result files: "contact", "position_limit", "start" and so on.
[[nodiscard]] std::string_view to_string(FailureKind kind);
[[nodiscard]] std::string_view to_string(FailurePlace place);

struct Failure {
  FailureKind kind = FailureKind::kOutOfTime;
  std::vector<std::string> names{};  ///< Of the links, bodies or joint concerned.
  /// By name, such as "distance", "value" and "limit". In metres, radians, seconds and newtons.
  std::map<std::string, double, std::less<>> amounts{};
  FailurePlace place = FailurePlace::kRequest;
  std::optional<std::size_t> step{};  ///< Of a task.
  std::optional<double> time{};       ///< Seconds from the beginning of the trajectory or task.
  JointValues configuration{};        ///< The moving joints' values where it fails, if there are any to give.
  std::vector<Failure> causes{};      ///< Further contacts, the failure of each goal, or what blocks the direct motion.
};
}  // namespace clearway
