#include "collision/src/wraps.hpp"

#include <algorithm>

#include "collision/src/instant.hpp"
#include "collision/src/pair.hpp"

namespace clearway::detail {
namespace {
constexpr double kRoom = 5e-4;
}  // namespace

Body wrap_of(const Body& body) {
  Body wrap = body;
  wrap.tree = nullptr;
  wrap.primitive = body.tree->hull(body.tree->nodes[0]);
  wrap.primitive.radius = body.tree->nodes[0].pad;
  return wrap;
}

bool Wraps::covers(const Suspect& suspect) const {
  return suspect.a->wrap != nullptr && suspect.b->obstacle &&
         std::ranges::count(unwrapped_, std::pair(suspect.a, suspect.b->owner)) == 0;
}

void Wraps::make_room_at(const Arena& arena, const double* q, Scratch& scratch) {
  if (arena.layout->wraps.empty()) return;
  // The filter knows only the surface. Asking it for more takes in what it would list on the way here.
  const FrameLanes* batch = filter_instant(arena, q, {arena.margin + 0.05 * arena.layout->size, 0}, false, scratch);
  for (const Suspect& suspect : scratch.suspects) {
    if (!covers(suspect)) continue;
    const PairTest pair{*suspect.a->wrap, *suspect.b, kernels().support, suspect.patch};
    const Rigid X_BA = pair.pose(batch[pair.a.frame].pose(0), batch[pair.b.frame].pose(0));
    Vec3 direction = pair.guess_direction(X_BA);
    if (!pair.apart({{X_BA}, 1}, arena.margin + kRoom, Effort::kExact, direction))
      unwrapped_.emplace_back(suspect.a, suspect.b->owner);
  }
}

void Wraps::apply(std::vector<Suspect>& suspects) const {
  for (Suspect& suspect : suspects) {
    if (covers(suspect)) suspect.a = suspect.a->wrap;
  }
}
}  // namespace clearway::detail
