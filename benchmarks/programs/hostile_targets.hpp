#pragma once
#include <limits>

#include "clearway/control/servo.hpp"
#include "clearway/core/internal/random.hpp"
#include "clearway/kinematics/forward.hpp"

namespace clearway::benchmark {
/// Seeded targets that try to crash an arm: bursts of jumps, rams at obstacles, noise, wild twists, NaN and silence.
class HostileTargets {
 public:
  HostileTargets(JointGroup group, const World& world, std::string link, double rate, std::uint64_t seed)
      : group_(std::move(group)), link_(std::move(link)), rate_(rate), random_(seed) {
    for (const Obstacle& body : world.obstacles()) obstacles_.emplace_back(body.X_WB.translation());
    if (obstacles_.empty()) obstacles_.emplace_back(0, 0, 0);
  }

  const ServoTarget& next(const Config& q) {
    constexpr int kKinds = 10;
    const bool begins = --left_ <= 0;
    if (begins) {
      kind_ = random_.below(kKinds);
      left_ = 1 + static_cast<int>(rate_ * random_.uniform(0, kind_ < 6 ? 1.5 : 0.2));
    }
    if (begins || kind_ == 6) target_ = make(q);
    return target_;
  }

 private:
  Eigen::Vector3d vector(double size) {
    Eigen::Vector3d made;
    for (double& value : made) value = random_.uniform(-size, size);
    return made;
  }

  Config config(double beyond) {
    Config q(group_.size());
    for (Eigen::Index j = 0; j < q.size(); ++j) {
      q[j] = random_.uniform(std::max(group_.limits().lower[j], -7.0) - beyond,
                             std::min(group_.limits().upper[j], 7.0) + beyond);
    }
    return q;
  }

  ServoTarget make(const Config& q) {
    Pose X_WL = link_pose(group_, link_, q);
    const Eigen::Vector3d obstacle = obstacles_[random_.below(static_cast<int>(obstacles_.size()))];
    switch (kind_) {
      case 0:
      case 6:
        return JointTarget{config(0.5)};
      case 1:
        return PoseTarget{link_, link_pose(group_, link_, config(0))};
      case 2:
      case 3:
        X_WL.translation() = obstacle + vector(0.1);
        return PoseTarget{link_, X_WL};
      case 4:
        return TwistTarget{link_, 3 * (obstacle - X_WL.translation()), vector(0.5)};
      case 5:
        return TwistTarget{link_, vector(2), vector(5)};
      case 7:
        return TwistTarget{link_, vector(1e300), vector(1e300)};
      case 8:
        return JointTarget{config(0) * (random_.below(2) == 0 ? 1e300 : std::numeric_limits<double>::quiet_NaN())};
      default:
        return {};
    }
  }

  JointGroup group_;
  std::string link_;
  double rate_;
  detail::Random random_;
  std::vector<Eigen::Vector3d> obstacles_;
  ServoTarget target_;
  int kind_ = 0;
  int left_ = 0;
};
}  // namespace clearway::benchmark
