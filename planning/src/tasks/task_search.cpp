// A depth-first search over the steps. On the way down each move picks where it ends, which is cheap. Only once every
// step has an end are paths searched for, on the way back up. Each round allows more candidates and more work.
#include "planning/src/tasks/task_search.hpp"

#include <algorithm>
#include <map>

#include "clearway/trajectory/internal/splice.hpp"
#include "planning/src/constraints/line.hpp"
#include "planning/src/search/goal_sampler.hpp"

namespace clearway::detail {
namespace {
/// If no choice of ends has suited every step after so many rounds, none is likely to.
constexpr int kRoundsToChoose = 5;
constexpr int kWidestRound = 12;

enum class Outcome : std::uint8_t {
  kSolved,
  kFailed,
  kFailedFromAnywhere,  ///< Another end for the move before would not help, unless that changed the world.
};

/// The best of each goal first, then the second best of each, and so on.
std::vector<GoalSampler::End> candidates(const GoalSampler& goals, int per_goal) {
  std::map<std::size_t, int> seen;
  std::multimap<int, const GoalSampler::End*> by_rank;
  for (const GoalSampler::End& end : goals.ends()) {
    if (const int rank = seen[end.goal]++; rank < per_goal) by_rank.emplace(rank, &end);
  }
  std::vector<GoalSampler::End> ends;
  ends.reserve(by_rank.size());
  for (const auto& [rank, end] : by_rank) ends.push_back(*end);
  return ends;
}

class TaskSearch {
 public:
  TaskSearch(const std::vector<TaskStep>& task, const TrajectoryPoint& state, bool may_stay, const PlanOptions& options,
             const Budget& budget)
      : task_(task), state_(state), may_stay_(may_stay), options_(options), budget_(budget), random_(options.seed) {}

  std::variant<PlannedTask, StepFailure> run(const Cell& cell) {
    std::int64_t goals = 0;
    for (const TaskStep& step : task_) {
      if (const auto* move = std::get_if<MoveStep>(&step)) goals += std::ssize(move->goals);
    }
    const auto first = std::make_shared<const Cell>(cell);
    for (int round = 0;; ++round) {
      round_ = std::min(round, kWidestRound);
      visits_ = (16 + 8 * goals) << (2 * round_);
      if (solve(0, first) == Outcome::kSolved) break;
      const bool hopeless = !had_choice_ || (!all_chosen_ && round + 1 >= kRoundsToChoose);
      if (hopeless || budget_.spent()) return failure_;
    }
    std::ranges::reverse(planned_.moves);
    std::ranges::reverse(planned_.events);
    return std::move(planned_);
  }

 private:
  using CellPointer = std::shared_ptr<const Cell>;

  /// Keeps the failure that came after the most had worked.
  Outcome fail(std::size_t step, const CellPointer& cell, Failure failure, bool on_the_way_up = false) {
    const std::size_t progress = on_the_way_up ? 2 * task_.size() - step : step + 1;
    if (progress > progress_) failure_ = {std::move(failure), step, cell};
    progress_ = std::max(progress_, progress);
    return Outcome::kFailed;
  }

  Outcome solve(std::size_t step, const CellPointer& cell) {
    // A move proves where it begins and ends, but an event proves nothing of the kind.
    const bool after_all = step == task_.size();
    if (const std::size_t near = step - (after_all ? 1 : 0);
        (step == 0 || after_all) && !std::holds_alternative<MoveStep>(task_[near])) {
      if (const auto failure = cell->standing_failure(task_, step, options_.constraints))
        return fail(near, cell, *failure);
    }
    if (after_all) {
      all_chosen_ = true;
      planned_ = {};
      return Outcome::kSolved;
    }
    if (std::holds_alternative<MoveStep>(task_[step])) return solve_move(step, cell);
    const bool sets = std::holds_alternative<SetStep>(task_[step]);
    if (const auto failure = sets ? sweep_failure(*cell, task_, step, options_.constraints) : std::nullopt)
      return fail(step, cell, *failure);
    const auto next = std::make_shared<Cell>(*cell);
    Event event = next->apply(step, action_of(task_[step]));
    const Outcome outcome = solve(step + 1, next);
    if (outcome == Outcome::kSolved) planned_.events.push_back(std::move(event));
    return outcome == Outcome::kFailedFromAnywhere && !sets ? Outcome::kFailed : outcome;
  }

  std::optional<Failure> begin(Move& move) {
    const auto& step = std::get<MoveStep>(task_[move.step]);
    const Cell& cell = *move.cell;
    const std::vector<std::string> names = cell.joints_of(step);
    move.stop = step.stop;
    move.rules = cell.rules(task_, move.step);
    move.rules.leaving.may_stay = may_stay_;
    move.problem = cell.problem(names, random_.next(), constraints_of(step, options_.constraints), move.rules.leaving);
    Problem& problem = *move.problem;
    move.targets = resolve_goals(problem.group, cell.world(), step.goals, problem.start);
    if (auto failure = problem.start_failure()) return failure;
    if (!may_rest(problem, problem.start, move.rules.leaving))
      return Failure{Status::kStartInCollision, "the start " + problem.describe_contacts(problem.start)};
    return move.step == 0 && is_moving(state_) ? find_braking(move, state_) : std::nullopt;
  }

