// A depth-first search over the steps. On the way down each move picks where it ends, which is cheap. Only once every
// step has an end are paths searched for, on the way back up. Each round allows more candidates and more work.
#include "planning/src/tasks/task_search.hpp"

#include <algorithm>
#include <map>

#include "clearway/planning/internal/given_state.hpp"
#include "clearway/trajectory/internal/splice.hpp"
#include "planning/src/proof/events.hpp"
#include "planning/src/proof/path_proof.hpp"
#include "planning/src/search/path_search.hpp"

namespace clearway::detail {
namespace {
/// If no choice of ends has suited every step after so many rounds, none is likely to.
constexpr int kRoundsToChoose = 5;
constexpr int kWidestRound = 12;
/// A path search gets so many tries in the first round. More finds a harder path before another end is tried.
constexpr std::int64_t kFirstTries = 3000;

enum class Branch : std::uint8_t {
  kSolved,
  kFailed,
  kFailedFromAnywhere,  ///< Another end for the move before would not help, unless that changed the world.
};

/// The best of each goal first, then the second best of each, and so on.
std::vector<GoalSampler::End> candidates(const GoalSampler& sampler, int per_goal) {
  std::map<std::size_t, int> seen;
  std::multimap<int, const GoalSampler::End*> by_rank;
  for (const GoalSampler::End& end : sampler.ends()) {
    if (const int rank = seen[end.goal]++; rank < per_goal) by_rank.emplace(rank, &end);
  }
  std::vector<GoalSampler::End> ends;
  ends.reserve(by_rank.size());
  for (const auto& [rank, end] : by_rank) ends.push_back(*end);
  return ends;
}

/// How far a tool is from a goal's line's end, or from its path's first pose, in metres or their like.
double distance_to(const MoveProblem& problem, const ResolvedGoal& goal) {
  constexpr double kLever = 0.2;
  const auto& [tool, pose] = goal.poses.front();
  const Rigid from = tool.chain(problem.group()).pose(problem.start.data());
  const Rigid to = goal.is_path() ? goal.following->path->pose(0) : to_rigid(pose.X_WL);
  return norm(to.p - from.p) + kLever * line_turn(pose, from, to).norm();
}

class TaskSearch {
 public:
  TaskSearch(const Request& request, const PlanOptions& options, bool vet, const Deadline& deadline)
      : request_(request),
        steps_(request.steps),
        options_(options),
        vet_(vet),
        deadline_(deadline),
        random_(options.seed) {}

  TaskSearchResult run() {
    std::int64_t goals = 0;
    for (const TaskStep& step : steps_) {
      if (const auto* move = std::get_if<MoveStep>(&step)) goals += std::ssize(move->goals);
    }
    try {
      for (int round = 0;; ++round) {
        round_ = std::min(round, kWidestRound);
        visits_ = (16 + 8 * goals) << (2 * round_);
        is_hopeful_ = false;
        if (solve(0, request_.cell) == Branch::kSolved) break;
        const bool hopeless =
            !had_choice_ || (!all_chosen_ && !is_hopeful_ && (is_alone() || round + 1 >= kRoundsToChoose));
        if (hopeless || round + 1 == request_.rounds || deadline_.expired()) return {failure_, failed_in_, timing_us_};
      }
    } catch (const Interrupted&) {
      // An earlier choice's failure says nothing of the one that was going well, if that had come farther.
      return {progress_ > deepest_ ? failure_ : out_of_time(deadline_), failed_in_, timing_us_};
    }
    std::ranges::reverse(planned_.moves);
    std::ranges::reverse(planned_.events);
    return {std::move(planned_), std::nullopt, timing_us_};
  }

 private:
  /// A move whose start has been checked.
  struct Move {
    std::size_t step;
    std::shared_ptr<MotionValidator> validator;
    std::optional<TrajectoryPoint> entry{};  ///< Its start, if that is moving by more than noise.
    std::optional<Braking> braking{};
    bool is_plain = false;  ///< Its timed curve keeps every rule by construction.
  };

