#pragma once
#include "clearway/model/description.hpp"
#include "parsing/src/xml.hpp"

namespace clearway::detail {
/// The links and joints under a <robot> element, in the order written. Meshes are named, but not found or read.
/// @throws InputError with the file and line. Whether they form a tree is left to `Robot`.
[[nodiscard]] RobotDescription parse_urdf(const XmlElement& robot);
}  // namespace clearway::detail
