#pragma once
#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "collision/src/broadphase/box_tree.hpp"
#include "collision/src/broadphase/robot_geometry.hpp"

namespace clearway {
class World;
}

namespace clearway::detail {
struct PreparedRobot;

/// A robot's layout and the obstacles around it, all in the frame of its root link. Immutable.
struct PreparedWorld {
  PreparedWorld(std::shared_ptr<const PreparedRobot> prepared, const World& world);

  /// Whether the world lets a body of the robot touch an obstacle.
  [[nodiscard]] bool excused(const Geom& body, const Geom& obstacle) const {
    return !excuses.empty() && std::ranges::binary_search(excuses, std::pair(body.owner, obstacle.owner));
  }
  [[nodiscard]] const std::string& name_of(int owner) const;

  std::shared_ptr<const PreparedRobot> robot;
  std::shared_ptr<const RobotGeometry> layout;
  std::vector<Geom> obstacles;  ///< A mesh may be several. A cloud is one.
  std::vector<Geom> meshes;     ///< Each mesh obstacle once more, whole.
  BoxTree boxes;
  double margin = 0;

  std::vector<std::string> names;            ///< Of the attached bodies, then the obstacles.
  std::vector<std::pair<int, int>> excuses;  ///< Pairs of owners, the greater second. Sorted.
  std::vector<std::shared_ptr<const PreparedShape>> solids;
};
}  // namespace clearway::detail
