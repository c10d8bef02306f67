#pragma once
#include "tests/tasks/measures.hpp"

// The Wren takes a cube from a table, and puts it down again.
namespace clearway::test {
inline MoveStep move_to(Goal goal) { return {{std::move(goal)}}; }
inline AttachStep grasp_cube() { return {"cube", "tool", {"left_finger", "right_finger"}}; }
inline PoseGoal cube_at(double x, double y, double z) { return {"cube", make_pose({x, y, z})}; }

/// A cube of 50 mm that stands `height` above the table.
inline World cube_on_table(double height = 0, double margin = 0) {
  World world = table();
  world.add({"cube", Box{{0.05, 0.05, 0.05}}, make_pose({0.5, 0.2, 0.025 + height})});
  world.set_margin(margin);
  return world;
}

inline std::vector<TaskStep> pick_and_place() {
  return {move_to(down_at(0.5, 0.2, 0.2)),
          move_to(LinearGoal{down_at(0.5, 0.2, 0.04), 0.2}),
          SetStep{{{"grip", 0.016}}},
          grasp_cube(),
          move_to(LinearGoal{down_at(0.5, 0.2, 0.15), 0.2}),
          move_to(cube_at(0.45, -0.3, 0.12)),
          move_to(LinearGoal{cube_at(0.45, -0.3, 0.025), 0.1}),
          DetachStep{"cube"},
          SetStep{{{"grip", 0}}},
          move_to(JointGoal{left_of_pillar()})};
}
}  // namespace clearway::test
