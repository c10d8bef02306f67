#include "planning/src/proof/set_timing.hpp"

#include <array>

#include "clearway/trajectory/internal/splice.hpp"
#include "planning/src/proof/standing.hpp"

namespace clearway::detail {
namespace {
/// Of velocity, acceleration and jerk on a quintic from rest to rest, over a unit of distance and of time.
constexpr std::array kPeaks{1.875, 5.773503, 60.0};

Spline quintic(const MoveProblem& problem, const Config& end, double seconds) {
  Spline curve;
  curve.set_trajectory({problem.group().joint_names(), {at_rest(problem.start), at_rest(end, seconds)}});
  return curve;
}

bool is_stated(const LimitOverride& given, const Joint& joint, const std::optional<double>& in_model) {
  const auto* by_name = std::get_if<JointValues>(&given);
  return in_model || std::holds_alternative<double>(given) || (by_name != nullptr && by_name->contains(joint.name));
}

/// The limit that needs most time. Its "value" is the peak of a motion that takes a second.
struct Tightest {
  double seconds = 0;
  int order = 1;
  Failure failure{};

  void offer(FailureKind kind, const std::string& name, double peak, double limit, int derivative) {
    const double needed = std::pow(peak / limit, 1.0 / derivative);
    if (needed > seconds) *this = {needed, derivative, {kind, {name}, {{"value", peak}, {"limit", limit}}}};
  }
};

double sampled_peak_speed(const ToolChain& chain, const Spline& curve) {
  constexpr int kSamples = 200;
  constexpr double kRoomForProof = 1.01;
  TrajectoryPoint state;
  double peak = 0;
  for (int i = 1; i < kSamples; ++i) {
    curve.evaluate(curve.end() * i / kSamples, state);
    peak = std::max(peak, norm(chain.velocity(state.positions.data(), state.velocities.data())));
  }
  return kRoomForProof * peak;
}
}  // namespace

Outcome<double> time_set(const MoveProblem& problem, const Config& end, double stated, const Deadline& deadline) {
  const JointGroup& group = problem.group();
  const JointLimits& limits = group.limits();
  Tightest tightest;
  for (Eigen::Index j = 0; j < end.size(); ++j) {
    const Joint& joint = group.robot().joints()[group.robot().joint_index(group.joint_names()[j])];
    const double way = std::abs(end[j] - problem.start[j]);
    tightest.offer(FailureKind::kVelocityLimit, joint.name, kPeaks[0] * way, limits.velocity[j], 1);
    if (is_stated(group.options().acceleration, joint, joint.acceleration) || joint.deceleration)
      tightest.offer(FailureKind::kAccelerationLimit, joint.name, kPeaks[1] * way, limits.acceleration[j], 2);
    if (is_stated(group.options().jerk, joint, joint.jerk))
      tightest.offer(FailureKind::kJerkLimit, joint.name, kPeaks[2] * way, limits.jerk[j], 3);
  }
  std::vector<ConstraintPointer> caps;
  for (const auto& [link, speed] : problem.speed_limits) {
    const ToolFrame tool(group, problem.cell.world(), link);
    const ToolChain chain = tool.chain(group);
    if (chain.joints().empty()) continue;
    tightest.offer(FailureKind::kToolSpeed, link, sampled_peak_speed(chain, quintic(problem, end, 1)), speed, 1);
    caps.push_back(make_max_speed(group, tool, speed));
  }
  const double least = std::ceil(tightest.seconds * 1e3) / 1e3;
  if (stated > 0 && stated < tightest.seconds) {
    tightest.failure.amounts["value"] /= std::pow(stated, tightest.order);
    tightest.failure.amounts["duration"] = least;
    return tightest.failure;
  }
  const double seconds = stated > 0 ? stated : least;
  for (const ConstraintPointer& cap : caps) {
    if (seconds == 0) break;
    if (auto failure = prove_constraint(*cap, quintic(problem, end, seconds), 0, seconds, deadline)) return *failure;
  }
  return seconds;
}

std::optional<Failure> prove_set_among_movers(const Query& query, const MoveProblem& problem, const Config& end,
                                              double seconds) {
  if (!query.clock || !has_movers(query.world)) return std::nullopt;
  for (const Config* q : {&problem.start, &end}) {
    if (auto failure = prove_waiting(query, *q, seconds)) return failure;
  }
  if (seconds == 0) return std::nullopt;
  const Spline curve = quintic(problem, end, seconds);
  const std::optional<Contact> contact = moving_check(query, curve, ContactSearch::kFirst);
  if (!contact) return std::nullopt;
  Config q(end.size());
  curve.evaluate(contact->time, q.data());
  return timed_failure(query, q, *contact);
}
}  // namespace clearway::detail
