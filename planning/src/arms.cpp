// Independent arms: each is planned alone, then all are fitted in among each other, and then proved together.
#include "clearway/planning/arms.hpp"

#include <algorithm>

#include "clearway/trajectory/internal/splice.hpp"
#include "planning/src/proof/standing.hpp"
#include "planning/src/tasks/coordinate.hpp"

namespace clearway {
namespace detail {
namespace {
/// Of the time that is left, for a plan that keeps clear of where the others stand and lay parts. There may be none.
constexpr double kShareForParked = 0.15;
constexpr int kRoundsForParked = 2;
/// A pair of links is proved by both arms, each with the other padded. An arm plans with this many times that padding,
/// so that the other's proof passes too.
constexpr double kPlanningPadding = 3;
/// Other arms get to go first unless all are done within this share of the time that the slowest needs alone.
constexpr double kQuickEnough = 1.02;
constexpr int kMaxRounds = 16;
/// If the arms' own plans end in each other so many times running, and no other end is found, there is likely none.
constexpr int kRoundsToEnd = 3;

using AllSegments = std::vector<std::vector<Segment>>;

double path_length_of(const std::vector<Segment>& segments) {
  double length = 0;
  for (const Segment& segment : segments) {
    const auto* motion = std::get_if<Motion>(&segment);
    for (std::size_t k = 1; motion != nullptr && k < motion->trajectory.points().size(); ++k)
      length += (motion->trajectory.points()[k].positions - motion->trajectory.points()[k - 1].positions).norm();
  }
  return length;
}

class ArmsPlanner {
 public:
  ArmsPlanner(const SharedCell& cell, const ArmsOptions& options, const Deadline& deadline)
      : cell_(cell), deadline_(deadline), plans_(cell.size()) {
    for (std::size_t i = 0; i < cell.size(); ++i) {
      const Arm& arm = cell.arm(i);
      options_.push_back({.planner = options.planner,
                          .seed = options.seed,
                          .refine = options.refine / static_cast<double>(cell.size()),
                          .cancel = options.cancel,
                          .clearance = options.clearance,
                          .posture = arm.posture});
      cell.for_arm(i, [&] {
        require_valid_options(arm.planner.group(), options_[i]);
        if (arm.begins < 0 && is_planned(i))
          throw InputError("it begins before time 0, so it is under way; give the segments that it is running");
      });
    }
  }

  ArmsResult run() {
    try {
      if (auto failure = begin()) return failed(*failure);
      for (int round = 0, clashes = 0; !best_; ++round) {
        if (auto failure = plan_each_alone(round)) {
          if (round == 0 && !deadline_.cancelled()) return failed(*failure);
          deadline_.check();
          continue;
        }
        if (offer(solo_segments())) break;
        if (!is_any_planned()) return failed(cause_.value());
        fit_together(round);
        const std::optional<ArmFailure> clash = best_ ? std::nullopt : clash_at_end();
        clashes = clash ? clashes + 1 : 0;
        if (clash && clashes == kRoundsToEnd) return failed(*clash);
      }
    } catch (const Interrupted&) {
      if (deadline_.cancelled() || (!best_ && !cause_)) return detail::failed(ArmsResult{}, out_of_time(deadline_));
    }
    if (best_) return std::move(*best_);
    auto& [arm, cause] = cause_.value();
    Failure failure{FailureKind::kNoPath, cause.names, {{"timeout", deadline_.seconds()}, {"arms", 1}}};
    failure.step = cause.step;
    failure.causes = cause.kind == FailureKind::kNoPath ? cause.causes : std::vector{cause};
    return failed({arm, failure});
  }

 private:
  [[nodiscard]] bool is_planned(std::size_t i) const { return cell_.arm(i).segments.empty(); }
  [[nodiscard]] bool is_any_planned() const {
    for (std::size_t i = 0; i < cell_.size(); ++i) {
      if (is_planned(i)) return true;
    }
    return false;
  }
  [[nodiscard]] ArmsResult failed(const ArmFailure& lost) const {
    return cell_.failed(ArmsResult{.failed_arm = lost.arm}, lost.arm, lost.failure);
  }

