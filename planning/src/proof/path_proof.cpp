// The proof that a tool follows a path: a marker that only moves forwards can run along all of it, with the tool always
// within tolerance of the marker. The tool's curve and the path become polylines, whose errors are taken off the
// tolerance, and Alt and Godau's test of the Frechet distance decides for those. See docs/proof.md.
#include "planning/src/proof/path_proof.hpp"

#include <algorithm>
#include <array>
#include <numbers>

#include "clearway/kinematics/internal/turns.hpp"
#include "planning/src/constraints/constraint.hpp"

namespace clearway::detail {
namespace {
using Point = ToolPath::Point;
using Vertex = ToolPath::Vertex;

/// The shares of the tolerance that each polyline may be off by. The first is quickest, and the last fails only a curve
/// that uses over 99.8% of the tolerance.
constexpr std::array kShares{0.05, 0.005, 0.0005};

/// Shares of a line, from 0 to 1.
struct Span {
  double low = 0;
  double high = 1;

  [[nodiscard]] bool empty() const { return !(low <= high); }
};
constexpr Span kEmpty{1, 0};

/// Where a gap that changes evenly is within a radius that does. That is one span, as the gap's length is convex.
template <class Vector>
Span within(const Vector& first, const Vector& last, double first_radius, double last_radius) {
  const bool begins_inside = first.squaredNorm() <= first_radius * first_radius;
  const bool ends_inside = last.squaredNorm() <= last_radius * last_radius;
  if (begins_inside && ends_inside) return {};
  const Vector change = last - first;
  const double growth = last_radius - first_radius;
  const double a = change.squaredNorm() - growth * growth;
  const double b = first.dot(change) - first_radius * growth;
  const double c = first.squaredNorm() - first_radius * first_radius;
  // The discriminant of a s^2 + 2 b s + c, in a form that does not cancel on a long line.
  const Vector across = first - first.dot(change) / std::max(change.squaredNorm(), 1e-200) * change;
  const double square =
      (first_radius * change - growth * first).squaredNorm() - across.squaredNorm() * change.squaredNorm();
  if (!begins_inside && !ends_inside && !(square >= 0 && b < 0 && -b < a)) return kEmpty;
  const double root = std::sqrt(std::max(square, 0.0));
  return {begins_inside ? 0 : std::clamp(b < 0 ? c / (root - b) : -(b + root) / a, 0.0, 1.0),
          ends_inside ? 1 : std::clamp(b > 0 ? -c / (root + b) : (root - b) / a, 0.0, 1.0)};
}

/// Where the tool, going between two points, is within the radius of a marker that goes between two vertices.
Span free_span(const Point& from, const Point& to, const Vertex& first, const Vertex& last) {
  const Span near = within<Eigen::Vector3d>(from.position - first.point.position, to.position - last.point.position,
                                            first.radius.position, last.radius.position);
  if (near.empty()) return kEmpty;
  const Span turned =
      within<Eigen::Vector4d>(from.orientation - first.point.orientation, to.orientation - last.point.orientation,
                              first.radius.orientation, last.radius.orientation);
  return turned.empty() ? kEmpty : Span{std::max(near.low, turned.low), std::min(near.high, turned.high)};
}

/// All the places where the marker can be by now.
class Marker {
 public:
  Marker(const std::vector<Vertex>& vertices, const Point& tool) : vertices_(vertices), tool_(tool) {
    if (!free_span(tool, tool, vertices[0], vertices[0]).empty()) reached_.push_back({0, {}});
    advance(tool);
  }

  [[nodiscard]] const Point& tool() const { return tool_; }
  [[nodiscard]] bool is_lost() const { return reached_.empty(); }
  [[nodiscard]] bool is_at_end() const {
    return !is_lost() && reached_.back().line + 2 == vertices_.size() && reached_.back().span.high == 1;
  }
  void lose() { reached_.clear(); }
  /// The farthest place that it has been able to be at.
  [[nodiscard]] double place() const { return place_; }

