// Planner::check and check_task: the verdict on motions from any source.
#include <algorithm>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/planning/planner.hpp"
#include "clearway/trajectory/internal/splice.hpp"
#include "planning/src/cell.hpp"
#include "planning/src/proof/motion_proof.hpp"
#include "planning/src/request.hpp"

namespace clearway {
namespace detail {
namespace {
Trajectory in_group_order(const JointGroup& group, const Trajectory& trajectory) {
  const std::vector<Eigen::Index> order = group_order(group, trajectory.joint_names(), "trajectory");
  std::vector<TrajectoryPoint> points;
  points.reserve(trajectory.points().size());
  for (const TrajectoryPoint& point : trajectory.points())
    points.push_back({point.time, point.positions(order), point.velocities(order), point.accelerations(order)});
  return {group.joint_names(), std::move(points)};
}

std::optional<CheckResult> wrong_start(const JointGroup& group, const TrajectoryPoint& first,
                                       const TrajectoryPoint& start) {
  if (first.time != 0) {
    return CheckResult{Status::kWrongStart,
                       "the first point is at " + number(first.time) +
                           " s, so the motion up to it is unknown; add the start as a point at time 0"};
  }
  const auto rates = [](const TrajectoryPoint& point, Eigen::Index j) {
    return "at a velocity of " + number(point.velocities[j]) + " and an acceleration of " +
           number(point.accelerations[j]);
  };
  for (Eigen::Index j = 0; j < group.size(); ++j) {
    const std::string joint = "has joint " + quote(group.joint_names()[j]);
    if (std::abs(first.positions[j] - start.positions[j]) > kSamePosition) {
      return fault_at(Status::kWrongStart, 0,
                      joint + " at " + number(first.positions[j], 9) + ", but the start has it at " +
                          number(start.positions[j], 9));
    }
    if (std::max(std::abs(first.velocities[j] - start.velocities[j]),
                 std::abs(first.accelerations[j] - start.accelerations[j])) > kSamePosition) {
      return fault_at(
          Status::kWrongStart, 0,
          joint + " " + rates(first, j) + ", but the start is " + (is_moving(start) ? rates(start, j) : "at rest"));
    }
  }
  return std::nullopt;
}

std::optional<CheckResult> moving_end(const JointGroup& group, const TrajectoryPoint& last) {
  for (Eigen::Index j = 0; j < group.size(); ++j) {
    if (last.velocities[j] == 0 && last.accelerations[j] == 0) continue;
    return fault_at(Status::kWrongEnd, last.time,
                    "ends with joint " + quote(group.joint_names()[j]) + " at a velocity of " +
                        number(last.velocities[j]) + " and an acceleration of " + number(last.accelerations[j]) +
                        ", but both must be exactly 0");
  }
  return std::nullopt;
}

/// Of the targets that a configuration reaches, the one that asks least of the way there. Failing any, the first.
const ResolvedGoal& reached(const JointGroup& group, const std::vector<ResolvedGoal>& targets, const Config& q) {
  return *std::ranges::max_element(targets, {}, [&](const ResolvedGoal& target) {
    const bool missed = miss_of(group, target, q).has_value();
    return std::tuple(!missed, !missed && !target.line_speed, missed ? 0 : target.line_speed.value_or(0));
  });
}

CheckResult verdict(Problem& problem, const Trajectory& trajectory, const std::vector<Leg>& legs, const EndRules& rules,
                    const CheckOptions& options) {
  std::optional<CheckResult> fault = first_fault(problem, trajectory, legs, rules);
  CheckResult result = fault ? std::move(*fault) : CheckResult{.clearance = clearance_of_others(problem, trajectory)};
  if (options.mass_error)
    result.torques = worst_torques(problem.group, problem.world, trajectory, *options.mass_error, options.seed);
  return result;
}

/// A motion that stands for some moves in a row, the first of which begins in `start`.
CheckResult check_moves(const Cell& cell, const JointGroup& group, const Trajectory& trajectory,
                        const TrajectoryPoint& start, const std::vector<std::pair<const MoveStep*, double>>& moves,
                        const EndRules& rules, const CheckOptions& options) {
  std::vector<Conditions> conditions;
  std::vector<std::vector<ResolvedGoal>> targets;
  conditions.reserve(moves.size());  // The legs point into these two.
  targets.reserve(moves.size());
  std::vector<Leg> legs;
  Config q = start.positions;
  for (const auto& [move, time] : moves) {
    conditions.emplace_back(group, cell.world(), constraints_of(*move, options.constraints));
    targets.push_back(resolve_goals(group, cell.world(), move->goals, q));
    q = trajectory.sample(time).positions;
    legs.push_back({time, &conditions.back().tilts(), &reached(group, targets.back(), q)});
  }
  if (auto fault = wrong_start(group, trajectory.points().front(), start)) return *fault;
  CheckResult result =
      verdict(*cell.problem(group.joint_names(), 0, {}, rules.leaving), trajectory, legs, rules, options);
  if (result.status == Status::kWrongEnd && moves.size() == 1 && targets[0].size() > 1)
    result.message.insert(result.message.rfind("goal"), "first ").append(", and at no other");
  return result ? moving_end(group, trajectory.points().back()).value_or(result) : result;
}

bool same_action(const Event::Action& given, const TaskStep& step) {
  const auto* attach = std::get_if<AttachStep>(&given);
  const auto* detach = std::get_if<DetachStep>(&given);
  const auto* set = std::get_if<SetStep>(&given);
  if (const auto* wanted = std::get_if<AttachStep>(&step))
    return attach != nullptr && attach->object == wanted->object && attach->link == wanted->link;
  if (const auto* wanted = std::get_if<DetachStep>(&step)) return detach != nullptr && detach->object == wanted->object;
  const auto* wanted = std::get_if<SetStep>(&step);
  return wanted != nullptr && set != nullptr && set->values == wanted->values;
}

/// Walks a task and its segments together.
class TaskCheck {
 public:
  TaskCheck(Cell cell, const std::vector<TaskStep>& task, TrajectoryPoint start, const CheckOptions& options)
      : cell_(std::move(cell)), task_(task), start_(std::move(start)), options_(options) {}

