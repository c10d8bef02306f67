#pragma once
#include <cstdint>
#include <memory>
#include <vector>

#include "clearway/kinematics/internal/rigid.hpp"
#include "clearway/kinematics/inverse.hpp"

namespace clearway::detail {
/// @throws InputError if a tolerance, the pose or the free axis is malformed.
void require_valid(const PoseGoal& goal);
/// The same goal, no longer relative to the pose that its link has now.
[[nodiscard]] PoseGoal absolute(PoseGoal goal, const Rigid& X_WL);
/// The group's position limits, narrowed to the goal's bounds. @throws InputError if those are malformed, or leave
/// nothing.
[[nodiscard]] std::pair<Config, Config> bounds_of(const JointGroup& group, const PoseGoal& goal);

/// An endless, repeatable supply of IK solutions for one goal that is not relative. Belongs to one thread.
class IkStream {
 public:
  /// @param X_LT  The goal is for this frame on its link.
  /// @param locked  Places in the group of joints that must keep the values of `q_near`.
  /// @throws InputError if the goal or `q_near` is malformed.
  IkStream(const JointGroup& group, const PoseGoal& goal, ConfigView q_near, std::uint64_t seed,
           const Pose& X_LT = Pose::Identity(), const std::vector<int>& locked = {});
  IkStream(IkStream&&) noexcept;
  IkStream& operator=(IkStream&&) noexcept;
  ~IkStream();

  /// Does a bounded round of work (eight guesses, the very first being `q_near`) and appends what it found.
  /// A solution is inside the limits and within tolerance in double precision. Of values a whole turn apart, a joint
  /// takes the one nearest `q_near` that its limits allow; joints that do not move the link keep `q_near`'s values.
  void next(std::vector<Config>& solutions);
  /// Moves a solution through the goal's null space to about where it is nearest `target`, but no joint by much more
  /// than `longest` radians or their like. Returns how far it tried to go, and leaves `q` as it was if that failed.
  /// @param ease  By joint, the travel that counts for one unit of distance.
  double slide(Config& q, const Config& target, const Config& ease, double longest);
  /// The places in the group of the joints that move the link.
  [[nodiscard]] std::vector<int> joints() const;

  /// The errors of the guess that came nearest, for a message.
  struct Miss {
    double position;
    double orientation;
  };
  [[nodiscard]] Miss nearest_miss() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};
}  // namespace clearway::detail
