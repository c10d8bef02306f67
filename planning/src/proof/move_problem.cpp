#include "planning/src/proof/move_problem.hpp"

#include <algorithm>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/model/internal/joint_drive.hpp"
#include "clearway/model/internal/sensor_noise.hpp"
#include "clearway/trajectory/internal/splice.hpp"
#include "planning/src/proof/premises.hpp"

namespace clearway::detail {
namespace {
constexpr double kRounding = 1e-9;

std::optional<Failure> outside(const JointGroup& group, const JointLimits& limits, const Config& q, double slack) {
  for (Eigen::Index j = 0; j < q.size(); ++j) {
    if (auto failure = past_limit(FailureKind::kPositionLimit, group.joint_names()[j], q[j], limits.lower[j],
                                  limits.upper[j], slack))
      return failure;
  }
  return std::nullopt;
}

bool changes_bodies(const TaskStep& step) {
  return std::holds_alternative<AddStep>(step) || std::holds_alternative<RelocateStep>(step) ||
         std::holds_alternative<RemoveStep>(step);
}

/// The rules for the two ends of a step, from the grasps behind it and the events ahead of it.
void find_resting_rules(const Request& request, std::size_t step, bool moves, MoveProblem& problem) {
  RestingRules& leaving = problem.leaving = {.at_start = true, .in_task = request.is_task};
  RestingRules& arriving = problem.arriving;
  if (!request.is_task) return;
  const BodyIndex& bodies = bodies_of(*problem.world);
  const std::vector<TaskStep>& steps = request.steps;
  if (!moves) leaving.event_end = problem.start;
  std::set<std::string> changed;  // What a later step takes or leaves may not be the body that is there now.
  for (std::size_t next = moves ? step + 1 : step; next < steps.size(); ++next) {
    const auto* move = std::get_if<MoveStep>(&steps[next]);
    if (move != nullptr && !(moves && has_line(move->goals))) break;
    if (changes_bodies(steps[next])) changed.insert(object_of(action_of(steps[next])));
    const auto* attach = std::get_if<AttachStep>(&steps[next]);
    const auto is_changed = [&changed](const std::string& name) { return changed.contains(name); };
    if (attach != nullptr && !is_changed(attach->object) && std::ranges::none_of(attach->touch_links, is_changed))
      arriving.grasps.emplace_back(request.cell.group(), bodies, *attach);
    if (const auto* detach = std::get_if<DetachStep>(&steps[next]); detach != nullptr && !is_changed(detach->object))
      arriving.parts.push_back(bodies.find(detach->object, "a detach").back());
  }
  leaving.grasps = arriving.grasps;  // A gripper that is about to take a part may already rest on it.
  // Fingers may be told to close deep into a part, but no body appears there.
  const std::string arrived = step > 0 && changes_bodies(steps[step - 1]) ? object_of(action_of(steps[step - 1])) : "";
  for (Grasp& grasp : leaving.grasps) grasp.any_depth = !moves && bodies.name(grasp.part) != arrived;
  for (const AttachStep& grasp : problem.cell.released())
    leaving.grasps.emplace_back(request.cell.group(), bodies, grasp).any_depth = true;
  const World& world = problem.cell.world();
  for (std::size_t i = 0; i < world.attached().size() + world.obstacles().size(); ++i) {
    if (request.parts.contains(bodies.name(bodies.of_part(i)))) leaving.parts.push_back(bodies.of_part(i));
  }
}

/// Moves a grasp, or a place for a part, to where its approach begins.
void stand_off(const Offset& offset, ResolvedPose& goal) {
  const auto& [xyz, axes] = offset;
  if (axes == Relative::kWorld) {
    if (!goal.tool.base.empty() && !xyz.isZero(0))
      throw InputError("planned joints move the frame, so give the approach in the tool's axes, not the world's");
    goal.pose.X_WL.translation() += xyz;
    return;
  }
  const Eigen::Vector3d in_tool = goal.tool.X_LT.linear().transpose() * xyz;
  if (goal.pose.free_axis && goal.pose.free_axis->cross(in_tool).norm() > goal.pose.position_tolerance)
    throw InputError("an approach in the tool's axes must be along the free axis; give it in the world's axes");
  goal.pose.X_WL.translate(in_tool);
}

std::vector<ResolvedGoal> goals_of(const Request& request, std::size_t step, const JointGroup& group,
                                   const World& world, const Config& start) {
  std::vector<ResolvedGoal> goals = resolve_goals(group, world, std::get<MoveStep>(request.steps[step]).goals, start);
  if (const auto& standoff = request.origins[step].standoff) {
    for (ResolvedGoal& goal : goals) stand_off(*standoff, goal.poses.front());
  }
  return goals;
}

/// Whether a constraint's name is that of a part which is not carried just now. The constraint then says nothing.
bool lies(const Request& request, const World& world, const Robot& robot, const std::string& name) {
  return request.parts.contains(name) && !robot.find_link(name) &&
         std::ranges::count(world.attached(), name, &AttachedBody::name) == 0;
}

/// @param move  Null for an event.
std::vector<SpeedLimit> speed_limits_of(const Request& request, const MoveStep* move, const JointGroup& group,
                                        const World& world) {
  std::vector<SpeedLimit> limits = request.common.speed_limits;
  std::erase_if(limits, [&](const SpeedLimit& limit) { return lies(request, world, group.robot(), limit.link); });
  if (move != nullptr) limits.insert(limits.end(), move->speed_limits.begin(), move->speed_limits.end());
  for (const auto& [link, speed] : limits) {
    (void)ToolFrame(group, world, link);
    if (!(speed > 0 && std::isfinite(speed)))
      throw InputError("the speed limit of " + quote(link) + " is " + number(speed) + ", but must be above 0 m/s");
  }
  return limits;
}

std::vector<ConstraintPointer> tilts_of(const Request& request, const MoveStep* move, const JointGroup& group,
                                        const World& world) {
  std::vector<ConstraintPointer> tilts;
  for (const TiltConstraint& tilt : request.common.tilts) {
    if (!lies(request, world, group.robot(), tilt.link)) tilts.push_back(make_tilt(group, world, tilt));
  }
  if (move == nullptr) return tilts;
  for (const TiltConstraint& tilt : move->constraints) tilts.push_back(make_tilt(group, world, tilt));
  return tilts;
}
}  // namespace

std::optional<Failure> held_out_of_limits(const JointGroup& group) {
  if (group.held().empty()) return std::nullopt;
  for (const Joint& joint : group.robot().joints()) {
    const auto held = group.held().find(driver_of(joint));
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

void require_valid_steps(const Request& request, const Deadline& deadline) {
  const std::vector<TaskStep>& task = request.steps;
  CellState cell = request.cell;
  for (std::size_t step = 0; request.is_task && step < task.size(); ++step) {
    deadline.check();
    try {
      const auto* move = std::get_if<MoveStep>(&task[step]);
      if (move == nullptr) {
        cell.apply(action_of(task[step]));
        continue;
      }
      const JointGroup group = cell.model(cell.joints_of(task[step])).group();
      (void)goals_of(request, step, group, cell.world(), cell.config(group.joint_names()));
      (void)speed_limits_of(request, move, group, cell.world());
      (void)tilts_of(request, move, group, cell.world());
    } catch (const InputError& error) {
      throw InputError(request.titles[request.given_step(step)], error.what());
    }
  }
}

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
  constraints = tilts_of(request, move, group(), cell.world());
  if (move != nullptr && request.claim != Claim::kAnyEnds)
    goals = request.tracking[step] ? goals_of(request, step, group(), cell.world().at(cell.clock.value_or(0)), start)
                                   : goals_of(request, step, group(), cell.world(), start);
  speed_limits = speed_limits_of(request, move, group(), cell.world());
  if (!request.torque_limits.empty()) torque.emplace(group(), cell.world(), request.torque_limits);
  find_resting_rules(request, step, move != nullptr, *this);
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
