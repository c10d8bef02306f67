#include "planning/src/proof/proof.hpp"

#include <algorithm>
#include <deque>

#include "clearway/planning/internal/given_state.hpp"
#include "clearway/planning/internal/pieces.hpp"
#include "clearway/trajectory/internal/splice.hpp"
#include "planning/src/proof/events.hpp"
#include "planning/src/proof/standing.hpp"
#include "planning/src/proof/tracking.hpp"

namespace clearway::detail {
namespace {
constexpr double kLongestEvent = 1e8;  // Seconds.

std::optional<Failure> wrong_start(const JointGroup& group, const TrajectoryPoint& first,
                                   const TrajectoryPoint& start) {
  if (first.time != 0) return Failure{FailureKind::kLateStart, {}, {{"value", first.time}}};
  for (Eigen::Index j = 0; j < group.size(); ++j) {
    const std::string& joint = group.joint_names()[j];
    if (std::abs(first.positions[j] - start.positions[j]) > kSamePosition)
      return Failure{FailureKind::kWrongState,
                     {joint},
                     {{"position", first.positions[j]}, {"start_position", start.positions[j]}}};
    if (std::max(std::abs(first.velocities[j] - start.velocities[j]),
                 std::abs(first.accelerations[j] - start.accelerations[j])) <= kSamePosition)
      continue;
    Failure failure{FailureKind::kWrongState,
                    {joint},
                    {{"velocity", first.velocities[j]}, {"acceleration", first.accelerations[j]}}};
    failure.amounts.insert({{"start_velocity", start.velocities[j]}, {"start_acceleration", start.accelerations[j]}});
    return failure;
  }
  return std::nullopt;
}

std::optional<Failure> moving_end(const JointGroup& group, const TrajectoryPoint& last) {
  for (Eigen::Index j = 0; j < group.size(); ++j) {
    if (last.velocities[j] == 0 && last.accelerations[j] == 0) continue;
    Failure failure{FailureKind::kWrongState,
                    {group.joint_names()[j]},
                    {{"velocity", last.velocities[j]}, {"acceleration", last.accelerations[j]}}};
    failure.time = last.time;
    return failure;
  }
  return std::nullopt;
}

/// Of the goals that a configuration reaches, the one that asks least of the way there, or else the path that is
/// claimed. Failing any, the first.
const ResolvedGoal* reached(const MoveProblem& problem, const Config& q, std::size_t claimed) {
  if (problem.goals.size() <= 1) return problem.goals.empty() ? nullptr : problem.goals.data();
  return &*std::ranges::max_element(problem.goals, {}, [&](const ResolvedGoal& goal) {
    if (goal_missed(problem.group(), goal, q)) return std::pair(0, 0.0);
    if (!goal.following) return std::pair(3, 0.0);
    const bool is_claimed = goal.is_path() && static_cast<std::size_t>(&goal - problem.goals.data()) == claimed;
    return std::pair(is_claimed ? 4 : (goal.is_line() ? 2 : 1), goal.following->speed);
  });
}

bool same_action(const Event::Action& given, const TaskStep& step) {
  if (std::holds_alternative<MoveStep>(step)) return false;
  const Event::Action wanted = action_of(step);
  if (given.index() != wanted.index() || object_of(given) != object_of(wanted)) return false;
  if (const auto* attach = std::get_if<AttachStep>(&given)) return attach->link == std::get<AttachStep>(wanted).link;
  const auto* set = std::get_if<SetStep>(&given);
  return set == nullptr || set->values == std::get<SetStep>(wanted).values;
}

/// Whether an event lasts as long as it must. A set that is given no time at all is waited for, however long it takes,
/// which will not do if obstacles move meanwhile.
bool lasts(const Event& given, const Event& proved, bool is_timed) {
  const auto* set = std::get_if<SetStep>(&proved.action);
  if (given.duration == 0 && (proved.duration == 0 || (set != nullptr && set->duration == 0 && !is_timed))) return true;
  return proved.duration > 0 && given.duration >= proved.duration - 1e-9;
}

/// Whether the figures that an event gives are those that were proved. It may leave them out.
bool agrees(const Event& given, const Event& proved) {
  constexpr double kPrecision = 1e-4;  // Metres or radians. Where a finger stops is found to less than this.
  const auto same = [](const JointValues& said, const JointValues& found) {
    return std::ranges::all_of(said, [&found](const auto& joint) {
      const auto known = found.find(joint.first);
      return known != found.end() && std::abs(known->second - joint.second) <= kPrecision;
    });
  };
  const auto* set = std::get_if<SetStep>(&proved.action);
  if (set != nullptr)
    return same(given.from, proved.from) && same(given.reached, proved.reached.empty() ? set->values : proved.reached);
  const auto is_there = [&proved](const Pose& pose) {
    return pose.matrix().isIdentity(0) || (pose.matrix() - proved.pose.matrix()).cwiseAbs().maxCoeff() <= kPrecision;
  };
  const auto* relocate = std::get_if<RelocateStep>(&given.action);
  return is_there(given.pose) && (relocate == nullptr || is_there(relocate->X_WB));
}

/// Walks the steps and the segments together. Each `take` proves one segment and moves on, or says why not.
struct Walk {
  std::optional<Failure> take(const TaskPiece& piece) {
    segment = piece.segment;
    if (piece.is_tail()) return take_tail(piece);
    if (step == request.steps.size()) return wrong_segment();
    return piece.event != nullptr ? take(*piece.event, piece) : take(*piece.moves(), piece);
  }

