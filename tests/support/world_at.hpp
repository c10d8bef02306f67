#pragma once
#include <algorithm>

#include "clearway/collision/world.hpp"

namespace clearway::test {
/// A world with each obstacle standing where its motion has it at a time, by Eigen's slerp. Growth becomes a margin.
inline World world_at(World world, double time) {
  for (Obstacle body : std::vector(world.obstacles())) {
    if (!body.changes()) continue;
    for (std::size_t i = 0; i < body.motion.size() && (i == 0 || body.motion[i].time <= time); ++i) {
      const Keyframe& from = body.motion[i];
      const Keyframe& to = body.motion[std::min(i + 1, body.motion.size() - 1)];
      const double share = &to == &from ? 0 : std::clamp((time - from.time) / (to.time - from.time), 0.0, 1.0);
      const Eigen::Quaterniond turn(from.X_WB.linear());
      body.X_WB.linear() = turn.slerp(share, Eigen::Quaterniond(to.X_WB.linear())).toRotationMatrix();
      body.X_WB.translation() = (1 - share) * from.X_WB.translation() + share * to.X_WB.translation();
    }
    world.remove(body.name);
    world.add({body.name, body.shape, body.X_WB});
    if (body.growth > 0) world.set_margin(body.name, world.margin() + body.growth * time);
  }
  return world;
}
}  // namespace clearway::test
