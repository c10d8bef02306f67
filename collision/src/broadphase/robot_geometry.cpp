#include "collision/src/broadphase/robot_geometry.hpp"

#include <algorithm>
#include <map>

#include "collision/src/geometry/prepared_shape.hpp"
#include "collision/src/geometry/sphere_cover.hpp"

namespace clearway::detail {
namespace {
Ball moved(Ball ball, const Rigid& X) {
  ball.centre = to_floats(X.apply(centre_of(ball)));
  return ball;
}

void place_geoms(RobotGeometry& geometry) {
  std::size_t count = 0;
  for (const Part& part : geometry.parts) count += part.shape->balls.size();
  geometry.balls.reserve(count);  // Geoms point into it.
  for (const Part& part : geometry.parts) {
    const PreparedShape& shape = *part.shape;
    Geom geom = place(shape.pieces[0], shape.tree.get(), part.X_FS);
    geom.frame = part.frame;
    geom.body = part.body;
    const Rigid X_FP = part.X_FS * shape.pieces[0].X_SP;
    geom.bound = moved(shape.bound, X_FP);
    for (const Ball& ball : shape.balls) geometry.balls.push_back(moved(ball, X_FP));
    geom.balls = std::span(geometry.balls).last(shape.balls.size());
    geom.proxy_balls = shape.balls;
    geometry.geoms.push_back(geom);
  }
}

Ball bound_of(const std::vector<const Geom*>& geoms) {
  if (geoms.size() == 1) return geoms[0]->bound;
  std::vector<Vec3> extremes;
  for (const Geom* geom : geoms) {
    for (const Ball& ball : geom->balls) {
      for (const Vec3& axis : {Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}}) {
        extremes.push_back(centre_of(ball) + ball.outer * axis);
        extremes.push_back(centre_of(ball) - ball.outer * axis);
      }
    }
  }
  Ball bound = enclosing_ball(extremes);
  const auto reach = [&bound](const Ball& ball) { return norm(centre_of(ball) - centre_of(bound)) + ball.outer; };
  double radius = 0;
  for (const Geom* geom : geoms) {
    const double by_balls = reach(*std::ranges::max_element(geom->balls, {}, reach));
    radius = std::max(radius, std::min(by_balls, reach(geom->bound)));
  }
  bound.outer = static_cast<float>(radius);
  return bound;
}

/// Every point whose motion the filter bounds: the geoms, and the centres of the balls around them.
std::vector<Ball> tracked_points(const std::vector<const Geom*>& geoms, const Ball& bound) {
  std::vector<Ball> balls{{bound.centre, 0, kNoInner}};
  for (const Geom* geom : geoms) {
    balls.insert(balls.end(), geom->balls.begin(), geom->balls.end());
    balls.push_back({geom->bound.centre, 0, kNoInner});
  }
  return balls;
}

void find_pairs(RobotGeometry& geometry, const RobotGeometry::KindOf& kind_of) {
  // Pairs with the tips come first, as they are the likeliest to collide.
  std::map<std::pair<int, int>, std::vector<RobotGeometry::Target>, std::greater<>> targets;
  for (const Geom& b : geometry.geoms) {
    for (const Geom& a : geometry.geoms) {
      if (std::pair(a.frame, &a) <= std::pair(b.frame, &b)) continue;
      const auto kind = kind_of(geometry.parts[&a - geometry.geoms.data()], geometry.parts[&b - geometry.geoms.data()]);
      if (!kind) continue;
      std::vector<RobotGeometry::Target>& list = targets[{a.frame, b.frame}];
      if (list.empty() || list.back().geom != &b || list.back().kind != *kind) list.push_back({&b, *kind, {}});
      list.back().against.push_back(&a);
    }
  }
  for (auto& [frames, list] : targets) {
    const bool obstacles = std::ranges::count(list, PairKind::kObstacle, &RobotGeometry::Target::kind) > 0;
    geometry.pairs.push_back({frames.first, frames.second, std::move(list), obstacles, {}});
  }
}

void measure(RobotGeometry& geometry, const std::vector<double>& slide_extents) {
  const std::vector<MovingFrame>& joints = geometry.tree.frames;
  std::vector<double> distance(joints.size());
  std::vector<int> depth(joints.size());
  geometry.leverage.resize(geometry.tree.variables);
  for (std::size_t f = 0; f < joints.size(); ++f) {
    if (f > 0) {
      distance[f] = distance[joints[f].parent] + norm(joints[f].X_PJ.p);
      depth[f] = depth[joints[f].parent] + 1;
    }
    const Ball& bound = geometry.frames[f].bound;
    geometry.size = std::max(geometry.size, distance[f] + norm(centre_of(bound)) + bound.outer);
    double stretch = 0;
    for (const MotionBound::Step& step : geometry.frames[f].motion_bound.steps()) {
      const MovingFrame& joint = joints[step.frame];
      const double gain = std::abs(joint.multiplier);
      double& leverage = geometry.leverage[joint.variable];
      leverage = std::max(leverage, gain * (step.slides ? 1 : step.reach + stretch));
      if (step.slides) stretch += gain * slide_extents[joint.variable];
    }
  }
  geometry.error_rate = 6e-6 * (std::ranges::max(depth) + 2);
}
}  // namespace

RobotGeometry::RobotGeometry(FrameTree frame_tree, std::vector<Part> robot_parts, const RobotGeometry::KindOf& kind_of,
                             const std::vector<double>& slide_extents)
    : tree(std::move(frame_tree)), parts(std::move(robot_parts)), frames(tree.frames.size()) {
  place_geoms(*this);
  std::vector<std::vector<const Geom*>> carried(frames.size());
  for (std::size_t i = 0; i < geoms.size(); ++i) {
    carried[geoms[i].frame].push_back(&geoms[i]);
    if (parts[i].cluster != 0) frames[geoms[i].frame].geoms.push_back(&geoms[i]);
  }
  for (int f = 0; f < static_cast<int>(frames.size()); ++f) {
    if (carried[f].empty()) continue;
    frames[f].bound = bound_of(carried[f]);
    frames[f].motion_bound = MotionBound(tree, f, 0, tracked_points(carried[f], frames[f].bound));
  }
  find_pairs(*this, kind_of);
  for (FramePair& pair : pairs) {
    pair.motion_bound = MotionBound(tree, pair.a, pair.b, tracked_points(carried[pair.a], frames[pair.a].bound));
  }
  measure(*this, slide_extents);
}
}  // namespace clearway::detail
