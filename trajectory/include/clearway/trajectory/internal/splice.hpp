#pragma once
#include <vector>

#include "clearway/trajectory/trajectory.hpp"

// Trajectories made from others, and from paths.
namespace clearway::detail {
[[nodiscard]] double whole_nanoseconds(double seconds);
[[nodiscard]] TrajectoryPoint at_rest(const Config& q, double time = 0);
[[nodiscard]] bool is_moving(const TrajectoryPoint& state);

/// The same curve between two times, which keeps its times. Only its positions can be relied on, as rounding shows in
/// the rates of a very short piece.
[[nodiscard]] Trajectory slice(const Trajectory& trajectory, double from, double to);
/// One curve after another. `second` must begin at time 0, in the state in which `first` ends.
[[nodiscard]] Trajectory joined(const Trajectory& first, const Trajectory& second);
/// A curve that begins with the rates of `state`, and has lost the difference after about so many seconds.
[[nodiscard]] Trajectory taking_over(const Trajectory& trajectory, const TrajectoryPoint& state, double seconds);
/// The straight motions between corners, as a curve that rests at corner i at time i.
[[nodiscard]] Trajectory through_corners(const std::vector<std::string>& joint_names,
                                         const std::vector<Config>& corners);
/// The share of its straight motion that such a curve has covered at a time.
[[nodiscard]] double share_between_corners(double time);
}  // namespace clearway::detail
