#pragma once
#include <string>
#include <variant>
#include <vector>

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
/// Their sweep is proved free for joints that move together. It is not timed. Fingers stop on their part.
struct SetStep {
  JointValues values{};
};

using TaskStep = std::variant<MoveStep, AttachStep, DetachStep, SetStep>;

/// When a move reaches its goal.
struct Arrival {
  std::size_t step = 0;
  std::size_t goal_index = 0;
  double time = 0;  ///< Of a point of the motion's trajectory.
};

/// One or more moves, which flow into each other. Its trajectory begins at time 0, and ends at rest.
struct Motion {
  Trajectory trajectory;
  std::vector<Arrival> arrivals{};
};

/// A step that is not a move. The arm is at rest.
struct Event {
  using Action = std::variant<AttachStep, DetachStep, SetStep>;
  std::size_t step = 0;
  Action action{};
  Pose pose = Pose::Identity();  ///< Of the object: in its link once attached, or in the world once detached.
  JointValues reached{};         ///< Of a set whose fingers stop on a part: where its joints then are.
};

using Segment = std::variant<Motion, Event>;
}  // namespace clearway