  std::optional<Failure> take(const Event& event, const TaskPiece& piece) {
    if (!same_action(event.action, request.steps[step]) || !(event.duration >= 0 && event.duration <= kLongestEvent) ||
        piece.stretch.has_value() != request.tracking[step].has_value() ||
        (piece.stretch && (piece.is_first || !tracked)))
      return wrong_segment();
    Outcome<ProvedEvent> outcome = prove_event_in(piece, event.duration);
    if (const auto* failure = std::get_if<Failure>(&outcome)) return *failure;
    auto& proved = std::get<ProvedEvent>(outcome);
    if (!lasts(event, proved.event, request.is_timed) || !agrees(event, proved.event)) return wrong_segment();
    for (const RestingContact& contact : proved.resting)
      rely_on({contact.first, contact.second, contact.distance, 0, event.duration});
    elapsed = whole_nanoseconds(elapsed + event.duration);
    approaching.clear();
    cell = std::move(proved.after);
    ++step;
    return std::nullopt;
  }

  Outcome<ProvedEvent> prove_event_in(const TaskPiece& piece, double duration) {
    if (!piece.stretch || !tracked) return prove_event(request, cell, step, workspace, deadline, duration);
    const Trajectory curve = in_group_order(cell.group(), piece.stretch->trajectory);
    if (auto failure = piece.is_last ? moving_end(cell.group(), curve.points().back()) : std::nullopt)
      return placed(FailurePlace::kTrajectory, *failure);
    return prove_tracking_event(request, cell, step, tracked->body, tracked->aim, curve, workspace, deadline);
  }

  /// The way to rest from moving along with a body.
  std::optional<Failure> take_tail(const TaskPiece& piece) {
    if (piece.is_first || !piece.is_last || !request.tracking[step - 1]) return wrong_segment();
    const MoveProblem problem(request, cell, step, deadline, /*standing=*/true);
    const Trajectory trajectory = in_group_order(problem.group(), piece.moves()->trajectory);
    const CollisionProof proof = prove_legs(trajectory, {{&problem, trajectory.duration()}}, piece);
    if (const auto& failure = proof.failure) {
      --step;
      return placed(FailurePlace::kTrajectory, *failure);
    }
    cell.move_to(trajectory.joint_names(), trajectory.points().back().positions);
    pass(proof, trajectory.duration());
    return std::nullopt;
  }

  CollisionProof prove_legs(const Trajectory& trajectory, const std::vector<Leg>& legs, const TaskPiece& piece) {
    const MoveProblem& problem = *legs.front().problem;
    const MotionKind kind = request.claim == Claim::kPath ? MotionKind::kPath : MotionKind::kTimed;
    CollisionProof proof = prove_motion(trajectory, legs, kind, MotionEnd::kFinal, workspace, deadline);
    if (!proof.failure && request.claim != Claim::kAnyEnds && piece.is_last)
      proof.failure = moving_end(problem.group(), trajectory.points().back());
    if (observe) observe(problem, trajectory, proof, elapsed);
    return proof;
  }

  /// Moves on past a motion that is proved.
  void pass(const CollisionProof& proof, double duration) {
    for (const CollisionProof::Premise& premise : proof.resting) rely_on(premise.contact);
    elapsed = whole_nanoseconds(elapsed + duration);
  }

  /// The robot stands at its start from time 0 until it begins.
  std::optional<Failure> wait_to_begin() {
    if (!request.is_first || request.begins <= 0) return std::nullopt;
    const MoveProblem standing(request, cell, 0, deadline, /*standing=*/true);
    const auto failure = prove_waiting(standing.query(workspace, deadline).at(0), standing.start, request.begins);
    if (failure) elapsed = 0;
    return failure ? std::optional(placed(FailurePlace::kStanding, *failure)) : std::nullopt;
  }

