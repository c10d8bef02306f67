#pragma once
#include <memory>
#include <vector>

#include "clearway/collision/internal/queries.hpp"
#include "collision/src/broadphase/box_tree.hpp"
#include "collision/src/broadphase/robot_geometry.hpp"
#include "collision/src/continuous/mover.hpp"

namespace clearway::detail {
/// A robot's geometry and the obstacles around it, all in the frame of its root link. Immutable.
struct PreparedWorld {
  PreparedWorld(const CollisionModel& model, const World& world, const Deadline& deadline);

  std::shared_ptr<const PreparedRobot> robot;
  BodyIndex bodies;
  ContactTable table;
  std::shared_ptr<const RobotGeometry> geometry;
  std::vector<Geom> obstacles;  ///< In the order of their bodies. A mesh may be several. A cloud is one.
  std::vector<Geom> meshes;     ///< Each mesh obstacle once more, whole, in the same order.
  BoxTree boxes;
  std::vector<Mover> movers;  ///< They are in none of the three above.
  std::vector<std::shared_ptr<const PreparedShape>> shapes;
};
}  // namespace clearway::detail
