#include "collision/src/geometry/cloud_tree.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <span>
#include <utility>

#include "collision/src/geometry/box_fit.hpp"

namespace clearway::detail {
namespace {
using Element = CloudTree::Element;
using Node = CloudTree::Node;
static_assert(sizeof(Element) == sizeof(Eigen::Array4i));

constexpr int kLeafElements = 16;    // Balls that are close together, or on one sheet, may be `kMaxPoints`.
constexpr int kDeepestFreeCut = 40;  // Below this every cut is at the median, which bounds the depth.
constexpr int kFewestFitted = 32;    // A box with fewer elements, or a smaller radius, keeps its parent's axes.
constexpr float kLeastFitted = 0.06F;
constexpr float kSmallPatch = 0.035F;  // A radius, in metres.
constexpr float kPatchCell = 0.05F;    // A larger patch has an element in every cell of about this size.

/// A box's axes, arranged to give a point's three coordinates in one vector.
struct Projection {
  explicit Projection(const Eigen::Matrix3f& axes) {
    for (int k = 0; k < 3; ++k) rows[k] = {axes(k, 0), axes(k, 1), axes(k, 2), 0};
  }
  [[nodiscard]] Eigen::Array4f operator()(const Element& element) const {
    return rows[0] * element.centre[0] + rows[1] * element.centre[1] + rows[2] * element.centre[2];
  }
  std::array<Eigen::Array4f, 3> rows;
};

PointSample sample_of(std::span<const Element> elements) {
  PointSample sample;
  std::uint32_t phase = 0;  // Steps of the golden ratio fall in with no pattern of rows in a sensor's image.
  for (int i = 0; i < sample.rows(); ++i, phase += 0x9e3779b9U) {
    const Element& element = elements[phase * std::uint64_t{elements.size()} >> 32U];
    for (int k = 0; k < 3; ++k) sample(i, k) = element.centre[k];
  }
  return sample;
}

float bulk(const Node& node) {
  constexpr float kThickening = 0.01F;
  return (node.half[0] + kThickening) * (node.half[1] + kThickening) * (node.half[2] + kThickening);
}

class Builder {
 public:
  Builder(CloudTree& tree, const Deadline& deadline)
      : tree_(tree), deadline_(deadline), local_(3 * tree.elements.size() + 1) {}

  /// Fills in a node whose elements are set, and all below it.
  /// @param settled  A node above is so well filled that its axes will do.
  void build(int index, Eigen::Matrix3f axes, bool settled, int depth) {
    Node node = tree_.nodes[index];
    if (node.count > 1024) deadline_.check();
    const auto elements = std::span(tree_.elements).subspan(node.first, node.count);
    Eigen::Array3f middle = enclose(elements, axes, node);
    const bool balls = tree_.sides.empty();
    const bool leaf = node.count <= (balls && (settled || node.radius <= kLeastFitted) ? kMaxPoints : kLeafElements);
    const auto is_filled = [&] { return node.radius <= kSmallPatch || fills_cells(middle, node); };
    bool filled = settled || (!leaf && is_filled());
    const bool search =
        !settled && !(filled && is_thin(node)) && node.radius > kLeastFitted && node.count > kFewestFitted;
    PointSample sample;
    if (search) {
      sample = sample_of(elements);
      // A cube's centre says little of its box, and cubes fit their own axes best.
      if (balls && improve_axes(sample, axes)) {
        middle = enclose(elements, axes, node);
        filled = is_filled();
      }
    }
    const bool small = node.radius <= kSmallPatch;
    node.patch = leaf || small;
    node.hull = leaf && balls ? add_hull(elements, node) : -1;
    if (!leaf) {
      const auto longest = static_cast<int>(std::ranges::max_element(node.half) - node.half.begin());
      const Cut cut = search && !filled ? choose_cut(sample, axes) : Cut{longest, middle[longest]};
      int below = depth < kDeepestFreeCut ? part(elements, cut) : 0;
      if (below == 0 || below == node.count) below = halve(elements, axes, longest);
      node.left = static_cast<int>(tree_.nodes.size());
      tree_.nodes.resize(tree_.nodes.size() + 2);
      for (const int side : {0, 1}) {
        tree_.nodes[node.left + side].first = node.first + side * below;
        tree_.nodes[node.left + side].count = side == 0 ? below : node.count - below;
        build(node.left + side, axes, settled || small || (filled && is_thin(node)), depth + 1);
      }
      const float parts = bulk(tree_.nodes[node.left]) + bulk(tree_.nodes[node.left + 1]);
      node.patch = node.patch || (filled && parts > 0.92F * bulk(node));
    }
    tree_.nodes[index] = node;
  }

