#include "planning/src/proof/motion_proof.hpp"

#include <algorithm>
#include <array>

#include "clearway/core/internal/text.hpp"
#include "clearway/trajectory/internal/slow_down.hpp"
#include "clearway/trajectory/internal/splice.hpp"
#include "planning/src/constraints/constraint.hpp"
#include "planning/src/constraints/line.hpp"

namespace clearway::detail {
namespace {
CheckResult limit_fault(double time, const std::string& joint, const char* kind, double limit, double value) {
  return fault_at(Status::kLimitBreach, time,
                  "takes joint " + quote(joint) + " past its " + kind + " limit of " + number(limit) + ", by " +
                      number(std::abs(value - limit), 3) + " to " + number(value));
}

std::optional<CheckResult> torque_fault(const Problem& problem, const Trajectory& trajectory) {
  const std::optional<Loads>& loads = problem.conditions.loads();
  const std::optional<double> time = loads ? loads->first_doubt(trajectory) : std::nullopt;
  if (!loads || !time) return std::nullopt;
  const Config& limits = loads->limits();
  const TrajectoryPoint at = trajectory.sample(*time);
  Eigen::Index j = 0;
  loads->torques(at.positions, at.velocities, at.accelerations).cwiseAbs().cwiseQuotient(limits).maxCoeff(&j);
  std::vector<TorquePeak> peaks(limits.size());
  loads->raise_peaks(trajectory, peaks);
  return limit_fault(*time, loads->joint_names()[j], "torque", limits[j], std::max(peaks[j].torque, limits[j]));
}

std::optional<CheckResult> tilt_fault(const Tilt& tilt, const Trajectory& trajectory) {
  constexpr int kSamples = 1000;
  const bool still = trajectory.points().size() == 1;
  Config worst = trajectory.points().front().positions;
  if (still && tilt.holds(worst.data())) return std::nullopt;
  Spline curve;
  if (!still) curve.set_trajectory(trajectory);
  const std::optional<double> time = still ? trajectory.duration() : tilt.first_doubt(curve, Rigour::kThorough);
  if (!time) return std::nullopt;
  for (int i = 0; i <= kSamples; ++i) {
    const Config q = trajectory.sample(*time + (trajectory.duration() - *time) * i / kSamples).positions;
    if (tilt.angle(q.data()) > tilt.angle(worst.data())) worst = q;
  }
  return fault_at(Status::kConstraintBreach, *time,
                  "breaks a constraint: at its worst it " + tilt.describe(worst.data()));
}

std::optional<CheckResult> line_fault(const JointGroup& group, const ResolvedGoal& target,
                                      const Trajectory& trajectory) {
  if (!target.line_speed || trajectory.points().size() == 1) return std::nullopt;
  const ResolvedPose& goal = target.poses.front();
  const ToolChain chain(group, goal.tool.link, goal.tool.X_LT);
  const Line line(goal, chain.pose(trajectory.points().front().positions.data()),
                  chain.pose(trajectory.points().back().positions.data()));
  const std::optional<Line::Doubt> doubt = line.first_doubt(chain, trajectory, *target.line_speed);
  return doubt ? std::optional(fault_at(Status::kConstraintBreach, doubt->time, doubt->what)) : std::nullopt;
}
}  // namespace

CheckResult fault_at(Status status, double time, const std::string& what) {
  return {status, "at " + number(time) + " s the trajectory " + what, time};
}

std::optional<CheckResult> first_fault(Problem& problem, const Trajectory& trajectory, const std::vector<Leg>& legs,
                                       const EndRules& rules) {
  const double begin = trajectory.points().front().time;
  if (const auto excess = held_excess(problem.group)) return fault_at(Status::kLimitBreach, begin, "holds " + *excess);
  std::optional<CheckResult> first;
  const auto note = [&first](std::optional<CheckResult> fault) {
    if (fault && (!first || fault->time < first->time)) first = std::move(fault);
  };
  const auto note_contact = [&](const Trajectory& part, const EndRules& ends) {
    if (const auto contact = first_contact(problem, part, ends))
      note(fault_at(Status::kCollision, contact->time, describe(*contact, problem.world.margin())));
  };
  if (const std::optional<LimitBreach> breach = first_limit_breach(problem.group, trajectory)) {
    constexpr std::array kKinds{"position", "velocity", "acceleration", "jerk"};
    note(limit_fault(breach->time, breach->joint, kKinds.at(static_cast<std::size_t>(breach->kind)), breach->limit,
                     breach->value));
    // Past a breach the curve may be wild, and a contact there would not be the first fault.
    EndRules cut_short{rules.leaving, {}};
    cut_short.leaving.may_stay = true;
    if (breach->time > begin) note_contact(slice(trajectory, begin, breach->time), cut_short);
    return first;
  }
  note_contact(trajectory, rules);
  note(torque_fault(problem, trajectory));
  double from = begin;
  for (const Leg& leg : legs) {
    const Trajectory part = slice(trajectory, from, leg.until);
    from = leg.until;

    for (const Tilt& tilt : *leg.tilts) note(tilt_fault(tilt, part));
    if (leg.target == nullptr) continue;
    if (const auto miss = miss_of(problem.group, *leg.target, part.points().back().positions)) {
      note(fault_at(Status::kWrongEnd, leg.until, "ends with " + *miss + " from the goal"));
    } else {
      note(line_fault(problem.group, *leg.target, part));
    }
  }
  return first;
}

std::optional<CheckResult> first_fault(Problem& problem, const Trajectory& trajectory, const EndRules& rules) {
  return first_fault(problem, trajectory, {{trajectory.duration(), &problem.conditions.tilts()}}, rules);
}

Trajectory within_limits(const Problem& problem, const Trajectory& trajectory, std::vector<double>& marks) {
  const std::optional<Loads>& loads = problem.conditions.loads();
  TorqueLimits torques;
  if (loads)
    torques = {loads->limits(),
               [&loads](const Config& q, const Config& v, const Config& a) { return loads->torques(q, v, a); }};
  return slow_down(trajectory, problem.group, torques, marks);
}

Trajectory within_limits(const Problem& problem, const Trajectory& trajectory) {
  std::vector<double> marks;
  return within_limits(problem, trajectory, marks);
}
}  // namespace clearway::detail
