#pragma once
#include "clearway/planning/arms.hpp"

namespace clearway::detail {
/// Whether it is the name of a link of the arm, or of a body that the arm starts with.
[[nodiscard]] bool is_on(const Arm& arm, const std::string& name);

/// Drops the allowed collisions and margins of a body that is not in the world yet.
void drop_rules_for(const std::string& name, World& world);

/// An arm's world with these obstacles, with no rules for pairs and nothing of the other arms.
[[nodiscard]] World bare_world(const World& shared, const Arm& arm, std::vector<Obstacle> obstacles);

/// Gives an arm's world the allowed collisions and margins that concern it: the cell's, its own, and those that other
/// arms have for their links. Of two margins for the same thing, the greater holds. A lone arm may have no name.
void write_cell_rules(const World& shared, const std::vector<Arm>& arms, const Arm& arm, World& world);
}  // namespace clearway::detail
