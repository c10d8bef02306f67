#include "collision/src/narrowphase/pair_test.hpp"

#include <algorithm>
#include <limits>

#include "collision/src/geometry/cloud_tree.hpp"
#include "collision/src/narrowphase/fcl_triangles.hpp"

namespace clearway::detail {
namespace {
/// A primitive, a node of a mesh's tree, one of its triangles, a node of a cloud's tree, or one of its balls or cubes.
struct Element {
  const Convex* shape;
  const MeshTree::Node* node;  ///< Null unless it is a node of a mesh's tree.
  bool cloud_node = false;

  [[nodiscard]] bool exact() const { return node == nullptr && !cloud_node; }
  [[nodiscard]] double pad() const { return node == nullptr ? 0 : node->pad; }
  [[nodiscard]] double size() const { return node == nullptr ? -1 : node->radius; }
  [[nodiscard]] bool convex() const { return node == nullptr ? !cloud_node : node->near_convex; }
};

/// Walks two geoms' trees together, always opening the larger node. `Rule::settle` says of two elements whether to
/// pass over them, open them, or stop the walk. If it passes for a gap along the direction that it returns, it may set
/// `Rule::spare` to how much wider that gap is than it need be.
enum class Step : std::uint8_t { kPass, kOpen, kStop };

template <class Rule>
class Walk {
 public:
  /// @param erosion  Which geom is taken as eroded, if either.
  Walk(const PairTest& pair, const Sweep& sweep, const PairRule& erosion, Rule& rule)
      : pair_(pair),
        sweep_(sweep),
        erosion_a_(erosion.erosion(pair.a.body)),
        erosion_b_(erosion.erosion(pair.b.body)),
        rule_(rule) {}

  /// False if it was stopped.
  bool run(Vec3& direction) {
    Convex shape_a;
    if (pair_.b.cloud != nullptr) return visit_cloud(root(pair_.a, erosion_a_, shape_a), pair_.patch, direction);
    Convex shape_b;
    return visit(root(pair_.a, erosion_a_, shape_a), root(pair_.b, erosion_b_, shape_b), direction);
  }

 private:
  /// It holds a node's triangles wherever erosion takes them.
  static Convex hull_of(const MeshTree& tree, const MeshTree::Node& node, double erosion) {
    Convex hull = tree.hull(node);
    hull.radius = PairRule::kErosionReach * erosion;
    return hull;
  }

  static Element root(const Geom& geom, double erosion, Convex& shape) {
    if (geom.tree != nullptr) {
      shape = hull_of(*geom.tree, geom.tree->nodes[geom.node], erosion);
      return {&shape, &geom.tree->nodes[geom.node]};
    }
    if (erosion == 0) return {&geom.primitive, nullptr};
    shape = geom.primitive;
    const double core = std::max(erosion - shape.radius, 0.0);
    shape.radius = std::max(shape.radius - erosion, 0.0);
    Vec3& half = shape.v[0];
    half = {std::max(half.x - core, 0.0), std::max(half.y - core, 0.0), std::max(half.z - core, 0.0)};
    return {&shape, nullptr};
  }

  bool visit(const Element& a, const Element& b, Vec3& direction) {
    const Step step = rule_.settle(a, b, direction);
    if (step != Step::kOpen) return step == Step::kPass;
    const bool open_a = a.size() >= b.size();
    const MeshTree& tree = *(open_a ? pair_.a : pair_.b).tree;
    const MeshTree::Node& node = *(open_a ? a : b).node;
    const double erosion = open_a ? erosion_a_ : erosion_b_;
    const auto visit_child = [&](const Convex& shape, const MeshTree::Node* child) {
      Vec3 guess = direction;
      return open_a ? visit({&shape, child}, b, guess) : visit(a, {&shape, child}, guess);
    };
    if (node.left == 0) {
      for (int i = node.first_triangle; i < node.first_triangle + node.triangles; ++i) {
        Convex triangle{.kind = Convex::Kind::kTriangle, .v = tree.corners(i)};
        for (std::size_t k = 0; k < 3 && erosion > 0; ++k) triangle.v[k] = tree.vertex(tree.triangles[i][k], erosion);
        if (!visit_child(triangle, nullptr)) return false;
      }
      return true;
    }
    // The child on the other geom's side is the likelier to end the walk.
    const Vec3 towards = open_a ? sweep_.X_BA[0].unrotate(-direction) : direction;
    const MeshTree::Node* first = &tree.nodes[node.left];
    const MeshTree::Node* second = first + 1;
    if (dot(second->centre - first->centre, towards) > 0) std::swap(first, second);
    return visit_child(hull_of(tree, *first, erosion), first) && visit_child(hull_of(tree, *second, erosion), second);
  }