  Outcome solve_move(std::size_t step, const CellPointer& cell) {
    Move move{.step = step, .cell = cell};
    if (const auto failure = begin(move)) return fail(step, cell, *failure);
    std::vector<std::size_t> lines;
    std::vector<std::size_t> others;
    for (std::size_t i = 0; i < move.targets.size(); ++i) (move.targets[i].line_speed ? lines : others).push_back(i);
    const Outcome by_line = lines.empty() ? Outcome::kFailedFromAnywhere : try_lines(move, lines);
    if (by_line == Outcome::kSolved || others.empty()) return by_line;
    const Outcome otherwise = try_ends(move, others);
    return otherwise == Outcome::kFailedFromAnywhere ? by_line : otherwise;
  }

  /// Nearest first, since a list of grasps is usually reached from the matching one of a list of approaches.
  Outcome try_lines(Move& move, std::vector<std::size_t>& goals) {
    Problem& problem = *move.problem;
    std::vector<double> distance(move.targets.size());
    for (const std::size_t goal : goals) {
      const ResolvedPose& aim = move.targets[goal].poses.front();
      const Line line(aim, ToolChain(problem.group, aim.tool.link, aim.tool.X_LT).pose(problem.start.data()),
                      to_rigid(aim.pose.X_WL));
      distance[goal] = line.length() + 0.2 * line.angle();
    }
    std::ranges::stable_sort(goals, {}, [&distance](std::size_t goal) { return distance[goal]; });
    // Where the move before can choose again, that is likelier to help than a farther line.
    if (had_choice_) goals.resize(std::min<std::size_t>(goals.size(), std::size_t{1} << round_));
    for (const std::size_t goal : goals) {
      auto followed = follow_line(problem, move.targets[goal], move.rules);
      if (const auto* failure = std::get_if<Failure>(&followed)) {
        fail(move.step, move.cell, *failure);
        if (budget_.spent()) break;
        continue;
      }
      const Config end = move.line.emplace(std::move(std::get<LinePath>(followed))).path.points().back().positions;
      if (const Outcome outcome = try_end(move, goal, end); outcome != Outcome::kFailed || is_spent()) return outcome;
    }
    return Outcome::kFailed;
  }

  Outcome try_ends(Move& move, const std::vector<std::size_t>& goals) {
    move.line.reset();
    std::vector<ResolvedGoal> targets;
    targets.reserve(goals.size());
    for (const std::size_t goal : goals) targets.push_back(move.targets[goal]);
    const bool poses = std::ranges::any_of(targets, [](const ResolvedGoal& target) { return !target.joints; });
    had_choice_ = had_choice_ || poses;
    GoalSampler ends(*move.problem, targets, &move.rules.arriving);
    if (const auto failure = ends.find_first(2 << std::min(round_, 5), budget_, 8 << (2 * std::min(round_, 6)))) {
      fail(move.step, move.cell, *failure);
      return from_anywhere();
    }
    if (round_ > 0) ends.find_more();
    for (const GoalSampler::End& end : candidates(ends, 3 << round_)) {
      const Outcome outcome = try_end(move, goals[end.goal], end.q);
      if (outcome != Outcome::kFailed || is_spent()) return outcome;
    }
    return all_chosen_ ? Outcome::kFailed : from_anywhere();
  }

  /// Goes on to the later steps from an end, and then plans the move to it.
  Outcome try_end(Move& move, std::size_t goal, const Config& end) {
    --visits_;
    const auto next = std::make_shared<Cell>(*move.cell);
    next->move_to(move.problem->group.joint_names(), end);
    if (const Outcome outcome = solve(move.step + 1, next); outcome != Outcome::kSolved) return outcome;
    move.goal = goal;
    move.end = end;
    had_choice_ = had_choice_ || !move.line;
    if (const auto failure = plan_move(move, options_, budget_.with_tries(std::int64_t{3000} << round_)))
      return fail(move.step, move.cell, *failure, true);
    planned_.moves.push_back(std::move(move));
    return Outcome::kSolved;
  }

  /// That is only a guess, since joints that a goal leaves open keep their values. So later rounds do without it.
  [[nodiscard]] Outcome from_anywhere() const { return round_ < 2 ? Outcome::kFailedFromAnywhere : Outcome::kFailed; }
  [[nodiscard]] bool is_spent() const { return visits_ <= 0 || budget_.spent(); }

  const std::vector<TaskStep>& task_;
  const TrajectoryPoint& state_;
  bool may_stay_;
  const PlanOptions& options_;
  const Budget& budget_;
  Random random_;
  int round_ = 0;
  std::int64_t visits_ = 0;
  bool had_choice_ = false;  ///< Whether another round could turn out differently.
  bool all_chosen_ = false;
  PlannedTask planned_;  ///< The later steps, last first.
  StepFailure failure_{{Status::kTimeout, ""}, 0};
  std::size_t progress_ = 0;
};
}  // namespace

std::variant<PlannedTask, StepFailure> search_task(const Cell& cell, const std::vector<TaskStep>& task,
                                                   const TrajectoryPoint& state, bool may_stay,
                                                   const PlanOptions& options, const Budget& budget) {
  return TaskSearch(task, state, may_stay, options, budget).run(cell);
}
}  // namespace clearway::detail
