#include "planning/src/search/goal_sampler.hpp"

#include <algorithm>
#include <numbers>

namespace clearway::detail {
namespace {
constexpr double kTurn = 2 * std::numbers::pi;
/// Rounds of IK after which a pose with no solution at all is given up.
constexpr int kRoundsToReach = 500;
constexpr std::size_t kMaxEnds = 512;
constexpr std::size_t kMaxInRound = 16;
}  // namespace

GoalSampler::GoalSampler(MotionValidator& validator, const std::vector<std::size_t>& goals)
    : validator_(validator), problem_(validator.problem), count_(goals.size()) {
  for (Eigen::Index j = 0; j < problem_.start.size(); ++j) can_wind_ = can_wind_ || wraps(problem_.group(), j);
  for (const std::size_t i : goals) {
    const ResolvedGoal& goal = problem_.goals[i];
    if (goal.joints) {
      add_joint_goal(*goal.joints, i);
      continue;
    }
    const ResolvedPose& first = goal.poses.front();
    poses_.push_back({i, &goal.poses,
                      IkStream(problem_.group(), first.pose, problem_.start, validator.random.next(), first.tool.X_LT),
                      0, std::nullopt});
  }
}

GoalSampler::GoalSampler(MotionValidator& validator, const End& end)
    : validator_(validator), problem_(validator.problem), count_(1), ends_{end} {
  validator.admit(end.q);
}

void GoalSampler::add_joint_goal(Config q, std::size_t goal) {
  for (Eigen::Index j = 0; j < q.size(); ++j) {
    if (wraps(problem_.group(), j)) q[j] += kTurn * std::round((problem_.start[j] - q[j]) / kTurn);
  }
  if (auto failure = problem_.out_of_limits(q)) {
    unfit_.emplace(goal, std::move(*failure));
    return;
  }
  q = q.cwiseMax(problem_.limits.lower).cwiseMin(problem_.limits.upper);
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
  const RestingRules& rules = problem_.arriving;
  if (!validator_.is_free(q) && ((rules.parts.empty() && rules.grasps.empty()) ||
                                 !resting_contacts(validator_.query(), q, rules).refused.empty()))
    return false;
  if (auto breach = problem_.broken_constraint(q)) {
    unfit_.emplace(goal, std::move(*breach));
    return true;
  }
  ends_.push_back({q, goal, cost_of(q)});
  validator_.admit(q);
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
      IkStream stream(problem_.group(), goal.pose, q, validator_.random.next(), goal.tool.X_LT, locked);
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
    ++source.collisions;
    if (!source.blocked || cost_of(q) < cost_of(*source.blocked)) source.blocked = q;
  }
  solutions_.clear();
}

/// The long way round may be open where the short way is not.
void GoalSampler::add_other_winding() {
  End end = ends_[validator_.random.below(static_cast<int>(ends_.size()))];
  for (Eigen::Index j = 0; j < end.q.size(); ++j) {
    if (wraps(problem_.group(), j) && validator_.random.below(2) == 0)
      end.q[j] += end.q[j] > problem_.start[j] ? -kTurn : kTurn;
  }
  if (!is_known(end.q)) add_if_free(end.q, end.goal);
}

void GoalSampler::find_more() {
  if (ends_.size() >= kMaxEnds + count_) return;
  for (PoseSource& source : poses_) add_solutions(source);
  if (can_wind_ && !ends_.empty()) add_other_winding();
}

std::optional<Failure> GoalSampler::find_first(int rounds, int max_rounds) {
  for (int round = 0; !poses_.empty() && (round < rounds || ends_.empty()); ++round) {
    const bool reached =
        std::ranges::any_of(poses_, [](const PoseSource& source) { return source.blocked.has_value(); });
    if (round >= std::max(rounds, reached && unfit_.empty() ? max_rounds : std::min(max_rounds, kRoundsToReach))) break;
    if (round > 0 && validator_.deadline.expired()) {
      if (!ends_.empty() || ((reached || !unfit_.empty()) && !validator_.deadline.cancelled())) break;
      return out_of_time(validator_.deadline);
    }
    for (PoseSource& source : poses_) add_solutions(source);
  }
  if (ends_.empty()) return explain();
  std::ranges::stable_sort(ends_, {}, &End::cost);
  return std::nullopt;
}

Failure GoalSampler::collision_at(const Config& q) {
  const Query query = validator_.query();
  std::vector<Contact> refused = resting_contacts(query, q, problem_.arriving).refused;
  if (refused.empty()) refused = contacts(query, q.data(), kRestingPlay);
  Failure failure = refused.empty() ? Failure{FailureKind::kOutOfReach, {problem_.group().joint_names().back()}}
                                    : contact_failure(query, q, refused);
  failure.configuration = values_of(problem_.group(), q);
  return failure;
}

Failure GoalSampler::explain(const PoseSource& source) {
  if (source.blocked) {
    Failure failure = collision_at(*source.blocked);
    failure.amounts["solutions"] = static_cast<double>(source.collisions);
    return failure;
  }
  Failure failure{FailureKind::kOutOfReach,
                  {source.poses->at(std::min(source.reached, source.poses->size() - 1)).tool.name}};
  if (source.reached > 0) return failure;
  const IkStream::Miss miss = source.stream.nearest_miss();
  failure.amounts = {{"distance", miss.position}, {"angle", miss.orientation}};
  return failure;
}

Failure GoalSampler::explain() {
  constexpr std::size_t kShown = 5;  // Of each kind of cause.
  std::map<std::size_t, Failure> causes;
  for (auto unfit = unfit_.begin(); unfit != unfit_.end() && causes.size() < kShown; ++unfit) causes.insert(*unfit);
  for (std::size_t i = 0; i < std::min(blocked_.size(), kShown); ++i)
    causes[blocked_[i].first] = collision_at(blocked_[i].second);
  std::array<std::size_t, 2> shown{};
  for (const PoseSource& source : poses_) {
    if (!unfit_.contains(source.goal) && shown[source.blocked ? 1 : 0]++ < kShown)
      causes[source.goal] = explain(source);
  }
  if (count_ == 1) return placed(FailurePlace::kGoal, causes.begin()->second);
  Failure failure{FailureKind::kNoGoal, {}, {{"goals", static_cast<double>(count_)}}};
  for (auto& [goal, cause] : causes) {
    cause.amounts["goal"] = static_cast<double>(goal);
    if (failure.configuration.empty()) failure.configuration = cause.configuration;
    failure.causes.push_back(placed(FailurePlace::kGoal, cause));
  }
  return failure;
}
}  // namespace clearway::detail
