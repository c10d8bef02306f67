#pragma once
#include "clearway/collision/world.hpp"

namespace clearway::detail {
struct WorldAccess {
  static const World::Solids& obstacle_solids(const World& world) { return world.obstacle_solids_; }
  static const World::Solids& attached_solids(const World& world) { return world.attached_solids_; }
  /// The attached bodies and the obstacles of one name, with no margin and no allowed collisions. Nothing is prepared.
  [[nodiscard]] static World with_only(const World& world, const std::string& obstacle);
};
}  // namespace clearway::detail
