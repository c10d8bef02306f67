#pragma once
#include "parsing/src/mjcf/compiled_model.hpp"

namespace clearway::detail::mjcf {
/// Makes a robot of some bodies, under a root link that is the world. Fills in all of a cell but its obstacles.
/// @param members  For each body, whether it is part of the robot. One that is brings all that hangs from it.
/// @param names    Those that links may not have, to which theirs are added.
[[nodiscard]] MujocoCell make_robot(const CompiledModel& model, const std::vector<bool>& members, bool with_visuals,
                                    NamePool& names);
}  // namespace clearway::detail::mjcf
