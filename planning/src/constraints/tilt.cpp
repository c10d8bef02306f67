#include "planning/src/constraints/tilt.hpp"

#include <numbers>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/core/internal/validate.hpp"
#include "clearway/kinematics/internal/turns.hpp"

namespace clearway::detail {
namespace {
constexpr double kRounding = 1e-9;
}  // namespace

/// The axis strays from the chord between its ends by no more than a sag. See docs/proof.md.
class Tilt::Bound {
 public:
  struct Sample {
    bool holds;
    double angle;
  };

  Bound(const Tilt& tilt, const Spline& curve) : tilt_(tilt), curve_(curve), q_(curve.joints()) {}

  Sample at(double time) {
    curve_.evaluate(time, q_.data());
    const double angle = tilt_.angle(q_.data());
    return {angle <= tilt_.most_ + kRounding, angle};
  }

  [[nodiscard]] bool passes(const Sample& first, const Sample& last, const Interval& interval) const {
    const double h = interval.length();
    // How far a slide is out, which `q_` would tell, has no bearing on an axis.
    const double sag =
        tilt_.chain_.max_acceleration(q_.data(), curve_.speed(interval.piece), curve_.acceleration(interval.piece), h)
            .axis *
        h * h / 8;
    const double most = tilt_.most_ + kRounding;
    if (most >= std::numbers::pi) return true;
    if (most > std::numbers::pi / 2) return std::cos(std::max(first.angle, last.angle)) - sag >= std::cos(most);
    return std::sin(most - std::max(first.angle, last.angle)) >= sag;
  }

 private:
  const Tilt& tilt_;
  const Spline& curve_;
  Config q_;
};

Tilt::Tilt(const JointGroup& group, const World& world, const TiltConstraint& constraint)
    : tool_(group, world, constraint.link),
      chain_(group, tool_.link, tool_.X_LT),
      axis_(to_vec3(unit_direction(constraint.axis, "'axis' of the constraint on " + tool_.title))),
      along_(to_vec3(unit_direction(constraint.along, "'along' of the constraint on " + tool_.title))),
      most_(constraint.max_angle) {
  if (!(most_ > 0 && most_ <= std::numbers::pi + 1e-3)) {
    throw InputError("the constraint on " + tool_.title + " has a greatest angle of " + number(most_) +
                     ", but that must be above 0 and at most pi; angles are in radians");
  }
}

double Tilt::angle(const double* q) const { return angle_between(chain_.pose(q).rotate(axis_), along_); }

bool Tilt::holds(const double* q) const { return angle(q) <= most_ + kRounding; }

std::optional<double> Tilt::first_doubt(const Spline& curve, Rigour rigour) const {
  Bound bound(*this, curve);
  return Halving(bound, rigour).first_doubt(curve);
}

std::string Tilt::describe(const double* q) const {
  return "tilts " + tool_.title + " by " + number(angle(q), 4) + " rad, where " + number(most_) + " is allowed";
}

double Tilt::room() const { return std::min(0.6 * most_, 0.15); }

bool Tilt::level(Config& q, const Config& lower, const Config& upper) const {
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
}  // namespace clearway::detail
