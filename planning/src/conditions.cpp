#include "planning/src/conditions.hpp"

#include <algorithm>
#include <limits>

#include "clearway/core/internal/text.hpp"
#include "clearway/model/internal/torque_limits.hpp"
#include "planning/src/proof/premises.hpp"

namespace clearway::detail {
namespace {
constexpr double kUsableShare = 0.95;
constexpr double kTorqueSampleStep = 0.1;

constexpr int kLevellingSteps = 10;
}  // namespace

Conditions::Conditions(const JointGroup& group, const World& world, const std::vector<TiltConstraint>& constraints,
                       const JointValues& idle_limits)
    : group_(group) {
  for (const TiltConstraint& constraint : constraints) tilts_.emplace_back(group, world, constraint);
  JointValues limits = torque_limits(group, loaded_links(world));
  limits.insert(idle_limits.begin(), idle_limits.end());
  if (!limits.empty()) usable_torque_ = kUsableShare * loads_.emplace(group, world, limits).limits();
}

std::optional<Failure> Conditions::breach(const Config& q, Status tilted) const {
  for (const Tilt& tilt : tilts_) {
    if (!tilt.holds(q.data())) return Failure{tilted, tilt.describe(q.data())};
  }
  if (!loads_) return std::nullopt;
  const Config& limits = loads_->limits();
  const Config needed = loads_->holding(q).cwiseAbs();
  Eigen::Index worst = 0;
  if (needed.cwiseQuotient(limits).maxCoeff(&worst) < 1) return std::nullopt;
  return Failure{Status::kLoadTooHeavy, "cannot even be held still: joint " + quote(loads_->joint_names()[worst]) +
                                            " needs a torque of " + number(needed[worst], 4) + ", but its limit is " +
                                            number(limits[worst])};
}

void Conditions::take_in(const Config& q) {
  if (!loads_) return;
  usable_torque_ = usable_torque_.cwiseMax((loads_->holding(q).cwiseAbs() + loads_->limits()) / 2);
}

bool Conditions::hold(const double* from, const double* to) {
  line_.set_line(from, to, static_cast<int>(group_.size()));
  return hold(line_);
}

bool Conditions::hold(const Spline& curve) const {
  Config q(curve.joints());
  const double begin = curve.time(0);
  const double duration = curve.time(curve.pieces()) - begin;
  if (!tilts_.empty()) {
    curve.evaluate(begin + duration / 2, q.data());  // Most that fail do so in the middle.
    const auto holds = [&](const Tilt& tilt) {
      return tilt.holds(q.data()) && !tilt.first_doubt(curve, Rigour::kQuick);
    };
    if (!std::ranges::all_of(tilts_, holds)) return false;
  }
  if (!loads_) return true;
  double travel = 0;
  for (int piece = 0; piece < curve.pieces(); ++piece) {
    travel +=
        Eigen::Map<const Config>(curve.speed(piece), q.size()).norm() * (curve.time(piece + 1) - curve.time(piece));
  }
  const int samples = 1 + static_cast<int>(std::min(travel / kTorqueSampleStep, 1000.0));
  for (int i = samples; i > 0; --i) {
    curve.evaluate(begin + duration * i / samples, q.data());
    if ((loads_->holding(q).array().abs() > usable_torque_.array()).any()) return false;
  }
  return true;
}

bool Conditions::level(Config& q, const Config& lower, const Config& upper) const {
  for (int step = 0; step < kLevellingSteps; ++step) {
    bool all = true;
    for (const Tilt& tilt : tilts_) all = tilt.level(q, lower, upper) && all;
    if (all) return true;
  }
  return false;
}

double Conditions::longest_step() const {
  double longest = std::numeric_limits<double>::infinity();
  for (const Tilt& tilt : tilts_) longest = std::min(longest, 2.5 * std::sqrt(tilt.room()));
  return longest;
}
}  // namespace clearway::detail
