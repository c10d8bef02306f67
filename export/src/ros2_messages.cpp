#include "export/src/ros2_messages.hpp"

#include "export/src/bytes.hpp"
#include "export/src/formats.hpp"

namespace clearway::detail {
namespace {
class Cdr {
 public:
  /// Each number is aligned to its size, counted from the end of the prefix.
  template <class Number>
  Cdr& number(Number value) {
    while ((bytes_.size() - kPrefix.size()) % sizeof value != 0) bytes_ += '\0';
    append_bytes(bytes_, value);
    return *this;
  }
  Cdr& count(std::size_t items) { return number(static_cast<std::uint32_t>(items)); }
  Cdr& text(const std::string& value) {
    count(value.size() + 1);
    (bytes_ += value) += '\0';
    return *this;
  }
  Cdr& texts(const std::vector<std::string>& values) {
    count(values.size());
    for (const std::string& value : values) text(value);
    return *this;
  }
  Cdr& numbers(const Config& values) {
    count(values.size());
    for (const double value : values) number(value);
    return *this;
  }
  Cdr& time(std::int64_t nanoseconds) {
    number(static_cast<std::int32_t>(nanoseconds / kNanosecondsInSecond));
    return number(static_cast<std::uint32_t>(nanoseconds % kNanosecondsInSecond));
  }
  Cdr& header(std::int64_t stamp, const std::string& frame) { return time(stamp).text(frame); }

  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  static constexpr std::string_view kPrefix{"\0\1\0\0", 4};
  std::string bytes_{kPrefix};
};

std::string dependency(const char* name, const char* fields) {
  std::string text(80, '=');
  return text.append("\nMSG: ").append(name).append("\n").append(fields);
}

constexpr const char* kTimeFields = "int32 sec\nuint32 nanosec\n";

std::string header_dependencies() {
  return dependency("std_msgs/Header", "builtin_interfaces/Time stamp\nstring frame_id\n") +
         dependency("builtin_interfaces/Time", kTimeFields);
}
}  // namespace

MessageType joint_trajectory_type() {
  return {"trajectory_msgs/msg/JointTrajectory",
          "std_msgs/Header header\nstring[] joint_names\ntrajectory_msgs/JointTrajectoryPoint[] points\n" +
              header_dependencies() +
              dependency("trajectory_msgs/JointTrajectoryPoint",
                         "float64[] positions\nfloat64[] velocities\nfloat64[] accelerations\nfloat64[] effort\n"
                         "builtin_interfaces/Duration time_from_start\n") +
              dependency("builtin_interfaces/Duration", kTimeFields)};
}

std::string joint_trajectory_message(const Trajectory& motion) {
  const std::vector<std::int64_t> times = controller_times(motion);
  Cdr cdr;
  cdr.header(0, "").texts(motion.joint_names()).count(times.size());
  for (std::size_t i = 0; i < times.size(); ++i) {
    const TrajectoryPoint& point = motion.points()[i];
    cdr.numbers(point.positions).numbers(point.velocities).numbers(point.accelerations).numbers({}).time(times[i]);
  }
  return cdr.bytes();
}

MessageType joint_state_type() {
  return {"sensor_msgs/msg/JointState",
          "std_msgs/Header header\nstring[] name\nfloat64[] position\nfloat64[] velocity\nfloat64[] effort\n" +
              header_dependencies()};
}

std::string joint_state_message(std::int64_t stamp, const std::vector<std::string>& names,
                                const TrajectoryPoint& state) {
  return Cdr().header(stamp, "").texts(names).numbers(state.positions).numbers(state.velocities).numbers({}).bytes();
}

MessageType tf_type() {
  return {"tf2_msgs/msg/TFMessage",
          "geometry_msgs/TransformStamped[] transforms\n" +
              dependency("geometry_msgs/TransformStamped",
                         "std_msgs/Header header\nstring child_frame_id\ngeometry_msgs/Transform transform\n") +
              header_dependencies() +
              dependency("geometry_msgs/Transform",
                         "geometry_msgs/Vector3 translation\ngeometry_msgs/Quaternion rotation\n") +
              dependency("geometry_msgs/Vector3", "float64 x\nfloat64 y\nfloat64 z\n") +
              dependency("geometry_msgs/Quaternion", "float64 x 0\nfloat64 y 0\nfloat64 z 0\nfloat64 w 1\n")};
}

std::string tf_message(std::int64_t stamp, const std::vector<FramePose>& frames) {
  Cdr cdr;
  cdr.count(frames.size());
  for (const FramePose& frame : frames) {
    cdr.header(stamp, frame.parent).text(frame.child);
    for (int axis = 0; axis < 3; ++axis) cdr.number(frame.X_PC.translation()[axis]);
    const Eigen::Quaterniond rotation = Eigen::Quaterniond(frame.X_PC.linear()).normalized();
    for (const double value : rotation.coeffs()) cdr.number(value);
  }
  return cdr.bytes();
}

MessageType string_type() { return {"std_msgs/msg/String", "string data\n"}; }

std::string string_message(const std::string& text) { return Cdr().text(text).bytes(); }
}  // namespace clearway::detail