  /// Takes in the segments that are given, and sees that each other arm can stand until it begins.
  std::optional<ArmFailure> begin() {
    for (std::size_t i = 0; i < cell_.size(); ++i) {
      courses_.push_back(cell_.at_start(i));
      if (is_planned(i)) continue;
      plans_[i].segments = cell_.arm(i).segments;
      if (auto failure = cell_.follow(i, plans_[i].segments, courses_[i], deadline_).failure) return {{i, *failure}};
    }
    CollisionWorkspace workspace;
    for (std::size_t i = 0; i < cell_.size(); ++i) {
      if (!is_planned(i)) continue;
      const Request request = cell_.among(i, cell_.alone(i), courses_);
      const MoveProblem standing(request, request.cell, 0, deadline_, /*standing=*/true);
      if (auto failure = prove_waiting(standing.query(workspace, deadline_).at(0), standing.start, request.begins))
        return {{i, placed(failure->time == 0 ? FailurePlace::kStart : FailurePlace::kStanding, *failure)}};
    }
    return std::nullopt;
  }

  std::optional<Failure> plan_alone(std::size_t i, const Request& request, const Deadline& deadline) {
    PlanResult result;
    PlannedTask task;
    if (auto failure = cell_.for_arm(i, [&] { return run_pipeline(request, options_[i], deadline, result, task); }))
      return failure;
    ArmCourse course = cell_.at_start(i);
    if (auto failure = cell_.follow(i, result.segments, course, deadline_).failure) return failure;
    courses_[i] = std::move(course);
    plans_[i] = {std::move(result.segments), request.tracks() ? std::nullopt : std::optional(std::move(task))};
    return std::nullopt;
  }

  /// Gives an arm a plan that keeps clear of where the others stand and lay parts, as far as that is known, if it can.
  bool plan_round_parked(std::size_t i) {
    Request request = cell_.alone(i);
    request.cell.replace(SharedCell::others(i, courses_, &ArmCourse::parked));
    request.rounds = kRoundsForParked;
    if (!plans_[i].segments.empty() && prove(request, plans_[i].segments, deadline_)) return true;
    try {
      return !plan_alone(i, request, deadline_.share(kShareForParked));
    } catch (const Interrupted&) {
      deadline_.check();
      return false;
    }
  }

  std::optional<ArmFailure> plan_each_alone(int round) {
    std::vector<std::size_t> clear;
    for (std::size_t i = 0; i < cell_.size(); ++i) {
      if (!is_planned(i)) continue;
      options_[i].seed += round;
      plans_[i] = {};
      if (plan_round_parked(i)) {
        clear.push_back(i);
      } else if (auto failure = plan_alone(i, cell_.alone(i), deadline_)) {
        return {{i, *failure}};
      }
    }
    // Those that were planned early did not know where the later ones end, or lay their parts.
    for (const std::size_t i : clear) plan_round_parked(i);
    for (PlanOptions& options : options_) options.refine = 0;
    return std::nullopt;
  }

  [[nodiscard]] AllSegments solo_segments() const {
    AllSegments all;
    for (const SoloPlan& plan : plans_) all.push_back(plan.segments);
    return all;
  }

  /// Finds where an arm can stand, however long, before a free move.
  void find_waits(std::size_t i) {
    const Request& request = cell_.alone(i);
    SoloPlan& plan = plans_[i];
    const std::vector<Obstacle> others = SharedCell::others(i, courses_, [&](const ArmCourse& course) {
      return course.in_time(
          {cell_.skew(), cell_.skew_of_obstacles(i), kPlanningPadding * ArmCourse::kPadding + options_[0].clearance});
    });
    CollisionWorkspace workspace;
    const auto look = [&](std::size_t step, CellState before) {
      const auto* move = std::get_if<MoveStep>(&request.steps[step]);
      if (step == 0 || move == nullptr || has_line(move->goals) ||
          (request.tracking[step] && !request.begins_tracking(step)))
        return;
      before.replace(others);
      before.clock = 0;
      if (!prove_aftermath(before, workspace, deadline_)) plan.waits.push_back(step);
    };
    if (plan.task) {
      for (const PlannedMove& move : plan.task->moves) look(move.step, move.validator->problem.cell);
    } else {
      std::ignore = prove(request, plan.segments, deadline_, {}, [&look](const ProvedPiece& proved) {
        if (proved.piece.is_first && proved.piece.event == nullptr) look(proved.step, proved.before);
      });
    }
    plan.waits.push_back(request.steps.size());
  }

  void fit_together(int round) {
    for (std::size_t i = 0; i < cell_.size(); ++i) {
      if (is_planned(i)) find_waits(i);
    }
    const double least = end_of(solo_segments());
    // Arms that start within the wider padding of each other can only be planned without it.
    const double padding = ArmCourse::kPadding * (round % 2 == 0 ? kPlanningPadding : 1);
    for (std::size_t first = 0; first < cell_.size(); ++first) {
      if (!is_planned(first) || (best_ && best_->stats.duration <= kQuickEnough * least)) continue;
      auto outcome =
          coordinate(cell_, plans_, options_, {first, std::min(1 + 2 * round, kMaxRounds), padding}, deadline_);
      if (const auto* failure = std::get_if<ArmFailure>(&outcome)) {
        deadline_.check();
        if (!cause_ || failure->failure.kind != FailureKind::kOutOfTime) cause_ = *failure;
      } else {
        offer(std::move(std::get<AllSegments>(outcome)));
      }
    }
  }

