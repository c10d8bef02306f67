#include "planning/src/goal_set.hpp"

#include <algorithm>
#include <map>
#include <numbers>

#include "clearway/core/error.hpp"
#include "clearway/kinematics/forward.hpp"
#include "core/src/text.hpp"
#include "trajectory/src/spline.hpp"

namespace clearway::detail {
namespace {
constexpr double kTurn = 2 * std::numbers::pi;
/// Rounds of IK after which a pose with no solution, or with only colliding ones, is given up.
constexpr int kRoundsToReach = 500;
constexpr int kRoundsToClear = 20'000;
constexpr std::size_t kMostEnds = 512;
}  // namespace

Config joint_target(const JointGroup& group, const Goal& goal, const Config& start) {
  if (const auto* named = std::get_if<NamedGoal>(&goal)) return group.config(group.state(named->state), start);
  const Config& q = std::get<JointGoal>(goal).q;
  require_checkable(q, group, "the goal");
  return q;
}

std::optional<std::string> miss_of(const JointGroup& group, const Goal& goal, const Config& start, const Config& q) {
  if (const auto* pose = std::get_if<PoseGoal>(&goal)) {
    const Pose X_WL = link_pose(group, pose->link, q);
    const double distance = (X_WL.translation() - pose->X_WL.translation()).norm();
    const double angle = Eigen::AngleAxisd(Eigen::Matrix3d(pose->X_WL.linear().transpose() * X_WL.linear())).angle();
    if (distance <= pose->position_tolerance + 1e-12 && angle <= pose->orientation_tolerance + 1e-12)
      return std::nullopt;
    return "link " + quote(pose->link) + " " + millimetres(distance) + " and " + number(angle, 3) + " rad";
  }
  const Config target = joint_target(group, goal, start);
  for (Eigen::Index j = 0; j < q.size(); ++j) {
    double gap = q[j] - target[j];
    if (wraps(group, j)) gap = std::remainder(gap, kTurn);
    if (std::abs(gap) > kSamePosition) return "joint " + quote(group.joint_names()[j]) + " " + number(std::abs(gap), 3);
  }
  return std::nullopt;
}

GoalSet::GoalSet(Problem& problem, const std::vector<Goal>& goals) : problem_(problem), count_(goals.size()) {
  if (goals.empty()) throw InputError("the list of goals is empty; give at least one");
  for (Eigen::Index j = 0; j < problem.start.size(); ++j) can_wind_ = can_wind_ || wraps(problem.group, j);
  for (std::size_t i = 0; i < goals.size(); ++i) {
    if (const auto* pose = std::get_if<PoseGoal>(&goals[i])) {
      poses_.push_back({i, pose, IkStream(problem.group, *pose, problem.start, problem.random.next()), std::nullopt});
    } else {
      add_joint_goal(joint_target(problem.group, goals[i], problem.start), i);
    }
  }
}

void GoalSet::add_joint_goal(Config q, std::size_t goal) {
  const JointLimits& limits = problem_.limits;
  for (Eigen::Index j = 0; j < q.size(); ++j) {
    if (wraps(problem_.group, j)) q[j] += kTurn * std::round((problem_.start[j] - q[j]) / kTurn);
    if (const auto excess =
            describe_excess(problem_.group.joint_names()[j], q[j], limits.lower[j], limits.upper[j], 1e-9)) {
      outside_.emplace_back(goal, "has " + *excess);
      return;
    }
  }
  q = q.cwiseMax(limits.lower).cwiseMin(limits.upper);
  if (!add_if_free(q, goal)) blocked_.emplace_back(goal, q);
}

double GoalSet::cost_of(const Config& q) const {
  // The slowest joint sets the time. The length breaks ties, and stands for the risk of meeting an obstacle.
  return problem_.least_time(problem_.start, q) +
         0.1 * (q - problem_.start).cwiseQuotient(problem_.limits.velocity).norm();
}

bool GoalSet::add_if_free(const Config& q, std::size_t goal) {
  if (q.cwiseAbs().maxCoeff() > Spline::kFarthest || !problem_.probe.is_free(q.data())) return false;
  ends_.push_back({q, goal, cost_of(q)});
  problem_.take_in(q);
  return true;
}

bool GoalSet::is_known(const Config& q) const {
  return std::ranges::any_of(ends_, [&q](const End& end) { return (end.q - q).squaredNorm() < 1e-4; });
}

void GoalSet::add_solutions(PoseSource& source) {
  for (const Config& q : solutions_) {
    if (is_known(q) || add_if_free(q, source.goal)) continue;
    if (!source.blocked || cost_of(q) < cost_of(*source.blocked)) source.blocked = q;
  }
  solutions_.clear();
}

/// The long way round may be open where the short way is not.
void GoalSet::add_other_winding() {
  End end = ends_[problem_.random.below(static_cast<int>(ends_.size()))];
  for (Eigen::Index j = 0; j < end.q.size(); ++j) {
    if (wraps(problem_.group, j) && problem_.random.below(2) == 0)
      end.q[j] += end.q[j] > problem_.start[j] ? -kTurn : kTurn;
  }
  if (!is_known(end.q)) add_if_free(end.q, end.goal);
}

void GoalSet::find_more() {
  if (ends_.size() >= kMostEnds + count_) return;
  for (PoseSource& source : poses_) {
    source.stream.next(solutions_);
    add_solutions(source);
  }
  if (can_wind_ && !ends_.empty()) add_other_winding();
}

std::optional<Failure> GoalSet::find_first(int rounds, const Budget& budget) {
  for (int round = 0; !poses_.empty() && (round < rounds || ends_.empty()); ++round) {
    const bool reached =
        std::ranges::any_of(poses_, [](const PoseSource& source) { return source.blocked.has_value(); });
    if (round >= std::max(rounds, reached ? kRoundsToClear : kRoundsToReach)) break;
    if (round > 0 && budget.spent()) {
      if (!ends_.empty() || (reached && !budget.cancelled())) break;
      return Failure{Status::kTimeout, "the time ran out before any configuration that reaches the goal was found"};
    }
    for (PoseSource& source : poses_) {
      source.stream.next(solutions_);
      add_solutions(source);
    }
  }
  if (ends_.empty()) return explain();
  std::ranges::stable_sort(ends_, {}, &End::cost);
  return std::nullopt;
}

Failure GoalSet::explain() const {
  constexpr std::size_t kShown = 5;
  std::map<std::size_t, std::string> reasons(outside_.begin(), outside_.end());
  Status status = outside_.empty() ? Status::kGoalUnreachable : Status::kGoalOutOfLimits;
  for (const auto& [goal, q] : blocked_) {
    status = Status::kGoalInCollision;
    if (goal < kShown) reasons[goal] = problem_.describe_contacts(q);
  }
  for (const PoseSource& source : poses_) {
    if (source.blocked) status = Status::kGoalInCollision;
    if (source.goal >= kShown) continue;
    const IkStream::Miss miss = source.stream.nearest_miss();
    reasons[source.goal] = source.blocked
                               ? "collides in every configuration found for link " + quote(source.pose->link) +
                                     "; the one nearest the start " + problem_.describe_contacts(*source.blocked)
                               : "is out of reach of link " + quote(source.pose->link) +
                                     " within the joint limits; the nearest try was " + millimetres(miss.position) +
                                     " and " + number(miss.orientation, 3) + " rad away";
  }
  if (count_ == 1) return {status, "the goal " + reasons[0]};
  std::string message = "none of the " + std::to_string(count_) + " goals will do";
  for (std::size_t goal = 0; goal < std::min(count_, kShown); ++goal)
    message += ". Goal " + std::to_string(goal) + " " + reasons[goal];
  return {status, message};
}
}  // namespace clearway::detail
