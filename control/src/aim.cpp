#include "control/src/aim.hpp"

#include <algorithm>
#include <limits>

#include "clearway/core/internal/validate.hpp"
#include "clearway/kinematics/internal/turns.hpp"

namespace clearway::detail {
namespace {
/// Larger values are cut to this, so that no arithmetic on them overflows.
constexpr double kLargest = 1e6;
/// Targets that change more seldom than this, in seconds, are jumps and not a motion.
constexpr double kLongestInterval = 0.11;

Eigen::Vector3d at_most(const Eigen::Vector3d& vector, double most) {
  const double largest = vector.cwiseAbs().maxCoeff();
  return largest > most ? Eigen::Vector3d(vector / largest * most) : vector;
}

std::size_t hash_of(std::string_view name) { return std::hash<std::string_view>()(name); }
}  // namespace

Twist offset_between(const Rigid& from, const Rigid& to) {
  Twist offset;
  offset << to_eigen(to.p - from.p), kTurnLever * turn_between(from, to);
  return offset;
}

Rigid moved(const Rigid& X, const Twist& offset) {
  Rigid result = turned(X, offset.tail<3>() / kTurnLever);
  result.p = X.p + to_vec3(offset);
  return result;
}

double Place::distance(const Place& other) const {
  if (tool != other.tool) return std::numeric_limits<double>::infinity();
  return tool < 0 ? kTurnLever * (q - other.q).norm() : offset_between(X_WT, other.X_WT).norm();
}

void Aim::Trend::note(double seconds) {
  constexpr double kAgreement = 0.3;  // More believes a rougher stream, and more noise.
  change /= seconds;
  const bool steady = seconds <= kLongestInterval && (change - before).norm() <= kAgreement * change.norm();
  rate = (steady ? 1.0 : 0.0) * change;
  before = change;
}

void Aim::Trend::forget() {
  before.setZero();
  rate.setZero();
}

Aim::Aim(const Config& start, const ServoOptions& options, double period)
    : h_(period),
      timeout_(options.timeout),
      anticipate_(options.anticipate),
      target_{.q = start},
      place_(target_),
      joints_(start.size()) {}

void Aim::note_change(Trend& trend, bool same_kind) {
  if (!same_kind) {
    joints_.forget();
    pose_.forget();
  } else if (trend.change.isZero(1e-12)) {
    return;
  } else if (anticipate_) {
    trend.note(static_cast<double>(age_) * h_);
  }
  constexpr double kMemory = 0.95;  // More remembers a late target for longer, and overshoots a halt for longer.
  // The first interval of a stream is only the wait before it.
  changes_ = same_kind && static_cast<double>(age_) * h_ <= kLongestInterval ? changes_ + 1 : 0;
  const Tick change = changes_ > 2 ? std::min(std::abs(age_ - interval_), age_ / 2) : 0;
  jitter_ = std::max(kMemory * jitter_, static_cast<double>(change));
  interval_ = std::exchange(age_, 0);
}

ServoCause Aim::take(const Cell& cell, const ServoTarget& target, const Config& goal) {
  const bool had_place = lack_ == ServoCause::kNone && !is_twist_;
  const bool had_twist = lack_ == ServoCause::kNone && is_twist_;
  const int tool_before = target_.tool;
  const auto find = [&](const std::string& link) {
    tool_name_ = hash_of(link);
    return (target_.tool = cell.find_tool(link)) >= 0;
  };
  is_twist_ = false;
  if (const auto* joints = std::get_if<JointTarget>(&target)) {
    if (joints->q.size() != goal.size() || !joints->q.allFinite()) return ServoCause::kBadTarget;
    const auto q = joints->q.cwiseMax(-kLargest).cwiseMin(kLargest);
    joints_.change = q - target_.q;
    target_.q = q;
    target_.tool = -1;
    note_change(joints_, had_place && tool_before < 0);
  } else if (const auto* pose = std::get_if<PoseTarget>(&target)) {
    Pose X_WL = pose->X_WL;
    if (!X_WL.matrix().allFinite()) return ServoCause::kBadTarget;
    X_WL.translation().setZero();
    if (fault_of(X_WL) != nullptr || !find(pose->link)) return ServoCause::kBadTarget;
    X_WL.translation() = at_most(pose->X_WL.translation(), kLargest);
    pose_.change = offset_between(target_.X_WT, to_rigid(X_WL));
    target_.X_WT = to_rigid(X_WL);
    note_change(pose_, had_place && tool_before == target_.tool);
  } else if (const auto* twist = std::get_if<TwistTarget>(&target)) {
    if (!twist->linear.allFinite() || !twist->angular.allFinite() || !find(twist->link)) return ServoCause::kBadTarget;
    is_twist_ = true;
    twist_ << at_most(twist->linear, kLargest), kTurnLever * at_most(twist->angular, 1 / h_);
    if (!had_twist || tool_before != target_.tool) target_.X_WT = cell.tools[target_.tool].chain.pose(goal.data());
    note_change(pose_, false);
  } else {
    return ServoCause::kNoTarget;
  }
  return ServoCause::kNone;
}

void Aim::update(const Cell& cell, const ServoTarget& target, const Config& goal) {
  ++age_;
  if (!std::holds_alternative<std::monostate>(target)) {
    silence_ = 0;
    lack_ = take(cell, target, goal);
  } else if (static_cast<double>(++silence_) * h_ > timeout_) {
    lack_ = ServoCause::kNoTarget;
  }
  if (lack_ != ServoCause::kNone) return;
  // The next change is overdue. A stream that has kept time gets no grace, so that a halt is seen at once.
  if (age_ >= interval_ + std::min<Tick>(std::llround(2 * jitter_), interval_ / 2)) {
    joints_.rate.setZero();
    pose_.rate.setZero();
  }
  if (is_twist_) target_.X_WT = moved(target_.X_WT, h_ * twist_);
  const double ahead = static_cast<double>(age_) * h_;
  place_.tool = target_.tool;
  place_.q = target_.q + ahead * joints_.rate;
  place_.X_WT = moved(target_.X_WT, ahead * pose_.rate);
}

void Aim::forgive(const Cell& cell, const Config& goal) {
  // Metres that are still owed. More makes up a longer hold-up, but the arm goes on for longer once the twist is over.
  constexpr double kOwed = 0.005;
  if (!is_twist_) return;
  const Rigid X_WT = cell.tools[target_.tool].chain.pose(goal.data());
  Twist owed = offset_between(X_WT, target_.X_WT);
  for (const Eigen::Index part : {0, 3}) {
    // A turn is owed for longer, so that pressing on something does not twist the tool round.
    const double most = part == 0 ? kOwed : 4 * kOwed;
    owed.segment<3>(part) *= most / std::max(owed.segment<3>(part).norm(), most);
  }
  target_.X_WT = moved(X_WT, owed);
}

void Aim::adopt(const Cell& cell) {
  if (target_.tool < 0 ||
      (target_.tool < std::ssize(cell.tools) && hash_of(cell.tools[target_.tool].name) == tool_name_))
    return;
  target_.tool = -1;
  lack_ = ServoCause::kNoTarget;
}
}  // namespace clearway::detail
