#pragma once
#include <optional>
#include <string>
#include <vector>

#include "clearway/planning/planner.hpp"

// Robots that share a cell, each on a controller of its own. See docs/independent-arms.md.
// All times are on the cell's clock, which the obstacles' motions use too, but those within an arm's segments.
namespace clearway {
struct Arm {
  /// To the shared world and the other arms, its links and the bodies that it starts with are "NAME/LINK".
  std::string name;
  Planner planner;  ///< Its robot says where it stands.
  Config start{};   ///< It is at rest there.
  std::vector<TaskStep> task{};
  /// What only it has: attached bodies, a zone, a self margin, and allowed collisions and margins for its links.
  /// Obstacles and the general margin go in the shared world.
  World own{};
  std::vector<TiltConstraint> constraints{};  ///< These three are as in `PlanOptions`.
  std::vector<SpeedLimit> speed_limits{};
  JointValues posture{};
  /// When its controller is to start, in seconds. It stands until then. Below 0 for an arm that is under way.
  double begins = 0;
  /// What it does, if that is settled, as for an arm that is already moving. The others are planned round it.
  std::vector<Segment> segments{};
};

struct ArmsOptions {
  /// The most, in seconds, by which any controller may be early or late against any other. At most 10.
  double skew = 0.1;
  std::string planner = "rrt-connect";  ///< The rest are as in `PlanOptions`, and apply to the whole.
  std::uint64_t seed = 0;
  double timeout = 5;
  double refine = 0;
  double clearance = 0.01;
  std::stop_token cancel{};
};

/// The status, message and failure are those of the arm that failed. The message names it.
struct ArmsResult {
  Status status = Status::kNotProved;
  std::string message{};
  std::optional<Failure> failure{};
  std::optional<std::size_t> failed_arm{};
  /// On success, each arm's `segments`, `joint_names`, `resting_contacts` and `stats`, in the order of the arms.
  std::vector<PlanResult> arms{};
  PlanStats stats{};  ///< Its `duration` is the time at which the last arm is done.

  explicit operator bool() const { return status == Status::kSuccess; }
};

/// As a `CheckResult` for the whole: the earliest fault of any arm, or the least clearance.
struct ArmsCheckResult : CheckResult {
  std::optional<std::size_t> arm{};  ///< Whose fault or least clearance that is. Its links have their plain names.
  std::vector<CheckResult> arms{};   ///< In the order of the arms.
};

/// Segments for each arm that has none, so that all run at once. Each is proved as `Planner::plan_task` does, and also
/// against the others and what they handle, for every skew. A part may be handled by one arm only.
/// @throws InputError, which names the arm, if the request is malformed. Safe to call from any number of threads.
[[nodiscard]] ArmsResult plan_arms(const World& world, const std::vector<Arm>& arms, const ArmsOptions& options = {});

/// Proves or refutes the same of the `segments` that every arm has. Uses the options' `skew`, `timeout` and `cancel`.
[[nodiscard]] ArmsCheckResult check_arms(const World& world, const std::vector<Arm>& arms,
                                         const ArmsOptions& options = {});
}  // namespace clearway
