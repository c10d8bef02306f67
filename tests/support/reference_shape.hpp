#pragma once
#include <array>
#include <optional>
#include <vector>

#include "clearway/core/pose.hpp"
#include "clearway/core/shape.hpp"

namespace clearway::test {
/// A shape for brute-force distances. It shares no code or method with the library: there is no GJK and no hull,
/// only closed forms between triangles, a search along the closed form for a cylinder, and rays for what is inside.
class ReferenceShape {
 public:
  explicit ReferenceShape(const Shape& shape);

  /// The distance to `b`, which is at X_AB, to within 1e-8 m: zero if they overlap, and at most `cutoff`.
  [[nodiscard]] double distance(const ReferenceShape& b, const Pose& X_AB, double cutoff) const;

  using Corners = std::array<Eigen::Vector3d, 3>;

 private:
  /// A box round some triangles. A leaf holds one.
  struct Node {
    Eigen::Vector3d centre;
    Eigen::Vector3d half;
    std::size_t triangle = 0;
    std::array<std::size_t, 2> children{};  ///< Zero in a leaf.
  };
  struct ClosedPiece {
    std::vector<Corners> triangles;
    double volume = 0;  ///< Negative if it faces inwards.
    bool is_cavity = false;
  };
  struct Search;

  void add_pieces(const Mesh& mesh);
  void add_elements(const PointCloud& cloud);  ///< It must have some.
  void mark_cavities();
  std::size_t add_node(std::size_t begin, std::size_t end);
  [[nodiscard]] bool holds_part_of(const ReferenceShape& b, const Pose& X_AB) const;

  std::vector<Corners> triangles_;  ///< A sphere's centre and a capsule's or cylinder's axis are flat triangles.
  double radius_ = 0;               ///< Of a sphere or a capsule.
  std::optional<Cylinder> cylinder_;
  std::vector<ClosedPiece> closed_pieces_;
  std::vector<Eigen::Vector3d> point_of_each_piece_;
  std::vector<Node> nodes_;
};

/// The closed surface of a box.
[[nodiscard]] Mesh box_mesh(const Eigen::Vector3d& size, const Eigen::Vector3d& centre = Eigen::Vector3d::Zero());

/// Where in [low, high] a distance that falls and then rises is least, to 1e-8 of the range, and its value there.
template <typename Function>
std::pair<double, double> golden_minimum(double low, double high, const Function& f) {
  constexpr double kRatio = 0.6180339887498949;
  std::pair left{high - kRatio * (high - low), 0.0};
  std::pair right{low + kRatio * (high - low), 0.0};
  left.second = f(left.first);
  right.second = f(right.first);
  for (int i = 0; i < 39 && low < high && left.second != 0; ++i) {
    if (left.second <= right.second) {
      high = right.first;
      right = left;
      left.first = high - kRatio * (high - low);
      left.second = f(left.first);
    } else {
      low = left.first;
      left = right;
      right.first = low + kRatio * (high - low);
      right.second = f(right.first);
    }
  }
  return left.second <= right.second ? left : right;
}
}  // namespace clearway::test
