#pragma once
#include <memory>
#include <span>
#include <vector>

#include "clearway/collision/world.hpp"
#include "collision/src/geometry/geom.hpp"

namespace clearway::detail {
struct PreparedShape;
struct PreparedWorld;

/// Takes out of a cloud (C) the balls and cubes that are inside some bodies, or within a padding of them.
class CloudSieve {
 public:
  /// A shape (S) of a body.
  struct Solid {
    Geom geom;
    Rigid X_CS;
    double padding;
    Vec3 low;  ///< The corners of a box in C around it and its padding.
    Vec3 high;
  };

  // These three throw InputError if an argument is not valid.
  explicit CloudSieve(const Pose& X_WC);
  /// Every link and attached body. `world` must outlive this.
  void add_robot(const PreparedWorld& world, ConfigView q, double padding);
  /// Every part of an obstacle.
  void add_obstacle(const World& world, const std::string& name, double padding);

  /// The balls that are left, in their order.
  [[nodiscard]] PointCloud sift_balls(std::vector<Eigen::Vector3d> points, double radius) const;
  /// The cubes that are left. One that is near a body is first divided, down to a side of about `finest`.
  [[nodiscard]] PointCloud sift_cubes(const PointCloud& cloud, double finest) const;
  /// Either. Cubes are divided down to the cloud's smallest, but no further than bounds the work.
  [[nodiscard]] PointCloud sift(const PointCloud& cloud) const;

 private:
  void add(const Geom& geom, const Rigid& X_CS, double padding);

  Rigid X_WC_;
  std::vector<Solid> solids_;
  std::vector<std::shared_ptr<const PreparedShape>> shapes_;
  double size_ = 0;  ///< Of the largest robot or obstacle, with its padding.
};
}  // namespace clearway::detail
