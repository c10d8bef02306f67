#include "collision/src/geometry/mesh_tree.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>
#include <span>
#include <utility>

#include "collision/src/broadphase/filter.hpp"
#include "collision/src/geometry/hull_fit.hpp"
#include "collision/src/geometry/leaks.hpp"
#include "collision/src/geometry/select_least.hpp"

namespace clearway::detail {
namespace {
constexpr int kLeafTriangles = 4;
/// Larger nodes get their hulls at once. A higher bound prepares sooner, and lets a query run longer past its deadline.
constexpr int kMaxLazyTriangles = 1 << 15;
/// The balls of larger nodes are put around those of their children, which is quicker and looser.
constexpr int kMaxMeasuredTriangles = 16;
/// The axis of a split is chosen from about this many triangles. More choose better, and later.
constexpr std::size_t kSpreadSamples = 61;
/// A convex shell's hull stands in for its vertices in a larger hull if its pad is within both of these: metres, and a
/// share of the larger node's radius. Higher ones fit sooner, and add more to the pad.
constexpr double kMaxInheritedPad = 5e-4;
constexpr double kMaxInheritedShare = 2e-3;

struct Extent {
  static constexpr double kHuge = std::numeric_limits<double>::infinity();
  Vec3 low{kHuge, kHuge, kHuge};
  Vec3 high{-kHuge, -kHuge, -kHuge};

  void add(const Vec3& p) { add({p, p}); }
  void add(const Extent& other) {
    low = lower(low, other.low);
    high = upper(high, other.high);
  }
  [[nodiscard]] int longest_axis() const {
    const Vec3 size = high - low;
    if (size.x >= size.y && size.x >= size.z) return 0;
    return size.y >= size.z ? 1 : 2;
  }
};

/// Splits a mesh at medians: first between its shells, so that a convex one becomes a node of its own, then within
/// each.
class Builder {
 public:
  Builder(MeshTree& tree, const std::vector<Corners>& triangles, Ticker& ticker)
      : tree_(tree), ticker_(ticker), source_(triangles), members_(tree.topology.shells.size() + 1) {
    const std::vector<int>& shell_of = tree.topology.of_triangle;
    std::vector<Extent> extents(tree.topology.shells.size());
    triangle_places_.reserve(triangles.size());
    for (std::size_t i = 0; i < triangles.size(); ++i) {
      ticker.tick();
      const Vec3 sum = tree.vertices[triangles[i][0]] + tree.vertices[triangles[i][1]] + tree.vertices[triangles[i][2]];
      triangle_places_.push_back(sum);
      extents[shell_of[i]].add(sum);
      ++members_[shell_of[i]];
    }
    for (const Extent& extent : extents) shell_places_.push_back(extent.low + extent.high);
    std::partial_sum(members_.begin(), members_.end(), members_.begin());
    triangle_keys_.resize(triangles.size());
    for (std::size_t i = 0; i < triangles.size(); ++i) triangle_keys_[--members_[shell_of[i]]] = i;
  }

  /// Returns the nodes that are each one whole shell.
  std::vector<int> run() {
    std::vector<std::uint64_t> shells(shell_places_.size());
    std::iota(shells.begin(), shells.end(), 0);
    tree_.triangles.reserve(source_.size());
    tree_.nodes.reserve(source_.size());
    tree_.nodes.emplace_back();
    build_shells(0, shells);
    return std::move(shell_nodes_);
  }

 private:
  using Keys = std::span<std::uint64_t>;

  [[nodiscard]] Keys members_of(std::uint64_t key) {
    const auto shell = static_cast<std::uint32_t>(key);
    return Keys(triangle_keys_).subspan(members_[shell], members_[shell + 1] - members_[shell]);
  }

  Extent build_shells(int index, Keys shells) {
    if (shells.size() == 1) {
      shell_nodes_.push_back(index);
      return build_triangles(index, members_of(shells[0]), static_cast<std::uint32_t>(shells[0]));
    }
    std::size_t count = 0;
    for (std::size_t i = 0; i < shells.size() && count <= kLeafTriangles; ++i) count += members_of(shells[i]).size();
    if (count > kLeafTriangles)
      return split(index, shells, shell_places_, [this](int child, Keys half) { return build_shells(child, half); });
    const std::size_t first = tree_.triangles.size();
    Extent extent;
    for (const std::uint64_t shell : shells) append(members_of(shell), static_cast<std::uint32_t>(shell), extent);
    return finish(index, first, extent);
  }

