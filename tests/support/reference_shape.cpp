#include "tests/support/reference_shape.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace clearway::test {
namespace {
using Point = Eigen::Vector3d;
using Corners = ReferenceShape::Corners;

double point_to_segment(const Point& p, const Point& a, const Point& b) {
  const Point edge = b - a;
  const double along = edge.isZero(0) ? 0 : std::clamp((p - a).dot(edge) / edge.squaredNorm(), 0.0, 1.0);
  return (a + along * edge - p).norm();
}

/// Between the segments ab and cd, if both nearest points are between the ends. Otherwise it may be more.
double across_segments(const Point& a, const Point& b, const Point& c, const Point& d) {
  const Point normal = (b - a).cross(d - c);
  if (normal.isZero(0)) return HUGE_VAL;
  const double along = std::clamp((c - a).cross(d - c).dot(normal) / normal.squaredNorm(), 0.0, 1.0);
  return point_to_segment(a + along * (b - a), c, d);
}

/// Whether a point is straight above or below a triangle.
bool is_over(const Point& p, const Corners& t, const Point& normal) {
  return (t[1] - t[0]).cross(p - t[0]).dot(normal) >= 0 && (t[2] - t[1]).cross(p - t[1]).dot(normal) >= 0 &&
         (t[0] - t[2]).cross(p - t[2]).dot(normal) >= 0;
}

/// Zero for a triangle too thin to have a face.
Point normal_of(const Corners& t) {
  const Point normal = (t[1] - t[0]).cross(t[2] - t[0]);
  return normal.norm() > 1e-14 ? normal.normalized() : Point::Zero();
}

bool pierces(const Point& a, const Point& b, const Corners& t, const Point& normal) {
  const double height_a = (a - t[0]).dot(normal);
  const double height_b = (b - t[0]).dot(normal);
  return height_a * height_b < 0 && is_over(a + height_a / (height_a - height_b) * (b - a), t, normal);
}

/// From the corners and edges of `s` to `t`.
double outline_to_triangle(const Corners& s, const Corners& t) {
  const Point normal = normal_of(t);
  double least = HUGE_VAL;
  for (std::size_t i = 0; i < 3; ++i) {
    const Point& next = s[(i + 1) % 3];
    if (pierces(s[i], next, t, normal)) return 0;
    if (!normal.isZero(0) && is_over(s[i], t, normal)) least = std::min(least, std::abs((s[i] - t[0]).dot(normal)));
    for (std::size_t j = 0; j < 3; ++j) {
      const Point& end = t[(j + 1) % 3];
      least = std::min({least, point_to_segment(s[i], t[j], end), across_segments(s[i], next, t[j], end)});
    }
  }
  return least;
}

double between_triangles(const Corners& s, const Corners& t) {
  return std::min(outline_to_triangle(s, t), outline_to_triangle(t, s));
}

/// No more than the distance between two triangles, and quicker to find.
double gap_along(const Point& direction, const Corners& s, const Corners& t) {
  const auto [s_low, s_high] = std::minmax({direction.dot(s[0]), direction.dot(s[1]), direction.dot(s[2])});
  const auto [t_low, t_high] = std::minmax({direction.dot(t[0]), direction.dot(t[1]), direction.dot(t[2])});
  return direction.isZero(0) ? 0 : std::max(s_low - t_high, t_low - s_high) / direction.norm();
}

/// This is convex in `p`, so nested searches find its least value over a convex set.
double point_to_cylinder(const Point& p, const Cylinder& cylinder) {
  const double out = std::max(std::sqrt(p.x() * p.x() + p.y() * p.y()) - cylinder.radius, 0.0);
  const double up = std::max(std::abs(p.z()) - cylinder.length / 2, 0.0);
  return std::sqrt(out * out + up * up);
}

double least_along(const Point& a, const Point& b, const Cylinder& cylinder) {
  return golden_minimum(0, a == b ? 0 : 1, [&](double u) { return point_to_cylinder(a + u * (b - a), cylinder); })
      .second;
}

double triangle_to_cylinder(const Corners& t, const Cylinder& cylinder) {
  const auto slice = [&](double u) {
    return least_along(t[0] + u * (t[1] - t[0]), t[0] + u * (t[2] - t[0]), cylinder);
  };
  return golden_minimum(0, 1, slice).second;
}

double between_cylinders(const Cylinder& a, const Cylinder& b, const Pose& X_AB) {
  const auto slice = [&](double x) {
    const double half = std::sqrt(std::max(b.radius * b.radius - x * x, 0.0));
    const auto line = [&](double y) {
      return least_along(X_AB * Point(x, y, -b.length / 2), X_AB * Point(x, y, b.length / 2), a);
    };
    return golden_minimum(-half, half, line).second;
  };
  return golden_minimum(-b.radius, b.radius, slice).second;
}

/// Whether a ray from `p`, in a direction that no test's edges line up with, leaves a closed surface once more than it
/// enters.
bool encloses(const std::vector<Corners>& surface, const Point& p) {
  const Point outside = p + 100 * Point(0.5377139, 0.3183099, 0.7807219);
  return std::ranges::count_if(surface, [&](const Corners& t) { return pierces(p, outside, t, normal_of(t)); }) % 2 ==
         1;
}

Corners moved(const Pose& X, const Corners& t) { return {X * t[0], X * t[1], X * t[2]}; }

Corners axis_of(double length) { return {Point(0, 0, -length / 2), Point(0, 0, length / 2), Point(0, 0, length / 2)}; }
}  // namespace