  /// Keeps the failure that came after the most had worked.
  Branch fail(std::size_t step, const CellState& cell, Failure failure, bool on_the_way_up = false) {
    const std::size_t progress = on_the_way_up ? 2 * steps_.size() + 1 - step : step + 1;
    if (progress < progress_ || (progress == progress_ && !is_farther(failure, failure_))) return Branch::kFailed;
    progress_ = progress;
    failure_ = std::move(failure);
    failed_in_ = cell;
    if (request_.is_task) failure_.step = request_.given_step(step);
    return Branch::kFailed;
  }

  Branch solve(std::size_t step, const CellState& cell) {
    deepest_ = std::max(deepest_, step);
    if (step == steps_.size()) {
      all_chosen_ = true;
      planned_ = {};
      return Branch::kSolved;
    }
    deadline_.check();
    if (std::holds_alternative<MoveStep>(steps_[step])) return solve_move(step, cell);
    CollisionWorkspace workspace;
    Outcome<ProvedEvent> outcome = prove_event(request_, cell, step, workspace, deadline_);
    if (const auto* failure = std::get_if<Failure>(&outcome)) return fail(step, cell, *failure);
    auto& proved = std::get<ProvedEvent>(outcome);
    const Branch branch = solve(step + 1, proved.after);
    if (branch == Branch::kSolved) planned_.events.push_back(std::move(proved.event));
    return branch == Branch::kFailedFromAnywhere && !std::holds_alternative<SetStep>(steps_[step]) ? Branch::kFailed
                                                                                                   : branch;
  }

  Outcome<Move> begin(std::size_t step, const CellState& cell) {
    Move move{step, std::make_shared<MotionValidator>(MoveProblem(request_, cell, step, deadline_), random_.next(),
                                                      deadline_, options_.clearance)};
    MotionValidator& validator = *move.validator;
    const Outcome<std::vector<Resting>> resting = validator.problem.check_start(validator.workspace, deadline_);
    if (const auto* failure = std::get_if<Failure>(&resting)) return *failure;
    validator.admit(std::get<0>(resting));
    move.is_plain = !vet_ && !request_.is_task && std::get<0>(resting).empty() && !validator.has_constraints() &&
                    validator.problem.speed_limits.empty();
    if (step > 0 || !is_moving(request_.start) || !request_.can_start_moving()) return move;
    // Rates that may be noise are taken over exactly if they can be.
    const TrajectoryPoint clean = without_noise(cell.group(), request_.start);
    if (is_moving(clean)) move.entry = clean;
    if (std::ranges::all_of(validator.problem.goals, &ResolvedGoal::is_line)) return move;
    Outcome<Braking> braking = find_braking(validator, is_moving(clean) ? clean : request_.start);
    if (const auto* failure = std::get_if<Failure>(&braking)) return is_moving(clean) ? Outcome<Move>(*failure) : move;
    move.braking = std::move(std::get<Braking>(braking));
    move.is_plain = false;
    return move;
  }

  Branch solve_move(std::size_t step, const CellState& cell) {
    const Outcome<Move> begun = begin(step, cell);
    if (const auto* failure = std::get_if<Failure>(&begun)) return fail(step, cell, *failure);
    const auto& move = std::get<Move>(begun);
    const std::vector<ResolvedGoal>& goals = move.validator->problem.goals;
    std::vector<std::size_t> followed;
    std::vector<std::size_t> others;
    for (std::size_t i = 0; i < goals.size(); ++i) (goals[i].following ? followed : others).push_back(i);
    const Branch by_following = followed.empty() ? Branch::kFailedFromAnywhere : try_following(move, followed);
    if (by_following == Branch::kSolved || others.empty()) return by_following;
    const Branch otherwise = try_ends(move, others);
    return otherwise == Branch::kFailedFromAnywhere ? by_following : otherwise;
  }

