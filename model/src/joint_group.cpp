#include "clearway/model/joint_group.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "clearway/core/internal/validate.hpp"
#include "clearway/model/internal/joint_travel.hpp"
#include "clearway/model/internal/normal_form.hpp"
#include "clearway/model/internal/sensor_noise.hpp"
#include "model/src/group_limits.hpp"

namespace clearway {
namespace {
using detail::number;
using detail::quote;

using detail::kEncoderNoise;

std::vector<std::string> independent_joints(const Robot& robot) {
  std::vector<std::string> names;
  for (const Joint& joint : robot.joints()) {
    if (detail::is_independent(joint)) names.push_back(joint.name);
  }
  return names;
}

std::vector<std::string> joints_of_group(const Robot& robot, std::string_view name) {
  const std::vector<NamedGroup>& groups = robot.description().groups;
  const auto group = std::ranges::find(groups, name, &NamedGroup::name);
  if (group == groups.end()) {
    throw InputError("the robot has no group named " + quote(name) +
                     (groups.empty() ? "; groups come from an SRDF, so give one, or list the joints"
                                     : detail::did_you_mean(name, detail::names_of(groups))));
  }
  if (group->joints.empty()) throw InputError("group " + quote(name) + " has no joint that can be planned");
  return group->joints;
}

void require_plannable(const Joint& joint) {
  if (joint.type == JointType::kFixed) {
    throw InputError("joint " + quote(joint.name) + " is fixed, so it cannot be planned; leave it out of the group");
  }
  if (joint.mimic) {
    throw InputError("joint " + quote(joint.name) + " mimics " + quote(joint.mimic->joint) + "; plan that one instead");
  }
}

/// The place of the joint that a value is given for.
std::size_t place_of_value(const Robot& robot, const std::string& name, double value) {
  const std::size_t index = robot.joint_index(name);
  if (!std::isfinite(value)) throw InputError("the value of joint " + quote(name) + " is not finite");
  if (robot.joints()[index].type == JointType::kFixed && std::abs(value) > kEncoderNoise) {
    throw InputError("joint " + quote(name) + " is fixed, so it cannot be at " + number(value) + "; leave it out");
  }
  return index;
}

void require_agreement(const Joint& joint, double value, const Mimic& mimic, double source) {
  const double expected = mimic.multiplier * source + mimic.offset;
  if (std::abs(value - expected) <= detail::play_of(joint)) return;
  throw InputError("joint " + quote(joint.name) + " is given " + number(value, 9) + ", but it mimics " +
                   quote(mimic.joint) + " with the multiplier " + number(mimic.multiplier) + ", which puts it at " +
                   number(expected, 9) + "; give only that joint");
}

/// Velocities or accelerations, which `kind` names, in the order of a group.
Config ordered_rates(const JointGroup& group, const std::vector<int>& variables, const JointValues& values,
                     const char* kind, double (*noise_of)(const Joint&)) {
  const Robot& robot = group.robot();
  Config rates = Config::Zero(group.size());
  for (const auto& [name, value] : values) {
    const std::size_t index = robot.joint_index(name);
    const Joint& joint = robot.joints()[index];
    if (!std::isfinite(value))
      throw InputError(std::string("the ") + kind + " of joint " + quote(name) + " is not finite");
    const bool follows = joint.mimic && variables[robot.joint_index(joint.mimic->joint)] >= 0;
    if (variables[index] >= 0) {
      rates[variables[index]] = value;
    } else if (!follows && std::abs(value) > noise_of(joint)) {
      throw InputError("joint " + quote(name) + " is outside the group, so it must be still, but its " + kind + " is " +
                       number(value) + "; add it to the group, or wait until it has stopped");
    }
  }
  return rates;
}

JointValues held_values(const Robot& robot, const std::vector<int>& variables, const JointValues& given) {
  JointValues held;
  for (std::size_t j = 0; j < variables.size(); ++j) {
    const Joint& joint = robot.joints()[j];
    if (variables[j] >= 0 || !detail::is_independent(joint)) continue;
    const auto found = given.find(joint.name);
    held.emplace(joint.name, found != given.end() ? found->second : std::clamp(0.0, joint.lower, joint.upper));
  }
  for (const auto& [name, value] : given) {
    const Joint& joint = robot.joints()[place_of_value(robot, name, value)];
    const std::optional<Mimic>& mimic = joint.mimic;
    if (!mimic) continue;
    if (const auto source = held.find(mimic->joint); source != held.end()) {
      require_agreement(joint, value, *mimic, source->second);
    }
  }
  return held;
}
}  // namespace

struct JointGroup::Data {
  Data(Robot its_robot, std::vector<std::string> names, GroupOptions given)
      : robot(std::move(its_robot)), joint_names(std::move(names)), options(std::move(given)) {}

