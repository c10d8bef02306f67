#pragma once
#include "parsing/src/xml.hpp"

namespace clearway {
struct RobotDescription;
}

namespace clearway::detail {
/// Adds the transmissions and sensors of a URDF's <robot> element to `description`. Planning uses neither, so nothing
/// about them is an error: what cannot be understood is left empty.
void read_equipment(const XmlElement& robot, RobotDescription& description);
}  // namespace clearway::detail
