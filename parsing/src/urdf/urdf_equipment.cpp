#include "parsing/src/urdf/urdf_equipment.hpp"

#include "clearway/model/description.hpp"

namespace clearway::detail {
namespace {
std::string trimmed(const std::string& text) {
  constexpr const char* kSpace = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kSpace);
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(kSpace) + 1 - first);
}

std::string attribute(const XmlElement& element, std::string_view name) {
  const std::string* value = find_attribute(element, name);
  return value != nullptr ? *value : "";
}

/// The first child with this tag, or null. Unlike `find_child`, it does not mind a second.
const XmlElement* first_child(const XmlElement& element, std::string_view tag) {
  for (const XmlElement& child : element.children) {
    if (child.tag == tag) return &child;
  }
  return nullptr;
}

std::string child_text(const XmlElement& element, std::string_view tag) {
  const XmlElement* child = first_child(element, tag);
  return child != nullptr ? trimmed(child->text) : "";
}

/// ROS 1 names the type in a <type>, ROS 2 in a <plugin>, and the oldest files in an attribute. Those also tell the
/// parts of a wrist or a gripper apart by their tags, such as <flexJoint>, <gap_joint> and <leftActuator>.
Transmission transmission(const XmlElement& element) {
  Transmission result{.name = attribute(element, "name"), .type = child_text(element, "type")};
  if (result.type.empty()) result.type = child_text(element, "plugin");
  if (result.type.empty()) result.type = attribute(element, "type");
  for (const XmlElement& child : element.children) {
    const std::string name = attribute(child, "name");
    if (name.empty()) continue;
    if (child.tag.ends_with("joint") || child.tag.ends_with("Joint")) result.joints.push_back(name);
    if (child.tag.ends_with("actuator") || child.tag.ends_with("Actuator")) result.actuators.push_back(name);
  }
  return result;
}

void read_ros2_control(const XmlElement& element, RobotDescription& description) {
  Transmission hardware = transmission(element);
  const XmlElement* driver = first_child(element, "hardware");
  const std::string plugin = driver != nullptr ? child_text(*driver, "plugin") : "";
  hardware.type = plugin.empty() ? "ros2_control" : "ros2_control: " + plugin;
  if (!hardware.joints.empty()) description.transmissions.push_back(hardware);
  for (const XmlElement& child : element.children) {
    if (child.tag == "transmission") description.transmissions.push_back(transmission(child));
    if (child.tag != "sensor") continue;
    Sensor sensor{.name = attribute(child, "name"), .type = hardware.type};
    for (const XmlElement& param : child.children) {
      if (param.tag == "param" && attribute(param, "name") == "frame_id") sensor.mount = trimmed(param.text);
    }
    description.sensors.push_back(sensor);
  }
}

/// URDF's own <sensor>, whose type is the tag of the child that describes it.
Sensor urdf_sensor(const XmlElement& element) {
  Sensor result{.name = attribute(element, "name"), .type = attribute(element, "type")};
  for (const XmlElement& child : element.children) {
    if (child.tag == "parent") {
      result.mount = attribute(child, find_attribute(child, "link") != nullptr ? "link" : "joint");
    } else if (result.type.empty() && child.tag != "origin") {
      result.type = child.tag;
    }
  }
  return result;
}

/// The oldest files write <sensor:camera> for <sensor type="camera">.
void read_gazebo(const XmlElement& element, RobotDescription& description) {
  constexpr std::string_view kOld = "sensor:";
  for (const XmlElement& child : element.children) {
    if (child.tag != "sensor" && !child.tag.starts_with(kOld)) continue;
    const std::string type = child.tag == "sensor" ? attribute(child, "type") : child.tag.substr(kOld.size());
    description.sensors.push_back({attribute(child, "name"), type, attribute(element, "reference")});
  }
}
}  // namespace

void read_equipment(const XmlElement& robot, RobotDescription& description) {
  for (const XmlElement& child : robot.children) {
    if (child.tag == "transmission") description.transmissions.push_back(transmission(child));
    if (child.tag == "ros2_control") read_ros2_control(child, description);
    if (child.tag == "sensor") description.sensors.push_back(urdf_sensor(child));
    if (child.tag == "gazebo") read_gazebo(child, description);
  }
}
}  // namespace clearway::detail
