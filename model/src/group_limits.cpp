#include "model/src/group_limits.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/model/internal/joint_drive.hpp"
#include "clearway/model/internal/normal_form.hpp"
#include "clearway/model/internal/stated_limits.hpp"
#include "clearway/model/internal/torque_limits.hpp"

namespace clearway::detail {
namespace {
/// Velocity, acceleration, jerk or torque.
struct Rate {
  const char* name;
  RateLimit in_model;
  const char* default_text;
  const RateLimit* braking = nullptr;  ///< One limit serves for speeding up and for braking, so this one caps it.
};
constexpr Rate kVelocity{"velocity", kVelocityLimit, "0.5 rad/s (0.25 m/s if prismatic)"};
constexpr Rate kAcceleration{"acceleration", kAccelerationLimit, "1 rad/s^2 (0.5 m/s^2 if prismatic)",
                             &kDecelerationLimit};
constexpr Rate kJerk{"jerk", kJerkLimit, "one that takes 0.1 s to reach the acceleration limit"};
constexpr Rate kTorque{"torque", kEffortLimit, ""};
constexpr double kNoLimit = std::numeric_limits<double>::infinity();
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

/// The lowest that the model states for a joint. Infinite if it states none.
std::pair<double, const RateLimit*> model_limit(const Joint& joint, const Rate& rate) {
  const double own = (joint.*rate.in_model.value).value_or(kNoLimit);
  const double braking = rate.braking != nullptr ? (joint.*rate.braking->value).value_or(kNoLimit) : kNoLimit;
  return braking < own ? std::pair(braking, rate.braking) : std::pair(own, &rate.in_model);
}

std::optional<double> named_limit(const Joint& joint, const JointValues* by_name) {
  if (by_name == nullptr) return std::nullopt;
  const auto found = by_name->find(joint.name);
  return found != by_name->end() ? std::optional(found->second) : std::nullopt;
}

/// The limit that is given for `joint` by name, or else the model's. Infinite if there is neither.
double own_limit(const Joint& joint, const Rate& rate, const JointValues* by_name) {
  return named_limit(joint, by_name).value_or(model_limit(joint, rate).first);
}

void warn_of_raised(const Robot& robot, const Rate& rate, const JointValues* by_name,
                    std::vector<std::string>& warnings) {
  if (by_name == nullptr) return;
  for (const auto& [name, value] : *by_name) {
    const Joint& joint = robot.joints()[robot.joint_index(name)];
    const auto [stated, kind] = model_limit(joint, rate);
    if (value <= stated) continue;
    warnings.push_back(std::string("the ") + rate.name + " limit of joint " + quote(name) + " is raised to " +
                       number(value) + ", above the model's " + kind->name + " limit of " + number(stated) + " (" +
                       describe(joint.limit_sources.*kind->source) + ")");
  }
}

/// `limits` comes in holding the defaults.
Config rate_limits(const Robot& robot, const Members& members, const Rate& rate, const LimitOverride& given,
                   Config limits, std::vector<std::string>& warnings) {
  check_override(robot, rate, given);
  const auto* cap = std::get_if<double>(&given);
  const auto* by_name = std::get_if<JointValues>(&given);
  warn_of_raised(robot, rate, by_name, warnings);
  std::vector<std::string> assumed;
  for (Eigen::Index i = 0; i < limits.size(); ++i) {
    const Joint& joint = *members.planned[i];
    const double own = own_limit(joint, rate, by_name);
    if (cap != nullptr) {
      limits[i] = std::min(own, *cap);
    } else if (named_limit(joint, by_name) || joint.*rate.in_model.value || own < limits[i]) {
      limits[i] = own;
    } else {
      assumed.push_back(joint.name);
    }
  }
  for (const Follower& follower : members.followers) {
    const double limit = own_limit(*follower.joint, rate, by_name) / std::abs(follower.multiplier);
    if (limit < std::numeric_limits<double>::min()) {
      throw InputError(follower.joint->source, "mimic joint " + quote(follower.joint->name) + " has the multiplier " +
                                                   number(follower.multiplier) + ", which leaves its source no " +
                                                   rate.name + "; is the multiplier right?");
    }
    limits[follower.variable] = std::min(limits[follower.variable], limit);
  }
  if (!assumed.empty()) {
    warnings.push_back(std::string("no ") + rate.name + " limit is given for " + quote_all(assumed) + "; assuming " +
                       rate.default_text);
  }
  return limits;
}

bool is_on(const TorqueChoice& choice, bool by_default) {
  if (const auto* on = std::get_if<bool>(&choice)) return *on;
  return by_default || std::holds_alternative<JointValues>(choice);
}

Config planned_torques(const Robot& robot, const Members& members, const TorqueChoice& choice,
                       std::vector<std::string>& warnings) {
  if (!is_on(choice, false)) return {};
  const auto* by_name = std::get_if<JointValues>(&choice);
  if (by_name != nullptr) {
    check_override(robot, kTorque, *by_name);
    for (const auto& [name, value] : *by_name) {
      const std::optional<Mimic>& mimic = robot.joints()[robot.joint_index(name)].mimic;
      if (!mimic) continue;
      throw InputError("the torque limit names joint " + quote(name) + ", which has no motor, as it mimics " +
                       quote(mimic->joint) + "; limit that joint");
    }
  }
  warn_of_raised(robot, kTorque, by_name, warnings);
  Config limits(members.planned.size());
  std::vector<std::string> unlimited;
  for (Eigen::Index i = 0; i < limits.size(); ++i) {
    limits[i] = own_limit(*members.planned[i], kTorque, by_name);
    if (limits[i] == kNoLimit) unlimited.push_back(members.planned[i]->name);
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

  limits.velocity = rate_limits(robot, members, kVelocity, options.velocity, kDefaultVelocity * share, warnings);
  limits.acceleration =
      rate_limits(robot, members, kAcceleration, options.acceleration, kDefaultAcceleration * share, warnings);
  limits.jerk = rate_limits(robot, members, kJerk, options.jerk, limits.acceleration / kDefaultRampTime, warnings);
  limits.torque = planned_torques(robot, members, options.torque, warnings);
  apply_scale(members, kVelocity, scale, limits.velocity);
  apply_scale(members, kAcceleration, scale * scale, limits.acceleration);
  apply_scale(members, kJerk, scale * scale * scale, limits.jerk);
  return limits;
}

JointValues torque_limits(const JointGroup& group, const std::vector<std::string>& loaded_links) {
  const TorqueChoice& choice = group.options().torque;
  if (!is_on(choice, !loaded_links.empty())) return {};
  const Robot& robot = group.robot();
  const auto* by_name = std::get_if<JointValues>(&choice);
  JointValues limits = by_name != nullptr ? *by_name : JointValues();
  const auto keep = [&](const std::string& name) {
    if (const auto& effort = robot.joints()[robot.joint_index(name)].effort) limits.emplace(name, *effort);
  };
  for (const std::string& name : group.joint_names()) keep(name);
  for (const std::string& name : loaded_links) {
    for (std::size_t link = robot.find_link(name).value_or(0); link > 0;) {
      const Joint& joint = robot.joints()[link - 1];
      keep(driver_of(joint));
      link = robot.link_index(joint.parent);
    }
  }
  return limits;
}
}  // namespace clearway::detail
