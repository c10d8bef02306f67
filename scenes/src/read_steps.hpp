#pragma once
#include <filesystem>
#include <vector>

#include "clearway/planning/task.hpp"
#include "scenes/src/json_node.hpp"

namespace clearway::detail {
/// The steps of a task, whose files are in `folder`. A body that a step adds has only its name.
[[nodiscard]] std::vector<TaskStep> read_task(const JsonNode& node, const std::filesystem::path& folder);
/// What a step or a segment does, if it is an event.
[[nodiscard]] std::optional<Event::Action> read_action(const JsonNode& owner);
}  // namespace clearway::detail
