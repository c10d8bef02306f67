#pragma once
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "clearway/collision/world.hpp"
#include "clearway/model/joint_group.hpp"
#include "tests/support/reference_shape.hpp"

namespace clearway::test {
/// A robot in a world, by brute force: its own kinematics, its own list of pairs, and every pair tried.
/// The robot must list its disabled pairs.
class ReferenceScene {
 public:
  ReferenceScene(JointGroup group, const World& world);

  /// X_WL for every link.
  [[nodiscard]] std::vector<Pose> link_poses(const Config& q) const;
  /// The distance of each checked pair that is nearer than `cutoff`, by its two names in alphabetical order.
  [[nodiscard]] std::map<NamePair, double> distances(const Config& q, double cutoff) const;
  /// The least distance of any checked pair, or infinity if there is none.
  [[nodiscard]] double clearance(const Config& q) const;
  /// The least distance from the robot to an obstacle.
  [[nodiscard]] double obstacle_clearance(const Config& q) const;
  /// What a pair must keep clear: the world's margin from an obstacle or another mechanism, and otherwise nothing.
  [[nodiscard]] double margin(const NamePair& pair) const;
  /// Roughly how far, in metres, one of a pair is from where it was as the other sees it.
  [[nodiscard]] double relative_travel(const NamePair& pair, const Config& from, const Config& to) const;
  /// The pairs that are at their margin or nearer.
  [[nodiscard]] std::vector<NamePair> touching(const Config& q) const;
  /// Whether a pair is at its margin or nearer.
  [[nodiscard]] bool collides(const Config& q) const;

 private:
  struct Part {
    std::string name;
    std::shared_ptr<const ReferenceShape> shape;
    std::size_t link;  ///< The root link carries the obstacles.
    Pose X_LP;
    bool is_obstacle = false;
    std::vector<std::string> may_touch{};
  };
  struct PartPair {
    std::size_t first;  ///< Never an obstacle.
    std::size_t second;
    bool has_margin;
  };

  [[nodiscard]] double distance(const PartPair& pair, const std::vector<Pose>& X_WL, double cutoff) const;
  [[nodiscard]] double least_distance(const Config& q, bool obstacles_only) const;

  JointGroup group_;
  double margin_;
  std::vector<Part> parts_;
  std::vector<PartPair> pairs_;
};

/// The key of a pair of names.
[[nodiscard]] inline NamePair sorted_pair(const std::string& a, const std::string& b) { return std::minmax(a, b); }
}  // namespace clearway::test