  Extent build_triangles(int index, Keys keys, std::uint32_t shell) {
    if (keys.size() > kLeafTriangles) {
      return split(index, keys, triangle_places_,
                   [this, shell](int child, Keys half) { return build_triangles(child, half, shell); });
    }
    const std::size_t first = tree_.triangles.size();
    Extent extent;
    append(keys, shell, extent);
    return finish(index, first, extent);
  }

  template <class Build>
  Extent split(int index, Keys keys, const std::vector<Vec3>& places, const Build& build) {
    ticker_.tick(keys.size());
    const auto place = [&places](std::uint64_t key) -> const Vec3& { return places[static_cast<std::uint32_t>(key)]; };
    Extent spread;
    for (std::size_t i = 0; i < keys.size(); i += 1 + keys.size() / kSpreadSamples) spread.add(place(keys[i]));
    const auto axis = std::array{&Vec3::x, &Vec3::y, &Vec3::z}[spread.longest_axis()];
    for (std::uint64_t& key : keys) key = with_order(key, static_cast<float>(place(key).*axis - spread.low.*axis));
    const std::size_t half = keys.size() / 2;
    select_least(keys, half);

    const std::size_t first = tree_.triangles.size();
    const int left = tree_.nodes[index].left = static_cast<int>(tree_.nodes.size());
    tree_.nodes.resize(left + 2);
    Extent extent = build(left, keys.first(half));
    extent.add(build(left + 1, keys.subspan(half)));
    return finish(index, first, extent);
  }

  void append(Keys keys, std::uint32_t shell, Extent& extent) {
    for (const std::uint64_t key : keys) {
      tree_.topology.of_triangle[tree_.triangles.size()] = static_cast<int>(shell);
      for (const std::uint32_t vertex : tree_.triangles.emplace_back(source_[static_cast<std::uint32_t>(key)]))
        extent.add(tree_.vertices[vertex]);
    }
  }

  /// Gives a node the triangles from `first` on, and a ball around them.
  Extent finish(int index, std::size_t first, const Extent& extent) {
    MeshTree::Node& node = tree_.nodes[index];
    node.first_triangle = static_cast<int>(first);
    node.triangles = static_cast<int>(tree_.triangles.size() - first);
    node.centre = 0.5 * (extent.low + extent.high);
    if (node.triangles > kMaxMeasuredTriangles) {
      const auto reach = [&](int child) {
        return norm(tree_.nodes[child].centre - node.centre) + tree_.nodes[child].radius;
      };
      const double diagonal = norm(upper(extent.high - node.centre, node.centre - extent.low));
      node.radius = std::min(diagonal, std::max(reach(node.left), reach(node.left + 1)));
      return extent;
    }
    double squared = 0;
    for (const Corners& corners : std::span(tree_.triangles).subspan(first)) {
      for (const std::uint32_t vertex : corners) {
        const Vec3 offset = tree_.vertices[vertex] - node.centre;
        squared = std::max(squared, dot(offset, offset));
      }
    }
    node.radius = std::sqrt(squared);
    return extent;
  }

