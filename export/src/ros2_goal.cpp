#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/scenes/internal/json_writer.hpp"
#include "export/src/formats.hpp"

namespace clearway::detail {
namespace {
constexpr std::size_t kLongestArgument = 131'071;  // Bytes, on Linux.
/// Radians or metres a second. More takes noisier measurements for rest, and lets the arm drift farther while the goal
/// is sent.
constexpr double kMaxSpeedAtRest = 0.02;

/// YAML 1.1 reads 1e-05 as a string: a number needs a point, and an exponent needs a sign.
std::string yaml_number(double value) {
  std::string text = json_number(value);
  if (text.find('.') == std::string::npos) text.insert(text.find('e'), ".0");
  return text;
}

std::string yaml_numbers(const Config& values) {
  JsonWriter list = JsonWriter::list();
  for (const double value : values) list.add(yaml_number(value));
  return list.text();
}

/// Quoted, so that "on" is no boolean, and in printable ASCII, as YAML forbids some characters and folds others.
std::string yaml_string(const std::string& text) {
  const std::string json = json_string(text);  // Valid UTF-8.
  std::string yaml;
  for (std::size_t i = 0; i < json.size();) {
    const auto lead = static_cast<unsigned char>(json[i++]);
    if (lead < 0x7f) {
      yaml += static_cast<char>(lead);
      continue;
    }
    const unsigned followers = lead < 0x80 ? 0 : lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3;
    std::uint32_t code = lead & (0x7fU >> followers);
    for (unsigned k = 0; k < followers; ++k) code = code << 6U | (static_cast<unsigned char>(json[i++]) & 0x3fU);
    yaml += code > 0xffff ? "\\U" : "\\u";
    for (int shift = code > 0xffff ? 28 : 12; shift >= 0; shift -= 4) yaml += "0123456789abcdef"[(code >> shift) & 15U];
  }
  return yaml;
}

std::string yaml_time(std::int64_t nanoseconds) {
  return "{sec: " + std::to_string(nanoseconds / kNanosecondsInSecond) +
         ", nanosec: " + std::to_string(nanoseconds % kNanosecondsInSecond) + "}";
}

/// With a zero stamp, the controller begins at the first point whenever the goal arrives. A moving arm has left it by
/// then.
void require_start_at_rest(const Trajectory& motion) {
  Eigen::Index joint = 0;
  const double speed = motion.points().front().velocities.cwiseAbs().maxCoeff(&joint);
  if (speed <= kMaxSpeedAtRest) return;
  throw InputError("the motion begins with joint " + quote(motion.joint_names()[joint]) + " moving at " +
                   number(speed, 3) +
                   ", so a controller must know when to take it over; give --stamp, the time on the controller's clock "
                   "at which the arm is at the first point");
}

/// With no stamp it has no header, so its stamp is zero, which means "start now".
std::string write_goal(const Trajectory& motion, std::optional<double> stamp) {
  const std::vector<std::int64_t> times = controller_times(motion);
  JsonWriter names = JsonWriter::list();
  for (const std::string& name : motion.joint_names()) names.add(yaml_string(name));
  std::string text = "trajectory:\n";
  if (stamp) {
    const double seconds = std::floor(*stamp);
    const std::int64_t nanoseconds =
        static_cast<std::int64_t>(seconds) * kNanosecondsInSecond + to_nanoseconds(*stamp - seconds);
    text += "  header: {stamp: " + yaml_time(nanoseconds) + "}\n";
  } else {
    require_start_at_rest(motion);
  }
  text += "  joint_names: " + names.text() + "\n  points:\n";
  for (std::size_t i = 0; i < times.size(); ++i) {
    const TrajectoryPoint& point = motion.points()[i];
    text += "  - positions: " + yaml_numbers(point.positions) + "\n    velocities: " + yaml_numbers(point.velocities) +
            "\n    accelerations: " + yaml_numbers(point.accelerations) +
            "\n    time_from_start: " + yaml_time(times[i]) + "\n";
  }
  return text;
}
}  // namespace

std::vector<std::int64_t> controller_times(const Trajectory& motion) {
  if (motion.joint_names().empty()) throw InputError("the trajectory has no joints, so a controller would reject it");
  std::vector<std::int64_t> times;
  for (const TrajectoryPoint& point : motion.points()) {
    const std::int64_t time = to_nanoseconds(point.time);
    if (!times.empty() && time == times.back()) {
      throw InputError("points[" + std::to_string(times.size()) + "]",
                       "is in the same nanosecond as the point before, so a controller would reject it; remove one");
    }
    times.push_back(time);
  }
  return times;
}

ExportResult write_ros2_goals(const Stages& stages, std::optional<double> stamp) {
  const auto count = std::ranges::count_if(stages, &Stage::is_motion);
  if (count == 0) throw InputError("the task has no motion, so there is no goal to write");
  ExportResult result;
  std::size_t index = 0;
  for (const Stage& stage : stages) {
    for (const std::string& event : stage.events) result.bytes += "# event: " + yaml_string(event) + '\n';
    if (!stage.is_motion) continue;
    const std::string name = count > 1 ? "motion " + std::to_string(index++) : "the goal";
    const std::string goal =
        write_goal(stage.motion(), std::exchange(stamp, std::nullopt));  // It is the first motion's.
    result.bytes += count > 1 ? "--- # " + name + '\n' + goal : goal;
    if (goal.size() > kLongestArgument) {
      result.warnings.push_back(name + " takes " + std::to_string(goal.size()) +
                                " bytes, too many for one command-line argument; use 'ros2 action send_goal --stdin'");
    }
    if (stage.motion().points().back().velocities.cwiseAbs().maxCoeff() > std::numeric_limits<float>::epsilon()) {
      result.warnings.push_back(name +
                                " does not end at rest, which controllers from ROS 2 Jazzy on reject by default");
    }
  }
  if (count > 1) {
    result.warnings.push_back(
        "the task has " + std::to_string(count) +
        " motions, each a YAML document; send_goal takes one at a time, so pick it with --motion");
  }
  return result;
}
}  // namespace clearway::detail