Mesh box_mesh(const Point& size, const Point& centre) {
  std::vector<Point> corners;
  for (const double x : {-0.5, 0.5}) {
    for (const double y : {-0.5, 0.5}) {
      for (const double z : {-0.5, 0.5}) corners.emplace_back(centre + Point(x, y, z).cwiseProduct(size));
    }
  }
  std::vector<Mesh::Triangle> triangles;
  constexpr std::array<std::array<std::uint32_t, 4>, 6> kFaces{
      {{0, 1, 3, 2}, {4, 6, 7, 5}, {0, 4, 5, 1}, {2, 3, 7, 6}, {0, 2, 6, 4}, {1, 5, 7, 3}}};
  for (const auto& [a, b, c, d] : kFaces) triangles.insert(triangles.end(), {{a, b, c}, {a, c, d}});
  return {corners, triangles};
}

ReferenceShape::ReferenceShape(const Shape& shape) {
  if (const auto* mesh = std::get_if<Mesh>(&shape)) {
    add_pieces(*mesh);
  } else if (const auto* box = std::get_if<Box>(&shape)) {
    add_pieces(box_mesh(box->size.cwiseMax(1e-12)));
  } else if (const auto* cloud = std::get_if<PointCloud>(&shape)) {
    add_elements(*cloud);
  } else {
    point_of_each_piece_ = {Point::Zero()};
    if (const auto* sphere = std::get_if<Sphere>(&shape)) {
      triangles_ = {axis_of(0)};
      radius_ = sphere->radius;
    } else if (const auto* capsule = std::get_if<Capsule>(&shape)) {
      triangles_ = {axis_of(capsule->length)};
      radius_ = capsule->radius;
    } else {
      cylinder_ = std::get<Cylinder>(shape);
      triangles_ = {axis_of(cylinder_->length)};
    }
  }
  add_node(0, triangles_.size());
  if (cylinder_) nodes_[0].half.head<2>().setConstant(cylinder_->radius);
}