  /// Lines nearest first, since a list of grasps is usually reached from the matching one of a list of approaches.
  Branch try_following(const Move& move, std::vector<std::size_t>& goals) {
    const MoveProblem& problem = move.validator->problem;
    if (goals.size() > 1) {
      std::vector<double> distance(problem.goals.size());
      for (const std::size_t goal : goals) distance[goal] = distance_to(problem, problem.goals[goal]);
      std::ranges::stable_sort(goals, {}, [&distance](std::size_t goal) { return distance[goal]; });
    }
    // Where the move before can choose again, that is likelier to help than a farther line.
    if (had_choice_ && move.step > 0) goals.resize(std::min<std::size_t>(goals.size(), std::size_t{1} << round_));
    for (const std::size_t goal : goals) {
      const auto follower = std::make_unique<PathFollower>(*move.validator, goal, options_.posture, move.entry, round_);
      while (std::optional<FollowedPath> followed = follower->next()) {
        Branch branch = solve_later_steps(move, followed->path.points().back().positions);
        if (branch == Branch::kSolved) branch = approach(move, std::move(*followed));
        if (branch != Branch::kFailed || is_spent()) return branch;
      }
      if (const auto& failure = follower->failure()) fail(move.step, problem.cell, *failure);
      had_choice_ = had_choice_ || follower->is_hopeful();
      is_hopeful_ = is_hopeful_ || follower->is_hopeful();
    }
    return Branch::kFailed;
  }

  [[gnu::noinline]] Branch approach(const Move& move, FollowedPath followed) {
    const Config first = followed.path.points().front().positions;
    if (first == move.validator->problem.start && (followed.entry || !move.entry))
      return finish(move, {followed.goal, {first}, std::move(followed)}, nullptr);
    const auto end = std::make_shared<GoalSampler>(*move.validator, GoalSampler::End{first, followed.goal, 0});
    return search(move, end, std::move(followed));
  }

  Branch try_ends(const Move& move, const std::vector<std::size_t>& goals) {
    MotionValidator& validator = *move.validator;
    const auto is_pose = [&validator](std::size_t goal) { return !validator.problem.goals[goal].joints; };
    had_choice_ = had_choice_ || std::ranges::any_of(goals, is_pose);
    const auto sampler =
        std::make_shared<GoalSampler>(validator, validator.problem.goals, goals, options_.posture, round_);
    const int max_rounds = is_alone() ? std::numeric_limits<int>::max() : 8 << (2 * std::min(round_, 6));
    if (const auto failure = sampler->find_first(2 << std::min(round_, 5), max_rounds)) {
      fail(move.step, validator.problem.cell, *failure);
      is_hopeful_ = is_hopeful_ || sampler->is_hopeful();
      return from_anywhere();
    }
    // No later step depends on where the last move ends, so its search may take any end.
    if (move.step + 1 == steps_.size()) {
      solve(move.step + 1, validator.problem.cell);
      return search(move, sampler);
    }
    if (round_ > 0) sampler->find_more();
    for (const GoalSampler::End& end : candidates(*sampler, 3 << round_)) {
      Branch branch = solve_later_steps(move, end.q);
      if (branch == Branch::kSolved) branch = search(move, std::make_shared<GoalSampler>(validator, end));
      if (branch != Branch::kFailed || is_spent()) return branch;
    }
    return all_chosen_ ? Branch::kFailed : from_anywhere();
  }

  Branch solve_later_steps(const Move& move, const Config& end) {
    --visits_;
    CellState next = move.validator->problem.cell;
    next.move_to(move.validator->problem.group().joint_names(), end);
    return solve(move.step + 1, next);
  }

  /// It and `finish` are kept out of line, so that their large values take no room on the way down.
  [[gnu::noinline]] Branch search(const Move& move, const std::shared_ptr<GoalSampler>& ends,
                                  std::optional<FollowedPath> followed = {}) {
    const std::int64_t tries =
        is_alone() && !followed ? std::numeric_limits<std::int64_t>::max() : kFirstTries << round_;
    Outcome<MovePath> path = find_move_path(*move.validator, *ends, move.braking, options_.planner, {tries});
    const auto* failure = std::get_if<Failure>(&path);
    had_choice_ = had_choice_ || failure == nullptr || failure->kind == FailureKind::kNoPath;
    if (failure != nullptr) return fail(move.step, move.validator->problem.cell, *failure, true);
    std::get<MovePath>(path).followed = std::move(followed);
    return finish(move, std::move(std::get<MovePath>(path)), ends);
  }

