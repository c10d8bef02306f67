#pragma once
#include "clearway/collision/world.hpp"

namespace clearway::detail {
struct WorldAccess {
  static const World::Solids& obstacle_solids(const World& world) { return world.obstacle_solids_; }
  static const World::Solids& attached_solids(const World& world) { return world.attached_solids_; }
  /// Lets a link or an attached body touch an obstacle, even one that has a link's name.
  static void excuse(World& world, const std::string& body, const std::string& obstacle) {
    world.allowed_.emplace_back(body, kObstacleMark + obstacle);
  }
  static constexpr char kObstacleMark = '\0';
  /// The attached bodies and the obstacles of one name, with no margin and no allowed collisions. Nothing is prepared.
  [[nodiscard]] static World with_only(const World& world, const std::string& obstacle);
};
}  // namespace clearway::detail
