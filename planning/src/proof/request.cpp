#include "planning/src/proof/request.hpp"

#include <algorithm>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/model/internal/torque_limits.hpp"
#include "clearway/planning/internal/given_state.hpp"
#include "clearway/trajectory/internal/splice.hpp"
#include "planning/src/constraints/constraint.hpp"
#include "planning/src/proof/premises.hpp"

namespace clearway::detail {
namespace {
constexpr std::size_t kMaxSteps = 1000;

}  // namespace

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
      (void)resolve_goals(group, cell.world(), move->goals, cell.config(group.joint_names()));
      for (const auto* tilts : {&request.constraints, &move->constraints}) {
        for (const TiltConstraint& tilt : *tilts) (void)make_tilt(group, cell.world(), tilt);
      }
    } catch (const InputError& error) {
      throw InputError(step_title(task, step), error.what());
    }
  }
}

Request::Request(const CollisionModel& model, const World& world, TrajectoryPoint state, std::vector<TaskStep> task,
                 std::vector<TiltConstraint> common, bool given_as_task, Claim claimed)
    : cell(model, world, state.positions),
      start(std::move(state)),
      steps(std::move(task)),
      constraints(std::move(common)),
      is_task(given_as_task),
      claim(claimed),
      torque_limits(detail::torque_limits(model.group(), loaded_links(world, steps))) {
  if (steps.empty() || steps.size() > kMaxSteps) {
    throw InputError("the task has " + std::to_string(steps.size()) + " steps, but must have from 1 to " +
                     std::to_string(kMaxSteps));
  }
  for (const TaskStep& step : steps) {
    if (const auto* attach = std::get_if<AttachStep>(&step)) parts.insert(attach->object);
    if (const auto* detach = std::get_if<DetachStep>(&step)) parts.insert(detach->object);
  }
  if (is_moving(start) && !can_start_moving() && is_moving(without_noise(model.group(), start))) {
    throw InputError(
        "the start is moving, so the first thing to do must be a timed move of the whole group that is not "
        "straight; put one first, or start at rest");
  }
}

bool Request::can_start_moving() const {
  const auto* move = std::get_if<MoveStep>(&steps.front());
  return move != nullptr && claim != Claim::kPath && !has_line(move->goals) &&
         cell.joints_of(steps.front()) == cell.group().joint_names();
}

bool has_line(const std::vector<Goal>& goals) {
  return std::ranges::any_of(goals, [](const Goal& goal) { return std::holds_alternative<LinearGoal>(goal); });
}

Event::Action action_of(const TaskStep& step) {
  if (const auto* attaching = std::get_if<AttachStep>(&step)) return *attaching;
  if (const auto* detaching = std::get_if<DetachStep>(&step)) return *detaching;
  return std::get<SetStep>(step);
}

void require_timeout(double seconds) {
  if (!(seconds > 0)) throw InputError("the timeout is " + number(seconds) + ", but must be above 0 seconds");
}
}  // namespace clearway::detail
