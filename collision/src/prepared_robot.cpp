#include "collision/src/prepared_robot.hpp"

#include <algorithm>

#include "clearway/collision/collision_model.hpp"
#include "clearway/collision/internal/fit_hulls.hpp"
#include "clearway/core/error.hpp"
#include "clearway/core/internal/parallel.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/model/internal/joint_drive.hpp"
#include "clearway/model/internal/normal_form.hpp"
#include "collision/src/geometry/prepared_shape.hpp"

namespace clearway::detail {
namespace {
using Shapes = std::vector<std::shared_ptr<const PreparedShape>>;

/// Pairs grow with the square of the shapes, and the bounds on their motion with the cube of the joints.
void require_checkable_size(const Robot& robot) {
  constexpr std::size_t kMaxMovableJoints = 256;
  constexpr std::size_t kMaxShapes = 4'000;
  const auto is_movable = [](const Joint& joint) { return joint.type != JointType::kFixed; };
  std::size_t shapes = 0;
  for (const Link& link : robot.links()) shapes += link.collisions.size();
  const auto joints = static_cast<std::size_t>(std::ranges::count_if(robot.joints(), is_movable));
  if (joints <= kMaxMovableJoints && shapes <= kMaxShapes) return;
  throw InputError("the robot has " + std::to_string(joints) + " movable joints and " + std::to_string(shapes) +
                   " collision shapes, but the limits for planning are " + std::to_string(kMaxMovableJoints) + " and " +
                   std::to_string(kMaxShapes) + "; fix some joints, or merge shapes into meshes");
}

/// Calls `prepare` once with each large mesh of a robot, on several threads. Returns how many there are.
std::size_t for_each_large_mesh(const Robot& robot, void (*prepare)(const Shape&)) {
  constexpr std::size_t kMinTriangles = 1'000;  // A smaller mesh takes about as long as starting a thread.
  std::vector<const Shape*> large;
  std::set<const ShapeCache*> seen;
  for (const Link& link : robot.links()) {
    for (const Geometry& geometry : link.collisions) {
      const Mesh* mesh = geometry.shape ? std::get_if<Mesh>(&*geometry.shape) : nullptr;
      if (mesh != nullptr && mesh->triangles().size() >= kMinTriangles && seen.insert(&mesh->cache()).second)
        large.push_back(&*geometry.shape);
    }
  }
  std::ranges::sort(large, std::greater(),
                    [](const Shape* shape) { return std::get<Mesh>(*shape).triangles().size(); });
  in_parallel(large.size(), 1, 0, [&](std::size_t i, std::size_t /*end*/) { prepare(*large[i]); });
  return large.size();
}

/// One for each collision shape of each link, in order.
Shapes prepare_shapes(const Robot& robot) {
  require_checkable_size(robot);
  for_each_large_mesh(robot, [](const Shape& mesh) { std::ignore = prepare_moving(mesh, {}); });  // Fills its cache.
  Shapes shapes;
  for (const Link& link : robot.links()) {
    if (!link.geometry_fault.empty()) {
      throw InputError("link " + quote(link.name) + " has no collision element, so it is checked by its visuals, but " +
                       link.geometry_fault + ". To go on without checking it, add the link to 'waived_links'");
    }
    for (const Geometry& geometry : link.collisions) {
      if (!geometry.shape) {
        throw InputError(link.source, "the collision mesh of link " + quote(link.name) +
                                          " was not read, so nothing can be checked; load the robot with its meshes");
      }
      shapes.push_back(prepare_moving(*geometry.shape, {}));
    }
  }
  return shapes;
}

/// An SRDF is made from collision elements, so it says nothing of a link that is checked by its visuals.
bool is_visual(const Link& link) { return !link.collisions.empty() && link.collisions[0].from_visual; }

void assemble_links(PreparedRobot& robot, const Shapes& shapes, std::set<BodyPair>* disabled) {
  if (disabled != nullptr) robot.disabled = std::make_shared<const std::set<BodyPair>>(std::move(*disabled));
  std::vector<Part> parts;
  const std::vector<Link>& links = robot.group.robot().links();
  for (std::size_t link = 0; link < links.size(); ++link) {
    for (const Geometry& geometry : links[link].collisions)
      parts.push_back(robot.mount(shapes[parts.size()], static_cast<BodyId>(link), link, geometry.X_LG));
  }
  robot.geometry = robot.assemble(std::move(parts), ContactTable(robot.disabled, {}, 0, 0));
}
}  // namespace

bool fit_all_hulls(const Robot& robot) {
  const auto fit = [](const Shape& mesh) {
    const std::shared_ptr<const MeshTree> tree = prepare_moving(mesh, {})->tree;
    for (const MeshTree::Node& node : tree->nodes) std::ignore = tree->hull(node);
  };
  return for_each_large_mesh(robot, fit) > 0;
}

PreparedRobot::PreparedRobot(JointGroup joint_group, const PreparedRobot* other)
    : group(std::move(joint_group)), tree(group), parent(group.robot().links().size()) {
  const Robot& robot = group.robot();
  const auto own = [&robot](int link) { return is_independent(robot.joints()[link - 1]) ? 1 : 0; };
  cluster = depth = height = parent;
  for (int link = 1; link < std::ssize(parent); ++link) {
    parent[link] = static_cast<int>(robot.link_index(robot.joints()[link - 1].parent));
    cluster[link] = robot.joints()[link - 1].type == JointType::kFixed ? cluster[parent[link]] : link;
    depth[link] = depth[parent[link]] + own(link);
  }
  for (int link = static_cast<int>(parent.size()) - 1; link > 0; --link)
    height[parent[link]] = std::max(height[parent[link]], height[link] += own(link));

  const auto& listed = robot.description().disabled_pairs;
  Shapes shapes;
  if (other != nullptr && &other->group.robot().description() == &robot.description()) {
    for (const Part& part : other->geometry->parts) shapes.push_back(part.shape);
    disabled = other->disabled;
    warnings = other->warnings;
    assemble_links(*this, shapes, nullptr);
  } else {
    shapes = prepare_shapes(robot);
    if (shapes.empty()) warnings.emplace_back("the robot has no collision geometry, so none of its links is checked");
    std::set<BodyPair> pairs;
    const auto id = [&robot](const std::string& link) { return static_cast<BodyId>(robot.link_index(link)); };
    for (const auto& [a, b] : listed.value_or(std::vector<NamePair>())) pairs.insert(std::minmax({id(a), id(b)}));
    if (!listed || std::ranges::any_of(robot.links(), is_visual)) {
      PreparedRobot whole = *this;
      whole.group = JointGroup(robot);
      whole.tree = FrameTree(whole.group);
      std::set<BodyPair> none;
      assemble_links(whole, shapes, &none);
      std::vector<std::string> unused;
      for (const BodyPair& pair : find_disabled_pairs(whole, listed ? unused : warnings)) {
        const Link& a = robot.links()[static_cast<std::size_t>(pair.first)];
        const Link& b = robot.links()[static_cast<std::size_t>(pair.second)];
        if ((listed && !is_visual(a) && !is_visual(b)) || !pairs.insert(pair).second || !listed) continue;
        warnings.push_back(
            "links " + quote(a.name) + " and " + quote(b.name) +
            " are not checked against each other: one has only visuals, and they are neighbours or always touch");
      }
    }
    assemble_links(*this, shapes, &pairs);
  }
  if (!listed || robot.description().fingers_may_meet) meeting_fingers = find_meeting_fingers(*this);
  const auto name = [&robot](BodyId link) { return robot.links()[static_cast<std::size_t>(link)].name; };
  for (const auto& [a, b] : *disabled) disabled_names.emplace_back(name(a), name(b));
}

Part PreparedRobot::mount(std::shared_ptr<const PreparedShape> shape, BodyId body, std::size_t link,
                          const Pose& X_LS) const {
  const FrameTree::Placement& placement = tree.links[link];
  return {std::move(shape), body, cluster[link], placement.frame, placement.X_FL * to_rigid(X_LS)};
}

PreparedRobot::Kinship PreparedRobot::kinship(int first, int second) const {
  // Both climb to the cluster where their branches fork. Links are in depth-first order.
  std::array at{cluster[first], cluster[second]};
  std::array branch{0, 0};
  while (at[0] != at[1]) {
    const int side = at[0] > at[1] ? 0 : 1;
    branch[side] = at[side];
    at[side] = cluster[parent[at[side]]];
  }
  if (branch[0] == 0 || branch[1] == 0) return Kinship::kOneChain;
  const auto driver = [this](int link) {
    const Joint& joint = group.robot().joints()[link - 1];
    return driver_of(joint);
  };
  const bool at_a_tip = depth[at[0]] > std::max(height[branch[0]], height[branch[1]]);
  return at_a_tip || driver(branch[0]) == driver(branch[1]) ? Kinship::kFingers : Kinship::kMechanisms;
}

std::shared_ptr<const RobotGeometry> PreparedRobot::assemble(std::vector<Part> parts, const ContactTable& table) const {
  std::vector<double> extents;
  for (Eigen::Index j = 0; j < group.size(); ++j) {
    const double extent = std::max(std::abs(group.limits().lower[j]), std::abs(group.limits().upper[j]));
    extents.push_back(std::min(extent, 10.0));
  }
  const std::vector<Link>& links = group.robot().links();
  const auto is_scenery = [&links](const Part& part) {
    const auto link = static_cast<std::size_t>(part.body);
    return link < links.size() && links[link].scenery;
  };
  const auto kind_of = [&](const Part& a, const Part& b) -> std::optional<PairKind> {
    if (a.cluster == b.cluster || !table.is_checked({a.body, b.body})) return std::nullopt;
    if (a.frame == b.frame) return PairKind::kHeld;
    if (is_scenery(a) != is_scenery(b)) return PairKind::kObstacle;
    return kinship(a.cluster, b.cluster) == Kinship::kMechanisms ? PairKind::kObstacle : PairKind::kSelf;
  };
  return std::make_shared<const RobotGeometry>(tree, std::move(parts), kind_of, extents);
}
}  // namespace clearway::detail

namespace clearway {
CollisionModel::CollisionModel(JointGroup group)
    : prepared_(std::make_shared<const detail::PreparedRobot>(std::move(group), nullptr)) {}
CollisionModel::CollisionModel(JointGroup group, const CollisionModel& other)
    : prepared_(std::make_shared<const detail::PreparedRobot>(std::move(group), other.prepared_.get())) {}

const JointGroup& CollisionModel::group() const { return prepared_->group; }
const std::vector<NamePair>& CollisionModel::disabled_pairs() const { return prepared_->disabled_names; }
const std::vector<std::string>& CollisionModel::warnings() const { return prepared_->warnings; }
}  // namespace clearway
