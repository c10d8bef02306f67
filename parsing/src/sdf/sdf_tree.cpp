#include "parsing/src/sdf/sdf_tree.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "clearway/core/internal/text.hpp"

namespace clearway::detail {
namespace {
/// The joint that leads from each link towards the root, which has null.
using WayUp = std::map<std::string, const PlacedPart*>;

const std::string& other_end(const PlacedPart& joint, const std::string& link) {
  return joint.parent == link ? joint.child : joint.parent;
}

std::vector<std::string> path_to_root(const WayUp& up, const std::string& link) {
  std::vector<std::string> path{link};
  while (const PlacedPart* joint = up.at(path.back())) path.push_back(other_end(*joint, path.back()));
  return path;
}

/// Both ends of `closer` lead to the root without it.
[[noreturn]] void refuse_loop(const WayUp& up, const PlacedPart& closer) {
  std::vector<std::string> links = path_to_root(up, closer.parent);
  std::vector<std::string> others = path_to_root(up, closer.child);
  std::string top;
  for (; !links.empty() && !others.empty() && links.back() == others.back(); links.pop_back(), others.pop_back()) {
    top = links.back();
  }
  links.insert(links.end(), others.begin(), others.end());
  std::vector<std::string> joints{closer.scoped_name()};
  for (const std::string& link : links) joints.push_back(up.at(link)->scoped_name());
  links.insert(links.begin(), top);
  refuse(*closer.part->element, "joints " + quote_all(joints) + " form a closed loop through links " +
                                    quote_all(links) +
                                    "; a robot must be a tree, so remove one joint and let others mimic");
}
}  // namespace

SdfTree tree_of(const PlacedModel& model) {
  std::vector<const PlacedPart*> links;
  std::map<std::string, std::vector<const PlacedPart*>> joints_at;
  std::set<std::string> children;
  for (const PlacedPart& placed : model.parts) {
    if (placed.part->kind == SdfPart::Kind::kLink) links.push_back(&placed);
    if (placed.part->kind != SdfPart::Kind::kJoint) continue;
    joints_at[placed.parent].push_back(&placed);
    joints_at[placed.child].push_back(&placed);
    children.insert(placed.child);
  }
  if (links.empty()) refuse(*model.model->element, "model " + quote(model.model->name) + " has no <link>");

  const auto base = std::ranges::find_if(links, [&](const PlacedPart* link) {
    return joints_at.contains(link->scoped_name()) && !children.contains(link->scoped_name());
  });
  SdfTree tree;
  tree.root = joints_at.contains("world") ? "world" : (base != links.end() ? *base : links.front())->scoped_name();
  WayUp up{{tree.root, nullptr}};
  std::vector<std::string> queue{tree.root};
  for (std::size_t i = 0; i < queue.size(); ++i) {
    const std::string link = queue[i];
    for (const PlacedPart* joint : joints_at[link]) {
      if (joint == up.at(link)) continue;
      if (!up.try_emplace(other_end(*joint, link), joint).second) refuse_loop(up, *joint);
      queue.push_back(other_end(*joint, link));
    }
  }

  std::erase_if(links, [&](const PlacedPart* link) { return up.contains(link->scoped_name()); });
  if (!links.empty()) {
    std::vector<std::string> names(links.size());
    std::ranges::transform(links, names.begin(), &PlacedPart::scoped_name);
    refuse(*links.front()->part->element, "no joint holds " + quote_all(names) + " to " + quote(tree.root) +
                                              "; a robot is one tree, so add a joint, which may be fixed");
  }
  for (const PlacedPart& placed : model.parts) {
    if (placed.part->kind != SdfPart::Kind::kJoint) continue;
    const auto carried = up.find(placed.child);
    if (carried == up.end()) refuse(*placed.part->element, "joint " + quote(placed.scoped_name()) + " joins no links");
    tree.edges.push_back({&placed, carried->second != &placed});
  }
  return tree;
}
}  // namespace clearway::detail
