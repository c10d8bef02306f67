#include "clearway/planning/internal/plain_steps.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"

namespace clearway::detail {
namespace {
constexpr double kLongestWait = 1e6;  // Seconds.

void require_duration(double seconds) {
  if (!(seconds >= 0 && seconds <= kLongestWait))
    throw InputError("the duration is " + number(seconds) + ", but must be from 0 to 1e6 seconds");
}

std::string title_of(const TaskStep& step) {
  if (std::holds_alternative<MoveStep>(step)) return "move";
  if (const auto* pick = std::get_if<PickStep>(&step)) return "pick " + quote(pick->object);
  if (const auto* place = std::get_if<PlaceStep>(&step)) return "place " + quote(place->object);
  const Event::Action action = action_of(step);
  return verb_of(action) + (object_of(action).empty() ? "" : " " + quote(object_of(action)));
}

/// The approach is a choice of goals that stand off from the grasps. The way in is that offset backwards, from
/// wherever the approach ended, and so leads to the grasp that was chosen and no other.
class Speller {
 public:
  Speller(PlainSteps& plain, const World& world) : plain_(plain) {
    for (const AttachedBody& body : world.attached()) carriers_[body.name] = body.link;
  }

  void spell(TaskStep step) {
    if (const auto* pick = std::get_if<PickStep>(&step)) return spell(*pick);
    if (const auto* place = std::get_if<PlaceStep>(&step)) return spell(*place);
    add(std::move(step));
  }

 private:
  void add(TaskStep step, std::optional<Offset> standoff = {}) {
    if (const auto* attach = std::get_if<AttachStep>(&step)) carriers_[attach->object] = attach->link;
    if (const auto* detach = std::get_if<DetachStep>(&step)) carriers_.erase(detach->object);
    if (const auto* remove = std::get_if<RemoveStep>(&step)) carriers_.erase(remove->object);
    if (const auto* wait = std::get_if<WaitStep>(&step)) require_duration(wait->duration);
    if (const auto* set = std::get_if<SetStep>(&step)) {
      require_duration(set->duration);
      last_set_ = set->values;
    }
    plain_.steps.push_back(std::move(step));
    plain_.origins.push_back({plain_.titles.size() - 1, std::move(standoff)});
  }

  template <class Step>
  void add_move(const Step& step, std::vector<Goal> goals, std::optional<Offset> standoff = {}) {
    MoveStep move{std::move(goals), step.constraints, step.group, false, step.speed_limits};
    // What is asked of the part holds while it is carried.
    const auto lies = [&](const auto& rule) { return rule.link == step.object && !carriers_.contains(step.object); };
    std::erase_if(move.constraints, lies);
    std::erase_if(move.speed_limits, lies);
    add(std::move(move), std::move(standoff));
  }

  template <class Step>
  void add_line(const Step& step, PoseGoal goal, const Offset& offset, double sign) {
    if (offset.axes == Relative::kNo || !offset.xyz.allFinite())
      throw InputError("an approach or a retreat must be finite, and in the axes of the world or the tool");
    goal.X_WL = make_pose(sign * offset.xyz);
    goal.relative = offset.axes;
    if (offset.axes == Relative::kWorld) goal.frame.clear();
    if (!offset.xyz.isZero(0)) add_move(step, {LinearGoal{goal, step.speed}});
  }

  /// @param aim  All but the pose.
  template <class Step>
  void add_approach(const Step& step, const std::vector<Pose>& poses, PoseGoal aim, const std::string& link) {
    if (poses.empty()) throw InputError("it has no pose to go to; give at least one");
    std::vector<Goal> goals;
    for (const Pose& pose : poses) {
      aim.X_WL = pose;
      goals.emplace_back(aim);
    }
    add_move(step, std::move(goals), step.approach);
    if (aim.link != link) aim.free_axis.reset();
    aim.link = link;
    add_line(step, aim, step.approach, -1);
  }

  void add_grip(const JointValues& values, double duration) {
    if (!values.empty()) return add(SetStep{values, duration});
    if (duration != 0) add(WaitStep{duration});
  }

  void spell(const PickStep& step) {
    if (carriers_.contains(step.object)) throw InputError(quote(step.object) + " is already attached; place it first");
    if (step.open != last_set_) add_grip(step.open, 0);
    add_approach(step, step.grasps, {.link = step.link, .free_axis = step.free_axis, .frame = step.object}, step.link);
    add_grip(step.close, step.duration);
    add(AttachStep{step.object, step.link, step.touch_links});
    add_line(step, {.link = step.link, .free_axis = step.free_axis}, step.retreat, 1);
  }

  void spell(const PlaceStep& step) {
    if (!carriers_.contains(step.object)) throw InputError(quote(step.object) + " is not attached; pick it first");
    const std::string link = carriers_.at(step.object);
    add_approach(step, step.poses, {.link = step.object, .free_axis = step.free_axis, .frame = step.frame}, link);
    add(DetachStep{step.object});
    add_grip(step.open, step.duration);
    add_line(step, {.link = link}, step.retreat, 1);
  }

  PlainSteps& plain_;
  std::map<std::string, std::string> carriers_;  ///< The link of each attached body.
  JointValues last_set_;
};
}  // namespace

PlainSteps::PlainSteps(std::vector<TaskStep> task, const World& world) {
  Speller speller(*this, world);
  for (TaskStep& step : task) {
    titles.push_back("step " + std::to_string(titles.size()) + " (" + title_of(step) + ")");
    try {
      speller.spell(std::move(step));
    } catch (const InputError& error) {
      throw InputError(titles.back(), error.what());
    }
  }
}

Event::Action action_of(const TaskStep& step) {
  return std::visit(
      []<class Step>(const Step& one) -> Event::Action {
        if constexpr (std::is_constructible_v<Event::Action, Step>) return one;
        throw std::bad_variant_access();
      },
      step);
}

std::string object_of(const Event::Action& action) {
  return std::visit(
      [](const auto& one) -> std::string {
        if constexpr (requires { one.object; }) return one.object;
        if constexpr (requires { one.body; }) return one.body.name;
        return {};
      },
      action);
}

const char* verb_of(const Event::Action& action) {
  constexpr std::array kVerbs{"attach", "detach", "set", "wait", "add", "relocate", "remove"};
  static_assert(kVerbs.size() == std::variant_size_v<Event::Action>);
  return kVerbs.at(action.index());
}
}  // namespace clearway::detail
