#pragma once
#include <gtest/gtest.h>

#include <future>
#include <iostream>

#include "clearway/kinematics/forward.hpp"
#include "clearway/parsing/load_mesh.hpp"
#include "clearway/scenes/scene_runner.hpp"
#include "tests/support/data.hpp"

namespace clearway::test {
/// What a block of C++ in the manual may use without saying. It runs in the folder of the examples.
struct Manual : testing::Test {
  static JointGroup example_arm() {
    std::filesystem::current_path(source_dir() / "scenes/examples");
    return {load_robot("wren/wren.urdf", {.srdf = "wren/wren.srdf"}), "arm", {.acceleration = 10.0, .jerk = 300.0}};
  }

  const JointGroup arm = example_arm();
  const Planner planner{arm};
  World world{{{"table", Box{{1.4, 1.6, 0.04}}, make_pose({0.4, 0, -0.02})}}};
  const Config start = arm.config(arm.state("ready"));
  const Config q = start;
  const Config q_now = start;
  const PoseGoal goal{"tool", make_pose({-0.1, 0.55, 0.2}, {0, 3.1416, 0})};
  const Pose X_WC = make_pose({1, 0, 1});
  const std::vector<Eigen::Vector3d> points{{0, 0, 0.1}, {0, 0.1, 0}};
};
}  // namespace clearway::test
