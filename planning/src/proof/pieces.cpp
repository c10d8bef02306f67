#include "clearway/planning/internal/pieces.hpp"

#include <algorithm>
#include <utility>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/trajectory/internal/splice.hpp"

namespace clearway::detail {
namespace {
constexpr double kRounding = 1.5e-9;

/// Cuts one motion from its start onwards, and only at its points, so that the stretches are the same curve.
class Cutter {
 public:
  Cutter(const Motion& motion, std::vector<TaskPiece>& pieces) : motion_(motion), pieces_(pieces) {}

  /// Adds the stretch up to a time, unless it is for no event and has no length.
  void cut(std::size_t segment, const Event* event, double until) {
    const std::vector<TrajectoryPoint>& all = motion_.trajectory.points();
    const auto last = std::ranges::lower_bound(all, until - kRounding, {}, &TrajectoryPoint::time);
    if (last == all.end() || !(last->time <= until + kRounding) || last < all.begin() + point_) {
      throw InputError("segment " + std::to_string(segment),
                       "it needs a point at " + number(until, 12) + " s of its motion, after all that comes before it");
    }
    std::vector<TrajectoryPoint> points(all.begin() + point_, last + 1);
    const auto is_ragged = [](const TrajectoryPoint& point) {
      return std::abs(point.time - whole_nanoseconds(point.time)) > 1e-12 * (1 + point.time);
    };
    if (const auto ragged = std::ranges::find_if(points, is_ragged); ragged != points.end()) {
      throw InputError("segment " + std::to_string(segment),
                       "its motion has a point at " + number(ragged->time, 15) +
                           " s, but must have whole nanoseconds, as it goes on past a goal");
    }
    const double from = is_first_ ? 0 : points.front().time;
    const auto shift = [from](double& time) { time = whole_nanoseconds(time - from); };
    for (TrajectoryPoint& point : points) shift(point.time);
    std::vector<Arrival> arrivals;
    for (; event == nullptr && arrival_ < motion_.arrivals.size() && motion_.arrivals[arrival_].time <= last->time;
         ++arrival_) {
      Arrival& arrival = arrivals.emplace_back(motion_.arrivals[arrival_]);
      shift(arrival.time);
      if (auto& times = arrival.follow_times) {
        shift(times->begin);
        shift(times->end);
      }
    }
    point_ = last - all.begin();
    if (event == nullptr && arrivals.empty() && points.size() == 1 && !is_first_) return;
    pieces_.push_back({segment, event,
                       Motion{{motion_.trajectory.joint_names(), std::move(points)}, std::move(arrivals)}, &motion_,
                       std::exchange(is_first_, false), false});
  }

  void finish(std::size_t segment) {
    if (arrival_ < motion_.arrivals.size()) cut(segment, nullptr, motion_.arrivals.back().time);
    cut(segment, nullptr, motion_.trajectory.duration());
    pieces_.back().is_last = true;
  }

 private:
  const Motion& motion_;
  std::vector<TaskPiece>& pieces_;
  std::ptrdiff_t point_ = 0;
  std::size_t arrival_ = 0;
  bool is_first_ = true;
};
}  // namespace

std::vector<TaskPiece> in_pieces(const std::vector<Segment>& segments) {
  const auto timed = [&segments](std::size_t i) {
    const auto* event = i < segments.size() ? std::get_if<Event>(&segments[i]) : nullptr;
    return event != nullptr && event->time ? event : nullptr;
  };
  std::vector<TaskPiece> pieces;
  for (std::size_t i = 0; i < segments.size(); ++i) {
    if (timed(i) != nullptr)
      throw InputError("segment " + std::to_string(i), "it has a time, but follows no motion; remove the time");
    const auto* motion = std::get_if<Motion>(&segments[i]);
    const auto goes_on = [motion] {
      const std::vector<TrajectoryPoint>& points = motion->trajectory.points();
      return !motion->arrivals.empty() && motion->arrivals.back().time < points.back().time &&
             std::ranges::binary_search(points, motion->arrivals.back().time, {}, &TrajectoryPoint::time);
    };
    if (motion == nullptr || (timed(i + 1) == nullptr && !goes_on())) {
      pieces.push_back({i, std::get_if<Event>(&segments[i]), std::nullopt, motion});
      continue;
    }
    const std::size_t own = i;
    Cutter cutter(*motion, pieces);
    while (const Event* event = timed(i + 1)) {
      const double time = event->time.value_or(0);
      cutter.cut(own, nullptr, time);
      cutter.cut(++i, event, time + event->duration);
    }
    cutter.finish(own);
  }
  return pieces;
}

Trajectory with_set(const Trajectory& curve, const std::vector<std::string>& joints, const Config& from,
                    const Config& to) {
  std::vector<std::string> names = curve.joint_names();
  names.insert(names.end(), joints.begin(), joints.end());
  const double duration = curve.duration();
  const Trajectory set(joints,
                       duration > 0 ? std::vector{at_rest(from), at_rest(to, duration)} : std::vector{at_rest(to)});
  std::vector<TrajectoryPoint> points;
  for (const TrajectoryPoint& point : curve.points()) {
    const TrajectoryPoint more = set.sample(point.time);
    const auto both = [&](Config TrajectoryPoint::*values) {
      return Config((Config(std::ssize(names)) << point.*values, more.*values).finished());
    };
    points.push_back({point.time, both(&TrajectoryPoint::positions), both(&TrajectoryPoint::velocities),
                      both(&TrajectoryPoint::accelerations)});
  }
  return {std::move(names), std::move(points)};
}
}  // namespace clearway::detail
