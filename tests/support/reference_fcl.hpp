#pragma once
#include "clearway/core/pose.hpp"
#include "clearway/core/shape.hpp"

// The two answers that FCL 0.7 gets right. It takes every mesh as a surface.
namespace clearway::test {
[[nodiscard]] bool fcl_collides(const Shape& a, const Shape& b, const Pose& X_AB);
[[nodiscard]] double fcl_distance(const Mesh& a, const Mesh& b, const Pose& X_AB);
}  // namespace clearway::test
