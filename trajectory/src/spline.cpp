#include "clearway/trajectory/internal/spline.hpp"

#include <algorithm>
#include <cmath>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "trajectory/src/quintic.hpp"

namespace clearway::detail {
void Spline::resize(int pieces, int joints, int terms) {
  joints_ = joints;
  terms_ = terms;
  const auto count = static_cast<std::size_t>(pieces);
  times_.resize(count + 1);
  coefficients_.resize(count * joints * terms + 1);
  rates_.resize(count * joints * 2 + 1);
}

void Spline::set_rates(int piece, int joint, double speed, double acceleration) {
  const std::size_t first = std::size_t{2} * piece * joints_ + joint;
  rates_[first] = speed;
  rates_[first + joints_] = acceleration;
}

void Spline::set_line(const double* from, const double* to, int joints, double begin, double end) {
  resize(1, joints, 2);
  times_ = {begin, end};
  for (int j = 0; j < joints; ++j) {
    coefficient(0, j, 0) = from[j];
    coefficient(0, j, 1) = to[j] - from[j];
    set_rates(0, j, std::abs(to[j] - from[j]) / (end - begin), 0);
  }
}

void Spline::set_trajectory(const Trajectory& trajectory) {
  const std::vector<TrajectoryPoint>& points = trajectory.points();
  if (trajectory.duration() > 1e8) {
    throw InputError("the trajectory ends at " + number(trajectory.duration()) +
                     " s, which is too late to be checked; times are in seconds from its start");
  }
  if (points.size() == 1) {
    set_line(points[0].positions.data(), points[0].positions.data(), static_cast<int>(points[0].positions.size()));
    times_.assign(2, points[0].time);
    return;
  }
  if (const auto wild = set_points(points)) {
    throw InputError("after " + number(times_[wild->first]) + " s, joint " +
                     quote(trajectory.joint_names()[wild->second]) +
                     " goes too far or too fast to be checked; look at its values, times and units");
  }
}

std::optional<std::pair<int, int>> Spline::set_points(std::span<const TrajectoryPoint> points) {
  resize(static_cast<int>(points.size()) - 1, static_cast<int>(points[0].positions.size()), 6);
  std::ranges::transform(points, times_.begin(), &TrajectoryPoint::time);
  for (int piece = 0; piece < pieces(); ++piece) {
    const double rate = 1 / (times_[piece + 1] - times_[piece]);
    for (int j = 0; j < joints_; ++j) {
      // Repeated differences of the control points give the derivatives' control points, and the coefficients.
      std::array<double, 6> c = control_points(points[piece], points[piece + 1], j);
      const double start = points[piece].positions[j];
      bool in_range = std::ranges::all_of(c, [start](double offset) { return std::abs(start + offset) <= kFarthest; });
      constexpr std::array<double, 6> kBinomial{1, 5, 10, 10, 5, 1};
      std::array<double, 6> largest{};
      coefficient(piece, j, 0) = start;
#pragma GCC unroll 5
      for (int order = 1; order < 6; ++order) {
#pragma GCC unroll 5
        for (int k = 0; k + order < 6; ++k) {
          c[k] = c[k + 1] - c[k];
          largest[order] = std::max(largest[order], std::abs(c[k]));
        }
        coefficient(piece, j, order) = kBinomial[order] * c[0];
      }
      const double acceleration = 20 * largest[2] * rate * rate;
      in_range = in_range && std::isfinite(acceleration);
      if (!in_range) return std::pair(piece, j);
      set_rates(piece, j, 5 * largest[1] * rate, acceleration);
    }
  }
  return std::nullopt;
}

void Spline::set_b_spline(const double* controls, int count, int joints, double step) {
  resize(count - 3, joints, 4);
  for (int knot = 0; knot <= pieces(); ++knot) times_[knot] = knot * step;
  const double rate = 1 / step;
  double* c = coefficients_.data();
  double* rates = rates_.data();
  for (int piece = 0; piece < count - 3; ++piece, rates += joints) {
    for (int j = 0; j < joints; ++j, ++controls, ++rates, c += 4) {
      const auto control = [&](std::ptrdiff_t k) { return controls[k * joints]; };
      const double here = control(1);
      const double before = here - control(0);
      const double during = control(2) - here;
      const double after = (control(3) - control(2));
      c[0] = here + (during - before) * (1.0 / 6);
      c[1] = (before + during) / 2;
      c[2] = (during - before) / 2;
      c[3] = ((after - during) - (during - before)) * (1.0 / 6);
      rates[0] = std::max(std::max(std::abs(before + during), std::abs(during + after)) / 2, std::abs(during)) * rate;
      rates[joints] = std::max(std::abs(during - before), std::abs(after - during)) * (rate * rate);
    }
  }
}

int Spline::piece_at(double time) const {
  return static_cast<int>(std::upper_bound(times_.begin() + 1, times_.end() - 1, time) - times_.begin()) - 1;
}

void Spline::evaluate(double time, double* q) const {
  const int piece = piece_at(time);
  const double u = time > times_[piece] ? (time - times_[piece]) / (times_[piece + 1] - times_[piece]) : 0;
  const double* c = &coefficients_[static_cast<std::size_t>(piece) * joints_ * terms_];
  for (int j = 0; j < joints_; ++j, c += terms_) {
    double value = c[terms_ - 1];
    for (int power = terms_ - 2; power >= 0; --power) value = value * u + c[power];
    q[j] = value;
  }
}

void Spline::evaluate(double time, TrajectoryPoint& state) const {
  const int piece = piece_at(time);
  const double rate = times_[piece + 1] > times_[piece] ? 1 / (times_[piece + 1] - times_[piece]) : 0;
  const double u = (time - times_[piece]) * rate;
  const double* c = &coefficients_[static_cast<std::size_t>(piece) * joints_ * terms_];
  state.time = time;
  for (Config* values : {&state.positions, &state.velocities, &state.accelerations}) values->resize(joints_);
  for (int j = 0; j < joints_; ++j, c += terms_) {
    double value = c[terms_ - 1];
    double slope = 0;
    double half_bend = 0;
    for (int power = terms_ - 2; power >= 0; --power) {
      half_bend = half_bend * u + slope;
      slope = slope * u + value;
      value = value * u + c[power];
    }
    state.positions[j] = value;
    state.velocities[j] = slope * rate;
    state.accelerations[j] = 2 * half_bend * rate * rate;
  }
}

double Spline::jerk(int piece, int joint) const {
  if (terms_ < 4) return 0;
  // The control points of a parabola, or of a constant.
  const double* c = &coefficients_[(static_cast<std::size_t>(piece) * joints_ + joint) * terms_];
  const double first = 6 * c[3];
  const double middle = terms_ > 4 ? first + 12 * c[4] : first;
  const double last = terms_ > 4 ? first + 24 * c[4] + 60 * c[5] : first;
  const double h = times_[piece + 1] - times_[piece];
  return std::max({std::abs(first), std::abs(middle), std::abs(last)}) / (h * h * h);
}
}  // namespace clearway::detail