  bool visit_cloud(const Element& a, int index, Vec3& direction) {
    const CloudTree& cloud = *pair_.b.cloud;
    const CloudTree::Node& node = cloud.nodes[index];
    const Convex around = cloud.around(node);
    const Step step = rule_.settle(a, {&around, nullptr, true}, direction);
    if (step != Step::kOpen) return step == Step::kPass;
    // The parts of a near-convex mesh clear little that its hull does not, so it is opened last.
    if (a.size() > node.radius && a.node->left != 0 && !rule_.keeps_whole(a) && (node.left == 0 || !a.convex())) {
      for (const int child : {a.node->left, a.node->left + 1}) {
        const Convex hull = hull_of(*pair_.a.tree, pair_.a.tree->nodes[child], erosion_a_);
        Vec3 guess = direction;
        if (!visit_cloud({&hull, &pair_.a.tree->nodes[child]}, index, guess)) return false;
      }
      return true;
    }
    if (node.left == 0) return visit_leaf(a, node, around, direction);
    const Vec3 centre = sweep_.X_BA[0].apply(a.node == nullptr ? Vec3{0, 0, 0} : a.node->centre);
    std::array away{CloudTree::away_from(cloud.nodes[node.left], centre),
                    CloudTree::away_from(cloud.nodes[node.left + 1], centre)};
    const int nearer = dot(away[1], away[1]) < dot(away[0], away[0]) ? 1 : 0;
    return visit_cloud(a, node.left + nearer, away[nearer]) && visit_cloud(a, node.left + 1 - nearer, away[1 - nearer]);
  }

  bool visit_leaf(const Element& a, const CloudTree::Node& leaf, const Convex& around, Vec3 direction) {
    const CloudTree& cloud = *pair_.b.cloud;
    const bool balls = leaf.hull >= 0;
    // The ball that stands out farthest towards A is the likeliest to end the walk.
    const auto [x, y, z] = to_floats(direction);
    const int first = balls ? pair_.kernel(around.points, around.blocks, x, y, z) : 0;
    std::uint64_t cleared = 0;
    for (int turn = 0; turn < leaf.count; ++turn) {
      const int i = (first + turn) % leaf.count;
      if ((cleared >> i & 1U) != 0) continue;
      const Convex element = cloud.exact(cloud.elements[leaf.first + i]);
      rule_.spare = 0;
      const Step step = rule_.settle(a, {&element, nullptr}, direction);
      if (step == Step::kStop || (step == Step::kOpen && !visit(a, {&element, nullptr}, direction))) return false;
      if (step == Step::kPass && balls && rule_.spare > 0) cleared |= cloud.behind(leaf, i, direction, rule_.spare);
    }
    return true;
  }

  const PairTest& pair_;
  const Sweep& sweep_;
  double erosion_a_;
  double erosion_b_;
  Rule& rule_;
};

/// FCL's shortest vector between two triangles at one instant, if that is what the elements are.
std::optional<Vec3> gap_by_fcl(const Convex& a, const Sweep& sweep, const Convex& b) {
  if (sweep.count != 1 || a.kind != Convex::Kind::kTriangle || b.kind != Convex::Kind::kTriangle) return std::nullopt;
  const Rigid& X_BA = sweep.X_BA[0];
  return triangle_gap({X_BA.apply(a.v[0]), X_BA.apply(a.v[1]), X_BA.apply(a.v[2])}, b.v);
}

struct ApartRule {
  const Sweep& sweep;
  double gap;
  Effort effort;
  SupportKernel kernel;
  int* runs_left;
  double spare = 0;

  [[nodiscard]] bool keeps_whole(const Element& a) const { return effort != Effort::kExact && a.convex(); }

