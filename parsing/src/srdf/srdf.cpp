#include "parsing/src/srdf/srdf.hpp"

#include <algorithm>
#include <set>

#include "clearway/core/internal/text.hpp"
#include "clearway/model/internal/normal_form.hpp"
#include "parsing/src/free_joint.hpp"
#include "parsing/src/warning_list.hpp"

namespace clearway::detail {
namespace {
using Places = std::set<std::size_t>;
using LinkPair = std::pair<std::size_t, std::size_t>;

/// A value for each part of a joint. A floating joint is written as a position and a quaternion.
std::vector<double> state_values(const XmlElement& entry, std::size_t parts) {
  if (parts != 6) return required_numbers(entry, "value", parts);
  const std::vector<double> v = required_numbers(entry, "value", 7);
  const Eigen::Quaterniond turn(v[6], v[3], v[4], v[5]);
  if (!(std::abs(turn.norm() - 1) < 1e-2)) refuse(entry, "the value must be x y z and a unit quaternion x y z w");
  const Eigen::Matrix3d R = turn.normalized().toRotationMatrix();
  // Roll is taken from what yaw leaves, which is right even where pitch is a quarter turn.
  const double yaw = std::atan2(R(1, 0), R(0, 0));
  const Eigen::Matrix3d rest = Eigen::AngleAxisd(-yaw, Eigen::Vector3d::UnitZ()) * R;
  return {v[0], v[1], v[2], yaw, std::atan2(-rest(2, 0), rest(0, 0)), std::atan2(-rest(1, 2), rest(1, 1))};
}

class SrdfParser {
 public:
  SrdfParser(const Robot& robot, const XmlElement& srdf) : robot_(robot), srdf_(srdf) {}

  RobotDescription parse() {
    check_tags();
    for (const XmlElement* element : all("virtual_joint")) virtual_joints_.insert(required_attribute(*element, "name"));
    RobotDescription description = robot_.description();
    description.groups = groups();
    for (const XmlElement* element : all("group_state")) description.states.push_back(state(*element));
    description.disabled_pairs = disabled_pairs();
    for (const XmlElement* element : all("joint_property")) read_property(*element, description);
    warn_of(unknown_links_, "link");
    warn_of(unknown_joints_, "joint");
    warnings_.append_to(description.warnings);
    return description;
  }

 private:
  /// An SRDF that was made for a fuller model names many things that the robot lacks. They share one warning.
  struct Unknown {
    const XmlElement* first = nullptr;
    std::set<std::string> names;
  };

  static void note(Unknown& unknown, const XmlElement& element, const std::string& name) {
    if (unknown.first == nullptr) unknown.first = &element;
    unknown.names.insert(name);
  }

  void warn_of(const Unknown& unknown, const std::string& kind) {
    if (unknown.first == nullptr) return;
    warnings_.add(*unknown.first, "entries that name a " + kind + " which the robot lacks are ignored: " +
                                      quote_all({unknown.names.begin(), unknown.names.end()}));
  }

  [[nodiscard]] std::vector<const XmlElement*> all(std::string_view tag) const {
    std::vector<const XmlElement*> found;
    for (const XmlElement& child : srdf_.children) {
      if (child.tag == tag) found.push_back(&child);
    }
    return found;
  }

  void check_tags() {
    const std::vector<std::string> known{"group",
                                         "group_state",
                                         "virtual_joint",
                                         "passive_joint",
                                         "end_effector",
                                         "disable_collisions",
                                         "enable_collisions",
                                         "disable_default_collisions",
                                         "joint_property",
                                         "link_sphere_approximation"};
    for (const XmlElement& child : srdf_.children) {
      if (child.tag == "link") refuse(child, "this file defines links, so it is a URDF, not an SRDF");
      if (std::ranges::find(known, child.tag) != known.end()) continue;
      warnings_.add(child, "<" + child.tag + "> is not part of SRDF, and is ignored" + did_you_mean(child.tag, known));
    }
  }

  std::optional<std::size_t> link(const XmlElement& element, std::string_view attribute) {
    const std::string& name = required_attribute(element, attribute);
    const std::optional<std::size_t> index = robot_.find_link(name);
    if (!index) note(unknown_links_, element, name);
    return index;
  }

