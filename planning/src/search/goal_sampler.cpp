#include "planning/src/search/goal_sampler.hpp"

#include <algorithm>
#include <numbers>

#include "clearway/core/internal/text.hpp"

namespace clearway::detail {
namespace {
constexpr double kTurn = 2 * std::numbers::pi;
/// Rounds of IK after which a pose with no solution at all is given up.
constexpr int kRoundsToReach = 500;
constexpr std::size_t kMaxEnds = 512;
constexpr std::size_t kMaxInRound = 16;
}  // namespace

GoalSampler::GoalSampler(Problem& problem, const std::vector<ResolvedGoal>& targets, const RestRules* rules)
    : problem_(problem), count_(targets.size()), rules_(rules) {
  for (Eigen::Index j = 0; j < problem.start.size(); ++j) can_wind_ = can_wind_ || wraps(problem.group, j);
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const ResolvedGoal& target = targets[i];
    if (target.joints) {
      add_joint_goal(*target.joints, i);
      continue;
    }
    const ResolvedPose& first = target.poses.front();
    poses_.push_back({i, &target.poses,
                      IkStream(problem.group, first.pose, problem.start, problem.random.next(), first.tool.X_LT), 0,
                      std::nullopt});
  }
}

GoalSampler::GoalSampler(Problem& problem, const Config& end) : problem_(problem), count_(1), ends_{{end, 0, 0}} {
  problem.take_in(end);
}

void GoalSampler::add_joint_goal(Config q, std::size_t goal) {
  const JointLimits& limits = problem_.limits;
  for (Eigen::Index j = 0; j < q.size(); ++j) {
    if (wraps(problem_.group, j)) q[j] += kTurn * std::round((problem_.start[j] - q[j]) / kTurn);
    if (const auto excess =
            describe_excess(problem_.group.joint_names()[j], q[j], limits.lower[j], limits.upper[j], 1e-9)) {
      unfit_.emplace(goal, Failure{Status::kGoalOutOfLimits, "has " + *excess});
      return;
    }
  }
  q = q.cwiseMax(limits.lower).cwiseMin(limits.upper);
  if (!add_if_free(q, goal)) blocked_.emplace_back(goal, q);
}

double GoalSampler::cost_of(const Config& q) const {
  // The slowest joint sets the time. The length breaks ties, and stands for the risk of meeting an obstacle.
  return problem_.least_time(problem_.start, q) +
         0.1 * (q - problem_.start).cwiseQuotient(problem_.limits.velocity).norm();
}

/// Returns false if it collides. One that is free but unfit is only noted.
bool GoalSampler::add_if_free(const Config& q, std::size_t goal) {
  if (q.cwiseAbs().maxCoeff() > Spline::kFarthest) return false;
  if (!problem_.probe.is_free(q.data()) && !(rules_ != nullptr && may_rest(problem_, q, *rules_))) return false;
  if (auto breach = problem_.conditions.breach(q, Status::kGoalBreaksConstraint)) {
    unfit_.emplace(goal, std::move(*breach));
    return true;
  }
  ends_.push_back({q, goal, cost_of(q)});
  problem_.take_in(q);
  return true;
}

bool GoalSampler::is_known(const Config& q) const {
  return std::ranges::any_of(ends_, [&q](const End& end) { return (end.q - q).squaredNorm() < 1e-4; });
}

/// Takes each solution on to the next pose, with the joints that the poses before it depend on locked.
void GoalSampler::reach_other_poses(PoseSource& source) {
  std::vector<int> locked = source.stream.joints();
  for (std::size_t i = 1; i < source.poses->size() && !solutions_.empty(); ++i) {
    const ResolvedPose& goal = (*source.poses)[i];
    std::vector<Config> further;
    std::vector<int> joints;
    for (const Config& q : solutions_) {
      if (further.size() >= kMaxInRound) break;
      IkStream stream(problem_.group, goal.pose, q, problem_.random.next(), goal.tool.X_LT, locked);
      stream.next(further);
      joints = stream.joints();
    }
    locked.insert(locked.end(), joints.begin(), joints.end());
    solutions_ = std::move(further);
    if (!solutions_.empty()) source.reached = std::max(source.reached, i + 1);
  }
}

