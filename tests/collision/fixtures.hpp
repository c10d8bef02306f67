#pragma once
#include <string>
#include <vector>

#include "clearway/collision/world.hpp"
#include "clearway/core/internal/random.hpp"
#include "clearway/model/joint_group.hpp"

// Shapes, robots and worlds for the collision tests.
namespace clearway::test {
using detail::Random;

struct NamedShape {
  std::string name;
  Shape shape;
};
/// Every kind of shape, with its awkward cases. Sizes are round numbers, so that poses on a 5 cm grid line faces up.
[[nodiscard]] const std::vector<NamedShape>& shape_zoo();
[[nodiscard]] const Shape& zoo_shape(const std::string& name);

/// A robot with only a root link, "base", and no disabled pair.
[[nodiscard]] RobotDescription bare_robot();
/// Adds a link on a joint of the same name, with limits of -3 and 3 if it has any, and returns the joint.
Joint& add_link(RobotDescription& robot, const std::string& name, const std::string& parent, JointType type,
                const Eigen::Vector3d& axis = Eigen::Vector3d::UnitZ(), const Pose& X_PJ = Pose::Identity());
/// Gives a shape to the link that was added last.
void add_shape(RobotDescription& robot, const Shape& shape, const Pose& X_LG = Pose::Identity());
/// A robot whose last link, "body", has no shape and is at make_pose({q0, q1, q2}, {q5, q4, q3}).
[[nodiscard]] RobotDescription floating_robot();
[[nodiscard]] Config config_of(std::initializer_list<double> values);

[[nodiscard]] Eigen::Vector3d random_vector(Random& random, double reach);
[[nodiscard]] Pose random_pose(Random& random, double reach);
/// Inside the limits, and within half a turn of zero for a continuous joint.
[[nodiscard]] Config random_config(const JointGroup& group, Random& random);
/// A tree of nine links with shapes from the zoo, on joints of every kind. Some mimic others and one is held.
[[nodiscard]] JointGroup random_robot(Random& random, const Pose& X_WR = Pose::Identity());
/// Shapes from the zoo within `reach` of the group's root, and one that rides on its last link.
[[nodiscard]] World random_world(const JointGroup& group, Random& random, int obstacles, double reach);

/// A group in a world, with the ends of a motion that is worth trying there.
struct Problem {
  std::string name;
  JointGroup group;
  World world;
  Config start;
  Config goal;  ///< The start, if the scene's goal is not joint values.
};
/// The scenes of scenes/examples.
[[nodiscard]] std::vector<Problem> example_problems();
/// A few of the problems for "panda", "ur5", "fetch" or "baxter", all with one group. Empty if the data is absent.
[[nodiscard]] std::vector<Problem> shared_problems(const std::string& robot);
}  // namespace clearway::test
