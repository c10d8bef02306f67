#pragma once
#include <fcl/geometry/bvh/BVH_model.h>
#include <fcl/geometry/shape/box.h>
#include <fcl/geometry/shape/capsule.h>
#include <fcl/geometry/shape/cylinder.h>
#include <fcl/geometry/shape/sphere.h>
#include <fcl/math/bv/OBBRSS.h>

#include "clearway/core/shape.hpp"

namespace clearway::test {
/// A shape as FCL holds it, for the tests' reference and the benchmarks' baseline.
inline std::shared_ptr<fcl::CollisionGeometryd> to_fcl(const Shape& shape) {
  if (const auto* s = std::get_if<Box>(&shape)) return std::make_shared<fcl::Boxd>(s->size);
  if (const auto* s = std::get_if<Sphere>(&shape)) return std::make_shared<fcl::Sphered>(s->radius);
  if (const auto* s = std::get_if<Cylinder>(&shape)) return std::make_shared<fcl::Cylinderd>(s->radius, s->length);
  if (const auto* s = std::get_if<Capsule>(&shape)) return std::make_shared<fcl::Capsuled>(s->radius, s->length);
  const auto& mesh = std::get<Mesh>(shape);
  std::vector<fcl::Triangle> triangles;
  triangles.reserve(mesh.triangles().size());
  for (const auto& [a, b, c] : mesh.triangles()) triangles.emplace_back(a, b, c);
  auto tree = std::make_shared<fcl::BVHModel<fcl::OBBRSSd>>();
  tree->beginModel();
  tree->addSubModel(mesh.vertices(), triangles);
  tree->endModel();
  return tree;
}
}  // namespace clearway::test
