#include "tests/support/reference_scene.hpp"

#include <algorithm>
#include <set>

namespace clearway::test {
namespace {
constexpr double kTouch = 1e-9;  // A distance this small is rounding of zero.

/// A real robot's meshes take long to sort, so each is done once.
std::shared_ptr<const ReferenceShape> reference_for(const Shape& shape) {
  const auto* mesh = std::get_if<Mesh>(&shape);
  if (mesh == nullptr) return std::make_shared<ReferenceShape>(shape);
  // Keeping the mesh keeps its address from being used again.
  thread_local std::map<const void*, std::pair<Mesh, std::shared_ptr<const ReferenceShape>>> known;
  auto& reference = known.try_emplace(&mesh->vertices(), *mesh, nullptr).first->second.second;
  if (!reference) reference = std::make_shared<ReferenceShape>(shape);
  return reference;
}

/// The movable joints from the root to a link.
std::vector<const Joint*> joints_to(const Robot& robot, std::size_t link) {
  std::vector<const Joint*> joints;
  for (; link > 0; link = robot.link_index(robot.joints()[link - 1].parent)) {
    if (robot.joints()[link - 1].type != JointType::kFixed) joints.insert(joints.begin(), &robot.joints()[link - 1]);
  }
  return joints;
}

/// Whether a planned joint moves two links against each other, and they are of two mechanisms, as docs/proof.md has it.
bool are_two_mechanisms(const JointGroup& group, std::size_t first, std::size_t second) {
  const Robot& robot = group.robot();
  const std::vector<const Joint*> a = joints_to(robot, first);
  const std::vector<const Joint*> b = joints_to(robot, second);
  const auto [fork_a, fork_b] = std::ranges::mismatch(a, b);
  const auto driver = [](const Joint* joint) { return joint->mimic ? joint->mimic->joint : joint->name; };
  const auto is_planned = [&](const Joint* joint) { return !group.held().contains(driver(joint)); };
  const auto is_own = [](const Joint* joint) { return !joint->mimic; };
  if (fork_a == a.end() || fork_b == b.end() || driver(*fork_a) == driver(*fork_b)) return false;
  std::ptrdiff_t longest = 0;
  for (std::size_t link = 0; link < robot.links().size(); ++link) {
    const std::vector<const Joint*> chain = joints_to(robot, link);
    for (const Joint* branch : {*fork_a, *fork_b})
      longest = std::max(longest, std::count_if(std::ranges::find(chain, branch), chain.end(), is_own));
  }
  return std::count_if(a.begin(), fork_a, is_own) <= longest &&
         (std::any_of(fork_a, a.end(), is_planned) || std::any_of(fork_b, b.end(), is_planned));
}
}  // namespace

ReferenceScene::ReferenceScene(JointGroup group, const World& world)
    : group_(std::move(group)), margin_(world.margin()) {
  const Robot& robot = group_.robot();
  for (std::size_t i = 0; i < robot.links().size(); ++i) {
    for (const Geometry& geometry : robot.links()[i].collisions) {
      parts_.push_back({robot.links()[i].name, reference_for(geometry.shape.value()), i, geometry.X_LG});
    }
  }
  for (const AttachedBody& body : world.attached()) {
    parts_.push_back(
        {body.name, reference_for(body.shape), robot.link_index(body.link), body.X_LB, false, body.touch_links});
  }
  const Pose X_RW = robot.description().X_WR.inverse();
  for (const Obstacle& obstacle : world.obstacles()) {
    parts_.push_back({obstacle.name, reference_for(obstacle.shape), 0, X_RW * obstacle.X_WB, true});
  }

  std::vector<std::size_t> rigid_body{0};
  for (const Joint& joint : robot.joints()) {
    const bool is_fixed = joint.type == JointType::kFixed;
    rigid_body.push_back(is_fixed ? rigid_body[robot.link_index(joint.parent)] : rigid_body.size());
  }
  std::set<NamePair> allowed;
  for (const auto& [a, b] : robot.description().disabled_pairs.value()) allowed.insert(sorted_pair(a, b));
  for (const auto& [a, b] : world.allowed_collisions()) allowed.insert(sorted_pair(a, b));
  for (const Part& part : parts_) {
    for (const std::string& link : part.may_touch) allowed.insert(sorted_pair(part.name, link));
  }
  for (std::size_t j = 0; j < parts_.size(); ++j) {
    for (std::size_t i = 0; i < j; ++i) {
      if (rigid_body[parts_[i].link] == rigid_body[parts_[j].link]) continue;
      if (allowed.contains(sorted_pair(parts_[i].name, parts_[j].name))) continue;
      const bool apart =
          parts_[j].is_obstacle || (margin_ > 0 && are_two_mechanisms(group_, parts_[i].link, parts_[j].link));
      pairs_.push_back({i, j, apart});
    }
  }
}

std::vector<Pose> ReferenceScene::link_poses(const Config& q) const {
  const Robot& robot = group_.robot();
  JointValues values = group_.held();
  for (Eigen::Index i = 0; i < q.size(); ++i) values[group_.joint_names()[i]] = q[i];
  std::vector<Pose> X_WL{robot.description().X_WR};
  for (const Joint& joint : robot.joints()) {
    Pose X = X_WL[robot.link_index(joint.parent)] * joint.X_PJ;
    if (joint.type != JointType::kFixed) {
      const Mimic drive = joint.mimic.value_or(Mimic{joint.name});
      const double value = drive.multiplier * values.at(drive.joint) + drive.offset;
      if (joint.type == JointType::kPrismatic) {
        X.translate(value * joint.axis);
      } else {
        X.rotate(Eigen::AngleAxisd(value, joint.axis));
      }
    }
    X_WL.push_back(X);
  }
  return X_WL;
}

double ReferenceScene::distance(const PartPair& pair, const std::vector<Pose>& X_WL, double cutoff) const {
  const Part& a = parts_[pair.first];
  const Part& b = parts_[pair.second];
  return a.shape->distance(*b.shape, (X_WL[a.link] * a.X_LP).inverse() * X_WL[b.link] * b.X_LP, cutoff);
}

std::map<NamePair, double> ReferenceScene::distances(const Config& q, double cutoff) const {
  const std::vector<Pose> X_WL = link_poses(q);
  std::map<NamePair, double> near;
  for (const PartPair& pair : pairs_) {
    const double d = distance(pair, X_WL, cutoff);
    if (d >= cutoff) continue;
    double& least = near.try_emplace(sorted_pair(parts_[pair.first].name, parts_[pair.second].name), d).first->second;
    least = std::min(least, d);
  }
  return near;
}

double ReferenceScene::least_distance(const Config& q, bool obstacles_only) const {
  const std::vector<Pose> X_WL = link_poses(q);
  for (const double cutoff : {0.003, 0.01, 0.03, 0.1, 0.3, HUGE_VAL}) {  // A small cutoff is much quicker.
    double least = cutoff;
    for (const PartPair& pair : pairs_) {
      if (!obstacles_only || parts_[pair.second].is_obstacle) least = distance(pair, X_WL, least);
    }
    if (least < cutoff) return least;
  }
  return HUGE_VAL;
}

double ReferenceScene::clearance(const Config& q) const { return least_distance(q, false); }

double ReferenceScene::obstacle_clearance(const Config& q) const { return least_distance(q, true); }

double ReferenceScene::margin(const NamePair& pair) const {
  const auto has_margin = [&](const PartPair& one) {
    const std::string& a = parts_[one.first].name;
    const std::string& b = parts_[one.second].name;
    return one.has_margin && ((a == pair.first && b == pair.second) || (a == pair.second && b == pair.first));
  };
  return std::ranges::any_of(pairs_, has_margin) ? margin_ : 0;
}

double ReferenceScene::relative_travel(const NamePair& pair, const Config& from, const Config& to) const {
  const Part& a = *std::ranges::find(parts_, pair.first, &Part::name);
  const Part& b = *std::ranges::find(parts_, pair.second, &Part::name);
  const auto X_AB_at = [&](const Config& q) -> Pose {
    const std::vector<Pose> X_WL = link_poses(q);
    return (X_WL[a.link] * a.X_LP).inverse() * X_WL[b.link] * b.X_LP;
  };
  const Pose change = X_AB_at(from).inverse() * X_AB_at(to);
  constexpr double kTypicalSize = 0.2;
  return change.translation().norm() + kTypicalSize * (change.linear() - Eigen::Matrix3d::Identity()).norm();
}

std::vector<NamePair> ReferenceScene::touching(const Config& q) const {
  std::vector<NamePair> pairs;
  for (const auto& [pair, d] : distances(q, margin_ + kTouch)) {
    if (d < margin(pair) + kTouch) pairs.push_back(pair);
  }
  return pairs;
}

bool ReferenceScene::collides(const Config& q) const {
  const std::vector<Pose> X_WL = link_poses(q);
  return std::ranges::any_of(pairs_, [&](const PartPair& pair) {
    const double limit = (pair.has_margin ? margin_ : 0) + kTouch;
    return distance(pair, X_WL, limit) < limit;
  });
}
}  // namespace clearway::test
