#pragma once
#include <optional>
#include <vector>

#include "collision/src/scratch.hpp"

// Exact queries at one configuration.
namespace clearway::detail {
struct BodyPair {
  const Geom* a;
  const Geom* b;
  double distance = 0;
};

/// Lists in `scratch.candidates` the pairs that may not keep the demanded gap, and returns the frames' poses in lanes.
const FrameLanes* filter_instant(const PreparedWorld& arena, const double* q, const Demand& demand, bool include_still,
                                 Scratch& scratch);

/// Appends pairs that do not keep the demanded gap, or that lie one inside the other, until there are `most`.
/// Their distances are not set.
void find_contacts(const PreparedWorld& arena, const double* q, const Demand& demand, std::size_t most,
                   Scratch& scratch, std::vector<BodyPair>& found);

/// The distance of a pair or, if they overlap, minus an estimate of how far one must move to come free.
[[nodiscard]] double signed_distance(const PreparedWorld& arena, const double* q, const BodyPair& bodies,
                                     Scratch& scratch);

/// A short shift of the pair's first body, in the root's axes, that would take it more than `gap` from the second.
[[nodiscard]] Vec3 way_out(const PreparedWorld& arena, const double* q, const BodyPair& bodies, double gap,
                           Scratch& scratch);

/// The nearest pair, leaving aside whether any lies inside another.
[[nodiscard]] std::optional<BodyPair> nearest_pair(const PreparedWorld& arena, const double* q, Scratch& scratch);
}  // namespace clearway::detail