void ReferenceShape::add_elements(const PointCloud& cloud) {
  radius_ = cloud.radius();
  point_of_each_piece_ = cloud.points();
  for (std::size_t i = 0; i < cloud.points().size(); ++i) {
    const Point& centre = cloud.points()[i];
    if (cloud.sides().empty()) {
      triangles_.push_back({centre, centre, centre});
      continue;
    }
    const Mesh cube = box_mesh(Point::Constant(cloud.sides()[i]), centre);
    std::vector<Corners>& faces = closed_pieces_.emplace_back().triangles;
    for (const auto& [a, b, c] : cube.triangles())
      faces.push_back({cube.vertices()[a], cube.vertices()[b], cube.vertices()[c]});
    triangles_.insert(triangles_.end(), faces.begin(), faces.end());
  }
}

// A piece is the triangles that edges join. It is closed if each of its edges has an even number of them.
void ReferenceShape::add_pieces(const Mesh& mesh) {
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<std::size_t>> users_of_edge;
  for (const Mesh::Triangle& t : mesh.triangles()) {
    for (std::size_t i = 0; i < 3; ++i) {
      if (t[i] != t[(i + 1) % 3]) users_of_edge[std::minmax(t[i], t[(i + 1) % 3])].push_back(triangles_.size());
    }
    triangles_.push_back({mesh.vertices()[t[0]], mesh.vertices()[t[1]], mesh.vertices()[t[2]]});
  }
  std::vector<std::size_t> leader(triangles_.size());
  std::iota(leader.begin(), leader.end(), 0);
  const auto piece_of = [&leader](std::size_t t) {
    while (leader[t] != t) t = leader[t] = leader[leader[t]];
    return t;
  };
  for (const auto& [edge, users] : users_of_edge) {
    for (const std::size_t t : users) leader[piece_of(t)] = piece_of(users[0]);
  }
  std::map<std::size_t, std::vector<Corners>> pieces;
  for (std::size_t t = 0; t < triangles_.size(); ++t) pieces[piece_of(t)].push_back(triangles_[t]);
  for (const auto& [id, piece] : pieces) point_of_each_piece_.push_back(piece[0][0]);
  for (const auto& [edge, users] : users_of_edge) {
    if (users.size() % 2 == 1) pieces.erase(piece_of(users[0]));
  }
  for (const auto& [id, piece] : pieces) {
    double volume = 0;
    for (const Corners& t : piece) volume += t[0].dot(t[1].cross(t[2])) / 6;
    closed_pieces_.push_back({piece, volume});
  }
  mark_cavities();
}

// A piece is a cavity if the least piece that holds it is a solid and faces the other way.
void ReferenceShape::mark_cavities() {
  std::ranges::sort(closed_pieces_, std::greater(), [](const ClosedPiece& piece) { return std::abs(piece.volume); });
  for (auto inner = closed_pieces_.begin(); inner != closed_pieces_.end(); ++inner) {
    for (auto outer = closed_pieces_.begin(); outer != inner; ++outer) {
      const auto is_held = [&](const Corners& t) {
        return std::ranges::all_of(t, [&](const Point& p) { return encloses(outer->triangles, p); });
      };
      if (std::ranges::all_of(inner->triangles, is_held)) {
        inner->is_cavity = !outer->is_cavity && outer->volume * inner->volume < 0;
      }
    }
  }
}

std::size_t ReferenceShape::add_node(std::size_t begin, std::size_t end) {
  Eigen::AlignedBox3d bounds;
  for (std::size_t t = begin; t < end; ++t) {
    for (const Point& corner : triangles_[t]) bounds.extend(corner);
  }
  const std::size_t index = nodes_.size();
  nodes_.push_back({bounds.center(), bounds.sizes() / 2, begin});
  if (end - begin == 1) return index;
  Eigen::Index axis = 0;
  bounds.sizes().maxCoeff(&axis);
  std::ranges::sort(triangles_.data() + begin, triangles_.data() + end, {},
                    [axis](const Corners& t) { return t[0][axis] + t[1][axis] + t[2][axis]; });
  const std::array children{add_node(begin, (begin + end) / 2), add_node((begin + end) / 2, end)};
  nodes_[index].children = children;
  return index;
}

