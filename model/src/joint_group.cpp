#include "clearway/model/joint_group.hpp"

#include <algorithm>
#include <cmath>

#include "clearway/core/internal/validate.hpp"
#include "clearway/model/internal/normal_form.hpp"
#include "model/src/group_limits.hpp"

namespace clearway {
namespace {
using detail::number;
using detail::quote;

constexpr double kHeldTolerance = 1e-9;
constexpr double kMimicTolerance = 2e-6;  // Covers two values that were each printed to six decimals.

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
  if (robot.joints()[index].type == JointType::kFixed && std::abs(value) > kHeldTolerance) {
    throw InputError("joint " + quote(name) + " is fixed, so it cannot be at " + number(value) + "; leave it out");
  }
  return index;
}

void require_agreement(const std::string& name, double value, const Mimic& mimic, double source) {
  const double expected = mimic.multiplier * source + mimic.offset;
  if (std::abs(value - expected) <= kMimicTolerance * std::max(1.0, std::abs(mimic.multiplier))) return;
  throw InputError("joint " + quote(name) + " is given " + number(value, 9) + ", but it mimics " + quote(mimic.joint) +
                   ", which puts it at " + number(expected, 9) + "; give only that joint");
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
    const std::optional<Mimic>& mimic = robot.joints()[place_of_value(robot, name, value)].mimic;
    if (!mimic) continue;
    if (const auto source = held.find(mimic->joint); source != held.end()) {
      require_agreement(name, value, *mimic, source->second);
    }
  }
  return held;
}
}  // namespace

struct JointGroup::Data {
  Robot robot;
  std::vector<std::string> joint_names;
  std::vector<int> variables{};  ///< The place in the group of each of the robot's joints, or -1.
  JointLimits limits{};
  JointValues held{};
  std::vector<std::string> warnings{};
};

// NOLINTBEGIN(performance-unnecessary-value-param): `robot` cannot be moved while the next argument reads it.
JointGroup::JointGroup(Robot robot, const GroupOptions& options)
    : JointGroup(robot, independent_joints(robot), options) {}

JointGroup::JointGroup(Robot robot, std::string_view name, const GroupOptions& options)
    : JointGroup(robot, joints_of_group(robot, name), options) {}
// NOLINTEND(performance-unnecessary-value-param)

JointGroup::JointGroup(Robot robot, std::vector<std::string> joint_names, const GroupOptions& options) {
  Data data{std::move(robot), std::move(joint_names)};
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
  data_ = std::make_shared<const Data>(std::move(data));
}

const Robot& JointGroup::robot() const { return data_->robot; }
const std::vector<std::string>& JointGroup::joint_names() const { return data_->joint_names; }
Eigen::Index JointGroup::size() const { return static_cast<Eigen::Index>(data_->joint_names.size()); }
const JointLimits& JointGroup::limits() const { return data_->limits; }
const JointValues& JointGroup::held() const { return data_->held; }
const std::vector<std::string>& JointGroup::warnings() const { return data_->warnings; }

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
      require_agreement(joint->name, value, *mimic, variable >= 0 ? q[variable] : held().at(mimic->joint));
    } else if (const auto at = held().find(joint->name);
               at != held().end() && std::abs(value - at->second) > kHeldTolerance) {
      throw InputError("joint " + quote(joint->name) + " is given " + number(value, 12) +
                       ", but it is outside the group and held at " + number(at->second, 12) +
                       "; add it to the group, or leave it out");
    }
  }
  return q;
}

const JointValues& JointGroup::state(std::string_view name) const {
  const std::vector<NamedState>& states = robot().description().states;
  const JointValues* best = nullptr;
  std::ptrdiff_t most = -1;
  for (const NamedState& state : states) {
    if (state.name != name) continue;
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
