// The linear picture of free space along which a search slides.
#include <algorithm>
#include <limits>

#include "clearway/collision/internal/sampled_check.hpp"
#include "collision/src/geometry/cloud_tree.hpp"
#include "collision/src/narrowphase/discrete_check.hpp"

namespace clearway::detail {
namespace {
/// Planes within this share of the robot's size count, and so many for each pair. More bend a step better, and later.
constexpr double kHorizon = 0.06;
constexpr std::size_t kPerPair = 2;
/// Balls stand out from the geom, so even one that touches may come a little closer: by this many metres.
constexpr double kLeastSlack = 0.003;
constexpr double kLeastSelfSlack = 0.01;

/// A ball of A, and the way from B to it, in B's proxy's frame.
struct Approach {
  double gap;
  Vec3 point;
  Vec3 away;
};

Approach approach(const Vec3& p, double radius, const Geom& other, int patch) {
  const Proxy& proxy = other.proxy;
  if (other.cloud != nullptr) {
    const Vec3 away = CloudTree::away_from(other.cloud->nodes[patch], p);
    return {norm(away) - radius - proxy.radius, p, away};
  }
  const auto beyond = [](double value, double half) { return value - std::clamp(value, -half, half); };
  Vec3 away{beyond(p.x, proxy.half[0]), beyond(p.y, proxy.half[1]), beyond(p.z, proxy.half[2])};
  if (proxy.cylinder) {
    const double out = std::max(0.0, 1 - proxy.half[0] / std::sqrt(p.x * p.x + p.y * p.y + 1e-30));
    away = {out * p.x, out * p.y, away.z};
  }
  Approach result{norm(away) - radius - proxy.radius, p, away};
  if (proxy.tight || other.obstacle || dot(away, away) > 0) return result;
  const Ball& nearest = *std::ranges::min_element(
      other.proxy_balls, {}, [&p](const Ball& ball) { return dot(p - centre_of(ball), p - centre_of(ball)); });
  return {0, p, p - centre_of(nearest)};
}

/// Adds how fast each joint before a frame moves a point along a direction, to every eighth float.
void add_gradient(const FrameTree& tree, const Rigid* X_RF, int frame, const Vec3& point, const Vec3& direction,
                  float* gradient) {
  for (; frame != 0; frame = tree.frames[frame].parent) {
    const MovingFrame& joint = tree.frames[frame];
    const double rate = dot(X_RF[frame].z, joint.slides ? direction : cross(point - X_RF[frame].p, direction));
    gradient[std::ptrdiff_t{8} * joint.variable] += static_cast<float>(joint.multiplier * rate);
  }
}

/// The nearest few balls of A. `gap` is infinite in the places left over.
std::array<Approach, kPerPair> nearest_balls(const CandidatePair& pair, const Rigid& X_PA) {
  std::array<Approach, kPerPair> nearest{};
  for (Approach& place : nearest) place.gap = std::numeric_limits<double>::infinity();
  for (const Ball& ball : pair.a->balls) {
    Approach one = approach(X_PA.apply(centre_of(ball)), ball.outer + pair.rule.gap(), *pair.b, pair.patch);
    if (one.gap >= nearest.back().gap || dot(one.away, one.away) == 0) continue;
    for (Approach& place : nearest) {
      if (one.gap < place.gap) std::swap(one, place);
    }
  }
  return nearest;
}
}  // namespace

int contact_planes(const Query& query, const double* q, std::vector<float>& blocks) {
  const FrameTree& tree = query.world.geometry->tree;
  const double horizon = kHorizon * query.world.geometry->size;
  const FrameLanes* batch = filter_instant(query, q, 0, {horizon, horizon / 2}, false);
  std::vector<Rigid>& X_RF = query.scratch.poses;
  if (X_RF.size() < tree.frames.size()) X_RF.resize(tree.frames.size());
  for (std::size_t f = 0; f < tree.frames.size(); ++f) X_RF[f] = batch[f].pose(0);
  const std::size_t block = std::size_t{8} * (tree.variables + 1);
  int planes = 0;
  for (const CandidatePair& candidate : query.scratch.candidates) {
    const Geom& a = *candidate.a;
    const Geom& b = *candidate.b;
    const std::array<float, 12>& m = b.proxy.X_PF;
    const Rigid X_PB{{m[0], m[1], m[2]}, {m[3], m[4], m[5]}, {m[6], m[7], m[8]}, {m[9], m[10], m[11]}};
    const Rigid X_PR = b.frame == 0 ? X_PB : X_PB * relative(X_RF[b.frame], Rigid::identity());
    for (const Approach& one : nearest_balls(candidate, X_PR * X_RF[a.frame])) {
      if (one.gap >= horizon) break;
      if (planes % 8 == 0) blocks.resize(blocks.size() + block);
      float* plane = &blocks[blocks.size() - block + planes++ % 8];
      *plane = static_cast<float>(std::max(0.8 * one.gap, b.obstacle ? kLeastSlack : kLeastSelfSlack));
      const Vec3 point = X_PR.unapply(one.point);
      const Vec3 unit = (1 / norm(one.away)) * X_PR.unrotate(one.away);
      add_gradient(tree, X_RF.data(), a.frame, point, unit, plane + 8);
      add_gradient(tree, X_RF.data(), b.frame, point, -unit, plane + 8);
    }
  }
  return (planes + 7) / 8;
}
}  // namespace clearway::detail
