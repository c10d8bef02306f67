#include "export/src/stages.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/limits.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/planning/internal/pieces.hpp"
#include "clearway/planning/internal/plain_steps.hpp"
#include "clearway/scenes/internal/json_writer.hpp"

namespace clearway::detail {
namespace {
constexpr double kMaxSamples = 10e6;

/// The ticks after the first that a curve needs. One that ends within rounding of a tick ends on it.
double ticks_of(const Trajectory& curve, double rate) {
  return curve.duration() == 0 ? 0 : std::max(1.0, std::ceil(curve.duration() * rate - 1e-7));
}

void require_few_samples(const Stages& stages, double rate) {
  double count = 1;
  for (const Stage& stage : stages) count += stage.curve ? ticks_of(*stage.curve, rate) : 0;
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
    for (const auto& [joint, value] : stage.jumps) {
      if (const auto found = column_of_.find(joint); found != column_of_.end()) {
        sample_.state.positions[found->second] = value;
      }
    }
    columns_.clear();
    if (!stage.curve) return;
    for (const std::string& joint : stage.curve->joint_names()) columns_.push_back(column_of_.at(joint));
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

  /// Ends a stage between two ticks. The sample that is held back is from before that.
  void close(const TrajectoryPoint& end) {
    if (std::exchange(has_state_, false)) flush();
    for (Eigen::Index joint = 0; joint < end.positions.size(); ++joint)
      sample_.state.positions[columns_[joint]] = end.positions[joint];
  }

  void flush() {
    visit_(sample_);
    sample_.begun.clear();
  }

 private:
  const std::function<void(const Sample&)>& visit_;
  std::map<std::string, Eigen::Index> column_of_;
  std::vector<Eigen::Index> columns_;  // Of the current curve's joints.
  Sample sample_;
  bool has_state_ = false;
};

/// Gives a stage the time that an event takes, and what a set does in it.
void add_effect(const Event& event, Stage& stage) {
  if (!(event.duration >= 0 && std::isfinite(event.duration))) {
    throw InputError("step " + std::to_string(event.step),
                     "the duration is " + number(event.duration) + ", but must be 0 or more seconds");
  }
  if (const auto* set = std::get_if<SetStep>(&event.action)) {
    const JointValues& ends = event.reached.empty() ? set->values : event.reached;
    // `from` has the joints that are driven. The set may also name ones that mimic them.
    std::vector<std::string> joints;
    Config from(event.from.size());
    Config to(event.from.size());
    for (const auto& [joint, value] : event.from) {
      from[std::ssize(joints)] = value;
      to[std::ssize(joints)] = ends.contains(joint) ? ends.at(joint) : value;
      joints.push_back(joint);
    }
    if (!joints.empty() && (event.duration > 0 || from == to)) {
      stage.curve = rest_to_rest(std::move(joints), from, to, event.duration);
      return;
    }
    for (const auto& [joint, value] : ends) stage.jumps[joint] = value;
  }
  if (event.duration > 0) stage.curve = rest_to_rest({}, {}, {}, event.duration);
}
}  // namespace

Trajectory rest_to_rest(std::vector<std::string> joints, const Config& from, const Config& to, double duration) {
  const Config zero = Config::Zero(to.size());
  if (duration == 0) return {std::move(joints), {{0, to, zero, zero}}};
  return {std::move(joints), {{0, from, zero, zero}, {duration, to, zero, zero}}};
}

std::string in_words(const Event& event) {
  std::string words = (event.time ? json_decimal(*event.time) + " s into the motion, " : "") + verb_of(event.action);
  if (std::holds_alternative<WaitStep>(event.action)) return words + " " + json_decimal(event.duration) + " s";
  if (const auto* set = std::get_if<SetStep>(&event.action)) {
    const char* separator = " ";
    for (const auto& [joint, value] : set->values)
      words += std::exchange(separator, ", ") + joint + " = " + json_number(value);
    return words;
  }
  const auto* attach = std::get_if<AttachStep>(&event.action);
  return words + " " + object_of(event.action) + (attach != nullptr ? " to " + attach->link : "");
}

Stages make_stages(const std::vector<Segment>& segments) {
  if (segments.empty()) throw InputError("there are no segments to export");
  Stages stages;
  for (const TaskPiece& piece : in_pieces(segments)) {
    if (stages.empty() || stages.back().curve) stages.emplace_back();
    Stage& stage = stages.back();
    if (piece.event != nullptr) {
      stage.events.push_back(in_words(*piece.event));
      add_effect(*piece.event, stage);
    }
    const Motion* moves = piece.moves();
    if (piece.is_last && !stage.curve && stages.size() > 1 && piece.event != nullptr)
      stages[stages.size() - 2].goes_on = false;
    if (moves == nullptr || (piece.event != nullptr && !stage.curve)) continue;
    const auto& set = stage.curve;
    stage.curve = set && !set->joint_names().empty()
                      ? with_set(moves->trajectory, set->joint_names(), set->points().front().positions,
                                 set->points().back().positions)
                      : moves->trajectory;
    stage.is_motion = piece.is_first;
    stage.goes_on = !piece.is_last;
    if (piece.is_first && !piece.is_last) stage.whole = piece.motion->trajectory;
  }
  return stages;
}

NamedValues moving_joints(const Stages& stages) {
  JointValues first;
  for (const Stage& stage : stages) {
    first.insert(stage.jumps.begin(), stage.jumps.end());
    for (std::size_t j = 0; stage.curve && j < stage.curve->joint_names().size(); ++j)
      first.emplace(stage.curve->joint_names()[j], stage.curve->points().front().positions[j]);
  }
  NamedValues joints;
  for (const bool of_motions : {true, false}) {
    for (const Stage& stage : stages) {
      if (!stage.curve || stage.is_motion != of_motions) continue;
      for (const std::string& name : stage.curve->joint_names()) {
        if (const auto joint = first.extract(name)) joints.emplace_back(name, joint.mapped());
      }
    }
  }
  return joints;
}

void for_each_sample(const Stages& stages, const NamedValues& joints, std::optional<double> rate,
                     const std::function<void(const Sample&)>& visit) {
  if (rate) require_few_samples(stages, *rate);
  Sampler sampler(joints, visit);
  double start = 0;
  std::int64_t first_tick = 0;
  double phase = 0;  // From the stage's start to that tick.
  TrajectoryPoint state;
  for (const Stage& stage : stages) {
    sampler.begin(stage);
    if (!stage.curve) continue;
    const Trajectory& curve = *stage.curve;
    if (rate) {
      const auto ticks = static_cast<std::int64_t>(
          phase == 0 ? ticks_of(curve, *rate) : std::max(std::ceil((curve.duration() - phase) * *rate - 1e-7), 0.0));
      for (std::int64_t tick = 0; tick < ticks + (stage.goes_on ? 0 : 1); ++tick) {
        curve.sample(tick == ticks ? curve.duration() : phase + static_cast<double>(tick) / *rate, state);
        sampler.add(static_cast<double>(first_tick + tick) / *rate, state);
      }
      first_tick += ticks;
      phase = stage.goes_on ? std::max(phase + static_cast<double>(ticks) / *rate - curve.duration(), 0.0) : 0;
      if (stage.goes_on) sampler.close(curve.points().back());
    } else {
      // Whole nanoseconds stay whole.
      const auto after_start = [start](double time) {
        return start == 0 ? time : time == 0 ? start : std::max(start, std::round((start + time) * 1e9) / 1e9);
      };
      for (const TrajectoryPoint& point : curve.points()) sampler.add(after_start(point.time), point);
      start = after_start(curve.duration());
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
