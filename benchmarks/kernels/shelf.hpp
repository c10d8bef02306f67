#pragma once
#include "clearway/scenes/scene.hpp"
#include "collision/src/prepared_robot.hpp"
#include "collision/src/prepared_world.hpp"
#include "planning/src/search/motion_validator.hpp"

namespace clearway::detail {
inline World world_of(const Scene& scene) {
  World world;
  for (const Obstacle& obstacle : scene.obstacles) world.add(obstacle);
  return world;
}

/// The example arm at its shelf, and seeded motions that are known to be free. They do not come from the planner, so
/// that the kernels' figures stay comparable when the search changes.
struct Shelf {
  struct Motion {
    Config from;
    Config to;
  };
  static constexpr std::size_t kMotions = 256;
  static constexpr std::size_t kPaths = 16;

  Shelf() {
    const CollisionChecker checker(model, world);
    CollisionWorkspace workspace;
    Random random(/*seed=*/1);
    const auto sample = [&] {
      Config q(group.size());
      for (Eigen::Index j = 0; j < q.size(); ++j) {
        q[j] = random.uniform(std::max(group.limits().lower[j], -3.0), std::min(group.limits().upper[j], 3.0));
      }
      return q;
    };
    const auto step_from = [&](const Config& from) {
      while (true) {
        Config to = from + (sample() - from).normalized();
        const bool inside =
            (to.array() > group.limits().lower.array() && to.array() < group.limits().upper.array()).all();
        if (inside && !checker.first_contact(from, to, workspace)) return to;
      }
    };
    while (motions.size() < kMotions) {
      const Config from = sample();
      if (!checker.is_free(from, workspace)) continue;
      motions.push_back({from, step_from(from)});
    }
    for (std::size_t i = 0; paths.size() < kPaths; i = (i + 1) % kMotions) {
      Path path{motions[i].from, motions[i].to};
      while (path.size() < 4) path.push_back(step_from(path.back()));
      if (checker.first_contact(path.front(), path.back(), workspace)) paths.push_back(std::move(path));
    }
  }

  [[nodiscard]] const RobotGeometry& geometry() const { return *prepared.geometry; }

  Scene scene = read_scene(CLEARWAY_EXAMPLES "/shelf.json");
  JointGroup group{load_robot(scene.model, scene.load_options), std::string_view("arm"), scene.group_options};
  CollisionModel model{group};
  World world = world_of(scene);
  PreparedWorld prepared{model, world, {}};
  std::vector<Motion> motions;  ///< Straight, and one radian long.
  std::vector<Path> paths;      ///< Of three such motions, whose ends no straight motion joins.
};
}  // namespace clearway::detail