  Step settle(const Element& a, const Element& b, Vec3& direction) {
    if (runs_left != nullptr && --*runs_left < 0) return Step::kStop;
    const bool exact = a.exact() && b.exact();
    // FCL settles the close calls between meshes. If it finds them apart, its direction is then checked like any other.
    if (const auto shortest = exact ? gap_by_fcl(*a.shape, sweep, *b.shape) : std::nullopt) {
      if (norm(*shortest) <= gap) return Step::kStop;
      direction = *shortest;
    }
    const double pads = effort == Effort::kRough ? 0 : a.pad() + b.pad();
    const double need = gap + a.shape->radius + b.shape->radius + pads;
    const double width = exact && effort == Effort::kExact ? 1e-12 : 2e-5;
    spare = core_distance(*a.shape, sweep, *b.shape, {need, need, width}, direction, kernel).lower - need;
    if (spare > 0) return Step::kPass;
    return exact || (effort != Effort::kExact && a.convex() && b.convex()) ? Step::kStop : Step::kOpen;
  }
};

/// How far an element's core reaches along a direction, in double precision and with no pad.
double reach_along(const Element& element, const MeshTree* tree, const Vec3& direction, SupportKernel kernel) {
  if (element.node == nullptr) return dot(support(*element.shape, direction, kernel), direction);
  double reach = -std::numeric_limits<double>::infinity();
  for (const Corners& corners :
       std::span(tree->triangles).subspan(element.node->first_triangle, element.node->triangles)) {
    const auto along = [&](std::size_t k) { return dot(tree->vertices[corners[k]], direction); };
    reach = std::max(reach, std::max(std::max(along(0), along(1)), along(2)));
  }
  return reach;
}

struct DistanceRule {
  const PairTest& pair;
  const Sweep& sweep;
  double least;
  std::array<Convex, 2>* nearest;
  double spare = 0;
  Vec3 witness{};  ///< The unit direction between the nearest two elements so far, or zero.

  [[nodiscard]] static bool keeps_whole(const Element& /*a*/) { return false; }

  /// Whether two elements are all but `least` apart along the witness. Pads would keep every node open that shares the
  /// nearest corner, or one of two parallel faces.
  [[nodiscard]] bool ties(const Element& a, const Element& b) const {
    constexpr double kPrecision = 1e-7;  // Metres. More ends the search sooner.
    constexpr int kMaxTriangles = 512;   // It is quicker to open a larger node than to go through its triangles.
    const auto large = [](const Element& one) { return one.node != nullptr && one.node->triangles > kMaxTriangles; };
    if (dot(witness, witness) == 0 || b.cloud_node || large(a) || large(b)) return false;
    const Vec3 in_a = sweep.X_BA[0].unrotate(-witness);
    const double room = dot(sweep.X_BA[0].p, witness) - a.shape->radius - b.shape->radius -
                        (least - std::min(kPrecision, 1e-3 * least));
    // The points of the hulls say at once where it is hopeless.
    const double by_hulls =
        dot(support(*a.shape, in_a, pair.kernel), in_a) + dot(support(*b.shape, witness, pair.kernel), witness);
    return by_hulls < room &&
           reach_along(a, pair.a.tree, in_a, pair.kernel) + reach_along(b, pair.b.tree, witness, pair.kernel) < room;
  }

  Step settle(const Element& a, const Element& b, Vec3& direction) {
    const double grown = a.shape->radius + b.shape->radius + a.pad() + b.pad();
    const double need = least + grown;
    // Until there is a witness, a good direction is worth its cost: it leads the walk to the nearest triangles first.
    const Enough enough = dot(witness, witness) == 0 ? Enough{need, grown, 1e-4} : Enough{need, need, 2e-5};
    if (core_distance(*a.shape, sweep, *b.shape, enough, direction, pair.kernel).lower > need || ties(a, b))
      return Step::kPass;
    if (!a.exact() || !b.exact()) return Step::kOpen;
    // FCL can overstate the distance of parallel triangles, so its answer is checked too.
    direction = gap_by_fcl(*a.shape, sweep, *b.shape).value_or(direction);
    const Bounds bounds = core_distance(*a.shape, sweep, *b.shape, {need, grown, 1e-10}, direction, pair.kernel);
    if (bounds.lower <= need && bounds.upper - grown < least) {
      least = std::max(bounds.upper - grown, 0.0);
      witness = (1 / norm(direction)) * direction;
      if (nearest != nullptr) *nearest = {*a.shape, *b.shape};
    }
    return least > 0 ? Step::kPass : Step::kStop;
  }
};

/// Stops at the first two elements, with a lower bound on their distance.
struct HullDistanceRule {
  const Sweep& sweep;
  double bound;
  SupportKernel kernel;
  double spare = 0;