bool ReferenceShape::holds_part_of(const ReferenceShape& b, const Pose& X_AB) const {
  for (const Point& p_BP : b.point_of_each_piece_) {
    const Point p = X_AB * p_BP;
    if (((p - nodes_[0].centre).cwiseAbs() - nodes_[0].half).maxCoeff() > 0) continue;
    int solids = 0;
    for (const ClosedPiece& piece : closed_pieces_) {
      if (encloses(piece.triangles, p)) solids += piece.is_cavity ? -1 : 1;
    }
    if (solids > 0) return true;
  }
  return false;
}

/// Tries every pair of triangles whose boxes are nearer than the best pair so far.
struct ReferenceShape::Search {
  const ReferenceShape& a;
  const ReferenceShape& b;
  Pose X_AB;
  Pose X_BA;
  double best;

  static double box_gap(const Node& n, const Node& m, const Pose& X_NM) {
    const Eigen::Matrix3d R_NM = X_NM.linear();
    const Point reach = n.half + R_NM.cwiseAbs() * m.half;
    return ((R_NM * m.centre + X_NM.translation() - n.centre).cwiseAbs() - reach).cwiseMax(0).norm();
  }
  [[nodiscard]] double gap(const Node& n, const Node& m) const {
    return std::max(box_gap(n, m, X_AB), box_gap(m, n, X_BA));
  }

  [[nodiscard]] double between_leaves(const Corners& s, const Corners& t) const {
    const Corners t_in_a = moved(X_AB, t);
    const double radii = a.cylinder_.value_or(Cylinder{}).radius + b.cylinder_.value_or(Cylinder{}).radius;
    for (const Point& direction : {Point(s[0] - t_in_a[0]), normal_of(s), normal_of(t_in_a)}) {
      if (gap_along(direction, s, t_in_a) - radii >= best) return best;
    }
    const double cores = between_triangles(s, t_in_a);
    if (radii == 0 || cores - radii >= best) return cores;
    if (a.cylinder_ && b.cylinder_) return between_cylinders(*a.cylinder_, *b.cylinder_, X_AB);
    return a.cylinder_ ? triangle_to_cylinder(t_in_a, *a.cylinder_)
                       : triangle_to_cylinder(moved(X_BA, s), *b.cylinder_);
  }

  void visit(const Node& n, const Node& m, double their_gap) {
    if (their_gap >= best) return;
    if (n.children[0] == 0 && m.children[0] == 0) {
      best = std::min(best, between_leaves(a.triangles_[n.triangle], b.triangles_[m.triangle]));
      return;
    }
    const bool split_n = n.children[0] != 0 && (m.children[0] == 0 || n.half.norm() > m.half.norm());
    const auto half = [&](std::size_t i) {
      const Node* from_n = split_n ? &a.nodes_[n.children[i]] : &n;
      const Node* from_m = split_n ? &m : &b.nodes_[m.children[i]];
      return std::tuple(gap(*from_n, *from_m), from_n, from_m);
    };
    const auto [nearer, farther] = std::minmax({half(0), half(1)});
    for (const auto& [half_gap, from_n, from_m] : {nearer, farther}) visit(*from_n, *from_m, half_gap);
  }
};

double ReferenceShape::distance(const ReferenceShape& b, const Pose& X_AB, double cutoff) const {
  const double radii = radius_ + b.radius_;
  Search search{*this, b, X_AB, X_AB.inverse(), cutoff + radii};
  const double gap = search.gap(nodes_[0], b.nodes_[0]);
  if (gap >= search.best) return cutoff;
  if (holds_part_of(b, X_AB) || b.holds_part_of(*this, search.X_BA)) return 0;
  search.visit(nodes_[0], b.nodes_[0], gap);
  return search.best == cutoff + radii ? cutoff : std::max(search.best - radii, 0.0);
}
}  // namespace clearway::test
