// Where the fingers that a step closes on a part stop.
#include <algorithm>

#include "planning/src/proof/events.hpp"

namespace clearway::detail {
namespace {
/// How much deeper a finger that already touches its part goes before it counts as stopped.
constexpr double kSqueeze = 2e-5;

/// The grasps whose fingers a step may close: those that the next events make, and those held that they do not end.
std::vector<AttachStep> grasps_in_hand(const Request& request, std::size_t step, const MoveProblem& problem) {
  std::vector<AttachStep> grasps;
  for (const AttachedBody& body : problem.cell.world().attached())
    grasps.push_back({body.name, body.link, body.touch_links});
  for (std::size_t next = step + 1;
       next < request.steps.size() && !std::holds_alternative<MoveStep>(request.steps[next]); ++next) {
    if (const auto* attach = std::get_if<AttachStep>(&request.steps[next]);
        attach != nullptr && problem.cell.has(attach->object))
      grasps.push_back(*attach);
  }
  // Joints that carry the whole gripper are no fingers.
  std::erase_if(grasps, [&problem](const AttachStep& grasp) {
    return grasp.touch_links.empty() ||
           !joints_moving(problem.group(), problem.group().robot().link_index(grasp.link)).empty();
  });
  return grasps;
}

/// The parts of those grasps as the only obstacles, where they now are.
World world_of_parts(const CellState& cell, const std::vector<AttachStep>& grasps) {
  const auto is_part = [&grasps](const std::string& name) {
    return std::ranges::count(grasps, name, &AttachStep::object) > 0;
  };
  World world;
  for (const Obstacle& body : cell.world().obstacles()) {
    if (is_part(body.name)) world.add(body);
  }
  for (const AttachedBody& body : cell.world().attached()) {
    is_part(body.name) ? world.add({body.name, body.shape, cell.link_pose(body.link) * body.X_LB})
                       : world.attach({body.name, body.shape, body.link, body.X_LB});
  }
  return world;
}
}  // namespace

Path closing_path(const Request& request, std::size_t step, const MoveProblem& problem, Config end,
                  CollisionWorkspace& workspace, const Deadline& deadline) {
  const std::vector<AttachStep> grasps = grasps_in_hand(request, step, problem);
  if (grasps.empty()) return {problem.start, end};
  const auto world = prepare_world(problem.model, world_of_parts(problem.cell, grasps), deadline);
  const BodyIndex& bodies = bodies_of(*world);
  ContactTable table = table_of(*world).requiring(PairKind::kObstacle, PairRule::kAllowed);
  const Query query(*world, table, workspace, deadline);
  const double* start = problem.start.data();
  for (const AttachStep& named : grasps) {
    const Grasp grasp(request.cell.group(), bodies, named);
    // A body that no step takes or leaves, and that a finger is deep in, is a cover or the like, and stops nothing.
    const double deepest = request.parts.contains(named.object) ? kMaxFingerDepth : kMaxRestingDepth;
    for (const BodyId finger : grasp.fingers) {
      if (bodies.is_obstacle(finger)) continue;
      const BodyPair pair(finger, grasp.part);
      if (distance(query, start, pair, kSqueeze) >= kSqueeze) {
        table.set(pair, {});
      } else if (const auto depth = overlap_depth(query, start, pair, grasp.part, deepest)) {
        table.set(pair, {-(*depth + kSqueeze), grasp.part});
      }
    }
  }
  Path corners{problem.start};
  for (Spline line; corners.back() != end;) {
    line.set_line(corners.back().data(), end.data(), static_cast<int>(end.size()));
    const std::optional<Contact> contact = continuous_check(query, line, ContactSearch::kFirst);
    Config stop = contact ? Config(corners.back() + contact->time * (end - corners.back())) : end;
    if ((stop - end).cwiseAbs().maxCoeff() <= kSamePosition) stop = end;
    corners.push_back(stop);
    if (!contact) break;
    for (const Eigen::Index j : joints_moving(problem.group(), bodies.link(contact->pair.first))) end[j] = stop[j];
    table.set(contact->pair, {PairRule::kAllowed});
  }
  return corners;
}
}  // namespace clearway::detail
