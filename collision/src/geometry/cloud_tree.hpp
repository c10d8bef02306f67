#pragma once
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "clearway/core/internal/deadline.hpp"
#include "clearway/core/shape.hpp"
#include "collision/src/narrowphase/gjk.hpp"

namespace clearway::detail {
/// A binary tree of boxes over a cloud's elements, which are balls or cubes. Each box is turned to fit, so that on a
/// surface it is thin. Everything is in the cloud's axes, but measured from `origin`, and leaves out the cloud's
/// radius.
struct CloudTree {
  /// Of a box's distance from the origin plus its size. It covers rounding the points, the box and a ball tested on it.
  static constexpr float kRounding = 4e-6F;

  struct Node {
    std::array<float, 3> centre;
    std::array<float, 9> axes;
    std::array<float, 3> half;  ///< With an allowance for rounding.
    int left;                   ///< The children are `left` and `left + 1`. A leaf has 0.
    int first;                  ///< Its elements are consecutive.
    int count;
    int hull;      ///< For a leaf of balls, where its elements begin in `hulls`. Otherwise -1.
    float radius;  ///< Of a ball around the box.
    bool patch;    ///< Small, or all but filled: the filter looks no closer. No proof relies on that.
  };
  struct Element {
    std::array<float, 3> centre;
    std::uint32_t index;  ///< In `points`.
  };

  /// The cloud must have a point, and outlive the tree. @throws Interrupted
  CloudTree(const PointCloud& cloud, const Deadline& deadline);

  [[nodiscard]] static double rounding_of(const Node& node) {
    return kRounding * (std::abs(node.centre[0]) + std::abs(node.centre[1]) + std::abs(node.centre[2]) + node.radius);
  }
  /// A convex shape around a node's elements: their hull if it has one, and otherwise its box.
  [[nodiscard]] Convex around(const Node& node) const {
    if (node.hull >= 0) {
      const Vec3 centre{node.centre[0], node.centre[1], node.centre[2]};
      const double pad = kSupportError * node.radius + rounding_of(node);
      return {Convex::Kind::kPoints, (node.count + 7) / 8, &hulls[node.hull], radius + pad, {centre}};
    }
    const auto axis = [&node](std::size_t k) {
      return double{node.half[k]} * Vec3{node.axes[3 * k], node.axes[3 * k + 1], node.axes[3 * k + 2]};
    };
    return {Convex::Kind::kTurnedBox, 0, node.centre.data(), radius, {axis(0), axis(1), axis(2)}};
  }
  /// An element, in double precision.
  [[nodiscard]] Convex exact(const Element& element) const {
    const double half = half_side(element);
    const Vec3 centre = to_vec3(points[element.index]) - origin;
    return {.kind = Convex::Kind::kShiftedBox, .radius = radius, .v = {Vec3{half, half, half}, centre}};
  }
  [[nodiscard]] double half_side(const Element& element) const { return sides.empty() ? 0 : sides[element.index] / 2; }
  /// A bit for each ball of a leaf that is surely less than `spare` ahead of ball `i` along a direction.
  [[nodiscard]] std::uint64_t behind(const Node& leaf, int i, const Vec3& direction, double spare) const;
  /// The shortest vector from a node's box to a point.
  [[nodiscard]] static Vec3 away_from(const Node& node, const Vec3& point);

  std::span<const Eigen::Vector3d> points;
  std::span<const double> sides;
  double radius;
  Vec3 origin{};  ///< In the thick of the cloud, where single precision is then finest.
  Vec3 extent{};  ///< No element reaches farther from the origin along an axis.
  std::vector<Element> elements;
  std::vector<Node> nodes;   ///< The root is first.
  std::vector<float> hulls;  ///< Points about the centre of their leaf, in blocks for the support kernel.
};
}  // namespace clearway::detail
