#include "clearway/core/shape.hpp"

#include <bit>
#include <limits>
#include <string>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/limits.hpp"
#include "clearway/core/internal/shape_cache.hpp"
#include "clearway/core/internal/text.hpp"

namespace clearway {
namespace {
std::uint64_t hash_of(const Eigen::Vector3d& vertex) {
  std::uint64_t hash = 0;
  for (const double value : vertex) {
    hash = (hash ^ std::bit_cast<std::uint64_t>(value + 0.0)) * 0x9e3779b97f4a7c15U;  // Adding zero turns -0 into 0.
    hash ^= hash >> 32U;
  }
  return hash * 0x9e3779b97f4a7c15U >> 32U;
}

void require_points(const std::vector<Eigen::Vector3d>& points) {
  if (points.size() > detail::kMaxCloudPoints) {
    throw InputError("the cloud has " + std::to_string(points.size()) + " points, but the limit is " +
                     std::to_string(detail::kMaxCloudPoints) + "; crop it or thin it out");
  }
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (!(points[i].array().abs() <= 1e7).all()) {
      throw InputError("point " + std::to_string(i) + " of the cloud is not finite, or over 1e7 m away");
    }
  }
}
}  // namespace

Mesh::Mesh(const std::vector<Eigen::Vector3d>& vertices, std::vector<Triangle> triangles)
    : cache_(std::make_shared<detail::ShapeCache>()) {
  if (triangles.empty()) throw InputError("the mesh has no triangles");
  constexpr auto kEmpty = std::numeric_limits<std::uint32_t>::max();
  std::vector<std::uint32_t> table(std::bit_ceil(2 * vertices.size() + 1), kEmpty);
  Data data;
  for (Triangle& triangle : triangles) {
    for (std::uint32_t& index : triangle) {
      if (index >= vertices.size()) {
        throw InputError("a triangle uses vertex " + std::to_string(index) + ", but the mesh has only " +
                         std::to_string(vertices.size()));
      }
      const Eigen::Vector3d& vertex = vertices[index];
      if (!(vertex.array().abs() <= 1e7).all()) {
        throw InputError("vertex " + std::to_string(index) + " of the mesh is not finite, or over 1e7 m away");
      }
      std::size_t slot = hash_of(vertex) & (table.size() - 1);
      while (table[slot] != kEmpty && data.vertices[table[slot]] != vertex) slot = (slot + 1) & (table.size() - 1);
      if (table[slot] == kEmpty) {
        table[slot] = static_cast<std::uint32_t>(data.vertices.size());
        data.vertices.push_back(vertex);
      }
      index = table[slot];
    }
  }
  data.triangles = std::move(triangles);
  data_ = std::make_shared<const Data>(std::move(data));
}

PointCloud::PointCloud(std::vector<Eigen::Vector3d> points, double radius)
    : cache_(std::make_shared<detail::ShapeCache>()) {
  require_points(points);
  if (!(radius > 0 && radius <= 1e7)) {
    throw InputError("the radius of a cloud's points is " + detail::number(radius) +
                     ", but must be above 0 and at most 1e7 m");
  }
  data_ = std::make_shared<const Data>(Data{std::move(points), {}, radius});
}

PointCloud::PointCloud(std::vector<Eigen::Vector3d> points, std::vector<double> sides, double radius)
    : cache_(std::make_shared<detail::ShapeCache>()) {
  require_points(points);
  if (sides.size() != points.size()) {
    throw InputError("the cloud has " + std::to_string(points.size()) + " points but " + std::to_string(sides.size()) +
                     " side lengths; give one for each point");
  }
  for (std::size_t i = 0; i < sides.size(); ++i) {
    if (!(sides[i] > 0 && sides[i] <= 1e7)) {
      throw InputError("cube " + std::to_string(i) + " of the cloud has a side of " + detail::number(sides[i]) +
                       ", which must be above 0 and at most 1e7 m");
    }
  }
  if (!(radius >= 0 && radius <= 1e7)) {
    throw InputError("the radius around a cloud's cubes is " + detail::number(radius) +
                     ", but must be from 0 to 1e7 m");
  }
  data_ = std::make_shared<const Data>(Data{std::move(points), std::move(sides), radius});
}
}  // namespace clearway
