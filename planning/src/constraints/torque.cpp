#include "planning/src/constraints/torque.hpp"

#include <algorithm>
#include <limits>

#include "clearway/core/internal/small_buffer.hpp"

namespace clearway::detail {
namespace {
/// Radians or metres between a search's samples of the holding torque. More is quicker, and fails the proof more often.
constexpr double kSampleStep = 0.2;
constexpr double kRounding = 1e-9;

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
}  // namespace

TorqueConstraint::TorqueConstraint(const JointGroup& group, const World& world, const JointValues& limits,
                                   const std::vector<double>& mass_factors)
    : joint_names_(group.joint_names()) {
  for (const auto& [joint, limit] : limits) {
    if (group.held().contains(joint)) joint_names_.push_back(joint);
  }
  limits_.setConstant(std::ssize(joint_names_), std::numeric_limits<double>::infinity());
  held_.resize(limits_.size() - group.size());
  for (Eigen::Index j = 0; j < limits_.size(); ++j) {
    if (const auto limit = limits.find(joint_names_[j]); limit != limits.end()) limits_[j] = limit->second;
    if (j >= group.size()) held_[j - group.size()] = group.held().at(joint_names_[j]);
  }
  DynamicsOptions options{.gravity = group.robot().description().gravity,
                          .damping = group.robot().description().losses_are_real};
  friction_.setZero(limits_.size());
  if (options.damping) friction_.head(group.size()) = gather_friction(group).cwiseAbs();
  friction_ = friction_.cwiseMin(limits_);
  limits_ = (limits_ - friction_).cwiseMax(kRounding * limits_.cwiseMin(1));
  for (const AttachedBody& body : world.attached()) options.payloads.push_back(payload_of(body));
  const JointGroup all = held_.size() == 0 ? group : JointGroup(group.robot(), joint_names_, {.held = group.held()});
  bodies_ = make_body_tree(all, options, mass_factors);
}

TorqueConstraint TorqueConstraint::with(Mode mode, Config limits) const {
  TorqueConstraint other = *this;
  other.mode_ = mode;
  other.limits_ = std::move(limits);
  return other;
}

Config TorqueConstraint::torques(const Config& q, const Config& v, const Config& a) const {
  Config torques = Config::Zero(limits_.size());
  Eigen::MatrixX3d state = Eigen::MatrixX3d::Zero(limits_.size(), 3);
  state.topRows(q.size()) << q, v, a;
  state.col(0).tail(held_.size()) = held_;
  add_torques(*bodies_, state.col(0).data(), state.col(1).data(), state.col(2).data(), torques.data());
  return torques;
}

Config TorqueConstraint::holding(const Config& q) const {
  const Config zero = Config::Zero(q.size());
  return torques(q, zero, zero);
}

Config TorqueConstraint::damping() const {
  // All the rest of a torque is even in the velocities.
  const Eigen::Index size = limits_.size() - held_.size();
  const Config zero = Config::Zero(size);
  const Config unit = Config::Ones(size);
  return (torques(zero, unit, zero) - torques(zero, -unit, zero)).head(size) / 2;
}

Constraint::Value TorqueConstraint::value(const TrajectoryPoint& state) const {
  const Eigen::Index size = limits_.size();
  SmallBuffer<double> q(size);
  SmallBuffer<double> v(size);
  SmallBuffer<double> a(size);
  SmallBuffer<double> torques(size);
  for (Eigen::Index j = 0, planned = size - held_.size(); j < size; ++j) {
    const bool moves = j < planned && mode_ == Mode::kMoving;
    q[j] = j < planned ? state.positions[j] : held_[j - planned];
    v[j] = moves ? state.velocities[j] : 0;
    a[j] = moves ? state.accelerations[j] : 0;
    torques[j] = 0;
  }
  add_torques(*bodies_, q.data(), v.data(), a.data(), torques.data());
  Eigen::Map<Config> needed(torques.data(), size);
  needed = needed.cwiseAbs();
  Eigen::Index j = 0;
  const double share = needed.cwiseQuotient(limits_).maxCoeff(&j);
  return {needed.allFinite() ? share - (1 + kRounding) : 1, {needed[j], static_cast<double>(j)}};
}

/// Each joint's state is within a range of that in the middle of the interval, and so each torque is.
bool TorqueConstraint::bound(const Value& /*first*/, const Value& /*last*/, const Interval& interval) const {
  const Spline& curve = interval.curve;
  const Eigen::Map<const Config> speed(curve.speed(interval.piece), curve.joints());
  if (mode_ == Mode::kHoldingSampled) return speed.norm() * interval.length() <= kSampleStep;
  const TrajectoryPoint& now = interval.state_at(interval.middle());
  const double half = interval.length() / 2 * (1 + kRounding);
  SmallBuffer<JointRanges> ranges(limits_.size());
  for (int j = 0; j < curve.joints(); ++j) {
    const Range acceleration{now.accelerations[j], half * curve.jerk(interval.piece, j)};
    const Range velocity{now.velocities[j], half * (std::abs(acceleration.centre) + acceleration.radius)};
    const Range position{now.positions[j], half * (std::abs(velocity.centre) + velocity.radius)};
    ranges[j] = mode_ == Mode::kMoving ? JointRanges{position, velocity, acceleration} : JointRanges{position, {}, {}};
  }
  for (Eigen::Index j = 0; j < held_.size(); ++j) ranges[curve.joints() + j] = {{held_[j], 0}, {}, {}};
  SmallBuffer<Range> torques(limits_.size());
  torque_ranges(*bodies_, ranges.data(), torques.data());
  for (Eigen::Index j = 0; j < limits_.size(); ++j) {
    if (!(std::abs(torques[j].centre) + torques[j].radius <= limits_[j] * (1 + kRounding))) return false;
  }
  return true;
}

Failure TorqueConstraint::failure(const Value& worst) const {
  const auto j = static_cast<Eigen::Index>(worst.terms[1]);
  return {mode_ == Mode::kMoving ? FailureKind::kTorqueLimit : FailureKind::kHoldingTorque,
          {joint_names_[j]},
          {{"value", std::max(worst.terms[0], limits_[j]) + friction_[j]}, {"limit", limits_[j] + friction_[j]}}};
}
}  // namespace clearway::detail
