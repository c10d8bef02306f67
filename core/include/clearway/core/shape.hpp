#pragma once
#include <Eigen/Core>
#include <array>
#include <cstdint>
#include <memory>
#include <variant>
#include <vector>

namespace clearway {
namespace detail {
class ShapeCache;
}

// Shapes are in metres and centred on their own frame.

struct Box {
  Eigen::Vector3d size = Eigen::Vector3d::Zero();  ///< Full side lengths.
};
struct Sphere {
  double radius = 0;
};
struct Cylinder {
  double radius = 0;
  double length = 0;  ///< Along z.
};
struct Capsule {
  double radius = 0;
  double length = 0;  ///< Along z, between the centres of the two caps.
};

/// Immutable triangles. Copies share them. Each closed piece of a mesh is a solid, and an open piece is its surface.
/// A closed piece that lies within another and faces the other way is a cavity in it.
class Mesh {
 public:
  using Triangle = std::array<std::uint32_t, 3>;

  /// Joins vertices that have the same position, and drops those that no triangle uses.
  /// @throws InputError if there is no triangle, an index is out of range, or a vertex is not finite.
  Mesh(const std::vector<Eigen::Vector3d>& vertices, std::vector<Triangle> triangles);

  [[nodiscard]] const std::vector<Eigen::Vector3d>& vertices() const { return data_->vertices; }
  [[nodiscard]] const std::vector<Triangle>& triangles() const { return data_->triangles; }
  [[nodiscard]] detail::ShapeCache& cache() const { return *cache_; }

 private:
  struct Data {
    std::vector<Eigen::Vector3d> vertices;
    std::vector<Triangle> triangles;
  };
  std::shared_ptr<const Data> data_;
  std::shared_ptr<detail::ShapeCache> cache_;
};

/// What a sensor saw, as immutable balls or cubes. Copies share them. The space between them is free.
/// Only an obstacle can have this shape: a link or an attached body cannot.
class PointCloud {
 public:
  /// A ball of `radius` around each point. There may be no points.
  /// @throws InputError if a point is not finite, or the radius is not above 0.
  PointCloud(std::vector<Eigen::Vector3d> points, double radius);
  /// A cube along the frame's axes around each point, with its own side length, and grown by `radius` all round.
  /// @throws InputError unless each point is finite and has a side above 0, and the radius is 0 or more.
  PointCloud(std::vector<Eigen::Vector3d> points, std::vector<double> sides, double radius);

  [[nodiscard]] const std::vector<Eigen::Vector3d>& points() const { return data_->points; }
  /// One for each point, or none if they are balls.
  [[nodiscard]] const std::vector<double>& sides() const { return data_->sides; }
  [[nodiscard]] double radius() const { return data_->radius; }
  [[nodiscard]] detail::ShapeCache& cache() const { return *cache_; }

 private:
  struct Data {
    std::vector<Eigen::Vector3d> points;
    std::vector<double> sides;
    double radius;
  };
  std::shared_ptr<const Data> data_;
  std::shared_ptr<detail::ShapeCache> cache_;
};

using Shape = std::variant<Box, Sphere, Cylinder, Capsule, Mesh, PointCloud>;
}  // namespace clearway
