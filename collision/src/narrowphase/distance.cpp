// How far apart two bodies are, or how deep in each other.
#include <algorithm>
#include <limits>

#include "collision/src/narrowphase/discrete_check.hpp"
#include "collision/src/prepared_robot.hpp"

namespace clearway::detail {
namespace {
constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// Each mesh obstacle is whole. Parts that are not there are left out, unless all are.
std::vector<const Geom*> geoms_of(const Query& query, BodyId body) {
  const PreparedWorld& world = query.world;
  std::vector<const Geom*> geoms;
  for (const Geom& geom : world.geometry->geoms) {
    if (geom.body == body) geoms.push_back(&geom);
  }
  for (const std::vector<Geom>* list : {&world.obstacles, &world.meshes}) {
    for (auto at = std::ranges::lower_bound(*list, body, {}, &Geom::body); at != list->end() && at->body == body;
         ++at) {
      if (at->tree == nullptr || list == &world.meshes) geoms.push_back(&*at);
    }
  }
  for (const bool any : {false, true}) {
    for (const Mover& mover : world.movers) {
      if (mover.geom().body == body && (any || is_there(query, mover, 0))) geoms.push_back(&mover.geom());
    }
    if (!geoms.empty()) break;
  }
  return geoms;
}

/// A sphere around a geom, as its centre in the shape's frame and its radius.
std::pair<Vec3, double> sphere_around(const Geom& geom) {
  if (geom.tree != nullptr) return {geom.tree->nodes[geom.node].centre, geom.tree->nodes[geom.node].radius};
  return {{0, 0, 0}, norm(geom.primitive.v[0]) + geom.primitive.radius};
}

/// Two geoms where they are in one configuration.
struct PosedPair {
  PosedPair(const Geom& a, const Geom& b, const Rigid* X_RF)
      : test{a, b, kernels().support}, X_RB(X_RF[b.frame] * b.X_FS), X_BA(relative(X_RB, X_RF[a.frame] * a.X_FS)) {}

  [[nodiscard]] double distance(double most) const {
    const double apart = test.distance(X_BA, most);
    return apart > kContact && !test.nested(X_BA) ? apart : 0;
  }

