#pragma once
#include "clearway/core/internal/deadline.hpp"
#include "clearway/kinematics/internal/tool_chain.hpp"
#include "clearway/trajectory/trajectory.hpp"

namespace clearway::detail {
/// A motion whose tool also moves along with a belt. The tool gets up to the belt's velocity in the first `ramp`
/// seconds, and loses it in the last. In between it is shifted by the way that the belt has gone since half a ramp
/// after the start. It is still to be proved.
/// @param still  At rest during both ramps, each of which ends on a point.
/// @param axis   In the tool's frame. Turning about it is left open, if the joints are too few for a whole pose.
[[nodiscard]] Trajectory conveyed(const Trajectory& still, const ToolChain& tool, const Vec3& velocity, double ramp,
                                  const std::optional<Eigen::Vector3d>& axis, const Deadline& deadline);
}  // namespace clearway::detail
