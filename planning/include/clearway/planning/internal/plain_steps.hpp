#pragma once
#include <optional>
#include <string>
#include <vector>

#include "clearway/planning/task.hpp"

namespace clearway::detail {
/// A task with each pick and place spelt out as moves and events.
struct PlainSteps {
  /// @param world  As the task begins. @throws InputError, which names the step, if one is malformed.
  PlainSteps(std::vector<TaskStep> task, const World& world);

  struct Origin {
    std::size_t step;                  ///< In the task as it was given.
    std::optional<Offset> standoff{};  ///< By which the goals of an approach are to be shifted.
  };

  std::vector<TaskStep> steps;
  std::vector<Origin> origins;      ///< Of each of those.
  std::vector<std::string> titles;  ///< Of the steps as they were given, such as "step 2 (attach 'box')".
};

/// What a plain step that is not a move does.
[[nodiscard]] Event::Action action_of(const TaskStep& step);
/// The body that an action is done to. Empty if there is none.
[[nodiscard]] std::string object_of(const Event::Action& action);
/// "attach", "wait" and so on, as in scenes.
[[nodiscard]] const char* verb_of(const Event::Action& action);
}  // namespace clearway::detail