 private:
  static bool is_thin(const Node& node) { return std::ranges::min(node.half) < 0.05F * std::ranges::max(node.half); }

  /// Sets a node's box and `local_`, and returns the coordinates of its centre along its axes.
  Eigen::Array3f enclose(std::span<const Element> elements, const Eigen::Matrix3f& axes, Node& node) {
    const Projection project(axes);
    float* local = local_.data();
    Eigen::Array4f low = Eigen::Array4f::Constant(std::numeric_limits<float>::max());
    Eigen::Array4f high = -low;
    if (tree_.sides.empty()) {
      for (const Element& element : elements) {
        const Eigen::Array4f p = project(element);
        Eigen::Array4f::Map(std::exchange(local, local + 3)) = p;
        low = low.min(p);
        high = high.max(p);
      }
    } else {
      const Eigen::Array4f corner = project.rows[0].abs() + project.rows[1].abs() + project.rows[2].abs();
      for (const Element& element : elements) {
        const Eigen::Array4f p = project(element);
        Eigen::Array4f::Map(std::exchange(local, local + 3)) = p;
        const Eigen::Array4f reach = corner * static_cast<float>(tree_.half_side(element));
        low = low.min(p - reach);
        high = high.max(p + reach);
      }
    }
    Eigen::Array3f middle = (low + high).head<3>() / 2;
    Eigen::Array3f half = (high - low).head<3>() / 2;
    half += CloudTree::kRounding * (middle.abs().sum() + half.sum());
    Eigen::Vector3f::Map(node.centre.data()) = axes * middle.matrix();
    Eigen::Matrix3f::Map(node.axes.data()) = axes;
    Eigen::Array3f::Map(node.half.data()) = half;
    node.radius = half.matrix().norm();
    return middle;
  }

  int add_hull(std::span<const Element> elements, const Node& node) {
    const std::size_t first = tree_.hulls.size();
    const std::size_t padded = (elements.size() + 7) / 8 * 8;
    tree_.hulls.resize(first + 3 * padded);
    for (std::size_t i = 0; i < padded; ++i) {
      const std::array<float, 3> p = elements[std::min(i, elements.size() - 1)].centre;
      for (std::size_t k = 0; k < 3; ++k) tree_.hulls[first + i / 8 * 24 + 8 * k + i % 8] = p[k] - node.centre[k];
    }
    return static_cast<int>(first);
  }

  /// Whether each cell of a coarse grid in a node's box holds the centre of an element.
  [[nodiscard]] bool fills_cells(const Eigen::Array3f& middle, const Node& node) const {
    constexpr int kMaxCells = 1024;
    constexpr int kLooksPerCell = 24;
    const Eigen::Array3f half = Eigen::Array3f::Map(node.half.data()) + 1e-4F;
    const Eigen::Array3f along = (half * (2 / kPatchCell)).ceil();
    if (along.prod() > static_cast<float>(std::min(kMaxCells, node.count))) return false;
    const Eigen::Array3i cells = along.cast<int>();
    Eigen::Array4f low = Eigen::Array4f::Zero();
    Eigen::Array4f scale = Eigen::Array4f::Zero();
    low.head<3>() = middle - half;
    scale.head<3>() = along / (2 * half);
    std::array<bool, kMaxCells> seen{};
    int empty = cells.prod();
    // If the elements are spread evenly, this many fill every cell.
    const int stride = 1 + node.count / (kLooksPerCell * empty);
    for (int i = 0; i < node.count; i += stride) {
      const Eigen::Array4i at = ((Eigen::Array4f::Map(&local_[3 * i]) - low) * scale).cast<int>();
      const auto cell = static_cast<unsigned>((at[0] * cells[1] + at[1]) * cells[2] + at[2]) % kMaxCells;
      empty -= static_cast<int>(!seen[cell]);
      seen[cell] = true;
      if (empty == 0) return true;
    }
    return false;
  }