  CheckResult run(const std::vector<Segment>& segments) {
    const bool taken = std::ranges::all_of(segments, [this](const Segment& segment) {
      if (step_ == task_.size()) return stop(Status::kWrongEnd, "there are more segments than the task has steps for");
      return std::visit([this](const auto& one) { return take(one); }, segment);
    });
    if (taken && step_ < task_.size()) stop(Status::kWrongEnd, "the segments end before this step");
    return whole_;
  }

 private:
  /// Returns false.
  bool stop(Status status, const std::string& message, double time = 0) {
    const std::string title = step_ < task_.size() ? step_title(task_, step_) + ": " : "";
    whole_ = {status, title + message, elapsed_ + time, std::nullopt, std::move(whole_.torques)};
    return false;
  }

  bool take(const Event& event) {
    if (!same_action(event.action, task_[step_])) return stop(Status::kWrongEnd, "its segment does something else");
    std::optional<Failure> failure = step_ == 0 ? cell_.standing_failure(task_, 0, options_.constraints) : std::nullopt;
    if (!failure && std::holds_alternative<SetStep>(task_[step_]))
      failure = sweep_failure(cell_, task_, step_, options_.constraints);
    cell_.apply(step_, action_of(task_[step_]));
    if (!failure && step_ + 1 == task_.size()) failure = cell_.standing_failure(task_, step_ + 1, options_.constraints);
    if (failure) return stop(failure->status, failure->message);
    ++step_;
    return true;
  }

