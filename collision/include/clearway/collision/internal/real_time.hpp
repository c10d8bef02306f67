#pragma once
#include <span>

#include "clearway/collision/internal/queries.hpp"

// What a control loop needs besides the exact queries.
namespace clearway::detail {
/// Does now what queries would do on first use: fits the hulls of every mesh, and sizes the scratch memory.
void prepare_for_real_time(const Query& query);

/// A quick `continuous_check` that also gives up once its halvings have taken so many runs of GJK, which it counts
/// down.
[[nodiscard]] std::optional<Contact> bounded_check(const Query& query, const Spline& curve, int& runs_left);
/// The same for a `standing_check`.
[[nodiscard]] std::optional<Contact> bounded_standing_check(const Query& query, const double* q, double from, double to,
                                                            int& runs_left);

/// A pair that `is_free` objects to, if there is one. Its `distance` is not measured.
[[nodiscard]] std::optional<Contact> any_contact(const Query& query, const double* q);

/// A pair that is near to breaking its rule. It steers a motion, and proves nothing.
struct NearPair {
  BodyPair pair;
  PairKind kind;
  double required;  ///< The distance that its rule asks for.
  double room;      ///< About how much farther apart than that they are.
};

/// Lists the nearest pairs with less room than `reach`, or than `self_reach` within a mechanism, and returns how many.
/// Unlike `contact_planes` it measures hulls, not balls. Its work is bounded by a count.
/// @param gradients  For each place in `pairs`, receives how fast each joint adds to the room.
int near_pairs(const Query& query, const double* q, double reach, double self_reach, std::span<NearPair> pairs,
               double* gradients);
}  // namespace clearway::detail
