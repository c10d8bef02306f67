#include "collision/src/geometry/leaks.hpp"

#include <algorithm>
#include <span>

#include "collision/src/geometry/disjoint_sets.hpp"

namespace clearway::detail {
namespace {
/// Metres. A wider crack mends coarser exports, and takes more slots that were meant for cracks.
constexpr double kMaxCrackWidth = 0.01;
/// A crack's width over the length of the longer edge beside it. This is the gap between a circle and its octagon.
constexpr double kMaxCrackAspect = 0.1;
/// The cosine of the angle between a crack's two sides. A lower one takes the corners of a rim for cracks.
constexpr double kMinCrackAlignment = 0.8;
/// How far a crack's other side may overlap a triangle, over its height. At a half, it may be the triangle's own side.
constexpr double kMaxCrackOverlap = 0.25;

Vec3 middle_of(const FreeEdge& edge) { return 0.5 * (edge.from + edge.to); }
double width_beside(double length) { return std::min(kMaxCrackWidth, kMaxCrackAspect * length); }

/// A bounding volume hierarchy over edges, which it puts in the order of its leaves.
class EdgeTree {
 public:
  EdgeTree(std::span<FreeEdge> edges, Ticker& ticker) {
    nodes_.push_back({.count = static_cast<int>(edges.size())});
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      Node node = nodes_[i];
      const auto own = edges.subspan(node.first, node.count);
      ticker.tick(own.size());
      Vec3 low = node.low = node.high = middle_of(own[0]);
      Vec3 high = low;
      double longest = 0;
      for (const FreeEdge& edge : own) {
        node.low = lower(node.low, lower(edge.from, edge.to));
        node.high = upper(node.high, upper(edge.from, edge.to));
        low = lower(low, middle_of(edge));
        high = upper(high, middle_of(edge));
        longest = std::max(longest, dot(edge.to - edge.from, edge.to - edge.from));
      }
      node.width = width_beside(std::sqrt(longest));
      if (node.count > kLeafEdges) {
        const Vec3 size = high - low;
        const int axis = size.x >= std::max(size.y, size.z) ? 0 : (size.y >= size.z ? 1 : 2);
        const int half = node.count / 2;
        std::ranges::nth_element(own, own.begin() + half, {},
                                 [axis](const FreeEdge& edge) { return edge.from[axis] + edge.to[axis]; });
        node.left = static_cast<int>(nodes_.size());
        nodes_.push_back({.first = node.first, .count = half});
        nodes_.push_back({.first = node.first + half, .count = node.count - half});
      }
      nodes_[i] = node;
    }
  }

  /// Visits the edges that may be within `width` of a point, or within a crack's width by their own length.
  /// Passes over those beyond `limit`, which `visit` may lower.
  template <class Visit>
  void near(const Vec3& point, double width, const double& limit, const Visit& visit, int index = 0) const {
    const Node& node = nodes_[index];
    const Vec3 outside = point - lower(upper(point, node.low), node.high);
    const double reach = std::min(limit, std::max(width, node.width));
    if (dot(outside, outside) > reach * reach) return;
    if (node.left == 0) {
      for (int i = node.first; i < node.first + node.count; ++i) visit(i);
      return;
    }
    near(point, width, limit, visit, node.left);
    near(point, width, limit, visit, node.left + 1);
  }

 private:
  static constexpr int kLeafEdges = 8;
  struct Node {
    Vec3 low{}, high{};
    double width = 0;
    int first = 0;
    int count = 0;
    int left = 0;
  };
  std::vector<Node> nodes_;
};

/// The nearest edge that runs alongside the middle of this one, within a crack's width, or -1.
int find_across(int own, const std::vector<FreeEdge>& edges, const std::vector<double>& lengths, const EdgeTree& tree,
                Ticker& ticker) {
  const Vec3 middle = middle_of(edges[own]);
  const Vec3 along = edges[own].to - edges[own].from;
  const Vec3 to_apex = edges[own].apex - middle;
  const Vec3 height = to_apex - (dot(to_apex, along) / dot(along, along)) * along;
  double nearest = kMaxCrackWidth;
  int across = -1;
  tree.near(middle, width_beside(lengths[own]), nearest, [&](int other) {
    ticker.tick();
    const Vec3 side = edges[other].to - edges[other].from;
    if (other == own || std::abs(dot(along, side)) <= kMinCrackAlignment * lengths[own] * lengths[other]) return;
    const double foot = dot(middle - edges[other].from, side) / lengths[other];
    const double within = std::clamp(foot, 0.0, lengths[other]);
    if (std::abs(foot - within) > kMaxCrackAspect * lengths[own]) return;  // It only carries on from this one.
    const Vec3 gap = edges[other].from + (within / lengths[other]) * side - middle;
    if (dot(gap, height) > kMaxCrackOverlap * dot(height, height)) return;
    const double distance = norm(gap);
    if (distance > std::min(nearest, width_beside(std::max(lengths[own], lengths[other])))) return;
    nearest = distance;
    across = other;
  });
  return across;
}

/// Joins the edges that are not beside a crack into rims, where their ends all but meet.
DisjointSets find_rims(const std::vector<FreeEdge>& edges, const std::vector<double>& lengths, const EdgeTree& tree,
                       Ticker& ticker) {
  DisjointSets rims(edges.size());
  for (std::uint32_t own = 0; own < edges.size(); ++own) {
    if (edges[own].across >= 0) continue;
    const double width = width_beside(lengths[own]);
    for (const Vec3& end : {edges[own].from, edges[own].to}) {
      tree.near(end, width, width, [&](int other) {
        ticker.tick();
        const auto meets = [&](const Vec3& point) { return dot(point - end, point - end) <= width * width; };
        if (edges[other].across < 0 && (meets(edges[other].from) || meets(edges[other].to))) rims.join(own, other);
      });
    }
  }
  return rims;
}
}  // namespace

void measure_leaks(std::vector<FreeEdge>& edges, Ticker& ticker) {
  if (edges.empty()) return;
  const EdgeTree tree(edges, ticker);
  std::vector<double> lengths;
  lengths.reserve(edges.size());
  for (const FreeEdge& edge : edges) lengths.push_back(norm(edge.to - edge.from));
  for (int i = 0; i < static_cast<int>(edges.size()); ++i)
    edges[i].across = find_across(i, edges, lengths, tree, ticker);

  // A hole's area is that of the fan from the centroid of its rim, which needs no order among the edges.
  DisjointSets sets = find_rims(edges, lengths, tree, ticker);
  struct Rim {
    Vec3 sum{};
    double edges = 0;
    double area = 0;
  };
  std::vector<Rim> rims(edges.size());
  for (std::uint32_t i = 0; i < edges.size(); ++i) {
    ticker.tick();
    Rim& rim = rims[sets.find(i)];
    rim.sum = rim.sum + middle_of(edges[i]);
    ++rim.edges;
  }
  for (std::uint32_t i = 0; i < edges.size(); ++i) {
    if (edges[i].across >= 0) continue;
    Rim& rim = rims[sets.find(i)];
    const Vec3 centroid = (1 / rim.edges) * rim.sum;
    rim.area += edges[i].share = norm(cross(edges[i].from - centroid, edges[i].to - centroid)) / 2;
  }
  for (std::uint32_t i = 0; i < edges.size(); ++i) edges[i].hole = rims[sets.find(i)].area;
}
}  // namespace clearway::detail
