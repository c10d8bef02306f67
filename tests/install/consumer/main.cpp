// Plans round a pillar with the installed library. Run it in the folder of the examples.
#include <clearway/parsing/load_robot.hpp>
#include <clearway/planning/planner.hpp>
#include <iostream>

int main() {
  using namespace clearway;
  const JointGroup arm(load_robot("wren/wren.urdf", {.srdf = "wren/wren.srdf"}), "arm");
  const Planner planner(arm);

  World world;
  world.add({"table", Box{{1.4, 1.6, 0.04}}, make_pose({0.4, 0, -0.02})});
  world.add({"pillar", Cylinder{.radius = 0.05, .length = 1}, make_pose({0.3, 0.4, 0.5})});

  const PoseGoal goal{"tool", make_pose({-0.1, 0.55, 0.2}, {0, 3.1416, 0})};
  const PlanResult result = planner.plan(world, arm.config(arm.state("ready")), goal);
  if (!result) {
    std::cerr << result.message << '\n';
    return 1;
  }
  std::cout << "a proved motion of " << result.trajectory->duration() << " s\n";
}
