#include "collision/src/geometry/mesh_tree.hpp"

#include <algorithm>
#include <limits>
#include <queue>
#include <span>
#include <utility>

#include "collision/src/broadphase/filter.hpp"

namespace clearway::detail {
namespace {
constexpr int kLeafTriangles = 4;

struct Extent {
  static constexpr double kHuge = std::numeric_limits<double>::infinity();
  Vec3 low{kHuge, kHuge, kHuge};
  Vec3 high{-kHuge, -kHuge, -kHuge};

  void add(const Vec3& p) {
    low = {std::min(low.x, p.x), std::min(low.y, p.y), std::min(low.z, p.z)};
    high = {std::max(high.x, p.x), std::max(high.y, p.y), std::max(high.z, p.z)};
  }
  [[nodiscard]] int longest_axis() const {
    const Vec3 size = high - low;
    if (size.x >= size.y && size.x >= size.z) return 0;
    return size.y >= size.z ? 1 : 2;
  }
};

/// A hull that grows point by point, in the layout that the support kernel reads.
class GrowingHull {
 public:
  void add(const Vec3& point) {
    // The rest of the block repeats the point.
    for (int lane = count_ % 8; lane < 8; ++lane) {
      for (int axis = 0; axis < 3; ++axis) floats_[count_ / 8 * 24 + axis * 8 + lane] = static_cast<float>(point[axis]);
    }
    ++count_;
  }
  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] int blocks() const { return (count_ + 7) / 8; }
  [[nodiscard]] std::span<const float> floats() const {
    return {floats_.data(), static_cast<std::size_t>(blocks()) * 24};
  }
  /// At least the distance from a point to the hull.
  [[nodiscard]] double distance(const Vec3& point, double precision) const {
    const Convex hull{Convex::Kind::kPoints, blocks(), floats_.data()};
    Sweep at{{Rigid::identity()}, 1};
    at.X_BA[0].p = point;
    Vec3 direction = point;
    return core_distance({}, at, hull, {Extent::kHuge, precision, precision}, direction, support_).upper;
  }

 private:
  std::array<float, std::size_t{3} * kMaxPoints> floats_{};
  int count_ = 0;
  SupportKernel support_ = kernels().support;
};

/// Adds the farthest point again and again, and returns how far outside the hull the rest may lie.
double approximate_hull(const std::vector<Vec3>& points, double precision, const Deadline& deadline,
                        GrowingHull& hull) {
  std::vector<const Vec3*> extremes;
  for (const Vec3& d : {Vec3{1, 1, 1}, Vec3{1, 1, -1}, Vec3{1, -1, 1}, Vec3{-1, 1, 1}}) {
    const auto [low, high] = std::ranges::minmax_element(points, {}, [&d](const Vec3& p) { return dot(p, d); });
    for (const Vec3* extreme : {&*low, &*high}) {
      if (std::ranges::find(extremes, extreme) == extremes.end()) extremes.push_back(extreme);
    }
  }
  for (const Vec3* extreme : extremes) hull.add(*extreme);
  // A distance only falls as the hull grows, so an old one is still an upper bound, and is renewed when it leads.
  struct Outside {
    double distance;
    const Vec3* point;
    int hull_size;
    bool operator<(const Outside& other) const { return distance < other.distance; }
  };
  std::priority_queue<Outside> outside;
  double settled = 0;
  int measured = 0;
  const auto measure = [&](const Vec3& point) {
    if (++measured % 1024 == 0) deadline.check();
    const double distance = hull.distance(point, precision / 2);
    if (distance > precision) {
      outside.push({distance, &point, hull.count()});
    } else {
      settled = std::max(settled, distance);
    }
  };
  for (const Vec3& point : points) measure(point);
  while (!outside.empty()) {
    const Outside top = outside.top();
    const bool current = top.hull_size == hull.count();
    if (current && hull.count() == kMaxPoints) return top.distance;
    outside.pop();
    if (current) {
      hull.add(*top.point);
    } else {
      measure(*top.point);
    }
  }
  return settled;
}

class Builder {
 public:
  Builder(MeshTree& tree, const std::vector<Corners>& triangles, const Deadline& deadline)
      : tree_(tree), deadline_(deadline), source_(triangles), stamp_(tree.vertices.size(), -1) {
    std::vector<Extent> extents(tree.topology.shells.size());
    for (std::size_t i = 0; i < triangles.size(); ++i) {
      const Vec3 sum = tree.vertices[triangles[i][0]] + tree.vertices[triangles[i][1]] + tree.vertices[triangles[i][2]];
      items_.push_back({sum, static_cast<int>(i), tree.topology.of_triangle[i]});
      extents[items_.back().shell].add(sum);
    }
    for (const Extent& extent : extents) shell_centres_.push_back(extent.low + extent.high);
  }

  void run() {
    tree_.nodes.push_back({.triangles = static_cast<int>(items_.size())});
    for (int i = 0; i < static_cast<int>(tree_.nodes.size()); ++i) {
      if (i < 256 || i % 64 == 0) deadline_.check();
      MeshTree::Node node = tree_.nodes[i];
      const auto items = std::span(items_).subspan(node.first_triangle, node.triangles);
      node.one_shell = std::ranges::all_of(items, [&](const Item& item) { return item.shell == items[0].shell; });
      fit(node, items, i);
      if (node.triangles > kLeafTriangles) {
        const int half = node.one_shell ? split_shell(items) : split_between_shells(items);
        node.left = static_cast<int>(tree_.nodes.size());
        tree_.nodes.push_back({.first_triangle = node.first_triangle, .triangles = half});
        tree_.nodes.push_back({.first_triangle = node.first_triangle + half, .triangles = node.triangles - half});
      }
      tree_.nodes[i] = node;
    }
    for (std::size_t i = 0; i < items_.size(); ++i) {
      tree_.triangles.push_back(source_[items_[i].triangle]);
      tree_.topology.of_triangle[i] = items_[i].shell;
    }
  }

