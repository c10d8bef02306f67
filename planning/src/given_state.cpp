#include "clearway/planning/internal/given_state.hpp"

#include <algorithm>

#include "clearway/collision/internal/queries.hpp"
#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/core/internal/validate.hpp"
#include "clearway/model/internal/sensor_noise.hpp"
#include "clearway/trajectory/internal/splice.hpp"

namespace clearway::detail {
TrajectoryPoint start_state(const JointGroup& group, ConfigView start, const Config& velocity,
                            const Config& acceleration) {
  require_checkable(start, group, "the start");
  TrajectoryPoint state = at_rest(start);
  if (velocity.size() > 0) state.velocities = velocity;
  if (acceleration.size() > 0) state.accelerations = acceleration;
  require_config(state.velocities, group.size(), "the start velocity");
  require_config(state.accelerations, group.size(), "the start acceleration");
  return state;
}

TrajectoryPoint without_noise(const JointGroup& group, TrajectoryPoint state) {
  // What is dropped from a planned joint reaches its controller as a step. So it is no more than a share of what a
  // held joint may show, and a share of its own limit.
  constexpr double kShareOfNoise = 0.2;
  constexpr double kShareOfLimit = 0.02;
  if (!is_moving(state)) return state;
  bool still = true;
  const auto settle = [&still](double& rate, double limit, double noise) {
    noise = std::min(kShareOfNoise * noise, kShareOfLimit * limit);
    still = still && std::abs(rate) <= noise;
    if (std::abs(rate) <= limit + noise) rate = std::clamp(rate, -limit, limit);
  };
  for (Eigen::Index j = 0; j < group.size(); ++j) {
    const Joint& joint = group.robot().joints()[group.robot().joint_index(group.joint_names()[j])];
    settle(state.velocities[j], group.limits().velocity[j], velocity_noise_of(joint));
    settle(state.accelerations[j], group.limits().acceleration[j], acceleration_noise_of(joint));
  }
  return still ? at_rest(state.positions) : state;
}

std::vector<Eigen::Index> group_order(const JointGroup& group, const std::vector<std::string>& names,
                                      const std::string& what) {
  if (!std::ranges::is_permutation(names, group.joint_names())) {
    throw InputError("the " + what + " has the joints " + quote_all(names) + ", but the group has " +
                     quote_all(group.joint_names()) + "; plan or check with a group of the same joints");
  }
  std::vector<Eigen::Index> order;
  for (const std::string& name : group.joint_names()) order.push_back(std::ranges::find(names, name) - names.begin());
  return order;
}

Trajectory in_group_order(const JointGroup& group, const Trajectory& trajectory) {
  if (trajectory.joint_names() == group.joint_names()) return trajectory;
  const std::vector<Eigen::Index> order = group_order(group, trajectory.joint_names(), "trajectory");
  std::vector<TrajectoryPoint> points;
  points.reserve(trajectory.points().size());
  for (const TrajectoryPoint& point : trajectory.points())
    points.push_back({point.time, point.positions(order), point.velocities(order), point.accelerations(order)});
  return {group.joint_names(), std::move(points)};
}
}  // namespace clearway::detail
