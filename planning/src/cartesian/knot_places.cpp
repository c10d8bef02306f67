#include "planning/src/cartesian/knot_places.hpp"

#include <algorithm>

namespace clearway::detail {
namespace {
/// Knots are at most so far apart, in places and in any joint. Closer ones take longer, and gain little.
constexpr double kWidestSpacing = 0.02;
constexpr double kLongestJointStep = 0.12;
constexpr double kClosestSpacing = 1e-5;
/// The spacing grows by this share of the distance from a corner.
constexpr double kGrowth = 0.6;
/// Features of the path that are smaller than this share of the tolerance get no knots.
constexpr double kDetail = 0.2;

struct Corner {
  double place;
  double spacing;
};

/// Each with the spacing at which it can be rounded as far as is allowed.
std::vector<Corner> corners_of(const ToolPath& path) {
  const std::vector<ToolPath::Vertex> vertices = path.polyline(kDetail);
  const double end = std::max(path.end(), 4 * kClosestSpacing);
  const double widest = std::min(kWidestSpacing, end / 4);
  const PoseError tolerance = path.point_tolerance();
  std::vector<Corner> corners{{0, widest}};
  for (auto here = vertices.begin() + 1; here + 1 != vertices.end(); ++here) {
    const ToolPath::Vertex& before = *std::prev(here);
    const ToolPath::Vertex& after = *std::next(here);
    const auto spacing_for = [&](auto part, double PoseError::*kind) {
      const double kink = ((after.point.*part - here->point.*part) / std::max(after.place - here->place, 1e-12) -
                           (here->point.*part - before.point.*part) / std::max(here->place - before.place, 1e-12))
                              .norm();
      return (1.2 * tolerance.*kind + 0.5 * here->radius.*kind) / std::max(kink, 1e-9);
    };
    const double spacing = std::clamp(std::min(spacing_for(&ToolPath::Point::position, &PoseError::position),
                                               spacing_for(&ToolPath::Point::orientation, &PoseError::orientation)),
                                      kClosestSpacing, widest);
    if (std::min(here->place - corners.back().place, end - here->place) > spacing / 8)
      corners.push_back({here->place, spacing});
  }
  corners.push_back({end, widest});
  const auto limit = [](Corner& corner, const Corner& other) {
    corner.spacing = std::min(corner.spacing, other.spacing + kGrowth * std::abs(corner.place - other.place));
  };
  for (std::size_t i = 1; i < corners.size(); ++i) limit(corners[i], corners[i - 1]);
  for (std::size_t i = corners.size() - 1; i > 0; --i) limit(corners[i - 1], corners[i]);
  return corners;
}

/// Appends the places after one corner, up to the next. They are filled in from whichever side needs them closer.
void fill(Corner first, Corner last, double widest, std::vector<double>& places) {
  std::vector<double> backwards{last.place};
  while (last.place - first.place > 1.2 * (first.spacing + last.spacing)) {
    const bool from_first = first.spacing <= last.spacing;
    Corner& side = from_first ? first : last;
    side.place += from_first ? side.spacing : -side.spacing;
    side.spacing = std::min((1 + kGrowth) * side.spacing, widest);
    (from_first ? places : backwards).push_back(side.place);
  }
  if (last.place - first.place > 1.3 * std::min(first.spacing, last.spacing))
    places.push_back(std::lerp(first.place, last.place, first.spacing / (first.spacing + last.spacing)));
  places.insert(places.end(), backwards.rbegin(), backwards.rend());
}

Config config_at(const Route& route, double place) {
  const auto after = std::ranges::lower_bound(route.begin() + 1, route.end() - 1, place, {}, &Waypoint::place);
  const Waypoint& before = *std::prev(after);
  const double share = std::min((place - before.place) / std::max(after->place - before.place, 1e-100), 1.0);
  return before.q + share * (after->q - before.q);
}

void add_knot(const Route& route, double place, Route& knots) {
  Config q = config_at(route, place);
  if ((q - knots.back().q).cwiseAbs().maxCoeff() <= kLongestJointStep ||
      place - knots.back().place < 2 * kClosestSpacing)
    return knots.push_back({place, std::move(q)});
  add_knot(route, (knots.back().place + place) / 2, knots);
  add_knot(route, place, knots);
}
}  // namespace

Route at_knots(const ToolPath& path, const Route& route) {
  const std::vector<Corner> corners = corners_of(path);
  const double widest = std::min(kWidestSpacing, corners.back().place / 4);
  std::vector<double> places;
  for (std::size_t i = 1; i < corners.size(); ++i) fill(corners[i - 1], corners[i], widest, places);
  Route knots{route.front()};
  for (const double place : places) add_knot(route, place, knots);
  return knots;
}
}  // namespace clearway::detail