 private:
  struct Item {
    Vec3 place;
    int triangle;
    int shell;
  };

  static int split_shell(std::span<Item> items) {
    Extent extent;
    for (const Item& item : items) extent.add(item.place);
    const int half = static_cast<int>(items.size() / 2);
    const int axis = extent.longest_axis();
    std::ranges::nth_element(items, items.begin() + half, {}, [axis](const Item& item) { return item.place[axis]; });
    return half;
  }

  /// Keeps each shell whole, so that a convex one becomes a node of its own.
  int split_between_shells(std::span<Item> items) {
    Extent extent;
    for (const Item& item : items) extent.add(shell_centres_[item.shell]);
    const int axis = extent.longest_axis();
    const auto key = [&](const Item& item) { return std::pair(shell_centres_[item.shell][axis], item.shell); };
    const auto middle = items.begin() + static_cast<int>(items.size() / 2);
    std::ranges::nth_element(items, middle, {}, key);
    const auto pivot = key(*middle);
    auto rest = std::partition(items.begin(), items.end(), [&](const Item& item) { return key(item) < pivot; });
    if (rest == items.begin())
      rest = std::partition(items.begin(), items.end(), [&](const Item& item) { return key(item) == pivot; });
    return static_cast<int>(rest - items.begin());
  }

  void fit(MeshTree::Node& node, std::span<const Item> items, int number) {
    own_.clear();
    Extent extent;
    for (const Item& item : items) {
      for (const std::uint32_t vertex : source_[item.triangle]) {
        if (std::exchange(stamp_[vertex], number) == number) continue;
        own_.push_back(tree_.vertices[vertex]);
        extent.add(own_.back());
      }
    }
    node.centre = 0.5 * (extent.low + extent.high);
    for (Vec3& point : own_) {
      point = point - node.centre;
      node.radius = std::max(node.radius, dot(point, point));
    }
    node.radius = std::sqrt(node.radius);
    GrowingHull hull;
    if (own_.size() <= kMaxPoints) {
      for (const Vec3& point : own_) hull.add(point);
    } else {
      node.pad = approximate_hull(own_, 1e-3 * std::min(node.radius, 0.2), deadline_, hull);
    }
    node.pad += kSupportError * node.radius;  // This also covers rounding the points to single precision.
    node.first_float = static_cast<std::uint32_t>(tree_.points.size());
    node.blocks = hull.blocks();
    tree_.points.insert(tree_.points.end(), hull.floats().begin(), hull.floats().end());
  }

  MeshTree& tree_;
  const Deadline& deadline_;
  const std::vector<Corners>& source_;
  std::vector<Item> items_;
  std::vector<Vec3> shell_centres_;
  std::vector<int> stamp_;
  std::vector<Vec3> own_;
};

/// Whether the hull stands out little beyond the plane of every face that is not a mere sliver.
bool all_but_convex(const MeshTree& tree, const MeshTree::Node& node, double outward) {
  const SupportKernel kernel = kernels().support;
  double area = 0;
  double excess = 0;
  double deep_area = 0;
  for (int i = node.first_triangle; i < node.first_triangle + node.triangles; ++i) {
    const auto [a, b, c] = tree.corners(i);
    const Vec3 normal = outward * cross(b - a, c - a);
    const double size = norm(normal);
    if (size < 1e-14) continue;
    const double beyond = std::max(0.0, dot(support(tree.hull(node), normal, kernel) - a, normal));
    area += size;
    excess += beyond;
    if (beyond > 0.2 * node.radius * size) deep_area += size;
  }
  return excess <= std::min(0.01 * node.radius, 2e-3) * area && deep_area <= 1e-3 * area;
}

/// Marks the highest node of each shell.
void mark_convex_shells(MeshTree& tree) {
  std::vector<bool> passed(tree.topology.shells.size());
  for (const Shell& shell : tree.topology.shells) {
    if (shell.cavity_of >= 0) passed[shell.cavity_of] = true;
  }
  for (MeshTree::Node& node : tree.nodes) {
    const int number = tree.topology.of_triangle[node.first_triangle];
    if (!node.one_shell || passed[number]) continue;
    passed[number] = true;
    const Shell& shell = tree.topology.shells[number];
    node.near_convex = shell.oriented && shell.cavity_of < 0 && all_but_convex(tree, node, shell.volume < 0 ? -1 : 1);
  }
}
}  // namespace

MeshTree::MeshTree(std::vector<Vec3> mesh_vertices, const std::vector<Corners>& mesh_triangles,
                   const Deadline& deadline)
    : vertices(std::move(mesh_vertices)),
      topology(find_shells(vertices, mesh_triangles)),
      has_inside(std::ranges::any_of(topology.shells, &Shell::closed)),
      has_leaks(std::ranges::any_of(topology.shells, &Shell::leaky)) {
  Builder(*this, mesh_triangles, deadline).run();
  find_cavities();
  mark_convex_shells(*this);
}

std::vector<Vec3> MeshTree::hull_points(const Node& node) const {
  std::vector<Vec3> result;
  for (int i = 0; i < 8 * node.blocks; ++i) {
    const float* point = &points[node.first_float + i / 8 * 24 + i % 8];
    result.push_back(node.centre + Vec3{point[0], point[8], point[16]});
  }
  return result;
}
}  // namespace clearway::detail
