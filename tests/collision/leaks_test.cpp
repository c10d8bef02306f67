// Which meshes with free edges are solids, and what is inside them.
#include <gtest/gtest.h>

#include <algorithm>
#include <numbers>

#include "clearway/core/internal/random.hpp"
#include "collision/src/geometry/mesh_tree.hpp"

namespace clearway::detail {
namespace {
using Soup = std::vector<std::array<Vec3, 3>>;

/// A box about the origin. Each face is a grid of its own number of cells; a face with none is left out.
Soup box(const Vec3& half, const std::array<int, 6>& cells) {
  Soup soup;
  for (int face = 0; face < 6; ++face) {
    const double sign = face % 2 == 0 ? -1 : 1;
    const auto at = [&](int i, int j) {
      std::array<double, 3> p{};
      p[face / 2] = sign;
      p[(face / 2 + 1) % 3] = sign * (2 * i - cells[face]) / cells[face];
      p[(face / 2 + 2) % 3] = (2.0 * j - cells[face]) / cells[face];
      return Vec3{p[0] * half.x, p[1] * half.y, p[2] * half.z};
    };
    for (int i = 0; i < cells[face]; ++i) {
      for (int j = 0; j < cells[face]; ++j) {
        soup.push_back({at(i, j), at(i + 1, j), at(i + 1, j + 1)});
        soup.push_back({at(i, j), at(i + 1, j + 1), at(i, j + 1)});
      }
    }
  }
  return soup;
}

Vec3 random_in(Random& random, const Vec3& half) {
  return {random.uniform(-half.x, half.x), random.uniform(-half.y, half.y), random.uniform(-half.z, half.z)};
}

Soup shaken(Soup soup, double by) {
  Random random(5);
  for (auto& triangle : soup) {
    for (Vec3& corner : triangle) corner = corner + random_in(random, {by, by, by});
  }
  return soup;
}

MeshTree tree_of(const Soup& soup) {
  std::vector<Vec3> vertices;
  std::vector<Corners> triangles;
  for (const auto& triangle : soup) {
    Corners& corners = triangles.emplace_back();
    for (int k = 0; k < 3; ++k) {
      corners[k] =
          std::ranges::find_if(vertices, [&](const Vec3& v) { return norm(v - triangle[k]) == 0; }) - vertices.begin();
      if (corners[k] == vertices.size()) vertices.push_back(triangle[k]);
    }
  }
  return {vertices, triangles, {}};
}

/// How far a point is outside a box, or minus how far inside.
double beyond(const Vec3& p, const Vec3& half) {
  return std::max({std::abs(p.x) - half.x, std::abs(p.y) - half.y, std::abs(p.z) - half.z});
}

constexpr Vec3 kHalf{0.4, 0.3, 0.2};

template <class Depth>
void expect_solid(const Soup& soup, const Depth& outside_by) {
  const MeshTree tree = tree_of(soup);
  Random random(3);
  int inside = 0;
  for (int i = 0; i < 3000; ++i) {
    const Vec3 p = random_in(random, 1.3 * kHalf);
    if (std::abs(outside_by(p)) < 0.01) continue;
    ASSERT_EQ(tree.contains(p), outside_by(p) < 0) << p.x << " " << p.y << " " << p.z;
    inside += outside_by(p) < 0 ? 1 : 0;
  }
  EXPECT_GT(inside, 100);
}

void expect_solid_box(const Soup& soup) {
  expect_solid(soup, [](const Vec3& p) { return beyond(p, kHalf); });
}

TEST(LeakyMesh, WithCracksIsASolid) {
  for (const double width : {1e-15, 1e-7, 1e-3}) {
    expect_solid_box(shaken(box(kHalf, {1, 1, 1, 1, 1, 1}), width));
    expect_solid_box(shaken(box(kHalf, {4, 4, 4, 4, 4, 4}), width));
  }
}

TEST(LeakyMesh, WithTJunctionsIsASolid) {
  expect_solid_box(box(kHalf, {1, 1, 1, 1, 1, 2}));
  expect_solid_box(box(kHalf, {1, 2, 3, 4, 5, 7}));
  expect_solid_box(shaken(box(kHalf, {1, 2, 3, 4, 5, 7}), 1e-4));
}

TEST(LeakyMesh, WithSmallHolesIsASolidWhicheverWayItsTrianglesFace) {
  Soup soup = box(kHalf, {6, 6, 6, 6, 6, 6});
  for (const int lost : {400, 330, 250, 100, 30}) soup.erase(soup.begin() + lost);
  expect_solid_box(soup);
  for (std::size_t i = 0; i < soup.size(); i += 3) std::swap(soup[i][0], soup[i][1]);
  expect_solid_box(soup);
  expect_solid_box(shaken(soup, 1e-4));
}

TEST(LeakyMesh, WhoseCapsAreTessellatedApartFromItsSideIsASolid) {
  const auto at = [](int i, int sides, double z) {
    const double angle = 2 * std::numbers::pi * (i % sides) / sides;
    return Vec3{0.3 * std::cos(angle), 0.3 * std::sin(angle), z};
  };
  Soup soup;
  for (int i = 0; i < 37; ++i) {
    soup.push_back({at(i, 37, -0.2), at(i + 1, 37, -0.2), at(i + 1, 37, 0.2)});
    soup.push_back({at(i, 37, -0.2), at(i + 1, 37, 0.2), at(i, 37, 0.2)});
  }
  for (int i = 0; i < 20; ++i) {
    soup.push_back({Vec3{0, 0, 0.2}, at(i, 20, 0.2), at(i + 1, 20, 0.2)});
    soup.push_back({Vec3{0, 0, -0.2}, at(i + 1, 20, -0.2), at(i, 20, -0.2)});
  }
  expect_solid(soup, [](const Vec3& p) { return std::max(std::hypot(p.x, p.y) - 0.3, std::abs(p.z) - 0.2); });
}

TEST(LeakyMesh, KeepsItsCavity) {
  Soup soup = box(0.7 * kHalf, {1, 2, 1, 1, 3, 1});
  for (auto& triangle : soup) std::swap(triangle[0], triangle[1]);
  for (const auto& triangle : box(kHalf, {2, 1, 1, 1, 1, 1})) soup.push_back(triangle);
  expect_solid(shaken(soup, 1e-5), [](const Vec3& p) { return std::max(beyond(p, kHalf), -beyond(p, 0.7 * kHalf)); });
}

TEST(OpenMesh, WithNoLidIsASurfaceHoweverDeepOrFine) {
  for (const Vec3& half : {kHalf, Vec3{0.05, 0.05, 1}, Vec3{0.02, 0.02, 0.02}, Vec3{0.4, 0.4, 0.02}}) {
    for (const int n : {1, 9}) {
      const Soup soup = box(half, {n, n, n, n, n, 0});
      EXPECT_FALSE(tree_of(soup).has_inside) << half.x << " " << n;
      EXPECT_FALSE(tree_of(shaken(soup, 1e-5)).has_inside) << half.x << " " << n;
    }
  }
}

TEST(OpenMesh, ARoomWithAHatchIsASurface) {
  Soup soup = box({2, 2, 1.5}, {8, 8, 8, 8, 8, 8});
  soup.erase(soup.begin() + 54, soup.begin() + 56);
  EXPECT_FALSE(tree_of(soup).has_inside);
}
}  // namespace
}  // namespace clearway::detail
