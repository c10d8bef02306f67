#pragma once
#include <span>

#include "clearway/trajectory/internal/grid_motion.hpp"
#include "planning/src/cartesian/follow_line.hpp"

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
  Path corners{};  ///< From where any braking ends. For a straight move, configurations along the line.
  std::optional<LinePath> line{};
  std::optional<Braking> braking{};
  std::optional<ContactTable> clear_table{};  ///< The clearance that a path which is not straight keeps.
};

struct TimedMove {
  Trajectory trajectory;           ///< It ends at rest.
  std::optional<GridMotion> grid;  ///< What it was made from, if more shortcuts may make that quicker.
};

/// Times a path within every limit.
/// @param vet   Whether to try the proof even on a motion whose every part has been checked.
/// @param grid  The path on a time grid, if it already is.
[[nodiscard]] Outcome<TimedMove> time_move(MotionValidator& validator, const MovePath& path, bool vet,
                                           std::optional<GridMotion> grid = {});

/// A trajectory near a path that is not straight, which is still to be proved.
/// @param first, last  The states at its ends. Null leaves an end as it is.
[[nodiscard]] Trajectory pass_through(MotionValidator& validator, const MovePath& path, const TrajectoryPoint* first,
                                      const TrajectoryPoint* last);
/// Times a line within the tool's speed and every limit.
[[nodiscard]] Trajectory time_line(const MotionValidator& validator, const LinePath& line, const Passing& passing);

/// `slow_down`, with the problem's torque limits.
[[nodiscard]] Trajectory within_limits(const MotionValidator& validator, const Trajectory& trajectory,
                                       std::vector<double>* marks = nullptr);
}  // namespace clearway::detail
