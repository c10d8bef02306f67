#include "model/src/group_limits.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/model/internal/normal_form.hpp"

namespace clearway::detail {
namespace {
/// Velocity, acceleration, jerk or torque.
struct Rate {
  const char* name;
  std::optional<double> Joint::*in_model;
  const char* default_text;
};
constexpr Rate kVelocity{"velocity", &Joint::velocity, "0.5 rad/s (0.25 m/s if prismatic)"};
constexpr Rate kAcceleration{"acceleration", &Joint::acceleration, "1 rad/s^2 (0.5 m/s^2 if prismatic)"};
constexpr Rate kJerk{"jerk", &Joint::jerk, "one that takes 0.1 s to reach the acceleration limit"};
constexpr Rate kTorque{"torque", &Joint::effort, ""};
constexpr double kDefaultVelocity = 0.5;
constexpr double kDefaultAcceleration = 1;
constexpr double kPrismaticShare = 0.5;
constexpr double kDefaultRampTime = 0.1;

/// A joint that moves with a planned one.
struct Follower {
  const Joint* joint;
  Eigen::Index variable;
  double multiplier;
  double offset;
};

struct Members {
  std::vector<const Joint*> planned;
  std::vector<Follower> followers;
};

bool is_positive(double value) { return std::isfinite(value) && value > 0; }

void check_override(const Robot& robot, const Rate& rate, const LimitOverride& given) {
  const auto limit = [&rate] { return std::string("the ") + rate.name + " limit"; };
  if (const auto* all = std::get_if<double>(&given); all != nullptr && !is_positive(*all)) {
    throw InputError(limit() + " is " + number(*all) + ", but it must be positive and finite");
  }
  const auto* by_name = std::get_if<JointValues>(&given);
  if (by_name == nullptr) return;
  for (const auto& [name, value] : *by_name) {
    const std::optional<std::size_t> index = robot.find_joint(name);
    if (!index) {
      throw InputError(limit() + " names " + quote(name) + ", but the robot has no such joint" +
                       did_you_mean(name, names_of(robot.joints())));
    }
    if (robot.joints()[*index].type == JointType::kFixed) {
      throw InputError(limit() + " names joint " + quote(name) + ", which is fixed; leave it out");
    }
    if (!is_positive(value)) {
      throw InputError(limit() + " of joint " + quote(name) + " is " + number(value) +
                       ", but it must be positive and finite; to keep a joint still, leave it out of the group");
    }
  }
}

/// The limit that an override gives `joint` by name, or else the model's.
std::optional<double> own_limit(const Joint& joint, const Rate& rate, const LimitOverride& given) {
  if (const auto* by_name = std::get_if<JointValues>(&given)) {
    if (const auto found = by_name->find(joint.name); found != by_name->end()) return found->second;
  }
  return joint.*rate.in_model;
}

/// `limits` comes in holding the defaults.
Config rate_limits(const Members& members, const Rate& rate, const LimitOverride& given, Config limits,
                   std::vector<std::string>& warnings) {
  std::vector<std::string> assumed;
  Eigen::Index i = 0;
  for (const Joint* joint : members.planned) {
    const auto* all = std::get_if<double>(&given);
    if (const std::optional<double> limit = all != nullptr ? *all : own_limit(*joint, rate, given)) {
      limits[i] = *limit;
    } else {
      assumed.push_back(joint->name);
    }
    ++i;
  }
  for (const Follower& follower : members.followers) {
    if (const std::optional<double> limit = own_limit(*follower.joint, rate, given)) {
      limits[follower.variable] = std::min(limits[follower.variable], *limit / std::abs(follower.multiplier));
    }
  }
  if (!assumed.empty()) {
    warnings.push_back(std::string("no ") + rate.name + " limit is given for " + quote_all(assumed) + "; assuming " +
                       rate.default_text);
  }
  return limits;
}

Config torque_limits(const Robot& robot, const Members& members, const std::variant<bool, JointValues>& choice,
                     std::vector<std::string>& warnings) {
  const auto* by_name = std::get_if<JointValues>(&choice);
  if (by_name == nullptr && !std::get<bool>(choice)) return {};
  const LimitOverride given = by_name != nullptr ? LimitOverride(*by_name) : LimitOverride();
  check_override(robot, kTorque, given);
  Config limits = Config::Constant(std::ssize(members.planned), std::numeric_limits<double>::infinity());
  std::vector<std::string> unlimited;
  for (Eigen::Index i = 0; i < limits.size(); ++i) {
    if (const double limit = own_limit(*members.planned[i], kTorque, given).value_or(0); limit > 0) {
      limits[i] = limit;
    } else {
      unlimited.push_back(members.planned[i]->name);
    }
  }
  if (!unlimited.empty()) {
    warnings.push_back("no torque limit is given for " + quote_all(unlimited) + ", so none is kept there");
  }
  if (std::ranges::none_of(robot.links(), [](const Link& link) { return link.inertial && link.inertial->mass > 0; })) {
    warnings.emplace_back("torque is limited, but no link has a mass; only that of attached bodies is counted");
  }
  return limits;
}

std::string range_text(double lower, double upper) { return "[" + number(lower) + ", " + number(upper) + "]"; }

void narrow_range(const Follower& follower, const Joint& source, JointLimits& limits,
                  std::vector<std::string>& warnings) {
  constexpr double kRounding = 1e-9;
  double& lower = limits.lower[follower.variable];
  double& upper = limits.upper[follower.variable];
  const double one_end = (follower.joint->lower - follower.offset) / follower.multiplier;
  const double other_end = (follower.joint->upper - follower.offset) / follower.multiplier;
  const double new_lower = std::max(lower, std::min(one_end, other_end));
  const double new_upper = std::min(upper, std::max(one_end, other_end));
  // Ends that differ only by the rounding of the division are left alone, so that a goal on a limit stays legal.
  if (new_lower <= lower + kRounding && new_upper >= upper - kRounding) return;
  const std::string subject = "the limits " + range_text(follower.joint->lower, follower.joint->upper) +
                              " of mimic joint " + quote(follower.joint->name);
  if (!(new_upper - new_lower > kRounding)) {
    warnings.push_back(subject + " would leave " + quote(source.name) + " no room to move, so they are ignored");
    return;
  }
  if (new_lower > lower + kRounding) lower = new_lower;
  if (new_upper < upper - kRounding) upper = new_upper;
  warnings.push_back(subject + " narrow the range of " + quote(source.name) + " to " + range_text(lower, upper));
}

void apply_scale(const Members& members, const Rate& rate, double factor, Config& limits) {
  limits *= factor;
  Eigen::Index i = 0;
  for (const Joint* joint : members.planned) {
    if (!std::isnormal(limits[i])) {
      throw InputError(std::string("the ") + rate.name + " limit of joint " + quote(joint->name) + " comes to " +
                       number(limits[i]) + ", which cannot be used; check the limits and their scale");
    }
    ++i;
  }
}
}  // namespace

JointLimits group_limits(const Robot& robot, const std::vector<std::size_t>& planned, const std::vector<int>& variables,
                         const GroupOptions& options, std::vector<std::string>& warnings) {
  const double scale = options.scale;
  if (!is_positive(scale) || scale > 1) {
    throw InputError("the scale of the limits is " + number(scale) + ", but it must be above 0 and at most 1");
  }
  check_override(robot, kVelocity, options.velocity);
  check_override(robot, kAcceleration, options.acceleration);
  check_override(robot, kJerk, options.jerk);

  const auto size = static_cast<Eigen::Index>(planned.size());
  JointLimits limits;
  limits.lower.resize(size);
  limits.upper.resize(size);
  Config share(size);
  Members members;
  for (const std::size_t index : planned) {
    const Joint& joint = robot.joints()[index];
    const int i = variables[index];
    members.planned.push_back(&joint);
    limits.lower[i] = joint.lower;
    limits.upper[i] = joint.upper;
    share[i] = joint.type == JointType::kPrismatic ? kPrismaticShare : 1;
  }
  for (const Joint& joint : robot.joints()) {
    if (!joint.mimic || joint.mimic->multiplier == 0) continue;
    const std::size_t source = robot.joint_index(joint.mimic->joint);
    if (variables[source] < 0) continue;
    members.followers.push_back({&joint, variables[source], joint.mimic->multiplier, joint.mimic->offset});
    narrow_range(members.followers.back(), robot.joints()[source], limits, warnings);
  }

  limits.velocity = rate_limits(members, kVelocity, options.velocity, kDefaultVelocity * share, warnings);
  limits.acceleration =
      rate_limits(members, kAcceleration, options.acceleration, kDefaultAcceleration * share, warnings);
  limits.jerk = rate_limits(members, kJerk, options.jerk, limits.acceleration / kDefaultRampTime, warnings);
  limits.torque = torque_limits(robot, members, options.torque, warnings);
  apply_scale(members, kVelocity, scale, limits.velocity);
  apply_scale(members, kAcceleration, scale * scale, limits.acceleration);
  apply_scale(members, kJerk, scale * scale * scale, limits.jerk);
  return limits;
}
}  // namespace clearway::detail
