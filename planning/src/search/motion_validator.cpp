#include "planning/src/search/motion_validator.hpp"

#include <algorithm>
#include <numbers>
#include <set>

namespace clearway::detail {
namespace {
/// Searches keep to where this share of each torque limit holds the robot still. More leaves less for moving.
constexpr double kUsableTorque = 0.95;
constexpr int kProjectionSteps = 10;
}  // namespace

MotionValidator::MotionValidator(MoveProblem move, std::uint64_t seed, Deadline until, double wanted_clearance)
    : problem(std::move(move)),
      clearance(wanted_clearance),
      constraints(problem.constraints),
      random(seed),
      deadline(std::move(until)),
      low(problem.start),
      high(problem.start),
      table_(table_of(*problem.world)) {
  if (const auto& torque = problem.torque)
    holding_ = torque->with(TorqueConstraint::Mode::kHoldingSampled, kUsableTorque * torque->limits());
  admit(problem.start);
  reset_clearance();
}

void MotionValidator::admit(const Config& q) {
  if (holding_ && problem.torque) {
    const Config needed = (holding_->holding(q).cwiseAbs() + problem.torque->limits()) / 2;
    holding_ = holding_->with(TorqueConstraint::Mode::kHoldingSampled, holding_->limits().cwiseMax(needed));
  }
  for (Eigen::Index j = 0; j < q.size(); ++j) {
    const double room = std::isfinite(problem.limits.lower[j]) ? 4 * std::numbers::pi : std::numbers::pi;
    low[j] = std::max(problem.limits.lower[j], std::min(low[j], q[j] - room));
    high[j] = std::min(problem.limits.upper[j], std::max(high[j], q[j] + room));
  }
}

void MotionValidator::admit(const std::vector<Resting>& resting) {
  for (const Resting& one : resting) {
    if (one.contact.still) table_.set(one.contact.pair, {PairRule::kAllowed});
  }
}

void MotionValidator::make_room(const Config& q) {
  if (clearance == 0) return;
  for (const Contact& contact : contacts(query(), q.data(), clearance / kShareOfEndDistance)) {
    if (contact.kind == PairKind::kObstacle && !contact.still)
      clear_table.cap_clearance(contact.pair, kShareOfEndDistance * contact.distance);
  }
}

void MotionValidator::reset_clearance() {
  clear_table = table_;
  clear_table.set_clearance(clearance);
}

ContactTable MotionValidator::arm_table(const std::vector<const ToolFrame*>& tools) const {
  ContactTable table = table_;
  table.set_clearance(clearance / kShareOfEndDistance);
  std::set<NamePair> links;
  for (const ToolFrame* tool : tools) links.emplace(tool->link, tool->base);
  const auto fixed_to = [this](const std::string& link) {
    return link.empty() ? std::vector<BodyId>()
                        : bodies_fixed_to(*problem.world, problem.group().robot().link_index(link));
  };
  for (const auto& [link, base] : links) {
    const std::vector<BodyId> of_base = fixed_to(base);
    for (const BodyId body : of_base) table.cap_clearance({body, ContactTable::kEveryObstacle}, 0);
    for (const BodyId body : fixed_to(link)) {
      table.cap_clearance({body, ContactTable::kEveryObstacle}, 0);
      for (const BodyId other : of_base) table.cap_clearance({body, other}, 0);
    }
  }
  return table;
}

bool MotionValidator::keeps_constraints(const Spline& curve) const {
  const auto holds = [&curve](const ConstraintPointer& constraint) { return holds_along(*constraint, curve); };
  return std::ranges::all_of(constraints, holds) && (!holding_ || holds_along(*holding_, curve));
}

bool MotionValidator::keeps_constraints(const double* from, const double* to) {
  if (!has_constraints()) return true;
  line_.set_line(from, to, static_cast<int>(low.size()));
  return keeps_constraints(line_);
}

bool MotionValidator::continuous_check(const Spline& curve) {
  deadline.check();
  const std::optional<Contact> contact = detail::continuous_check(clear_query(), curve, ContactSearch::kQuick);
  if (contact && contact->kind == PairKind::kSelf && std::ranges::count(hints.watched, contact->pair) == 0)
    hints.watched.push_back(contact->pair);
  return !contact;
}

bool MotionValidator::continuous_check(const double* from, const double* to) {
  line_.set_line(from, to, static_cast<int>(low.size()));
  return continuous_check(line_);
}

bool MotionValidator::is_valid(const Spline& curve) {
  return keeps_constraints(curve) && detail::sampled_check(clear_query(), curve, hints) && continuous_check(curve);
}

std::optional<Failure> MotionValidator::try_proof(const Trajectory& trajectory, MotionKind kind, MotionEnd end,
                                                  const ResolvedGoal* goal, std::optional<FollowTimes> follow_times) {
  const Leg leg{&problem, trajectory.duration(), goal, follow_times};
  return prove_motion(trajectory, {&leg, 1}, kind, end, workspace, deadline).failure;
}

bool MotionValidator::project(Config& q) const {
  for (int step = 0; step < kProjectionSteps; ++step) {
    bool all = true;
    for (const ConstraintPointer& constraint : constraints) all = constraint->project(q, low, high) && all;
    if (all) return true;
  }
  return false;
}

double MotionValidator::max_step() const {
  double longest = std::numeric_limits<double>::infinity();
  for (const ConstraintPointer& constraint : constraints) longest = std::min(longest, constraint->max_step());
  return longest;
}
}  // namespace clearway::detail
