#pragma once
#include <Eigen/Core>

// Guesses at a good box for many points, from a few of them. They change how fast a query is, never its answer.
namespace clearway::detail {
/// One point in each row, with some repeated if there are too few.
using PointSample = Eigen::Array<float, 48, 3>;

/// Replaces the `known` axes, which are columns, if it finds some along which the points fit a smaller box.
[[nodiscard]] bool improve_axes(const PointSample& points, Eigen::Matrix3f& known);

/// The plane `axis . p = at`.
struct Cut {
  int axis;
  float at;
};
/// Where to part the points so that a link is least likely to meet the box of either part.
[[nodiscard]] Cut choose_cut(const PointSample& points, const Eigen::Matrix3f& axes);
}  // namespace clearway::detail
