#include "collision/src/cloud_sieve.hpp"

#include <algorithm>
#include <limits>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/limits.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/core/internal/validate.hpp"
#include "collision/src/broadphase/filter.hpp"
#include "collision/src/geometry/prepared_shape.hpp"
#include "collision/src/narrowphase/pair_test.hpp"
#include "collision/src/prepared_robot.hpp"
#include "collision/src/prepared_world.hpp"

namespace clearway::detail {
namespace {
using Solid = CloudSieve::Solid;

Vec3 all(double value) { return {value, value, value}; }
Vec3 least(const Vec3& a, const Vec3& b) { return {std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)}; }
Vec3 greatest(const Vec3& a, const Vec3& b) { return {std::max(a.x, b.x), std::max(a.y, b.y), std::max(a.z, b.z)}; }
bool overlap(const Vec3& low, const Vec3& high, const Vec3& centre, const Vec3& half) {
  return centre.x + half.x >= low.x && centre.x - half.x <= high.x && centre.y + half.y >= low.y &&
         centre.y - half.y <= high.y && centre.z + half.z >= low.z && centre.z - half.z <= high.z;
}

void require_padding(double padding) {
  if (!(padding >= 0 && padding <= 1e3))
    throw InputError("the padding is " + number(padding) + ", but must be from 0 to 1000 m");
}

/// Tests boxes along the cloud's axes, grown by its radius, against solids.
class BoxProbe {
 public:
  explicit BoxProbe(double radius) { box_.primitive.radius = radius; }

  [[nodiscard]] double radius() const { return box_.primitive.radius; }

  /// Whether the box is inside the solid, or no farther from it than its padding less `spare`.
  [[nodiscard]] bool is_near(const Solid& solid, const Vec3& centre, const Vec3& half, double spare = 0) {
    if (!overlap(solid.low, solid.high, centre, half + all(radius()))) return false;
    const Rigid X_BS = place_box(solid, centre, half);
    const PairTest pair{solid.geom, box_, support_};
    return !pair.apart(X_BS, solid.padding - spare + 2 * kContact) || (in_hull(pair, X_BS) && pair.nested(X_BS));
  }

  /// True only if nothing in the box is near the solid. This is the quicker test.
  [[nodiscard]] bool is_clear(const Solid& solid, const Vec3& centre, const Vec3& half) {
    if (!overlap(solid.low, solid.high, centre, half + all(radius()))) return true;
    const Rigid X_BS = place_box(solid, centre, half);
    const PairTest pair{solid.geom, box_, support_};
    Vec3 direction = pair.guess_direction(X_BS);
    if (!pair.apart({{X_BS}, 1}, solid.padding + 2 * kContact, Effort::kHulls, direction)) return false;
    // The inside of a mesh that leaks need not end at a triangle, so one point does not answer for the box.
    return !in_hull(pair, X_BS) || (!solid.geom.tree->has_leaks && !pair.nested(X_BS));
  }

 private:
  Rigid place_box(const Solid& solid, const Vec3& centre, const Vec3& half) {
    box_.primitive.v[0] = half;
    return {solid.X_CS.x, solid.X_CS.y, solid.X_CS.z, solid.X_CS.p - centre};
  }
  /// Saves most of the rays that tell what is inside a mesh.
  static bool in_hull(const PairTest& pair, const Rigid& X_BS) {
    return pair.a.tree != nullptr && pair.a.tree->has_inside && pair.hull_distance(X_BS, 0) <= 0;
  }

  Geom box_;
  SupportKernel support_ = kernels().support;
};

/// Finds the elements of a cloud that are near a solid. It halves them again and again, and settles a whole group at
/// once if its box is clear of every solid, or its middle is so near one that all of it is near.
class NearSearch {
 public:
  NearSearch(std::span<const Solid> solids, std::span<const Eigen::Vector3d> points, std::span<const double> sides,
             double radius)
      : points_(points), sides_(sides), probe_(radius), near_(points.size()) {
    if (solids.empty()) return;
    Vec3 low = solids[0].low;
    Vec3 high = solids[0].high;
    for (const Solid& solid : solids) {
      low = least(low, solid.low);
      high = greatest(high, solid.high);
      open_.push_back(&solid);
    }
    origin_ = 0.5 * (low + high);
    std::vector<Item> items;
    items.reserve(points.size());
    for (std::size_t i = 0; i < points.size(); ++i) {
      const Vec3 point = to_vec3(points[i]);
      if (overlap(low, high, point, all(half_side(i) + radius)))
        items.push_back({to_floats(point - origin_), static_cast<std::uint32_t>(i)});
    }
    settle(items, 0);
  }

