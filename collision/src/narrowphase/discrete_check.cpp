// Whether the rules are kept at one configuration.
#include "collision/src/narrowphase/discrete_check.hpp"

#include <algorithm>
#include <map>

#include "collision/src/prepared_robot.hpp"

namespace clearway::detail {
namespace {
/// Surfaces that are apart can still lie one inside the other. Only a closed mesh hides that from the other tests.
template <class Report>
void find_nested(const Query& query, const Rigid* X_RF, double time, Report report) {
  const PreparedWorld& world = query.world;
  const SupportKernel kernel = kernels().support;
  const auto closed = [](const Geom& geom) { return geom.tree != nullptr && geom.tree->has_inside; };
  const auto test = [&](const Geom& a, const Geom& b, PairKind kind) {
    const CandidatePair pair{.a = &a, .b = &b, .rule = query.table.rule(a.body, b.body, kind, time), .kind = kind};
    const PairTest inside = test_of(pair, kernel);
    if (!pair.rule.allowed() && inside.nested(inside.pose(X_RF[a.frame], X_RF[b.frame]))) report(pair);
  };
  const auto place = [X_RF](const Geom& geom) { return X_RF[geom.frame].apply(centre_of(geom.bound)); };
  const auto within = [](const Vec3& offset, double radius) { return dot(offset, offset) <= radius * radius * 1.01; };
  for (const RobotGeometry::FramePair& pair : world.geometry->pairs) {
    for (const RobotGeometry::Target& target : pair.targets) {
      const Geom& b = *target.geom;
      const Vec3 centre = X_RF[pair.a].unapply(place(b));
      for (const Geom* a : target.against) {
        if ((closed(*a) || closed(b)) && within(centre_of(a->bound) - centre, a->bound.outer + b.bound.outer))
          test(*a, b, target.kind);
      }
    }
  }
  for (const RobotGeometry::Frame& frame : world.geometry->frames) {
    for (const Geom* geom : frame.geoms) {
      for (const Geom& mesh : world.meshes) test(*geom, mesh, PairKind::kObstacle);
      for (const Mover& mover : world.movers) {
        if (query.clock && is_there(query, mover, time) &&
            mover.distance_bound(X_RF[mover.geom().frame].unapply(place(*geom))) < geom->bound.outer * 1.01)
          test(*geom, mover.geom(), PairKind::kObstacle);
      }
      if (!closed(*geom)) continue;
      world.boxes.for_each_near(place(*geom), geom->bound.outer * 1.01, [&](int index) {
        if (world.obstacles[index].tree == nullptr) test(*geom, world.obstacles[index], PairKind::kObstacle);
      });
    }
  }
}

bool candidates_are_apart(const Query& query, const Rigid* X_RF) {
  const SupportKernel kernel = kernels().support;
  return std::ranges::all_of(query.scratch.candidates, [&](const CandidatePair& pair) {
    const PairTest test = test_of(pair, kernel);
    return test.apart(test.pose(X_RF[test.a.frame], X_RF[test.b.frame]), pair.rule.gap() + kContact);
  });
}
}  // namespace

const Rigid* forward(const Query& query, const double* q, double time) {
  std::vector<Rigid>& poses = query.scratch.poses;
  const std::size_t count = query.world.geometry->frames.size() + query.world.movers.size();
  if (poses.size() < count) poses.resize(count);
  query.world.geometry->tree.forward(q, poses.data());
  for (const Mover& mover : query.world.movers) poses[mover.geom().frame] = mover.pose(time_of(query, mover, time));
  return poses.data();
}

void add_movers(const Query& query, const Rigid* X_RF, double time, double padding) {
  if (!query.clock) return;
  for (const Mover& mover : query.world.movers) {
    if (!is_there(query, mover, time)) continue;
    const Geom& b = mover.geom();
    const double swelling = query.table.grows() ? mover.swelling(time_of(query, mover, time)) : 0;
    for (const RobotGeometry::Frame& frame : query.world.geometry->frames) {
      for (const Geom* a : frame.geoms) {
        PairRule rule = query.table.rule(a->body, b.body, PairKind::kObstacle, time);
        if (rule.distance >= 0) rule.distance += swelling;
        const Vec3 p_B = X_RF[b.frame].unapply(X_RF[a->frame].apply(centre_of(a->bound)));
        if (mover.distance_bound(p_B) <= a->bound.outer * 1.01 + rule.reach() + padding + kContact)
          query.scratch.candidates.push_back({a, &b, rule, PairKind::kObstacle});
      }
    }
  }
}

const FrameLanes* filter_instant(const Query& query, const double* q, double time, const Padding& padding,
                                 bool include_still) {
  const RobotGeometry& geometry = *query.world.geometry;
  Scratch& scratch = query.scratch;
  scratch.fit(geometry);
  FrameLanes* batch = scratch.lanes.data();
  set_lane(geometry.tree, q, 0, batch);
  double size = geometry.size + padding.obstacle + widest_gap(query.table);
  for (std::size_t f = 0; f < geometry.frames.size(); ++f) {
    batch[f].value.fill(batch[f].value[0]);
    if (geometry.tree.frames[f].slides) size += std::abs(batch[f].value[0]);
    scratch.joints[f] = {};
    scratch.frames[f] = {};
  }
  const double error = geometry.error_rate * size + kContact;
  scratch.candidates.clear();
  kernels().swept({query,
                   time,
                   batch,
                   {padding.obstacle + error, padding.self + error},
                   scratch.candidates,
                   scratch.joints.data(),
                   scratch.frames.data(),
                   include_still});
  // Narrow vectors list a pair several times.
  std::erase_if(scratch.candidates, [](const CandidatePair& pair) { return (pair.lanes & 1U) == 0; });
  return batch;
}

bool is_free(const Query& query, const double* q, double time) {
  filter_instant(query, q, time, {}, true);
  const Rigid* X_RF = forward(query, q, time);
  add_movers(query, X_RF, time, 0);
  if (!candidates_are_apart(query, X_RF)) return false;
  bool nested = false;
  find_nested(query, X_RF, time, [&nested](const CandidatePair& /*pair*/) { nested = true; });
  return !nested;
}

bool meets_mover(const Query& query, const double* q, double time) {
  query.scratch.candidates.clear();
  const Rigid* X_RF = forward(query, q, time);
  add_movers(query, X_RF, time, 0);
  return !candidates_are_apart(query, X_RF);
}

bool is_pose_blocked(const Query& query, std::size_t link, const Pose& X_WL, const PoseTolerance& tolerance) {
  constexpr double kMaxErosion = 3e-3;  // More might turn a mesh's thin parts inside out.
  const PreparedWorld& world = query.world;
  const FrameTree::Placement& placement = world.geometry->tree.links[link];
  const Rigid X_RF = relative(to_rigid(world.robot->group.robot().description().X_WR), to_rigid(X_WL)) *
                     relative(placement.X_FL, Rigid::identity());
  const Vec3 pivot = placement.X_FL.apply(to_vec3(tolerance.p_L));
  bool blocked = false;
  for (const Geom* geom : world.geometry->frames[placement.frame].geoms) {
    const double slack = tolerance.shift + tolerance.turn * (norm(centre_of(geom->bound) - pivot) + geom->bound.outer);
    const double deepest = std::min<double>(std::ranges::min(geom->proxy.half) + geom->proxy.radius, kMaxErosion);
    const auto test = [&](const Geom& obstacle) {
      const PairRule rule{query.table.rule(geom->body, obstacle.body, PairKind::kObstacle, 0).distance - slack,
                          geom->body};
      if (blocked || rule.distance < -deepest) return;
      const PairTest pair{*geom, obstacle, kernels().support, 0, rule};
      const Rigid X_BA = pair.pose(X_RF, Rigid::identity());
      blocked = !pair.apart(X_BA, rule.gap()) || pair.nested(X_BA);
    };
    std::ranges::for_each(world.meshes, test);
    world.boxes.for_each_near(X_RF.apply(centre_of(geom->bound)), geom->bound.outer + widest_gap(query.table),
                              [&](int index) {
                                if (world.obstacles[index].tree == nullptr) test(world.obstacles[index]);
                              });
  }
  return blocked;
}

std::vector<Contact> contacts(const Query& query, const double* q, double room, double time) {
  filter_instant(query, q, time, {room, room}, true);
  const Rigid* X_RF = forward(query, q, time);
  add_movers(query, X_RF, time, room);
  const SupportKernel kernel = kernels().support;
  std::map<BodyPair, Contact> found;
  const auto note = [&](const CandidatePair& pair, double distance) -> double& {
    Contact contact = contact_of(pair, time);
    contact.distance = distance;
    return found.try_emplace(std::minmax(pair.a->body, pair.b->body), contact).first->second.distance;
  };
  for (const CandidatePair& pair : query.scratch.candidates) {
    const PairTest test = test_of(pair, kernel);
    const Rigid X_BA = test.pose(X_RF[test.a.frame], X_RF[test.b.frame]);
    const bool roomy = pair.rule.distance > 0 || (pair.rule.distance == 0 && pair.kind == PairKind::kObstacle);
    const double gap = pair.rule.gap() + (roomy ? room : 0) + kContact;
    if (test.apart(X_BA, gap)) continue;
    double& least = note(pair, gap);
    if (least > kContact) least = test.distance(X_BA, least);
    if (least <= kContact) least = 0;
  }
  find_nested(query, X_RF, time, [&note](const CandidatePair& pair) { note(pair, 0) = 0; });
  std::vector<Contact> all;
  all.reserve(found.size());
  for (const auto& [pair, contact] : found) all.push_back(contact);
  return all;
}
}  // namespace clearway::detail
