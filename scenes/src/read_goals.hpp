#pragma once
#include <vector>

#include "clearway/planning/task.hpp"
#include "scenes/src/json_node.hpp"

// What a scene asks for: goals, constraints and the steps of a task.
namespace clearway::detail {
[[nodiscard]] JointValues read_joint_values(const JsonNode& node);
[[nodiscard]] GroupChoice read_group(const JsonNode& node);
/// One goal, or a list of them.
[[nodiscard]] std::vector<Goal> read_goals(const JsonNode& node);
/// Those under the key "constraints", if there is one.
[[nodiscard]] std::vector<TiltConstraint> read_constraints(const JsonNode& owner);
[[nodiscard]] std::vector<TaskStep> read_task(const JsonNode& node);
/// What is under the key "attach", "detach" or "set", if there is one.
[[nodiscard]] std::optional<Event::Action> read_action(const JsonNode& owner);
/// Lower and upper values by joint, from an object's optional key `bounds`.
[[nodiscard]] std::map<std::string, std::pair<double, double>> read_bounds(const JsonNode& owner);
}  // namespace clearway::detail
