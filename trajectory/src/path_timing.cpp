// Times a smooth path. TOPP-RA finds s(t) within the limits on speed and acceleration, and a running mean of that
// limits jerk without leaving the path. Wherever the curve is then still past a limit, the caps there are lowered.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "clearway/trajectory/internal/grid.hpp"
#include "clearway/trajectory/internal/smooth_path.hpp"
#include "clearway/trajectory/internal/splice.hpp"
#include "clearway/trajectory/internal/spline.hpp"
#include "trajectory/src/topp.hpp"

namespace clearway::detail {
namespace {
/// The shares of the limits that are aimed for. More is quicker, and takes more rounds to mend.
constexpr double kSpeedShare = 0.995;
constexpr double kAccelerationShare = 0.95;
constexpr double kBendShare = 0.9;  // Of acceleration, for the path's own bends.
constexpr double kJerkShare = 0.8;
/// What is accepted. The rest keeps a proof quick.
constexpr double kMaxShare = 0.998;
constexpr int kMaxRounds = 24;

/// The mean is of so many steps of time. With the B-spline of the means, a state depends on `kReach` to each side.
constexpr int kWindow = 9;
constexpr int kReach = kWindow / 2 + 1;
constexpr double kVariance = (kWindow * kWindow + 3) / 12.0;
constexpr double kShortestStep = 2e-3;
constexpr double kMaxSteps = 4e6;
/// Steps need no point between them while the rate changes by less than this share.
constexpr double kSteady = 5e-4;

double share_of(const Config& values, const Config& limits) {
  return values.cwiseAbs().cwiseQuotient(limits).maxCoeff();
}

class PathTimer {
 public:
  PathTimer(const Trajectory& path, const JointLimits& limits, const SpeedShare& speeds, const PathEnds& ends,
            const Deadline& deadline)
      : path_(path), limits_(limits), speeds_(speeds), ends_(ends), deadline_(deadline), length_(path.duration()) {
    curve_.set_trajectory(path);
    choose_step();
    make_cells();
    const double passing = length_ / (4 * reach());
    first_rate_ = ends.pass_start ? passing : ends.rate;
    last_rate_ = ends.pass_end ? passing : 0;
    // The mean sees the start's state for a while, in which that must neither turn back nor pass the cap.
    first_acceleration_ =
        std::clamp(ends.acceleration, -ends.rate / reach(), std::max(cells_.front().cap - ends.rate, 0.0) / reach());
  }

  TimedPath run() {
    for (int round = 0;; ++round) {
      deadline_.check();
      sample_law();
      TimedPath timed = trace();
      if (round == kMaxRounds || !lower_caps(timed.trajectory)) return timed;
    }
  }

 private:
  struct Cell {
    double from;
    double to;
    double cap;         ///< On the rate of s.
    double push;        ///< The same for its acceleration, as jerk limits that.
    double effort = 1;  ///< The share of that, and of the joints' limits on acceleration, that is used.
  };

  [[nodiscard]] double reach() const { return kReach * step_; }

  /// The cap from velocities alone.
  [[nodiscard]] double cruising_rate(const TrajectoryPoint& state) const {
    return kSpeedShare / std::max({share_of(state.velocities, limits_.velocity), speeds_ ? speeds_(state) : 0, 1e-30});
  }

  /// A long window allows full acceleration, but adds its length to the motion.
  void choose_step() {
    Config fastest = Config::Zero(limits_.jerk.size());
    Config travel = fastest;
    double seconds = 0;
    const std::vector<TrajectoryPoint>& knots = path_.points();
    for (std::size_t i = 0; i < knots.size(); ++i) {
      const double rate = cruising_rates_.emplace_back(cruising_rate(knots[i]));
      fastest = fastest.cwiseMax(rate * knots[i].velocities.cwiseAbs());
      if (i == 0) continue;
      travel += (knots[i].positions - knots[i - 1].positions).cwiseAbs();
      seconds += (knots[i].time - knots[i - 1].time) / std::max(rate, cruising_rates_[i - 1]);
    }
    require_bearable(seconds);
    const Eigen::ArrayXd jerk = limits_.jerk;
    const double window = (2 * limits_.acceleration.array() / jerk)
                              .min((2 * fastest.array() / jerk).sqrt())
                              .min((2 * travel.array() / jerk).pow(1.0 / 3))
                              .maxCoeff();
    step_ = std::ceil(1e6 * std::max({window / kWindow, kShortestStep, seconds / kMaxSteps})) / 1e6;
  }

