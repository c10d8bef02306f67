#pragma once
#include <array>
#include <optional>

#include "clearway/kinematics/internal/rigid.hpp"

namespace clearway::detail {
/// The shortest vector from triangle `b` to triangle `a`, by FCL; zero if they cross.
/// Nothing if either is a sliver, for which FCL's answer is not to be relied on.
[[nodiscard]] std::optional<Vec3> triangle_gap(const std::array<Vec3, 3>& a, const std::array<Vec3, 3>& b);
}  // namespace clearway::detail