  PairTest test;
  Rigid X_RB;
  Rigid X_BA;
};

std::vector<PosedPair> pose_pairs(const Query& query, const double* q, BodyPair pair) {
  const Rigid* X_RF = forward(query, q);
  const std::vector<const Geom*> others = geoms_of(query, pair.second);
  std::vector<PosedPair> posed;
  for (const Geom* a : geoms_of(query, pair.first)) {
    for (const Geom* b : others) posed.emplace_back(*a, *b, X_RF);
  }
  return posed;
}

/// The least shift of every A, among a few directions in the root's frame, that takes each more than `gap` from its B.
Vec3 escape_shift(std::span<const PosedPair> pairs, double gap, const Deadline& deadline) {
  const auto free_after = [&](const Vec3& shift) {
    deadline.check();
    return std::ranges::all_of(pairs, [&](const PosedPair& pair) {
      Vec3 direction = pair.X_RB.unrotate(shift);
      const Rigid moved{pair.X_BA.x, pair.X_BA.y, pair.X_BA.z, pair.X_BA.p + direction};
      return pair.test.apart({{moved}, 1}, gap, Effort::kExact, direction) && !pair.test.nested(moved);
    });
  };
  const PosedPair& first = pairs.front();
  double best = 2 * (sphere_around(first.test.a).second + sphere_around(first.test.b).second) + gap;
  std::vector<Vec3> units;
  for (int i = 0; i < 2 * 27; ++i) {
    const std::array steps{i % 3 - 1, i / 3 % 3 - 1, i / 9 % 3 - 1};
    const Vec3 grid{static_cast<double>(steps[0]), static_cast<double>(steps[1]), static_cast<double>(steps[2])};
    if (dot(grid, grid) > 0)
      units.push_back(first.X_RB.rotate((1 / norm(grid)) * (i < 27 ? grid : first.X_BA.rotate(grid))));
  }
  // A cloud or a mesh may be a whole scene, so bisecting from outside it would pass over the nearest free space.
  for (double reach = 1e-3; reach < best; reach *= 2) {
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
}  // namespace

double distance(const Query& query, const double* q, BodyPair pair, double most) {
  for (const PosedPair& posed : pose_pairs(query, q, pair)) most = most > 0 ? posed.distance(most) : 0;
  return most;
}

Proximity signed_distance(const Query& query, const double* q, BodyPair pair) {
  double least = kInfinity;
  for (const PosedPair& posed : pose_pairs(query, q, pair)) {
    const double apart = posed.distance(std::max(least, 2 * kContact));
    least = std::min(least, apart);
    try {
      if (apart == 0) least = std::min(least, -norm(escape_shift({&posed, 1}, kContact, query.deadline)));
    } catch (const Interrupted&) {
      break;
    }
  }
  return {query.world.bodies.name(pair.first), query.world.bodies.name(pair.second), least};
}

Config distance_gradient(const Query& query, const double* q, BodyPair pair) {
  constexpr double kStep = 1e-5;
  constexpr double kRoom =
      2e-4;  // Metres. Bodies that are nearer are first moved that far apart, so that no step closes the gap.
  const std::vector<PosedPair> pairs = pose_pairs(query, q, pair);
  const bool is_near = std::ranges::any_of(pairs, [](const PosedPair& posed) { return posed.distance(kRoom) < kRoom; });
  const Vec3 shift = is_near ? escape_shift(pairs, kRoom, query.deadline) : Vec3{0, 0, 0};
  const auto shifted = [&shift](const PosedPair& posed) {
    return Rigid{posed.X_BA.x, posed.X_BA.y, posed.X_BA.z, posed.X_BA.p + posed.X_RB.unrotate(shift)};
  };
  std::array<Convex, 2> parts;
  const PairTest* nearest = nullptr;
  double least = kInfinity;
  for (const PosedPair& posed : pairs) {
    const double apart = posed.test.distance(shifted(posed), least, &parts);
    if (apart < least) nearest = &posed.test;
    least = std::min(least, apart);
  }
  // Central differences of the distance between those two convex parts.
  Config moved = Eigen::Map<const Config>(q, query.world.geometry->tree.variables);
  Config gradient = Config::Zero(moved.size());
  Vec3 direction{0, 0, 1};
  for (Eigen::Index j = 0; j < moved.size() && nearest != nullptr; moved[j] = q[j], ++j) {
    for (const double step : {kStep, -kStep}) {
      moved[j] = q[j] + step;
      const Sweep sweep{{shifted(PosedPair(nearest->a, nearest->b, forward(query, moved.data())))}, 1};
      gradient[j] += core_distance(parts[0], sweep, parts[1], {kInfinity, 0, 1e-11}, direction, nearest->kernel).upper /
                     (2 * step);
    }
  }
  return gradient;
}

std::optional<double> overlap_depth(const Query& query, const double* q, BodyPair pair, BodyId eroded, double most) {
  constexpr double kPrecision = 1e-5;
  std::vector<PosedPair> pairs = pose_pairs(query, q, pair);
  const auto parts = [&](double depth) {
    query.deadline.check();
    return std::ranges::all_of(pairs, [&](PosedPair& posed) {
      posed.test.rule = {-depth, eroded};
      return posed.test.apart(posed.X_BA, kContact) && !posed.test.nested(posed.X_BA);
    });
  };
  double stuck = 0;
  double depth = kPrecision;
  for (; !parts(depth); depth = std::min(2 * depth, most)) {
    if (depth == most) return std::nullopt;
    stuck = depth;
  }
  while (depth - stuck > kPrecision) {
    const double middle = (stuck + depth) / 2;
    (parts(middle) ? depth : stuck) = middle;
  }
  return depth;
}

Eigen::Vector3d way_out(const Query& query, const double* q, BodyPair pair, double gap) {
  std::vector<PosedPair> near;
  for (const PosedPair& posed : pose_pairs(query, q, pair)) {
    if (posed.distance(2 * gap) <= gap) near.push_back(posed);
  }
  const Vec3 shift = near.empty() ? Vec3{0, 0, 0} : escape_shift(near, gap, query.deadline);
  return query.world.robot->group.robot().description().X_WR.linear() * Eigen::Vector3d(shift.x, shift.y, shift.z);
}

double origin_distance(const Query& query, const double* q, std::size_t link, BodyId body) {
  const FrameTree::Placement& placement = query.world.geometry->tree.links[link];
  Geom point;
  point.frame = placement.frame;
  point.X_FS = placement.X_FL;
  const Rigid* X_RF = forward(query, q);
  double least = kInfinity;
  for (const Geom* geom : geoms_of(query, body)) least = least > 0 ? PosedPair(point, *geom, X_RF).distance(least) : 0;
  return least;
}

std::optional<BoundingSphere> bounding_sphere(const Query& query, const double* q, BodyId body) {
  const Rigid* X_RF = forward(query, q);
  Eigen::AlignedBox3d around;
  int frame = 0;
  for (const Geom& geom : query.world.geometry->geoms) {
    if (geom.body != body) continue;
    frame = geom.frame;
    const Eigen::Vector3d centre = Eigen::Vector3f(geom.bound.centre.data()).cast<double>();
    around.extend((centre.array() - geom.bound.outer).matrix()).extend((centre.array() + geom.bound.outer).matrix());
  }
  if (around.isEmpty()) return std::nullopt;
  const Vec3 centre = X_RF[frame].apply(to_vec3(around.center().eval()));
  return BoundingSphere{{centre.x, centre.y, centre.z}, around.sizes().maxCoeff() / 2};
}
}  // namespace clearway::detail
