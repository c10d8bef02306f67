#pragma once
#include <initializer_list>
#include <memory>
#include <string_view>
#include <variant>

#include "clearway/model/robot.hpp"

namespace clearway {
/// Nothing, one number for every planned joint, or numbers by joint.
using LimitOverride = std::variant<std::monostate, double, JointValues>;

struct GroupOptions {
  /// These replace the model's limits. A limit that is given nowhere gets a cautious default and a warning.
  LimitOverride velocity{};
  LimitOverride acceleration{};
  LimitOverride jerk{};
  /// True to keep the model's effort limits, or numbers by joint that replace some of them. `scale` leaves them alone.
  std::variant<bool, JointValues> torque = false;
  /// In (0, 1]: slows time, so velocity is multiplied by it, acceleration by its square and jerk by its cube.
  double scale = 1;
  /// Where joints outside the group stay. Default: the value nearest zero. Values of planned joints are not used.
  JointValues held{};
};

/// One value for each joint of a group. Only a continuous joint has infinite position limits; the rest are finite
/// and positive. They include the limits of the joints that mimic it.
struct JointLimits {
  Config lower;
  Config upper;
  Config velocity;
  Config acceleration;
  Config jerk;
  Config torque{};  ///< Empty if torque is not limited. Infinite for a joint with no effort limit.
};

/// The joints that are planned, with their limits and the values at which all other joints are held.
/// Immutable. Copies share it, and any number of threads may use it.
/// Constructors throw InputError for an unknown name, a fixed, mimic or repeated joint, or a limit that is not
/// positive.
class JointGroup {
 public:
  /// Every movable joint that mimics none, in the model's order. May be empty.
  explicit JointGroup(Robot robot, const GroupOptions& options = {});
  /// A group that the robot's SRDF names, in the model's order.
  JointGroup(Robot robot, std::string_view name, const GroupOptions& options = {});
  /// These joints, in this order.
  JointGroup(Robot robot, std::vector<std::string> joint_names, const GroupOptions& options = {});
  JointGroup(Robot robot, std::initializer_list<const char*> joint_names, const GroupOptions& options = {})
      : JointGroup(std::move(robot), std::vector<std::string>(joint_names.begin(), joint_names.end()), options) {}

  [[nodiscard]] const Robot& robot() const;
  [[nodiscard]] const std::vector<std::string>& joint_names() const;
  [[nodiscard]] Eigen::Index size() const;
  [[nodiscard]] const JointLimits& limits() const;
  /// The value of every movable joint that is outside the group and mimics none.
  [[nodiscard]] const JointValues& held() const;
  /// The limits that had to be assumed.
  [[nodiscard]] const std::vector<std::string>& warnings() const;

  /// Puts values in the group's order.
  /// @throws InputError if a planned joint has no value, a name is unknown, or a joint outside the group is given a
  ///         value other than the one at which it is held.
  [[nodiscard]] Config config(const JointValues& values) const;
  /// As above, but a planned joint with no value takes the one in `others`.
  [[nodiscard]] Config config(const JointValues& values, ConfigView others) const;
  /// The values of a state that the SRDF names. Of states that share the name, the one that sets most of this group.
  /// @throws InputError if there is none.
  [[nodiscard]] const JointValues& state(std::string_view name) const;

 private:
  struct Data;
  std::shared_ptr<const Data> data_;
};
}  // namespace clearway
