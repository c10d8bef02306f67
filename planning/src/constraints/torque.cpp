#include "planning/src/constraints/torque.hpp"

#include <algorithm>
#include <limits>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/random.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/kinematics/dynamics.hpp"
#include "kinematics/src/torque_range.hpp"
#include "planning/src/constraints/constraint.hpp"
#include "trajectory/src/quintic.hpp"

namespace clearway::detail {
namespace {
/// An even solid. A mesh counts as the box around it, and a capsule as a cylinder.
Payload payload_of(const AttachedBody& body) {
  Eigen::Vector3d centre = Eigen::Vector3d::Zero();
  Eigen::Vector3d spread = Eigen::Vector3d::Zero();  // The mean square of each coordinate.
  const auto round = [&spread](double radius, double length) {
    spread << radius * radius / 4, radius * radius / 4, length * length / 12;
  };
  if (const auto* box = std::get_if<Box>(&body.shape)) {
    spread = box->size.cwiseAbs2() / 12;
  } else if (const auto* sphere = std::get_if<Sphere>(&body.shape)) {
    spread.setConstant(sphere->radius * sphere->radius / 5);
  } else if (const auto* cylinder = std::get_if<Cylinder>(&body.shape)) {
    round(cylinder->radius, cylinder->length);
  } else if (const auto* capsule = std::get_if<Capsule>(&body.shape)) {
    round(capsule->radius, capsule->length + 2 * capsule->radius);
  } else if (const auto* mesh = std::get_if<Mesh>(&body.shape)) {
    Eigen::AlignedBox3d around;
    for (const Eigen::Vector3d& vertex : mesh->vertices()) around.extend(vertex);
    centre = around.center();
    spread = around.sizes().cwiseAbs2() / 12;
  }
  const Eigen::Matrix3d R_LB = body.X_LB.linear();
  const Eigen::Vector3d moments = body.mass * (Eigen::Vector3d::Constant(spread.sum()) - spread);
  return {body.link, body.mass, body.X_LB * centre, R_LB * moments.asDiagonal() * R_LB.transpose()};
}

DynamicsOptions with_payloads(const World& world) {
  DynamicsOptions options;
  for (const AttachedBody& body : world.attached()) options.payloads.push_back(payload_of(body));
  return options;
}

}  // namespace

/// Each joint's state is within a range of that in the middle of an interval, and so each torque is.
class Loads::Bound {
 public:
  struct Sample {
    bool holds;
  };

  Bound(const Loads& loads, const Trajectory& trajectory)
      : loads_(loads),
        trajectory_(trajectory),
        limits_(loads.limits_ * (1 + 1e-9)),
        ranges_(trajectory.joint_names().size()) {
    for (const double value : loads.idle_) ranges_.push_back({{value, 0}, {}, {}});
  }

  Sample at(double time) {
    trajectory_.sample(time, now_);
    const Config torques = loads_.torques(now_.positions, now_.velocities, now_.accelerations);
    return {(torques.array().abs() <= limits_.array()).all()};
  }

  bool passes(const Sample& /*first*/, const Sample& /*last*/, const Interval& interval) {
    trajectory_.sample(interval.middle(), now_);
    const double half = interval.length() / 2 * (1 + 1e-9);
    const TrajectoryPoint& from = trajectory_.points()[interval.piece];
    const TrajectoryPoint& to = trajectory_.points()[interval.piece + 1];
    for (Eigen::Index j = 0; j < now_.positions.size(); ++j) {
      const Range acceleration{now_.accelerations[j], half * max_jerk(from, to, j)};
      const Range velocity{now_.velocities[j], half * (std::abs(acceleration.centre) + acceleration.radius)};
      ranges_[j] = {{now_.positions[j], half * (std::abs(velocity.centre) + velocity.radius)}, velocity, acceleration};
    }
    const std::vector<Range> torques = torque_ranges(loads_.bodies_, ranges_);
    for (Eigen::Index j = 0; j < limits_.size(); ++j) {
      if (!(std::abs(torques[j].centre) + torques[j].radius <= limits_[j])) return false;
    }
    return true;
  }

