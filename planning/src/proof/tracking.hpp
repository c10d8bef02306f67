#pragma once
#include "planning/src/proof/events.hpp"

// A robot that moves along with a body, as with a part on a belt. docs/moving-obstacles.md gives the rules.
namespace clearway::detail {
/// By step, the body that the robot tracks meanwhile, if any.
/// @throws InputError, which names the step, if one cannot be done that way.
[[nodiscard]] std::vector<std::optional<Tracking>> find_tracking(const Request& request, const World& world);

/// A body's velocity between two times. Nothing if it turns or changes speed, by more than a micrometre's worth.
[[nodiscard]] std::optional<Vec3> steady_velocity(const Obstacle& body, double from, double to);

/// A goal that was resolved at one time, as it is at a later one for having moved with a body. Its line or path and its
/// speeds are then relative to that body.
/// @param is_steady  Whether the robot keeps pace in between, so that the body must not turn or change speed.
[[nodiscard]] Outcome<ResolvedGoal> carried_along(ResolvedGoal goal, const Obstacle& body, double from, double to,
                                                  bool is_steady);

/// As `prove_event`, while the task's joints follow a curve that keeps a link still in a body's frame.
/// @param aim  The goal by which the robot began to track that body.
[[nodiscard]] Outcome<ProvedEvent> prove_tracking_event(const Request& request, const CellState& cell, std::size_t step,
                                                        const Obstacle& body, const ResolvedPose& aim,
                                                        const Trajectory& curve, CollisionWorkspace& workspace,
                                                        const Deadline& deadline);
}  // namespace clearway::detail