  /// Cells are short where the rate must change quickly: at the ends, and at corners, where knots are close anyway.
  void make_cells() {
    const Config pushing = limits_.jerk * (kJerkShare * kWindow * step_ / 2);
    TrajectoryPoint state;
    double before = cruising_rates_.front();
    for (int piece = 0; piece < curve_.pieces(); ++piece) {
      const double end = curve_.time(piece + 1);
      double jerk = 1e-90;
      for (int j = 0; j < curve_.joints(); ++j) jerk = std::max(jerk, curve_.jerk(piece, j) / limits_.jerk[j]);
      const double bend =
          share_of(Eigen::Map<const Config>(curve_.acceleration(piece), curve_.joints()), limits_.acceleration);
      const double most =
          std::min({std::cbrt(kJerkShare / jerk), std::sqrt(kBendShare / std::max(bend, 1e-60)), length_ / step_});
      const double brief = std::min({most, before, cruising_rates_[piece + 1]}) * reach() / 2;
      for (double from = curve_.time(piece); from < end;) {
        const double wanted =
            std::max(brief, std::min(std::min(from, length_ - from) / 4, (end - curve_.time(piece)) / 2));
        const double to = from + 1.4 * wanted < end ? from + wanted : end;
        curve_.evaluate(to, state);
        const double after = to == end ? cruising_rates_[piece + 1] : cruising_rate(state);
        curve_.evaluate((from + to) / 2, state);
        cells_.push_back(
            {from, to, std::min({most, before, after}),
             std::min(1 / std::max(share_of(state.velocities, pushing), 1e-30), length_ / (step_ * step_))});
        rates_.insert(rates_.end(), state.velocities.begin(), state.velocities.end());
        rates_.insert(rates_.end(), state.accelerations.begin(), state.accelerations.end());
        before = after;
        from = to;
      }
      if (piece % 1024 == 1023) deadline_.check();
    }
  }

  /// Each cap is held for as long as the mean reaches, or the mean would raise the rate there.
  [[nodiscard]] std::vector<double> held_caps() const {
    const auto own = [this](std::size_t i) { return cells_[i].cap; };
    std::vector<double> caps(cells_.size());
    for (std::size_t i = 0; i < caps.size(); ++i) caps[i] = own(i);
    for (std::size_t i = 0; i < caps.size(); ++i) {
      const double hold = own(i) * reach();
      const auto middle = [this](std::size_t k) { return (cells_[k].from + cells_[k].to) / 2; };
      for (std::size_t k = i + 1; k < caps.size() && own(k) > own(i) && middle(k) < cells_[i].to + hold; ++k)
        caps[k] = std::min(caps[k], own(i));
      for (std::size_t k = i; k-- > 0 && own(k) > own(i) && middle(k) > cells_[i].from - hold;)
        caps[k] = std::min(caps[k], own(i));
    }
    return caps;
  }

  /// Before the mean, s follows a parabola around the start, and a line around the end.
  [[nodiscard]] double entering(double time) const {
    return first_rate_ * time + first_acceleration_ * (time * time - kVariance * step_ * step_) / 2;
  }

  /// Fills `edges` with values of s between those two stretches, and returns the square of the rate at each.
  std::vector<double> quickest_paces(const std::vector<double>& caps, std::vector<double>& edges) const {
    const double last = length_ - last_rate_ * reach();
    edges = {std::min(entering(reach()), last * (1 - 1e-6))};
    const auto joints = static_cast<std::size_t>(curve_.joints());
    Topp topp;
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      const double to = std::min(cells_[i].to, last);
      const int parts = edges.size() == 1 && to == last ? 2 : 1;
      for (int part = parts; part > 0 && to > edges.back(); --part) {
        const double length = (to - edges.back()) / part;
        edges.push_back(part == 1 ? to : edges.back() + length);
        topp.add_cell(length, caps[i] * caps[i]);
        const double effort = cells_[i].effort;
        topp.add_limit(1, 0, -effort * cells_[i].push, effort * cells_[i].push);
        for (std::size_t j = 0; j < joints; ++j) {
          const double most = effort * kAccelerationShare * limits_.acceleration[static_cast<Eigen::Index>(j)];
          topp.add_limit(rates_[2 * i * joints + j], rates_[(2 * i + 1) * joints + j], -most, most);
        }
      }
    }
    return topp.solve(std::pow(first_rate_ + first_acceleration_ * reach(), 2), last_rate_ * last_rate_);
  }

