#pragma once
#include "parsing/src/mjcf/couplings.hpp"

namespace clearway::detail::mjcf {
/// Closed loops and curved couplings, with the independent joints that they tie together.
struct Linkage {
  std::vector<const Equality*> equalities{};
  std::set<int> joints{};
};

/// The coefficient of each joint in one side of an equality of joints or tendons.
[[nodiscard]] std::map<int, double> terms_of(const CompiledModel& model, const Equality& equality, int side);

/// Solves a linkage over the range of its one driver, makes its other joints mimic that one, and pads each body by as
/// much as that misplaces it. Springs settle any freedom that is left, as in an adaptive gripper that holds nothing.
/// @throws InputError unless one joint determines the rest, and nearly in proportion.
void fit_linkage(const CompiledModel& model, const Linkage& linkage, Couplings& couplings,
                 std::vector<std::string>& warnings);
}  // namespace clearway::detail::mjcf
