#include "clearway/kinematics/internal/tool_chain.hpp"

#include <algorithm>

#include "clearway/kinematics/internal/turns.hpp"

namespace clearway::detail {
ToolChain::ToolChain(const JointGroup& group, std::string_view link, const Pose& X_LT, std::string_view base)
    : variables_(group.size()), X_WR_(base.empty() ? to_rigid(group.robot().description().X_WR) : Rigid::identity()) {
  const Robot& robot = group.robot();
  FrameTree::Chain chain =
      FrameTree(group).chain_between(base.empty() ? 0 : robot.link_index(base), robot.link_index(link));
  X_FT_ = chain.X_FL * to_rigid(X_LT);
  frames_ = std::move(chain.frames);
}

std::vector<Eigen::Index> ToolChain::joints() const {
  std::vector<Eigen::Index> places;
  for (const MovingFrame& frame : frames_) {
    if (std::ranges::count(places, frame.variable) == 0) places.push_back(frame.variable);
  }
  return places;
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

Vec3 ToolChain::velocity(const double* q, const double* v) const {
  Rigid X_WF = X_WR_;
  Vec3 at_origin{0, 0, 0};
  Vec3 spin{0, 0, 0};
  for (const MovingFrame& frame : frames_) {
    X_WF = frame_pose(X_WF, frame, frame.multiplier * q[frame.variable]);
    const Vec3 rate = frame.multiplier * v[frame.variable] * X_WF.z;
    at_origin = at_origin + (frame.slides ? rate : cross(X_WF.p, rate));
    if (!frame.slides) spin = spin + rate;
  }
  return at_origin + cross(spin, X_WF.apply(X_FT_.p));
}

ToolChain::Acceleration ToolChain::max_acceleration(const double* q, const double* speed, const double* acceleration,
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

double ToolChain::max_jerk(const double* q, const double* speed, const double* acceleration, const double* jerk,
                           double duration) const {
  // The origin is a sum of offsets, each turned by some of the joints. Leibniz's rule bounds each as if by them all.
  struct Sums {
    double speed = 0, acceleration = 0, jerk = 0;
  };
  Sums turns;
  Sums slides;
  double reach = norm(X_FT_.p);
  for (const MovingFrame& frame : frames_) {
    const double gain = std::abs(frame.multiplier);
    const int j = frame.variable;
    Sums& sums = frame.slides ? slides : turns;
    sums = {sums.speed + gain * speed[j], sums.acceleration + gain * acceleration[j], sums.jerk + gain * jerk[j]};
    reach += norm(frame.X_PJ.p) + (frame.slides ? gain * (std::abs(q[j]) + speed[j] * duration) : 0);
  }
  const double w = turns.speed;
  return reach * (turns.jerk + 3 * turns.acceleration * w + w * w * w) +
         3 * slides.speed * (turns.acceleration + w * w) + 3 * slides.acceleration * w + slides.jerk;
}
}  // namespace clearway::detail