  [[nodiscard]] bool is_near(std::size_t index) const { return near_[index] != 0; }

 private:
  struct Item {
    std::array<float, 3> centre;  ///< From `origin_`.
    std::uint32_t index;
  };

  [[nodiscard]] double half_side(std::size_t index) const { return sides_.empty() ? 0 : sides_[index] / 2; }

  /// Only the solids in `open_` from `first` on can be near the items.
  void settle(std::span<Item> items, std::size_t first) {
    constexpr std::size_t kSmallGroup = 4;  // A test of a group costs about as much as those of two elements.
    if (items.size() <= kSmallGroup) return settle_each(items, first);
    std::array<float, 3> low = items[0].centre;
    std::array<float, 3> high = low;
    double widest = 0;
    for (const Item& item : items) {
      low = {std::min(low[0], item.centre[0]), std::min(low[1], item.centre[1]), std::min(low[2], item.centre[2])};
      high = {std::max(high[0], item.centre[0]), std::max(high[1], item.centre[1]), std::max(high[2], item.centre[2])};
      widest = std::max(widest, half_side(item.index));
    }
    const Vec3 middle = 0.5 * (Vec3{low[0], low[1], low[2]} + Vec3{high[0], high[1], high[2]});
    const Vec3 half = Vec3{high[0], high[1], high[2]} - middle;
    const double rounding = 1e-6 * (1 + norm(middle) + norm(half));
    const double spread = norm(half) + rounding;
    if (spread < 4 * rounding) return settle_each(items, first);

    const std::size_t end = open_.size();
    const Vec3 centre = origin_ + middle;
    for (std::size_t i = first; i < end; ++i) {
      const Solid& solid = *open_[i];
      if (probe_.is_clear(solid, centre, half + all(widest + rounding))) continue;
      if (spread < solid.padding + probe_.radius() && probe_.is_near(solid, centre, all(0), spread)) {
        for (const Item& item : items) near_[item.index] = 1;
        open_.resize(end);
        return;
      }
      open_.push_back(&solid);
    }
    if (open_.size() == end) return;
    const int axis = half.x >= std::max(half.y, half.z) ? 0 : (half.y >= half.z ? 1 : 2);
    const auto cut = static_cast<float>(middle[axis]);
    const auto above =
        std::partition(items.begin(), items.end(), [&](const Item& one) { return one.centre[axis] < cut; });
    settle(items.first(above - items.begin()), end);
    settle(items.subspan(above - items.begin()), end);
    open_.resize(end);
  }

  void settle_each(std::span<const Item> items, std::size_t first) {
    for (const Item& item : items) {
      const auto is_near_it = [&](const Solid* solid) {
        return probe_.is_near(*solid, to_vec3(points_[item.index]), all(half_side(item.index)));
      };
      near_[item.index] = static_cast<std::uint8_t>(std::ranges::any_of(std::span(open_).subspan(first), is_near_it));
    }
  }

  std::span<const Eigen::Vector3d> points_;
  std::span<const double> sides_;
  BoxProbe probe_;
  Vec3 origin_{};
  std::vector<const Solid*> open_;  ///< A stack, with a run for each group from the whole down to the present one.
  std::vector<std::uint8_t> near_;
};

/// A large cube stands for many small ones, of which only those near a solid may go.
struct CubeCarver {
  std::span<const Solid> solids;
  BoxProbe probe;
  double finest;
  std::vector<Eigen::Vector3d> centres{};
  std::vector<double> sides{};

  void keep(const Eigen::Vector3d& centre, double side) {
    if (centres.size() == kMaxCloudPoints) {
      throw InputError("taking bodies out of the map leaves more than the limit of " + std::to_string(kMaxCloudPoints) +
                       " cubes; crop it");
    }
    centres.push_back(centre);
    sides.push_back(side);
  }

  /// For a cube that is near.
  void carve(const Eigen::Vector3d& centre, double side) {
    if (side <= 1.5 * finest) return;
    for (unsigned i = 0; i < 8; ++i) {
      const auto shift = [&](unsigned bit) { return (i & bit) == 0 ? -side / 4 : side / 4; };
      const Eigen::Vector3d part = centre + Eigen::Vector3d(shift(1), shift(2), shift(4));
      const auto is_near = [&](const Solid& solid) { return probe.is_near(solid, to_vec3(part), all(side / 4)); };
      std::ranges::any_of(solids, is_near) ? carve(part, side / 2) : keep(part, side / 2);
    }
  }
};
}  // namespace

