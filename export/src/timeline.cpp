// A task as one trajectory.
#include <algorithm>
#include <cmath>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/export/export.hpp"
#include "export/src/stages.hpp"

namespace clearway {
namespace {
using detail::quote;
using detail::Stage;

/// The most by which one segment's end and the next one's start may differ, as in a check.
constexpr double kMaxMismatch = 1e-6;

/// Where two stages meet there is one point, which must do for both.
void require_no_jump(const detail::Stages& stages) {
  JointValues positions;
  const Trajectory* before = nullptr;
  const auto require_rest = [](const Trajectory& curve, const TrajectoryPoint& point) {
    for (Eigen::Index j = 0; j < point.positions.size(); ++j) {
      if (std::max(std::abs(point.velocities[j]), std::abs(point.accelerations[j])) <= kMaxMismatch) continue;
      throw InputError("joint " + quote(curve.joint_names()[j]) +
                       " is not at rest where two segments meet, and a timeline cannot hold a jump");
    }
  };
  for (const Stage& stage : stages) {
    if (!stage.jumps.empty()) {
      throw InputError("the set of joint " + quote(stage.jumps.begin()->first) +
                       " does not say from where it moves and for how long, as in a result from an earlier release, "
                       "and a timeline cannot hold a jump; plan the task again");
    }
    if (!stage.curve) continue;
    const Trajectory& curve = *stage.curve;
    if (before != nullptr) {
      require_rest(*before, before->points().back());
      require_rest(curve, curve.points().front());
    }
    for (Eigen::Index j = 0; j < std::ssize(curve.joint_names()); ++j) {
      const double start = curve.points().front().positions[j];
      double& position = positions.try_emplace(curve.joint_names()[j], start).first->second;
      if (std::abs(start - position) > kMaxMismatch) {
        throw InputError("joint " + quote(curve.joint_names()[j]) + " ends one segment at " + detail::number(position) +
                         " and begins a later one at " + detail::number(start) + ", and a timeline cannot hold a jump");
      }
      position = curve.points().back().positions[j];
    }
    before = stage.goes_on ? nullptr : &curve;
  }
}
}  // namespace

Trajectory timeline(const std::vector<Segment>& segments) {
  const detail::Stages stages = detail::make_stages(segments);
  require_no_jump(stages);
  const detail::NamedValues joints = detail::moving_joints(stages);
  std::vector<std::string> names;
  names.reserve(joints.size());
  for (const auto& [name, value] : joints) names.push_back(name);
  std::vector<TrajectoryPoint> points;
  detail::for_each_sample(stages, joints, std::nullopt,
                          [&points](const detail::Sample& sample) { points.push_back(sample.state); });
  return {std::move(names), std::move(points)};
}
}  // namespace clearway
