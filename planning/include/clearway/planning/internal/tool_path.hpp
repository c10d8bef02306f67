#pragma once
#include <optional>
#include <vector>

#include "clearway/kinematics/internal/rigid.hpp"
#include "clearway/planning/request.hpp"

namespace clearway::detail {
/// A distance in metres and an angle in radians.
struct PoseError {
  double position;
  double orientation;
};

/// The lines and arcs that a tool (T) is to follow in some frame (B), and how far it may stray from them. Immutable.
/// A *place* on it runs from 0 to `end()`. It counts metres, or turning where the tool mostly turns.
class ToolPath {
 public:
  /// What a straight move promises.
  static constexpr PoseError kLineTolerance{5e-4, 5e-3};

  /// @param X_BF  The pose of the goal's frame. @throws InputError if the goal is malformed.
  ToolPath(const PathGoal& goal, const Pose& X_BF);
  /// A straight move. @param goal  Says what may turn freely. @param turn  In B, with its angle for its length.
  ToolPath(const PoseGoal& goal, const Rigid& from, const Vec3& to, const Eigen::Vector3d& turn);

  [[nodiscard]] double end() const { return pieces_.back().place + pieces_.back().span; }
  [[nodiscard]] double length() const { return pieces_.back().distance + pieces_.back().length; }
  /// The metres up to a place.
  [[nodiscard]] double distance(double place) const;
  /// The share of the path up to a place: of its length, if it has any.
  [[nodiscard]] double progress(double place) const;
  /// X_BT
  [[nodiscard]] Rigid pose(double place) const;
  [[nodiscard]] PoseError tolerance() const { return tolerance_; }
  [[nodiscard]] double blend() const { return blend_; }
  /// The tolerance, and near a corner what a straight cut across it needs.
  [[nodiscard]] PoseError allowed(double place) const;

  /// For a straight move, the radians that it turns for each metre. The tool's orientation must then be that of the
  /// pose whose position is nearest. 0 for a path, and for a turn on the spot, where any one pose will do.
  [[nodiscard]] double turn_per_metre() const { return turn_per_metre_; }
  /// The metres along a straight move, or beyond its ends, at which a position is.
  [[nodiscard]] double along(const Eigen::Vector3d& position) const {
    return dot(to_vec3(position) - pieces_.front().start.p, pieces_.front().heading);
  }

  /// How many of a pose's six freedoms it binds.
  [[nodiscard]] int bound_freedoms() const { return any_orientation_ ? 3 : (free_axis_ ? 5 : 6); }
  /// The turn that would take one pose to another, less what is free.
  [[nodiscard]] Eigen::Vector3d turn_to(const Rigid& X_BT, const Rigid& wanted) const;
  /// Takes out of a spin of T what is free.
  [[nodiscard]] Eigen::Vector3d bound_part(const Eigen::Vector3d& spin, const Rigid& X_BT) const;

  /// What counts of a pose, as a point of a Euclidean space.
  struct Point {
    Eigen::Vector3d position;
    Eigen::Vector4d orientation;  ///< Twice a unit quaternion, or the direction of the free axis, or zero.
  };
  /// @param near  Of a quaternion's two signs, the one nearer this is taken.
  [[nodiscard]] Point point(const Rigid& X_BT, const Point& near) const;
  /// The angle between two orientations whose points are so far apart.
  [[nodiscard]] double angle_of(double chord) const;
  /// The tolerance, as distances between points.
  [[nodiscard]] PoseError point_tolerance() const;

  struct Vertex {
    double place;
    Point point;
    PoseError radius;  ///< Between points. It changes evenly from one vertex to the next.
  };
  /// Two or more vertices. Whatever is within the radius of the lines between them is within what the path allows,
  /// for which each radius gives up `share` of `point_tolerance()`.
  [[nodiscard]] std::vector<Vertex> polyline(double share) const;

 private:
  struct Piece {
    Rigid start;
    Eigen::Vector3d turn;
    Vec3 heading;  ///< At its start.
    Vec3 inwards;  ///< Towards the centre of an arc.
    double length;
    double sweep = 0;  ///< Radians. 0 for a line.
    double span = 0;   ///< In places.
    double place = 0;  ///< These two are at its start.
    double distance = 0;
  };
  struct Widening {
    double distance;
    PoseError amount;
  };

  void append(Piece piece);
  void widen_corners(double blend);
  [[nodiscard]] const Piece& piece_at(double place) const;
  [[nodiscard]] double chord_of(double angle) const;
  [[nodiscard]] std::vector<Vertex> vertices(const PoseError& sag) const;

  PoseError tolerance_;
  double blend_ = 0;
  double turn_per_metre_ = 0;
  std::optional<Vec3> free_axis_;  ///< In T.
  bool any_orientation_;
  std::vector<Piece> pieces_;
  std::vector<Widening> widenings_;  ///< It changes evenly from each to the next.
};
}  // namespace clearway::detail