  Robot robot;
  std::vector<std::string> joint_names;
  GroupOptions options;
  std::vector<int> variables{};  ///< The place in the group of each of the robot's joints, or -1.
  JointLimits limits{};
  JointValues held{};
  std::vector<std::string> warnings{};
  mutable JointValues guessed{};  ///< Measured when it is first asked for, as most groups are never planned for.
  mutable std::once_flag guessed_once{};
};

// NOLINTBEGIN(performance-unnecessary-value-param): `robot` cannot be moved while the next argument reads it.
JointGroup::JointGroup(Robot robot, const GroupOptions& options)
    : JointGroup(robot, independent_joints(robot), options) {}

JointGroup::JointGroup(Robot robot, std::string_view name, const GroupOptions& options)
    : JointGroup(robot, joints_of_group(robot, name), options) {}
// NOLINTEND(performance-unnecessary-value-param)

JointGroup::JointGroup(Robot robot, std::vector<std::string> joint_names, const GroupOptions& options) {
  const auto made = std::make_shared<Data>(std::move(robot), std::move(joint_names), options);
  Data& data = *made;
  data.variables.assign(data.robot.joints().size(), -1);
  std::vector<std::size_t> planned;
  for (const std::string& name : data.joint_names) {
    const std::size_t index = data.robot.joint_index(name);
    require_plannable(data.robot.joints()[index]);
    if (data.variables[index] >= 0) throw InputError("joint " + quote(name) + " is in the group twice");
    data.variables[index] = static_cast<int>(planned.size());
    planned.push_back(index);
  }
  data.limits = detail::group_limits(data.robot, planned, data.variables, options, data.warnings);
  data.held = held_values(data.robot, data.variables, options.held);
  data_ = made;
}

const Robot& JointGroup::robot() const { return data_->robot; }
const std::vector<std::string>& JointGroup::joint_names() const { return data_->joint_names; }
Eigen::Index JointGroup::size() const { return static_cast<Eigen::Index>(data_->joint_names.size()); }
const JointLimits& JointGroup::limits() const { return data_->limits; }
const JointValues& JointGroup::held() const { return data_->held; }
const GroupOptions& JointGroup::options() const { return data_->options; }
const std::vector<std::string>& JointGroup::warnings() const { return data_->warnings; }

const JointValues& JointGroup::guessed() const {
  std::call_once(data_->guessed_once, [this] {
    JointValues given = held();
    std::erase_if(given, [this](const auto& one) { return !options().held.contains(one.first); });
    if (given.size() == held().size()) return;
    const std::vector<detail::MountedShape> shapes = detail::link_shapes(robot());
    for (const auto& [name, value] : held()) {
      if (given.contains(name)) continue;
      data_->guessed[name] = detail::joint_travel(robot(), robot().joint_index(name), shapes, given);
    }
  });
  return data_->guessed;
}

JointGroup JointGroup::holding(const JointValues& state) const {
  GroupOptions changed = options();
  std::erase_if(changed.held, [this](const auto& one) { return !held().contains(one.first); });
  bool is_same = true;
  for (const auto& [name, value] : state) {
    if (!held().contains(name)) continue;
    const auto [place, added] = changed.held.try_emplace(name, value);
    is_same = is_same && !added && place->second == value;
    place->second = value;
  }
  return is_same ? *this : JointGroup(robot(), joint_names(), changed);
}

Config JointGroup::config(const JointValues& values) const {
  std::vector<std::string> missing;
  for (const std::string& name : joint_names()) {
    if (!values.contains(name)) missing.push_back(name);
  }
  if (missing.empty()) return config(values, Config::Zero(size()));
  for (const auto& [name, value] : values)
    place_of_value(robot(), name, value);  // A misspelt name is the likely cause.
  throw InputError("no value is given for " + detail::quote_all(missing) + "; every planned joint needs one");
}

Config JointGroup::config(const JointValues& values, ConfigView others) const {
  detail::require_config(others, size(), "the configuration");
  Config q = others;
  std::vector<std::pair<const Joint*, double>> unplanned;
  for (const auto& [name, value] : values) {
    const std::size_t index = place_of_value(robot(), name, value);
    if (const int variable = data_->variables[index]; variable >= 0) {
      q[variable] = value;
    } else {
      unplanned.emplace_back(&robot().joints()[index], value);
    }
  }
  for (const auto& [joint, value] : unplanned) {
    if (const std::optional<Mimic>& mimic = joint->mimic) {
      const int variable = data_->variables[robot().joint_index(mimic->joint)];
      require_agreement(*joint, value, *mimic, variable >= 0 ? q[variable] : held().at(mimic->joint));
    } else if (const auto at = held().find(joint->name);
               at != held().end() && std::abs(value - at->second) > kEncoderNoise) {
      throw InputError("joint " + quote(joint->name) + " is given " + number(value, 12) +
                       ", but it is outside the group and held at " + number(at->second, 12) +
                       "; add it to the group, hold it there, or leave it out");
    }
  }
  return q;
}

Config JointGroup::velocities(const JointValues& values) const {
  return ordered_rates(*this, data_->variables, values, "velocity", detail::velocity_noise_of);
}

Config JointGroup::accelerations(const JointValues& values) const {
  return ordered_rates(*this, data_->variables, values, "acceleration", detail::acceleration_noise_of);
}

const JointValues& JointGroup::state(std::string_view name) const {
  const std::vector<NamedState>& states = robot().description().states;
  const JointValues* best = nullptr;
  std::ptrdiff_t most = -1;
  for (const NamedState& state : states) {
    if (state.name != name) continue;
    if (!state.fault.empty()) throw InputError("state " + quote(name) + " " + state.fault);
    const auto count =
        std::ranges::count_if(joint_names(), [&](const auto& one) { return state.values.contains(one); });
    // Of two that set as much of this group, the one that sets less else.
    if (best == nullptr || count > most || (count == most && state.values.size() < best->size())) {
      best = &state.values;
      most = count;
    }
  }
  if (best != nullptr) return *best;
  throw InputError("the robot has no state named " + quote(name) +
                   (states.empty() ? "; states come from an SRDF, so give one, or give the joints' values"
                                   : detail::did_you_mean(name, detail::names_of(states))));
}
}  // namespace clearway
