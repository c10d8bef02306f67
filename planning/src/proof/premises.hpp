#pragma once
#include <vector>

#include "clearway/collision/world.hpp"
#include "clearway/model/joint_group.hpp"
#include "clearway/planning/task.hpp"

// What a proof takes for granted about a group in its world.
namespace clearway::detail {
/// Refuses a request whose proof would not hold for the real robot.
/// @param now  In a task, the values that the joints have by now. One that was set since the start is no guess.
/// @throws InputError if a held joint was given no value though it can move a link or an attached body far, or if
///         the group would slide a base that cannot move sideways.
void require_sound_premises(const JointGroup& group, const World& world, const JointValues& now = {});

/// The links that carry a body with a mass, now or at some step of `task`. They are what turns torque limits on.
[[nodiscard]] std::vector<std::string> loaded_links(const World& world, const std::vector<TaskStep>& task = {});
}  // namespace clearway::detail
