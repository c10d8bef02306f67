#include "parsing/src/xacro/prefix_check.hpp"

#include <algorithm>
#include <array>

#include "parsing/src/xacro/strings.hpp"
#include "parsing/src/xml.hpp"

namespace clearway::detail::xacro {
namespace {
/// The elements of URDF, SRDF and SDF that shape a robot, with their usual children. What is in any other, such as a
/// plugin, is another program's, and may well share its name with a macro.
constexpr std::array<std::pair<std::string_view, std::string_view>, 13> kChildren{{
    {"robot",
     "link joint material transmission gazebo ros2_control group group_state end_effector virtual_joint "
     "passive_joint disable_collisions enable_collisions disable_default_collisions joint_property"},
    {"sdf", "model world light"},
    {"world", "model include frame light physics plugin state scene gui gravity"},
    {"model", "link joint model include frame pose static plugin gripper ros2_control"},
    {"link", "inertial visual collision contact pose sensor light gravity"},
    {"joint",
     "origin parent child axis limit dynamics mimic calibration safety_controller pose physics sensor "
     "hardwareInterface command_interface state_interface param"},
    {"collision", "origin pose geometry material surface"},
    {"visual", "origin pose geometry material plugin"},
    {"geometry", "box sphere cylinder capsule mesh plane ellipsoid cone"},
    {"inertial", "origin pose mass inertia"},
    {"axis", "xyz limit dynamics mimic"},
    {"ros2_control", "hardware joint sensor gpio transmission"},
    {"group", "link joint chain group"},
}};

/// A tag without its XML prefix, which may be a misspelt "xacro:", and without the namespace of an include.
std::string_view last_name(std::string_view tag) { return tag.substr(tag.find_last_of(":.") + 1); }
}  // namespace

bool is_bare_directive(const XmlElement& element, std::string_view tag) {
  const auto has = [&element](std::string_view name) { return find_attribute(element, name) != nullptr; };
  return (is_one_of(tag, "macro insert_block") && has("name")) || (is_one_of(tag, "if unless") && has("value")) ||
         (tag == "include" && has("filename"));
}

void PrefixCheck::note_macro(const std::string& name, const XmlElement& definition) {
  macros_.insert(name);
  for (std::vector<const XmlElement*> pending{&definition}; !pending.empty();) {
    const XmlElement& holder = *pending.back();
    pending.pop_back();
    for (const XmlElement& child : holder.children) {
      if (is_one_of(child.tag, "xacro:if xacro:unless")) pending.push_back(&child);
      if (last_name(child.tag) == name) wrapped_.insert(child.tag);
    }
  }
}

void PrefixCheck::note_element(const XmlElement& element, std::string_view tag, std::string_view parent) {
  const auto known = std::ranges::find_if(kChildren, [parent](const auto& entry) { return entry.first == parent; });
  if (known == kChildren.end()) return;
  if (is_bare_directive(element, last_name(tag))) {
    fail("<" + std::string(tag) +
         "> lacks xacro's prefix, so it would be ignored; write <xacro:" + std::string(last_name(tag)) + ">");
  }
  if (tag == "property") properties_.push_back(&element);
  if (!is_one_of(tag, known->second)) unknown_.try_emplace(std::string(tag), &element);
}

void PrefixCheck::finish(Context& context, Scope& scope) const {
  // One that is the only definition of its name is harmless, as any use of that is an error.
  for (const XmlElement* element : properties_) {
    const std::string* name = find_attribute(*element, "name");
    if (name == nullptr || !scope.properties.contains(*name)) continue;
    context.trace.element = element;
    fail("<property> lacks xacro's prefix, so " + excerpt(*name) + " would have another value; write <xacro:property>");
  }
  for (const auto& [tag, element] : unknown_) {
    if (!macros_.contains(last_name(tag)) || wrapped_.contains(tag)) continue;
    context.trace.element = element;
    fail("<" + tag + "> has the name of the macro " + excerpt(last_name(tag)) +
         " but lacks xacro's prefix, so what it adds would be lost; write <xacro:" + tag.substr(tag.find(':') + 1) +
         ">, or rename the macro if this is no call");
  }
}
}  // namespace clearway::detail::xacro
