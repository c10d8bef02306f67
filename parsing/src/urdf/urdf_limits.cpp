#include "parsing/src/urdf/urdf_limits.hpp"

#include <algorithm>
#include <limits>

#include "clearway/core/internal/text.hpp"
#include "clearway/model/internal/stated_limits.hpp"
#include "parsing/src/numbers.hpp"
#include "parsing/src/words.hpp"

namespace clearway::detail {
namespace {
constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// A number, which may be infinite. Nothing if the text is blank.
std::optional<double> limit_in(const XmlElement& element, std::string_view name, const std::string& text) {
  std::string_view rest = text;
  const std::string word = lower_case(take_word(rest));
  if (word.empty()) return std::nullopt;
  std::optional<double> value = parse_number(word);
  if (word == "inf" || word == "+inf") value = kInfinity;
  if (word == "-inf") value = -kInfinity;
  if (!value || !take_word(rest).empty())
    refuse(element, "the limit " + quote(name) + " is " + quote(text) + ", but must be a number such as 1.5");
  return value;
}

std::optional<double> limit_attribute(const XmlElement& element, std::string_view name) {
  const std::string* text = find_attribute(element, name);
  return text != nullptr ? limit_in(element, name, *text) : std::nullopt;
}

void read_rates(const XmlElement& limit, Joint& joint) {
  const LimitSource source{"limit", where(limit)};
  for (const RateLimit& rate : kRateLimits) {
    const double value = limit_attribute(limit, rate.name).value_or(0);
    // An effort of -1 is the exporters' "unknown". Of any other negative limit MoveIt takes the size.
    if (rate.value != &Joint::effort || value != -1) tighten_rate(joint, rate, value, source);
  }
  tighten_rate(joint, kAccelerationLimit, limit_attribute(limit, "drake:acceleration").value_or(0), source);
}

void read_soft_range(const XmlElement& controller, Joint& joint, WarningList& warnings) {
  const double lower = limit_attribute(controller, "soft_lower_limit").value_or(-kInfinity);
  const double upper = limit_attribute(controller, "soft_upper_limit").value_or(kInfinity);
  // Exporters write two zeros for "none", and macros take their margin off the two zeros of a continuous joint.
  if ((lower == 0 && upper == 0) || (joint.type == JointType::kContinuous && lower >= upper)) {
    if (joint.lower < joint.upper)
      warnings.add(controller, "the soft limits of joint " + quote(joint.name) + " span no range, and are ignored");
    return;
  }
  tighten_range(joint, lower, upper, {"safety_controller", where(controller)});
}

/// Reads the rates and soft limits, and narrows the range by every <limit> if the joint is `bounded`.
void read_statements(const XmlElement& element, bool bounded, Joint& joint, WarningList& warnings) {
  for (const XmlElement& child : element.children) {
    if (child.tag == "safety_controller") read_soft_range(child, joint, warnings);
    if (child.tag != "limit") continue;
    read_rates(child, joint);
    if (!bounded) continue;
    tighten_range(joint, find_number(child, "lower").value_or(-kInfinity),
                  find_number(child, "upper").value_or(kInfinity), {"limit", where(child)});
  }
}

const XmlElement* first_limit(const XmlElement& joint) {
  const auto limit = std::ranges::find(joint.children, "limit", &XmlElement::tag);
  return limit != joint.children.end() ? &*limit : nullptr;
}

bool disables_limits(const XmlElement& element) {
  return std::ranges::any_of(element.children, [](const XmlElement& child) {
    const std::string* enable = child.tag == "limits" ? find_attribute(child, "enable") : nullptr;
    return enable != nullptr && (*enable == "false" || *enable == "False");
  });
}

/// Each value that an interface gives as an attribute or in a <param> of this name, with its source.
std::vector<std::pair<double, LimitSource>> interface_ends(const XmlElement& interface, std::string_view name) {
  std::vector<std::pair<double, LimitSource>> ends;
  if (const auto value = limit_attribute(interface, name)) ends.push_back({*value, {"ros2_control", where(interface)}});
  for (const XmlElement& param : interface.children) {
    const std::string* key = param.tag == "param" ? find_attribute(param, "name") : nullptr;
    if (key == nullptr || *key != name) continue;
    if (const auto value = limit_in(param, name, param.text)) ends.push_back({*value, {"ros2_control", where(param)}});
  }
  return ends;
}

void read_interface(const XmlElement& interface, Joint& joint) {
  const std::string* kind = find_attribute(interface, "name");
  if (kind == nullptr || disables_limits(interface)) return;
  if (*kind == "position") {
    for (const auto& [value, source] : interface_ends(interface, "min")) tighten_range(joint, value, kInfinity, source);
    for (const auto& [value, source] : interface_ends(interface, "max"))
      tighten_range(joint, -kInfinity, value, source);
    return;
  }
  for (const RateLimit& rate : kRateLimits) {
    if (*kind != rate.name) continue;
    const RateLimit& backward = rate.value == &Joint::acceleration ? kDecelerationLimit : rate;
    for (const auto& [value, source] : interface_ends(interface, "min")) tighten_rate(joint, backward, value, source);
    for (const auto& [value, source] : interface_ends(interface, "max")) tighten_rate(joint, rate, value, source);
  }
}
}  // namespace

void read_joint_limits(const XmlElement& element, Joint& joint, WarningList& warnings) {
  const bool bounded = joint.type != JointType::kContinuous;
  const XmlElement* limit = first_limit(element);
  if (limit == nullptr && bounded) {
    refuse(element, "joint " + quote(joint.name) + " needs a <limit> with lower and upper" +
                        (joint.type == JointType::kRevolute ? ", or else the type 'continuous'" : ""));
  }
  if (limit != nullptr && find_attribute(*limit, "effort") == nullptr) {
    warnings.add(*limit, "a <limit> lacks the 'effort' that URDF requires; its joint is taken to have no torque limit");
  }
  if (limit != nullptr && bounded) {
    const std::optional<double> lower = find_number(*limit, "lower");
    const std::optional<double> upper = find_number(*limit, "upper");
    joint.lower = lower.value_or(0);
    joint.upper = upper.value_or(0);
    joint.limit_sources.lower = joint.limit_sources.upper = {lower || upper ? "limit" : kAssumedOrigin, where(*limit)};
    if (!lower || !upper) {
      warnings.add(*limit, "joint " + quote(joint.name) + " lacks a lower or upper limit; each that is missing is 0");
    }
  }
  read_statements(element, bounded, joint, warnings);
}

void read_free_joint_limits(const XmlElement& element, Joint& joint, WarningList& warnings) {
  const XmlElement* limit = first_limit(element);
  const bool bounded = limit != nullptr && find_number(*limit, "lower") && find_number(*limit, "upper");
  joint.type = JointType::kPrismatic;  // The range is that of its slides.
  if (bounded) {
    read_statements(element, true, joint, warnings);
  } else if (limit != nullptr) {
    read_rates(*limit, joint);
  }
}

void read_ros2_control_limits(const XmlElement& parent, RobotDescription& description, const std::string& scope) {
  if (std::ranges::count(parent.children, "ros2_control", &XmlElement::tag) == 0) return;
  std::map<std::string, Joint*> movable;
  for (Joint& joint : description.joints) {
    if (joint.type == JointType::kFixed || !joint.name.starts_with(scope)) continue;
    movable.emplace(joint.name, &joint);
    movable[joint.name.substr(scope.size())] = &joint;
  }
  for (const XmlElement& system : parent.children) {
    if (system.tag != "ros2_control") continue;
    for (const XmlElement& element : system.children) {
      const std::string* name = element.tag == "joint" ? find_attribute(element, "name") : nullptr;
      const auto joint = name != nullptr ? movable.find(*name) : movable.end();
      if (joint == movable.end() || disables_limits(element)) continue;
      for (const XmlElement& interface : element.children) {
        if (interface.tag == "command_interface") read_interface(interface, *joint->second);
      }
    }
  }
}
}  // namespace clearway::detail
