#include "parsing/src/drive_plugin.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "parsing/src/words.hpp"

namespace clearway::detail {
bool has_nonholonomic_drive(const XmlElement& element) {
  if (element.tag != "plugin") return std::ranges::any_of(element.children, has_nonholonomic_drive);
  constexpr std::array kDrives{"diffdrive", "differentialdrive", "skidsteer",
                               "ackermann", "tricycle",          "trackedvehicle"};
  return std::ranges::any_of(element.attributes, [&kDrives](const auto& attribute) {
    // As in libgazebo_ros_diff_drive.so, gz-sim-diff-drive-system and gz::sim::systems::DiffDrive.
    std::string name = lower_case(attribute.second);
    std::erase_if(name, [](char letter) { return letter == '_' || letter == '-'; });
    return std::ranges::any_of(kDrives, [&name](const char* drive) { return name.find(drive) != std::string::npos; });
  });
}

void mark_base_nonholonomic(RobotDescription& description) {
  std::set<std::string> from_base_on;
  for (const Link& link : description.links) {
    if (!link.collisions.empty() || !link.visuals.empty()) from_base_on.insert(link.name);
  }
  for (Joint& joint : description.joints) {
    if (from_base_on.contains(joint.parent)) {
      from_base_on.insert(joint.child);
    } else if (joint.type == JointType::kPrismatic) {
      joint.nonholonomic = true;
    }
  }
}
}  // namespace clearway::detail