  bool take(const Motion& motion) {
    const double duration = motion.trajectory.duration();
    std::vector<std::pair<const MoveStep*, double>> moves;
    for (const Arrival& arrival :
         motion.arrivals.empty() ? std::vector{Arrival{step_, 0, duration}} : motion.arrivals) {
      const std::size_t step = step_ + moves.size();
      const auto* move = step < task_.size() ? std::get_if<MoveStep>(&task_[step]) : nullptr;
      const bool follows = move != nullptr && arrival.step == step &&
                           (moves.empty() || (arrival.time >= moves.back().second && !moves.back().first->stop &&
                                              cell_.joints_of(*move) == cell_.joints_of(*moves.back().first)));
      if (!follows) return stop(Status::kWrongEnd, "its segment holds moves that do not match the task's");
      moves.emplace_back(move, arrival.time);
    }
    if (moves.back().second != duration) return stop(Status::kWrongEnd, "its segment does not end with its last move");
    const JointGroup group = cell_.model(cell_.joints_of(*moves.front().first)).group();
    const Trajectory ordered = in_group_order(group, motion.trajectory);
    const EndRules rules{cell_.rules(task_, step_).leaving, cell_.rules(task_, step_ + moves.size() - 1).arriving};
    const TrajectoryPoint start = step_ == 0 && is_moving(start_) ? start_ : at_rest(cell_.config(group.joint_names()));
    const CheckResult part = check_moves(cell_, group, ordered, start, moves, rules, options_);
    add_measures(part);
    if (!part) {
      step_ +=
          std::count_if(moves.begin(), moves.end() - 1, [&part](const auto& move) { return move.second < part.time; });
      return stop(part.status, part.message, part.time);
    }
    cell_.move_to(group.joint_names(), ordered.points().back().positions);
    step_ += moves.size();
    elapsed_ += duration;
    return true;
  }

  void add_measures(const CheckResult& part) {
    if (part.clearance && (!whole_.clearance || part.clearance->distance < whole_.clearance->distance))
      whole_.clearance = TimedProximity{*part.clearance, elapsed_ + part.clearance->time};
    for (TorquePeak peak : part.torques) {
      peak.time += elapsed_;
      const auto known = std::ranges::find(whole_.torques, peak.joint, &TorquePeak::joint);
      if (known == whole_.torques.end()) {
        whole_.torques.push_back(peak);
      } else if (peak.torque > known->torque) {
        *known = peak;
      }
    }
  }

  Cell cell_;
  const std::vector<TaskStep>& task_;
  TrajectoryPoint start_;
  const CheckOptions& options_;
  std::size_t step_ = 0;
  double elapsed_ = 0;
  CheckResult whole_;
};

/// What is left of a trajectory at a time, and up to 2 ms before it: rounding would show as jerk in a shorter piece.
Trajectory from_time(const Trajectory& trajectory, double time) {
  if (!(time >= 0)) throw InputError("the time to check from is " + number(time) + ", but must be 0 or more seconds");
  const std::vector<TrajectoryPoint>& points = trajectory.points();
  const auto next = std::ranges::lower_bound(points, time, {}, &TrajectoryPoint::time);
  if (next != points.begin() && next != points.end() && next->time != time)
    time = std::max(std::prev(next)->time, std::min(time, next->time - 2e-3));
  return slice(trajectory, time, trajectory.duration());
}
}  // namespace
}  // namespace detail

CheckResult Planner::check(const World& world, const Trajectory& trajectory, const CheckOptions& options) const {
  const Trajectory rest = detail::from_time(detail::in_group_order(group(), trajectory), options.from_time);
  detail::require_checkable(rest.points().front().positions, group(), "the trajectory");
  detail::Problem problem(model_, world, rest.points().front().positions, 0, options.constraints);
  return detail::verdict(problem, rest, {{rest.duration(), &problem.conditions.tilts()}}, {}, options);
}

CheckResult Planner::check(const World& world, const Trajectory& trajectory, ConfigView start,
                           const std::vector<Goal>& goals, const CheckOptions& options) const {
  const TrajectoryPoint state = detail::start_state(group(), start, options.start_velocity, options.start_acceleration);
  const MoveStep move{goals};
  return detail::check_moves({model_, world, start}, group(), detail::in_group_order(group(), trajectory), state,
                             {{&move, trajectory.duration()}}, {}, options);
}

CheckResult Planner::check_task(const World& world, const std::vector<Segment>& segments, ConfigView start,
                                const std::vector<TaskStep>& task, const CheckOptions& options) const {
  TrajectoryPoint state = detail::start_state(group(), start, options.start_velocity, options.start_acceleration);
  detail::Cell cell(model_, world, start, task);
  detail::require_valid(cell, task, options.constraints);
  detail::require_can_begin(cell, task.front(), state);
  return detail::TaskCheck(std::move(cell), task, std::move(state), options).run(segments);
}
}  // namespace clearway
