#include "planning/src/proof/request.hpp"

#include <algorithm>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/model/internal/torque_limits.hpp"
#include "clearway/planning/internal/given_state.hpp"
#include "clearway/trajectory/internal/splice.hpp"
#include "planning/src/proof/premises.hpp"
#include "planning/src/proof/tracking.hpp"

namespace clearway::detail {
namespace {
/// The search goes deeper into the stack with each move, and less with each event.
constexpr std::size_t kMaxSteps = 1000;
constexpr std::size_t kMaxPlainSteps = 2500;

std::vector<TaskStep> of_modest_length(std::vector<TaskStep> task) {
  if (!task.empty() && task.size() <= kMaxSteps) return task;
  throw InputError("the task has " + std::to_string(task.size()) + " steps, but must have from 1 to " +
                   std::to_string(kMaxSteps));
}
}  // namespace

Request::Request(const CollisionModel& model, const World& world, TrajectoryPoint state, std::vector<TaskStep> task,
                 CommonConstraints constraints, bool given_as_task, Claim claimed)
    : PlainSteps(of_modest_length(std::move(task)), world),
      cell(model, world, state.positions, steps),
      start(std::move(state)),
      common(std::move(constraints)),
      is_task(given_as_task),
      claim(claimed),
      torque_limits(detail::torque_limits(model.group(), loaded_links(world, steps))),
      is_timed(std::ranges::any_of(world.obstacles(), &Obstacle::changes)) {
  if (steps.size() > kMaxPlainSteps) {
    throw InputError("the task's picks and places make " + std::to_string(steps.size()) +
                     " moves and events, and the limit is " + std::to_string(kMaxPlainSteps) + "; plan it in parts");
  }
  for (const TaskStep& step : steps) {
    if (const auto* attach = std::get_if<AttachStep>(&step)) parts.insert(attach->object);
    if (const auto* detach = std::get_if<DetachStep>(&step)) parts.insert(detach->object);
    if (const auto* add = std::get_if<AddStep>(&step)) is_timed = is_timed || add->body.changes();
  }
  tracking = find_tracking(*this, world);
  if (is_timed && claim == Claim::kPath)
    throw InputError("a path alone has no times, and so cannot avoid obstacles that move or grow; plan it with timing");
  if (is_moving(start) && !can_start_moving() && is_moving(without_noise(model.group(), start))) {
    throw InputError(
        "the start is moving, so the first thing to do must be a timed move of the whole group; put one first, or "
        "start at rest");
  }
}

Request Request::part(std::size_t first, std::size_t end, CellState before, double time) const {
  Request some = *this;
  const auto keep = [first, end](auto& all) {
    all.erase(all.begin() + static_cast<std::ptrdiff_t>(end), all.end());
    all.erase(all.begin(), all.begin() + static_cast<std::ptrdiff_t>(first));
  };
  keep(some.steps);
  keep(some.origins);
  keep(some.tracking);
  for (auto& step : some.tracking) {
    if (step) step->first -= first;
  }
  if (first > 0) some.start = at_rest(before.config(before.group().joint_names()));
  some.cell = std::move(before);
  some.cell.clock.reset();
  some.begins = time;
  some.is_first = is_first && first == 0;
  some.is_final = is_final && end == steps.size();
  return some;
}

bool Request::tracks() const { return std::ranges::any_of(tracking, &std::optional<Tracking>::has_value); }

bool Request::can_start_moving() const {
  return std::holds_alternative<MoveStep>(steps.front()) && claim != Claim::kPath &&
         cell.joints_of(steps.front()) == cell.group().joint_names();
}

bool has_line(const std::vector<Goal>& goals) {
  return std::ranges::any_of(goals, [](const Goal& goal) { return std::holds_alternative<LinearGoal>(goal); });
}

void require_timeout(double seconds) {
  if (!(seconds > 0)) throw InputError("the timeout is " + number(seconds) + ", but must be above 0 seconds");
}
}  // namespace clearway::detail
