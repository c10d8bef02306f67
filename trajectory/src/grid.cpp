#include "clearway/trajectory/internal/grid.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"

namespace clearway::detail {
namespace {
/// The share of each limit that is left unused, to absorb rounding.
constexpr double kReserve = 1e-5;
constexpr double kSteps = 100;  // About how many a motion gets.
constexpr double kShortestStep = 2e-3;
constexpr double kEpsilon = std::numeric_limits<double>::epsilon();

/// The time from rest to rest for the slowest joint, with the acceleration that a window of this length allows.
double time_with_window(const Config& distance, const JointLimits& limits, double window) {
  double longest = 0;
  for (Eigen::Index j = 0; j < distance.size(); ++j) {
    const double v = limits.velocity[j];
    const double a = std::min(limits.acceleration[j], limits.jerk[j] * window / 2);
    longest = std::max(longest, distance[j] * a > v * v ? distance[j] / v + v / a : 2 * std::sqrt(distance[j] / a));
  }
  return longest + window;
}
}  // namespace

void require_bearable(double seconds) {
  if (!(seconds < 1e6))
    throw InputError("the motion would take " + number(seconds, 3) + " s; its limits are far too low");
}

Grid::Grid(const std::vector<Config>& corners, const JointLimits& limits, const Config& acceleration) {
  Config distance = Config::Zero(corners.front().size());
  double farthest = 1;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    if (i > 0) distance += (corners[i] - corners[i - 1]).cwiseAbs();
    farthest = std::max(farthest, corners[i].cwiseAbs().maxCoeff());
  }
  // A long window allows full acceleration, but adds its length to the motion.
  const double least = acceleration.size() == 0 ? 0 : 2 * acceleration.cwiseQuotient(limits.jerk).maxCoeff();
  double span = 2 * limits.acceleration.cwiseQuotient(limits.jerk).maxCoeff();
  double time = time_with_window(distance, limits, span);
  while (span > kShortestStep && 0.8 * span >= least) {
    const double shorter = time_with_window(distance, limits, 0.8 * span);
    if (shorter >= time) break;
    time = shorter;
    span *= 0.8;
  }
  require_bearable(time);
  // An error e in a position shows as a jerk of 60 e / h^3, or an acceleration of 6 e / h^2.
  const double error = 16 * kEpsilon * farthest / kReserve;
  const double shortest = std::max({kShortestStep, std::cbrt(60 * error / limits.jerk.minCoeff()),
                                    std::sqrt(6 * error / limits.acceleration.minCoeff())});
  const double wanted = std::max(time / kSteps, shortest);
  window = std::max(1, static_cast<int>(std::lround(span / wanted)));
  step = std::ceil(std::max({span / window, wanted / 1.5, shortest}) * 1e6 - 1e-6) / 1e6;
  stride = (1 - kReserve) * step * limits.velocity;
  change = (1 - kReserve) * step * step * limits.acceleration.cwiseMin(limits.jerk * (window * step / 2));
}

EntryRamp::EntryRamp(const Grid& grid, TrajectoryPoint from, bool together, const Config& push, int push_steps)
    : state(std::move(from)) {
  // The curve lags the samples by half a window, and the weights raise a parabola by half their variance.
  for (int place = -grid.padding(); place <= 0; ++place) {
    const double t = (place + (grid.window + 1) / 2.0) * grid.step;
    samples.emplace_back(state.positions + t * state.velocities + (t * t - grid.variance()) / 2 * state.accelerations);
  }
  Config move = samples.back() - samples[samples.size() - 2];
  for (int place = 0; place < push_steps || !move.isZero(0); ++place) {
    if (move.cwiseAbs().cwiseQuotient(grid.stride).maxCoeff() > 1 + kReserve) fixed = place + 1;
    Config wanted = Config::Zero(move.size());
    if (place < push_steps) {
      wanted = (move + push.cwiseProduct(grid.change)).cwiseMax(-grid.stride).cwiseMin(grid.stride);
    } else if (together) {
      wanted = std::max(0.0, 1 - 1 / move.cwiseAbs().cwiseQuotient(grid.change).maxCoeff()) * move;
    }
    move += (wanted - move).cwiseMax(-grid.change).cwiseMin(grid.change);
    samples.emplace_back(samples.back() + move);
  }
}
}  // namespace clearway::detail
