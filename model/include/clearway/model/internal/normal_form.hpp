#pragma once
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/model/description.hpp"

// The steps that check a description and bring it to the form that `Robot::description()` promises.
// Each throws InputError.
namespace clearway::detail {
/// Places by name. The keys are views of the names, which must stay where they are.
using NameIndex = std::unordered_map<std::string_view, std::size_t>;

template <class Named>
[[nodiscard]] std::vector<std::string> names_of(const std::vector<Named>& items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const Named& item : items) names.push_back(item.name);
  return names;
}

/// Indexes links or joints, which `kind` names, and refuses a name that is empty or repeated.
template <class Named>
[[nodiscard]] NameIndex index_names(const std::vector<Named>& items, const char* kind) {
  NameIndex index(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (items[i].name.empty()) throw InputError(items[i].source, std::string("a ") + kind + " has no name");
    if (const auto [first, added] = index.emplace(items[i].name, i); !added) {
      const std::string& other = items[first->second].source;
      throw InputError(items[i].source, std::string("there is already a ") + kind + " named " + quote(items[i].name) +
                                            (other.empty() ? "" : ", at " + other) + "; rename or remove one");
    }
  }
  return index;
}

[[nodiscard]] inline bool is_independent(const Joint& joint) { return joint.type != JointType::kFixed && !joint.mimic; }

/// Checks the numbers of a link. One with no collision element gets its visual ones as such, unless it is waived.
void normalize_link(Link& link);
/// Checks the numbers of a joint, scales its axis and clears what its type has no use for.
void normalize_joint(Joint& joint);
/// Puts links and joints in depth-first order, with siblings in the order of their joints.
void sort_tree(RobotDescription& robot);
/// Points each mimic at a joint that mimics none. One that follows a fixed joint becomes fixed, with a warning.
void flatten_mimics(RobotDescription& robot, const NameIndex& joints);
}  // namespace clearway::detail
