#include "collision/src/narrowphase/discrete_check.hpp"

#include <algorithm>
#include <limits>

#include "collision/src/narrowphase/pair_test.hpp"

namespace clearway::detail {
namespace {
constexpr double kInfinity = std::numeric_limits<double>::infinity();

const Rigid* forward(const RobotGeometry& layout, const double* q, Scratch& scratch) {
  if (scratch.poses.size() < layout.frames.size()) scratch.poses.resize(layout.frames.size());
  layout.tree.forward(q, scratch.poses.data());
  return scratch.poses.data();
}

/// Visits every checked pair, with each mesh obstacle whole.
template <class Visit>
void for_each_pair(const PreparedWorld& arena, Visit visit) {
  for (const RobotGeometry::FramePair& pair : arena.layout->pairs) {
    for (const RobotGeometry::Target& target : pair.targets) {
      for (const Geom* body : target.against) visit(*body, *target.body);
    }
  }
  for (const RobotGeometry::Frame& frame : arena.layout->frames) {
    for (const Geom* body : frame.bodies) {
      for (const Geom& obstacle : arena.obstacles) {
        if (obstacle.tree == nullptr && !arena.excused(*body, obstacle)) visit(*body, obstacle);
      }
      for (const Geom& mesh : arena.meshes) {
        if (!arena.excused(*body, mesh)) visit(*body, mesh);
      }
    }
  }
}

/// A ball around a body, as its centre in the shape's frame and its radius.
std::pair<Vec3, double> ball_around(const Geom& body) {
  if (body.tree != nullptr) return {body.tree->nodes[body.node].centre, body.tree->nodes[body.node].radius};
  return {{0, 0, 0}, norm(body.primitive.v[0]) + body.primitive.radius};
}

/// Surfaces that are apart can still lie one inside the other. Only a closed mesh hides that from the other tests.
template <class Report>
void find_nested(const PreparedWorld& arena, const Rigid* X_RF, SupportKernel kernel, Report report) {
  const RobotGeometry& layout = *arena.layout;
  const auto closed = [](const Geom& body) { return body.tree != nullptr && body.tree->has_inside; };
  const auto test = [&](const Geom& a, const Geom& b) {
    const PairTest pair{a, b, kernel};
    if (pair.nested(pair.pose(X_RF[a.frame], X_RF[b.frame]))) report(a, b);
  };
  const auto place = [X_RF](const Geom& body) { return X_RF[body.frame].apply(centre_of(body.bound)); };
  const auto within = [](const Vec3& offset, double radius) { return dot(offset, offset) <= radius * radius * 1.01; };
  for (const RobotGeometry::FramePair& pair : layout.pairs) {
    for (const RobotGeometry::Target& target : pair.targets) {
      const Geom& b = *target.body;
      const Vec3 centre = X_RF[pair.a].unapply(place(b));
      for (const Geom* a : target.against) {
        if ((closed(*a) || closed(b)) && within(centre_of(a->bound) - centre, a->bound.outer + b.bound.outer))
          test(*a, b);
      }
    }
  }
  for (const RobotGeometry::Frame& frame : layout.frames) {
    for (const Geom* body : frame.bodies) {
      for (const Geom& mesh : arena.meshes) {
        if (!arena.excused(*body, mesh)) test(*body, mesh);
      }
      if (!closed(*body)) continue;
      arena.boxes.for_each_near(place(*body), body->bound.outer * 1.01, [&](int index) {
        const Geom& obstacle = arena.obstacles[index];
        if (obstacle.tree == nullptr && !arena.excused(*body, obstacle)) test(*body, obstacle);
      });
    }
  }
}

/// The least shift of A, among a few directions in B, that takes it more than `gap` from B.
Vec3 escape_shift(const PairTest& pair, const Rigid& X_BA, double gap) {
  const auto free_after = [&](const Vec3& shift) {
    const Rigid moved{X_BA.x, X_BA.y, X_BA.z, X_BA.p + shift};
    Vec3 direction = shift;
    return pair.apart({{moved}, 1}, gap, Effort::kExact, direction) && !pair.nested(moved);
  };
  double best = 2 * (ball_around(pair.a).second + ball_around(pair.b).second) + gap;
  std::vector<Vec3> units;
  for (int i = 0; i < 2 * 27; ++i) {
    const std::array steps{i % 3 - 1, i / 3 % 3 - 1, i / 9 % 3 - 1};
    const Vec3 grid{static_cast<double>(steps[0]), static_cast<double>(steps[1]), static_cast<double>(steps[2])};
    if (dot(grid, grid) > 0) units.push_back((1 / norm(grid)) * (i < 27 ? grid : X_BA.rotate(grid)));
  }
  // A cloud is a whole scene, so bisecting from outside it would pass over the nearest free space.
  for (double reach = 1e-3; pair.b.cloud != nullptr && reach < best; reach *= 2) {
    if (std::ranges::any_of(units, [&](const Vec3& unit) { return free_after(0.999 * reach * unit); })) best = reach;
  }
  Vec3 way{0, 0, 1};
  for (const Vec3& unit : units) {
    if (!free_after(0.999 * best * unit)) continue;
    way = unit;
    for (double stuck = 0; best - stuck > 1e-3 * best + 1e-7;) {
      const double middle = (stuck + best) / 2;
      (free_after(middle * unit) ? best : stuck) = middle;
    }
  }
  return best * way;
}

/// The whole of a mesh obstacle, given a piece of it.
const Geom& whole(const PreparedWorld& arena, const Geom& body) {
  if (!body.obstacle || body.tree == nullptr) return body;
  return *std::ranges::lower_bound(arena.meshes, body.owner, {}, &Geom::owner);
}
}  // namespace

const FrameLanes* filter_instant(const PreparedWorld& arena, const double* q, const Demand& demand, bool include_still,
                                 Scratch& scratch) {
  const RobotGeometry& layout = *arena.layout;
  scratch.fit(layout);
  FrameLanes* batch = scratch.lanes.data();
  set_lane(layout.tree, q, 0, batch);
  double size = layout.size;
  for (std::size_t f = 0; f < layout.frames.size(); ++f) {
    batch[f].value.fill(batch[f].value[0]);
    if (layout.tree.frames[f].slides) size += std::abs(batch[f].value[0]);
    scratch.joints[f] = {};
    scratch.frames[f] = {};
  }
  const double error = layout.error_rate * (size + demand.obstacle) + kContact;
  scratch.candidates.clear();
  kernels().cover({arena,
                   batch,
                   {demand.obstacle + error, demand.self + error},
                   scratch.candidates,
                   scratch.joints.data(),
                   scratch.frames.data(),
                   include_still});
  // Narrow vectors list a pair several times.
  std::erase_if(scratch.candidates, [](const CandidatePair& candidate) { return (candidate.lanes & 1U) == 0; });
  return batch;
}

void find_contacts(const PreparedWorld& arena, const double* q, const Demand& demand, std::size_t most,
                   Scratch& scratch, std::vector<BodyPair>& found) {
  const RobotGeometry& layout = *arena.layout;
  const Kernels& simd = kernels();
  filter_instant(arena, q, demand, true, scratch);
  const Rigid* X_RF = forward(layout, q, scratch);
  for (const CandidatePair& candidate : scratch.candidates) {
    const PairTest pair{*candidate.a, *candidate.b, simd.support, candidate.patch};
    const Rigid X_BA = pair.pose(X_RF[pair.a.frame], X_RF[pair.b.frame]);
    Vec3 direction = pair.guess_direction(X_BA);
    if (pair.apart({{X_BA}, 1}, demand.from(pair.b) + kContact, Effort::kExact, direction)) continue;
    found.push_back({candidate.a, candidate.b});
    if (found.size() >= most) return;
  }
  find_nested(arena, X_RF, simd.support, [&](const Geom& a, const Geom& b) {
    if (found.size() < most) found.push_back({&a, &b});
  });
}

double signed_distance(const PreparedWorld& arena, const double* q, const BodyPair& bodies, Scratch& scratch) {
  const Rigid* X_RF = forward(*arena.layout, q, scratch);
  const PairTest pair{*bodies.a, whole(arena, *bodies.b), kernels().support};
  const Rigid X_BA = pair.pose(X_RF[pair.a.frame], X_RF[pair.b.frame]);
  const double distance = pair.distance(X_BA, kInfinity);
  return distance > kContact && !pair.nested(X_BA) ? distance : -norm(escape_shift(pair, X_BA, kContact));
}

Vec3 way_out(const PreparedWorld& arena, const double* q, const BodyPair& bodies, double gap, Scratch& scratch) {
  const Rigid* X_RF = forward(*arena.layout, q, scratch);
  const PairTest pair{*bodies.a, whole(arena, *bodies.b), kernels().support};
  const Vec3 shift = escape_shift(pair, pair.pose(X_RF[pair.a.frame], X_RF[pair.b.frame]), gap);
  return (X_RF[pair.b.frame] * pair.b.X_FS).rotate(shift);
}

std::optional<BodyPair> nearest_pair(const PreparedWorld& arena, const double* q, Scratch& scratch) {
  const Rigid* X_RF = forward(*arena.layout, q, scratch);
  const SupportKernel kernel = kernels().support;
  // Taking pairs in the order of their bounding balls lets the first few rule out the rest.
  std::vector<BodyPair> pairs;
  for_each_pair(arena, [&](const Geom& a, const Geom& b) {
    const auto [centre_a, radius_a] = ball_around(a);
    const auto [centre_b, radius_b] = ball_around(b);
    const Vec3 between = X_RF[a.frame].apply(a.X_FS.apply(centre_a)) - X_RF[b.frame].apply(b.X_FS.apply(centre_b));
    pairs.push_back({&a, &b, norm(between) - radius_a - radius_b});
  });
  std::ranges::stable_sort(pairs, {}, &BodyPair::distance);
  std::optional<BodyPair> nearest;
  double least = kInfinity;
  for (const BodyPair& bodies : pairs) {
    if (bodies.distance >= least) break;
    const PairTest pair{*bodies.a, *bodies.b, kernel};
    const double distance = pair.distance(pair.pose(X_RF[pair.a.frame], X_RF[pair.b.frame]), least);
    if (distance >= least) continue;
    least = distance;
    nearest = {bodies.a, bodies.b, distance};
  }
  return nearest;
}
}  // namespace clearway::detail
