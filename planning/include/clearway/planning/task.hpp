#pragma once
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "clearway/collision/world.hpp"
#include "clearway/planning/request.hpp"
#include "clearway/trajectory/trajectory.hpp"

// The steps of a task, and the segments of its result. Steps are numbered from 0. See docs/tasks.md.
namespace clearway {
/// Every joint that can be planned, a group that the SRDF names, or a list of joints.
using GroupChoice = std::variant<std::monostate, std::string, std::vector<std::string>>;

struct MoveStep {
  std::vector<Goal> goals{};                  ///< Any one will do: one is chosen from which the later steps succeed.
  std::vector<TiltConstraint> constraints{};  ///< Besides those of the whole request.
  GroupChoice group{};                        ///< The joints that move, out of the planner's. The rest stay still.
  bool stop = false;  ///< Whether to come to rest at the goal even if another move follows at once.
  std::vector<SpeedLimit> speed_limits{};  ///< Besides those of the whole request.
};

/// Makes an obstacle ride on a link, where it now is. That must be at the gripper.
struct AttachStep {
  std::string object{};
  std::string link{};
  std::vector<std::string> touch_links{};  ///< As in `AttachedBody`.
};

/// Leaves an attached body in the world, where it now is.
struct DetachStep {
  std::string object{};
};

/// Moves joints that are outside the planner's group, such as a gripper's, while the rest stand still.
/// Their sweep is proved free for joints that move together. Fingers stop on their part.
struct SetStep {
  JointValues values{};
  double duration = 0;  ///< Seconds. At 0, as long as the limits need.
};

/// Stands still.
struct WaitStep {
  double duration = 0;  ///< Seconds.
};

/// Brings a new obstacle into the world. Allowed collisions and margins may name it beforehand.
struct AddStep {
  Obstacle body{};
};

/// Puts an obstacle at another pose in the world, at once.
struct RelocateStep {
  std::string object{};
  Pose X_WB = Pose::Identity();
};

/// Takes an obstacle or an attached body out of the world.
struct RemoveStep {
  std::string object{};
};

/// Where a gripper is before or after a straight move, from where it grasps or lets go.
struct Offset {
  Eigen::Vector3d xyz = Eigen::Vector3d::Zero();
  Relative axes = Relative::kWorld;  ///< The world's, or those of the gripper's link.
};

/// Opens the gripper, moves to the approach of a grasp, goes straight to that grasp, closes, attaches and retreats.
struct PickStep {
  std::string object{};
  std::string link{};
  std::vector<Pose> grasps{};              ///< Of the link in the object's frame. Any one will do.
  std::vector<std::string> touch_links{};  ///< As in `AttachedBody`.
  JointValues open{};                      ///< These two are empty for a gripper with no joints.
  JointValues close{};
  Offset approach{{0, 0, -0.1}, Relative::kTool};
  Offset retreat{{0, 0, 0.1}, Relative::kWorld};
  double speed = 0.25;  ///< Of the straight moves, in m/s.
  double duration = 0;  ///< Of closing, as in `SetStep`. With no joints to close, the arm waits that long.
  std::optional<Eigen::Vector3d> free_axis{};  ///< In the link's frame, as for a suction cup.
  std::vector<TiltConstraint> constraints{};   ///< These three are as in `MoveStep`.
  std::vector<SpeedLimit> speed_limits{};
  GroupChoice group{};
};

/// Takes an attached body to the approach of a pose, goes straight to that pose, detaches, opens and retreats.
struct PlaceStep {
  std::string object{};
  std::vector<Pose> poses{};  ///< Of the object. Any one will do.
  std::string frame{};        ///< As in `PoseGoal`.
  JointValues open{};         ///< This and the rest are as in `PickStep`.
  Offset approach{{0, 0, 0.1}, Relative::kWorld};
  Offset retreat{{0, 0, -0.1}, Relative::kTool};
  double speed = 0.25;
  double duration = 0;                         ///< Of opening.
  std::optional<Eigen::Vector3d> free_axis{};  ///< In the object's frame.
  std::vector<TiltConstraint> constraints{};
  std::vector<SpeedLimit> speed_limits{};
  GroupChoice group{};
};

using TaskStep = std::variant<MoveStep, AttachStep, DetachStep, SetStep, WaitStep, AddStep, RelocateStep, RemoveStep,
                              PickStep, PlaceStep>;

/// When a link is on its path, in seconds on the trajectory.
struct FollowTimes {
  double begin = 0;
  double end = 0;
};

/// When a move reaches its goal. A pick or a place has one for each of its moves, and the first says which grasp or
/// pose was chosen.
struct Arrival {
  std::size_t step = 0;
  std::size_t goal_index = 0;
  double time = 0;                            ///< Of a point of the motion's trajectory.
  std::optional<FollowTimes> follow_times{};  ///< For a path goal. A check finds them if they are not given.
};

/// One or more moves, which flow into each other. Its trajectory begins at time 0, and ends at rest.
struct Motion {
  Trajectory trajectory;
  std::vector<Arrival> arrivals{};
};

/// A step, or a part of a pick or a place, that is not a move. The arm is at rest, unless it has a `time`.
struct Event {
  using Action = std::variant<AttachStep, DetachStep, SetStep, WaitStep, AddStep, RelocateStep, RemoveStep>;
  std::size_t step = 0;
  Action action{};               ///< A result's file keeps only the name of a body that is added.
  Pose pose = Pose::Identity();  ///< Of the object: in its link once attached, and otherwise in the world.
  JointValues reached{};         ///< Of a set whose fingers stop on a part: where its joints then are.
  double duration = 0;           ///< Of a set or a wait, in seconds. Other events take no time.
  JointValues from{};            ///< Of a set: where its joints were before.
  /// While the arm tracks a moving body: when it begins, in seconds into the last motion before it, which goes on.
  std::optional<double> time{};
};

using Segment = std::variant<Motion, Event>;
}  // namespace clearway