  /// Takes the tool straight to a point. Returns the first share of that way at which the marker can be at the end.
  std::optional<double> advance(const Point& tool) {
    next_.clear();
    Span passing = kEmpty;  // When the marker can pass the first vertex of the line.
    auto known = reached_.begin();
    for (std::size_t line = 0; line + 1 < vertices_.size(); ++line) {
      if (passing.empty() && known == reached_.end()) break;
      if (passing.empty()) line = known->line;
      const Span before = known != reached_.end() && known->line == line ? (known++)->span : kEmpty;
      // The free pairs of a place on this line and an instant of this step are a convex set.
      Span after = free_span(tool, tool, vertices_[line], vertices_[line + 1]);
      Span leaving = free_span(tool_, tool, vertices_[line + 1], vertices_[line + 1]);
      if (passing.empty()) after.low = std::max(after.low, before.low);
      if (before.empty()) leaving.low = std::max(leaving.low, passing.low);
      passing = leaving;
      if (after.empty()) continue;
      next_.push_back({line, after});
      place_ = std::max(place_, std::lerp(vertices_[line].place, vertices_[line + 1].place, after.high));
    }
    reached_.swap(next_);
    tool_ = tool;
    return passing.empty() ? std::nullopt : std::optional(passing.low);
  }

 private:
  struct Reached {
    std::size_t line;
    Span span;
  };

  const std::vector<Vertex>& vertices_;
  Point tool_;
  std::vector<Reached> reached_;
  std::vector<Reached> next_;
  double place_ = 0;
};

/// A tool as seen from a frame that has drifted evenly since some time. That adds nothing to its acceleration.
struct SeenTool {
  ToolChain joints;
  Vec3 drift;
  double since;

  [[nodiscard]] Rigid pose(const double* q, double time) const {
    Rigid X_BT = joints.pose(q);
    X_BT.p = X_BT.p - (time - since) * drift;
    return X_BT;
  }
};

class PathProof {
 public:
  PathProof(const ToolPath& path, const SeenTool& seen, const Spline& curve, double share, const Deadline& deadline)
      : path_(path),
        seen_(seen),
        curve_(curve),
        deadline_(deadline),
        sag_{share * path.point_tolerance().position, share * path.point_tolerance().orientation},
        vertices_(path.polyline(share)),
        q_(curve.joints()) {
    for (Vertex& vertex : vertices_)
      vertex.radius = {vertex.radius.position - sag_.position, vertex.radius.orientation - sag_.orientation};
  }

  /// Where the marker is lost.
  struct Loss {
    double time;
    double place;
  };

  /// Nothing if the tool follows all of the path between those times, and then stays at its end.
  std::optional<Loss> follow(const FollowTimes& times, double until) {
    Marker marker(vertices_, point_at(times.begin, vertices_.front().point));
    const double lost = run(marker, times.begin, times.end, false);
    if (!marker.is_at_end()) return Loss{lost, marker.place()};
    const std::vector<Vertex> last(2, vertices_.back());
    Marker staying(last, marker.tool());
    const double left = run(staying, times.end, until, false);
    return staying.is_lost() ? std::optional(Loss{left, path_.end()}) : std::nullopt;
  }

  /// The latest time from which the tool follows all of the path. It is found by following it backwards.
  std::optional<double> latest_begin(double from, double until) {
    const std::vector<Vertex> backwards(vertices_.rbegin(), vertices_.rend());
    Marker marker(backwards, point_at(until, backwards.front().point));
    const double time = run(marker, until, from, true);
    return has_arrived_ || marker.is_at_end() ? std::optional(time) : std::nullopt;
  }

  /// For a message: about when the tool first leaves the path's first pose, or else comes nearest to it.
  double likely_begin(double from, double until) {
    const std::vector<Vertex> first(2, vertices_.front());
    std::pair nearest(std::numeric_limits<double>::infinity(), from);
    for (double time = from; time < until;) {
      time = next_time(time, until);
      const double excess = excess_of(gap_at(time, first));
      if (excess > 0.9 && nearest.first < 0.9) break;
      if (excess < std::max(nearest.first, 0.9)) nearest = {excess, time};
    }
    return nearest.second;
  }

