#pragma once
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "clearway/core/config.hpp"
#include "clearway/model/joint_group.hpp"

namespace clearway {
struct TrajectoryPoint {
  double time = 0;  ///< Seconds from the start.
  Config positions{};
  Config velocities{};
  Config accelerations{};
};

/// A timed curve. Between two points each joint follows the quintic that matches their positions, velocities and
/// accelerations, as a ROS 2 trajectory controller does. Immutable. Copies share it, and any number of threads may read
/// it.
class Trajectory {
 public:
  /// @throws InputError unless there is a point, names are unique, every point has a finite value for each joint in
  ///         each field, and times are not negative and strictly increase.
  Trajectory(std::vector<std::string> joint_names, std::vector<TrajectoryPoint> points);

  [[nodiscard]] const std::vector<std::string>& joint_names() const { return data_->joint_names; }
  [[nodiscard]] const std::vector<TrajectoryPoint>& points() const { return data_->points; }
  /// The time of the last point.
  [[nodiscard]] double duration() const { return points().back().time; }

  /// The state at `time`, which is clamped to the times of the first and last points.
  [[nodiscard]] TrajectoryPoint sample(double time) const;
  /// As above, into `state`. Allocates nothing if its vectors already have the right size.
  void sample(double time, TrajectoryPoint& state) const;

 private:
  struct Data {
    std::vector<std::string> joint_names;
    std::vector<TrajectoryPoint> points;
  };
  std::shared_ptr<const Data> data_;
};

enum class LimitKind { kPosition, kVelocity, kAcceleration, kJerk };

struct LimitBreach {
  std::string joint;
  LimitKind kind;
  double time;   ///< When the curve first passes the limit.
  double value;  ///< The worst value between the two points around that time.
  double limit;  ///< With the sign of the side that is passed.
};

/// The first breach of a limit at any instant of the curve, found from bounds on its polynomials and not from samples.
/// A joint that starts up to 1e-4 past a position limit may stay that far past it. Otherwise only rounding is allowed:
/// 1e-9 past a position limit, and a relative 1e-9 past the others. Bounds that overflow count as a breach.
/// @throws InputError unless the trajectory has the group's joints in the group's order.
[[nodiscard]] std::optional<LimitBreach> first_limit_breach(const JointGroup& group, const Trajectory& trajectory);
}  // namespace clearway
