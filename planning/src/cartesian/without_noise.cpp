#include "planning/src/cartesian/without_noise.hpp"

#include "clearway/kinematics/internal/turns.hpp"

namespace clearway::detail {
namespace {
/// Poses in a row that are within this share of the tolerance of their mean are replaced by it. More smooths more noise
/// away, and cuts more off a corner.
constexpr double kCluster = 0.5;
constexpr double kDetail = 0.04;
/// The share of its length that a path must lose by that.
constexpr double kNoticeable = 0.01;
}  // namespace

std::shared_ptr<const ToolPath> path_without_noise(const ResolvedGoal& goal) {
  const std::shared_ptr<const ToolPath>& path = goal.following->path;
  const std::vector<ToolPath::Vertex> vertices = path->polyline(kDetail);
  const PoseGoal& last = goal.poses.front().pose;
  PathGoal fewer{.poses = {{to_pose(path->pose(0))}},
                 .blend = path->blend(),
                 .free_axis = last.free_axis,
                 .position_tolerance = last.position_tolerance,
                 .orientation_tolerance = last.orientation_tolerance};
  // Each is reached from the one before, so that what is free does not turn.
  const auto add = [&](const Rigid& X_BT) {
    const Rigid before = to_rigid(fewer.poses.back().X_FT);
    const Rigid steady = turned(before, path->turn_to(before, X_BT));
    fewer.poses.push_back({to_pose({steady.x, steady.y, steady.z, X_BT.p})});
    fewer.poses.back().X_FT.linear() =
        Eigen::Quaterniond(Eigen::Matrix3d(fewer.poses.back().X_FT.linear())).normalized().toRotationMatrix();
  };
  Rigid mean = path->pose(0);
  double count = 0;
  for (auto vertex = vertices.begin() + 1; vertex + 1 != vertices.end(); ++vertex) {
    const Rigid X_BT = path->pose(vertex->place);
    const Eigen::Vector3d turn = path->turn_to(mean, X_BT);
    if (count > 0 && norm(X_BT.p - mean.p) < kCluster * path->tolerance().position &&
        turn.norm() < kCluster * path->tolerance().orientation) {
      mean = turned(mean, turn / ++count);
      mean.p = mean.p + 1 / count * (X_BT.p - mean.p);
      continue;
    }
    if (count > 0) add(mean);
    mean = X_BT;
    count = 1;
  }
  if (count > 0) add(mean);
  add(path->pose(path->end()));
  if (fewer.poses.size() >= vertices.size()) return path;
  const auto smoother = std::make_shared<const ToolPath>(fewer, Pose::Identity());
  return smoother->end() < (1 - kNoticeable) * path->end() ? smoother : path;
}
}  // namespace clearway::detail
