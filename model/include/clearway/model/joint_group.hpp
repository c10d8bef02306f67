#pragma once
#include <initializer_list>
#include <memory>
#include <string_view>
#include <variant>

#include "clearway/model/robot.hpp"

namespace clearway {
/// Nothing, one number for every planned joint, or numbers by joint.
using LimitOverride = std::variant<std::monostate, double, JointValues>;

/// Nothing for the default, on or off, or on with numbers by joint that replace the model's efforts.
using TorqueChoice = std::variant<std::monostate, bool, JointValues>;

struct GroupOptions {
  /// One number caps the model's limits. A number by name replaces that joint's, with a warning if it is higher.
  /// A limit that is given nowhere gets a cautious default and a warning.
  LimitOverride velocity{};
  LimitOverride acceleration{};
  LimitOverride jerk{};
  /// Whether the model's effort limits are kept. By default they are if a body with a mass is carried.
  /// `scale` leaves them alone.
  TorqueChoice torque{};
  /// In (0, 1]: slows time, so velocity is multiplied by it, acceleration by its square and jerk by its cube.
  double scale = 1;
  /// Where joints outside the group stay. Values of planned joints are not used. A joint that is left out is at the
  /// value nearest zero, and a planner refuses that if the joint can move geometry by more than 0.1 m.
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
  Config torque{};  ///< Empty unless `GroupOptions::torque` turns it on. Infinite for a joint with no effort limit.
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
  /// The held joints that were given no value, each with how far it can move the links' geometry, in metres.
  [[nodiscard]] const JointValues& guessed() const;
  [[nodiscard]] const GroupOptions& options() const;
  /// The limits that had to be assumed, or that the options widen.
  [[nodiscard]] const std::vector<std::string>& warnings() const;

  /// This group, with each joint outside it that `state` gives held at that value. For a measured state.
  [[nodiscard]] JointGroup holding(const JointValues& state) const;

  /// Puts values in the group's order.
  /// @throws InputError if a planned joint has no value, a name is unknown, or a held or mimic joint is further from
  ///         where the group puts it than a sensor's noise explains.
  [[nodiscard]] Config config(const JointValues& values) const;
  /// As above, but a planned joint with no value takes the one in `others`.
  [[nodiscard]] Config config(const JointValues& values, ConfigView others) const;
  /// Put measured rates in the group's order, with 0 for a planned joint that has none.
  /// @throws InputError if a name is unknown, or a held joint moves by more than a sensor's noise.
  [[nodiscard]] Config velocities(const JointValues& values) const;
  [[nodiscard]] Config accelerations(const JointValues& values) const;
  /// The values of a state that the SRDF names. Of states that share the name, the one that sets most of this group.
  /// @throws InputError if there is none.
  [[nodiscard]] const JointValues& state(std::string_view name) const;

 private:
  struct Data;
  std::shared_ptr<const Data> data_;
};
}  // namespace clearway
