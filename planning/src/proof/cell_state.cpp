#include "clearway/planning/internal/cell_state.hpp"
#include "clearway/planning/internal/cell_rules.hpp"

#include <algorithm>

#include "clearway/collision/internal/course.hpp"
#include "clearway/collision/internal/queries.hpp"
#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/kinematics/forward.hpp"
#include "clearway/model/internal/joint_drive.hpp"
#include "planning/src/failure.hpp"

namespace clearway::detail {
namespace {
constexpr std::size_t kMaxModels = 64;

bool holds(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::count(names, name) > 0;
}

template <class Body>
bool holds(const std::vector<Body>& bodies, const std::string& name) {
  return std::ranges::count(bodies, name, &Body::name) > 0;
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

std::vector<std::string> joints_set_by(const SetStep& step, const JointGroup& group) {
  std::vector<std::string> names;
  for (const auto& [name, value] : step.values) {
    const Joint& joint = group.robot().joints()[group.robot().joint_index(name)];
    const std::string& driver = driver_of(joint);
    if (holds(group.joint_names(), driver)) {
      throw InputError("joint " + quote(driver) +
                       " is in the group that moves are planned for; take it out of the group, or use a move");
    }
    if (!holds(names, driver)) names.push_back(driver);
  }
  if (names.empty()) throw InputError("it sets no joint; give a value to at least one");
  return names;
}

auto empty_slot() { return std::make_shared<std::shared_ptr<const PreparedWorld>>(); }
}  // namespace

CellState::CellState(const CollisionModel& model, const World& world, Config start, const std::vector<TaskStep>& task)
    : models_(std::make_shared<std::vector<CollisionModel>>(1, model)),
      first_world_(&world),
      world_(std::shared_ptr<void>(), &world),
      prepared_(empty_slot()),
      q_(std::move(start)) {
  if (world.allowed_collisions().empty() && world.margins().empty()) return;
  for (const TaskStep& step : task) {
    const auto* later = std::get_if<AddStep>(&step);
    if (later == nullptr || later->body.name.empty() || has(later->body.name)) continue;
    drop_rules_for(later->body.name, edit());  // Until it comes.
  }
}

bool CellState::has(const std::string& name) const {
  return group().robot().find_link(name) || holds(world_->obstacles(), name) || holds(world_->attached(), name) ||
         (world_->zone() && name == Zone::kName);
}

JointValues CellState::joints() const {
  JointValues values = values_of(group(), q_);
  values.insert(set_.begin(), set_.end());
  values.insert(group().held().begin(), group().held().end());
  return values;
}

Config CellState::config(const std::vector<std::string>& joint_names) const {
  if (joint_names == group().joint_names()) return q_;
  const JointValues values = joints();
  return Config::NullaryExpr(std::ssize(joint_names), [&](Eigen::Index j) { return values.at(joint_names[j]); });
}

Pose CellState::link_pose(const std::string& link) const {
  return clearway::link_pose(model(group().joint_names()).group(), link, q_);
}

CollisionModel CellState::model(const std::vector<std::string>& joint_names) const {
  if (set_.empty() && joint_names == group().joint_names()) return models_->front();
  const JointValues values = joints();
  const auto fits = [&](const CollisionModel& model) {
    return model.group().joint_names() == joint_names &&
           std::ranges::all_of(model.group().held(),
                               [&](const auto& held) { return values.at(held.first) == held.second; });
  };
  if (const auto known = std::ranges::find_if(*models_, fits); known != models_->end()) return *known;
  const JointLimits& limits = group().limits();
  GroupOptions options = group().options();
  options.held = values;
  if (holds(group().joint_names(), joint_names.front())) {
    options.velocity = values_of(group(), limits.velocity);
    options.acceleration = values_of(group(), limits.acceleration);
    options.jerk = values_of(group(), limits.jerk);
    options.scale = 1;
  }
  CollisionModel made(JointGroup(group().robot(), joint_names, options), models_->front());
  if (models_->size() == kMaxModels) models_->erase(models_->begin() + 1);
  return models_->emplace_back(std::move(made));
}

std::shared_ptr<const PreparedWorld> CellState::prepare(const CollisionModel& model, const Deadline& deadline) const {
  if (const std::vector<std::string>& names = model.group().joint_names(); names != group().joint_names()) {
    if (world_->self_margin() == 0 || holds(group().joint_names(), names.front()))
      return prepare_world(model, *world_, deadline);
    World world = *world_;
    world.set_self_margin(0);  // It is for what planned joints move, and would keep a gripper from closing.
    return prepare_world(model, world, deadline);
  }
  if (!*prepared_) *prepared_ = prepare_world(model, *world_, deadline);
  return *prepared_;
}

std::vector<std::string> CellState::joints_of(const TaskStep& step) const {
  if (const auto* set = std::get_if<SetStep>(&step)) return joints_set_by(*set, group());
  const auto* move = std::get_if<MoveStep>(&step);
  if (move == nullptr || std::holds_alternative<std::monostate>(move->group)) return group().joint_names();
  const auto* name = std::get_if<std::string>(&move->group);
  const JointGroup chosen = name != nullptr
                                ? JointGroup(group().robot(), std::string_view(*name))
                                : JointGroup(group().robot(), std::get<std::vector<std::string>>(move->group));
  if (chosen.size() == 0) throw InputError("the move's group has no joints");
  for (const std::string& joint : chosen.joint_names()) {
    if (!holds(group().joint_names(), joint))
      throw InputError("joint " + quote(joint) + " is in the move's group, but not in the task's; add it to that");
  }
  return chosen.joint_names();
}

void CellState::move_to(const std::vector<std::string>& joint_names, const Config& q) {
  const std::vector<std::string>& own = group().joint_names();
  for (Eigen::Index j = 0; j < q.size(); ++j) {
    if (const auto at = std::ranges::find(own, joint_names[j]); at != own.end()) {
      q_[at - own.begin()] = q[j];
    } else {
      set_[joint_names[j]] = q[j];
      prepared_ = empty_slot();
    }
  }
}

void CellState::replace(std::vector<Obstacle> parts) { WorldEditor::replace(edit(), std::move(parts)); }

World& CellState::edit() {
  const auto next = std::make_shared<World>(*world_);
  world_ = next;
  prepared_ = empty_slot();
  return *next;
}

World& CellState::take_out(const std::string& name) {
  if (holds(world_->obstacles(), name) && holds(world_->attached(), name))
    throw InputError(quote(name) + " is the name of both an obstacle and an attached body; rename one");
  World& world = edit();
  world.remove(name);
  std::erase_if(released_,
                [&name](const AttachStep& old) { return old.object == name || holds(old.touch_links, name); });
  return world;
}

void CellState::restore_rules(const std::string& name, World& world) const {
  const auto applies = [&](const std::string& first, const std::string& second) {
    return first == name ? second.empty() || has(second) : second == name && has(first);
  };
  for (const auto& [first, second] : first_world_->allowed_collisions()) {
    if (applies(first, second)) world.allow_collision(first, second);
  }
  for (const auto& [first, second, distance] : first_world_->margins()) {
    if (!applies(first, second)) continue;
    second.empty() ? world.set_margin(first, distance) : world.set_margin(first, second, distance);
  }
}

Pose CellState::add(const Obstacle& body) {
  if (has(body.name)) throw InputError(quote(body.name) + " is already the name of a link or body; give each its own");
  World& world = edit();
  world.add(body);
  restore_rules(body.name, world);
  return world.obstacles().back().X_WB;
}

Pose CellState::attach(const AttachStep& step) {
  if (holds(world_->attached(), step.object) && !holds(world_->obstacles(), step.object))
    throw InputError(quote(step.object) + " is already attached; detach it first");
  if (group().robot().find_link(step.object) && !holds(world_->obstacles(), step.object)) {
    throw InputError(quote(step.object) +
                     " is in the robot's file, so it is a link and cannot be picked up; give the robot a file of its "
                     "own, and the rest as a 'world' obstacle");
  }
  std::vector<Obstacle> parts = parts_named(world_->obstacles(), step.object, "an obstacle");
  for (Obstacle& part : parts) part.X_WB = part.pose_at(clock.value_or(0));
  if (std::ranges::any_of(parts, [](const Obstacle& part) { return part.growth > 0; }))
    throw InputError(quote(step.object) +
                     " has a growth, and a part cannot be taken from an uncertain place; remove that");
  for (const std::string& name : step.touch_links) {
    if (!holds(world_->attached(), name)) (void)group().robot().link_index(name);
  }
  const Pose X_LW = link_pose(step.link).inverse();
  World& world = take_out(step.object);
  for (const Obstacle& part : parts)
    world.attach({part.name, part.shape, step.link, X_LW * part.X_WB, step.touch_links, part.mass});
  restore_rules(step.object, world);
  std::erase_if(released_, [&step](const AttachStep& old) { return old.link == step.link; });
  return X_LW * parts.front().X_WB;
}

Pose CellState::detach(const DetachStep& step) {
  const std::vector<AttachedBody> parts = parts_named(world_->attached(), step.object, "attached");
  World& world = take_out(step.object);
  for (const AttachedBody& part : parts) {
    world.add({part.name, part.shape, link_pose(part.link) * part.X_LB, part.mass});
    released_.push_back({part.name, part.link, part.touch_links});
  }
  restore_rules(step.object, world);
  return world.obstacles()[world.obstacles().size() - parts.size()].X_WB;
}

void CellState::remove(const std::string& name) {
  take_out(name);
  // A load that could touch it no longer names it.
  for (;;) {
    const auto touches = [&name](const AttachedBody& body) { return holds(body.touch_links, name); };
    const auto load = std::ranges::find_if(world_->attached(), touches);
    if (load == world_->attached().end()) return;
    std::vector<AttachedBody> parts = parts_named(world_->attached(), load->name, "attached");
    World& world = edit();
    world.remove(parts.front().name);
    for (AttachedBody& part : parts) {
      std::erase(part.touch_links, name);
      world.attach(part);
    }
    restore_rules(parts.front().name, world);
  }
}

Pose CellState::apply(const Event::Action& action) {
  if (const auto* attaching = std::get_if<AttachStep>(&action)) return attach(*attaching);
  if (const auto* detaching = std::get_if<DetachStep>(&action)) return detach(*detaching);
  if (const auto* adding = std::get_if<AddStep>(&action)) return add(adding->body);
  if (const auto* relocating = std::get_if<RelocateStep>(&action)) {
    (void)parts_named(world_->obstacles(), relocating->object, "an obstacle");
    edit().move(relocating->object, relocating->X_WB);
    std::erase_if(released_, [relocating](const AttachStep& old) { return old.object == relocating->object; });
    return relocating->X_WB;
  }
  if (const auto* removing = std::get_if<RemoveStep>(&action)) remove(removing->object);
  if (const auto* set = std::get_if<SetStep>(&action)) {
    const std::vector<std::string> names = joints_set_by(*set, group());
    const JointGroup moved = model(names).group();
    const Config q = moved.config(set->values, config(names));
    require_checkable(q, moved, "the step");
    move_to(names, q);
  }
  return Pose::Identity();
}
}  // namespace clearway::detail
