#pragma once
#include "clearway/planning/arms.hpp"
#include "export/src/story.hpp"

// From an arm's segments, or the failure of its plan, to its shots. `world` is the arm's own, as its task begins.
namespace clearway::detail {
/// Adds the arm's segments from its `begins`, and then a shot of no length in which it stands.
/// In a story that is not proved, what makes no sense is left out with a warning.
void add_segments(const Arm& arm, const World& world, ArmStory& to, Story& story);

/// Adds one shot of no length: the pose that a failure describes.
void add_failure(const Arm& arm, const World& world, const PlanResult& result, ArmStory& to);

/// Makes each obstacle stand where it is at a time, in a story in which no arm moves.
void stop_obstacles(double time, Story& story);

/// Lets each arm stand until it begins, and from when it is done until the last arm or obstacle has stopped.
void fill_timeline(Story& story);
}  // namespace clearway::detail
