#pragma once
#include "clearway/model/description.hpp"
#include "parsing/src/xml.hpp"

// What a Gazebo plugin tells of how a mobile base moves.
namespace clearway::detail {
/// Whether there is, anywhere in `element`, a <plugin> for a drive that cannot move sideways, such as a differential
/// one.
[[nodiscard]] bool has_nonholonomic_drive(const XmlElement& element);

/// Marks the slides that carry the base, which is the first link with a shape. The joints must be in the tree's order.
void mark_base_nonholonomic(RobotDescription& description);
}  // namespace clearway::detail