  [[nodiscard]] static bool keeps_whole(const Element& /*a*/) { return true; }

  Step settle(const Element& a, const Element& b, Vec3& direction) {
    constexpr double kPrecision = 1e-3;  // Metres. A finer bound orders pairs better, and takes longer.
    const double grown = a.shape->radius + b.shape->radius + a.pad() + b.pad();
    bound =
        core_distance(*a.shape, sweep, *b.shape, {bound + grown, grown, kPrecision}, direction, kernel).lower - grown;
    return Step::kStop;
  }
};

/// Stops at an element of a cloud (B) that is inside a closed mesh (A).
struct InsideRule {
  const Sweep& sweep;
  const MeshTree& mesh;
  SupportKernel kernel;
  double spare = 0;

  [[nodiscard]] static bool keeps_whole(const Element& /*a*/) { return true; }

  Step settle(const Element& a, const Element& b, Vec3& direction) const {
    const double need = a.pad() + b.shape->radius;
    if (core_distance(*a.shape, sweep, *b.shape, {need, need, 2e-5}, direction, kernel).lower > need)
      return Step::kPass;
    if (!b.exact()) return Step::kOpen;
    return mesh.contains(sweep.X_BA[0].unapply(b.shape->v[1])) ? Step::kStop : Step::kPass;
  }
};

/// Whether a closed mesh of `outer` holds a piece of `inner`.
bool holds(const Geom& outer, const Geom& inner, const Rigid& X_OI, const PairRule& rule) {
  if (outer.tree == nullptr || !outer.tree->has_inside) return false;
  if (inner.tree == nullptr) return outer.tree->contains(X_OI.p);
  const auto inside = [&](std::uint32_t seed) {
    return outer.tree->contains(X_OI.apply(inner.tree->vertex(seed, rule.erosion(inner.body))));
  };
  // One vertex may be in the layer that the outer mesh has lost, while the rest of its piece is outside.
  return std::ranges::any_of(inner.tree->topology.seeds, [&](const auto& seeds) {
    return inside(seeds[0]) && (rule.erosion(outer.body) == 0 || inside(seeds[1]));
  });
}

Vec3 middle_of(const Geom& geom) { return geom.tree == nullptr ? Vec3{0, 0, 0} : geom.tree->nodes[geom.node].centre; }
}  // namespace

Vec3 PairTest::guess_direction(const Rigid& X_BA) const {
  if (b.cloud != nullptr) return CloudTree::away_from(b.cloud->nodes[patch], X_BA.apply(middle_of(a)));
  const Vec3 p = X_BA.apply(middle_of(a)) - middle_of(b);
  if (b.tree != nullptr) return p;
  const Vec3& half = b.primitive.v[0];
  return p - Vec3{std::clamp(p.x, -half.x, half.x), std::clamp(p.y, -half.y, half.y), std::clamp(p.z, -half.z, half.z)};
}

bool PairTest::apart(const Sweep& sweep, double gap, Effort effort, Vec3& direction) const {
  ApartRule apart{sweep, gap, effort, kernel, runs_left};
  return Walk(*this, sweep, rule, apart).run(direction);
}

double PairTest::distance(const Rigid& X_BA, double most, std::array<Convex, 2>* nearest) const {
  const Sweep sweep{{X_BA}, 1};
  DistanceRule measure{*this, sweep, most, nearest};
  Vec3 direction = guess_direction(X_BA);
  Walk(*this, sweep, {}, measure).run(direction);
  return measure.least;
}

double PairTest::hull_distance(const Rigid& X_BA, double most) const {
  const Sweep sweep{{X_BA}, 1};
  HullDistanceRule outermost{sweep, most, kernel};
  Vec3 direction = guess_direction(X_BA);
  Walk(*this, sweep, {}, outermost).run(direction);
  return outermost.bound;
}

bool PairTest::nested(const Rigid& X_BA) const {
  if (b.cloud != nullptr) {
    if (a.tree == nullptr || !a.tree->has_inside) return false;
    const Sweep sweep{{X_BA}, 1};
    InsideRule inside{sweep, *a.tree, kernel};
    Vec3 direction = guess_direction(X_BA);
    return !Walk(*this, sweep, {}, inside).run(direction);
  }
  return holds(b, a, X_BA, rule) || holds(a, b, relative(X_BA, Rigid::identity()), rule);
}
}  // namespace clearway::detail
