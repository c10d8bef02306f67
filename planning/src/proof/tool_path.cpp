#include "clearway/planning/internal/tool_path.hpp"

#include <algorithm>
#include <numbers>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/limits.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/core/internal/validate.hpp"
#include "clearway/kinematics/internal/turns.hpp"

namespace clearway::detail {
namespace {
using std::numbers::pi;
using Vertex = ToolPath::Vertex;

/// The metres of place that a radian counts for.
constexpr double kLever = 0.15;
/// Radians a metre. Beyond that, it is the turn that says how far along a straight move the tool is.
constexpr double kFastestTurn = 100;
/// Less travel than this has no direction.
constexpr double kNoLength = 1e-9;
/// Rounding in a file could decide which way round a turn goes that is this near a half turn.
constexpr double kNearHalfTurn = 1e-3;
/// A proof's work grows as a tolerance shrinks, and gains nothing from one above the widest.
constexpr double kLeastTolerance = 1e-6;
constexpr PoseError kWidestTolerance{10, pi};

[[noreturn]] void refuse(std::size_t pose, const std::string& problem) {
  throw InputError("pose " + std::to_string(pose) + " of the path (counted from 0) " + problem);
}

void require_valid(const PathGoal& goal) {
  if (goal.poses.size() < 2 || goal.poses.size() > kMaxPathPoses) {
    throw InputError("the path has " + std::to_string(goal.poses.size()) + " poses, but must have from 2 to " +
                     std::to_string(kMaxPathPoses));
  }
  for (const double tolerance : {goal.position_tolerance, goal.orientation_tolerance}) {
    if (!(tolerance >= kLeastTolerance))
      throw InputError("the path has a tolerance of " + number(tolerance) + ", but each must be at least 1e-6");
  }
  if (!(goal.speed > 0)) throw InputError("the path's speed is " + number(goal.speed) + ", but must be above 0 m/s");
  if (!(goal.min_speed >= 0 && goal.min_speed < goal.speed)) {
    throw InputError("the path's min_speed is " + number(goal.min_speed) +
                     ", but must be 0 or more, and under its speed, so that there is room between them");
  }
  if (!(goal.blend >= 0) || !std::isfinite(goal.blend))
    throw InputError("the path's blend is " + number(goal.blend) + ", but must be 0 or more metres");
  for (std::size_t i = 0; i < goal.poses.size(); ++i) {
    const auto& [X_FT, via] = goal.poses[i];
    if (const char* fault = fault_of(X_FT)) refuse(i, fault);
    if (via && !via->allFinite()) refuse(i, "has a via point that is not finite");
    if (via && i == 0) refuse(i, "has a via point, but no arc leads to the first pose; give it to the arc's last pose");
  }
}

/// The way from the origin to `end`: a line, or the arc through `via`.
struct Way {
  Vec3 heading;
  Vec3 inwards;
  double length;
  double sweep;
};
Way line_to(const Vec3& end) { return {norm(end) > 0 ? (1 / norm(end)) * end : end, {0, 0, 0}, norm(end), 0}; }

Way arc_to(const Vec3& end, const Vec3& via, std::size_t pose) {
  constexpr double kStraight = 1e-6;  // The sine below which three points are on a line.
  if (norm(end) < kNoLength) refuse(pose, "ends an arc where it began; give a whole circle as two arcs");
  if (std::min(norm(via), norm(end - via)) < kNoLength)
    refuse(pose, "has its via point on an end of the arc; give a point between the ends");
  const Vec3 normal = cross(via, end);
  if (norm(normal) < kStraight * norm(via) * norm(end - via)) {
    if (dot(via, end - via) > 0) return line_to(end);
    refuse(pose, "has its via point in line with the ends of the arc, but not between them; no circle has all three");
  }
  const Vec3 centre =
      (0.5 / dot(normal, normal)) * (dot(via, via) * cross(end, normal) + dot(end, end) * cross(normal, via));
  const double radius = norm(centre);
  const Vec3 inwards = (1 / radius) * centre;
  const Vec3 heading = (1 / norm(normal)) * cross(inwards, normal);
  // A chord leaves the tangent by half the angle of its arc.
  const double sweep = 2 * std::atan2(dot(end, inwards), dot(end, heading));
  return {heading, inwards, radius * sweep, sweep};
}

/// Appends those after `first`, up to `last`, less the ones that the lines between the rest stand for within `most`.
void simplify(const Vertex* first, const Vertex* last, const PoseError& most, std::vector<Vertex>& kept) {
  const Vertex* split = nullptr;
  double worst = 1;
  for (const Vertex* one = first + 1; one < last; ++one) {
    const double share = (one->place - first->place) / std::max(last->place - first->place, 1e-100);
    const auto misfit = [&](auto part, double PoseError::*kind) {
      return ((one->point.*part - ((1 - share) * first->point.*part + share * last->point.*part)).norm() +
              std::max(std::lerp(first->radius.*kind, last->radius.*kind, share) - one->radius.*kind, 0.0)) /
             most.*kind;
    };
    const double error = std::max(misfit(&ToolPath::Point::position, &PoseError::position),
                                  misfit(&ToolPath::Point::orientation, &PoseError::orientation));
    if (error <= worst) continue;
    worst = error;
    split = one;
  }
  if (split == nullptr) return kept.push_back(*last);
  // Douglas and Peucker's method, with no split so lopsided that the work would grow as a square.
  split = std::clamp(split, first + (last - first) / 16, last - (last - first) / 16);
  simplify(first, split, most, kept);
  simplify(split, last, most, kept);
}
}  // namespace

ToolPath::ToolPath(const PathGoal& goal, const Pose& X_BF)
    : tolerance_{std::min(goal.position_tolerance, kWidestTolerance.position),
                 std::min(goal.orientation_tolerance, kWidestTolerance.orientation)},
      blend_(goal.blend),
      any_orientation_(goal.orientation_tolerance >= pi) {
  require_valid(goal);
  if (goal.free_axis) free_axis_ = to_vec3(unit_direction(*goal.free_axis, "the free axis of the path"));
  const Rigid frame = to_rigid(X_BF);
  Rigid from = frame * to_rigid(goal.poses.front().X_FT);
  pieces_.reserve(goal.poses.size());
  for (std::size_t i = 1; i < goal.poses.size(); ++i) {
    const auto& [X_FT, via] = goal.poses[i];
    const Rigid to = frame * to_rigid(X_FT);
    const Way way = via ? arc_to(to.p - from.p, frame.apply(to_vec3(*via)) - from.p, i) : line_to(to.p - from.p);
    const Eigen::Vector3d turn = turn_between(from, to);
    if (turn.norm() > pi - kNearHalfTurn && bound_part(turn, from).norm() > tolerance_.orientation / 10)
      refuse(i, "is half a turn from the one before it, which could go either way round; add a pose between them");
    append({std::exchange(from, to), turn, way.heading, way.inwards, way.length, way.sweep});
  }
  if (!(end() <= kLongestPath)) {
    throw InputError("the path is " + number(length(), 3) + " m long, or turns as far, and the limit is " +
                     number(kLongestPath) + " m; lengths are in metres");
  }
  if (goal.blend > 0) widen_corners(goal.blend);
}

ToolPath::ToolPath(const PoseGoal& goal, const Rigid& from, const Vec3& to, const Eigen::Vector3d& turn)
    : tolerance_(kLineTolerance), any_orientation_(goal.orientation_tolerance >= pi) {
  if (goal.free_axis) free_axis_ = to_vec3(*goal.free_axis);
  const Way way = line_to(to - from.p);
  append({from, turn, way.heading, way.inwards, way.length});
  if (turn.norm() < kFastestTurn * way.length) turn_per_metre_ = turn.norm() / way.length;
}

void ToolPath::append(Piece piece) {
  piece.span = std::max(piece.length, kLever * bound_part(piece.turn, piece.start).norm());
  if (!pieces_.empty()) {
    piece.place = end();
    piece.distance = length();
    if (end() + piece.span == end()) return;
    if (pieces_.back().span == 0) pieces_.pop_back();
  }
  pieces_.push_back(piece);
}

/// The straight cut across a corner leaves the path evenly from `blend` before it, and comes back as evenly. The cuts
/// of neighbouring corners add up as vectors, so that the zigzag of a rounded straight line widens nothing.
void ToolPath::widen_corners(double blend) {
  using Cut = Eigen::Matrix<double, 6, 1>;  // Of the position, and then of the turn.
  struct Kink {
    double distance;
    Cut slope;
    int opens;
  };
  std::vector<Kink> kinks;
  std::vector<std::pair<double, double>> turned{{0, 0}};  // By distance, the angle turned so far.
  const Piece* before = nullptr;
  for (const Piece& after : pieces_) {
    if (after.length < kNoLength) continue;
    turned.emplace_back(after.distance + after.length, turned.back().second + after.turn.norm());
    if (const Piece* last = std::exchange(before, &after)) {
      const Vec3 heading = std::cos(last->sweep) * last->heading + std::sin(last->sweep) * last->inwards;
      Cut cut;
      cut << to_eigen(after.heading - heading) / 2, (after.turn / after.length - last->turn / last->length) / 2;
      const double reach = std::min({blend, after.distance, length() - after.distance});
      kinks.push_back({after.distance - reach, cut, 1});
      kinks.push_back({after.distance, -2 * cut, 0});
      kinks.push_back({after.distance + reach, cut, -1});
    }
  }
  std::ranges::stable_sort(kinks, {}, &Kink::distance);
  const auto turned_by = [&turned](double distance) {
    const auto next = std::lower_bound(turned.begin() + 1, turned.end() - 1, std::pair(distance, 0.0));
    const auto& [from, angle] = *std::prev(next);
    return std::lerp(angle, next->second, std::clamp((distance - from) / (next->first - from), 0.0, 1.0));
  };
  Cut slope = Cut::Zero();
  Cut cut = Cut::Zero();
  double distance = 0;
  int open = 0;
  for (const Kink& kink : kinks) {
    cut += (kink.distance - std::exchange(distance, kink.distance)) * slope;
    slope += kink.slope;
    open += kink.opens;
    if (open == 0) slope = cut = Cut::Zero();
    const double aside = std::min(cut.head<3>().norm(), blend);
    // The turn is cut as the way is, and may also be the one that belongs to a point that much aside.
    const double twist = cut.tail<3>().norm() + turned_by(distance + aside) - turned_by(distance - aside);
    widenings_.push_back({distance, {aside, std::min(twist, pi)}});
  }
}

const ToolPath::Piece& ToolPath::piece_at(double place) const {
  return *std::prev(std::ranges::upper_bound(pieces_.begin() + 1, pieces_.end(), place, {}, &Piece::place));
}

double ToolPath::distance(double place) const {
  const Piece& piece = piece_at(place);
  return piece.distance + (piece.span > 0 ? piece.length * (place - piece.place) / piece.span : 0);
}

double ToolPath::progress(double place) const {
  return length() > tolerance_.position ? distance(place) / length() : place / std::max(end(), kNoLength);
}

Rigid ToolPath::pose(double place) const {
  const Piece& piece = piece_at(place);
  const double share = piece.span > 0 ? std::clamp((place - piece.place) / piece.span, 0.0, 1.0) : 0;
  Rigid X_BT = turned(piece.start, share * piece.turn);
  const double half = share * piece.sweep / 2;
  X_BT.p = X_BT.p + (piece.sweep == 0 ? share * piece.length * piece.heading
                                      : 2 * piece.length / piece.sweep * std::sin(half) *
                                            (std::cos(half) * piece.heading + std::sin(half) * piece.inwards));
  return X_BT;
}

PoseError ToolPath::allowed(double place) const {
  if (widenings_.empty()) return tolerance_;
  const double along = distance(place);
  const auto after = std::ranges::upper_bound(widenings_, along, {}, &Widening::distance);
  if (after == widenings_.begin() || after == widenings_.end()) return tolerance_;
  const Widening& before = *std::prev(after);
  const double share = (along - before.distance) / (after->distance - before.distance);
  return {tolerance_.position + std::lerp(before.amount.position, after->amount.position, share),
          tolerance_.orientation + std::lerp(before.amount.orientation, after->amount.orientation, share)};
}

Eigen::Vector3d ToolPath::turn_to(const Rigid& X_BT, const Rigid& wanted) const {
  if (any_orientation_) return Eigen::Vector3d::Zero();
  return free_axis_ ? turn_between(X_BT.rotate(*free_axis_), wanted.rotate(*free_axis_)) : turn_between(X_BT, wanted);
}

Eigen::Vector3d ToolPath::bound_part(const Eigen::Vector3d& spin, const Rigid& X_BT) const {
  if (any_orientation_) return Eigen::Vector3d::Zero();
  if (!free_axis_) return spin;
  const Eigen::Vector3d axis = to_eigen(X_BT.rotate(*free_axis_));
  return spin - axis.dot(spin) * axis;
}

ToolPath::Point ToolPath::point(const Rigid& X_BT, const Point& near) const {
  Point point{to_eigen(X_BT.p), Eigen::Vector4d::Zero()};
  if (any_orientation_) return point;
  if (free_axis_) {
    point.orientation.head<3>() = to_eigen(X_BT.rotate(*free_axis_));
  } else {
    const Eigen::Quaterniond turn(Eigen::Matrix3d(to_pose(X_BT).linear()));
    point.orientation = (turn.coeffs().dot(near.orientation) < 0 ? -2 : 2) * turn.coeffs().normalized();
  }
  return point;
}

double ToolPath::chord_of(double angle) const {
  const double diameter = free_axis_ ? 2 : 4;
  return diameter * std::sin(std::min(angle, pi) / diameter);
}

double ToolPath::angle_of(double chord) const {
  const double diameter = free_axis_ ? 2 : 4;
  const double angle = diameter * std::asin(std::min(chord / diameter, 1.0));
  return std::min(angle, 2 * pi - angle);
}

PoseError ToolPath::point_tolerance() const { return {tolerance_.position, chord_of(tolerance_.orientation)}; }

/// The lines between them are within `sag` of the path, and their radii are nowhere more than it allows.
std::vector<Vertex> ToolPath::vertices(const PoseError& sag) const {
  std::vector<Vertex> all;
  const auto add = [&](double place) {
    const auto [position, angle] = allowed(place);
    const Point near = all.empty() ? Point{Eigen::Vector3d::Zero(), Eigen::Vector4d::Zero()} : all.back().point;
    all.push_back({place, point(pose(place), near), {position, chord_of(angle)}});
  };
  add(0);
  auto kink = widenings_.begin();
  for (const Piece& piece : pieces_) {
    const double swing = piece.turn.norm() * bound_part(piece.turn, piece.start).norm();
    const double parts =
        1 + std::floor(std::sqrt(std::max(piece.length * piece.sweep / sag.position, swing / sag.orientation) / 8));
    for (int part = 1; part <= parts; ++part) {
      for (; kink != widenings_.end() && kink->distance < piece.distance + piece.length * part / parts; ++kink) {
        if (kink->distance > piece.distance)
          add(piece.place + piece.span * (kink->distance - piece.distance) / piece.length);
      }
      add(piece.place + piece.span * (part / parts));
    }
  }
  return all;
}

std::vector<Vertex> ToolPath::polyline(double share) const {
  const PoseError half{share / 2 * point_tolerance().position, share / 2 * point_tolerance().orientation};
  const std::vector<Vertex> all = vertices(half);
  std::vector<Vertex> kept{all.front()};
  simplify(&all.front(), &all.back(), half, kept);
  for (Vertex& vertex : kept)
    vertex.radius = {vertex.radius.position - 2 * half.position, vertex.radius.orientation - 2 * half.orientation};
  return kept;
}
}  // namespace clearway::detail
