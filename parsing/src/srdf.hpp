#pragma once
#include "clearway/model/robot.hpp"
#include "parsing/src/xml.hpp"

namespace clearway::detail {
/// The description of `robot`, with the groups, states and disabled pairs under an SRDF's <robot> element.
/// A name that the robot lacks gets a warning. @throws InputError, with the file and line, if the SRDF is malformed.
[[nodiscard]] RobotDescription with_srdf(const Robot& robot, const XmlElement& srdf);
}  // namespace clearway::detail
