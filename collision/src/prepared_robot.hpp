#pragma once
#include <map>

#include "clearway/model/joint_group.hpp"
#include "collision/src/broadphase/robot_geometry.hpp"

namespace clearway::detail {
/// What a `CollisionModel` holds.
struct PreparedRobot {
  /// @param other  If not null and of the same robot, lends its prepared shapes and disabled pairs.
  PreparedRobot(JointGroup group, const PreparedRobot* other);

  /// A shape on a link, as a part of this group.
  [[nodiscard]] Part mount(std::shared_ptr<const PreparedShape> shape, BodyId body, std::size_t link,
                           const Pose& X_LS) const;
  /// Lists the pairs that are not joined rigidly, and that the table checks.
  [[nodiscard]] std::shared_ptr<const RobotGeometry> assemble(std::vector<Part> parts, const ContactTable& table) const;

  /// How two links stand to each other in the tree. docs/proof.md gives the rule.
  enum class Kinship : std::uint8_t { kOneChain, kFingers, kMechanisms };
  [[nodiscard]] Kinship kinship(int first, int second) const;

  JointGroup group;
  FrameTree tree;
  std::vector<int> parent;  ///< By link. So are the next three.
  /// The link nearest the root that it is joined rigidly to. A held joint is not rigid.
  std::vector<int> cluster;
  std::vector<int> depth;   ///< The independent joints between it and the root.
  std::vector<int> height;  ///< Those in the longest chain that begins with its own joint.
  ContactTable::LinkPairs disabled;
  std::vector<NamePair> disabled_names;
  std::map<BodyPair, PairRule> meeting_fingers;
  std::vector<std::string> warnings;
  std::shared_ptr<const RobotGeometry> geometry;
};

// For a robot with no SRDF.

/// The pairs that need no check, of a robot whose group has every joint and whose geometry lists every pair.
[[nodiscard]] std::set<BodyPair> find_disabled_pairs(const PreparedRobot& whole, std::vector<std::string>& warnings);
/// The pairs of fingers that touch where they are held, or at an end of their travel, and their rules.
[[nodiscard]] std::map<BodyPair, PairRule> find_meeting_fingers(const PreparedRobot& robot);
}  // namespace clearway::detail