  /// For a message: the worst that samples after a loss show.
  PoseError worst_gap(const Loss& loss, double until) {
    constexpr int kSamples = 100;
    const Rigid X_BT = pose_at(loss.time);
    const Rigid wanted = path_.pose(loss.place);
    PoseError worst{norm(X_BT.p - wanted.p), path_.turn_to(X_BT, wanted).norm()};
    for (int i = 1; i <= kSamples; ++i) {
      const PoseError gap = gap_at(std::lerp(loss.time, until, 1.0 * i / kSamples), vertices_);
      if (excess_of(gap) > excess_of(worst)) worst = gap;
    }
    return worst;
  }

 private:
  Rigid pose_at(double time) {
    curve_.evaluate(time, q_.data());
    return seen_.pose(q_.data(), time);
  }
  Point point_at(double time, const Point& near) { return path_.point(pose_at(time), near); }

  /// The next time towards `end`, such that the tool is within the sag of its chord until then.
  double next_time(double time, double end) {
    constexpr double kWidestSag = 0.01;  // Of an orientation, which then turns too little to lose its sign.
    const bool forwards = end > time;
    const int piece = curve_.piece_at(forwards ? time : std::nextafter(time, end));
    if (piece != piece_) {
      deadline_.check();
      piece_ = piece;
      curve_.evaluate(curve_.time(piece), q_.data());
      const auto [origin, axis] = seen_.joints.max_acceleration(
          q_.data(), curve_.speed(piece), curve_.acceleration(piece), curve_.time(piece + 1) - curve_.time(piece));
      const double turning = path_.bound_freedoms() > 3 ? axis / std::min(sag_.orientation, kWidestSag) : 0;
      step_ = std::sqrt(8 / std::max({origin / sag_.position, turning, 1e-100}));
    }
    const double edge = forwards ? std::min(curve_.time(piece + 1), end) : std::max(curve_.time(piece), end);
    if (++steps_ % 256 == 0) deadline_.check();
    return std::abs(edge - time) <= step_ ? edge : std::nextafter(time + (forwards ? step_ : -step_), edge);
  }

  /// Whether, during a step along a line, the tool is turned as the pose is whose position is nearest.
  [[nodiscard]] bool keeps_to_nearest(const Point& from, const Point& to) const {
    const double rate = path_.turn_per_metre();
    if (rate == 0) return true;
    const auto nearest = [this](const Point& tool) {
      return std::clamp(path_.along(tool.position), 0.0, path_.length());
    };
    const double gone = std::abs(nearest(to) - nearest(from));
    const double beyond_ends = std::abs(path_.along(to.position) - path_.along(from.position)) - gone;
    // How far the tool's orientation, and that of the nearest pose, may be from their chords.
    const double sag = sag_.orientation + rate * (sag_.position + beyond_ends) + std::pow(rate * gone, 2) / 8;
    const auto keeps = [&](const Point& tool) {
      const Point wanted = path_.point(path_.pose(path_.end() * nearest(tool) / path_.length()), tool);
      return (tool.orientation - wanted.orientation).norm() + sag <= path_.point_tolerance().orientation;
    };
    return keeps(from) && keeps(to);
  }

  /// Returns the time at which it stopped: at `end`, on losing the marker or, if asked, once that can be at its end.
  double run(Marker& marker, double time, double end, bool until_arrival) {
    has_arrived_ = false;
    while (time != end && !marker.is_lost()) {
      const double before = std::exchange(time, next_time(time, end));
      const Point last = marker.tool();
      const std::optional<double> arrival = marker.advance(point_at(time, last));
      if (!keeps_to_nearest(last, marker.tool())) marker.lose();
      if (!until_arrival || !arrival) continue;
      has_arrived_ = true;
      return std::lerp(before, time, *arrival);
    }
    return time;
  }