  /// Moves the goals of a step that tracks a body to where they are at its end. Its problem has them at its start.
  std::optional<Failure> carry_goals(std::size_t at, MoveProblem& problem, double until) {
    const auto& tracking = request.tracking[at];
    if (!tracking) return std::nullopt;
    const bool begins = request.begins_tracking(at);
    if (begins)
      tracked = {*std::ranges::find(cell.world().obstacles(), tracking->body, &Obstacle::name),
                 problem.goals[0].poses[0]};
    if (!tracked) return wrong_segment();
    for (ResolvedGoal& goal : problem.goals) {
      Outcome<ResolvedGoal> carried = carried_along(goal, tracked->body, cell.clock.value_or(0), until, !begins);
      if (const auto* failure = std::get_if<Failure>(&carried)) return *failure;
      goal = std::move(std::get<ResolvedGoal>(carried));
    }
    return std::nullopt;
  }

  std::optional<Failure> take(const Motion& motion, const TaskPiece& piece) {
    const double duration = motion.trajectory.duration();
    const std::vector<Arrival> arrivals =
        motion.arrivals.empty() ? std::vector{Arrival{request.given_step(step), 0, duration}} : motion.arrivals;
    if (!are_next_moves(arrivals) || arrivals.back().time != duration) return wrong_segment();
    std::deque<MoveProblem> problems;
    const MoveProblem& problem = problems.emplace_back(request, cell, step, deadline);
    const JointGroup& group = problem.group();
    const Trajectory trajectory = in_group_order(group, motion.trajectory);
    if (auto failure = piece.is_first ? start_failure(problem, trajectory.points().front()) : std::nullopt)
      return placed(FailurePlace::kTrajectory, *failure);
    std::vector<Leg> legs;
    for (const Arrival& arrival : arrivals) {
      if (!legs.empty()) problems.emplace_back(request, cell, step + legs.size(), deadline);
      if (auto failure = carry_goals(step + legs.size(), problems.back(), elapsed + arrival.time)) return failure;
      const Config q = trajectory.sample(arrival.time).positions;
      legs.push_back(
          {&problems.back(), arrival.time, reached(problems.back(), q, arrival.goal_index), arrival.follow_times});
      if (tracked && request.begins_tracking(step + legs.size() - 1)) tracked->aim = legs.back().goal->poses[0];
      cell.move_to(group.joint_names(), q);
      cell.clock = elapsed + arrival.time;
    }
    CollisionProof proof = prove_legs(trajectory, legs, piece);
    if (auto& failure = proof.failure) {
      const auto leg =
          std::find_if(legs.begin(), legs.end() - 1, [&failure](const Leg& one) { return failure->time <= one.until; });
      step += leg - legs.begin();
      if (const auto goals = static_cast<double>(leg->problem->goals.size());
          failure->kind == FailureKind::kGoalMissed && goals > 1)
        failure->amounts["goals"] = goals;
      return placed(FailurePlace::kTrajectory, *failure);
    }
    if (auto failure = broken_approach(problem, proof)) return placed(FailurePlace::kTrajectory, *failure);
    approaching.clear();
    for (const CollisionProof::Premise& premise : proof.resting) {
      if (premise.at_end && !premise.is_free && premise.contact.to == duration) approaching.push_back(premise);
    }
    step += arrivals.size();
    pass(proof, duration);
    return std::nullopt;
  }

  /// Whether they are for the moves that come next, and those may flow into each other.
  [[nodiscard]] bool are_next_moves(const std::vector<Arrival>& arrivals) const {
    const std::vector<TaskStep>& steps = request.steps;
    for (std::size_t i = 0, at = step; i < arrivals.size(); ++i, ++at) {
      if (at >= steps.size() || arrivals[i].step != request.given_step(at) ||
          !std::holds_alternative<MoveStep>(steps[at]))
        return false;
      const double from = i == 0 ? 0 : arrivals[i - 1].time;
      const auto [begin, end] = arrivals[i].follow_times.value_or(FollowTimes{from, from});
      if (!(from <= begin && begin <= end && end <= arrivals[i].time)) return false;
      if (i > 0 && (std::get<MoveStep>(steps[at - 1]).stop || cell.joints_of(steps[at]) != cell.joints_of(steps[step])))
        return false;
    }
    return true;
  }

