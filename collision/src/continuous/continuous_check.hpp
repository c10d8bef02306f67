#pragma once
#include <optional>

#include "collision/src/wraps.hpp"

namespace clearway::detail {
/// Where a proof failed.
struct Doubt {
  const Geom* a;
  const Geom* b;
  double time;
};

enum class Seek : std::uint8_t {
  kFirst,  ///< Find where the demand is first broken, however long that takes.
  kAny,    ///< Find any instant at which it is broken.
  kQuick,  ///< As `kAny`, but give up on a motion that grazes so closely that its proof would be slow.
};

/// Proves that no two surfaces come within the demanded gap at any instant of a curve, and then returns nothing.
/// If the curve also starts free, it is free throughout: a body cannot get inside another without their surfaces
/// meeting. docs/proof.md gives the argument.
[[nodiscard]] std::optional<Doubt> prove(const PreparedWorld& arena, const Spline& curve, const Demand& demand,
                                         Seek seek, Scratch& scratch, const Wraps* wraps = nullptr);
}  // namespace clearway::detail
