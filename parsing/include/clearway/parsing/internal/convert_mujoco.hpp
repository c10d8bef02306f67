#pragma once
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "clearway/parsing/load_world.hpp"

// From a model that any version of MuJoCo has compiled to a robot and its obstacles. MuJoCo's library is not needed.
namespace clearway::detail {
/// Gives an array of `mjModel` by its name there, flat, and empty if this version has none. Text is its bytes. From the
/// state it gives "qpos", "mocap_pos", "mocap_quat" and "eq_active"; and "filterparent" is 1 if that filter is on.
/// "overlaps0" has the ids of each two geoms that overlap at `qpos0`. "forces_on" has a 1 or a 0 for springs, dampers
/// and friction. For a simulation, "gravity" is the one that acts, and "compensates" is 1 if `gravcomp` does.
using MujocoArrays = std::function<std::vector<double>(const std::string& name)>;

struct MujocoObstacle {
  WorldShape part{};  ///< Its file's frame is the world.
  int geom = 0;       ///< MuJoCo's id.
  double mass = 0;    ///< That of a whole free body, on its first part.
};

/// A simulation, split into a robot and what surrounds it. Names are listed by MuJoCo's ids.
struct MujocoCell {
  RobotDescription robot{};
  std::vector<MujocoObstacle> obstacles{};
  std::vector<NamePair> allowed_collisions{};
  std::vector<std::string> joint_names{};  ///< Empty for one that is not a hinge or a slide of the robot.
  std::vector<std::string> body_links{};   ///< Empty for one that is not part of the robot.
  std::vector<std::string> geom_owners{};  ///< The link or obstacle. Empty for one that touches nothing.
  std::vector<double> body_paddings{};     ///< Metres by which the shapes of a body in a closed loop are grown.
  std::vector<int> bearing_geoms{};        ///< Of obstacles that a link is sunk into, which must not move.
  double margin = 0;  ///< The farthest from which MuJoCo pushes a link and an obstacle apart, in metres.
};

/// @param roots   The bodies from which the robot hangs. With none, each child of the world that has an actuated joint.
/// @param bounds  As in `LoadOptions`.
/// @throws InputError for what cannot be covered safely.
[[nodiscard]] MujocoCell convert_mujoco(const MujocoArrays& arrays, const std::vector<std::string>& roots,
                                        const std::map<std::string, std::pair<double, double>>& bounds);
}  // namespace clearway::detail
