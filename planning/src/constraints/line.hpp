#pragma once
#include <optional>
#include <string>

#include "planning/src/constraints/constraint.hpp"

namespace clearway::detail {
/// A straight move of a tool (T): its origin goes along a segment while it turns evenly about one axis.
class Line : public Constraint {
 public:
  /// What a straight move promises, in metres and radians.
  static constexpr double kMaxOffset = 5e-4;
  static constexpr double kMaxTurn = 5e-3;

  /// @param goal  Says what may turn freely. Its pose is not read.
  Line(const ResolvedPose& goal, ToolChain chain, const Rigid& from, const Rigid& to);

  [[nodiscard]] const ToolChain& chain() const { return chain_; }
  [[nodiscard]] double length() const { return norm(travel_); }
  [[nodiscard]] double angle() const { return turn_.norm(); }
  /// X_WT, at a share from 0 to 1.
  [[nodiscard]] Rigid pose(double share) const;
  /// The turn that would take a pose to the one at a share, less what is free.
  [[nodiscard]] Eigen::Vector3d turn_to(double share, const Rigid& X_WT) const;
  /// Takes out of a spin of T what is free.
  [[nodiscard]] Eigen::Vector3d bound_part(const Eigen::Vector3d& spin, const Rigid& X_WT) const;

  [[nodiscard]] Value value(const TrajectoryPoint& state) const override;
  [[nodiscard]] bool bound(const Value& first, const Value& last, const Interval& interval) const override;
  [[nodiscard]] Failure failure(const Value& worst) const override;

 private:
  [[nodiscard]] double nearest_share(const Rigid& X_WT) const;

  std::string name_;
  ToolChain chain_;
  std::optional<Vec3> free_axis_;  ///< In T.
  bool any_orientation_;
  Rigid from_;
  Vec3 travel_;
  Eigen::Vector3d turn_ = Eigen::Vector3d::Zero();
};
}  // namespace clearway::detail