  /// Slows an end that is passed to what the path allows there. Returns whether it had to.
  static bool slow_end(double& rate, double most) { return std::exchange(rate, std::min(rate, most)) > 1.001 * most; }

  /// Fills `law_` with s at each step, before the mean, from `kReach` steps before the start to as many after the end.
  void sample_law() {
    const std::vector<double> caps = held_caps();
    std::vector<double> edges;
    std::vector<double> x;
    for (bool slowed = true; slowed;) {
      x = quickest_paces(caps, edges);
      slowed = ends_.pass_start && slow_end(first_rate_, std::min(caps.front(), std::sqrt(x.front())));
      slowed = slow_end(last_rate_, std::min(caps.back(), std::sqrt(x.back()))) || slowed;
    }
    std::vector<double> times{0};
    for (std::size_t i = 1; i < edges.size(); ++i)
      times.push_back(times.back() + 2 * (edges[i] - edges[i - 1]) / (std::sqrt(x[i - 1]) + std::sqrt(x[i])));
    require_bearable(times.back());
    const double steps = std::ceil(times.back() / step_);
    // What is left of the last step is spent at rest or, with no rest to spend it at, spread over the whole.
    const double spare = last_rate_ > 0 ? steps * step_ - times.back() : 0;
    law_.clear();
    for (int k = -kReach; k < kReach; ++k) law_.push_back(entering(k * step_));
    std::size_t i = 0;
    for (int k = 0; k < steps; ++k) {
      const double time = std::max(k * step_ - spare * (k / steps) * (k / steps) * (3 - 2 * k / steps), 0.0);
      while (i + 2 < times.size() && times[i + 1] < time) ++i;
      const double t = time - times[i];
      law_.push_back(edges[i] + t * (std::sqrt(x[i]) + t * (x[i + 1] - x[i]) / (4 * (edges[i + 1] - edges[i]))));
    }
    for (int k = -kReach; k <= kReach; ++k) law_.push_back(length_ + last_rate_ * k * step_);
  }

  struct Law {
    double s;
    double rate;
    double acceleration;
  };
  [[nodiscard]] Law law_at(std::size_t step) const {
    const double* around = &law_[step + kReach];
    const double before = around[kReach - 1] - around[-kReach];
    const double after = around[kReach] - around[1 - kReach];
    const double mean = std::accumulate(around + 1 - kReach, around + kReach, 0.0) / kWindow;
    return {std::clamp(mean + (after - before) / (6 * kWindow), 0.0, length_), (before + after) / (2 * kWindow * step_),
            (after - before) / (kWindow * step_ * step_)};
  }

  /// The curve, with a point at each step that is next to a knot, or at which the rate is changing.
  TimedPath trace() {
    std::vector<TrajectoryPoint> points;
    std::vector<double> passed;
    const std::size_t last = law_.size() - 2 * std::size_t{kReach} - 1;
    point_steps_.clear();
    Law now = law_at(0);
    int knot = 1;
    double pushed = 0;
    for (std::size_t step = 0; step <= last; ++step) {
      const Law next = law_at(std::min(step + 1, last));
      pushed = std::max({pushed, std::abs(now.acceleration), std::abs(next.acceleration)});
      bool needed = step == 0 || step == last ||
                    pushed * static_cast<double>(step + 1 - point_steps_.back()) * step_ > kSteady * now.rate;
      for (; knot < curve_.pieces() && curve_.time(knot) < (now.s + next.s) / 2; ++knot) needed = true;
      if (needed) {
        TrajectoryPoint& point = points.emplace_back();
        curve_.evaluate(now.s, point);
        point.time = whole_nanoseconds(static_cast<double>(step) * step_);
        point.accelerations = now.rate * now.rate * point.accelerations + now.acceleration * point.velocities;
        point.velocities *= now.rate;
        passed.push_back(now.s);
        point_steps_.push_back(step);
        pushed = std::abs(now.acceleration);
        if (points.size() % 4096 == 0) deadline_.check();
      }
      now = next;
    }
    points.front().positions = path_.points().front().positions;
    points.back().positions = path_.points().back().positions;
    if (first_rate_ == 0 && first_acceleration_ == 0) points.front() = at_rest(points.front().positions);
    if (last_rate_ == 0) points.back() = at_rest(points.back().positions, points.back().time);
    return {{path_.joint_names(), std::move(points)}, std::move(passed)};
  }

