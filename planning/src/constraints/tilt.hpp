#pragma once
#include <optional>
#include <string>

#include "clearway/kinematics/internal/tool_chain.hpp"
#include "planning/src/constraints/constraint.hpp"
#include "planning/src/proof/goal.hpp"

namespace clearway::detail {

/// A constraint on tilt, whose names have been looked up.
class Tilt {
 public:
  /// @throws InputError if the constraint is malformed.
  Tilt(const JointGroup& group, const World& world, const TiltConstraint& constraint);

  [[nodiscard]] bool holds(const double* q) const;
  /// Proves that it holds at every instant of a curve, and then returns nothing. Otherwise, about when it stops
  /// holding.
  [[nodiscard]] std::optional<double> first_doubt(const Spline& curve, Rigour rigour) const;
  /// "tilts link 'a' by 0.2 rad, where 0.1 is allowed"
  [[nodiscard]] std::string describe(const double* q) const;
  [[nodiscard]] double angle(const double* q) const;

  /// How much room is left at a configuration that `level` accepts, in radians.
  [[nodiscard]] double room() const;
  /// Returns whether `q` has that room. If not, it takes one step of Newton's method that way, within the limits.
  bool level(Config& q, const Config& lower, const Config& upper) const;

 private:
  class Bound;
  ToolFrame tool_;
  ToolChain chain_;
  Vec3 axis_;
  Vec3 along_;
  double most_;
};
}  // namespace clearway::detail
