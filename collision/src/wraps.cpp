#include "collision/src/wraps.hpp"

#include <algorithm>

#include "collision/src/narrowphase/discrete_check.hpp"
#include "collision/src/narrowphase/pair_test.hpp"

namespace clearway::detail {
namespace {
constexpr double kRoom = 5e-4;
}  // namespace

Geom wrap_of(const Geom& body) {
  Geom wrap = body;
  wrap.tree = nullptr;
  wrap.primitive = body.tree->hull(body.tree->nodes[0]);
  wrap.primitive.radius = body.tree->nodes[0].pad;
  return wrap;
}

bool Wraps::covers(const CandidatePair& candidate) const {
  return candidate.a->wrap != nullptr && candidate.b->obstacle &&
         std::ranges::count(unwrapped_, std::pair(candidate.a, candidate.b->owner)) == 0;
}

void Wraps::make_room_at(const PreparedWorld& arena, const double* q, Scratch& scratch) {
  if (arena.layout->wraps.empty()) return;
  // The filter knows only the surface. Asking it for more takes in what it would list on the way here.
  const FrameLanes* batch = filter_instant(arena, q, {arena.margin + 0.05 * arena.layout->size, 0}, false, scratch);
  for (const CandidatePair& candidate : scratch.candidates) {
    if (!covers(candidate)) continue;
    const PairTest pair{*candidate.a->wrap, *candidate.b, kernels().support, candidate.patch};
    const Rigid X_BA = pair.pose(batch[pair.a.frame].pose(0), batch[pair.b.frame].pose(0));
    Vec3 direction = pair.guess_direction(X_BA);
    if (!pair.apart({{X_BA}, 1}, arena.margin + kRoom, Effort::kExact, direction))
      unwrapped_.emplace_back(candidate.a, candidate.b->owner);
  }
}

void Wraps::apply(std::vector<CandidatePair>& candidates) const {
  for (CandidatePair& candidate : candidates) {
    if (covers(candidate)) candidate.a = candidate.a->wrap;
  }
}
}  // namespace clearway::detail