  /// Moves the elements below a plane to the front, without branching on them, and returns how many they are.
  [[nodiscard]] int part(std::span<Element> elements, const Cut& cut) const {
    const float* along = &local_[cut.axis];
    const float at = cut.at;
    Element* next = elements.data();
    for (std::size_t i = 0; i < elements.size(); ++i) {
      // `std::swap` stores the members one by one, and the next load of the whole then stalls.
      Eigen::Array4i moved;
      std::memcpy(moved.data(), &elements[i], sizeof(Element));
      elements[i] = *next;
      std::memcpy(next, moved.data(), sizeof(Element));
      next += static_cast<int>(along[3 * i] < at);
    }
    return static_cast<int>(next - elements.data());
  }

  static int halve(std::span<Element> elements, const Eigen::Matrix3f& axes, int axis) {
    const auto half = static_cast<int>(elements.size() / 2);
    const Projection project(axes);
    std::ranges::nth_element(elements, elements.begin() + half, {},
                             [&](const Element& element) { return project(element)[axis]; });
    return half;
  }

  CloudTree& tree_;
  const Deadline& deadline_;
  std::vector<float> local_;  ///< The centres of the latest node's elements, along its axes, and one float to spare.
};

/// The median of a few points along each axis, which a stray point does not move.
Vec3 middle_of(const std::vector<Eigen::Vector3d>& points) {
  std::array<double, 3> middle{};
  std::array<double, 31> values{};
  for (int axis = 0; axis < 3; ++axis) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = points[i * points.size() / values.size()][axis];
    std::ranges::sort(values);
    middle[axis] = values[values.size() / 2];
  }
  return {middle[0], middle[1], middle[2]};
}
}  // namespace

CloudTree::CloudTree(const PointCloud& cloud, const Deadline& deadline)
    : points(cloud.points()), sides(cloud.sides()), radius(cloud.radius()), origin(middle_of(cloud.points())) {
  elements.resize(points.size());
  for (std::uint32_t i = 0; i < points.size(); ++i) {
    const Vec3 p = to_vec3(points[i]) - origin;
    elements[i] = {{static_cast<float>(p.x), static_cast<float>(p.y), static_cast<float>(p.z)}, i};
    const double half = half_side(elements[i]);
    extent = {std::max(extent.x, std::abs(p.x) + half), std::max(extent.y, std::abs(p.y) + half),
              std::max(extent.z, std::abs(p.z) + half)};
  }
  nodes.reserve(points.size() / 8 + 1);
  if (sides.empty()) hulls.reserve(4 * points.size());
  nodes.emplace_back().count = static_cast<int>(points.size());
  Builder(*this, deadline).build(0, Eigen::Matrix3f::Identity(), false, 0);
}

std::uint64_t CloudTree::behind(const Node& leaf, int i, const Vec3& direction, double spare) const {
  const Vec3 unit = (1 / norm(direction)) * direction;
  const auto along = [&](int k) {
    const std::array<float, 3>& p = elements[leaf.first + k].centre;
    return dot(unit, {p[0], p[1], p[2]});
  };
  const double limit = along(i) + spare - rounding_of(leaf);
  std::uint64_t bits = 0;
  for (int k = 0; k < leaf.count; ++k) bits |= static_cast<std::uint64_t>(along(k) < limit) << k;
  return bits;
}

Vec3 CloudTree::away_from(const Node& node, const Vec3& point) {
  const Vec3 offset = point - Vec3{node.centre[0], node.centre[1], node.centre[2]};
  Vec3 away{0, 0, 0};
  for (std::size_t k = 0; k < 3; ++k) {
    const Vec3 axis{node.axes[3 * k], node.axes[3 * k + 1], node.axes[3 * k + 2]};
    const double along = dot(offset, axis);
    away = away + (along - std::clamp<double>(along, -node.half[k], node.half[k])) * axis;
  }
  return away;
}
}  // namespace clearway::detail
