#pragma once
#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "collision/src/box_tree.hpp"
#include "collision/src/layout.hpp"

namespace clearway {
class World;
}

namespace clearway::detail {
struct PreparedRobot;

/// A robot's layout and the obstacles around it, all in the frame of its root link. Immutable.
struct Arena {
  Arena(std::shared_ptr<const PreparedRobot> prepared, const World& world);

  /// Whether the world lets a body of the robot touch an obstacle.
  [[nodiscard]] bool excused(const Body& body, const Body& obstacle) const {
    return !excuses.empty() && std::ranges::binary_search(excuses, std::pair(body.owner, obstacle.owner));
  }
  [[nodiscard]] const std::string& name_of(int owner) const;

  std::shared_ptr<const PreparedRobot> robot;
  std::shared_ptr<const Layout> layout;
  std::vector<Body> obstacles;  ///< A mesh may be several. A cloud is one.
  std::vector<Body> meshes;     ///< Each mesh obstacle once more, whole.
  BoxTree boxes;
  double margin = 0;

  std::vector<std::string> names;            ///< Of the attached bodies, then the obstacles.
  std::vector<std::pair<int, int>> excuses;  ///< Pairs of owners, the greater second. Sorted.
  std::vector<std::shared_ptr<const Solid>> solids;
};
}  // namespace clearway::detail
