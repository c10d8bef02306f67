#pragma once
#include "clearway/model/description.hpp"
#include "parsing/src/warning_list.hpp"

// Every limit that a URDF states. The model decides which of them holds.
namespace clearway::detail {
/// Reads the <limit> and <safety_controller> of a revolute, continuous or prismatic joint.
void read_joint_limits(const XmlElement& element, Joint& joint, WarningList& warnings);
/// Reads those of a planar or floating joint, which may have no range.
void read_free_joint_limits(const XmlElement& element, Joint& joint, WarningList& warnings);
/// Reads the min and max of the command interfaces in each <ros2_control> that is directly in `parent`.
/// @param scope  What the names of its joints begin with, if `parent` is a nested model. It may leave that out.
void read_ros2_control_limits(const XmlElement& parent, RobotDescription& description, const std::string& scope = {});
}  // namespace clearway::detail
