#pragma once
#include "planning/src/search/motion_validator.hpp"

namespace clearway::detail {
/// A configuration that puts the tool at a place on its path.
struct Waypoint {
  double place;
  Config q;
};
using Route = std::vector<Waypoint>;

/// Local inverse kinematics on a tool path, with errors counted in tolerances. Near a singularity, or with few joints,
/// it spends the tolerance rather than move a joint far. Belongs to one thread.
class Tracker {
 public:
  using Twist = Eigen::Matrix<double, 6, 1>;
  /// A configuration is on the path if it uses no more than this share of the tolerance.
  static constexpr double kMaxShare = 0.94;

  /// The validator and the path must outlive it.
  Tracker(MotionValidator& checks, const ToolFrame& tool, const ToolPath& followed, bool straight);

  /// The shift and the turn that would take the tool to a pose, less what is free. Also fills in its Jacobian.
  Twist error(const Config& q, const Rigid& target, Jacobian& jacobian) const;
  /// The greater of an error's shares of what is allowed.
  [[nodiscard]] static double share_of(const Twist& error, const PoseError& allowed);
  /// Moves `q` towards a pose, until it uses less than `enough` of the tolerance or can get no nearer. Returns the
  /// share that it uses. With `limited`, a joint that nears a limit leaves more and more to the others.
  double settle(Config& q, const Rigid& target, double enough, const Config& joint_ease, bool limited = true);
  /// The part of a change of the joints that leaves the tool where it is.
  [[nodiscard]] Config null_part(const Config& q, const Config& change);

  /// The logarithm of the volume of the motions that the tool can readily make. It falls towards a singularity.
  [[nodiscard]] double log_manipulability(const Config& q);

  enum class Room : std::uint8_t { kClear, kNear, kBlocked };
  /// For some configurations, one after the other in memory: whether the arm keeps its clearance, or collides or breaks
  /// a constraint. It proves nothing.
  [[nodiscard]] Room room_at(std::span<const double> configs);

  MotionValidator& validator;
  const ToolPath& path;
  const bool is_line;  ///< Whether the path is a straight move.
  const ToolChain chain;
  const std::vector<Eigen::Index> joints;  ///< Those that move the tool, from its base on.
  /// By joint, the travel that takes as long as a radian or metre of a usual one. 0 if it does not move the tool.
  const Config ease;

 private:
  [[nodiscard]] Eigen::Matrix<double, 6, 6> normal_matrix(const Twist& scale, const Config& weights) const;
  [[nodiscard]] Config least_step(const Twist& error, const Twist& scale, const Config& weights) const;

  /// On a line, the turn that goes with a shift along it. The tool's orientation is to suit the point that it is at.
  Eigen::Matrix3d turn_for_shift_ = Eigen::Matrix3d::Zero();
  ContactTable arm_table_;
  Jacobian jacobian_;
};
}  // namespace clearway::detail
