#include "collision/src/geometry/box_fit.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace clearway::detail {
namespace {
using Column = Eigen::Array<float, PointSample::RowsAtCompileTime, 1>;
constexpr float kHuge = std::numeric_limits<float>::max();
constexpr float kThickening = 0.004F;  // Metres. It makes flat boxes compare by area.

PointSample along(const PointSample& points, const Eigen::Matrix3f& axes) {
  PointSample result;
  for (int k = 0; k < 3; ++k) {
    result.col(k) = points.col(0) * axes(0, k) + points.col(1) * axes(1, k) + points.col(2) * axes(2, k);
  }
  return result;
}

/// Halves the values down to a few, which takes whole vectors and has no long chain of results that wait on each other.
template <class Values>
float width(const Values& expression) {
  static_assert(Column::RowsAtCompileTime == 48);
  const Column values = expression;
  const auto some = [&values](int first) { return values.segment<8>(first); };
  const Eigen::Array<float, 8, 1> low = some(0).min(some(8)).min(some(16).min(some(24))).min(some(32).min(some(40)));
  const Eigen::Array<float, 8, 1> high = some(0).max(some(8)).max(some(16).max(some(24))).max(some(32).max(some(40)));
  const Eigen::Array4f least = low.head<4>().min(low.tail<4>());
  const Eigen::Array4f most = high.head<4>().max(high.tail<4>());
  return std::max(std::max(most[0], most[1]), std::max(most[2], most[3])) -
         std::min(std::min(least[0], least[1]), std::min(least[2], least[3]));
}

/// The volume of the box along the axes.
float bulk(const PointSample& points) {
  return (width(points.col(0)) + kThickening) * (width(points.col(1)) + kThickening) *
         (width(points.col(2)) + kThickening);
}

/// Turns two of the axes, and the points' coordinates with them.
void turn(PointSample& points, Eigen::Matrix3f& axes, int i, int j, float cosine, float sine) {
  const Column u = cosine * points.col(i) + sine * points.col(j);
  points.col(j) = cosine * points.col(j) - sine * points.col(i);
  points.col(i) = u;
  const Eigen::Vector3f axis = cosine * axes.col(i) + sine * axes.col(j);
  axes.col(j) = cosine * axes.col(j) - sine * axes.col(i);
  axes.col(i) = axis;
}

/// Jacobi's rotations, towards the principal axes.
void turn_to_principal(PointSample& points, Eigen::Matrix3f& axes) {
  for (int step = 0; step < 6; ++step) {
    const int i = step % 3;
    const int j = (step + 1) % 3;
    const float across = 2 * (points.col(i) * points.col(j)).sum();
    const float excess = (points.col(i).square() - points.col(j).square()).sum();
    const float sum = std::abs(excess) + std::sqrt(across * across + excess * excess);
    if (!(sum > 1e-15F && sum < kHuge)) continue;
    const float tangent = (excess < 0 ? -across : across) / sum;
    const float cosine = 1 / std::sqrt(1 + tangent * tangent);
    turn(points, axes, i, j, cosine, cosine * tangent);
  }
}

/// Turns about one axis, by ever smaller steps, while that shrinks the rectangle across it. Principal axes say nothing
/// of how a square lies in its plane.
void turn_to_fit(PointSample& points, Eigen::Matrix3f& axes, int i) {
  const int j = (i + 1) % 3;
  const auto area = [&](float c, float s) {
    return (width(c * points.col(i) + s * points.col(j)) + kThickening) *
           (width(c * points.col(j) - s * points.col(i)) + kThickening);
  };
  float least = area(1, 0);
  const auto try_turn = [&](float tangent) {
    constexpr float kWorthwhile = 0.985F;  // A sample is too rough for a smaller gain to be real.
    const float cosine = 1 / std::sqrt(1 + tangent * tangent);
    for (const float sine : {cosine * tangent, -cosine * tangent}) {
      const float turned = area(cosine, sine);
      if (!(turned < kWorthwhile * least)) continue;
      least = turned;
      turn(points, axes, i, j, cosine, sine);
      return true;
    }
    return false;
  };
  // Most boxes already have good axes from their parents, which two tries show.
  if (try_turn(0.2F)) {
    for (const float tangent : {0.3F, 0.15F, 0.08F}) try_turn(tangent);
  } else if (!try_turn(0.015F)) {
    return;
  }
  for (const float tangent : {0.05F, 0.025F, 0.012F, 0.005F}) try_turn(tangent);
}

struct Bin {
  Eigen::Array4f low = Eigen::Array4f::Constant(kHuge);
  Eigen::Array4f high = Eigen::Array4f::Constant(-kHuge);
  int count = 0;

  void add(const Bin& other) {
    low = low.min(other.low);
    high = high.max(other.high);
    count += other.count;
  }
  [[nodiscard]] float cost() const {
    constexpr float kLinkWidth = 0.1F;
    const Eigen::Array4f size = high - low + kLinkWidth;
    return count == 0 ? kHuge : size[0] * size[1] * size[2] * static_cast<float>(count);
  }
};
}  // namespace

bool improve_axes(const PointSample& points, Eigen::Matrix3f& known) {
  PointSample local = along(points, known);
  for (int k = 0; k < 3; ++k) local.col(k) -= local.col(k).mean();
  const float before = bulk(local);
  PointSample turned = local;
  Eigen::Matrix3f axes = known;
  turn_to_principal(turned, axes);
  if (bulk(turned) > before) {
    turned = local;
    axes = known;
  }
  for (int i = 0; i < 3; ++i) turn_to_fit(turned, axes, i);
  if (!(bulk(turned) < 0.96F * before)) return false;
  // The allowance for rounding counts on axes that are as near to square as single precision lets them be.
  const Eigen::Vector3d x = axes.col(0).cast<double>().normalized();
  const Eigen::Vector3d rough = axes.col(1).cast<double>();
  const Eigen::Vector3d y = (rough - rough.dot(x) * x).normalized();
  const Eigen::Vector3d z{x[1] * y[2] - x[2] * y[1], x[2] * y[0] - x[0] * y[2], x[0] * y[1] - x[1] * y[0]};
  known << x.cast<float>(), y.cast<float>(), z.cast<float>();
  return true;
}

Cut choose_cut(const PointSample& points, const Eigen::Matrix3f& axes) {
  constexpr int kBins = 8;
  const PointSample local = along(points, axes);
  Cut best{0, local(0, 0)};
  float least = kHuge;
  for (int axis = 0; axis < 3; ++axis) {
    const float low = local.col(axis).minCoeff();
    const float step = (local.col(axis).maxCoeff() - low) / kBins;
    if (!(step > 1e-12F)) continue;
    std::array<Bin, kBins> bins;
    for (int i = 0; i < local.rows(); ++i) {
      const Eigen::Array4f p(local(i, 0), local(i, 1), local(i, 2), 0);
      bins[std::min(kBins - 1, static_cast<int>((local(i, axis) - low) / step))].add({p, p, 1});
    }
    std::array<Bin, kBins> above = bins;
    for (int i = kBins - 2; i > 0; --i) above[i].add(above[i + 1]);
    Bin below;
    for (int i = 1; i < kBins; ++i) {
      below.add(bins[i - 1]);
      const float cost = below.cost() + above[i].cost();
      if (cost >= least) continue;
      least = cost;
      best = {axis, low + step * static_cast<float>(i)};
    }
  }
  return best;
}
}  // namespace clearway::detail
