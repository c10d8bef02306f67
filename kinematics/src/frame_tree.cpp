#include "clearway/kinematics/internal/frame_tree.hpp"

#include <utility>

#include "clearway/model/internal/joint_drive.hpp"

namespace clearway::detail {
namespace {
/// A frame at the origin whose z is `axis`.
Rigid frame_along(const Vec3& axis) {
  const Vec3 other = std::abs(axis.x) < 0.9 ? Vec3{1, 0, 0} : Vec3{0, 1, 0};
  const Vec3 side = cross(axis, other);
  const Vec3 y = (1 / norm(side)) * side;
  return {cross(y, axis), y, axis, {0, 0, 0}};
}

Rigid moved(const Rigid& X, bool slides, double value) {
  if (slides) return {X.x, X.y, X.z, X.p + value * X.z};
  const double c = std::cos(value);
  const double s = std::sin(value);
  return {c * X.x + s * X.y, c * X.y - s * X.x, X.z, X.p};
}

MovingFrame mounted(MovingFrame frame, const Rigid& X_PJ) {
  frame.X_PJ = X_PJ;
  std::size_t next = 0;
  for (const Vec3& column : {X_PJ.x, X_PJ.y, X_PJ.z, X_PJ.p}) {
    for (int axis = 0; axis < 3; ++axis) frame.X_PJ_float[next++] = static_cast<float>(column[axis]);
  }
  return frame;
}
}  // namespace

Rigid frame_pose(const Rigid& X_RP, const MovingFrame& frame, double value) {
  return moved(X_RP * frame.X_PJ, frame.slides, value);
}

FrameTree::FrameTree(const JointGroup& group) : variables(static_cast<int>(group.size())), frames(1), links(1) {
  const Robot& robot = group.robot();
  const std::vector<JointDrive> drives = joint_drives(group);
  for (std::size_t i = 0; i < drives.size(); ++i) {
    const Joint& joint = robot.joints()[i];
    const Placement parent = links[robot.link_index(joint.parent)];
    const Rigid X_FJ = parent.X_FL * to_rigid(joint.X_PJ);
    if (joint.type == JointType::kFixed) {
      links.push_back({parent.frame, X_FJ});
      continue;
    }
    // Z is the joint's frame with its axis turned to z.
    const bool slides = joint.type == JointType::kPrismatic;
    const Rigid X_JZ = frame_along(to_vec3(joint.axis));
    const Rigid X_FZ = moved(X_FJ * X_JZ, slides, drives[i].offset);
    const Rigid X_ZL = relative(X_JZ, Rigid::identity());
    if (drives[i].variable < 0) {
      links.push_back({parent.frame, X_FZ * X_ZL});
      continue;
    }
    links.push_back({static_cast<int>(frames.size()), X_ZL});
    frames.push_back(mounted({parent.frame, drives[i].variable, drives[i].multiplier, slides}, X_FZ));
  }
}

FrameTree::Chain FrameTree::chain_between(std::size_t base, std::size_t link) const {
  Chain chain;
  std::vector<int> outwards;
  // From the base to the fork, each joint is passed backwards.
  Rigid X_FP = relative(links[base].X_FL, Rigid::identity());
  for (int up = links[base].frame, down = links[link].frame; up != down;) {
    if (down > up) {
      outwards.push_back(std::exchange(down, frames[down].parent));
      continue;
    }
    const MovingFrame& frame = frames[std::exchange(up, frames[up].parent)];
    chain.frames.push_back(mounted({0, frame.variable, -frame.multiplier, frame.slides}, X_FP));
    X_FP = relative(frame.X_PJ, Rigid::identity());
  }
  chain.frames.reserve(chain.frames.size() + outwards.size());
  for (auto i = outwards.rbegin(); i != outwards.rend(); ++i)
    chain.frames.push_back(mounted(frames[*i], std::exchange(X_FP, Rigid::identity()) * frames[*i].X_PJ));
  chain.X_FL = X_FP * links[link].X_FL;
  return chain;
}

void FrameTree::forward(const double* q, Rigid* X_RF) const {
  X_RF[0] = Rigid::identity();
  for (std::size_t i = 1; i < frames.size(); ++i) {
    const MovingFrame& frame = frames[i];
    X_RF[i] = moved(X_RF[frame.parent] * frame.X_PJ, frame.slides, frame.multiplier * q[frame.variable]);
  }
}
}  // namespace clearway::detail