  /// The joint that an entry names, or the parts of it. A virtual joint that stays fixed has none.
  std::vector<std::size_t> joints_of(const XmlElement& element) {
    const std::string& name = required_attribute(element, "name");
    if (const std::optional<std::size_t> index = robot_.find_joint(name)) return {*index};
    std::vector<std::size_t> parts = find_free_joint(robot_, name);
    if (parts.empty() && !virtual_joints_.contains(name)) note(unknown_joints_, element, name);
    return parts;
  }

  /// Only the motion model bears on what a base can do. The other properties tune MoveIt's distances.
  void read_property(const XmlElement& element, RobotDescription& description) const {
    const std::string* property = find_attribute(element, "property_name");
    if (property == nullptr || *property != "motion_model" || required_attribute(element, "value") == "holonomic")
      return;
    for (const std::size_t part : find_free_joint(robot_, required_attribute(element, "joint_name")))
      description.joints[part].nonholonomic = description.joints[part].type == JointType::kPrismatic;
  }

  /// The joint that carries a link, or the parts of it.
  [[nodiscard]] std::vector<std::size_t> joints_carrying(std::size_t link) const {
    if (link == 0) return {};
    const std::string& name = robot_.joints()[link - 1].name;
    const std::vector<std::size_t> parts = find_free_joint(robot_, name.substr(0, name.rfind('/')));
    return parts.empty() ? std::vector{link - 1} : parts;
  }

  /// The joints between a link and the root. Joint i carries link i + 1.
  [[nodiscard]] Places joints_above(std::size_t link) const {
    Places joints;
    for (; link != 0; link = robot_.link_index(robot_.joints()[link - 1].parent)) joints.insert(link - 1);
    return joints;
  }

  /// The base need not be above the tip: the chain is the one way through the tree from one to the other.
  void add_chain(const XmlElement& chain, Places& joints) {
    const std::optional<std::size_t> base = link(chain, "base_link");
    const std::optional<std::size_t> tip = link(chain, "tip_link");
    if (!base || !tip) return;
    std::ranges::set_symmetric_difference(joints_above(*base), joints_above(*tip), std::inserter(joints, joints.end()));
  }

  struct Group {
    Places joints;
    std::vector<const XmlElement*> subgroups;
  };

  Group own_entries(const XmlElement& element) {
    Group group;
    for (const XmlElement& entry : element.children) {
      if (entry.tag == "chain") {
        add_chain(entry, group.joints);
      } else if (entry.tag == "joint") {
        for (const std::size_t index : joints_of(entry)) group.joints.insert(index);
      } else if (entry.tag == "link") {
        for (const std::size_t index : joints_carrying(link(entry, "name").value_or(0))) group.joints.insert(index);
      } else if (entry.tag == "group") {
        group.subgroups.push_back(&entry);
      } else if (entry.tag != "passive_joint") {  // Common here, but it counts only directly in <robot>.
        warnings_.add(entry, "<" + entry.tag + "> in <group> is not part of SRDF, and is ignored");
      }
    }
    return group;
  }

  /// Each group is visited once, so groups that hold each other are simply equal.
  Places with_subgroups(const Group& top, const std::map<std::string, Group>& groups) {
    Places joints;
    std::set<const Group*> seen{&top};
    std::vector<const Group*> pending{&top};
    while (!pending.empty()) {
      const Group& group = *pending.back();
      pending.pop_back();
      joints.insert(group.joints.begin(), group.joints.end());
      for (const XmlElement* entry : group.subgroups) {
        const std::string& name = required_attribute(*entry, "name");
        if (const auto found = groups.find(name); found != groups.end()) {
          if (seen.insert(&found->second).second) pending.push_back(&found->second);
        } else if (&group == &top) {
          warnings_.add(*entry, "there is no group named " + quote(name) + ", so the entry is ignored");
        }
      }
    }
    return joints;
  }

  std::vector<NamedGroup> groups() {
    Places passive;
    for (const XmlElement* element : all("passive_joint")) {
      for (const std::size_t index : joints_of(*element)) passive.insert(index);
    }
    std::vector<NamedGroup> result;
    std::map<std::string, Group> by_name;
    for (const XmlElement* element : all("group")) {
      const std::string& name = required_attribute(*element, "name");
      if (by_name.emplace(name, own_entries(*element)).second) {
        result.push_back({.name = name});
      } else {
        warnings_.add(*element, "there is already a group named " + quote(name) + ", so this one is ignored");
      }
    }
    for (NamedGroup& group : result) {
      for (const std::size_t index : with_subgroups(by_name.at(group.name), by_name)) {
        const Joint& member = robot_.joints()[index];
        if (is_independent(member) && !passive.contains(index)) group.joints.push_back(member.name);
      }
    }
    return result;
  }

