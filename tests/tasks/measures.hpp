#pragma once
#include <gmock/gmock.h>

#include "tests/planning/audit.hpp"
#include "tests/planning/fixtures.hpp"

// What straight moves, constraints, torque limits and tasks promise, measured at 1 kHz through the controller's
// quintic, with none of the library's curve, kinematics, dynamics or collision code.
namespace clearway::test {
inline std::vector<double> milliseconds(double from, double to) {
  std::vector<double> times;
  for (int i = 0; from + i * 1e-3 < to; ++i) times.push_back(from + i * 1e-3);
  times.push_back(to);
  return times;
}

inline double angle_between(const Eigen::Vector3d& a, const Eigen::Vector3d& b) {
  return std::atan2(a.cross(b).norm(), a.dot(b));
}

struct LineErrors {
  double offset = 0;
  double turn = 0;
  double speed = 0;
};

/// Against the line between the link's poses at two times.
inline LineErrors line_errors(const JointGroup& group, const std::string& link, const Trajectory& trajectory,
                              double from, double to) {
  const ReferenceScene reference(group, World());
  const auto pose = [&](const Config& q) { return reference.link_poses(q)[group.robot().link_index(link)]; };
  const Pose first = pose(state_at(trajectory, from));
  const Pose last = pose(state_at(trajectory, to));
  const Eigen::Vector3d travel = last.translation() - first.translation();
  LineErrors worst;
  for (const double time : milliseconds(from, to)) {
    const Config q = state_at(trajectory, time);
    const Config step = 1e-6 * state_at(trajectory, time, 1);
    const Eigen::Vector3d gone = pose(q).translation() - first.translation();
    const double share = std::clamp(gone.dot(travel) / travel.squaredNorm(), 0.0, 1.0);
    const auto wanted = Eigen::Quaterniond(first.linear()).slerp(share, Eigen::Quaterniond(last.linear()));
    worst.offset = std::max(worst.offset, (gone - share * travel).norm());
    worst.turn = std::max(worst.turn, wanted.angularDistance(Eigen::Quaterniond(pose(q).linear())));
    worst.speed = std::max(worst.speed, (pose(q + step).translation() - pose(q - step).translation()).norm() / 2e-6);
  }
  return worst;
}

inline testing::AssertionResult keeps_line(const JointGroup& group, const LinearGoal& goal,
                                           const Trajectory& trajectory, double from = 0,
                                           std::optional<double> to = {}) {
  const LineErrors worst = line_errors(group, goal.pose.link, trajectory, from, to.value_or(trajectory.duration()));
  if (worst.offset <= 5e-4 && worst.turn <= 5e-3 && worst.speed <= goal.speed) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "off by " << worst.offset << " m and " << worst.turn << " rad, at "
                                     << worst.speed << " m/s";
}

inline double worst_tilt(const JointGroup& group, const TiltConstraint& constraint, const Trajectory& trajectory) {
  const ReferenceScene reference(group, World());
  double worst = 0;
  for (const double time : milliseconds(0, trajectory.duration())) {
    const Pose X_WL = reference.link_poses(state_at(trajectory, time))[group.robot().link_index(constraint.link)];
    worst = std::max(worst, angle_between(X_WL.linear() * constraint.axis, constraint.along));
  }
  return worst;
}

/// By joint, the greatest magnitude of torque, from d'Alembert's principle with differences of the links' poses.
/// Attached bodies must be spheres.
inline Config worst_torques(const JointGroup& group, const World& world, const Trajectory& trajectory) {
  constexpr double kStep = 1e-4;
  std::vector<std::pair<std::size_t, Inertial>> masses;
  for (std::size_t i = 0; i < group.robot().links().size(); ++i) {
    if (const auto& inertial = group.robot().links()[i].inertial) masses.emplace_back(i, *inertial);
  }
  for (const AttachedBody& body : world.attached()) {
    const double moment = 0.4 * body.mass * std::pow(std::get<Sphere>(body.shape).radius, 2);
    masses.emplace_back(group.robot().link_index(body.link),
                        Inertial{body.mass, body.X_LB, moment * Eigen::Matrix3d::Identity()});
  }
  const ReferenceScene reference(group, World());
  const auto turn = [](const Pose& from, const Pose& to) -> Eigen::Vector3d {
    const Eigen::AngleAxisd change(Eigen::Matrix3d(to.linear() * from.linear().transpose()));
    return change.angle() * change.axis();
  };
  Config worst = Config::Zero(group.size());
  for (const double time : milliseconds(0, trajectory.duration())) {
    const Config q = state_at(trajectory, time);
    const Config move = kStep * state_at(trajectory, time, 1);
    const Config bend = kStep * kStep / 2 * state_at(trajectory, time, 2);
    const std::array poses{reference.link_poses(q - move + bend), reference.link_poses(q),
                           reference.link_poses(q + move + bend)};
    for (Eigen::Index j = 0; j < q.size(); ++j) {
      const Config nudge = kStep / 2 * Config::Unit(q.size(), j);
      const std::array nudged{reference.link_poses(q - nudge), reference.link_poses(q + nudge)};
      double work = 0;
      for (const auto& [link, mass] : masses) {
        const std::array<Pose, 5> X{poses[0][link] * mass.X_LI, poses[1][link] * mass.X_LI, poses[2][link] * mass.X_LI,
                                    nudged[0][link] * mass.X_LI, nudged[1][link] * mass.X_LI};
        const Eigen::Vector3d acceleration =
            (X[0].translation() - 2 * X[1].translation() + X[2].translation()) / (kStep * kStep);
        const Eigen::Vector3d spin = turn(X[0], X[2]) / (2 * kStep);
        const Eigen::Vector3d spin_up = (turn(X[1], X[2]) - turn(X[0], X[1])) / (kStep * kStep);
        const Eigen::Matrix3d inertia = X[1].linear() * mass.inertia * X[1].linear().transpose();
        work += mass.mass * (acceleration + Eigen::Vector3d(0, 0, 9.81)).dot(X[4].translation() - X[3].translation()) +
                (inertia * spin_up + spin.cross(inertia * spin)).dot(turn(X[3], X[4]));
      }
      worst[j] = std::max(worst[j], std::abs(work) / kStep);
    }
  }
  return worst;
}

/// The Wren's tool, pointing down.
inline PoseGoal down_at(double x, double y, double z, double yaw = 0) {
  return {"tool", make_pose({x, y, z}, {0, std::numbers::pi, yaw})};
}

inline World thick_wall() { return World({{"wall", Box{{0.02, 0.4, 1}}}}); }

inline World table() { return World({{"table", Box{{1.4, 1.6, 0.04}}, make_pose({0.4, 0, -0.02})}}); }

inline Config wren_at(const PoseGoal& goal) {
  return inverse_kinematics(wren().group(), goal, values({0, 0.5, 1.45, 0, 1.19, 0})).value();
}

inline Planner wren_with(const GroupOptions& options) {
  return Planner(CollisionModel(JointGroup(wren().group().robot(), "arm", options), wren().model()));
}

inline const Motion& motion_at(const PlanResult& result, std::size_t segment) {
  return std::get<Motion>(result.segments.at(segment));
}

/// Matches a result that failed in this way, with all these words in its message.
template <class... Words>
auto fails_with(Status status, Words... words) {
  return testing::ResultOf(
      [](const auto& result) { return std::string(to_string(result.status)).append(": ") + result.message; },
      testing::AllOf(testing::StartsWith(std::string(to_string(status)).append(":")), testing::HasSubstr(words)...));
}
}  // namespace clearway::test
