#include "planning/src/problem.hpp"

#include <algorithm>
#include <numbers>

#include "clearway/core/internal/text.hpp"
#include "clearway/model/internal/sensor_noise.hpp"
#include "planning/src/proof/premises.hpp"

namespace clearway::detail {
namespace {
constexpr double kStartSlack = 1e-4 + 1e-12;  // Encoder noise.
}  // namespace

Problem::Problem(const CollisionModel& prepared, const World& around, ConfigView q_start, std::uint64_t seed,
                 const std::vector<TiltConstraint>& constraints, const JointValues& idle_limits)
    : model(prepared),
      group(model.group()),
      world(around),
      checker(model, world),
      probe(checker),
      conditions(group, world, constraints, idle_limits),
      start(q_start),
      limits(group.limits()),
      low(start),
      high(start),
      random(seed) {
  require_sound_premises(group, world);
  require_checkable(start, group, "the start");
  limits.lower = limits.lower.cwiseMin(start);
  limits.upper = limits.upper.cwiseMax(start);
  take_in(start);
}

std::optional<Failure> Problem::start_failure() const {
  const JointLimits& stated = group.limits();
  for (Eigen::Index j = 0; j < start.size(); ++j) {
    if (const auto excess =
            describe_excess(group.joint_names()[j], start[j], stated.lower[j], stated.upper[j], kStartSlack)) {
      return Failure{Status::kStartOutOfLimits, "the start has " + *excess};
    }
  }
  if (const auto excess = held_excess(group)) return Failure{Status::kStartOutOfLimits, "the start holds " + *excess};
  std::optional<Failure> failure = conditions.breach(start, Status::kStartBreaksConstraint);
  if (failure) failure->message.insert(0, "the start ");
  return failure;
}

std::string Problem::describe_contacts(const Config& q) const {
  constexpr std::size_t kShown = 4;
  CollisionWorkspace workspace;
  const std::vector<Proximity> contacts = checker.contacts(q, workspace);
  std::string text;
  for (std::size_t i = 0; i < std::min(contacts.size(), kShown); ++i)
    text += (i == 0 ? "" : "; it ") + describe(contacts[i], world.margin());
  if (contacts.size() > kShown) text += "; and " + std::to_string(contacts.size() - kShown) + " more pairs touch";
  return text;
}

double Problem::least_time(const Config& from, const Config& to) const {
  double longest = 0;
  for (Eigen::Index j = 0; j < from.size(); ++j) {
    const double distance = std::abs(to[j] - from[j]);
    const double v = limits.velocity[j];
    const double a = limits.acceleration[j];
    longest = std::max(longest, distance * a > v * v ? distance / v + v / a : 2 * std::sqrt(distance / a));
  }
  return longest;
}

void Problem::take_in(const Config& q) {
  probe.make_room_at(q.data());
  conditions.take_in(q);
  for (Eigen::Index j = 0; j < q.size(); ++j) {
    const double room = std::isfinite(limits.lower[j]) ? 4 * std::numbers::pi : std::numbers::pi;
    low[j] = std::max(limits.lower[j], std::min(low[j], q[j] - room));
    high[j] = std::min(limits.upper[j], std::max(high[j], q[j] + room));
  }
}

std::string describe(const Proximity& contact, double margin) {
  constexpr double kTouching = 2e-6;
  const std::string text = "puts " + quote(contact.first) + " ";
  if (contact.distance < -kTouching) return text + millimetres(-contact.distance) + " inside " + quote(contact.second);
  if (contact.distance <= kTouching || margin == 0) return text + "in contact with " + quote(contact.second);
  return text + millimetres(contact.distance) + " from " + quote(contact.second) + ", where the margin is " +
         millimetres(margin);
}

std::optional<std::string> describe_excess(const std::string& joint, double value, double lower, double upper,
                                           double slack) {
  if (value >= lower - slack && value <= upper + slack) return std::nullopt;
  const double limit = value < lower ? lower : upper;
  return "joint " + quote(joint) + " at " + number(value) + ", which is " + number(std::abs(value - limit), 3) +
         " past its " + (value < lower ? "lower" : "upper") + " limit of " + number(limit);
}

std::optional<std::string> held_excess(const JointGroup& group) {
  for (const auto& [name, value] : group.held()) {
    const Joint& joint = group.robot().joints()[group.robot().joint_index(name)];
    if (auto excess = describe_excess(name, value, joint.lower, joint.upper, play_of(joint))) return excess;
  }
  for (const Joint& joint : group.robot().joints()) {
    const auto held = joint.mimic ? group.held().find(joint.mimic->joint) : group.held().end();
    if (!joint.mimic || held == group.held().end()) continue;
    const auto follow = [&joint](double value) { return joint.mimic->multiplier * value + joint.mimic->offset; };
    const Joint& source = group.robot().joints()[group.robot().joint_index(held->first)];
    const auto [least, most] = std::minmax({follow(source.lower), follow(source.upper)});
    // As in a planned group, limits that would leave the source no room to move are a slip in the description.
    if (!(std::min(most, joint.upper) - std::max(least, joint.lower) > 1e-9)) continue;
    const double slack = std::max(play_of(joint), std::abs(joint.mimic->multiplier) * play_of(source));
    if (auto excess = describe_excess(joint.name, follow(held->second), joint.lower, joint.upper, slack)) return excess;
  }
  return std::nullopt;
}

double length_of(const Path& path) {
  double length = 0;
  for (std::size_t i = 1; i < path.size(); ++i) length += (path[i] - path[i - 1]).norm();
  return length;
}
}  // namespace clearway::detail
