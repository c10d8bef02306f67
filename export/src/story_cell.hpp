#pragma once
#include <vector>

#include "clearway/planning/arms.hpp"
#include "export/src/story.hpp"

// What the arms of a story are to each other. A lone robot is an arm with no name.
namespace clearway::detail {
/// An arm's story with no shots yet: its name, the bodies that it owns and the rules of the cell as it reads them.
[[nodiscard]] ArmStory introduce(const World& shared, const std::vector<Arm>& arms, const Arm& arm);

/// The world of one of the story's arms as its task begins, without the other arms and what they own.
[[nodiscard]] World own_world(const Story& story, std::size_t index, const World& shared, const Arm& arm);

/// A world in which the only obstacles are the other arms and what they own, standing as they are at a time.
/// @param shot  Of that arm. It gives the robot's load.
[[nodiscard]] World neighbours(const Story& story, const ArmStory& arm, const Shot& shot, double time);
}  // namespace clearway::detail
