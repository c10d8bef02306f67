// Times `inverse_kinematics` from the middle of the limits. Reads "x y z qx qy qz qw" for each pose from standard
// input, and prints a line for each: the microseconds taken, then the joint values if it found any.
#include <array>
#include <chrono>
#include <iostream>
#include <limits>

#include "clearway/core/error.hpp"
#include "clearway/kinematics/inverse.hpp"
#include "clearway/parsing/load_robot.hpp"

namespace clearway {
namespace {
std::vector<Pose> read_poses() {
  std::vector<Pose> poses;
  while (!(std::cin >> std::ws).eof()) {
    std::array<double, 7> v{};
    for (double& value : v) std::cin >> value;
    if (!std::cin) throw InputError("pose " + std::to_string(poses.size() + 1) + " is not seven numbers");
    Pose& X_WL = poses.emplace_back(Pose::Identity());
    X_WL.translation() << v[0], v[1], v[2];
    X_WL.linear() = Eigen::Quaterniond(v[6], v[3], v[4], v[5]).normalized().toRotationMatrix();
  }
  return poses;
}

void solve_all(const JointGroup& group, PoseGoal goal) {
  const Config sum = group.limits().lower + group.limits().upper;
  const Config middle = sum.array().isFinite().select(sum / 2, 0);
  std::cout.precision(std::numeric_limits<double>::max_digits10);
  for (const Pose& X_WL : read_poses()) {
    goal.X_WL = X_WL;
    const auto began = std::chrono::steady_clock::now();
    const std::optional<Config> q = inverse_kinematics(group, goal, middle);
    std::cout << std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - began).count();
    for (const double value : q.value_or(Config())) std::cout << ' ' << value;
    std::cout << '\n';
  }
}
}  // namespace
}  // namespace clearway

int main(int argc, char** argv) {
  if (argc < 5) {
    std::cerr << "usage: solve_ik MODEL LINK TOLERANCE JOINT... < POSES\n";
    return 2;
  }
  try {
    const double tolerance = std::stod(argv[3]);
    const clearway::JointGroup group(clearway::load_robot(argv[1], {.read_meshes = false}),
                                     std::vector<std::string>(argv + 4, argv + argc));
    clearway::solve_all(group, {.link = argv[2], .position_tolerance = tolerance, .orientation_tolerance = tolerance});
  } catch (const std::exception& error) {
    std::cerr << "solve_ik: " << error.what() << '\n';
    return 2;
  }
}