  /// Generated states list fixed and mimic joints too, often at stale values, so those are left out.
  NamedState state(const XmlElement& element) {
    NamedState result{.name = required_attribute(element, "name"), .group = required_attribute(element, "group")};
    for (const XmlElement& entry : element.children) {
      if (entry.tag != "joint") {
        warnings_.add(entry, "<" + entry.tag + "> in <group_state> is not part of SRDF, and is ignored");
        continue;
      }
      const std::vector<std::size_t> parts = joints_of(entry);
      if (parts.empty() || !is_independent(robot_.joints()[parts[0]])) continue;
      const std::vector<double> values = state_values(entry, parts.size());
      for (std::size_t i = 0; i < parts.size(); ++i) {
        const std::string& name = robot_.joints()[parts[i]].name;
        if (!result.values.emplace(name, values[i]).second) {
          refuse(entry, "state " + quote(result.name) + " gives joint " + quote(name) + " a second value");
        }
      }
    }
    return result;
  }

  std::optional<LinkPair> pair(const XmlElement& element) {
    const std::optional<std::size_t> first = link(element, "link1");
    const std::optional<std::size_t> second = link(element, "link2");
    if (!first || !second || *first == *second) return std::nullopt;
    return LinkPair(std::minmax(*first, *second));
  }

  /// The three kinds of entry apply in this order, whatever their order in the file.
  std::vector<NamePair> disabled_pairs() {
    std::set<LinkPair> pairs;
    for (const XmlElement* element : all("disable_default_collisions")) {
      const std::optional<std::size_t> exempt = link(*element, "link");
      if (!exempt) continue;
      for (std::size_t other = 0; other < robot_.links().size(); ++other) {
        if (other != *exempt) pairs.emplace(std::minmax(*exempt, other));
      }
    }
    for (const XmlElement* element : all("enable_collisions")) {
      if (const auto links = pair(*element)) pairs.erase(*links);
    }
    for (const XmlElement* element : all("disable_collisions")) {
      if (const auto links = pair(*element)) pairs.insert(*links);
    }
    std::vector<NamePair> names;
    names.reserve(pairs.size());
    for (const auto& [first, second] : pairs)
      names.emplace_back(robot_.links()[first].name, robot_.links()[second].name);
    return names;
  }

  const Robot& robot_;
  const XmlElement& srdf_;
  std::set<std::string> virtual_joints_;
  Unknown unknown_links_;
  Unknown unknown_joints_;
  WarningList warnings_;
};
}  // namespace

void add_virtual_joints(const XmlElement& srdf, const std::map<std::string, std::pair<double, double>>& bounds,
                        RobotDescription& description) {
  for (const XmlElement& element : srdf.children) {
    const std::string* type = element.tag == "virtual_joint" ? find_attribute(element, "type") : nullptr;
    if (type == nullptr || (*type != "planar" && *type != "floating")) continue;
    const Freedom freedom = *type == "planar" ? Freedom::kPlanar : Freedom::kFloating;
    Joint joint{
        .name = required_attribute(element, "name"), .axis = Eigen::Vector3d::UnitZ(), .source = where(element)};
    if (std::ranges::none_of(free_joint_parts(joint.name, freedom),
                             [&](const std::string& part) { return bounds.contains(part); }))
      continue;
    joint.child = required_attribute(element, "child_link");
    joint.parent = required_attribute(element, "parent_frame");
    if (std::ranges::count(description.links, joint.child, &Link::name) == 0 ||
        std::ranges::count(description.joints, joint.child, &Joint::child) > 0) {
      refuse(element, "virtual joint " + quote(joint.name) + " carries " + quote(joint.child) +
                          ", which is not the robot's root link");
    }
    if (std::ranges::count(description.links, joint.parent, &Link::name) > 0) joint.parent = joint.name + "/frame";
    description.links.push_back({.name = joint.parent, .source = joint.source});
    add_free_joint(joint, freedom, description);
  }
}

RobotDescription with_srdf(const Robot& robot, const XmlElement& srdf) { return SrdfParser(robot, srdf).parse(); }
}  // namespace clearway::detail
