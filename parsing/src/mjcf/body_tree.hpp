#pragma once
#include "parsing/src/mjcf/compiled_model.hpp"

namespace clearway::detail::mjcf {
/// Makes a robot of some bodies, under a root link that is the world. Fills in all of a cell but its obstacles.
/// @param members  For each body, whether it is part of the robot. One that is brings all that hangs from it.
/// @param names    Those that links may not have, to which theirs are added.
[[nodiscard]] MujocoCell make_robot(const CompiledModel& model, const std::vector<bool>& members, bool with_visuals,
                                    NamePool& names);

/// The geoms of each link or obstacle.
[[nodiscard]] std::map<std::string, std::vector<int>> geoms_by_owner(const std::vector<std::string>& geom_owners);
/// Whether MuJoCo lets any of some geoms touch any of some others.
[[nodiscard]] bool can_touch(const CompiledModel& model, const std::vector<int>& some, const std::vector<int>& others);

[[nodiscard]] std::string joined_warning(const CompiledModel& model, const std::string& first,
                                         const std::string& second);
/// Warns of things that are drawn, but have no geom that collides.
/// @param by_filters  Also of bodies whose bits match those of no other.
void warn_of_unchecked(const CompiledModel& model, std::vector<std::string>& warnings, bool by_filters);
}  // namespace clearway::detail::mjcf
