#include "clearway/trajectory/internal/grid_motion.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "clearway/trajectory/internal/splice.hpp"

namespace clearway::detail {
namespace {
constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
}  // namespace

double GridMotion::Span::fastest(int step, int count) const {
  return std::min(std::min(before + (step + 1) * change, stride), after + (count - step) * change);
}

GridMotion::Span::Profile GridMotion::Span::profile(int count) const {
  const double n = count;
  const double per_change = 1 / change;
  const double crossing = ((after - before) * per_change + n + 1) / 2;
  const auto whole = [](double steps, double most) { return static_cast<int>(std::max(std::min(steps, most), 0.0)); };
  const int rise = whole(std::min(crossing, (stride - before) * per_change), n);
  return {rise, whole((stride - after) * per_change, n - rise)};
}

double GridMotion::Span::most(int count, int steps, Profile shape) const {
  const double rise = std::min(shape.rise, steps);
  const double fall = std::max(shape.fall - (count - steps), 0);
  return rise * (before + change * (rise + 1) / 2) + fall * (after + change * (count - steps + (fall + 1) / 2)) +
         (steps - rise - fall) * stride;
}

bool GridMotion::Span::feasible(int count) const {
  return std::abs(after - before) <= (count + 1) * change && distance <= most(count) &&
         -distance <= mirrored().most(count);
}

double GridMotion::Span::share(int count) const {
  const double least = -mirrored().most(count);
  const double range = most(count) - least;
  return range > 0 ? (distance - least) / range : 0;
}

GridMotion::GridMotion(Grid grid, const JointLimits& limits)
    : grid_(std::move(grid)),
      joints_(static_cast<int>(limits.lower.size())),
      lower_(limits.lower),
      upper_(limits.upper) {}

GridMotion::GridMotion(Grid grid, const JointLimits& limits, const std::vector<Config>& corners, const EntryRamp* in,
                       const EntryRamp* out)
    : GridMotion(std::move(grid), limits) {
  if (in != nullptr) {
    for (const Config& q : in->samples) append(q);
    first_ = in->state;
    fixed_at_start_ = in->fixed;
  } else {
    append(corners.front(), padding() + 1);
  }
  corner_places_.push_back(fixed_at_start_);
  const auto pause = [&](std::size_t corner) {
    if (corner == 0 && in == nullptr) return;
    // Waiting for a whole window keeps the mean from rounding the corner.
    append(corners[corner], grid_.window + 1);
    corner_places_.push_back(static_cast<int>(samples_.size()) / joints_ - padding() - 1);
  };
  for (std::size_t i = 1; i < corners.size(); ++i) {
    pause(i - 1);
    append_line(corners[i - 1], corners[i]);
  }
  if (out != nullptr) {
    pause(corners.size() - 1);
    for (auto q = std::next(out->samples.rbegin()); q != out->samples.rend(); ++q) append(*q);
    last_ = out->state;
    last_->velocities = -last_->velocities;
    fixed_at_end_ = out->fixed;
  } else {
    append(corners.back(), padding());
  }
  corner_places_.push_back(steps() - fixed_at_end_);
}

GridMotion GridMotion::of_samples(Grid grid, const JointLimits& limits, const std::vector<Config>& samples) {
  GridMotion motion(std::move(grid), limits);
  motion.append(samples.front(), motion.padding());
  for (const Config& q : samples) motion.append(q);
  motion.append(samples.back(), motion.padding());
  motion.corner_places_ = {0, motion.steps()};
  return motion;
}

void GridMotion::append(const Config& q, int count) {
  for (int i = 0; i < count; ++i) samples_.insert(samples_.end(), q.data(), q.data() + joints_);
}

void GridMotion::append_line(const Config& from, const Config& to) {
  // The share of the line that has been covered is timed as if it were one joint.
  const Config distance = (to - from).cwiseAbs().cwiseMax(1e-100);
  const Span share{0, 0, 1, std::min(grid_.stride.cwiseQuotient(distance).minCoeff(), 2.0),
                   std::min(grid_.change.cwiseQuotient(distance).minCoeff(), 2.0)};
  int count = 1;
  while (share.most(count) < 1) ++count;
  const double scale = 1 / share.most(count);
  double covered = 0;
  for (int k = 0; k + 1 < count; ++k) {
    covered += scale * share.fastest(k, count);
    for (int j = 0; j < joints_; ++j) samples_.push_back(from[j] + covered * (to[j] - from[j]));
  }
  append(to);
}

GridMotion::Span GridMotion::span(int from, int to, int joint) const {
  const double start = position(from)[joint];
  const double end = position(to)[joint];
  return {start - position(from - 1)[joint], position(to + 1)[joint] - end, end - start, grid_.stride[joint],
          grid_.change[joint]};
}

bool GridMotion::feasible(int from, int to, int count) const {
  if (from < fixed_at_start_ || to > steps() - fixed_at_end_) return false;
  for (int j = 0; j < joints_; ++j) {
    if (!span(from, to, j).feasible(count)) return false;
  }
  return true;
}

int GridMotion::fewest_steps(int from, int to) const {
  // Between two moving states, a few steps may do where more would not, since those would have to turn back.
  for (int count = 1; (first_ || last_) && count < to - from; ++count) {
    if (feasible(from, to, count)) return count;
  }
  const int most = to - from - 1;
  if (most < 1 || from < fixed_at_start_ || to > steps() - fixed_at_end_) return to - from;
  int count = 1;
  for (int j = 0; j < joints_; ++j)
    count = std::max(count, static_cast<int>(std::abs(position(to)[j] - position(from)[j]) / grid_.stride[j]));
  for (int j = 0; j < joints_; ++j) {
    const Span one = span(from, to, j);
    if (count <= most && one.feasible(count)) continue;
    if (count >= most || !one.feasible(most)) return to - from;
    int too_few = std::exchange(count, most);
    while (count - too_few > 1) {
      const int middle = (too_few + count) / 2;
      (one.feasible(middle) ? count : too_few) = middle;
    }
  }
  return count;
}

bool GridMotion::preview(int from, int to, int count, int places, std::vector<double>& positions) const {
  if (!feasible(from, to, count)) return false;
  positions.resize(static_cast<std::size_t>(places) * joints_);
  for (int j = 0; j < joints_; ++j) {
    const Span forth = span(from, to, j);
    const Span back = forth.mirrored();
    const Span::Profile forth_shape = forth.profile(count);
    const Span::Profile back_shape = back.profile(count);
    const double share = forth.share(count);
    for (int i = 0; i < places; ++i) {
      const int gone = (2 * i + 1) * count / (2 * places);
      positions[static_cast<std::size_t>(i) * joints_ + j] = position(from)[j] +
                                                             share * forth.most(count, gone, forth_shape) -
                                                             (1 - share) * back.most(count, gone, back_shape);
    }
  }
  return true;
}

/// Copies what the changed part of the curve depends on, leaving room for the new positions.
void GridMotion::begin_edit(int from, int to, int count) {
  const int reach = grid_.window + 1;
  edit_.resize(static_cast<std::size_t>(count + 1 + 2 * reach) * joints_);
  std::copy(position(from - reach), position(from) + joints_, edit_.begin());
  std::copy_backward(position(to), position(to + reach) + joints_, edit_.end());
  moves_.resize(count);
}

/// Mixes the fastest way forwards with the fastest way backwards. Both keep the limits, so their mixture does.
void GridMotion::smoothest_moves(Span span, int count) {
  const Span back = span.mirrored();
  const bool still = span.before == 0 && span.after == 0 && span.distance == 0;
  const double share = span.share(count);
  for (int k = 0; k < count; ++k)
    moves_[k] = still ? 0 : share * span.fastest(k, count) - (1 - share) * back.fastest(k, count);
}

bool GridMotion::write_moves(int joint, int count) {
  double* out = &edit_[static_cast<std::size_t>(grid_.window + 1) * joints_ + joint];
  double value = *out;
  double low = value;
  double high = value;
  for (int k = 0; k + 1 < count; ++k) {
    value += moves_[k];
    out += joints_;
    *out = value;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  return low >= lower_[joint] - 1e-12 && high <= upper_[joint] + 1e-12;
}

bool GridMotion::finish_edit(int from, int to, const Accept& accept) {
  running_mean(edit_, mean_);
  spline_.set_b_spline(mean_.data(), static_cast<int>(mean_.size()) / joints_, joints_, grid_.step);
  if (!accept(spline_)) return false;
  const auto at = [this](int place) {
    return samples_.begin() + static_cast<std::ptrdiff_t>(place + padding()) * joints_;
  };
  const std::ptrdiff_t kept = static_cast<std::ptrdiff_t>(grid_.window + 1) * joints_;
  samples_.insert(samples_.erase(at(from), at(to + 1)), edit_.begin() + kept, edit_.end() - kept);
  return true;
}

bool GridMotion::shortcut(int from, int to, int count, const Accept& accept) {
  if (!feasible(from, to, count)) return false;
  begin_edit(from, to, count);
  for (int j = 0; j < joints_; ++j) {
    smoothest_moves(span(from, to, j), count);
    if (!write_moves(j, count)) return false;
  }
  return finish_edit(from, to, accept);
}

void GridMotion::running_mean(const std::vector<double>& samples, std::vector<double>& mean) const {
  const std::size_t width = joints_;
  const std::size_t lag = width * grid_.window;
  const double share = 1.0 / grid_.window;
  mean.resize(samples.size() - lag + width);
  for (std::size_t j = 0; j < width; ++j) {
    double sum = 0;
    for (std::size_t i = j; i < lag; i += width) sum += samples[i] - samples[j];
    mean[j] = samples[j] + sum * share;
  }
  for (std::size_t i = width; i < mean.size(); ++i)
    mean[i] = mean[i - width] + (samples[i - width + lag] - samples[i - width]) * share;
}

Trajectory GridMotion::trajectory(const std::vector<std::string>& joint_names) const {
  std::vector<double> mean;
  running_mean(samples_, mean);
  const int knots = steps() + grid_.window + 1;
  const auto control = [&](int knot, int joint) { return mean[static_cast<std::size_t>(knot + 2) * joints_ + joint]; };
  const auto bend = [&](int knot, int j) {
    return (control(knot + 1, j) - control(knot, j)) - (control(knot, j) - control(knot - 1, j));
  };
  const auto time = [this](int knot) { return std::round(grid_.step * 1e6) * knot / 1e6; };
  const auto end = [&](const std::optional<TrajectoryPoint>& moving, int knot, int place) {
    TrajectoryPoint point = moving ? *moving : at_rest(Eigen::Map<const Config>(position(place), joints_));
    point.time = time(knot);
    return point;
  };
  std::vector<TrajectoryPoint> points;
  points.reserve(knots + 1);
  points.push_back(end(first_, 0, 0));
  for (int knot = 1; knot < knots; ++knot) {
    // Where no joint's jerk changes, the two cubics are one, and need no point between them.
    bool needed = false;
    for (int j = 0; j < joints_ && !needed; ++j) {
      const double noise = 32 * kEpsilon * std::max(1.0, std::abs(control(knot, j)));
      needed = std::abs(bend(knot + 1, j) - 2 * bend(knot, j) + bend(knot - 1, j)) > noise;
    }
    if (!needed) continue;
    TrajectoryPoint& point =
        points.emplace_back(TrajectoryPoint{time(knot), Config(joints_), Config(joints_), Config(joints_)});
    for (int j = 0; j < joints_; ++j) {
      point.positions[j] = control(knot, j) + bend(knot, j) / 6;
      point.velocities[j] = (control(knot + 1, j) - control(knot - 1, j)) / (2 * grid_.step);
      point.accelerations[j] = bend(knot, j) / (grid_.step * grid_.step);
    }
  }
  points.push_back(end(last_, knots, steps()));
  return {joint_names, std::move(points)};
}
}  // namespace clearway::detail