  MeshTree& tree_;
  Ticker& ticker_;
  const std::vector<Corners>& source_;
  std::vector<Vec3> triangle_places_;
  std::vector<Vec3> shell_places_;
  std::vector<std::uint64_t> triangle_keys_;  ///< In the order of their shells.
  std::vector<std::uint32_t> members_;        ///< By shell, where its keys begin.
  std::vector<int> shell_nodes_;
};

/// Whether the hull stands out little beyond the plane of every face that is not a mere sliver.
bool all_but_convex(const MeshTree& tree, const MeshTree::Node& node, double outward, const Deadline& deadline) {
  const Convex hull = tree.hull(node, &deadline);
  Ticker ticker(deadline);
  const SupportKernel kernel = kernels().support;
  double area = 0;
  double excess = 0;
  double deep_area = 0;
  for (int i = node.first_triangle; i < node.first_triangle + node.triangles; ++i) {
    ticker.tick();
    const auto [a, b, c] = tree.corners(i);
    const Vec3 normal = outward * cross(b - a, c - a);
    const double size = norm(normal);
    if (size < 1e-14) continue;
    const double beyond = std::max(0.0, dot(support(hull, normal, kernel) - a, normal));
    area += size;
    excess += beyond;
    if (beyond > 0.2 * node.radius * size) deep_area += size;
  }
  return excess <= std::min(0.01 * node.radius, 2e-3) * area && deep_area <= 1e-3 * area;
}

void mark_convex_shells(MeshTree& tree, const std::vector<int>& shell_nodes, const Deadline& deadline) {
  std::vector<bool> hollow(tree.topology.shells.size());
  for (const Shell& shell : tree.topology.shells) {
    if (shell.cavity_of >= 0) hollow[shell.cavity_of] = true;
  }
  for (const int index : shell_nodes) {
    MeshTree::Node& node = tree.nodes[index];
    const int number = tree.topology.of_triangle[node.first_triangle];
    const Shell& shell = tree.topology.shells[number];
    if (hollow[number] || !shell.oriented || shell.cavity_of >= 0) continue;
    deadline.check();
    node.near_convex = all_but_convex(tree, node, shell.volume < 0 ? -1 : 1, deadline);
  }
}
}  // namespace

MeshTree::MeshTree(std::vector<Vec3> mesh_vertices, const std::vector<Corners>& mesh_triangles,
                   const Deadline& deadline)
    : vertices(std::move(mesh_vertices)),
      topology(find_shells(vertices, mesh_triangles, deadline)),
      has_inside(std::ranges::any_of(topology.shells, &Shell::closed)),
      has_leaks(std::ranges::any_of(topology.shells, &Shell::leaky)) {
  Ticker ticker(deadline);
  const std::vector<int> shell_nodes = Builder(*this, mesh_triangles, ticker).run();
  find_cavities(ticker);
  mark_convex_shells(*this, shell_nodes, deadline);
  for (const Node& node : nodes) {
    if (node.triangles > kMaxLazyTriangles) std::ignore = hull(node, &deadline);
  }
}

void MeshTree::fit(const Node& node, const Deadline* deadline) const {
  const Deadline never;
  Ticker ticker(deadline != nullptr ? *deadline : never);
  // Triangles that share a vertex are close in order, so a small table drops most repeats. The rest do no harm.
  std::vector<std::uint32_t> seen(std::bit_ceil(32U * std::min(node.triangles, 512)), ~0U);
  std::vector<Vec3> points;
  const double max_inherited = std::min(kMaxInheritedPad, kMaxInheritedShare * node.radius);
  double inherited = 0;
  const auto gather = [&](const auto& self, const Node& part) -> void {
    const auto shell_of = std::span(topology.of_triangle).subspan(part.first_triangle, part.triangles);
    if (part.near_convex && part.triangles > kMaxPoints && part.pad <= max_inherited) {  // It was fitted to be marked.
      for (const Vec3& point : hull_points(part, never)) points.push_back(point - node.centre);
      inherited = std::max(inherited, part.pad);
    } else if (part.left != 0 && shell_of.front() != shell_of.back()) {
      self(self, nodes[part.left]);
      self(self, nodes[part.left + 1]);
    } else {
      for (const Corners& corners : std::span(triangles).subspan(part.first_triangle, part.triangles)) {
        ticker.tick();
        for (const std::uint32_t vertex : corners) {
          if (std::exchange(seen[vertex * 0x9e3779b9U >> 16U & (seen.size() - 1)], vertex) != vertex)
            points.push_back(vertices[vertex] - node.centre);
        }
      }
    }
  };
  gather(gather, node);
  PaddedHull fitted = fit_hull(points, ticker);
  // Threads that race for a node do not wait for each other. They find the same hull, and the first is kept.
  const std::scoped_lock lock(hulls_mutex_);
  if (node.points != nullptr) return;
  node.pad = fitted.pad + inherited;
  node.blocks = static_cast<int>(fitted.floats.size() / 24);
  std::atomic_ref(node.points).store(hulls_.emplace_back(std::move(fitted.floats)).data(), std::memory_order_release);
}

std::vector<Vec3> MeshTree::hull_points(const Node& node, const Deadline& deadline) const {
  const Convex shape = hull(node, &deadline);
  std::vector<Vec3> result;
  for (int i = 0; i < 8 * shape.blocks; ++i) {
    const float* point = &shape.points[i / 8 * 24 + i % 8];
    result.push_back(node.centre + Vec3{point[0], point[8], point[16]});
  }
  return result;
}
}  // namespace clearway::detail
