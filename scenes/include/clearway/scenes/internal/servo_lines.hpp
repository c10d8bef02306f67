#pragma once
#include <optional>

#include "clearway/scenes/servo_scene.hpp"

// The lines that `clearway servo` reads and writes.
namespace clearway::detail {
/// The target of a line, or nothing if it keeps the last. One that holds a NaN, an infinity or a null gives a target
/// that a servo stops for. Joints that it leaves out have their values in `others`.
/// @throws InputError, which gives the line's number, if it is malformed.
[[nodiscard]] std::optional<ServoTarget> parse_target(std::string_view text, std::size_t line, const SceneSetup& setup,
                                                      ConfigView others);
/// With no newline.
[[nodiscard]] std::string to_json_line(const ServoStep& step);
}  // namespace clearway::detail
