#pragma once
#include <array>
#include <limits>
#include <memory>
#include <optional>

#include "clearway/trajectory/internal/spline.hpp"
#include "planning/src/failure.hpp"
#include "planning/src/proof/goal.hpp"

namespace clearway::detail {
/// A stretch of time within one piece of a curve.
struct Interval {
  const Spline& curve;
  int piece;
  double from;
  double to;
  TrajectoryPoint& scratch;

  [[nodiscard]] double length() const { return to - from; }
  [[nodiscard]] double middle() const { return from + (to - from) / 2; }
  /// Valid until the next call.
  [[nodiscard]] const TrajectoryPoint& state_at(double time) const {
    curve.evaluate(time, scratch);
    return scratch;
  }
};

/// Something that must hold at every instant of a motion, besides the joint limits and the contact table. Immutable.
class Constraint {
 public:
  struct Value {
    double excess;                  ///< The constraint holds at 0 or less. More is worse.
    std::array<double, 3> terms{};  ///< Whatever its bound and its failure need.

    [[nodiscard]] bool holds() const { return excess <= 0; }
  };

  virtual ~Constraint() = default;

  [[nodiscard]] virtual Value value(const TrajectoryPoint& state) const = 0;
  /// True only if it holds throughout an interval, at whose ends it holds with these values.
  [[nodiscard]] virtual bool bound(const Value& first, const Value& last, const Interval& interval) const = 0;
  [[nodiscard]] virtual Failure failure(const Value& worst) const = 0;

  /// For searches. Returns whether `q` keeps it with room to spare. If not, moves `q` that way, within the limits.
  virtual bool project(Config& /*q*/, const Config& /*lower*/, const Config& /*upper*/) const { return true; }
  /// About the longest straight motion between two such configurations that keeps it.
  [[nodiscard]] virtual double max_step() const { return std::numeric_limits<double>::infinity(); }
};
using ConstraintPointer = std::shared_ptr<const Constraint>;

/// Proves a constraint between two times by bisection, and then returns nothing. Otherwise its failure, with the time
/// at which it is first broken and its worst value. @throws Interrupted
[[nodiscard]] std::optional<Failure> prove_constraint(const Constraint& constraint, const Spline& curve, double from,
                                                      double to, const Deadline& deadline);
/// For searches: the same proof on a whole curve, which gives up early.
[[nodiscard]] bool holds_along(const Constraint& constraint, const Spline& curve);
/// The same, with no allocation if the vectors of `scratch` have the right size.
[[nodiscard]] bool holds_along(const Constraint& constraint, const Spline& curve, TrajectoryPoint& scratch);

/// @throws InputError if the constraint is malformed.
[[nodiscard]] ConstraintPointer make_tilt(const JointGroup& group, const World& world, const TiltConstraint& tilt);
/// The tool's origin goes no faster, or no slower, than `speed` in its base.
[[nodiscard]] ConstraintPointer make_max_speed(const JointGroup& group, const ToolFrame& tool, double speed);
[[nodiscard]] ConstraintPointer make_min_speed(const JointGroup& group, const ToolFrame& tool, double speed);
}  // namespace clearway::detail