 private:
  const Loads& loads_;
  const Trajectory& trajectory_;
  Config limits_;
  std::vector<JointRanges> ranges_;
  TrajectoryPoint now_;
};

Loads::Loads(const JointGroup& group, const World& world, const JointValues& limits,
             const std::vector<double>& mass_factors)
    : joint_names_(group.joint_names()) {
  for (const auto& [joint, limit] : limits) {
    if (group.held().contains(joint)) joint_names_.push_back(joint);
  }
  limits_.setConstant(std::ssize(joint_names_), std::numeric_limits<double>::infinity());
  idle_.resize(limits_.size() - group.size());
  for (Eigen::Index j = 0; j < limits_.size(); ++j) {
    if (const auto limit = limits.find(joint_names_[j]); limit != limits.end()) limits_[j] = limit->second;
    if (j >= group.size()) idle_[j - group.size()] = group.held().at(joint_names_[j]);
  }
  const JointGroup all = idle_.size() == 0 ? group : JointGroup(group.robot(), joint_names_, {.held = group.held()});
  bodies_ = gather_bodies(all, with_payloads(world), mass_factors);
}

Config Loads::torques(const Config& q, const Config& v, const Config& a) const {
  Config torques = Config::Zero(limits_.size());
  if (idle_.size() == 0) {
    bodies_.add_torques(q.data(), v.data(), a.data(), torques.data());
    return torques;
  }
  Eigen::MatrixX3d state = Eigen::MatrixX3d::Zero(limits_.size(), 3);
  state.topRows(q.size()) << q, v, a;
  state.col(0).tail(idle_.size()) = idle_;
  bodies_.add_torques(state.col(0).data(), state.col(1).data(), state.col(2).data(), torques.data());
  return torques;
}

Config Loads::holding(const Config& q) const {
  const Config zero = Config::Zero(q.size());
  return torques(q, zero, zero);
}

std::optional<double> Loads::first_doubt(const Trajectory& trajectory) const {
  Bound bound(*this, trajectory);
  Spline curve;
  curve.set_trajectory(trajectory);
  return Halving(bound, Rigour::kThorough).first_doubt(curve);
}

void Loads::raise_peaks(const Trajectory& trajectory, std::vector<TorquePeak>& peaks) const {
  TrajectoryPoint now;
  const auto measure = [&](double time) {
    trajectory.sample(time, now);
    const Config here = torques(now.positions, now.velocities, now.accelerations).cwiseAbs();
    for (Eigen::Index j = 0; j < here.size(); ++j) {
      if (here[j] <= peaks[j].torque) continue;
      peaks[j].torque = here[j];
      peaks[j].time = now.time;
    }
  };
  const double step = std::max(1e-3, trajectory.duration() / 5000);
  for (int i = 0; i * step < trajectory.duration(); ++i) measure(i * step);
  for (const TrajectoryPoint& point : trajectory.points()) measure(point.time);
}

std::vector<TorquePeak> worst_torques(const JointGroup& group, const World& world, const Trajectory& trajectory,
                                      double mass_error, std::uint64_t seed) {
  constexpr int kDraws = 100;
  if (!(mass_error >= 0 && mass_error <= 1)) {
    throw InputError("the mass error is " + number(mass_error) + ", but must be from 0 to 1; 0.1 means 10%");
  }
  const Robot& robot = group.robot();
  std::vector<TorquePeak> peaks;
  for (Eigen::Index j = 0; j < group.size(); ++j) {
    const Joint& joint = robot.joints()[robot.joint_index(group.joint_names()[j])];
    const double limit = group.limits().torque.size() > 0 ? group.limits().torque[j] : joint.effort.value_or(0);
    peaks.push_back({.joint = joint.name, .limit = std::isnormal(limit) ? std::optional(limit) : std::nullopt});
  }
  Random random(seed);
  std::vector<double> factors(robot.links().size(), 1);
  for (int draw = 0; draw <= (mass_error > 0 ? kDraws : 0); ++draw) {
    Loads(group, world, {}, factors).raise_peaks(trajectory, peaks);
    for (double& factor : factors) factor = random.uniform(1 - mass_error, 1 + mass_error);
  }
  return peaks;
}
}  // namespace clearway::detail
