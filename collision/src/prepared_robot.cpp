#include "collision/src/prepared_robot.hpp"

#include <algorithm>
#include <optional>

#include "clearway/collision/collision_model.hpp"
#include "clearway/core/error.hpp"
#include "clearway/core/internal/random.hpp"
#include "clearway/core/internal/text.hpp"
#include "collision/src/broadphase/filter.hpp"
#include "collision/src/geometry/prepared_shape.hpp"
#include "collision/src/narrowphase/pair_test.hpp"

namespace clearway::detail {
namespace {
using LinkPairs = std::set<std::pair<int, int>>;

int parent_of(const Robot& robot, int link) {
  return static_cast<int>(robot.link_index(robot.joints()[link - 1].parent));
}

/// Pairs grow with the square of the shapes, and the routes between them with the cube of the joints.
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

/// One for each collision shape of each link, in order.
std::vector<std::shared_ptr<const PreparedShape>> prepare_shapes(const Robot& robot) {
  std::vector<std::shared_ptr<const PreparedShape>> solids;
  std::map<const void*, std::shared_ptr<const PreparedShape>> by_mesh;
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
      const auto* mesh = std::get_if<Mesh>(&*geometry.shape);
      std::shared_ptr<const PreparedShape>& solid =
          by_mesh[mesh == nullptr ? static_cast<const void*>(&geometry) : &mesh->vertices()];
      if (!solid) solid = prepare_moving(*geometry.shape);
      solids.push_back(solid);
    }
  }
  return solids;
}

std::vector<Part> mount_all(const PreparedRobot& robot,
                            const std::vector<std::shared_ptr<const PreparedShape>>& solids) {
  std::vector<Part> parts;
  const std::vector<Link>& links = robot.group.robot().links();
  for (std::size_t link = 0; link < links.size(); ++link) {
    for (const Geometry& geometry : links[link].collisions) {
      parts.push_back(robot.mount(solids[parts.size()], static_cast<int>(link), link, geometry.X_LG));
    }
  }
  return parts;
}

/// The pairs of links, of those that `layout` checks, that touch in each of many configurations of the whole robot.
LinkPairs always_touching(const JointGroup& whole, const RobotGeometry& layout) {
  constexpr int kSamples = 1000;
  Random random(0);
  Config q(whole.size());
  std::vector<Rigid> X_RF(layout.frames.size());
  const auto move_at_random = [&] {
    for (Eigen::Index j = 0; j < q.size(); ++j) {
      constexpr double kFar = 100;
      q[j] = random.uniform(std::max(whole.limits().lower[j], -kFar), std::min(whole.limits().upper[j], kFar));
    }
    layout.tree.forward(q.data(), X_RF.data());
  };
  const auto touches = [&X_RF](const PairTest& test) {
    const Rigid X_BA = test.pose(X_RF[test.a.frame], X_RF[test.b.frame]);
    Vec3 direction = test.guess_direction(X_BA);
    return !test.apart({{X_BA}, 1}, kContact, Effort::kExact, direction) || test.nested(X_BA);
  };
  const auto for_each_test = [&layout](const auto& visit) {
    for (const RobotGeometry::FramePair& pair : layout.pairs) {
      for (const RobotGeometry::Target& target : pair.targets) {
        for (const Geom* body : target.against) {
          visit(std::minmax(body->owner, target.body->owner), PairTest{*body, *target.body, kernels().support});
        }
      }
    }
  };
  // The first sample rules out nearly every pair, so only the rest are stored.
  std::map<std::pair<int, int>, std::vector<PairTest>> candidates;
  move_at_random();
  for_each_test([&](std::pair<int, int> links, const PairTest& test) {
    if (!candidates.contains(links) && touches(test)) candidates.try_emplace(links);
  });
  for_each_test([&](std::pair<int, int> links, const PairTest& test) {
    if (const auto found = candidates.find(links); found != candidates.end()) found->second.push_back(test);
  });
  for (int sample = 1; sample < kSamples && !candidates.empty(); ++sample) {
    move_at_random();
    std::erase_if(candidates, [&](const auto& candidate) { return std::ranges::none_of(candidate.second, touches); });
  }
  LinkPairs pairs;
  for (const auto& candidate : candidates) pairs.insert(candidate.first);
  return pairs;
}

/// The link itself if it has geometry. Otherwise the one link with geometry that is fixed to it, directly or through
/// links that have none, if there is just one: descriptions often put a bare frame on each side of a joint.
std::optional<int> stand_in(const Robot& robot, const std::vector<std::vector<int>>& fixed_to, int link) {
  std::vector<int> reached{link};
  std::vector<int> found;
  for (std::size_t i = 0; i < reached.size(); ++i) {
    if (!robot.links()[reached[i]].collisions.empty()) {
      found.push_back(reached[i]);
      continue;
    }
    for (const int next : fixed_to[reached[i]]) {
      if (std::ranges::count(reached, next) == 0) reached.push_back(next);
    }
  }
  return found.size() == 1 ? std::optional(found[0]) : std::nullopt;
}

