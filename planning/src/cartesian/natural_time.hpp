#pragma once
#include "clearway/kinematics/internal/tool_chain.hpp"
#include "clearway/trajectory/trajectory.hpp"

// A path's natural time is what the tool's speed and the joints' velocity limits alone would need. With that for its
// parameter, a steady rate is a steady speed.
namespace clearway::detail {
/// Where the tool turns back, natural time still runs at this share of its pace along the tool's exact path.
inline constexpr double kLeastPace = 0.3;

/// Nearly the longest of the times that the tool and a change of the joints need, but smooth where that changes hands.
[[nodiscard]] double natural_time(double of_tool, const Config& change, const JointLimits& limits);

/// The same smooth path, whose parameter is its natural time from knot to knot, with that true between them too. It is
/// left as it is where the arm has to slow down anyway, as unevenness there makes a corner quicker.
[[nodiscard]] Trajectory at_even_pace(const Trajectory& path, const ToolChain& chain, double speed,
                                      const JointLimits& limits);
}  // namespace clearway::detail