void GoalSampler::add_solutions(PoseSource& source) {
  source.stream.next(solutions_);
  if (!solutions_.empty()) source.reached = std::max<std::size_t>(source.reached, 1);
  if (source.poses->size() > 1) reach_other_poses(source);
  for (const Config& q : solutions_) {
    if (is_known(q) || add_if_free(q, source.goal)) continue;
    if (!source.blocked || cost_of(q) < cost_of(*source.blocked)) source.blocked = q;
  }
  solutions_.clear();
}

/// The long way round may be open where the short way is not.
void GoalSampler::add_other_winding() {
  End end = ends_[problem_.random.below(static_cast<int>(ends_.size()))];
  for (Eigen::Index j = 0; j < end.q.size(); ++j) {
    if (wraps(problem_.group, j) && problem_.random.below(2) == 0)
      end.q[j] += end.q[j] > problem_.start[j] ? -kTurn : kTurn;
  }
  if (!is_known(end.q)) add_if_free(end.q, end.goal);
}

void GoalSampler::find_more() {
  if (ends_.size() >= kMaxEnds + count_) return;
  for (PoseSource& source : poses_) add_solutions(source);
  if (can_wind_ && !ends_.empty()) add_other_winding();
}

std::optional<Failure> GoalSampler::find_first(int rounds, const Budget& budget, int most_rounds) {
  for (int round = 0; !poses_.empty() && (round < rounds || ends_.empty()); ++round) {
    const bool reached =
        std::ranges::any_of(poses_, [](const PoseSource& source) { return source.blocked.has_value(); });
    if (round >= std::max(rounds, reached && unfit_.empty() ? most_rounds : std::min(most_rounds, kRoundsToReach)))
      break;
    if (round > 0 && budget.spent()) {
      if (!ends_.empty() || ((reached || !unfit_.empty()) && !budget.cancelled())) break;
      return Failure{Status::kTimeout, "the time ran out before any configuration that reaches the goal was found"};
    }
    for (PoseSource& source : poses_) add_solutions(source);
  }
  if (ends_.empty()) return explain();
  std::ranges::stable_sort(ends_, {}, &End::cost);
  return std::nullopt;
}

std::string GoalSampler::explain(const PoseSource& source) const {
  const std::string& title = source.poses->front().tool.title;
  if (source.blocked) {
    return "collides in every configuration found for " + title + "; the one nearest the start " +
           problem_.describe_contacts(*source.blocked);
  }
  if (source.reached > 0) {
    return "is out of reach of " + source.poses->at(std::min(source.reached, source.poses->size() - 1)).tool.title +
           " in every configuration found for the poses before it";
  }
  const IkStream::Miss miss = source.stream.nearest_miss();
  return "is out of reach of " + title + " within the joint limits; the nearest try was " + millimetres(miss.position) +
         " and " + number(miss.orientation, 3) + " rad away";
}

Failure GoalSampler::explain() const {
  constexpr std::size_t kShown = 5;
  std::map<std::size_t, std::string> reasons;
  for (const auto& [goal, failure] : unfit_) reasons[goal] = failure.message;
  Status status = unfit_.empty() ? Status::kGoalUnreachable : unfit_.begin()->second.status;
  std::map<std::size_t, Config> colliding(blocked_.begin(), blocked_.end());
  for (const auto& [goal, q] : blocked_) {
    status = Status::kGoalInCollision;
    if (goal < kShown) reasons[goal] = problem_.describe_contacts(q);
  }
  for (const PoseSource& source : poses_) {
    if (unfit_.contains(source.goal)) continue;
    if (source.blocked) {
      status = Status::kGoalInCollision;
      colliding[source.goal] = *source.blocked;
    }
    if (source.goal < kShown) reasons[source.goal] = explain(source);
  }
  const JointValues at = colliding.empty() ? JointValues() : values_of(problem_.group, colliding.begin()->second);
  if (count_ == 1) return {status, "the goal " + reasons[0], at};
  std::string message = "none of the " + std::to_string(count_) + " goals will do";
  for (std::size_t goal = 0; goal < std::min(count_, kShown); ++goal)
    message += ". Goal " + std::to_string(goal) + " " + reasons[goal];
  return {status, message, at};
}
}  // namespace clearway::detail
