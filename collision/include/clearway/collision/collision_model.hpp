#pragma once
#include <memory>
#include <string>
#include <vector>

#include "clearway/model/joint_group.hpp"

namespace clearway {
namespace detail {
struct PreparedRobot;
struct PreparedWorld;
}  // namespace detail

/// A group's geometry, prepared for collision queries. This is the slow step (milliseconds): do it once, and use it
/// with any number of worlds. Immutable. Copies share it, and any number of threads may use it.
class CollisionModel {
 public:
  /// @throws InputError if a collision mesh of the robot was not read.
  explicit CollisionModel(JointGroup group);
  /// As above, but quicker if `other` was made from the same `Robot`, whose work it then shares.
  CollisionModel(JointGroup group, const CollisionModel& other);

  [[nodiscard]] const JointGroup& group() const;
  /// The pairs of links that are never checked: the SRDF's, or those worked out for a robot that has none.
  [[nodiscard]] const std::vector<NamePair>& disabled_pairs() const;
  /// What had to be assumed.
  [[nodiscard]] const std::vector<std::string>& warnings() const;

 private:
  friend struct detail::PreparedWorld;
  std::shared_ptr<const detail::PreparedRobot> prepared_;
};
}  // namespace clearway
