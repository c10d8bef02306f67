#pragma once
#include <span>

#include "clearway/trajectory/internal/grid_motion.hpp"
#include "planning/src/cartesian/path_follower.hpp"

namespace clearway::detail {
/// How a move that begins in motion comes to rest, proved.
struct Braking {
  Grid grid;
  EntryRamp ramp;
  Trajectory trajectory;
};
/// Brakes or swerves from a moving state, or says why nothing will do.
[[nodiscard]] Outcome<Braking> find_braking(MotionValidator& validator, const TrajectoryPoint& state);

/// The way that a move goes, with no timing.
struct MovePath {
  std::size_t goal = 0;
  Path corners{};  ///< Of its free part, from where any braking ends. Only the start, if it has none.
  std::optional<FollowedPath> followed{};  ///< What comes after that.
  std::optional<Braking> braking{};
  std::optional<ContactTable> clear_table{};  ///< The clearance that the free part keeps.

  /// Those corners, and the knots of what is followed.
  [[nodiscard]] Path configurations() const;
};

struct TimedMove {
  Trajectory trajectory;                      ///< It ends at rest.
  std::optional<GridMotion> grid;             ///< Its free part, if more shortcuts may make that quicker.
  std::optional<FollowTimes> follow_times{};  ///< For a path goal.
};

/// Times a path within every limit.
/// @param vet   Whether to try the proof even on a motion whose every part has been checked.
/// @param grid  The path on a time grid, if it already is.
[[nodiscard]] Outcome<TimedMove> time_move(MotionValidator& validator, const MovePath& path, bool vet,
                                           std::optional<GridMotion> grid = {});

/// A trajectory near a free path, which is still to be proved.
/// @param first, last  The states at its ends. Null leaves an end as it is.
[[nodiscard]] Trajectory pass_through(MotionValidator& validator, const MovePath& path, const TrajectoryPoint* first,
                                      const TrajectoryPoint* last);
/// Times a line or a path within the tool's speed and every limit. An end that is passed is not at rest.
[[nodiscard]] TimedPath time_followed(const MotionValidator& validator, const FollowedPath& followed, bool pass_start,
                                      bool pass_end);

/// `slow_down`, with the problem's limits on torque and on links' speeds.
[[nodiscard]] Trajectory within_limits(const MotionValidator& validator, const Trajectory& trajectory,
                                       std::vector<double>* marks = nullptr);
}  // namespace clearway::detail
