#pragma once
#include <map>
#include <set>

#include "clearway/model/joint_group.hpp"
#include "collision/src/broadphase/robot_geometry.hpp"

namespace clearway::detail {
/// What a `CollisionModel` holds.
struct PreparedRobot {
  /// @param other  If not null and of the same robot, lends its prepared shapes and disabled pairs.
  PreparedRobot(JointGroup group, const PreparedRobot* other);

  /// The shape `solid`, on a link, as a part of this group.
  [[nodiscard]] Part mount(std::shared_ptr<const PreparedShape> solid, int owner, std::size_t link,
                           const Pose& X_LS) const;
  /// Whether two links are checked against each other.
  [[nodiscard]] bool checks(int first, int second) const;
  [[nodiscard]] std::shared_ptr<const RobotGeometry> lay_out(std::vector<Part> parts,
                                                             const std::function<bool(int, int)>& checked) const;

  JointGroup group;
  FrameTree tree;
  /// By link, the link nearest the root that it is joined rigidly to. A held joint is not rigid.
  std::vector<int> cluster;
  std::set<std::pair<int, int>> disabled;  ///< Links, the greater second.
  std::vector<NamePair> disabled_names;
  std::vector<std::string> warnings;
  std::shared_ptr<const RobotGeometry> layout;
};
}  // namespace clearway::detail
