#include "planning/src/search/goal_sampler.hpp"

#include <algorithm>
#include <numbers>

namespace clearway::detail {
namespace {
constexpr double kTurn = 2 * std::numbers::pi;
/// A pose is given up after so many rounds of IK with no new solution. One that has this many has them without end.
constexpr int kIdleRounds = 500;
constexpr std::size_t kEndlessSolutions = 64;
constexpr std::size_t kMaxEnds = 512;
constexpr std::size_t kMaxInRound = 16;
/// What an end at which the arm is nearer to an obstacle than the clearance costs, over one at which it is not.
constexpr double kCostIfNear = 1.3;
/// The best end is moved through its null space by so many steps, the first of so many radians. More cost time, and
/// gain little.
constexpr int kSlides = 6;
constexpr double kFirstSlide = 0.7;

bool is_same(const Config& a, const Config& b) { return (a - b).squaredNorm() < 1e-4; }
}  // namespace

GoalSampler::GoalSampler(MotionValidator& validator, const std::vector<ResolvedGoal>& goals,
                         const std::vector<std::size_t>& chosen, const JointValues& posture, std::uint64_t seed)
    : validator_(validator),
      problem_(validator.problem),
      goals_(goals),
      cost_(problem_, posture),
      count_(chosen.size()) {
  const JointGroup& group = problem_.group();
  for (Eigen::Index j = 0; j < group.size(); ++j) can_wind_ = can_wind_ || wraps(group, j);
  std::vector<const ToolFrame*> tools;
  for (const std::size_t i : chosen) {
    const ResolvedGoal& goal = goals_[i];
    if (goal.joints) {
      add_joint_goal(*goal.joints, i);
      continue;
    }
    const ResolvedPose& first = goal.poses.front();
    PoseSource source{i, &goal.poses, first.tool.chain(group),
                      IkStream(group, first.pose, cost_.preferred(), seed, first.tool.X_LT)};
    for (Eigen::Index j = 0; j < group.size(); ++j) source.spare.push_back(j);
    for (const ResolvedPose& pose : goal.poses) {
      tools.push_back(&pose.tool);
      for (const Eigen::Index j : (&pose == &first ? source.tool : pose.tool.chain(group)).joints())
        std::erase(source.spare, j);
    }
    poses_.push_back(std::move(source));
  }
  if (!tools.empty()) arm_table_ = validator.arm_table(tools);
}

GoalSampler::GoalSampler(MotionValidator& validator, const End& end)
    : validator_(validator),
      problem_(validator.problem),
      goals_(problem_.goals),
      cost_(problem_, {}),
      count_(1),
      ends_{end} {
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

bool GoalSampler::is_free(const Config& q) {
  const RestingRules& rules = problem_.arriving;
  return q.cwiseAbs().maxCoeff() <= Spline::kFarthest &&
         (validator_.is_free(q) ||
          (rules.has_parts() && resting_contacts(validator_.query(), q, rules).refused.empty()));
}

bool GoalSampler::is_clear(const Config& q) {
  return validator_.clearance == 0 || sampled_check({validator_.query(), arm_table_}, q.data(), q.data(), {});
}

double GoalSampler::cost_of(const Config& q, const ToolChain* tool) {
  if (tool == nullptr) return cost_.of_joints(q);
  return (cost_.of_joints(q) + cost_.of_way(q, *tool)) * (is_clear(q) ? 1 : kCostIfNear);
}

/// Returns false if it collides. One that is free but unfit is only noted.
bool GoalSampler::add_if_free(const Config& q, std::size_t goal, const ToolChain* tool) {
  if (!is_free(q)) return false;
  if (auto breach = problem_.broken_constraint(q)) {
    unfit_.emplace(goal, std::move(*breach));
    return true;
  }
  ends_.push_back({q, goal, cost_of(q, tool)});
  validator_.admit(q);
  return true;
}

/// Spends the freedom that a pose leaves on a cheaper end.
void GoalSampler::improve(End& end) {
  const auto source = std::ranges::find(poses_, end.goal, &PoseSource::goal);
  if (source == poses_.end()) return;
  Config best = end.q;
  const auto take = [&](const Config& q) {
    const bool better = cost_.of_joints(q) < cost_.of_joints(best) && is_clear(q) && is_free(q) &&
                        !problem_.broken_constraint(q) && !goal_missed(problem_.group(), goals_[end.goal], q);
    if (better) best = q;
    return better;
  };
  for (const Eigen::Index j : source->spare) {
    double share = 1;
    for (int i = 0; i < kSlides && best[j] != cost_.preferred()[j]; ++i, share = 0.5 * std::min(1.0, 2 * share)) {
      Config q = best;
      q[j] = std::lerp(q[j], cost_.preferred()[j], share);
      if (!take(q)) share /= 2;
    }
  }
  double longest = kFirstSlide;
  for (int i = 0; i < kSlides && source->poses->size() == 1; ++i) {
    Config q = best;
    const double tried = source->stream.slide(q, cost_.preferred(), cost_.ease(q), longest);
    if (tried == 0) break;
    if (!take(q)) longest = tried / 2;
  }
  if (best == end.q) return;
  validator_.admit(best);
  if (const double cost = cost_of(best, &source->tool); cost < end.cost) end = {best, end.goal, cost};
}

bool GoalSampler::is_known(const Config& q) const {
  return std::ranges::any_of(ends_, [&q](const End& end) { return is_same(end.q, q); });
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

void GoalSampler::note_blocked(PoseSource& source, const Config& q) {
  Path& blocked = source.blocked;
  ++source.collisions;
  if (blocked.size() == kEndlessSolutions) {
    blocked.pop_back();
  } else if (std::ranges::any_of(blocked, [&q](const Config& other) { return is_same(q, other); })) {
    return;
  }
  source.idle_rounds = 0;
  blocked.push_back(q);
  if (cost_.of_joints(q) < cost_.of_joints(blocked.front())) blocked.front().swap(blocked.back());
}

void GoalSampler::add_solutions(PoseSource& source) {
  if (source.is_hopeless) return;
  ++source.idle_rounds;
  source.stream.next(solutions_);
  if (!solutions_.empty()) source.reached = std::max<std::size_t>(source.reached, 1);
  if (source.poses->size() > 1) reach_other_poses(source);
  const ResolvedGoal& goal = goals_[source.goal];
  for (Config& q : solutions_) {
    if (is_known(q) || (goal.poses.size() > 1 && goal_missed(problem_.group(), goal, q)) ||
        add_if_free(q, source.goal, &source.tool))
      continue;
    note_blocked(source, q);
    if (source.spare.empty()) continue;
    // Something that the goal does not move may be in the way, such as another arm.
    const double share = validator_.random.uniform();
    for (const Eigen::Index j : source.spare)
      q[j] += share * (validator_.random.uniform(validator_.low[j], validator_.high[j]) - q[j]);
    source.idle_rounds = 0;
    if (!goal_missed(problem_.group(), goal, q)) add_if_free(q, source.goal, &source.tool);
  }
  solutions_.clear();
}

/// Asks only the geometry that is fixed to the goal's link.
bool GoalSampler::is_plainly_blocked(const ResolvedPose& goal) {
  constexpr int kTurns = 720;
  if (!goal.tool.base.empty()) return false;
  const Query query = validator_.query();
  const std::optional<Eigen::Vector3d>& axis = goal.pose.free_axis;
  PoseTolerance tolerance{goal.pose.position_tolerance,
                          goal.pose.orientation_tolerance + (axis ? kTurn / kTurns / 2 : 0),
                          goal.tool.X_LT.translation()};
  if (problem_.arriving.has_parts())
    tolerance.shift += query.table.widest(PairKind::kObstacle) + kMaxRestingDepth + kRestingPlay;
  const std::size_t link = problem_.group().robot().link_index(goal.tool.link);
  for (int i = 0; i < (axis ? kTurns : 1); ++i) {
    const Pose X_WT = goal.pose.X_WL * Eigen::AngleAxisd(i * kTurn / kTurns, axis.value_or(Eigen::Vector3d::UnitZ()));
    if (validator_.deadline.expired() || !is_pose_blocked(query, link, X_WT * goal.tool.X_LT.inverse(), tolerance))
      return false;
  }
  return true;
}

/// The long way round may be open where the short way is not.
void GoalSampler::add_other_winding() {
  End end = ends_[validator_.random.below(static_cast<int>(ends_.size()))];
  for (Eigen::Index j = 0; j < end.q.size(); ++j) {
    if (wraps(problem_.group(), j) && validator_.random.below(2) == 0)
      end.q[j] += end.q[j] > problem_.start[j] ? -kTurn : kTurn;
  }
  const auto source = std::ranges::find(poses_, end.goal, &PoseSource::goal);
  if (!is_known(end.q) && !goal_missed(problem_.group(), goals_[end.goal], end.q))
    add_if_free(end.q, end.goal, source == poses_.end() ? nullptr : &source->tool);
}

void GoalSampler::find_more() {
  if (ends_.size() >= kMaxEnds + count_) return;
  for (PoseSource& source : poses_) add_solutions(source);
  if (can_wind_ && !ends_.empty()) add_other_winding();
}

bool GoalSampler::is_hopeful() const {
  return unfit_.empty() && std::ranges::any_of(poses_, [](const PoseSource& source) {
           return !source.is_hopeless && !source.blocked.empty() && source.idle_rounds < kIdleRounds;
         });
}

std::optional<Failure> GoalSampler::find_first(int rounds, int max_rounds) {
  constexpr int kExplainAt = 64;  // That takes time, which there is none of once the deadline has passed.
  const auto is_open = [](const PoseSource& source) { return !source.is_hopeless; };
  std::optional<Failure> so_far;
  for (int round = 0; std::ranges::any_of(poses_, is_open) && (round < rounds || ends_.empty()); ++round) {
    if (round >= std::max(rounds, is_hopeful() ? max_rounds : std::min(max_rounds, kIdleRounds))) break;
    if (round > 0 && validator_.deadline.expired()) {
      if (!ends_.empty()) break;
      return so_far && !validator_.deadline.cancelled() ? so_far : out_of_time(validator_.deadline);
    }
    if (ends_.empty() && round >= kExplainAt && !so_far && (is_hopeful() || !unfit_.empty())) so_far = explain();
    for (PoseSource& source : poses_) {
      const bool had_none = source.blocked.empty();
      add_solutions(source);
      if (!ends_.empty() || !had_none || source.blocked.empty()) continue;
      source.is_hopeless =
          std::ranges::any_of(*source.poses, [this](const ResolvedPose& pose) { return is_plainly_blocked(pose); });
    }
  }
  if (ends_.empty()) return explain();
  std::ranges::stable_sort(ends_, {}, &End::cost);
  improve(ends_.front());
  return std::nullopt;
}

Status GoalSampler::find_any(int max_rounds) {
  // A pose that has solutions is given longer, as a spare joint may yet find a free one.
  constexpr int kPatienceIfBlocked = 4;
  PoseSource& source = poses_.front();
  for (int round = 0;
       ends_.empty() && !source.is_hopeless && round < max_rounds * (source.reached > 0 ? kPatienceIfBlocked : 1);
       ++round) {
    const bool had_none = source.blocked.empty();
    add_solutions(source);
    if (ends_.empty() && had_none && !source.blocked.empty())
      source.is_hopeless = is_plainly_blocked(source.poses->front());
  }
  std::ranges::stable_sort(ends_, {}, &End::cost);
  if (!ends_.empty()) return Status::kSuccess;
  if (!unfit_.empty()) return status_of(placed(FailurePlace::kGoal, unfit_.begin()->second));
  return source.blocked.empty() ? Status::kGoalUnreachable : Status::kGoalInCollision;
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
  if (!source.blocked.empty()) {
    Failure failure = collision_at(source.blocked.front());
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
    if (!unfit_.contains(source.goal) && shown[source.blocked.empty() ? 0 : 1]++ < kShown)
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
