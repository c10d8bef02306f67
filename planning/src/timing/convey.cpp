#include "planning/src/timing/convey.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <array>

#include "clearway/kinematics/internal/turns.hpp"
#include "clearway/trajectory/internal/splice.hpp"

namespace clearway::detail {
namespace {
constexpr double kLongestPiece = 0.025;  // Seconds.
/// Metres by which one step of Newton's method shifts the tool at most, and the further steps that settle it.
constexpr double kStride = 0.04;
constexpr int kMostStrides = 200;
constexpr int kSettlingSteps = 4;
/// Seconds, for differences that give the rates.
constexpr double kNudge = 1e-4;

/// Shifts a configuration's tool by the same steps whatever the shift, so that the answer is smooth in both.
class Shifter {
 public:
  Shifter(const ToolChain& tool, double longest, const std::optional<Eigen::Vector3d>& axis)
      : tool_(tool),
        axis_(tool.joints().size() < 6 ? axis : std::nullopt),
        strides_(1 + static_cast<int>(std::min<double>(longest / kStride, kMostStrides))) {}

  Config shifted(Config q, const Vec3& shift) {
    const Rigid first = tool_.pose(q.data());
    for (int step = 1; step <= strides_ + kSettlingSteps; ++step) {
      const Rigid now = tool_.pose(q.data(), jacobian_);
      Eigen::Matrix<double, 6, 1> error;
      error << to_eigen(first.p + std::min(1.0 * step / strides_, 1.0) * shift - now.p), turn_between(now, first);
      if (axis_) {
        const Eigen::Vector3d open = to_eigen(now.rotate(to_vec3(*axis_)));
        jacobian_.bottomRows<3>() -= open * (open.transpose() * jacobian_.bottomRows<3>());
        error.tail<3>() = turn_between(now.rotate(to_vec3(*axis_)), first.rotate(to_vec3(*axis_)));
      }
      Eigen::Matrix<double, 6, 6> gram = jacobian_.lazyProduct(jacobian_.transpose());
      gram.diagonal().array() += 1e-9;
      q += jacobian_.transpose().lazyProduct(gram.llt().solve(error).eval());
    }
    return q;
  }

 private:
  const ToolChain& tool_;
  std::optional<Eigen::Vector3d> axis_;
  int strides_;
  Jacobian jacobian_;
};

/// The way that a tool has gone with the belt, in seconds at its speed, with the first two derivatives.
std::array<double, 3> belt_way(double time, double duration, double ramp) {
  const auto rising = [ramp](double since) -> std::array<double, 3> {
    const double u = std::clamp(since / ramp, 0.0, 1.0);
    return {ramp * u * u * u * (1 - u / 2) + std::max(since - ramp, 0.0), u * u * (3 - 2 * u), 6 * u * (1 - u) / ramp};
  };
  const std::array<double, 3> in = rising(time);
  const std::array<double, 3> out = rising(time - (duration - ramp));
  return {in[0] - out[0], in[1] - out[1], in[2] - out[2]};
}
}  // namespace

Trajectory conveyed(const Trajectory& still, const ToolChain& tool, const Vec3& velocity, double ramp,
                    const std::optional<Eigen::Vector3d>& axis, const Deadline& deadline) {
  Shifter shifter(tool, norm(velocity) * still.duration(), axis);
  const auto convey = [&](const TrajectoryPoint& state) -> TrajectoryPoint {
    deadline.check();
    const std::array<double, 3> way = belt_way(state.time, still.duration(), ramp);
    const auto after = [&](double h) {
      return shifter.shifted(state.positions + h * state.velocities + h * h / 2 * state.accelerations,
                             (way[0] + h * way[1] + h * h / 2 * way[2]) * velocity);
    };
    const Config q = after(0);
    const Config ahead = after(kNudge) - q;
    const Config behind = after(-kNudge) - q;
    return {state.time, q, (ahead - behind) / (2 * kNudge), (ahead + behind) / (kNudge * kNudge)};
  };
  std::vector<TrajectoryPoint> points{still.points().front()};
  for (auto next = still.points().begin() + 1; next != still.points().end(); ++next) {
    const double from = points.back().time;
    const int pieces = static_cast<int>(std::ceil((next->time - from) / kLongestPiece));
    for (int i = 1; i < pieces; ++i)
      points.push_back(convey(still.sample(whole_nanoseconds(std::lerp(from, next->time, 1.0 * i / pieces)))));
    points.push_back(convey(*next));
  }
  points.back() = at_rest(points.back().positions, points.back().time);
  return {still.joint_names(), std::move(points)};
}
}  // namespace clearway::detail
