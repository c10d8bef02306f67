#pragma once
#include <span>
#include <vector>

#include "clearway/collision/internal/queries.hpp"

// Quick answers that steer a search, and prove nothing. They leave out obstacles that move or grow.
namespace clearway::detail {
/// What one search has learnt about how closely to look.
struct SampledCheckHints {
  /// Whether simplified shapes will do. Without them a check is slower, but misses no narrow passage.
  bool simplified = true;
  /// Neighbours on the robot are always close, and seldom collide unseen by their inner spheres. A simplified check
  /// looks closer only at these, which have failed a continuous one.
  std::vector<BodyPair> watched{};
};

/// Whether samples of a motion, less its start, are free. Either answer may be wrong, by a few millimetres or by an
/// obstacle that fits between two samples.
[[nodiscard]] bool sampled_check(const Query& query, const double* from, const double* to,
                                 const SampledCheckHints& hints);
[[nodiscard]] bool sampled_check(const Query& query, const Spline& curve, const SampledCheckHints& hints);

/// The same for some configurations, one after the other in memory.
[[nodiscard]] bool sampled_check(const Query& query, std::span<const double> configs, const SampledCheckHints& hints);

/// A first-order picture of the free space around a configuration, from the robot's spheres: a small change `d` of the
/// joints is likely to be free if `gradient . d >= -slack` for every plane.
///
/// Appends them to `blocks`, eight at a time: their slacks, then their gradients for each joint in turn. Returns how
/// many blocks that was.
int contact_planes(const Query& query, const double* q, std::vector<float>& blocks);
}  // namespace clearway::detail
