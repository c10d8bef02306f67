// Keeps an axis of a link within a cone.
#include <numbers>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/core/internal/validate.hpp"
#include "clearway/kinematics/internal/turns.hpp"
#include "planning/src/constraints/constraint.hpp"

namespace clearway::detail {
namespace {
constexpr double kRounding = 1e-9;

class Tilt : public Constraint {
 public:
  Tilt(const JointGroup& group, const World& world, const TiltConstraint& tilt)
      : name_(tilt.link),
        chain_(ToolFrame(group, world, tilt.link).chain(group)),
        axis_(to_vec3(unit_direction(tilt.axis, "'axis' of the constraint on " + quote(name_)))),
        along_(to_vec3(unit_direction(tilt.along, "'along' of the constraint on " + quote(name_)))),
        most_(tilt.max_angle) {
    if (!(most_ > 0 && most_ <= std::numbers::pi + 1e-3)) {
      throw InputError("the constraint on " + quote(name_) + " has a greatest angle of " + number(most_) +
                       ", but that must be above 0 and at most pi; angles are in radians");
    }
  }

  [[nodiscard]] Value value(const TrajectoryPoint& state) const override {
    const double angle = angle_between(chain_.pose(state.positions.data()).rotate(axis_), along_);
    return {angle - (most_ + kRounding), {angle}};
  }

  /// The axis strays from the chord between its ends by no more than a sag. See docs/proof.md.
  [[nodiscard]] bool bound(const Value& first, const Value& last, const Interval& interval) const override {
    const double h = interval.length();
    const Spline& curve = interval.curve;
    // Any positions will do: how far a slide is out has no bearing on an axis.
    const double sag = chain_
                           .max_acceleration(interval.scratch.positions.data(), curve.speed(interval.piece),
                                             curve.acceleration(interval.piece), h)
                           .axis *
                       h * h / 8;
    const double most = most_ + kRounding;
    const double angle = std::max(first.terms[0], last.terms[0]);
    if (most >= std::numbers::pi) return true;
    return most > std::numbers::pi / 2 ? std::cos(angle) - sag >= std::cos(most) : std::sin(most - angle) >= sag;
  }

  [[nodiscard]] Failure failure(const Value& worst) const override {
    return {FailureKind::kTilt, {name_}, {{"value", worst.terms[0]}, {"limit", most_}}};
  }

  /// One step of Newton's method.
  bool project(Config& q, const Config& lower, const Config& upper) const override {
    Jacobian jacobian;
    const Vec3 axis = chain_.pose(q.data(), jacobian).rotate(axis_);
    const Eigen::Vector3d turn = turn_between(axis, along_);
    if (turn.norm() <= most_ - room()) return true;
    const Eigen::Vector3d wanted = std::min(turn.norm() - (most_ - 1.4 * room()), 0.7) * turn.normalized();
    Eigen::Matrix3d normal = 1e-3 * Eigen::Matrix3d::Identity();
    for (Eigen::Index j = 0; j < q.size(); ++j) {
      auto spin = jacobian.col(j).tail<3>();
      spin -= spin.dot(to_eigen(axis)) * to_eigen(axis);
      if (spin.dot(wanted) > 0 ? q[j] >= upper[j] : q[j] <= lower[j]) spin.setZero();
      normal += spin * spin.transpose();
    }
    const Eigen::Vector3d pull = normal.inverse() * wanted;
    for (Eigen::Index j = 0; j < q.size(); ++j)
      q[j] = std::clamp(q[j] + jacobian.col(j).tail<3>().dot(pull), lower[j], upper[j]);
    return false;
  }

  [[nodiscard]] double max_step() const override { return 2.5 * std::sqrt(room()); }

 private:
  /// Radians that a projected configuration has to spare. More allows longer steps, in a narrower cone.
  [[nodiscard]] double room() const { return std::min(0.6 * most_, 0.15); }

  std::string name_;
  ToolChain chain_;
  Vec3 axis_;
  Vec3 along_;
  double most_;
};
}  // namespace

ConstraintPointer make_tilt(const JointGroup& group, const World& world, const TiltConstraint& tilt) {
  return std::make_shared<Tilt>(group, world, tilt);
}
}  // namespace clearway::detail
