// Caps the speed of a tool's origin.
#include "planning/src/constraints/constraint.hpp"

namespace clearway::detail {
namespace {
class ToolSpeed : public Constraint {
 public:
  ToolSpeed(const JointGroup& group, const ToolFrame& tool, double speed)
      : name_(tool.name), chain_(tool.chain(group)), speed_(speed) {}

  [[nodiscard]] Value value(const TrajectoryPoint& state) const override {
    Jacobian jacobian;
    chain_.pose(state.positions.data(), jacobian);
    const double speed = jacobian.topRows<3>().lazyProduct(state.velocities).norm();
    return {speed - speed_ * (1 + 1e-9), {speed}};
  }

  /// The velocity strays from the chord between its ends by no more than the jerk allows. See docs/proof.md.
  [[nodiscard]] bool bound(const Value& first, const Value& last, const Interval& interval) const override {
    const Spline& curve = interval.curve;
    const double h = interval.length();
    const Config jerks = Config::NullaryExpr(
        curve.joints(), [&](Eigen::Index j) { return curve.jerk(interval.piece, static_cast<int>(j)); });
    const double jerk = chain_.max_jerk(interval.state_at(interval.from).positions.data(), curve.speed(interval.piece),
                                        curve.acceleration(interval.piece), jerks.data(), h);
    return std::max(first.excess, last.excess) + jerk * h * h / 8 <= 0;
  }

  [[nodiscard]] Failure failure(const Value& worst) const override {
    return {FailureKind::kToolSpeed, {name_}, {{"value", worst.terms[0]}, {"limit", speed_}}};
  }

 private:
  std::string name_;
  ToolChain chain_;
  double speed_;
};
}  // namespace

ConstraintPointer make_tool_speed(const JointGroup& group, const ToolFrame& tool, double speed) {
  return std::make_shared<ToolSpeed>(group, tool, speed);
}
}  // namespace clearway::detail
