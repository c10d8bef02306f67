#include "clearway/collision/internal/real_time.hpp"

#include <algorithm>

#include "collision/src/geometry/cloud_tree.hpp"
#include "collision/src/narrowphase/discrete_check.hpp"

namespace clearway::detail {
namespace {
/// Runs of GJK for one configuration. More see farther into a mesh or a cloud, and take longer.
constexpr int kMaxMeasures = 96;

/// A primitive, or a node of a mesh's or a cloud's tree.
struct Part {
  Part(const Geom& of, int index) : geom(of), shape(of.primitive) {
    if (of.cloud != nullptr) {
      const CloudTree::Node& node = of.cloud->nodes[index];
      shape = of.cloud->around(node);
      pad = shape.radius;
      left = node.patch ? 0 : node.left;
      radius = node.radius;
    } else if (of.tree != nullptr) {
      const MeshTree::Node& node = of.tree->nodes[index];
      shape = of.tree->hull(node);
      pad = node.pad;
      left = node.near_convex ? 0 : node.left;
      radius = node.radius;
    } else {
      pad = shape.radius;
    }
  }

  const Geom& geom;
  Convex shape;
  double pad = 0;
  int left = 0;  ///< Its first child, if it is worth opening.
  double radius = 0;
};

class NearPairs {
 public:
  NearPairs(const Query& query, const Rigid* X_RF, std::span<NearPair> pairs, double* gradients)
      : tree_(query.world.geometry->tree), X_RF_(X_RF), pairs_(pairs), gradients_(gradients) {}

  void add(const CandidatePair& candidate, double reach) {
    const PairTest test = test_of(candidate, kernel_);
    const Rigid X_BA = test.pose(X_RF_[test.a.frame], X_RF_[test.b.frame]);
    visit(candidate, X_BA, reach, {test.a, test.a.node},
          {test.b, test.b.cloud != nullptr ? candidate.patch : test.b.node}, test.guess_direction(X_BA));
  }
  [[nodiscard]] int count() const { return count_; }

 private:
  void visit(const CandidatePair& pair, const Rigid& X_BA, double reach, const Part& a, const Part& b, Vec3 direction) {
    constexpr double kWorthOpening = 0.03;  // Metres. The hull of a smaller part stands for it.
    if (++measures_ > kMaxMeasures) return;
    const double least = a.pad + b.pad + pair.rule.gap();
    const Bounds bounds = core_distance(a.shape, {{X_BA}, 1}, b.shape, {least + reach, 0, 2e-5}, direction, kernel_);
    if (bounds.lower > least + reach) return;
    // A link's hull is close to it, unless the other body is inside that.
    const bool open_b = b.left != 0 && b.radius > kWorthOpening && (b.geom.obstacle || bounds.lower <= 0);
    if (open_b || (a.left != 0 && a.radius > kWorthOpening && bounds.lower <= 0)) {
      for (const int child : {0, 1}) {
        visit(pair, X_BA, reach, open_b ? a : Part(a.geom, a.left + child), open_b ? Part(b.geom, b.left + child) : b,
              direction);
      }
    } else if (bounds.lower > 0) {
      const Vec3 normal = (1 / norm(direction)) * direction;
      const Rigid X_RB = X_RF_[b.geom.frame] * b.geom.X_FS;
      note(pair, bounds.lower - least, X_RB.apply(witness(a.shape, X_BA, b.shape, normal)), X_RB.rotate(normal));
    }
  }

  /// About where two shapes are nearest, in B: the middle of where their facing corners, edges or faces overlap.
  [[nodiscard]] Vec3 witness(const Convex& a, const Rigid& X_BA, const Convex& b, const Vec3& normal) const {
    constexpr double kLean = 0.01;  // Radians within which a face counts as facing.
    const Vec3 size{std::abs(normal.x), std::abs(normal.y), std::abs(normal.z)};
    const Vec3 axis = size.z <= std::min(size.x, size.y) ? Vec3{0, 0, 1}
                      : size.y <= size.x                 ? Vec3{0, 1, 0}
                                                         : Vec3{1, 0, 0};
    const Vec3 across = (1 / norm(cross(normal, axis))) * cross(normal, axis);
    const auto on_a = [&](const Vec3& way) { return X_BA.apply(support(a, X_BA.unrotate(way), kernel_)); };
    Vec3 point = dot(on_a(-normal), normal) * normal;
    for (const Vec3& tangent : {across, cross(normal, across)}) {
      const auto extent = [&](const Vec3& way) {
        return std::min(dot(on_a(kLean * way - normal), way), dot(support(b, kLean * way + normal, kernel_), way));
      };
      point = point + (extent(tangent) - extent(-tangent)) / 2 * tangent;
    }
    return point;
  }

  void note(const CandidatePair& pair, double room, const Vec3& point, const Vec3& normal) {
    std::ptrdiff_t slot = count_;
    if (slot < std::ssize(pairs_)) {
      ++count_;
    } else {
      slot = std::ranges::max_element(pairs_, {}, &NearPair::room) - pairs_.begin();
      if (pairs_[slot].room <= room) return;
    }
    pairs_[slot] = {{pair.a->body, pair.b->body}, pair.kind, pair.rule.gap(), room};
    double* gradient = gradients_ + slot * tree_.variables;
    std::fill_n(gradient, tree_.variables, 0);
    for (const auto& [last, way] : {std::pair(pair.a->frame, normal), std::pair(pair.b->frame, -normal)}) {
      for (int f = last; f != 0 && f < std::ssize(tree_.frames); f = tree_.frames[f].parent) {
        const MovingFrame& joint = tree_.frames[f];
        gradient[joint.variable] +=
            joint.multiplier * dot(X_RF_[f].z, joint.slides ? way : cross(point - X_RF_[f].p, way));
      }
    }
  }

