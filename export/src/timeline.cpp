#include "export/src/timeline.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/limits.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/scenes/internal/json_writer.hpp"

namespace clearway::detail {
namespace {
constexpr double kMaxSamples = 10e6;

/// The ticks after the first that a motion needs. One that ends within rounding of a tick ends on it.
double ticks_of(const Trajectory& motion, double rate) {
  return motion.duration() == 0 ? 0 : std::max(1.0, std::ceil(motion.duration() * rate - 1e-7));
}

void require_few_samples(const Timeline& timeline, double rate) {
  double count = 1;
  for (const Stage& stage : timeline) count += stage.motion ? ticks_of(*stage.motion, rate) : 0;
  if (count <= kMaxSamples) return;
  throw InputError("a rate of " + number(rate) + " Hz gives " + number(count, 3) +
                   " samples, and the most is 10 million; lower the rate");
}

/// Holds each sample back until time moves on, as the next stage may still change it.
class Sampler {
 public:
  Sampler(const NamedValues& joints, const std::function<void(const Sample&)>& visit) : visit_(visit) {
    const Config zero = Config::Zero(std::ssize(joints));
    sample_.state = {0, zero, zero, zero};
    for (Eigen::Index column = 0; column < zero.size(); ++column) {
      column_of_[joints[column].first] = column;
      sample_.state.positions[column] = joints[column].second;
    }
  }

  void begin(const Stage& stage) {
    sample_.begun.push_back(&stage);
    for (const auto& [joint, value] : stage.set) {
      if (const auto found = column_of_.find(joint); found != column_of_.end()) {
        sample_.state.positions[found->second] = value;
      }
    }
    columns_.clear();
    if (!stage.motion) return;
    for (const std::string& joint : stage.motion->joint_names()) columns_.push_back(column_of_.at(joint));
  }

  void add(double time, const TrajectoryPoint& point) {
    if (has_state_ && time > sample_.state.time) flush();
    has_state_ = true;
    TrajectoryPoint& state = sample_.state;
    state.time = time;
    state.velocities.setZero();
    state.accelerations.setZero();
    for (Eigen::Index joint = 0; joint < point.positions.size(); ++joint) {
      state.positions[columns_[joint]] = point.positions[joint];
      state.velocities[columns_[joint]] = point.velocities[joint];
      state.accelerations[columns_[joint]] = point.accelerations[joint];
    }
  }

  void flush() {
    visit_(sample_);
    sample_.begun.clear();
  }

 private:
  const std::function<void(const Sample&)>& visit_;
  std::map<std::string, Eigen::Index> column_of_;
  std::vector<Eigen::Index> columns_;  // Of the current motion's joints.
  Sample sample_;
  bool has_state_ = false;
};
}  // namespace

std::string in_words(const Event& event) {
  if (const auto* attach = std::get_if<AttachStep>(&event.action))
    return "attach " + attach->object + " to " + attach->link;
  if (const auto* detach = std::get_if<DetachStep>(&event.action)) return "detach " + detach->object;
  std::string values;
  for (const auto& [joint, value] : std::get<SetStep>(event.action).values) {
    values += (values.empty() ? " " : ", ") + joint + " = " + json_number(value);
  }
  return "set" + values;
}

Timeline make_timeline(const std::vector<Segment>& segments) {
  Timeline timeline;
  for (const Segment& segment : segments) {
    if (timeline.empty() || timeline.back().motion) timeline.emplace_back();
    Stage& stage = timeline.back();
    if (const auto* motion = std::get_if<Motion>(&segment)) {
      stage.motion = motion->trajectory;
      continue;
    }
    const auto& event = std::get<Event>(segment);
    stage.events.push_back(in_words(event));
    if (const auto* set = std::get_if<SetStep>(&event.action)) {
      for (const auto& [joint, value] : event.reached.empty() ? set->values : event.reached) stage.set[joint] = value;
    }
  }
  return timeline;
}

NamedValues moving_joints(const Timeline& timeline) {
  NamedValues joints;
  JointValues first_set;
  JointValues seen;
  for (const Stage& stage : timeline) {
    first_set.insert(stage.set.begin(), stage.set.end());
    if (!stage.motion) continue;
    for (std::size_t i = 0; i < stage.motion->joint_names().size(); ++i) {
      const std::string& name = stage.motion->joint_names()[i];
      const auto set = first_set.find(name);
      const double value = set != first_set.end() ? set->second : stage.motion->points().front().positions[i];
      if (seen.emplace(name, value).second) joints.emplace_back(name, value);
    }
  }
  return joints;
}

void for_each_sample(const Timeline& timeline, const NamedValues& joints, std::optional<double> rate,
                     const std::function<void(const Sample&)>& visit) {
  if (rate) require_few_samples(timeline, *rate);
  Sampler sampler(joints, visit);
  double start = 0;
  std::int64_t first_tick = 0;
  TrajectoryPoint state;
  for (const Stage& stage : timeline) {
    sampler.begin(stage);
    if (!stage.motion) continue;
    const Trajectory& motion = *stage.motion;
    if (rate) {
      const auto ticks = static_cast<std::int64_t>(ticks_of(motion, *rate));
      for (std::int64_t tick = 0; tick <= ticks; ++tick) {
        motion.sample(tick == ticks ? motion.duration() : static_cast<double>(tick) / *rate, state);
        sampler.add(static_cast<double>(first_tick + tick) / *rate, state);
      }
      first_tick += ticks;
    } else {
      // Whole nanoseconds stay whole.
      const auto after_start = [start](double time) {
        return start == 0 ? time : time == 0 ? start : std::max(start, std::round((start + time) * 1e9) / 1e9);
      };
      for (const TrajectoryPoint& point : motion.points()) sampler.add(after_start(point.time), point);
      start = after_start(motion.duration());
    }
  }
  sampler.flush();
}

std::int64_t to_nanoseconds(double seconds) {
  if (!(seconds < std::numeric_limits<std::int32_t>::max())) {
    throw InputError("the time " + number(seconds) + " s is more than a ROS 2 message can hold; times are in seconds");
  }
  return std::llround(seconds * 1e9);
}

void require_modest_size(std::size_t bytes) {
  if (bytes > kMaxFileBytes) throw InputError("the export would be larger than 1 GiB; lower the rate");
}
}  // namespace clearway::detail