CloudSieve::CloudSieve(const Pose& X_WC) : X_WC_(to_rigid(X_WC)) {
  if (const char* fault = fault_of(X_WC)) throw InputError(std::string("the cloud ") + fault);
}

void CloudSieve::add(const Geom& geom, const Rigid& X_CS, double padding) {
  const MeshTree::Node* node = geom.tree == nullptr ? nullptr : &geom.tree->nodes[geom.node];
  const Convex around = node == nullptr ? geom.primitive : geom.tree->hull(*node);
  const auto reach = [&](const Vec3& axis) {
    return dot(axis, X_CS.apply(support(around, X_CS.unrotate(axis), kernels().support)));
  };
  const Vec3 low{-reach({-1, 0, 0}), -reach({0, -1, 0}), -reach({0, 0, -1})};
  const Vec3 high{reach({1, 0, 0}), reach({0, 1, 0}), reach({0, 0, 1})};
  const double rounding = 1e-3 * norm(high - low) + 1e-5;
  const Vec3 grown = all(around.radius + (node == nullptr ? 0 : node->pad) + padding + rounding);
  solids_.push_back({geom, X_CS, padding, low - grown, high + grown});
}

void CloudSieve::add_robot(const PreparedWorld& world, ConfigView q, double padding) {
  const JointGroup& group = world.robot->group;
  require_checkable(q, group, "the configuration");
  require_padding(padding);
  const RobotGeometry& geometry = *world.geometry;
  const Rigid X_RC = relative(to_rigid(group.robot().description().X_WR), X_WC_);
  std::vector<Rigid> X_RF(geometry.frames.size());
  geometry.tree.forward(q.data(), X_RF.data());
  for (const Geom& geom : geometry.geoms) add(geom, relative(X_RC, X_RF[geom.frame]) * geom.X_FS, padding);
  size_ = std::max(size_, geometry.size + padding);
}

void CloudSieve::add_obstacle(const World& world, const std::string& name, double padding) {
  require_padding(padding);
  const std::size_t before = solids_.size();
  for (const Obstacle& obstacle : world.obstacles()) {
    if (obstacle.name != name) continue;
    if (std::holds_alternative<PointCloud>(obstacle.shape))
      throw InputError(quote(name) + " is itself a cloud; only a mesh or a primitive can be taken out of one");
    const std::shared_ptr<const PreparedShape>& mesh = shapes_.emplace_back(prepare_fixed(obstacle.shape, Deadline()));
    const Piece whole = mesh ? Piece{} : primitive_piece(obstacle.shape);
    add(place(whole, mesh ? mesh->tree.get() : nullptr, Rigid::identity()), relative(X_WC_, to_rigid(obstacle.X_WB)),
        padding);
    size_ = std::max(size_, norm(solids_.back().high - solids_.back().low));
  }
  if (solids_.size() == before) throw InputError("there is no obstacle " + quote(name) + " to take out of the cloud");
}

PointCloud CloudSieve::sift_balls(std::vector<Eigen::Vector3d> points, double radius) const {
  const NearSearch search(solids_, points, {}, radius);
  std::size_t kept = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (!search.is_near(i)) points[kept++] = points[i];
  }
  points.resize(kept);
  return {std::move(points), radius};
}

PointCloud CloudSieve::sift_cubes(const PointCloud& cloud, double finest) const {
  const NearSearch search(solids_, cloud.points(), cloud.sides(), cloud.radius());
  CubeCarver carver{solids_, BoxProbe(cloud.radius()), finest};
  for (std::size_t i = 0; i < cloud.points().size(); ++i) {
    const Eigen::Vector3d& centre = cloud.points()[i];
    search.is_near(i) ? carver.carve(centre, cloud.sides()[i]) : carver.keep(centre, cloud.sides()[i]);
  }
  return {std::move(carver.centres), std::move(carver.sides), cloud.radius()};
}

PointCloud CloudSieve::sift(const PointCloud& cloud) const {
  constexpr double kMaxCubesAcross = 256;  // Bounds the work.
  if (cloud.points().empty()) return cloud;
  if (cloud.sides().empty()) return sift_balls(cloud.points(), cloud.radius());
  return sift_cubes(cloud, std::max(std::ranges::min(cloud.sides()), (size_ + cloud.radius()) / kMaxCubesAcross));
}
}  // namespace clearway::detail
