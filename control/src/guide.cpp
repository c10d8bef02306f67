#include "control/src/guide.hpp"

#include <algorithm>

#include "clearway/kinematics/internal/turns.hpp"

namespace clearway::detail {
namespace {
/// Metres that one step of the goal may move any point. More needs fewer steps, and sees more pairs in each.
constexpr double kMaxStride = 0.02;
/// Seconds of a tick for each such step, so that the goal can outrun the arm.
constexpr double kSecondsPerStep = 1.25e-3;
constexpr int kMaxRounds = 64;
/// Metres of a pose's error that one step tries to remove.
constexpr double kMaxPull = 0.01;
constexpr double kSelfClearance = 0.005;
constexpr double kLeastClearance = 2 * Cell::kPadding;
/// An error of fewer metres is none.
constexpr double kThere = 1e-10;
}  // namespace

Guide::Guide(const JointGroup& group, const ServoOptions& options, const Shield& shield, const Cell& cell)
    : group_(group),
      tilts_(options.constraints),
      clearance_(std::max(options.clearance, kLeastClearance)),
      rounds_(std::min(static_cast<int>(std::ceil(shield.period() / kSecondsPerStep)), kMaxRounds)),
      leverage_(leverage_of(*cell.prepared)),
      lower_(group.limits().lower),
      upper_(group.limits().upper),
      goal_(Config::Zero(group.size())),
      velocity_(goal_),
      step_(goal_),
      jacobian_(6, group.size()),
      solver_(group.size(), static_cast<int>(kMaxPairs + group.size() + std::ssize(tilts_))),
      reasons_(kMaxPairs + group.size() + tilts_.size()),
      gradients_(kMaxPairs * group.size()) {
  constexpr double kLeastLeverage = 0.1;
  for (Eigen::Index j = 0; j < group.size(); ++j) {
    const Rates& rates = shield.rates()[j];
    leash_ = std::max(leash_, 0.7 * (rates.velocity / rates.acceleration + rates.acceleration / rates.jerk));
    leverage_[j] = std::max(leverage_[j], kLeastLeverage);
    lower_[j] = std::max(lower_[j], shield.limits()[j].lower);
    upper_[j] = std::min(upper_[j], shield.limits()[j].upper);
  }
  leash_ += 3 * shield.period();
  for (TiltConstraint& tilt : tilts_) {
    tilt.axis.stableNormalize();
    tilt.along.stableNormalize();
  }
  fall_back(shield);
}

void Guide::fall_back(const Shield& shield) {
  for (Eigen::Index j = 0; j < goal_.size(); ++j) goal_[j] = shield.rest_position(j);
  velocity_.setZero();
}

void Guide::shorten_leash() { share_of_leash_ = std::max(0.8 * share_of_leash_, 0.02); }

void Guide::set_goal(const Config& q) {
  goal_ = q;
  velocity_.setZero();
}

double Guide::stride_of(const Config& step) const {
  double stride = 0;
  for (Eigen::Index j = 0; j < step.size(); ++j) stride += leverage_[j] * std::abs(step[j]);
  return stride;
}

double Guide::want_joints(const Aim& aim, Hindrance& hindrance) {
  const Config& q = aim.place().q;
  solver_.set_metric(leverage_);
  step_ = q.cwiseMax(lower_).cwiseMin(upper_) - goal_;
  velocity_ = aim.joint_rate();
  for (Eigen::Index j = 0; j < q.size(); ++j) {
    if (q[j] >= lower_[j] && q[j] <= upper_[j]) continue;
    velocity_[j] = 0;
    if (std::abs(step_[j]) < kThere) hindrance = {ServoCause::kPositionLimit, {group_.joint_names()[j]}};
  }
  const double error = stride_of(step_);
  step_ *= kMaxStride / std::max(error, kMaxStride);
  return error;
}

// Damping that grows with the error (Sugihara, 2011) is exact where the pose can be reached, and calm where not.
double Guide::damping(double error) { return 1e-5 + 0.5 * std::min(error, kMaxPull); }

double Guide::want_pose(const Cell& cell, const Aim& aim, Hindrance& hindrance) {
  const Cell::Tool& tool = cell.tools[aim.place().tool];
  Twist pull = offset_between(tool.chain.pose(goal_.data(), jacobian_), aim.place().X_WT);
  const double error = pull.norm();
  pull *= kMaxPull / std::max(error, kMaxPull);
  jacobian_.bottomRows<3>() *= kTurnLever;
  solver_.set_metric(jacobian_, damping(error));
  const Twist rate = aim.pose_rate();
  for (Eigen::Index j = 0; j < goal_.size(); ++j) {
    step_[j] = jacobian_.col(j).dot(pull);
    velocity_[j] = jacobian_.col(j).dot(rate);
  }
  solver_.solve(step_.data());
  solver_.solve(velocity_.data());
  Twist left = pull;
  for (Eigen::Index j = 0; j < goal_.size(); ++j) left -= step_[j] * jacobian_.col(j);
  if (error > 1e-5 && left.norm() > 0.7 * pull.norm()) hindrance = {ServoCause::kSingularity, {tool.name}};
  return error;
}

/// A bound that is passed already pushes back by at most `retreat`, so a goal that wants to stay is left alone.
double* Guide::add_bound(double room, double retreat, const Hindrance& hindrance) {
  reasons_[solver_.bounds()] = hindrance;
  return solver_.add_bound(std::min(-room, retreat));
}

void Guide::add_bounds(Cell& cell, double time, double stride) {
  const double retreat = 0.05 * stride;
  const Eigen::Index joints = goal_.size();
  const double reach = velocity_.isZero(0) ? std::min(2 * stride, kMaxStride) : kMaxStride;
  const int near = near_pairs(cell.query(table_of(*cell.prepared), time), goal_.data(), clearance_ + reach,
                              kSelfClearance + reach / 2, pairs_, gradients_.data());
  for (int i = 0; i < near; ++i) {
    const NearPair& pair = pairs_[i];
    // A quick proof may refuse what is within a twentieth of a margin.
    const double clearance = (pair.kind == PairKind::kObstacle ? clearance_ : kSelfClearance) + pair.required / 20;
    std::copy_n(&gradients_[i * joints], joints, add_bound(pair.room - clearance, retreat, cell.collision(pair.pair)));
  }
  for (std::size_t i = 0; i < tilts_.size(); ++i) {
    const TiltConstraint& tilt = tilts_[i];
    const Vec3 axis = cell.tools[cell.tilt_tools[i]].chain.pose(goal_.data(), jacobian_).rotate(to_vec3(tilt.axis));
    const Eigen::Vector3d turn = turn_between(axis, to_vec3(tilt.along));
    const double room = tilt.max_angle - std::min(0.2 * tilt.max_angle, 0.02) - turn.norm();
    double* row = add_bound(room, retreat, {ServoCause::kTilt, {tilt.link}});
    for (Eigen::Index j = 0; j < joints; ++j) row[j] = jacobian_.col(j).tail<3>().dot(turn.normalized());
  }
  for (Eigen::Index j = 0; j < joints; ++j) {
    const bool low = goal_[j] - lower_[j] < upper_[j] - goal_[j];
    add_bound(low ? goal_[j] - lower_[j] : upper_[j] - goal_[j], 0,
              {ServoCause::kPositionLimit, {group_.joint_names()[j]}})[j] = low ? 1 : -1;
  }
}

void Guide::cap_velocity(const Shield& shield) {
  double seconds = 0;
  for (Eigen::Index j = 0; j < goal_.size(); ++j) {
    const Rates& rates = shield.rates()[j];
    velocity_ *= rates.velocity / std::max(std::abs(velocity_[j]), rates.velocity);
    seconds = std::max(seconds, std::abs(velocity_[j]) / rates.acceleration + rates.acceleration / rates.jerk);
  }
  for (int i = 0; i < solver_.bounds(); ++i) {
    const double closing = -(solver_.slack(i, velocity_) + solver_.least(i)) * seconds;
    if (const double room = std::max(solver_.slack(i, step_), 0.0); closing > room + kThere)
      velocity_ *= room / closing;
  }
}

Guide::Progress Guide::advance(Cell& cell, const Aim& aim, const Shield& shield) {
  constexpr double kRecovery = 5;  // How quickly the leash grows again, in e-folds a second.
  share_of_leash_ = std::min(share_of_leash_ * (1 + kRecovery * shield.period()), 1.0);
  Progress progress;
  for (int round = 0; round < rounds_ && !progress.leashed; ++round) {
    progress.hindrance = {};
    progress.error =
        aim.place().tool < 0 ? want_joints(aim, progress.hindrance) : want_pose(cell, aim, progress.hindrance);
    if (progress.error < kThere) break;
    add_bounds(cell, shield.time() + leash_, std::min(stride_of(step_), kMaxStride));
    if (const int firmest = solver_.project(step_); firmest >= 0) progress.hindrance = reasons_[firmest];
    double share = kMaxStride / std::max(stride_of(step_), kMaxStride);
    for (Eigen::Index j = 0; j < goal_.size(); ++j) {
      const double leash = share_of_leash_ * leash_ * shield.rates()[j].velocity;
      const double ahead = (step_[j] < 0 ? -1 : 1) * (goal_[j] - shield.states()[j].position);
      const double room = std::max(leash - ahead, 0.0);
      if (share * std::abs(step_[j]) <= room) continue;
      share = room / std::abs(step_[j]);
      progress.leashed = true;
    }
    step_ *= share;
    goal_ += step_;
    keep_within_limits(goal_);
    if (progress.leashed || progress.hindrance.cause == ServoCause::kSingularity || share_of_leash_ < 1)
      velocity_.setZero();
    cap_velocity(shield);
    if (stride_of(step_) < 1e-6) break;
  }
  return progress;
}
}  // namespace clearway::detail
