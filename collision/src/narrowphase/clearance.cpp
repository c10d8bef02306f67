// The nearest pair of bodies at one configuration.
#include "collision/src/narrowphase/clearance.hpp"

#include <algorithm>

#include "collision/src/narrowphase/discrete_check.hpp"

namespace clearway::detail {
namespace {
/// How far the search first looks, as a share of the robot's size, and by what factor it then looks farther. Higher
/// values run the filter less often, and let more pairs through it.
constexpr double kFirstReach = 0.025;
constexpr double kReachGrowth = 2;
/// Metres. No two bodies that can be checked are this far apart.
constexpr double kMaxReach = 1e10;

/// The nearest of the pairs that the table requires to be apart, none of which may touch. The filter lists the pairs
/// within a reach that grows until it holds one. They are measured in the order of their hulls, so that the first few
/// rule out the rest.
std::optional<Proximity> nearest_apart(const Query& query, const double* q) {
  const PreparedWorld& world = query.world;
  const SupportKernel kernel = kernels().support;
  const Rigid* X_RF = forward(query, q);
  std::vector<std::pair<double, const CandidatePair*>> order;
  const double size = std::max(world.geometry->size, 0.1);
  // Far beyond the robot's own size, all its links are about as near, and only the count of rounds matters.
  for (double reach = kFirstReach * size; reach < kMaxReach;
       reach *= std::max(kReachGrowth, std::min(reach / size, 16.0))) {
    query.deadline.check();
    filter_instant(query, q, 0, {reach, reach}, true);
    add_movers(query, X_RF, 0, reach);
    order.clear();
    const auto test_for = [kernel](const CandidatePair& pair) { return PairTest{*pair.a, *pair.b, kernel}; };
    const auto pose_of = [X_RF](const PairTest& test) { return test.pose(X_RF[test.a.frame], X_RF[test.b.frame]); };
    const CandidatePair* previous = nullptr;
    for (const CandidatePair& pair : query.scratch.candidates) {
      // A cloud is listed once for each patch, but is measured whole.
      if (pair.rule.distance < 0 || (previous != nullptr && previous->a == pair.a && previous->b == pair.b)) continue;
      previous = &pair;
      const PairTest test = test_for(pair);
      if (const double bound = test.hull_distance(pose_of(test), reach); bound < reach)
        order.emplace_back(bound, &pair);
    }
    std::ranges::sort(order);
    double least = reach;
    const CandidatePair* nearest = nullptr;
    for (const auto& [bound, pair] : order) {
      if (bound >= least) break;
      const PairTest test = test_for(*pair);
      const double apart = test.distance(pose_of(test), least);
      if (apart >= least) continue;
      least = apart;
      nearest = pair;
    }
    if (nearest != nullptr)
      return Proximity{world.bodies.name(nearest->a->body), world.bodies.name(nearest->b->body), least};
  }
  return std::nullopt;
}
}  // namespace

std::optional<Proximity> clearance(const Query& query, PairKind kind, const double* q) {
  const ContactTable table = query.table.requiring(kind, 0);
  std::optional<Proximity> deepest;
  for (const Contact& contact : contacts({query, table}, q))
    deepest = nearer(deepest, std::optional(signed_distance(query, q, contact.pair)));
  return deepest ? deepest : nearest_apart({query, table}, q);
}

std::optional<Proximity> clearance(const Query& query, const double* q) {
  if (query.world.movers.empty() && is_free(query, q)) return nearest_apart(query, q);
  return nearer(clearance(query, PairKind::kObstacle, q), clearance(query, PairKind::kSelf, q));
}
}  // namespace clearway::detail