  /// An arm that its own plan leaves in another, once all are done.
  [[nodiscard]] std::optional<ArmFailure> clash_at_end() const {
    CollisionWorkspace workspace;
    const double all_done = end_of(solo_segments()) + 2 * cell_.skew();
    for (std::size_t i = 0; i < cell_.size(); ++i) {
      if (!is_planned(i)) continue;
      Request request = cell_.alone(i);
      std::ignore = prove(cell_.alone(i), plans_[i].segments, deadline_, {},
                          [&request](const ProvedPiece& proved) { request.cell = proved.after; });
      request.cell.clock = all_done;
      auto failure = prove_aftermath(cell_.among(i, std::move(request), courses_).cell, workspace, deadline_);
      if (!failure) continue;
      failure->time.reset();
      failure->step = cell_.arm(i).task.size() - 1;
      return {{i, placed(FailurePlace::kGoal, *failure)}};
    }
    return std::nullopt;
  }

  [[nodiscard]] double end_of(const AllSegments& all) const {
    double end = 0;
    for (std::size_t i = 0; i < all.size(); ++i) end = std::max(end, cell_.alone(i).begins + duration_of(all[i]));
    return whole_nanoseconds(end);
  }

  /// Keeps segments that are the quickest so far, if they can be proved.
  bool offer(AllSegments all) {
    if (best_ && end_of(all) >= best_->stats.duration) return false;
    ArmsCheckResult proof = cell_.prove(all, false, deadline_);
    if (!proof) {
      if (!cause_) cause_ = {proof.arm.value_or(0), proof.failure.value_or(Failure{})};
      return false;
    }
    best_ = {.status = proof.status, .stats = {.duration = end_of(all)}};
    for (std::size_t i = 0; i < all.size(); ++i) {
      const PlanStats stats{.path_length = path_length_of(all[i]), .duration = duration_of(all[i])};
      best_->stats.path_length += stats.path_length;
      best_->arms.push_back({.status = proof.arms[i].status,
                             .joint_names = cell_.arm(i).planner.group().joint_names(),
                             .segments = std::move(all[i]),
                             .stats = stats,
                             .resting_contacts = std::move(proof.arms[i].resting_contacts)});
    }
    return true;
  }

  const SharedCell& cell_;
  const Deadline& deadline_;
  std::vector<PlanOptions> options_;
  std::vector<SoloPlan> plans_;
  std::vector<ArmCourse> courses_;  ///< Of those plans.
  std::optional<ArmsResult> best_;
  std::optional<ArmFailure> cause_;
};
}  // namespace
}  // namespace detail

ArmsResult plan_arms(const World& world, const std::vector<Arm>& arms, const ArmsOptions& options) {
  const auto began = detail::Clock::now();
  detail::require_timeout(options.timeout);
  const detail::Deadline deadline(options.timeout, options.cancel);
  ArmsResult result;
  try {
    const detail::SharedCell cell(world, arms, options.skew, deadline);
    const double prepare_us = detail::microseconds_since(began);
    result = detail::ArmsPlanner(cell, options, deadline).run();
    result.stats.prepare_us = prepare_us;
  } catch (const detail::Interrupted&) {
    result = detail::failed(ArmsResult{}, detail::out_of_time(deadline));
  }
  result.stats.path_us = result.stats.total_us = detail::microseconds_since(began);
  return result;
}

ArmsCheckResult check_arms(const World& world, const std::vector<Arm>& arms, const ArmsOptions& options) {
  detail::require_timeout(options.timeout);
  const detail::Deadline deadline(options.timeout, options.cancel);
  std::vector<std::vector<Segment>> segments;
  for (const Arm& arm : arms) {
    if (segments.emplace_back(arm.segments).empty())
      throw InputError("arm " + detail::quote(arm.name), "it has no segments to check; give it those of its result");
  }
  try {
    return detail::SharedCell(world, arms, options.skew, deadline).prove(segments, true, deadline);
  } catch (const detail::Interrupted&) {
    return detail::failed(ArmsCheckResult{}, detail::out_of_time(deadline));
  }
}
}  // namespace clearway