  [[nodiscard]] double excess_of(const PoseError& gap) const {
    return std::max(gap.position / path_.tolerance().position, gap.orientation / path_.tolerance().orientation);
  }

  /// From the nearest of the lines between some vertices.
  PoseError gap_at(double time, const std::vector<Vertex>& vertices) {
    deadline_.check();
    const Rigid X_BT = pose_at(time);
    const Point tool = path_.point(X_BT, vertices.front().point);
    constexpr double kLever = 0.1;  // Metres that count for as much as a radian.
    const double weight = path_.turn_per_metre() > 0 ? 0 : kLever * kLever;
    PoseError least{std::numeric_limits<double>::infinity(), 0};
    for (auto last = vertices.begin() + 1; last != vertices.end(); ++last) {
      const Point& first = std::prev(last)->point;
      const bool is_opposed = path_.bound_freedoms() == 6 && tool.orientation.dot(first.orientation) < 0;
      const Eigen::Vector3d shift = tool.position - first.position;
      const Eigen::Vector4d turn = (is_opposed ? -1 : 1) * tool.orientation - first.orientation;
      const Eigen::Vector3d along = last->point.position - first.position;
      const Eigen::Vector4d round = last->point.orientation - first.orientation;
      const double share = std::clamp((shift.dot(along) + weight * turn.dot(round)) /
                                          std::max(along.squaredNorm() + weight * round.squaredNorm(), 1e-100),
                                      0.0, 1.0);
      const PoseError gap{(shift - share * along).norm(), path_.angle_of((turn - share * round).norm())};
      if (gap.position + kLever * gap.orientation < least.position + kLever * least.orientation) least = gap;
    }
    return least;
  }