  /// Lowers the caps on a piece of the curve by a factor, and the effort as far around it as the mean reaches.
  void slow_down_around(const std::vector<Cell>& old, int piece, double factor) {
    const std::size_t first = point_steps_[piece];
    const std::size_t last = point_steps_[piece + 1];
    const Law from = law_at(first);
    const Law to = law_at(last);
    for (auto i = static_cast<std::size_t>(std::ranges::lower_bound(old, law_[first], {}, &Cell::to) - old.begin());
         i < old.size() && old[i].from <= law_[last + 2 * std::size_t{kReach}]; ++i) {
      cells_[i].effort = std::min(cells_[i].effort, old[i].effort * factor * factor);
      if (old[i].to >= from.s && old[i].from <= to.s) cells_[i].cap = std::min(cells_[i].cap, old[i].cap * factor);
    }
  }

  /// Returns whether the curve is past a limit anywhere.
  bool lower_caps(const Trajectory& trajectory) {
    timed_.set_trajectory(trajectory);
    const std::vector<Cell> old = cells_;
    TrajectoryPoint state;
    bool any = false;
    for (int piece = 0; piece < timed_.pieces(); ++piece) {
      if (ends_.rate > 0 && point_steps_[piece] < kReach) continue;  // The start's own state sets those.
      if (piece % 4096 == 4095) deadline_.check();
      double speed = 0;
      double acceleration = 0;
      double jerk = 0;
      for (int j = 0; j < timed_.joints(); ++j) {
        speed = std::max(speed, timed_.speed(piece)[j] / limits_.velocity[j]);
        acceleration = std::max(acceleration, timed_.acceleration(piece)[j] / limits_.acceleration[j]);
        jerk = std::max(jerk, timed_.jerk(piece, j) / limits_.jerk[j]);
      }
      const auto parts = static_cast<int>(std::min<std::size_t>(point_steps_[piece + 1] - point_steps_[piece], 4));
      for (int part = 0; speeds_ && part < parts; ++part) {
        timed_.evaluate(std::lerp(timed_.time(piece), timed_.time(piece + 1), 1.0 * part / parts), state);
        speed = std::max(speed, speeds_(state));
      }
      if (std::max({speed, acceleration, jerk}) <= kMaxShare) continue;
      any = true;
      const double factor = std::min(
          {speed > kMaxShare ? kSpeedShare / speed : 1, std::sqrt(0.95 / acceleration), std::cbrt(0.9 / jerk)});
      slow_down_around(old, piece, std::max(factor, 0.5));
    }
    return any;
  }

  const Trajectory& path_;
  const JointLimits& limits_;
  const SpeedShare& speeds_;
  const PathEnds& ends_;
  const Deadline& deadline_;
  double length_;
  Spline curve_;
  std::vector<double> cruising_rates_;  ///< By knot.
  double step_ = 0;
  std::vector<Cell> cells_;
  std::vector<double> rates_;  ///< By cell, the path's slopes and then its bends, in the middle.
  double first_rate_ = 0;
  double first_acceleration_ = 0;
  double last_rate_ = 0;
  std::vector<double> law_;
  std::vector<std::size_t> point_steps_;
  Spline timed_;
};
}  // namespace

TimedPath time_smooth_path(const Trajectory& path, const JointLimits& limits, const SpeedShare& speeds,
                           const PathEnds& ends, const Deadline& deadline) {
  return PathTimer(path, limits, speeds, ends, deadline).run();
}
}  // namespace clearway::detail
