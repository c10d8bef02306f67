#include "collision/src/unseen_space.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/limits.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/core/internal/validate.hpp"
#include "clearway/kinematics/internal/rigid.hpp"

namespace clearway::detail {
namespace {
using Cell = std::array<unsigned, 3>;

/// Walks an octree over the cells of a box (U), and keeps the largest cubes of which no cell was seen to be free.
struct UnseenOctree {
  enum class Sight : std::uint8_t { kFree, kHidden, kMixed };
  struct Interval {
    double low = std::numeric_limits<double>::infinity();
    double high = -std::numeric_limits<double>::infinity();
    void extend(double value) { *this = {std::min(low, value), std::max(high, value)}; }
  };

  const DepthImage& image;
  const DepthCamera& camera;
  Rigid X_CU;
  Vec3 origin;  ///< The lowest corner of the first cell.
  double cell;
  Cell cells;
  std::vector<Eigen::Vector3d> centres{};
  std::vector<double> sides{};

  /// Compares the depths of a cube with the readings of every pixel in the rectangle around its picture.
  [[nodiscard]] Sight look_at(const Vec3& centre, double side) const {
    Interval u;
    Interval v;
    Interval z;
    for (unsigned i = 0; i < 8; ++i) {
      const auto shift = [&](unsigned bit) { return (i & bit) == 0 ? -side / 2 : side / 2; };
      const Vec3 corner = X_CU.apply(centre + Vec3{shift(1), shift(2), shift(4)});
      z.extend(corner.z);
      if (corner.z <= 0) continue;
      // A pixel reaches half way to its neighbours, so these round down to its column and row.
      u.extend(camera.fx * corner.x / corner.z + camera.cx + 0.5);
      v.extend(camera.fy * corner.y / corner.z + camera.cy + 0.5);
    }
    if (z.high <= camera.min_depth || z.low >= camera.max_depth) return Sight::kHidden;
    if (z.low <= 0) return Sight::kMixed;
    const auto width = static_cast<double>(image.width());
    const auto height = static_cast<double>(image.height());
    if (u.high < 0 || v.high < 0 || u.low >= width || v.low >= height) return Sight::kHidden;
    bool free = u.low >= 0 && v.low >= 0 && u.high < width && v.high < height && z.low >= camera.min_depth &&
                z.high <= camera.max_depth;
    bool hidden = true;
    const auto pixel = [](double at, double size) { return static_cast<std::size_t>(std::clamp(at, 0.0, size - 1)); };
    const std::size_t left = pixel(u.low, width);
    const std::size_t columns = pixel(u.high, width) + 1 - left;
    for (std::size_t row = pixel(v.low, height); row <= pixel(v.high, height) && (free || hidden); ++row) {
      const Eigen::Map<const Eigen::ArrayXf> depths(&image.metres()[row * image.width() + left], columns);
      free = free && depths.minCoeff() > z.high;
      hidden = hidden && depths.maxCoeff() <= z.low;
    }
    return free ? Sight::kFree : (hidden ? Sight::kHidden : Sight::kMixed);
  }

  /// Covers what is unseen of a cube that is `span` cells across. Returns whether that is all of it.
  bool cover(const Cell& first, unsigned span) {
    if (first[0] >= cells[0] || first[1] >= cells[1] || first[2] >= cells[2]) return false;
    const double half = span / 2.0;
    const Vec3 centre = origin + cell * Vec3{first[0] + half, first[1] + half, first[2] + half};
    const bool in_box = first[0] + span <= cells[0] && first[1] + span <= cells[1] && first[2] + span <= cells[2];
    const Sight sight = in_box ? look_at(centre, cell * span) : Sight::kMixed;
    if (sight == Sight::kFree) return false;
    if (sight == Sight::kMixed && span > 1) {
      bool whole = true;
      for (unsigned i = 0; i < 8; ++i) {
        const auto at = [&](unsigned axis) { return first[axis] + (i >> axis & 1U) * (span / 2); };
        whole = cover({at(0), at(1), at(2)}, span / 2) && whole;
      }
      if (!whole) return false;
      centres.resize(centres.size() - 8);
      sides.resize(sides.size() - 8);
    }
    centres.emplace_back(centre.x, centre.y, centre.z);
    sides.push_back(cell * span);
    return true;
  }
};
}  // namespace

PointCloud unseen_cubes(const DepthImage& image, const DepthCamera& camera, const UnseenSpace& space) {
  for (const char* fault : {fault_of(Shape(space.box)), fault_of(space.X_WU)}) {
    if (fault != nullptr) throw InputError(std::string("the box of unseen space ") + fault);
  }
  if (!(space.cell >= 1e-4 && space.cell <= 1e3))
    throw InputError("the cell of unseen space is " + number(space.cell) + ", but must be from 0.0001 to 1000 m");
  // A side that is a whole number of cells but for rounding gets no further one.
  const Eigen::Array3d along = (space.box.size.array() / space.cell * (1 - 1e-12)).ceil().max(1.0);
  if (along.prod() > kMaxCloudPoints) {
    throw InputError("the box of unseen space has " + number(along.prod()) +
                     " cells, which is more than the limit of " + std::to_string(kMaxCloudPoints) +
                     "; use a larger cell or a smaller box");
  }
  const Cell cells{static_cast<unsigned>(along[0]), static_cast<unsigned>(along[1]), static_cast<unsigned>(along[2])};
  const Rigid X_CU = relative(to_rigid(camera.X_WC), to_rigid(space.X_WU));
  UnseenOctree octree{image, camera, X_CU, -0.5 * to_vec3(space.box.size), space.cell, cells};
  octree.cover({0, 0, 0}, std::bit_ceil(std::ranges::max(cells)));
  return {std::move(octree.centres), std::move(octree.sides), 0};
}
}  // namespace clearway::detail
