#include "benchmarks/baseline/fcl_checker.hpp"

#include <fcl/narrowphase/collision.h>

#include <algorithm>
#include <set>

#include "clearway/kinematics/forward.hpp"
#include "tests/support/reference_fcl_shape.hpp"

namespace clearway::baseline {
namespace {
struct LinkShape {
  std::size_t link;
  std::size_t rigid_body;  ///< The same for links that fixed joints join, and zero for those fixed in the world.
  Pose X_LG;
  fcl::CollisionObjectd object;
};

bool collide(const fcl::CollisionObjectd& a, const fcl::CollisionObjectd& b) {
  if (!a.getAABB().overlap(b.getAABB())) return false;
  fcl::CollisionResultd result;
  return fcl::collide(&a, &b, fcl::CollisionRequestd(), result) > 0;
}
}  // namespace

struct FclChecker::Bodies {
  std::vector<LinkShape> shapes;
  std::vector<std::pair<std::size_t, std::size_t>> self_pairs;
  std::vector<fcl::CollisionObjectd> obstacles;
};

FclChecker::FclChecker(const JointGroup& group) : group_(group), bodies_(std::make_unique<Bodies>()) {
  const Robot& robot = group.robot();
  std::vector<std::size_t> rigid_body{0};
  for (const Joint& joint : robot.joints()) {
    const bool is_fixed = joint.type == JointType::kFixed;
    rigid_body.push_back(is_fixed ? rigid_body[robot.link_index(joint.parent)] : rigid_body.size());
  }
  std::vector<LinkShape>& shapes = bodies_->shapes;
  for (std::size_t link = 0; link < robot.links().size(); ++link) {
    for (const Geometry& geometry : robot.links()[link].collisions) {
      shapes.push_back({link, rigid_body[link], geometry.X_LG, test::to_fcl(geometry.shape.value())});
    }
  }
  std::set<std::pair<std::size_t, std::size_t>> disabled;
  for (const auto& [a, b] : robot.description().disabled_pairs.value()) {
    disabled.insert(std::minmax({robot.link_index(a), robot.link_index(b)}));
  }
  for (std::size_t j = 0; j < shapes.size(); ++j) {
    for (std::size_t i = 0; i < j; ++i) {
      if (shapes[i].rigid_body == shapes[j].rigid_body || disabled.contains({shapes[i].link, shapes[j].link})) continue;
      bodies_->self_pairs.emplace_back(i, j);
    }
  }
}

FclChecker::~FclChecker() = default;

void FclChecker::set_problem(const JointGroup& group, const std::vector<Obstacle>& obstacles) {
  group_ = group;
  bodies_->obstacles.clear();
  for (const Obstacle& obstacle : obstacles) {
    bodies_->obstacles.emplace_back(test::to_fcl(obstacle.shape), fcl::Transform3d(obstacle.X_WB));
  }
}

bool FclChecker::is_free(ConfigView q) {
  const std::vector<Pose> X_WL = link_poses(group_, q);
  std::vector<LinkShape>& shapes = bodies_->shapes;
  for (LinkShape& shape : shapes) {
    shape.object.setTransform(fcl::Transform3d(X_WL[shape.link] * shape.X_LG));
    shape.object.computeAABB();
    const auto hits = [&shape](const fcl::CollisionObjectd& obstacle) { return collide(shape.object, obstacle); };
    if (shape.rigid_body != 0 && std::ranges::any_of(bodies_->obstacles, hits)) return false;
  }
  return std::ranges::none_of(bodies_->self_pairs, [&shapes](const auto& pair) {
    return collide(shapes[pair.first].object, shapes[pair.second].object);
  });
}
}  // namespace clearway::baseline
