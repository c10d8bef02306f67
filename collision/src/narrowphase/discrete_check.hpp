#pragma once
#include "collision/src/narrowphase/pair_test.hpp"
#include "collision/src/scratch.hpp"

namespace clearway::detail {
/// X_RF of every frame of the robot and then of every mover, in the scratch memory.
const Rigid* forward(const Query& query, const double* q, double time = 0);

/// A mover's own time at a time of the query.
[[nodiscard]] inline double time_of(const Query& query, const Mover& mover, double time) {
  return query.clock.value_or(0) + time + std::clamp(query.lead, -mover.skew(), mover.skew());
}
[[nodiscard]] inline bool is_there(const Query& query, const Mover& mover, double time) {
  return time_of(query, mover, time) >= mover.from() && time_of(query, mover, time) <= mover.until();
}

/// Adds to `scratch.candidates` the pairs with movers that may come within `padding` of breaking their rules, which
/// then include their growth.
void add_movers(const Query& query, const Rigid* X_RF, double time, double padding);

/// Lists in `scratch.candidates` the pairs that may come within `padding` of breaking their rules at one
/// configuration, and returns the frames' poses in lanes.
const FrameLanes* filter_instant(const Query& query, const double* q, double time, const Padding& padding,
                                 bool include_still);

[[nodiscard]] inline PairTest test_of(const CandidatePair& pair, SupportKernel kernel, int* runs_left = nullptr) {
  return {*pair.a, *pair.b, kernel, pair.patch, pair.rule, runs_left};
}
[[nodiscard]] inline Contact contact_of(const CandidatePair& pair, double time) {
  return {{pair.a->body, pair.b->body}, pair.kind, pair.a->frame == pair.b->frame, pair.rule.distance, 0, time};
}
}  // namespace clearway::detail
