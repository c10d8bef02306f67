#pragma once
#include "parsing/src/mjcf/couplings.hpp"

// Which pairs of a cell are checked: those that MuJoCo lets touch, but for those that are made to.
namespace clearway::detail::mjcf {
/// Fills in the robot's `disabled_pairs`.
void filter_links(const CompiledModel& model, const Couplings& couplings, MujocoCell& cell);
/// Fills in the cell's `allowed_collisions`, `bearing_geoms` and `margin`, once it has its obstacles.
void filter_obstacles(const CompiledModel& model, MujocoCell& cell);

/// Warns of things that are drawn, but have no geom that collides.
/// @param by_filters  Also of bodies whose bits match those of no other.
void warn_of_unchecked(const CompiledModel& model, std::vector<std::string>& warnings, bool by_filters);
}  // namespace clearway::detail::mjcf
