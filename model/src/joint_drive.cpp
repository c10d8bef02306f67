#include "clearway/model/internal/joint_drive.hpp"

namespace clearway::detail {
std::vector<JointDrive> joint_drives(const JointGroup& group) {
  const Robot& robot = group.robot();
  std::vector<JointDrive> drives(robot.joints().size());
  int variable = 0;
  for (const std::string& name : group.joint_names()) drives[robot.joint_index(name)] = {variable++, 1, 0};
  for (const auto& [name, value] : group.held()) drives[robot.joint_index(name)].offset = value;
  for (std::size_t j = 0; j < drives.size(); ++j) {
    const std::optional<Mimic>& mimic = robot.joints()[j].mimic;
    if (!mimic) continue;
    const JointDrive& source = drives[robot.joint_index(mimic->joint)];
    drives[j] = {mimic->multiplier == 0 ? -1 : source.variable, mimic->multiplier * source.multiplier,
                 mimic->multiplier * source.offset + mimic->offset};
  }
  return drives;
}
}  // namespace clearway::detail
