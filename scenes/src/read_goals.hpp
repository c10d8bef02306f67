#pragma once
#include <filesystem>
#include <vector>

#include "clearway/planning/task.hpp"
#include "scenes/src/json_node.hpp"

// Goals and constraints.
namespace clearway::detail {
[[nodiscard]] JointValues read_joint_values(const JsonNode& node);
[[nodiscard]] GroupChoice read_group(const JsonNode& node);
/// One goal, or a list of them. A path's file is in `folder`.
[[nodiscard]] std::vector<Goal> read_goals(const JsonNode& node, const std::filesystem::path& folder);
/// Those under the key "constraints", if there is one.
void read_constraints(const JsonNode& owner, std::vector<TiltConstraint>& tilts, std::vector<SpeedLimit>& speed_limits);
/// Lower and upper values by joint, from an object's optional key `bounds`.
[[nodiscard]] std::map<std::string, std::pair<double, double>> read_bounds(const JsonNode& owner);
/// These two are from the optional keys `free_axis` and `relative`.
[[nodiscard]] std::optional<Eigen::Vector3d> read_free_axis(const JsonNode& owner);
[[nodiscard]] Relative read_relative(const JsonNode& owner);
}  // namespace clearway::detail
