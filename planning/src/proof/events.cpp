#include "planning/src/proof/events.hpp"

#include <algorithm>

#include "clearway/trajectory/internal/splice.hpp"
#include "planning/src/proof/set_timing.hpp"
#include "planning/src/proof/standing.hpp"

namespace clearway::detail {
namespace {
/// A part is at a gripper if it is this near any of it, or its link's origin. More would suit a longer tool that the
/// model leaves out, and pass a larger slip in a grasp's pose.
constexpr double kMaxGraspDistance = 0.05;

std::optional<Failure> not_at_gripper(const MoveProblem& problem, const AttachStep& step, const Query& query) {
  const BodyIndex& bodies = bodies_of(query.world);
  const Robot& robot = problem.group().robot();
  const Grasp grasp(problem.cell.group(), bodies, step);
  double least = origin_distance(query, problem.start.data(), robot.link_index(step.link), grasp.part);
  for (int body = static_cast<int>(bodies.first_obstacle()) - 1; body >= 0 && least > kMaxGraspDistance; --body) {
    if (grasp.is_gripper(bodies, BodyId{body}))
      least = distance(query, problem.start.data(), {BodyId{body}, grasp.part}, least);
  }
  if (least <= kMaxGraspDistance) return std::nullopt;
  return Failure{
      FailureKind::kNotAtGripper, {step.object, step.link}, {{"distance", least}, {"limit", kMaxGraspDistance}}};
}

std::optional<Failure> prove_set(const Request& request, std::size_t step, CollisionWorkspace& workspace,
                                 const Deadline& deadline, double lasting, ProvedEvent& proved) {
  MoveProblem problem(request, proved.after, step, deadline);
  problem.cell.clock.reset();  // The sweep's times only count its corners.
  const JointGroup& group = problem.group();
  const auto& [values, duration] = std::get<SetStep>(request.steps[step]);
  const Config end = group.config(values, problem.start);
  if (const auto failure = problem.out_of_limits(end)) return placed(FailurePlace::kGoal, *failure);
  const Path corners = closing_path(request, step, problem, end, workspace, deadline);
  problem.leaving.event_end = corners.back();
  const Trajectory sweep = through_corners(group.joint_names(), corners);
  const Leg leg{&problem, sweep.duration()};
  CollisionProof proof = prove_motion(sweep, {&leg, 1}, MotionKind::kPath, MotionEnd::kFinal, workspace, deadline);
  if (proof.failure) {
    Failure failure = on_path(*proof.failure);
    const double corner = failure.amounts.extract("waypoint").mapped();
    failure.amounts["progress"] = (corner + failure.amounts["progress"]) / std::max(sweep.duration(), 1.0);
    return placed(FailurePlace::kSweep, failure);
  }
  const Outcome<double> seconds = time_set(problem, corners.back(), duration, deadline);
  if (const auto* failure = std::get_if<Failure>(&seconds)) return placed(FailurePlace::kSweep, *failure);
  proved.event.duration = std::get<double>(seconds);
  if (request.is_timed && duration == 0 && lasting == 0) proved.event.duration = whole_ticks(proved.event.duration);
  problem.cell.clock = proved.after.clock;
  if (auto failure = prove_set_among_movers(problem.query(workspace, deadline), problem, corners.back(),
                                            std::max(lasting, proved.event.duration)))
    return placed(FailurePlace::kSweep, *failure);
  proved.event.from = values_of(group, problem.start);
  proved.after.move_to(group.joint_names(), corners.back());
  if (corners.back() != end) proved.event.reached = values_of(group, corners.back());
  for (const CollisionProof::Premise& premise : proof.resting) proved.resting.push_back(premise.contact);
  return std::nullopt;
}

/// A move proves where it begins and ends, but an event proves nothing of the kind.
std::optional<Failure> prove_standing(const MoveProblem& problem, CollisionWorkspace& workspace,
                                      const Deadline& deadline, ProvedEvent& proved) {
  const Outcome<std::vector<Resting>> outcome = problem.check_start(workspace, deadline);
  if (const auto* failure = std::get_if<Failure>(&outcome)) return *failure;
  const BodyIndex& bodies = bodies_of(*problem.world);
  for (const auto& [contact, rule, must_leave] : std::get<0>(outcome))
    proved.resting.push_back({bodies.name(contact.pair.first), bodies.name(contact.pair.second), rule.distance});
  return std::nullopt;
}
}  // namespace

Outcome<ProvedEvent> prove_event(const Request& request, const CellState& cell, std::size_t step,
                                 CollisionWorkspace& workspace, const Deadline& deadline, double lasting) {
  ProvedEvent proved{{step, action_of(request.steps[step])}, cell, {}};
  const auto* attach = std::get_if<AttachStep>(&proved.event.action);
  if (step == 0 || attach != nullptr) {
    const MoveProblem standing(request, cell, step, deadline, /*standing=*/true);
    if (auto failure = step == 0 ? prove_standing(standing, workspace, deadline, proved) : std::nullopt)
      return *failure;
    if (auto failure =
            attach != nullptr ? not_at_gripper(standing, *attach, standing.query(workspace, deadline)) : std::nullopt)
      return *failure;
  }
  if (!std::holds_alternative<SetStep>(proved.event.action)) {
    proved.event.pose = proved.after.apply(proved.event.action);
  } else if (const auto failure = prove_set(request, step, workspace, deadline, lasting, proved)) {
    return *failure;
  }
  if (const auto* wait = std::get_if<WaitStep>(&proved.event.action)) {
    proved.event.duration = wait->duration;
    const MoveProblem standing(request, cell, step, deadline, /*standing=*/true);
    if (auto failure =
            prove_waiting(standing.query(workspace, deadline), standing.start, std::max(lasting, wait->duration)))
      return placed(FailurePlace::kStanding, *failure);
  }
  if (auto& clock = proved.after.clock) clock = whole_nanoseconds(*clock + std::max(lasting, proved.event.duration));
  const bool arrives =
      std::holds_alternative<AddStep>(proved.event.action) || std::holds_alternative<RelocateStep>(proved.event.action);
  if (step + 1 < request.steps.size() && !arrives) return proved;
  const auto failure =
      prove_standing({request, proved.after, step + 1, deadline, /*standing=*/true}, workspace, deadline, proved);
  return failure ? Outcome<ProvedEvent>(placed(FailurePlace::kAfterwards, *failure)) : std::move(proved);
}
}  // namespace clearway::detail