  [[gnu::noinline]] Branch finish(const Move& move, MovePath path, std::shared_ptr<GoalSampler> ends) {
    MotionValidator& validator = *move.validator;
    const auto began = Clock::now();
    Outcome<TimedMove> timed =
        request_.claim == Claim::kPath
            ? TimedMove{through_corners(validator.problem.group().joint_names(), path.corners), {}}
            : time_move(validator, path, !move.is_plain);
    timing_us_ += microseconds_since(began);
    if (auto* failure = std::get_if<Failure>(&timed)) {
      if (request_.is_task) failure->time.reset();  // The moves before it are not timed yet.
      return fail(move.step, validator.problem.cell, *failure, true);
    }
    planned_.moves.push_back({move.step, std::get<MoveStep>(steps_[move.step]).stop, move.validator, std::move(ends),
                              std::move(path), std::move(std::get<TimedMove>(timed))});
    return Branch::kSolved;
  }

  /// Whether the one move has no other to share the time with.
  [[nodiscard]] bool is_alone() const { return steps_.size() == 1 && !request_.rounds; }
  /// That is only a guess, since joints that a goal leaves open keep their values. So later rounds do without it.
  [[nodiscard]] Branch from_anywhere() const { return round_ < 2 ? Branch::kFailedFromAnywhere : Branch::kFailed; }
  [[nodiscard]] bool is_spent() const { return visits_ <= 0 || deadline_.expired(); }

  const Request& request_;
  const std::vector<TaskStep>& steps_;
  const PlanOptions& options_;
  bool vet_;
  const Deadline& deadline_;
  Random random_;
  int round_ = 0;
  std::int64_t visits_ = 0;
  bool had_choice_ = false;  ///< Whether another round could turn out differently.
  bool all_chosen_ = false;
  bool is_hopeful_ = false;  ///< Whether a pose that collided in this round may yet have a free solution.
  PlannedTask planned_;      ///< The later steps, last first.
  Failure failure_ = out_of_time(deadline_);
  std::optional<CellState> failed_in_;
  std::size_t progress_ = 0;
  std::size_t deepest_ = 0;
  double timing_us_ = 0;
};
}  // namespace

Outcome<MovePath> find_move_path(MotionValidator& validator, GoalSampler& ends, const std::optional<Braking>& braking,
                                 const std::string& planner, const SearchBudget& budget) {
  const Config& from = braking ? braking->ramp.samples.back() : validator.problem.start;
  const RestingRules& arriving = validator.problem.arriving;
  // Resting contacts come from later steps, and so with a single end.
  const GoalSampler::End end = ends.ends().front();
  std::optional<GoalSampler> entry;
  if (from != end.q && arriving.has_parts()) {
    const Outcome<Config> escape = find_escape(validator, end.q, arriving);
    if (const auto* failure = std::get_if<Failure>(&escape)) return placed(FailurePlace::kGoal, *failure);
    entry.emplace(validator, GoalSampler::End{std::get<Config>(escape), end.goal, 0});
  }
  Outcome<FoundPath> outcome = find_path(validator, from, entry ? *entry : ends, planner, budget);
  if (const auto* failure = std::get_if<Failure>(&outcome)) return *failure;
  auto& found = std::get<FoundPath>(outcome);
  if (!entry && ends.can_wind())
    found.corners = unwound(validator, std::move(found.corners), validator.problem.goals[ends.ends()[found.end].goal]);
  Path corners = keep_level(validator, std::move(found.corners), ends.cost().loads());
  if (entry && corners.back() != end.q) corners.push_back(end.q);
  return MovePath{ends.ends()[found.end].goal, std::move(corners), std::nullopt, braking, validator.clear_table};
}

TaskSearchResult search_task(const Request& request, const PlanOptions& options, bool vet, const Deadline& deadline) {
  return TaskSearch(request, options, vet, deadline).run();
}
}  // namespace clearway::detail