/// For a robot with no SRDF: links that one joint joins, and those that always touch.
void work_out_disabled_pairs(PreparedRobot& prepared, const std::vector<std::shared_ptr<const PreparedShape>>& solids) {
  const Robot& robot = prepared.group.robot();
  const std::vector<Link>& links = robot.links();
  const auto count = static_cast<int>(links.size());
  std::vector<std::vector<int>> fixed_to(count);
  for (int link = 1; link < count; ++link) {
    if (prepared.cluster[link] == link) continue;
    fixed_to[link].push_back(parent_of(robot, link));
    fixed_to[parent_of(robot, link)].push_back(link);
  }
  for (int link = 1; link < count; ++link) {
    if (prepared.cluster[link] != link) continue;
    const std::optional<int> a = stand_in(robot, fixed_to, parent_of(robot, link));
    const std::optional<int> b = stand_in(robot, fixed_to, link);
    if (a && b) prepared.disabled.insert(std::minmax(*a, *b));
  }
  PreparedRobot whole = prepared;
  whole.group = JointGroup(robot);
  whole.tree = FrameTree(whole.group);
  const auto layout = whole.lay_out(mount_all(whole, solids), [&whole](int a, int b) { return whole.checks(a, b); });
  std::string listed;
  for (const auto& [a, b] : always_touching(whole.group, *layout)) {
    prepared.disabled.emplace(a, b);
    listed += (listed.empty() ? "" : ", ") + quote(links[a].name) + " and " + quote(links[b].name);
  }
  if (listed.empty()) return;
  prepared.warnings.push_back(
      "with no SRDF, these links are not checked against each other, as they touch in every "
      "sampled configuration: " +
      listed);
}

/// An SRDF is made from collision elements, so the pairs of a link that is checked by its visuals are worked out.
void work_out_visual_pairs(PreparedRobot& prepared, const std::vector<std::shared_ptr<const PreparedShape>>& solids) {
  const std::vector<Link>& links = prepared.group.robot().links();
  const auto is_visual = [](const Link& link) { return !link.collisions.empty() && link.collisions[0].from_visual; };
  if (std::ranges::none_of(links, is_visual)) return;
  PreparedRobot sampled = prepared;
  work_out_disabled_pairs(sampled, solids);
  for (const auto& [a, b] : sampled.disabled) {
    if (!(is_visual(links[a]) || is_visual(links[b])) || !prepared.disabled.emplace(a, b).second) continue;
    prepared.warnings.push_back("links " + quote(links[a].name) + " and " + quote(links[b].name) +
                                " are not checked against each other: one has only visuals, and they are neighbours "
                                "or always touch");
  }
}
}  // namespace

PreparedRobot::PreparedRobot(JointGroup joint_group, const PreparedRobot* other)
    : group(std::move(joint_group)), tree(group), cluster(group.robot().links().size()) {
  const Robot& robot = group.robot();
  for (int link = 1; link < static_cast<int>(cluster.size()); ++link) {
    cluster[link] = robot.joints()[link - 1].type == JointType::kFixed ? cluster[parent_of(robot, link)] : link;
  }
  std::vector<std::shared_ptr<const PreparedShape>> solids;
  if (other != nullptr && &other->group.robot().description() == &robot.description()) {
    for (const Part& part : other->layout->parts) solids.push_back(part.solid);
    disabled = other->disabled;
    warnings = other->warnings;
  } else {
    require_checkable_size(robot);
    solids = prepare_shapes(robot);
    if (solids.empty()) warnings.emplace_back("the robot has no collision geometry, so none of its links is checked");
    if (const auto& listed = robot.description().disabled_pairs) {
      for (const auto& [a, b] : *listed) {
        disabled.insert(std::minmax({static_cast<int>(robot.link_index(a)), static_cast<int>(robot.link_index(b))}));
      }
      work_out_visual_pairs(*this, solids);
    } else {
      work_out_disabled_pairs(*this, solids);
    }
  }
  for (const auto& [a, b] : disabled) disabled_names.emplace_back(robot.links()[a].name, robot.links()[b].name);
  layout = lay_out(mount_all(*this, solids), [this](int a, int b) { return checks(a, b); });
}

Part PreparedRobot::mount(std::shared_ptr<const PreparedShape> solid, int owner, std::size_t link,
                          const Pose& X_LS) const {
  const FrameTree::Placement& placement = tree.links[link];
  return {std::move(solid), owner, placement.frame, placement.X_FL * to_rigid(X_LS), cluster[link] == 0};
}

bool PreparedRobot::checks(int first, int second) const {
  return cluster[first] != cluster[second] && !disabled.contains(std::minmax(first, second));
}

std::shared_ptr<const RobotGeometry> PreparedRobot::lay_out(std::vector<Part> parts,
                                                            const std::function<bool(int, int)>& checked) const {
  std::vector<double> extents;
  for (Eigen::Index j = 0; j < group.size(); ++j) {
    const double extent = std::max(std::abs(group.limits().lower[j]), std::abs(group.limits().upper[j]));
    extents.push_back(std::min(extent, 10.0));
  }
  return std::make_shared<const RobotGeometry>(tree, std::move(parts), checked, extents);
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
