#include "planning/src/search/move_cost.hpp"

#include <Eigen/LU>
#include <algorithm>

#include "clearway/kinematics/internal/turns.hpp"

namespace clearway::detail {
namespace {
/// What a second of the joints' travel, and of their distance from a posture, counts for against a second's duration.
constexpr double kJointTravel = 0.25;
constexpr double kPosture = 3;
/// The shares of the duration that are added for a tool's path that is longer by the robot's reach, for a radian of
/// needless tilt, and for leaving the arm's configuration.
constexpr double kToolTravel = 0.3;
constexpr double kTilt = 0.5;
constexpr double kOtherConfiguration = 0.25;
/// A straight motion is looked at after this many radians or their like, up to so many times.
constexpr double kLookEvery = 0.5;
constexpr int kMaxLooks = 8;

int looks_between(const Config& from, const Config& to) {
  return 2 + static_cast<int>(std::min((to - from).cwiseAbs().maxCoeff() / kLookEvery, kMaxLooks - 2.0));
}

/// Whether an arm with no spare joint passes a singularity between two nearby places, and so flips its elbow, wrist or
/// shoulder: the volume that its Jacobian spans then changes sign.
bool flips(const Jacobian& before, const Jacobian& after) {
  Eigen::Matrix<double, 6, 6> overlap = Eigen::Matrix<double, 6, 6>::Identity();
  std::array<Eigen::Index, 6> moving{};
  int count = 0;
  for (Eigen::Index j = 0; j < before.cols(); ++j) {
    if (before.col(j).isZero(0)) continue;
    if (count == 6) return false;
    moving[count++] = j;
  }
  for (int i = 0; i < count * count; ++i)
    overlap(i / count, i % count) = before.col(moving[i / count]).dot(after.col(moving[i % count]));
  return overlap.determinant() < -1e-12;
}
}  // namespace

double Load::tilt(const Config& q) const { return angle_between(chain.pose(q.data()).rotate(up), {0, 0, 1}); }

double Load::needless_tilt(const Path& path) const {
  double most = 0;
  for (std::size_t i = 1; i < path.size(); ++i) {
    const int looks = looks_between(path[i - 1], path[i]);
    for (int k = 1; k <= looks; ++k) most = std::max(most, tilt(path[i - 1] + (path[i] - path[i - 1]) * k / looks));
  }
  return std::max(most - tilt(path.back()), 0.0);
}

MoveCost::MoveCost(const MoveProblem& problem, const JointValues& posture)
    : problem_(problem), preferred_(problem.start), has_posture_(Config::Zero(problem.start.size())) {
  const JointGroup& group = problem.group();
  for (Eigen::Index j = 0; j < group.size(); ++j) {
    const auto value = posture.find(group.joint_names()[j]);
    if (value == posture.end()) continue;
    preferred_[j] = std::clamp(value->second, problem.limits.lower[j], problem.limits.upper[j]);
    has_posture_[j] = 1;
  }
  for (const AttachedBody& body : problem.cell.world().attached()) {
    if (std::ranges::count(loads_, body.link, &Load::name) > 0) continue;
    const ToolChain chain(group, body.link, Pose::Identity());
    loads_.push_back({body.link, chain, chain.pose(problem.start.data()).unrotate({0, 0, 1})});
  }
}

double MoveCost::of_joints(const Config& q) const {
  const Config& speed = problem_.limits.velocity;
  return problem_.least_time(problem_.start, q) + kJointTravel * (q - problem_.start).cwiseQuotient(speed).norm() +
         kPosture * (q - preferred_).cwiseQuotient(speed).cwiseProduct(has_posture_).norm();
}

Config MoveCost::ease(const Config& q) const {
  const Eigen::ArrayXd times = (q - problem_.start).cwiseQuotient(problem_.limits.velocity).array().square();
  // The joint that sets the duration counts most.
  const Eigen::ArrayXd weights = 2 * kJointTravel + times / std::max(times.maxCoeff(), 1e-12);
  return problem_.limits.velocity.array() / (weights + 10 * kPosture * has_posture_.array()).sqrt();
}

double MoveCost::of_way(const Config& q, const ToolChain& tool) const {
  const Config& start = problem_.start;
  const int looks = looks_between(start, q);
  Jacobian before;
  Jacobian after;
  const Vec3 first = tool.pose(start.data(), after).p;
  Vec3 last = first;
  double travel = 0;
  bool flipped = false;
  Config at = start;
  for (int k = 1; k <= looks; ++k) {
    before.swap(after);
    at = start + (q - start) * k / looks;
    const Vec3 next = tool.pose(at.data(), after).p;
    travel += norm(next - std::exchange(last, next));
    flipped = flipped || flips(before, after);
  }
  const double reach = std::max(std::ranges::max(leverage_of(*problem_.world)), 0.1);
  double share = kToolTravel * std::max(travel - norm(last - first), 0.0) / reach + (flipped ? kOtherConfiguration : 0);
  for (const Load& load : loads_) share += kTilt * load.needless_tilt({start, q});
  return share * problem_.least_time(start, q);
}
}  // namespace clearway::detail