  /// A motion may begin in a measured state as it was given, or without its noise.
  [[nodiscard]] std::optional<Failure> start_failure(const MoveProblem& problem, const TrajectoryPoint& first) const {
    const JointGroup& group = problem.group();
    if (request.claim == Claim::kAnyEnds) return std::nullopt;
    if (step > 0 || group.joint_names() != cell.group().joint_names())
      return wrong_start(group, first, at_rest(problem.start));
    const std::optional<Failure> failure = wrong_start(group, first, request.start);
    return failure && wrong_start(group, first, without_noise(group, request.start)) ? failure : std::nullopt;
  }

  [[nodiscard]] Failure wrong_segment() const {
    return {FailureKind::kWrongSegment, {}, {{"segment", static_cast<double>(segment)}}};
  }

  /// A motion that ends in a resting contact for the sake of a later event must be followed by one that carries on into
  /// that contact, as if the two were one.
  [[nodiscard]] std::optional<Failure> broken_approach(const MoveProblem& problem, const CollisionProof& next) {
    for (const CollisionProof::Premise& begun : approaching) {
      const auto carries_on = [&begun](const CollisionProof::Premise& premise) {
        return premise.at_end && premise.pair == begun.pair && premise.contact.from == 0 &&
               premise.contact.distance <= begun.contact.distance + 2 * kRestingPlay;
      };
      if (std::ranges::any_of(next.resting, carries_on)) continue;
      const Query query = problem.query(workspace, deadline);
      const std::vector<Contact> near = contacts(query, problem.start.data(), kRestingPlay);
      const auto contact = std::ranges::find(near, begun.pair, &Contact::pair);
      if (contact != near.end()) return contact_failure(query, problem.start, {*contact});
    }
    return std::nullopt;
  }

  void rely_on(RestingContact contact) {
    contact.from = whole_nanoseconds(elapsed + contact.from);
    contact.to = whole_nanoseconds(elapsed + contact.to);
    // The spans of one pair that meet or overlap are one.
    const auto known = std::find_if(resting.rbegin(), resting.rend(), [&contact](const RestingContact& other) {
      return other.first == contact.first && other.second == contact.second;
    });
    if (known == resting.rend() || known->to + 1e-9 < contact.from) {
      resting.push_back(std::move(contact));
      return;
    }
    known->distance = std::min(known->distance, contact.distance);
    known->from = std::min(known->from, contact.from);
    known->to = std::max(known->to, contact.to);
  }

  /// The body that the robot last moved along with, and the goal by which it began to.
  struct Tracked {
    Obstacle body;
    ResolvedPose aim;
  };

  const Request& request;
  const Deadline& deadline;
  const MotionObserver& observe;
  CellState cell = request.cell;
  CollisionWorkspace workspace{};
  std::size_t segment = 0;
  std::size_t step = 0;
  double elapsed = request.begins;
  std::optional<Tracked> tracked{};
  std::vector<RestingContact> resting{};
  std::vector<CollisionProof::Premise> approaching{};  ///< What the last motion ended in, with no event since.
};
}  // namespace

CheckResult prove(const Request& request, const std::vector<Segment>& segments, const Deadline& deadline,
                  const MotionObserver& observe, const PieceObserver& follow) {
  Walk walk{request, deadline, observe};
  std::optional<Failure> failure = walk.wait_to_begin();
  for (const TaskPiece& piece : in_pieces(segments)) {
    if (failure) break;
    walk.cell.clock = walk.elapsed;
    const std::size_t step = walk.step;
    const std::optional<CellState> before = follow ? std::optional(walk.cell) : std::nullopt;
    failure = walk.take(piece);
    walk.cell.clock = walk.elapsed;
    if (before && !failure) follow({piece, step, *before, walk.cell});
  }
  if (!failure && walk.step < request.steps.size()) failure = Failure{FailureKind::kWrongSegment};
  const auto ends_at_rest = [&] {
    return request.claim != Claim::kAnyEnds ||
           !is_moving(
               without_noise(request.cell.group(), std::get<Motion>(segments.back()).trajectory.points().back()));
  };
  if (!failure && request.is_timed && request.is_final && ends_at_rest()) {
    failure = prove_aftermath(walk.cell, walk.workspace, deadline);
  }
  if (!failure) return {.status = Status::kSuccess, .resting_contacts = std::move(walk.resting)};
  if (request.is_task && walk.step < request.steps.size()) failure->step = request.given_step(walk.step);
  const double time = walk.elapsed + failure->time.value_or(0);
  failure->time = time;
  return failed(CheckResult{.time = time}, std::move(*failure), request.titles);
}
}  // namespace clearway::detail
