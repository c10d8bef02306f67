// Which messages a bag holds.
#include <algorithm>

#include "clearway/kinematics/forward.hpp"
#include "export/src/formats.hpp"
#include "export/src/mcap_writer.hpp"
#include "export/src/ros2_messages.hpp"

namespace clearway::detail {
namespace {
/// Every link in its parent, and the root in the world. Fixed joints are among them, so that a reader needs no
/// latched topic and may begin anywhere.
std::vector<FramePose> link_frames(const JointGroup& all, const Config& q) {
  const Robot& robot = all.robot();
  const std::vector<Pose> X_WL = link_poses(all, q);
  std::vector<FramePose> frames;
  const std::string& root = robot.links()[0].name;
  if (root != "world" || !X_WL[0].matrix().isIdentity(0)) {
    std::string world = "world";
    while (robot.find_link(world)) world += '_';
    frames.push_back({world, root, X_WL[0]});
  }
  for (std::size_t i = 0; i < robot.joints().size(); ++i) {
    const Joint& joint = robot.joints()[i];
    frames.push_back({joint.parent, joint.child, X_WL[robot.link_index(joint.parent)].inverse() * X_WL[i + 1]});
  }
  return frames;
}
}  // namespace

ExportResult write_bag(const Stages& stages, double rate, const std::optional<RobotAtStart>& robot) {
  NamedValues joints = moving_joints(stages);
  if (robot) {
    joints.clear();
    for (Eigen::Index j = 0; j < robot->q.size(); ++j) joints.emplace_back(robot->all.joint_names()[j], robot->q[j]);
  }
  std::vector<std::string> names;
  for (const auto& [name, value] : joints) names.push_back(name);

  McapWriter file;
  const auto add_channel = [&file](const char* topic, const MessageType& type) {
    return file.add_channel(topic, type.name, type.definition);
  };
  const bool has_events = std::ranges::any_of(stages, [](const Stage& stage) { return !stage.events.empty(); });
  const std::uint16_t trajectories = add_channel("/joint_trajectory", joint_trajectory_type());
  const std::uint16_t states = add_channel("/joint_states", joint_state_type());
  const std::uint16_t transforms = robot ? add_channel("/tf", tf_type()) : 0;
  const std::uint16_t events = has_events ? add_channel("/events", string_type()) : 0;

  for_each_sample(stages, joints, rate, [&](const Sample& sample) {
    const std::int64_t time = to_nanoseconds(sample.state.time);
    for (const Stage* stage : sample.begun) {
      for (const std::string& event : stage->events) file.add_message(events, time, string_message(event));
      if (stage->is_motion) file.add_message(trajectories, time, joint_trajectory_message(stage->motion()));
    }
    file.add_message(states, time, joint_state_message(time, names, sample.state));
    if (robot) file.add_message(transforms, time, tf_message(time, link_frames(robot->all, sample.state.positions)));
    require_modest_size(file.size());
  });
  return {std::move(file).finish()};
}
}  // namespace clearway::detail
