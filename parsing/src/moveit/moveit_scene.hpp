#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "clearway/parsing/load_world.hpp"

namespace clearway::detail {
/// The shapes in the text of a MoveIt `.scene`, with or without object poses and subframes.
/// @throws InputError with `file` and the line.
[[nodiscard]] std::vector<WorldShape> parse_moveit_scene(std::string_view text, const std::string& file,
                                                         std::vector<std::string>& warnings);
}  // namespace clearway::detail
