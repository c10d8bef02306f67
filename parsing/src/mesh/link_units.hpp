#pragma once
#include <set>
#include <string>

#include "clearway/model/description.hpp"

namespace clearway::detail {
/// Notices a link's mesh that is in millimetres, by its size beside the robot's.
class LinkUnits {
 public:
  /// @param robot  Its joints must be in the order of its tree.
  explicit LinkUnits(const RobotDescription& robot);

  /// Why the mesh of `geometry` seems to be in millimetres, and what to do about it; or nothing.
  [[nodiscard]] std::string doubt(const Link& link, const Geometry& geometry, const Mesh& mesh) const;

 private:
  double robot_size_ = 0;
  std::set<std::string> moving_links_;
};
}  // namespace clearway::detail
