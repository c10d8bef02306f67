#include "clearway/model/internal/normal_form.hpp"

#include <cmath>
#include <limits>

#include "clearway/core/internal/validate.hpp"
#include "clearway/model/internal/stated_limits.hpp"

namespace clearway::detail {
namespace {
constexpr auto kNone = std::numeric_limits<std::size_t>::max();

[[noreturn]] void refuse(const Joint& joint, const std::string& problem) {
  throw InputError(joint.source, "joint " + quote(joint.name) + " " + problem);
}

void check_geometry(const Link& link, const Geometry& geometry, const char* kind) {
  const char* fault = fault_of(geometry.X_LG);
  if (fault == nullptr && geometry.shape) fault = fault_of(*geometry.shape);
  if (geometry.shape && std::holds_alternative<PointCloud>(*geometry.shape)) {
    fault = "is a point cloud, which only an obstacle can be; use a mesh or a primitive";
  }
  if (!geometry.shape && !geometry.file) fault = "has neither a shape nor a mesh file";
  if (fault != nullptr) {
    throw InputError(link.source, std::string("a ") + kind + " element of link " + quote(link.name) + " " + fault);
  }
}

void check_rate(const Joint& joint, const std::optional<double>& limit, const char* kind) {
  if (limit && !(std::isfinite(*limit) && *limit > 0)) {
    refuse(joint, std::string("has the ") + kind + " limit " + number(*limit) + "; give a positive one, or none");
  }
}

void check_range(const Joint& joint) {
  if (!std::isfinite(joint.lower) || !std::isfinite(joint.upper)) {
    refuse(joint, "needs finite lower and upper limits; only a continuous joint has none");
  }
  if (joint.lower > joint.upper) {
    refuse(joint, "has lower limit " + number(joint.lower) + " above upper limit " + number(joint.upper) +
                      "; are they swapped?");
  }
}

std::size_t end_of(const RobotDescription& robot, const NameIndex& links, const Joint& joint, const std::string& link,
                   const char* role) {
  const auto found = links.find(link);
  if (found == links.end()) {
    refuse(joint, std::string("has the ") + role + " " + quote(link) + ", but there is no such link" +
                      did_you_mean(link, names_of(robot.links)));
  }
  return found->second;
}

/// The joints of a description as a graph, by their places and those of the links.
struct Graph {
  std::vector<std::size_t> parent;                ///< The link that carries each joint.
  std::vector<std::size_t> child;                 ///< The link that each joint carries.
  std::vector<std::size_t> above;                 ///< The joint that carries each link, or kNone.
  std::vector<std::vector<std::size_t>> outward;  ///< The joints that each link carries.
};

Graph graph_of(const RobotDescription& robot) {
  const NameIndex links = index_names(robot.links, "link");
  Graph graph;
  graph.above.assign(robot.links.size(), kNone);
  graph.outward.resize(robot.links.size());
  for (std::size_t j = 0; j < robot.joints.size(); ++j) {
    const Joint& joint = robot.joints[j];
    const std::size_t parent = end_of(robot, links, joint, joint.parent, "parent");
    const std::size_t child = end_of(robot, links, joint, joint.child, "child");
    if (graph.above[child] != kNone) {
      refuse(joint, "carries link " + quote(joint.child) + ", and so does joint " +
                        quote(robot.joints[graph.above[child]].name) + "; a robot must be a tree, with no closed loop");
    }
    graph.parent.push_back(parent);
    graph.child.push_back(child);
    graph.above[child] = j;
    graph.outward[parent].push_back(j);
  }
  return graph;
}

/// `link` has no way up to a root, so going up from it for long enough ends on a loop.
[[noreturn]] void refuse_loop(const RobotDescription& robot, const Graph& graph, std::size_t link) {
  for (std::size_t step = 0; step < robot.links.size(); ++step) link = graph.parent[graph.above[link]];
  refuse(robot.joints[graph.above[link]], "makes link " + quote(robot.links[link].name) +
                                              " its own ancestor; a robot must be a tree, with no closed loop");
}

std::size_t root_of(const RobotDescription& robot, const Graph& graph) {
  std::vector<std::string> roots;
  std::size_t root = kNone;
  for (std::size_t i = 0; i < robot.links.size(); ++i) {
    if (graph.above[i] != kNone) continue;
    roots.push_back(robot.links[i].name);
    root = i;
  }
  if (roots.empty()) refuse_loop(robot, graph, 0);
  if (roots.size() > 1) {
    throw InputError(robot.links[root].source, "links " + quote_all(roots) +
                                                   " have no parent, but a robot has one root; add the joints that "
                                                   "join them");
  }
  return root;
}

/// Makes a joint fixed at `value`.
void freeze(Joint& joint, double value) {
  if (joint.type == JointType::kPrismatic) {
    joint.X_PJ.translate(value * joint.axis);
  } else {
    joint.X_PJ.rotate(Eigen::AngleAxisd(value, joint.axis));
  }
  joint.type = JointType::kFixed;
  normalize_joint(joint);
}

/// Points the mimic of `joint` past `source`, which is already flat.
void flatten_onto(Joint& joint, const Joint& source) {
  if (!joint.mimic) return;
  Mimic& mimic = *joint.mimic;
  if (source.mimic) {
    mimic = {source.mimic->joint, mimic.multiplier * source.mimic->multiplier,
             mimic.multiplier * source.mimic->offset + mimic.offset};
  }
  if (!std::isfinite(mimic.multiplier) || !std::isfinite(mimic.offset)) {
    refuse(joint, "has a mimic multiplier or offset that is not finite");
  }
}
}  // namespace

void normalize_link(Link& link) {
  for (const Geometry& geometry : link.collisions) check_geometry(link, geometry, "collision");
  for (const Geometry& geometry : link.visuals) check_geometry(link, geometry, "visual");
  if (link.waived) {
    link.geometry_fault.clear();
    std::erase_if(link.collisions, [](const Geometry& geometry) { return geometry.from_visual; });
  } else if (link.collisions.empty()) {
    link.collisions = link.visuals;
    for (Geometry& geometry : link.collisions) geometry.from_visual = true;
  }
  if (!(link.padding >= 0 && link.padding <= 1) || !std::isfinite(link.weight_borne))
    throw InputError(link.source,
                     "link " + quote(link.name) + " must have a padding of 0 to 1 m, and a finite weight_borne");
  if (!link.inertial) return;
  const char* fault = fault_of(link.inertial->X_LI);
  if (!link.inertial->inertia.allFinite()) fault = "has an inertia that is not finite";
  if (!std::isfinite(link.inertial->mass) || link.inertial->mass < 0) fault = "has a negative or non-finite mass";
  if (fault != nullptr) throw InputError(link.source, "the inertial of link " + quote(link.name) + " " + fault);
}

void normalize_joint(Joint& joint) {
  if (const char* fault = fault_of(joint.X_PJ)) refuse(joint, fault);
  if (joint.type == JointType::kFixed) {
    joint.axis = Eigen::Vector3d::UnitX();
    joint.lower = joint.upper = 0;
    for (const RateLimit& rate : kRateLimits) (joint.*rate.value).reset();
    joint.limit_sources = {};
    joint.mimic.reset();
    return;
  }
  const double length = joint.axis.norm();
  if (!std::isfinite(length) || length < 1e-9) refuse(joint, "has an axis that is zero or not finite");
  joint.axis /= length;
  if (joint.type == JointType::kContinuous) {
    joint.upper = std::numeric_limits<double>::infinity();
    joint.lower = -joint.upper;
  } else {
    check_range(joint);
  }
  for (const RateLimit& rate : kRateLimits) check_rate(joint, joint.*rate.value, rate.name);
  complete_sources(joint);
  if (!std::isfinite(joint.damping) || !std::isfinite(joint.friction)) {
    refuse(joint, "has a damping or friction that is not finite");
  }
  if (!std::isfinite(joint.armature) || !std::isfinite(joint.stiffness) || !std::isfinite(joint.spring_rest)) {
    refuse(joint, "has an armature or a spring that is not finite");
  }
}

void sort_tree(RobotDescription& robot) {
  if (robot.links.empty()) throw InputError("the robot has no links");
  const Graph graph = graph_of(robot);
  const std::size_t root = root_of(robot, graph);

  std::vector<std::size_t> order;
  std::vector<bool> reached(robot.links.size());
  std::vector<std::size_t> stack{root};
  while (!stack.empty()) {
    const std::size_t link = stack.back();
    stack.pop_back();
    order.push_back(link);
    reached[link] = true;
    const std::vector<std::size_t>& outward = graph.outward[link];
    for (std::size_t i = outward.size(); i-- > 0;) stack.push_back(graph.child[outward[i]]);
  }
  for (std::size_t link = 0; link < reached.size(); ++link) {
    if (!reached[link]) refuse_loop(robot, graph, link);
  }

  std::vector<Link> links;
  std::vector<Joint> joints;
  links.reserve(robot.links.size());
  joints.reserve(robot.joints.size());
  for (const std::size_t link : order) {
    links.push_back(std::move(robot.links[link]));
    if (link != root) joints.push_back(std::move(robot.joints[graph.above[link]]));
  }
  robot.links = std::move(links);
  robot.joints = std::move(joints);
}

void flatten_mimics(RobotDescription& robot, const NameIndex& joints) {
  enum class Visit { kNot, kOnChain, kFlat };
  std::vector<Visit> visits(robot.joints.size(), Visit::kNot);
  std::vector<std::size_t> chain;
  for (std::size_t first = 0; first < robot.joints.size(); ++first) {
    // Follow the mimics to a joint that is flat already, and then flatten on the way back.
    std::size_t source = first;
    while (visits[source] != Visit::kFlat) {
      const Joint& joint = robot.joints[source];
      if (!joint.mimic) break;
      if (visits[source] == Visit::kOnChain) refuse(joint, "mimics itself, directly or through other joints");
      const auto next = joints.find(joint.mimic->joint);
      if (next == joints.end()) {
        refuse(joint, "mimics " + quote(joint.mimic->joint) + ", but there is no such joint" +
                          did_you_mean(joint.mimic->joint, names_of(robot.joints)));
      }
      visits[source] = Visit::kOnChain;
      chain.push_back(source);
      source = next->second;
    }
    for (; !chain.empty(); chain.pop_back()) {
      flatten_onto(robot.joints[chain.back()], robot.joints[source]);
      source = chain.back();
      visits[source] = Visit::kFlat;
    }
  }
  for (Joint& joint : robot.joints) {
    if (!joint.mimic || robot.joints[joints.at(joint.mimic->joint)].type != JointType::kFixed) continue;
    robot.warnings.push_back("joint " + quote(joint.name) + " mimics the fixed joint " + quote(joint.mimic->joint) +
                             ", so it is fixed too, at " + number(joint.mimic->offset));
    freeze(joint, joint.mimic->offset);
  }
}
}  // namespace clearway::detail
