#include "collision/src/wraps.hpp"

#include <algorithm>

#include "collision/src/instant.hpp"
#include "collision/src/pair.hpp"

namespace clearway::detail {
namespace {
/// The most, as a share of its radius, that a hull stands out on average beyond the faces of a nearly convex mesh.
constexpr double kMeanDent = 0.08;
constexpr double kRoom = 5e-4;
}  // namespace

bool wants_wrap(const MeshTree& tree) {
  if (std::ranges::all_of(tree.topology.shells, &Shell::closed)) return false;
  const MeshTree::Node& root = tree.nodes[0];
  double area = 0;
  double dent = 0;
  const int stride = 1 + root.triangles / 2000;
  for (int i = 0; i < root.triangles; i += stride) {
    const auto [a, b, c] = tree.corners(i);
    const Vec3 normal = cross(b - a, c - a);
    if (norm(normal) < 1e-14) continue;
    const auto beyond = [&, &a = a](const Vec3& way) {
      return dot(support(tree.hull(root), way, kernels().support) - a, way);
    };
    area += norm(normal);
    dent += std::min(beyond(normal), beyond(-normal));  // An open mesh has no outside to go by.
  }
  return dent <= kMeanDent * root.radius * area;
}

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
  // The filter knows only the surface, so it is asked for enough to take in a dent.
  const FrameLanes* batch = filter_instant(arena, q, {arena.margin + 0.01 * arena.layout->size, 0}, false, scratch);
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
