#include "clearway/model/robot.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "clearway/core/internal/limits.hpp"
#include "clearway/core/internal/validate.hpp"
#include "clearway/model/internal/normal_form.hpp"

namespace clearway {
namespace {
using detail::NameIndex;
using detail::quote;

template <class Named>
std::size_t index_in(const std::vector<Named>& items, const NameIndex& index, std::string_view name, const char* kind,
                     const std::string& where = {}) {
  if (const auto found = index.find(name); found != index.end()) return found->second;
  throw InputError(where, std::string("the robot has no ") + kind + " named " + quote(name) +
                              detail::did_you_mean(name, detail::names_of(items)));
}

std::optional<std::size_t> find_in(const NameIndex& index, std::string_view name) {
  const auto found = index.find(name);
  return found == index.end() ? std::nullopt : std::optional(found->second);
}

void normalize_groups(RobotDescription& robot, const NameIndex& joints) {
  std::set<std::string_view> seen;
  for (NamedGroup& group : robot.groups) {
    const std::string where = "group " + quote(group.name);
    if (!seen.insert(group.name).second) throw InputError(where, "two groups have this name; rename one");
    std::set<std::size_t> members;
    for (const std::string& name : group.joints) {
      const std::size_t index = index_in(robot.joints, joints, name, "joint", where);
      if (!detail::is_independent(robot.joints[index])) {
        throw InputError(where, "joint " + quote(name) + " is fixed or mimics another; leave it out");
      }
      members.insert(index);
    }
    group.joints.clear();
    for (const std::size_t index : members) group.joints.push_back(robot.joints[index].name);
  }
}

void check_states(const RobotDescription& robot, const NameIndex& joints) {
  for (const NamedState& state : robot.states) {
    const std::string where = "state " + quote(state.name);
    for (const auto& [name, value] : state.values) {
      index_in(robot.joints, joints, name, "joint", where);
      if (!std::isfinite(value)) throw InputError(where, "the value of joint " + quote(name) + " is not finite");
    }
  }
}

void check_disabled_pairs(const RobotDescription& robot, const NameIndex& links) {
  if (!robot.disabled_pairs) return;
  const std::string where = "disabled pairs";
  for (const auto& [first, second] : *robot.disabled_pairs) {
    index_in(robot.links, links, first, "link", where);
    index_in(robot.links, links, second, "link", where);
  }
}
}  // namespace

struct Robot::Data {
  RobotDescription description;
  NameIndex links;
  NameIndex joints;
};

Robot::Robot(RobotDescription description) {
  auto data = std::make_shared<Data>();
  RobotDescription& robot = data->description = std::move(description);
  if (const char* fault = detail::fault_of(robot.X_WR)) throw InputError(std::string("the robot's root ") + fault);
  if (robot.links.size() > detail::kMaxLinks) {
    throw InputError(robot.links[detail::kMaxLinks].source,
                     "the robot has more than the limit of " + std::to_string(detail::kMaxLinks) + " links");
  }
  for (Link& link : robot.links) detail::normalize_link(link);
  for (Joint& joint : robot.joints) detail::normalize_joint(joint);
  (void)detail::index_names(robot.joints, "joint");  // A pasted joint is better called repeated than a closed loop.
  detail::sort_tree(robot);
  data->links = detail::index_names(robot.links, "link");
  data->joints = detail::index_names(robot.joints, "joint");
  detail::flatten_mimics(robot, data->joints);
  normalize_groups(robot, data->joints);
  check_states(robot, data->joints);
  check_disabled_pairs(robot, data->links);
  data_ = std::move(data);
}

const RobotDescription& Robot::description() const { return data_->description; }

std::optional<std::size_t> Robot::find_link(std::string_view name) const { return find_in(data_->links, name); }
std::optional<std::size_t> Robot::find_joint(std::string_view name) const { return find_in(data_->joints, name); }

std::size_t Robot::link_index(std::string_view name) const { return index_in(links(), data_->links, name, "link"); }
std::size_t Robot::joint_index(std::string_view name) const { return index_in(joints(), data_->joints, name, "joint"); }
}  // namespace clearway
