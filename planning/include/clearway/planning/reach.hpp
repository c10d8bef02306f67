#pragma once
#include <optional>
#include <string>
#include <vector>

#include "clearway/planning/planner.hpp"

// Collision-free IK for many poses at once, on several threads. See docs/batches.md.
// Obstacles that move are left out, and no path is looked for. Any number of threads may call these functions.
namespace clearway {
struct BatchIkOptions {
  /// Rounds of eight guesses, after which a pose with no solution is given up. More miss fewer, and take longer.
  std::size_t rounds = 4;
  std::uint64_t seed = 0;
  std::size_t threads = 0;                    ///< 0 for one to each core. The answers do not depend on it.
  std::vector<TiltConstraint> constraints{};  ///< These three are as in `PlanOptions`.
  JointValues posture{};
  std::stop_token cancel{};
};

struct IkAnswer {
  /// `kSuccess`, `kGoalUnreachable`, `kGoalInCollision`, `kGoalBreaksConstraint`, `kLoadTooHeavy` or `kCancelled`.
  Status status = Status::kCancelled;
  Config q{};  ///< On success: free, inside the limits, and the nearest to the start of the first that were found.

  explicit operator bool() const { return status == Status::kSuccess; }
};

/// An answer for each goal. @throws InputError, with the place of the first goal that is malformed.
[[nodiscard]] std::vector<IkAnswer> solve_ik_batch(const Planner& planner, const World& world, ConfigView start,
                                                   const std::vector<PoseGoal>& goals,
                                                   const BatchIkOptions& options = {});

/// A grid of positions for a link's origin, and the ways to point there. All is in the world's frame but `axis`.
struct ReachRequest {
  std::string link{};                               ///< Or an attached body.
  Eigen::Vector3d axis = Eigen::Vector3d::UnitZ();  ///< In the link's frame. Any turn about it will do.
  /// Where that axis is to point: up to 32 directions. If empty, each way along the world's three axes.
  std::vector<Eigen::Vector3d> directions{};
  /// Two opposite corners of the region, which may be flat. By default, all that the link can get to.
  std::optional<std::pair<Eigen::Vector3d, Eigen::Vector3d>> region{};
  /// Metres between positions, of which there may be a million. At 0, a round number that gives some thousands.
  double step = 0;
};

struct ReachMap {
  struct Place {
    Eigen::Vector3d xyz;
    std::uint32_t reached;  ///< Bit i is set if direction i has a free solution.
    std::uint32_t blocked;  ///< The same for those that have solutions, but none that is free and fit.
  };

  Status status = Status::kCancelled;  ///< Or `kSuccess`.
  ReachRequest request{};              ///< With each default filled in, and directions of unit length.
  std::vector<Place> places{};         ///< Those at which any bit is set.

  explicit operator bool() const { return status == Status::kSuccess; }
};

/// @throws InputError if the request is malformed.
[[nodiscard]] ReachMap map_reach(const Planner& planner, const World& world, ConfigView start, ReachRequest request,
                                 const BatchIkOptions& options = {});
}  // namespace clearway
