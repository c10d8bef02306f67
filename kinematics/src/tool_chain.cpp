#include "kinematics/src/tool_chain.hpp"

#include "kinematics/src/turns.hpp"

namespace clearway::detail {
ToolChain::ToolChain(const JointGroup& group, std::string_view link, const Pose& X_LT)
    : variables_(group.size()), X_WR_(to_rigid(group.robot().description().X_WR)) {
  const FrameTree tree(group);
  const FrameTree::Placement& placement = tree.links[group.robot().link_index(link)];
  X_FT_ = placement.X_FL * to_rigid(X_LT);
  frames_ = tree.chain_to(placement.frame);
}

Rigid ToolChain::pose(const double* q) const {
  Rigid X_WF = X_WR_;
  for (const MovingFrame& frame : frames_) X_WF = frame_pose(X_WF, frame, frame.multiplier * q[frame.variable]);
  return X_WF * X_FT_;
}

Rigid ToolChain::pose(const double* q, Jacobian& jacobian) const {
  jacobian.setZero(6, variables_);
  Rigid X_WF = X_WR_;
  for (const MovingFrame& frame : frames_) {
    X_WF = frame_pose(X_WF, frame, frame.multiplier * q[frame.variable]);
    const Vec3 axis = frame.multiplier * X_WF.z;
    auto column = jacobian.col(frame.variable);
    column.head<3>() += to_eigen(frame.slides ? axis : cross(X_WF.p, axis));
    if (!frame.slides) column.tail<3>() += to_eigen(axis);
  }
  const Rigid X_WT = X_WF * X_FT_;
  // So far the columns are about the world's origin.
  for (auto column : jacobian.colwise()) column.head<3>() += to_eigen(cross(to_vec3(column.tail<3>()), X_WT.p));
  return X_WT;
}

ToolChain::Acceleration ToolChain::most_acceleration(const double* q, const double* speed, const double* acceleration,
                                                     double duration) const {
  Acceleration most{0, 0};
  double reach = norm(X_FT_.p);
  double origin_speed = 0;
  double spin = 0;
  for (std::size_t i = frames_.size(); i-- > 0;) {
    const MovingFrame& frame = frames_[i];
    const double gain = std::abs(frame.multiplier);
    const double w = gain * speed[frame.variable];
    const double alpha = gain * acceleration[frame.variable];
    if (frame.slides) {
      most.origin += alpha;
      origin_speed += w;
      reach += gain * std::abs(q[frame.variable]) + w * duration;
    } else {
      most.origin += (alpha + w * w) * reach + 2 * w * origin_speed;
      most.axis += alpha + w * w + 2 * w * spin;
      origin_speed += w * reach;
      spin += w;
    }
    reach += norm(frame.X_PJ.p);
  }
  return most;
}
}  // namespace clearway::detail