  const FrameTree& tree_;
  const Rigid* X_RF_;
  std::span<NearPair> pairs_;
  double* gradients_;
  SupportKernel kernel_ = kernels().support;
  int count_ = 0;
  int measures_ = 0;
};

/// How many pairs the filter could list at once.
std::size_t most_pairs(const PreparedWorld& world) {
  const std::size_t geoms = world.geometry->geoms.size();
  std::size_t others = geoms + world.movers.size();
  for (const Geom& obstacle : world.obstacles)
    others += obstacle.cloud == nullptr ? 1 : std::ranges::count(obstacle.cloud->nodes, true, &CloudTree::Node::patch);
  return geoms * others;
}

/// A pair of which one lies wholly inside a mesh of the other.
std::optional<Contact> nested_pair(const Query& query, const Rigid* X_RF) {
  const PreparedWorld& world = query.world;
  std::optional<Contact> found;
  const auto test = [&](const Geom& a, const Geom& b, PairKind kind) {
    const CandidatePair pair{.a = &a, .b = &b, .rule = query.table.rule(a.body, b.body, kind, 0), .kind = kind};
    const PairTest inside = test_of(pair, kernels().support);
    if (!found && !pair.rule.allowed() && inside.nested(inside.pose(X_RF[a.frame], X_RF[b.frame])))
      found = contact_of(pair, 0);
  };
  for (const Geom& geom : world.geometry->geoms) {
    for (const Geom& mesh : world.meshes) test(geom, mesh, PairKind::kObstacle);
    for (const Mover& mover : world.movers) {
      if (query.clock) test(geom, mover.geom(), PairKind::kObstacle);
    }
    world.boxes.for_each_near(X_RF[geom.frame].apply(centre_of(geom.bound)), geom.bound.outer * 1.01, [&](int index) {
      if (world.obstacles[index].tree == nullptr) test(geom, world.obstacles[index], PairKind::kObstacle);
    });
  }
  for (const RobotGeometry::FramePair& pair : world.geometry->pairs) {
    for (const RobotGeometry::Target& target : pair.targets) {
      for (const Geom* geom : target.against) test(*geom, *target.geom, target.kind);
    }
  }
  return found;
}
}  // namespace

void prepare_for_real_time(const Query& query) {
  // Entries in a list of pairs that are in doubt. More is memory that few worlds use, and a query that needs more
  // allocates.
  constexpr std::size_t kMaxEntries = 1U << 16U;
  constexpr std::size_t kLevels = 64;
  const PreparedWorld& world = query.world;
  const auto fit = [](const Geom& geom) {
    if (geom.tree == nullptr) return;
    for (const MeshTree::Node& node : geom.tree->nodes) std::ignore = geom.tree->hull(node);
    std::ignore = geom.obstacle ? Vec3{} : geom.tree->vertex(0, kContact);
  };
  std::ranges::for_each(world.geometry->geoms, fit);
  std::ranges::for_each(world.meshes, fit);
  for (const Mover& mover : world.movers) fit(mover.geom());
  Scratch& scratch = query.scratch;
  scratch.fit(*world.geometry);
  scratch.speed.reserve(scratch.q.size());
  scratch.acceleration.reserve(scratch.q.size());
  scratch.poses.reserve(kLevels * (world.geometry->frames.size() + world.movers.size()));
  // A pair may be listed for each interval of a batch, and then for each level of halving.
  const std::size_t pairs = most_pairs(world);
  scratch.candidates.reserve(std::min(pairs * kMaxBatch, kMaxEntries));
  scratch.open.reserve(std::min(pairs * (kMaxBatch + kLevels), kMaxEntries));
  scratch.standing.set_line(scratch.q.data(), scratch.q.data(), world.geometry->tree.variables);
}

std::optional<Contact> bounded_check(const Query& query, const Spline& curve, int& runs_left) {
  query.scratch.runs_left = &runs_left;
  const std::optional<Contact> contact = continuous_check(query, curve, ContactSearch::kQuick);
  query.scratch.runs_left = nullptr;
  return contact;
}

std::optional<Contact> bounded_standing_check(const Query& query, const double* q, double from, double to,
                                              int& runs_left) {
  query.scratch.runs_left = &runs_left;
  const std::optional<Contact> contact = standing_check(query, q, from, to, ContactSearch::kQuick);
  query.scratch.runs_left = nullptr;
  return contact;
}

std::optional<Contact> any_contact(const Query& query, const double* q) {
  if (is_free(query, q)) return std::nullopt;
  const Rigid* X_RF = forward(query, q);
  for (const CandidatePair& pair : query.scratch.candidates) {
    const PairTest test = test_of(pair, kernels().support);
    if (!test.apart(test.pose(X_RF[test.a.frame], X_RF[test.b.frame]), pair.rule.gap() + kContact))
      return contact_of(pair, 0);
  }
  return nested_pair(query, X_RF).value();  // It tests every pair that `is_free` does.
}

int near_pairs(const Query& query, const double* q, double reach, double self_reach, std::span<NearPair> pairs,
               double* gradients) {
  filter_instant(query, q, 0, {reach, self_reach}, false);
  const Rigid* X_RF = forward(query, q);
  add_movers(query, X_RF, 0, reach);
  NearPairs near(query, X_RF, pairs, gradients);
  for (const CandidatePair& candidate : query.scratch.candidates) {
    if (candidate.rule.distance >= 0) near.add(candidate, candidate.kind == PairKind::kObstacle ? reach : self_reach);
  }
  return near.count();
}
}  // namespace clearway::detail
