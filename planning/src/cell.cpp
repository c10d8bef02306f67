#include "planning/src/cell.hpp"

#include <algorithm>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/model/internal/torque_limits.hpp"
#include "clearway/trajectory/internal/splice.hpp"
#include "planning/src/proof/premises.hpp"
#include "planning/src/request.hpp"

namespace clearway::detail {
namespace {
constexpr std::size_t kMaxModels = 64;
constexpr std::size_t kMaxSteps = 1000;

bool has(const std::vector<std::string>& names, const std::string& name) { return std::ranges::count(names, name) > 0; }

/// The finite ones, by name.
JointValues by_name(const JointGroup& group, const Config& limits) {
  JointValues values;
  for (Eigen::Index j = 0; j < limits.size(); ++j) {
    if (std::isfinite(limits[j])) values[group.joint_names()[j]] = limits[j];
  }
  return values;
}

/// Adds the pairs of a part with the links that are fixed to `link`, or hang from those: the gripper.
void add_gripper(const Robot& robot, const std::string& link, const std::vector<std::string>& touch_links,
                 const std::string& part, RestRules& rules) {
  std::size_t root = robot.link_index(link);
  while (root > 0 && robot.joints()[root - 1].type == JointType::kFixed)
    root = robot.link_index(robot.joints()[root - 1].parent);
  // Links are in depth-first order, so those that hang from one follow it.
  for (std::size_t i = root; i < robot.links().size(); ++i) {
    if (i > root && robot.link_index(robot.joints()[i - 1].parent) < root) break;
    rules.hand.emplace_back(robot.links()[i].name, part);
  }
  for (const std::string& touching : touch_links) rules.grip.emplace_back(touching, part);
}

/// The constraints whose links or bodies are on the robot now.
std::vector<TiltConstraint> on_robot(const Cell& cell, const Robot& robot, std::vector<TiltConstraint> constraints) {
  std::erase_if(constraints, [&](const TiltConstraint& one) {
    return !robot.find_link(one.link) && std::ranges::count(cell.world().obstacles(), one.link, &Obstacle::name) > 0;
  });
  return constraints;
}

template <class Body>
std::vector<Body> parts_named(const std::vector<Body>& bodies, const std::string& name, const char* kind) {
  std::vector<Body> parts;
  std::ranges::copy_if(bodies, std::back_inserter(parts), [&name](const Body& body) { return body.name == name; });
  if (!parts.empty()) return parts;
  std::vector<std::string> known;
  known.reserve(bodies.size());
  for (const Body& body : bodies) known.push_back(body.name);
  throw InputError(quote(name) + " is not " + kind + " at this step" + did_you_mean(name, known));
}
}  // namespace

Cell::Cell(const CollisionModel& model, World world, ConfigView start, const std::vector<TaskStep>& task)
    : models_(std::make_shared<std::vector<CollisionModel>>(1, model)),
      world_(std::move(world)),
      joints_(model.group().held()),
      torque_limits_(torque_limits(model.group(), loaded_links(world_, task))) {
  require_sound_premises(group(), world_);
  require_checkable(start, group(), "the start");
  move_to(group().joint_names(), start);
}

Config Cell::config(const std::vector<std::string>& joint_names) const {
  Config q(joint_names.size());
  for (Eigen::Index j = 0; j < q.size(); ++j) q[j] = joints_.at(joint_names[j]);
  return q;
}

CollisionModel Cell::model(const std::vector<std::string>& joint_names) const {
  const auto fits = [&](const CollisionModel& model) {
    return model.group().joint_names() == joint_names &&
           std::ranges::all_of(model.group().held(),
                               [this](const auto& held) { return joints_.at(held.first) == held.second; });
  };
  if (const auto known = std::ranges::find_if(*models_, fits); known != models_->end()) return *known;
  const JointLimits& limits = group().limits();
  GroupOptions options{.velocity = by_name(group(), limits.velocity),
                       .acceleration = by_name(group(), limits.acceleration),
                       .jerk = by_name(group(), limits.jerk),
                       .torque = group().options().torque,
                       .held = joints_};
  CollisionModel made(JointGroup(group().robot(), joint_names, options), models_->front());
  if (models_->size() == kMaxModels) models_->erase(models_->begin() + 1);
  return models_->emplace_back(std::move(made));
}

std::unique_ptr<Problem> Cell::problem(const std::vector<std::string>& joint_names, std::uint64_t seed,
                                       const std::vector<TiltConstraint>& constraints, const RestRules& leaving) const {
  require_sound_premises(group(), world_, joints_);
  const auto make = [&](const World& world) {
    return std::make_unique<Problem>(model(joint_names), world, config(joint_names), seed, constraints, torque_limits_);
  };
  std::unique_ptr<Problem> problem = make(world_);
  std::optional<World> settled = leaving.may_stay ? without_still_rests(*problem, leaving) : std::nullopt;
  if (!settled) return problem;
  const auto kept = std::make_shared<const World>(std::move(*settled));
  problem = make(*kept);
  problem->own_world = kept;
  return problem;
}

std::vector<std::string> Cell::joints_of(const MoveStep& step) const {
  if (std::holds_alternative<std::monostate>(step.group)) return group().joint_names();
  const auto* name = std::get_if<std::string>(&step.group);
  const JointGroup chosen = name != nullptr
                                ? JointGroup(group().robot(), std::string_view(*name))
                                : JointGroup(group().robot(), std::get<std::vector<std::string>>(step.group));
  if (chosen.size() == 0) throw InputError("the move's group has no joints");
  for (const std::string& joint : chosen.joint_names()) {
    if (!has(group().joint_names(), joint))
      throw InputError("joint " + quote(joint) + " is in the move's group, but not in the task's; add it to that");
  }
  return chosen.joint_names();
}

std::vector<std::string> Cell::joints_of(const SetStep& step) const {
  const Robot& robot = group().robot();
  std::vector<std::string> names;
  for (const auto& [name, value] : step.values) {
    const Joint& joint = robot.joints()[robot.joint_index(name)];
    const std::string& driver = joint.mimic ? joint.mimic->joint : name;
    if (has(group().joint_names(), driver)) {
      throw InputError("joint " + quote(driver) +
                       " is in the group that moves are planned for; take it out of the group, or use a move");
    }
    if (!has(names, driver)) names.push_back(driver);
  }
  if (names.empty()) throw InputError("it sets no joint; give a value to at least one");
  return names;
}

void Cell::move_to(const std::vector<std::string>& joint_names, const Config& q) {
  for (Eigen::Index j = 0; j < q.size(); ++j) joints_[joint_names[j]] = q[j];
}

Pose Cell::link_pose(const std::string& link) const {
  const std::vector<std::string> names = group().joint_names();
  return clearway::link_pose(model(names).group(), link, config(names));
}

void Cell::remove_keeping_allowed(const std::string& name) {
  const std::vector<NamePair> allowed = world_.allowed_collisions();
  world_.remove(name);
  for (const auto& [first, second] : allowed) {
    if (first == name || second == name) world_.allow_collision(first, second);
  }
}

Pose Cell::attach(const AttachStep& step) {
  if (std::ranges::count(world_.attached(), step.object, &AttachedBody::name) > 0)
    throw InputError(quote(step.object) + " is already attached; detach it first");
  const std::vector<Obstacle> parts = parts_named(world_.obstacles(), step.object, "an obstacle");
  for (const std::string& link : step.touch_links) (void)group().robot().link_index(link);
  const Pose X_LW = link_pose(step.link).inverse();
  remove_keeping_allowed(step.object);
  for (const Obstacle& part : parts)
    world_.attach({part.name, part.shape, step.link, X_LW * part.X_WB, step.touch_links, part.mass});
  for (std::vector<NamePair>* pairs : {&released_.hand, &released_.grip})
    std::erase_if(*pairs, [&step](const NamePair& pair) { return pair.second == step.object; });
  return X_LW * parts.front().X_WB;
}

Pose Cell::detach(const DetachStep& step) {
  const std::vector<AttachedBody> parts = parts_named(world_.attached(), step.object, "attached");
  remove_keeping_allowed(step.object);
  for (const AttachedBody& part : parts) {
    world_.add({part.name, part.shape, link_pose(part.link) * part.X_LB, part.mass});
    add_gripper(group().robot(), part.link, part.touch_links, part.name, released_);
  }
  return world_.obstacles()[world_.obstacles().size() - parts.size()].X_WB;
}

Event Cell::apply(std::size_t step, const Event::Action& action) {
  if (const auto* attaching = std::get_if<AttachStep>(&action)) return {step, action, attach(*attaching)};
  if (const auto* detaching = std::get_if<DetachStep>(&action)) return {step, action, detach(*detaching)};
  const auto& set = std::get<SetStep>(action);
  const std::vector<std::string> names = joints_of(set);
  const JointGroup moved = model(names).group();
  const Config q = moved.config(set.values, config(names));
  require_checkable(q, moved, "the step");
  move_to(names, q);
  return {step, action};
}

/// What the events from a step on call for, up to the next move or, with `past_lines`, the next that is not straight.
RestRules Cell::rests_for(const std::vector<TaskStep>& task, std::size_t first, bool past_lines) const {
  RestRules rules;
  for (std::size_t next = first; next < task.size(); ++next) {
    if (const auto* move = std::get_if<MoveStep>(&task[next]);
        move != nullptr && !(past_lines && has_line(move->goals)))
      break;
    if (const auto* attaching = std::get_if<AttachStep>(&task[next]))
      add_gripper(group().robot(), attaching->link, attaching->touch_links, attaching->object, rules);
    if (const auto* detaching = std::get_if<DetachStep>(&task[next])) rules.parts.push_back(detaching->object);
  }
  return rules;
}

EndRules Cell::rules(const std::vector<TaskStep>& task, std::size_t step) const {
  const bool sets = std::holds_alternative<SetStep>(task[step]);
  EndRules rules{released_, rests_for(task, step + 1, !sets)};
  rules.leaving.anything = rules.leaving.may_stay = true;
  // A gripper that is about to take a part may already be at rest on it.
  rules.leaving.hand.insert(rules.leaving.hand.end(), rules.arriving.hand.begin(), rules.arriving.hand.end());
  if (sets) rules.leaving.grip.insert(rules.leaving.grip.end(), rules.arriving.grip.begin(), rules.arriving.grip.end());
  rules.leaving.gripping = rules.arriving.gripping = sets;
  return rules;
}

std::optional<Failure> Cell::standing_failure(const std::vector<TaskStep>& task, std::size_t step,
                                              const std::vector<TiltConstraint>& constraints) const {
  RestRules rules = rests_for(task, step, false);
  rules.anything = true;
  rules.hand.insert(rules.hand.end(), released_.hand.begin(), released_.hand.end());
  rules.grip.insert(rules.grip.end(), released_.grip.begin(), released_.grip.end());
  const std::unique_ptr<Problem> here =
      problem(group().joint_names(), 0, on_robot(*this, group().robot(), constraints), rules);
  std::optional<Failure> failure = here->start_failure();
  if (!failure && !may_rest(*here, here->start, rules))
    failure = Failure{Status::kStartInCollision, "the start " + here->describe_contacts(here->start)};
  if (failure && step > 0) failure->message.replace(0, std::string_view("the start").size(), "afterwards the robot");
  return failure;
}

Event::Action action_of(const TaskStep& step) {
  if (const auto* attaching = std::get_if<AttachStep>(&step)) return *attaching;
  if (const auto* detaching = std::get_if<DetachStep>(&step)) return *detaching;
  return std::get<SetStep>(step);
}

std::string step_title(const std::vector<TaskStep>& task, std::size_t step) {
  std::string kind = std::holds_alternative<MoveStep>(task[step]) ? "move" : "set";
  if (const auto* attaching = std::get_if<AttachStep>(&task[step])) kind = "attach " + quote(attaching->object);
  if (const auto* detaching = std::get_if<DetachStep>(&task[step])) kind = "detach " + quote(detaching->object);
  return "step " + std::to_string(step) + " (" + kind + ")";
}

std::vector<TiltConstraint> constraints_of(const MoveStep& step, std::vector<TiltConstraint> common) {
  common.insert(common.end(), step.constraints.begin(), step.constraints.end());
  return common;
}

void require_valid(Cell cell, const std::vector<TaskStep>& task, const std::vector<TiltConstraint>& constraints) {
  if (task.empty() || task.size() > kMaxSteps) {
    throw InputError("the task has " + std::to_string(task.size()) + " steps, but must have from 1 to " +
                     std::to_string(kMaxSteps));
  }
  for (std::size_t step = 0; step < task.size(); ++step) {
    try {
      const auto* move = std::get_if<MoveStep>(&task[step]);
      if (move == nullptr) {
        cell.apply(step, action_of(task[step]));
        continue;
      }
      const JointGroup group = cell.model(cell.joints_of(*move)).group();
      (void)resolve_goals(group, cell.world(), move->goals, cell.config(group.joint_names()));
      for (const TiltConstraint& constraint : constraints_of(*move, constraints)) Tilt(group, cell.world(), constraint);
    } catch (const InputError& error) {
      throw InputError(step_title(task, step), error.what());
    }
  }
}

void require_can_begin(const Cell& cell, const TaskStep& first, const TrajectoryPoint& state) {
  if (!is_moving(state)) return;
  const auto* move = std::get_if<MoveStep>(&first);
  if (move == nullptr || has_line(move->goals) || cell.joints_of(*move) != cell.joints_of(MoveStep())) {
    throw InputError(
        "the start is moving, so the first thing to do must be a move of the whole group that is not "
        "straight; put one first, or start at rest");
  }
}

std::optional<Failure> sweep_failure(const Cell& cell, const std::vector<TaskStep>& task, std::size_t step,
                                     const std::vector<TiltConstraint>& constraints) {
  const auto& set = std::get<SetStep>(task[step]);
  const std::vector<std::string> names = cell.joints_of(set);
  const EndRules rules = cell.rules(task, step);
  const auto sweeping =
      cell.problem(names, 0, on_robot(cell, cell.model(names).group().robot(), constraints), rules.leaving);
  Problem& problem = *sweeping;
  const Config end = problem.group.config(set.values, problem.start);
  for (Eigen::Index j = 0; j < end.size(); ++j) {
    const JointLimits& limits = problem.group.limits();
    if (const auto excess = describe_excess(names[j], end[j], limits.lower[j], limits.upper[j], 1e-9))
      return Failure{Status::kGoalOutOfLimits, "it sets " + *excess};
  }
  const Trajectory sweep = through_corners(names, {problem.start, end});
  problem.take_in(end);
  if (auto breach = problem.conditions.breach(end, Status::kConstraintBreach)) {
    breach->message.insert(0, "the robot then ");
    return breach;
  }
  if (!problem.conditions.hold(problem.start.data(), end.data()))
    return Failure{Status::kConstraintBreach, "the robot then breaks a constraint or cannot be held still on the way"};
  const auto contact = first_contact(problem, sweep, rules);
  if (!contact) return std::nullopt;
  return Failure{Status::kCollision,
                 number(100 * share_between_corners(contact->time), 3) + "% of the way, it " +
                     describe(*contact, cell.world().margin()) +
                     "; fingers that close on a part must be among its touch_links",
                 values_of(problem.group, sweep.sample(contact->time).positions)};
}
}  // namespace clearway::detail
