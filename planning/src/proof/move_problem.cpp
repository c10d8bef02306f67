#include "planning/src/proof/move_problem.hpp"

#include <algorithm>

#include "clearway/model/internal/sensor_noise.hpp"
#include "clearway/trajectory/internal/splice.hpp"
#include "planning/src/proof/premises.hpp"

namespace clearway::detail {
namespace {
constexpr double kRounding = 1e-9;

std::optional<Failure> held_out_of_limits(const JointGroup& group) {
  if (group.held().empty()) return std::nullopt;
  for (const Joint& joint : group.robot().joints()) {
    const auto held = group.held().find(joint.mimic ? joint.mimic->joint : joint.name);
    if (held == group.held().end()) continue;
    const Mimic mimic = joint.mimic.value_or(Mimic{});
    const auto follow = [&mimic](double value) { return mimic.multiplier * value + mimic.offset; };
    const Joint& source = group.robot().joints()[group.robot().joint_index(held->first)];
    const auto [least, most] = std::minmax({follow(source.lower), follow(source.upper)});
    // As in a planned group, limits that would leave the source no room to move are a slip in the description.
    if (joint.mimic && !(std::min(most, joint.upper) - std::max(least, joint.lower) > kRounding)) continue;
    const double slack = std::max(play_of(joint), std::abs(mimic.multiplier) * play_of(source));
    if (auto failure =
            past_limit(FailureKind::kPositionLimit, joint.name, follow(held->second), joint.lower, joint.upper, slack))
      return failure;
  }
  return std::nullopt;
}

std::optional<Failure> outside(const JointGroup& group, const JointLimits& limits, const Config& q, double slack) {
  for (Eigen::Index j = 0; j < q.size(); ++j) {
    if (auto failure = past_limit(FailureKind::kPositionLimit, group.joint_names()[j], q[j], limits.lower[j],
                                  limits.upper[j], slack))
      return failure;
  }
  return std::nullopt;
}

/// The rules for the two ends of a step, from the grasps behind it and the events ahead of it.
void find_resting_rules(const Request& request, std::size_t step, MoveProblem& problem) {
  RestingRules& leaving = problem.leaving = {.at_start = true, .in_task = request.is_task};
  RestingRules& arriving = problem.arriving;
  if (!request.is_task) return;
  const BodyIndex& bodies = bodies_of(*problem.world);
  const std::vector<TaskStep>& steps = request.steps;
  const bool moves = step < steps.size() && std::holds_alternative<MoveStep>(steps[step]);
  if (!moves) leaving.event_end = problem.start;
  for (std::size_t next = moves ? step + 1 : step; next < steps.size(); ++next) {
    const auto* move = std::get_if<MoveStep>(&steps[next]);
    if (move != nullptr && !(moves && has_line(move->goals))) break;
    if (const auto* attach = std::get_if<AttachStep>(&steps[next]))
      arriving.grasps.emplace_back(request.cell.group(), bodies, *attach);
    if (const auto* detach = std::get_if<DetachStep>(&steps[next]))
      arriving.parts.push_back(bodies.find(detach->object, "a detach").back());
  }
  leaving.grasps = arriving.grasps;  // A gripper that is about to take a part may already rest on it.
  for (Grasp& grasp : leaving.grasps) grasp.any_depth = !moves;
  for (const AttachStep& grasp : problem.cell.released())
    leaving.grasps.emplace_back(request.cell.group(), bodies, grasp).any_depth = true;
  for (const std::string& part : request.parts) leaving.parts.push_back(bodies.find(part, "a step").back());
}
}  // namespace

MoveProblem::MoveProblem(const Request& request, CellState before, std::size_t step, const Deadline& deadline,
                         bool standing)
    : cell(std::move(before)),
      model(cell.model(standing ? cell.group().joint_names() : cell.joints_of(request.steps[step]))),
      world(cell.prepare(model, deadline)),
      start(cell.config(group().joint_names())),
      limits(group().limits()) {
  require_sound_premises(cell.group(), cell.world(), cell.set_joints());
  limits.lower = limits.lower.cwiseMin(start);
  limits.upper = limits.upper.cwiseMax(start);
  const auto* move = standing ? nullptr : std::get_if<MoveStep>(&request.steps[step]);
  for (const TiltConstraint& tilt : request.constraints) {
    // During an event, a constraint on a part that lies in the world has nothing to say.
    const bool lies = move == nullptr && !group().robot().find_link(tilt.link) &&
                      std::ranges::count(cell.world().obstacles(), tilt.link, &Obstacle::name) > 0;
    if (!lies) constraints.push_back(make_tilt(group(), cell.world(), tilt));
  }
  if (move != nullptr) {
    for (const TiltConstraint& tilt : move->constraints) constraints.push_back(make_tilt(group(), cell.world(), tilt));
    if (request.claim != Claim::kAnyEnds) goals = resolve_goals(group(), cell.world(), move->goals, start);
  }
  if (!request.torque_limits.empty()) torque.emplace(group(), cell.world(), request.torque_limits);
  find_resting_rules(request, step, *this);
}

std::optional<Failure> MoveProblem::start_out_of_limits() const {
  if (auto failure = outside(group(), group().limits(), start, kEncoderNoise + 1e-12)) return failure;
  return held_out_of_limits(group());
}

std::optional<Failure> MoveProblem::out_of_limits(const Config& q) const {
  return outside(group(), limits, q, kRounding);
}

std::optional<Failure> MoveProblem::broken_constraint(const Config& q) const {
  const auto broken = [&q](const Constraint& constraint) {
    const Constraint::Value value = constraint.value(at_rest(q));
    return value.holds() ? std::nullopt : std::optional(constraint.failure(value));
  };
  for (const ConstraintPointer& constraint : constraints) {
    if (auto failure = broken(*constraint)) return failure;
  }
  return torque ? broken(torque->with(TorqueConstraint::Mode::kHolding, torque->limits())) : std::nullopt;
}

Outcome<std::vector<Resting>> MoveProblem::check_start(CollisionWorkspace& workspace, const Deadline& deadline) const {
  std::optional<Failure> failure = start_out_of_limits();
  if (!failure) failure = broken_constraint(start);
  if (failure) return placed(FailurePlace::kStart, *failure);
  RestingContacts found = resting_contacts(query(workspace, deadline), start, leaving);
  if (found.refused.empty()) return std::move(found.permitted);
  return placed(FailurePlace::kStart, contact_failure(query(workspace, deadline), start, found.refused));
}

double MoveProblem::least_time(const Config& from, const Config& to) const {
  double longest = 0;
  for (Eigen::Index j = 0; j < from.size(); ++j) {
    const double distance = std::abs(to[j] - from[j]);
    const double v = limits.velocity[j];
    const double a = limits.acceleration[j];
    longest = std::max(longest, distance * a > v * v ? distance / v + v / a : 2 * std::sqrt(distance / a));
  }
  return longest;
}

std::optional<Failure> past_limit(FailureKind kind, const std::string& joint, double value, double lower, double upper,
                                  double slack) {
  if (value >= lower - slack && value <= upper + slack) return std::nullopt;
  return Failure{kind, {joint}, {{"value", value}, {"limit", value < lower ? lower : upper}}};
}
}  // namespace clearway::detail
