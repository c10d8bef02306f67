#include "clearway/export/export.hpp"

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/scenes/internal/arm_index.hpp"
#include "clearway/scenes/scene_runner.hpp"
#include "export/src/formats.hpp"

namespace clearway {
namespace {
using detail::Stage;
using detail::Stages;

constexpr double kBagRate = 100;
constexpr double kLeastRate = 1e-3;
constexpr double kMaxRate = 1e6;
constexpr double kMaxStamp = 2147483647;  // A ROS 2 time has 32 signed bits of seconds.

void require_suitable(ExportFormat format, const ExportOptions& options) {
  if (options.rate && format == ExportFormat::kRos2) {
    throw InputError("rate",
                     "a ros2 goal takes none, as a controller follows the proved curve only through the "
                     "trajectory's own points; leave it out, or export csv");
  }
  if (options.rate && !(*options.rate >= kLeastRate && *options.rate <= kMaxRate)) {
    throw InputError("rate", "must be from 0.001 to 1000000 Hz, but is " + detail::number(*options.rate));
  }
  if (options.stamp && format != ExportFormat::kRos2)
    throw InputError("stamp", "only a ros2 goal has one; leave it out");
  if (options.stamp && !(*options.stamp >= 0 && *options.stamp <= kMaxStamp)) {
    throw InputError("stamp", "must be from 0 to 2147483647 seconds, but is " + detail::number(*options.stamp));
  }
  if (options.scene && format != ExportFormat::kMcap) {
    throw InputError("scene", "only mcap uses one, for its transforms; leave it out");
  }
}

/// Takes `values` to the end of a stage.
void apply_stage(const Stage& stage, JointValues& values) {
  for (const auto& [joint, value] : stage.jumps) values[joint] = value;
  for (std::size_t j = 0; stage.curve && j < stage.curve->joint_names().size(); ++j)
    values[stage.curve->joint_names()[j]] = stage.curve->points().back().positions[j];
}

/// Keeps one motion, and returns the values that joints have been given by then.
JointValues keep_motion(Stages& stages, std::size_t index) {
  JointValues values;
  std::size_t count = 0;
  for (const Stage& stage : stages) {
    apply_stage(stage, values);
    if (!stage.is_motion || count++ != index) continue;
    stages = {Stage{.curve = stage.motion(), .is_motion = true}};
    return values;
  }
  throw InputError("motion", "there is no motion " + std::to_string(index) + "; they count from 0, and there " +
                                 (count == 1 ? "is 1" : "are " + std::to_string(count)));
}

/// The group and the start of a scene's robot or, if it has arms, of the one that is named.
std::pair<JointGroup, Config> start_of(const Scene& scene, const std::string& arm) {
  if (scene.arms.empty()) {
    const SceneSetup setup = SceneRunner().set_up(scene);
    return {setup.planner.group(), setup.start};
  }
  const std::size_t index = detail::arm_index(scene.arms, arm, scene.source);
  const SceneArmsSetup setup = SceneRunner().set_up_arms(scene);
  return {setup.arms[index].planner.group(), setup.arms[index].start};
}

/// @param given  Values that replace those of the scene's start.
detail::RobotAtStart robot_of(const Scene& scene, const std::string& arm, const Stages& stages,
                              const JointValues& given) {
  const auto [group, start] = start_of(scene, arm);
  JointValues values = group.held();
  for (Eigen::Index j = 0; j < group.size(); ++j) values[group.joint_names()[j]] = start[j];
  const JointGroup all(group.robot());
  JointValues used = given;
  for (const Stage& stage : stages) apply_stage(stage, used);
  for (const auto& [joint, value] : used) {
    if (values.contains(joint)) continue;
    throw InputError(scene.source, "the trajectory moves joint " + detail::quote(joint) +
                                       ", which is not one of this robot's" +
                                       detail::did_you_mean(joint, all.joint_names()));
  }
  for (const auto& [joint, value] : given) values[joint] = value;
  return {all, all.config(values)};
}

ExportResult convert(const std::vector<Segment>& segments, const std::string& arm, ExportFormat format,
                     const ExportOptions& options) {
  require_suitable(format, options);
  Stages stages = detail::make_stages(segments);
  const JointValues given = options.motion ? keep_motion(stages, *options.motion) : JointValues();
  if (format == ExportFormat::kCsv) return detail::write_csv(stages, options.rate);
  if (format == ExportFormat::kRos2) return detail::write_ros2_goals(stages, options.stamp);
  std::optional<detail::RobotAtStart> robot;
  if (options.scene) robot = robot_of(*options.scene, arm, stages, given);
  ExportResult bag = detail::write_bag(stages, options.rate.value_or(kBagRate), robot);
  if (!robot) bag.warnings.emplace_back("the bag has no /tf, as transforms need the robot; give the scene to add them");
  return bag;
}
}  // namespace

ExportResult export_motion(const std::vector<Segment>& segments, ExportFormat format, const ExportOptions& options) {
  return convert(segments, {}, format, options);
}

ExportResult export_arm(const std::vector<ArmSegments>& arms, const std::string& name, ExportFormat format,
                        const ExportOptions& options) {
  const ArmSegments& arm = arms[detail::arm_index(arms, name, "the result")];
  ExportResult result = convert(arm.segments, name, format, options);
  if (arm.begins && *arm.begins != 0) {
    result.warnings.push_back("arm " + detail::quote(name) + " begins at " + detail::number(*arm.begins, 12) +
                              " s on the cell's clock, and the times in this file count from then");
  }
  if (format == ExportFormat::kCsv && options.rate && !options.motion && arm.segments.size() > 1) {
    result.warnings.push_back("at a fixed rate each stop lasts until the next tick, so the arm falls up to " +
                              detail::number(1 / *options.rate, 3) + " s behind at each; the skew must cover the sum");
  }
  return result;
}

ExportResult export_motion(const Trajectory& trajectory, ExportFormat format, const ExportOptions& options) {
  return export_motion(std::vector<Segment>{Motion{trajectory}}, format, options);
}
}  // namespace clearway
