// The tree of a mesh that is large enough for its hulls to be fitted to samples, and on first use.
#include "collision/src/geometry/mesh_tree.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <future>
#include <numbers>

#include "clearway/core/internal/random.hpp"
#include "collision/src/broadphase/filter.hpp"

namespace clearway::detail {
namespace {
struct Soup {
  /// A closed ball whose vertices stand out by up to `roughness`, and one in a thousand by ten times as much.
  void add_ball(const Vec3& centre, double radius, int rings, double roughness) {
    const auto first = static_cast<std::uint32_t>(vertices.size());
    const int around = 2 * rings;
    vertices.push_back(centre + Vec3{0, 0, radius});
    vertices.push_back(centre - Vec3{0, 0, radius});
    for (int i = around; i < rings * around; ++i) {
      const int ring = i / around;
      const double down = std::numbers::pi * ring / rings;
      const double turn = std::numbers::pi * (i % around) / rings;
      const double out = radius + roughness * (random.below(1000) == 0 ? 10 : random.uniform(0, 1));
      vertices.push_back(centre +
                         out * Vec3{std::sin(down) * std::cos(turn), std::sin(down) * std::sin(turn), std::cos(down)});
    }
    const auto at = [&](int ring, int step) -> std::uint32_t {
      return first + (ring % rings == 0 ? ring / rings : 2 + (ring - 1) * around + step % around);
    };
    for (int i = 0; i < rings * around; ++i) {
      const int ring = i / around;
      if (ring + 1 < rings) triangles.push_back({at(ring, i), at(ring + 1, i), at(ring + 1, i + 1)});
      if (ring > 0) triangles.push_back({at(ring, i), at(ring + 1, i + 1), at(ring, i + 1)});
    }
  }

  Random random{1};
  std::vector<Vec3> vertices;
  std::vector<Corners> triangles;
};

/// A large rough ball between small convex ones, whose hulls stand in for them in the nodes above.
Soup balls() {
  Soup soup;
  soup.add_ball({0, 0, 0}, 0.1, 92, 0.001);
  for (const double x : {-0.5, -0.3, 0.3, 0.5}) soup.add_ball({x, x * x, 0}, 0.005, 8, 0);
  return soup;
}

TEST(MeshTree, EveryBallAndPaddedHullHoldsItsTriangles) {
  Soup soup = balls();
  const MeshTree tree(soup.vertices, soup.triangles, {});
  ASSERT_EQ(tree.topology.shells.size(), 5);
  EXPECT_TRUE(std::ranges::any_of(tree.nodes, &MeshTree::Node::near_convex));
  std::vector<Corners> kept = tree.triangles;
  std::ranges::sort(kept);
  std::ranges::sort(soup.triangles);
  ASSERT_EQ(kept, soup.triangles);
  for (const MeshTree::Node& node : tree.nodes) {
    const Convex hull = tree.hull(node);
    EXPECT_LT(node.pad, 0.15 * node.radius);
    // Along any direction, no vertex is farther out than the padded hull.
    for (int trial = 0; trial < (node.triangles > 1000 ? 20 : 1); ++trial) {
      const Vec3 any{soup.random.uniform(-1, 1), soup.random.uniform(-1, 1), soup.random.uniform(-1, 1)};
      const Vec3 unit = (1 / norm(any)) * any;
      double along = -1e9;
      double from_centre = 0;
      for (int i = node.first_triangle; i < node.first_triangle + node.triangles; ++i) {
        for (const Vec3& corner : tree.corners(i)) {
          along = std::max(along, dot(corner, unit));
          from_centre = std::max(from_centre, norm(corner - node.centre));
        }
      }
      ASSERT_LE(along, dot(support(hull, unit, kernels().support), unit) + node.pad);
      ASSERT_LE(from_centre, node.radius + 1e-12);
    }
  }
}

TEST(MeshTree, HullsDoNotDependOnTheOrderOrTheThreadOfTheirFirstUse) {
  const Soup soup = balls();
  const MeshTree alone(soup.vertices, soup.triangles, {});
  const MeshTree shared(soup.vertices, soup.triangles, {});
  const auto fit_backwards = [&shared] {
    for (std::size_t i = shared.nodes.size(); i-- > 0;) std::ignore = shared.hull(shared.nodes[i]);
  };
  std::future<void> other = std::async(std::launch::async, fit_backwards);
  fit_backwards();
  other.get();
  for (std::size_t i = 0; i < alone.nodes.size(); ++i) {
    const Convex a = alone.hull(alone.nodes[i]);
    const Convex b = shared.hull(shared.nodes[i]);
    ASSERT_TRUE(std::ranges::equal(std::span(a.points, 24 * a.blocks), std::span(b.points, 24 * b.blocks)));
    ASSERT_EQ(alone.nodes[i].pad, shared.nodes[i].pad);
  }
}

TEST(MeshTree, FindingShellsStopsAtADeadline) {
  const Soup soup = balls();
  EXPECT_THROW(std::ignore = find_shells(soup.vertices, soup.triangles, Deadline(0, {})), Interrupted);
}
}  // namespace
}  // namespace clearway::detail
