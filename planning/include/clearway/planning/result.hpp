#pragma once
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "clearway/collision/checker.hpp"
#include "clearway/planning/failure.hpp"
#include "clearway/planning/task.hpp"

namespace clearway {
namespace detail {
struct Snapshot;
}

/// Later releases may add values.
enum class Status {
  kSuccess,
  kStartInCollision,
  kGoalInCollision,
  kStartOutOfLimits,
  kGoalOutOfLimits,
  kGoalUnreachable,
  kTimeout,
  kCancelled,
  kNotProved,  ///< A motion was found, but its final curve could not be proved.
  kStartBreaksConstraint,
  kGoalBreaksConstraint,
  kLoadTooHeavy,     ///< A joint cannot even hold the robot still.
  kLineNotFollowed,  ///< A straight move meets a singularity, a limit or an obstacle.
  kCannotStop,       ///< No way was found to brake from a moving start.
  kCollision,        ///< This and the rest are faults in a given trajectory or path, or in a gripper's sweep.
  kLimitBreach,
  kConstraintBreach,  ///< Of a tilt, a line, a path or a link's speed.
  kWrongStart,
  kWrongEnd,
  kNotAtGripper,     ///< A step attaches a part that is somewhere else.
  kPathNotFollowed,  ///< A path goal meets a singularity, a limit or an obstacle, or cannot keep its `min_speed`.
};
/// As in result files: "success", "start_in_collision" and so on.
[[nodiscard]] std::string_view to_string(Status status);

struct PlanStats {
  double load_us = 0;      ///< Reading and preparing the robot, if a scene did so for this plan.
  double prepare_us = 0;   ///< Preparing the obstacles. Part of `path_us`.
  double path_us = 0;      ///< From the request to a shortened path that is proved free.
  double total_us = 0;     ///< From the request to the proved trajectory.
  double path_length = 0;  ///< Euclidean, in joint space.
  double duration = 0;     ///< Of the motion, or of a task with its events, in seconds.
};

/// A pair of which a proof asked less than usual for a while, such as a part and its table. See docs/contacts.md.
struct RestingContact {
  std::string first{};
  std::string second{};
  /// They are proved to stay farther apart than this, in metres. If it is negative, they overlap by no more than that.
  /// Minus infinity if they were not checked.
  double distance = 0;
  double from = 0;  ///< Seconds from the beginning of the trajectory or task.
  double to = 0;
};

struct PlanResult {
  Status status = Status::kNotProved;
  std::string message{};  ///< Why it failed: which links, obstacle or joint, and by how much.
  std::vector<std::string> joint_names{};
  /// Corners of a proved path of straight motions, with no timing. After a moving start it begins where braking would
  /// end. It also holds configurations along a line or a tool path.
  std::vector<Config> path{};
  std::optional<Trajectory> trajectory{};    ///< The proved curve. Present on success, unless `path_only` was set.
  std::size_t goal_index = 0;                ///< Which of the goals was reached.
  std::vector<Segment> segments{};           ///< For a task, in place of the three above.
  std::optional<std::size_t> failed_step{};  ///< Of a task.
  PlanStats stats{};
  std::shared_ptr<const detail::Snapshot> snapshot{};  ///< Where a task failed, which `view` shows.
  std::optional<Failure> failure{};                    ///< What `message` says, as data.
  std::vector<RestingContact> resting_contacts{};      ///< Those that the proof relied on.
  std::optional<FollowTimes> follow_times{};           ///< If the goal that was reached is a path.

  /// True only if a goal is reached and the motion is proved.
  explicit operator bool() const { return status == Status::kSuccess; }
};

struct IkResult {
  Status status = Status::kGoalUnreachable;
  std::string message{};
  std::vector<Config> solutions{};  ///< Distinct, collision-free and inside the limits; nearest the start first.
  std::optional<Failure> failure{};

  explicit operator bool() const { return status == Status::kSuccess; }
};

/// The greatest magnitude that a joint's torque has in samples of a trajectory.
struct TorquePeak {
  std::string joint{};
  double torque = 0;
  double time = 0;
  std::optional<double> limit{};  ///< The group's, or else the model's effort.
};

/// In a task, times count from its beginning.
struct CheckResult {
  Status status = Status::kNotProved;
  std::string message{};                      ///< The first fault.
  double time = 0;                            ///< When that fault begins, in seconds.
  std::optional<TimedProximity> clearance{};  ///< The lesser of the two clearances below.
  std::vector<TorquePeak> torques{};          ///< If `mass_error` was given. They do not change the status.
  std::optional<Failure> failure{};
  /// These two are as in `CollisionChecker`, on success. They leave out each motion's resting contacts.
  std::optional<TimedProximity> obstacle_clearance{};
  std::optional<TimedProximity> self_clearance{};
  std::vector<RestingContact> resting_contacts{};

  explicit operator bool() const { return status == Status::kSuccess; }
};
}  // namespace clearway
