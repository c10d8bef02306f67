// Approximates the convex hull of many points by that of a few, chosen farthest first.
#include "collision/src/geometry/hull_fit.hpp"

#include <algorithm>
#include <limits>
#include <queue>

#include "collision/src/broadphase/filter.hpp"

namespace clearway::detail {
namespace {
/// A hull is chosen among a sample of about this many points, to which each round adds as many of the worst outliers.
/// More of either give a thinner pad, later.
constexpr std::size_t kSamplePoints = 256;
constexpr int kMaxRounds = 4;
/// No further round is run if the outliers widen the pad by less than this factor.
constexpr double kPadWorthRefitting = 1.1;

/// A hull that grows point by point.
class GrowingHull {
 public:
  void add(const Vec3& point) {
    floats.resize(static_cast<std::size_t>(count / 8 + 1) * 24);
    // The rest of the block repeats the point.
    for (int lane = count % 8; lane < 8; ++lane) {
      for (int axis = 0; axis < 3; ++axis) floats[count / 8 * 24 + axis * 8 + lane] = static_cast<float>(point[axis]);
    }
    ++count;
  }

  /// At least the distance from a point to the hull. It is within `precision` of it, or else at most `enough`.
  [[nodiscard]] double distance(const Vec3& point, double enough, double precision) {
    // The simplex that was near the last point is often near enough to this one, which saves running GJK.
    if (const double bound = simplex_distance(last_, point - last_point_); bound <= enough) return bound;
    const Convex hull{Convex::Kind::kPoints, (count + 7) / 8, floats.data()};
    at_.X_BA[0].p = last_point_ = point;
    Vec3 direction = point;
    const Enough until{std::numeric_limits<double>::infinity(), enough, precision};
    return core_distance(origin_, at_, hull, until, direction, support_, &last_).upper;
  }

  std::vector<float> floats;
  int count = 0;

 private:
  Convex origin_;
  Sweep at_{{Rigid::identity()}, 1};
  Simplex last_{};
  Vec3 last_point_{};
  SupportKernel support_ = kernels().support;
};

struct Outlier {
  double distance;
  const Vec3* point;
  int hull_size;
  bool operator<(const Outlier& other) const { return distance < other.distance; }
};

/// Adds the farthest point again and again, and returns how far outside the hull the rest may lie.
double add_farthest(const std::vector<Vec3>& points, double precision, GrowingHull& hull, Ticker& ticker) {
  // A distance only falls as the hull grows, so an old one is still an upper bound, and is renewed when it leads.
  std::priority_queue<Outlier> outside;
  double settled = 0;
  const auto measure = [&](const Vec3& point) {
    ticker.tick(4);
    const double distance = hull.distance(point, precision / 2, precision / 2);
    if (distance > precision) {
      outside.push({distance, &point, hull.count});
    } else {
      settled = std::max(settled, distance);
    }
  };
  for (const Vec3& point : points) measure(point);
  while (!outside.empty()) {
    const Outlier top = outside.top();
    const bool current = top.hull_size == hull.count;
    if (current && hull.count == kMaxPoints) return top.distance;
    outside.pop();
    if (current) {
      hull.add(*top.point);
    } else {
      measure(*top.point);
    }
  }
  return settled;
}

/// The hull of the points that are farthest along the diagonals, which is exact for a box.
GrowingHull hull_of_extremes(const std::vector<Vec3>& points, Ticker& ticker) {
  std::array<double, 8> most{};
  most.fill(-std::numeric_limits<double>::infinity());
  std::array<const Vec3*, 8> extremes{};
  for (const Vec3& p : points) {
    ticker.tick();
    const std::array along{p.x + p.y + p.z, p.x + p.y - p.z, p.x - p.y + p.z, p.y + p.z - p.x};
    for (std::size_t k = 0; k < 8; ++k) {
      const double value = k < 4 ? along[k] : -along[k - 4];
      if (value <= most[k]) continue;
      most[k] = value;
      extremes[k] = &p;
    }
  }
  GrowingHull hull;
  for (auto* at = extremes.begin(); at != extremes.end(); ++at) {
    if (std::find(extremes.begin(), at, *at) == at) hull.add(**at);
  }
  return hull;
}

PaddedHull approximate(const std::vector<Vec3>& points, double precision, Ticker& ticker) {
  const GrowingHull extremes = hull_of_extremes(points, ticker);
  const std::size_t stride = std::max<std::size_t>(1, points.size() / kSamplePoints);
  std::vector<Vec3> sample;
  for (std::size_t i = 0; i < points.size(); i += stride) sample.push_back(points[i]);
  for (int round = 1;; ++round) {
    GrowingHull hull = extremes;
    double pad = add_farthest(sample, precision, hull, ticker);
    if (stride == 1) return {std::move(hull.floats), pad};
    // The pad is measured on every point, so a poor sample can only widen it.
    const double enough = std::max(pad, precision / 2);
    std::vector<Outlier> worst(kSamplePoints);  // Of each run of points, so that they are not all in one place.
    for (std::size_t i = 0; i < points.size(); ++i) {
      ticker.tick();
      Outlier& own = worst[i * kSamplePoints / points.size()];
      const double distance = hull.distance(points[i], std::max(enough, own.distance), precision / 2);
      if (distance > own.distance) own = {distance, &points[i], hull.count};
      pad = std::max(pad, distance);
    }
    if (round == kMaxRounds || pad <= std::max(kPadWorthRefitting * enough, precision))
      return {std::move(hull.floats), pad};
    for (const Outlier& outlier : worst) {
      if (outlier.distance > enough) sample.push_back(*outlier.point);
    }
  }
}
}  // namespace

PaddedHull fit_hull(const std::vector<Vec3>& points, Ticker& ticker) {
  double squared = 0;
  for (const Vec3& point : points) squared = std::max(squared, dot(point, point));
  const double radius = std::sqrt(squared);
  PaddedHull result;
  if (points.size() <= kMaxPoints) {
    GrowingHull hull;
    for (const Vec3& point : points) hull.add(point);
    result.floats = std::move(hull.floats);
  } else {
    result = approximate(points, 1e-3 * std::min(radius, 0.2), ticker);
  }
  result.pad += kSupportError * radius;  // This also covers rounding the points to single precision.
  return result;
}
}  // namespace clearway::detail
