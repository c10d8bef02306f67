#pragma once
#include <cstdint>
#include <limits>
#include <optional>
#include <stop_token>
#include <string>
#include <variant>
#include <vector>

#include "clearway/kinematics/inverse.hpp"

// Wherever a goal or a constraint names a link, it may name an attached body instead.
namespace clearway {
/// A value for each joint of the group. A continuous joint may end a whole number of turns from it.
struct JointGoal {
  Config q{};
};
/// A state that the robot's SRDF names.
struct NamedGoal {
  std::string state{};
};
/// A pose that is reached in a straight line, with the link turning evenly on the way. At every instant the
/// link is within 0.5 mm and 0.005 rad of that line.
struct LinearGoal {
  PoseGoal pose{};
  double speed = std::numeric_limits<double>::infinity();  ///< The most for the link's origin, in m/s.
};
/// One pose of a tool (T) on a path, in the path's frame (F).
struct PathPose {
  Pose X_FT = Pose::Identity();
  /// If it is given, the pose is reached by the circular arc through this point, and not by a line.
  std::optional<Eigen::Vector3d> via{};
};
/// A path for a link to follow, in order, after a free move to its first pose. See docs/tool-paths.md.
struct PathGoal {
  std::string link{};             ///< Or an obstacle, such as a fixed tool, if the robot moves the frame.
  std::vector<PathPose> poses{};  ///< Two or more. The link turns evenly from each to the next.
  std::string frame{};            ///< A link or a body, which may move. Empty for the world.
  /// In m/s, relative to the frame. The link's origin keeps to it wherever the limits allow, and is never faster.
  double speed = std::numeric_limits<double>::infinity();
  double min_speed = 0;  ///< Nor is it slower than this, but for a ramp of at most 1 s at each end.
  double blend = 0;      ///< Within so many metres of a corner, the link may cut it.
  std::optional<Eigen::Vector3d> free_axis{};  ///< A direction in T. If it is given, only that direction counts.
  double position_tolerance = 5e-4;            ///< Metres.
  double orientation_tolerance = 5e-3;         ///< Radians.
};
/// Poses that are all reached at once, as by two arms.
struct AllPoses {
  std::vector<PoseGoal> poses{};
};
/// Planned joints that `JointValues` or a named state leave out end where they start.
using Goal = std::variant<JointGoal, JointValues, NamedGoal, PoseGoal, LinearGoal, AllPoses, PathGoal>;

/// Keeps `axis`, a direction in the link's frame, within `max_angle` radians of `along`, a direction in the world.
struct TiltConstraint {
  std::string link{};
  Eigen::Vector3d axis = Eigen::Vector3d::UnitZ();
  Eigen::Vector3d along = Eigen::Vector3d::UnitZ();
  double max_angle = 0;
};

/// Caps the speed of a link's origin in the world.
struct SpeedLimit {
  std::string link{};
  double speed = 0;  ///< In m/s.
};

struct PlanOptions {
  std::string planner = "rrt-connect";  ///< One of `planner_names()`.
  std::uint64_t seed = 0;               ///< With the default planner, the same request gives the same points.
  double timeout = 5;                   ///< Seconds after which every stage gives up.
  double refine = 0;                    ///< Seconds to spend on a quicker motion, once one is found.
  bool path_only = false;               ///< Stop at a proved path, with no timing. Only for a free move from rest.
  std::vector<TiltConstraint> constraints{};  ///< They hold at every instant.
  Config start_velocity{};                    ///< By joint. Empty for zeros.
  Config start_acceleration{};                ///< By joint. Empty for zeros.
  std::stop_token cancel{};                   ///< Lets another thread end the plan early.
  /// Metres that a motion keeps from obstacles, wherever its ends and the way between allow. 0 turns it off.
  double clearance = 0.01;
  JointValues posture{};  ///< Values to prefer for some joints, where a pose goal leaves freedom.
  std::vector<SpeedLimit> speed_limits{};
};

struct CheckOptions {
  std::vector<TiltConstraint> constraints{};
  Config start_velocity{};  ///< These two are as in `PlanOptions`, and are read where a start is given.
  Config start_acceleration{};
  /// For a trajectory that is running: what comes before this time is passed over. Read where no start is given.
  double from_time = 0;
  /// Asks for the worst torques over 100 draws, in which each link's mass is off by up to this share of itself.
  std::optional<double> mass_error{};
  std::uint64_t seed = 0;                                    ///< Of those draws.
  double timeout = std::numeric_limits<double>::infinity();  ///< These two are as in `PlanOptions`.
  std::stop_token cancel{};
  std::vector<SpeedLimit> speed_limits{};
};

struct RetimeOptions {
  /// How far any joint may stray from the path, in radians or metres. At 0 the motion stops at every corner.
  double tolerance = 0.01;
  std::vector<TiltConstraint> constraints{};
  double timeout = std::numeric_limits<double>::infinity();  ///< These two are as in `PlanOptions`.
  std::stop_token cancel{};
  std::vector<SpeedLimit> speed_limits{};
};

/// "rrt-connect", and OMPL's planners as "ompl:RRTConnect" and so on.
[[nodiscard]] std::vector<std::string> planner_names();
}  // namespace clearway
