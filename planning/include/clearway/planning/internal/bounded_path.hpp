#pragma once
#include <vector>

#include "clearway/collision/collision_model.hpp"
#include "clearway/collision/world.hpp"
#include "clearway/planning/request.hpp"

namespace clearway::detail {
/// The corners of a shortened path from `start` to a joint or pose goal, or none. Unlike a plan it gives up after a
/// count of tries, so the answer never depends on the clock. It is a search's word, and has not been through the proof.
/// Uses the options' `seed`, `constraints`, `clearance` and `cancel`. @throws InputError as `Planner::plan` does.
[[nodiscard]] std::vector<Config> bounded_path(const CollisionModel& model, const World& world, const Config& start,
                                               const Goal& goal, const PlanOptions& options);
}  // namespace clearway::detail
