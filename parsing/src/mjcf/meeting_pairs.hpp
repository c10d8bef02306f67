#pragma once
#include "parsing/src/mjcf/couplings.hpp"

namespace clearway::detail::mjcf {
/// Whether two sets of geoms, each of one body, are made to touch, and provably do no more. Those are jaws that one
/// joint slides together, and that overlap by at most 1 mm; and the two flush faces of a bearing. Neither is checked.
[[nodiscard]] bool only_meet(const CompiledModel& model, const Couplings& couplings, const std::vector<int>& some,
                             const std::vector<int>& others);
}  // namespace clearway::detail::mjcf
