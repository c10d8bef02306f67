// Bounds the speed of a tool's origin, from above or from below.
#include <algorithm>

#include "clearway/core/internal/small_buffer.hpp"
#include "planning/src/constraints/constraint.hpp"

namespace clearway::detail {
namespace {
constexpr double kRounding = 1e-9;

class ToolSpeed : public Constraint {
 public:
  ToolSpeed(const JointGroup& group, const ToolFrame& tool, double speed, bool is_floor)
      : name_(tool.name), chain_(tool.chain(group)), drift_(tool.drift), speed_(speed), is_floor_(is_floor) {}

  [[nodiscard]] Value value(const TrajectoryPoint& state) const override {
    const Vec3 velocity = chain_.velocity(state.positions.data(), state.velocities.data()) - drift_;
    return {excess_of(norm(velocity)), {velocity.x, velocity.y, velocity.z}};
  }

  /// The velocity strays from the chord between its ends by no more than the jerk allows. See docs/proof.md.
  [[nodiscard]] bool bound(const Value& first, const Value& last, const Interval& interval) const override {
    const Spline& curve = interval.curve;
    const double h = interval.length();
    SmallBuffer<double> jerks(curve.joints());
    for (int j = 0; j < curve.joints(); ++j) jerks[j] = curve.jerk(interval.piece, j);
    const double jerk = chain_.max_jerk(interval.state_at(interval.from).positions.data(), curve.speed(interval.piece),
                                        curve.acceleration(interval.piece), jerks.data(), h);
    const Vec3 change = velocity_of(last) - velocity_of(first);
    const double slowest =
        std::clamp(-dot(velocity_of(first), change) / std::max(dot(change, change), 1e-100), 0.0, 1.0);
    const double on_chord =
        is_floor_ ? excess_of(norm(velocity_of(first) + slowest * change)) : std::max(first.excess, last.excess);
    return on_chord + jerk * h * h / 8 <= 0;
  }

  [[nodiscard]] Failure failure(const Value& worst) const override {
    return {is_floor_ ? FailureKind::kTooSlow : FailureKind::kToolSpeed,
            {name_},
            {{"value", norm(velocity_of(worst))}, {"limit", speed_}}};
  }

 private:
  static Vec3 velocity_of(const Value& value) { return {value.terms[0], value.terms[1], value.terms[2]}; }
  [[nodiscard]] double excess_of(double speed) const {
    return (is_floor_ ? speed_ - speed : speed - speed_) - kRounding * speed_;
  }

  std::string name_;
  ToolChain chain_;
  Vec3 drift_;
  double speed_;
  bool is_floor_;
};
}  // namespace

ConstraintPointer make_max_speed(const JointGroup& group, const ToolFrame& tool, double speed) {
  return std::make_shared<ToolSpeed>(group, tool, speed, false);
}

ConstraintPointer make_min_speed(const JointGroup& group, const ToolFrame& tool, double speed) {
  return std::make_shared<ToolSpeed>(group, tool, speed, true);
}
}  // namespace clearway::detail
