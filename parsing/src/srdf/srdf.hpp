#pragma once
#include "clearway/model/robot.hpp"
#include "parsing/src/xml.hpp"

namespace clearway::detail {
/// Puts a robot on each planar or floating virtual joint of an SRDF that has a part in `bounds`. The others stay fixed.
void add_virtual_joints(const XmlElement& srdf, const std::map<std::string, std::pair<double, double>>& bounds,
                        RobotDescription& description);

/// The description of `robot`, with the groups, states and disabled pairs under an SRDF's <robot> element.
/// A name that the robot lacks gets a warning. @throws InputError, with the file and line, if the SRDF is malformed.
[[nodiscard]] RobotDescription with_srdf(const Robot& robot, const XmlElement& srdf);
}  // namespace clearway::detail
