#pragma once
#include "parsing/src/mjcf/couplings.hpp"

// Pairs that are made to touch, and so are not checked. Each takes two sets of geoms, each of which moves as one.
namespace clearway::detail::mjcf {
/// Whether they are the two sides of a hinge that touch at every angle, so that no angle is better than another. Each
/// two geoms are then flush, sunk into each other on the hinge's axis, or apart along it.
[[nodiscard]] bool is_bearing(const CompiledModel& model, const std::vector<int>& some, const std::vector<int>& others);

/// Whether they are bars of a four-bar linkage that the model leaves open, with its two sides drawn to overlap at a
/// pin. They are then on two branches, up to three near, parallel hinges apart, and no actuator decides how they stand
/// to each other.
[[nodiscard]] bool is_open_linkage(const CompiledModel& model, const Couplings& couplings, const std::vector<int>& some,
                                   const std::vector<int>& others);
}  // namespace clearway::detail::mjcf