  const ToolPath& path_;
  const SeenTool& seen_;
  const Spline& curve_;
  const Deadline& deadline_;
  PoseError sag_;
  std::vector<Vertex> vertices_;
  Config q_;
  int piece_ = -1;  ///< The one that `step_` is for.
  double step_ = 0;
  unsigned steps_ = 0;
  bool has_arrived_ = false;
};

/// The times between which the tool is proved to follow the path.
Outcome<FollowTimes> prove_on_path(const ToolPath& path, const SeenTool& seen, const Spline& curve, double from,
                                   double until, const std::optional<FollowTimes>& claimed, const Deadline& deadline) {
  for (const double share : kShares) {
    PathProof proof(path, seen, curve, share, deadline);
    if (const auto begin = claimed ? std::nullopt : proof.latest_begin(from, until)) return FollowTimes{*begin, until};
    if (!claimed && share != kShares.back()) continue;
    const FollowTimes times = claimed ? *claimed : FollowTimes{proof.likely_begin(from, until), until};
    const std::optional<PathProof::Loss> loss = proof.follow(times, until);
    if (!loss) return times;
    if (share != kShares.back()) continue;
    const PoseError gap = proof.worst_gap(*loss, until);
    const PoseError allowed = path.allowed(loss->place);
    Failure failure{FailureKind::kOffPath};
    failure.amounts = {{"distance", gap.position},
                       {"angle", gap.orientation},
                       {"distance_limit", allowed.position},
                       {"angle_limit", allowed.orientation},
                       {"progress", path.progress(loss->place)},
                       {"length", path.length()}};
    failure.time = loss->time;
    return failure;
  }
  return Failure{};
}

/// The line between the poses at two times. A half turn goes the way that the curve itself does.
ToolPath line_of(const PoseGoal& goal, const SeenTool& seen, const Spline& curve, double from, double until) {
  constexpr int kSamples = 64;
  Config q(curve.joints());
  const auto pose_at = [&](double share) {
    curve.evaluate(std::lerp(from, until, share), q.data());
    return seen.pose(q.data(), std::lerp(from, until, share));
  };
  const Rigid first = pose_at(0);
  const Rigid last = pose_at(1);
  Eigen::Vector3d turn = line_turn(goal, first, last);
  if (is_half_turn(turn)) {
    Eigen::Vector3d halfway = Eigen::Vector3d::Zero();
    for (int i = 1; i < kSamples; ++i) {
      const Eigen::Vector3d so_far = line_turn(goal, first, pose_at(1.0 * i / kSamples));
      if (std::sin(so_far.norm()) > std::sin(halfway.norm())) halfway = so_far;
    }
    if (halfway.dot(turn) < 0) turn *= 1 - 2 * std::numbers::pi / turn.norm();
    if (goal.free_axis) turn = std::numbers::pi * halfway.normalized();
  }
  return {goal, first, last.p, turn};
}

/// When a constraint first holds on the way from one time to another, or the last time if no sample shows that.
double first_holding(const Constraint& constraint, const Spline& curve, double from, double to) {
  constexpr int kSamples = 1000;
  TrajectoryPoint state;
  for (int i = 0; i < kSamples; ++i) {
    curve.evaluate(std::lerp(from, to, 1.0 * i / kSamples), state);
    if (constraint.value(state).holds()) return state.time;
  }
  return to;
}

/// The failure of a constraint where a sample comes nearest to keeping it.
Failure at_best(const Constraint& constraint, const Spline& curve, double from, double to) {
  constexpr int kSamples = 100;
  TrajectoryPoint state;
  std::pair<double, Constraint::Value> best{from, {std::numeric_limits<double>::infinity()}};
  for (int i = 0; i <= kSamples; ++i) {
    curve.evaluate(std::lerp(from, to, 1.0 * i / kSamples), state);
    if (const Constraint::Value value = constraint.value(state); value.excess < best.second.excess)
      best = {state.time, value};
  }
  Failure failure = constraint.failure(best.second);
  failure.time = best.first;
  return failure;
}
}  // namespace

Eigen::Vector3d line_turn(const PoseGoal& goal, const Rigid& from, const Rigid& to) {
  const Eigen::Vector3d none = Eigen::Vector3d::Zero();
  return ToolPath(goal, from, from.p, none).turn_to(from, to);
}

bool is_half_turn(const Eigen::Vector3d& turn) {
  return turn.norm() > std::numbers::pi - ToolPath::kLineTolerance.orientation / 5;
}

std::optional<Failure> prove_following(const JointGroup& group, const ResolvedGoal& goal, const Spline& curve,
                                       double from, double until, const std::optional<FollowTimes>& claimed,
                                       const Deadline& deadline) {
  const auto& [path, speed, min_speed] = *goal.following;
  const auto& [tool, pose] = goal.poses.front();
  const SeenTool seen{tool.chain(group), tool.drift, from};
  Outcome<FollowTimes> outcome = path ? prove_on_path(*path, seen, curve, from, until, claimed, deadline)
                                      : prove_on_path(line_of(pose, seen, curve, from, until), seen, curve, from, until,
                                                      FollowTimes{from, until}, deadline);
  if (auto* failure = std::get_if<Failure>(&outcome)) {
    failure->names = {tool.name};
    if (!path) failure->kind = FailureKind::kOffLine;
    return *failure;
  }
  const auto [begin, end] = std::get<FollowTimes>(outcome);
  std::optional<Failure> failure;
  if (std::isfinite(speed))
    failure = prove_constraint(*make_max_speed(group, tool, speed), curve, begin, end, deadline);
  if (failure || min_speed == 0) return failure;
  // Once it is reached, it must be held.
  const ConstraintPointer floor = make_min_speed(group, tool, min_speed);
  const ConstraintPointer above = make_min_speed(group, tool, min_speed * (1 + 1e-4));
  const double reached = first_holding(*above, curve, begin, std::min(begin + kLongestRamp, end));
  const double left = first_holding(*above, curve, end, std::max(end - kLongestRamp, begin));
  // A short path is all ramps, but must still get up to speed.
  if (begin < end && first_holding(*above, curve, reached, end) == end) return at_best(*floor, curve, begin, end);
  return reached < left ? prove_constraint(*floor, curve, reached, left, deadline) : std::nullopt;
}
}  // namespace clearway::detail
