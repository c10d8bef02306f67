#include "collision/src/broadphase/robot_geometry.hpp"

#include <algorithm>
#include <map>

#include "collision/src/geometry/prepared_shape.hpp"
#include "collision/src/geometry/sphere_cover.hpp"
#include "collision/src/wraps.hpp"

namespace clearway::detail {
namespace {
Ball moved(Ball ball, const Rigid& X) {
  ball.centre = to_floats(X.apply(centre_of(ball)));
  return ball;
}

void place_bodies(RobotGeometry& layout) {
  std::size_t count = 0;
  for (const Part& part : layout.parts) count += part.solid->balls.size();
  layout.balls.reserve(count);  // Bodies point into these two.
  layout.wraps.reserve(layout.parts.size());
  for (const Part& part : layout.parts) {
    const PreparedShape& solid = *part.solid;
    Geom body = place(solid.pieces[0], solid.tree ? &*solid.tree : nullptr, part.X_FS);
    body.frame = part.frame;
    body.owner = part.owner;
    const Rigid X_FP = part.X_FS * solid.pieces[0].X_SP;
    body.bound = moved(solid.bound, X_FP);
    for (const Ball& ball : solid.balls) layout.balls.push_back(moved(ball, X_FP));
    body.balls = std::span(layout.balls).last(solid.balls.size());
    body.proxy_balls = solid.balls;
    if (solid.wrapped) body.wrap = &layout.wraps.emplace_back(wrap_of(body));
    layout.bodies.push_back(body);
  }
}

Ball bound_of(const std::vector<const Geom*>& bodies) {
  if (bodies.size() == 1) return bodies[0]->bound;
  std::vector<Vec3> extremes;
  for (const Geom* body : bodies) {
    for (const Ball& ball : body->balls) {
      for (const Vec3& axis : {Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}}) {
        extremes.push_back(centre_of(ball) + ball.outer * axis);
        extremes.push_back(centre_of(ball) - ball.outer * axis);
      }
    }
  }
  Ball bound = enclosing_ball(extremes);
  const auto reach = [&bound](const Ball& ball) { return norm(centre_of(ball) - centre_of(bound)) + ball.outer; };
  double radius = 0;
  for (const Geom* body : bodies) {
    const double by_balls = reach(*std::ranges::max_element(body->balls, {}, reach));
    radius = std::max(radius, std::min(by_balls, reach(body->bound)));
  }
  bound.outer = static_cast<float>(radius);
  return bound;
}

/// Every point whose motion the filter bounds: the bodies, and the centres of the balls around them.
std::vector<Ball> tracked_points(const std::vector<const Geom*>& bodies, const Ball& bound) {
  std::vector<Ball> balls{{bound.centre, 0, kNoInner}};
  for (const Geom* body : bodies) {
    balls.insert(balls.end(), body->balls.begin(), body->balls.end());
    balls.push_back({body->bound.centre, 0, kNoInner});
  }
  return balls;
}

void find_pairs(RobotGeometry& layout, const std::function<bool(int, int)>& checked) {
  // Pairs with the tips come first, as they are the likeliest to collide.
  std::map<std::pair<int, int>, std::vector<RobotGeometry::Target>, std::greater<>> targets;
  for (const Geom& b : layout.bodies) {
    for (const Geom& a : layout.bodies) {
      if (std::pair(a.frame, &a) <= std::pair(b.frame, &b) || !checked(a.owner, b.owner)) continue;
      std::vector<RobotGeometry::Target>& list = targets[{a.frame, b.frame}];
      if (list.empty() || list.back().body != &b) list.push_back({&b, {}});
      list.back().against.push_back(&a);
    }
  }
  for (auto& [frames, list] : targets) layout.pairs.push_back({frames.first, frames.second, std::move(list), {}});
}

void measure(RobotGeometry& layout, const std::vector<double>& slide_extents) {
  const std::vector<MovingFrame>& joints = layout.tree.frames;
  std::vector<double> distance(joints.size());
  std::vector<int> depth(joints.size());
  layout.leverage.resize(layout.tree.variables);
  for (std::size_t f = 0; f < joints.size(); ++f) {
    if (f > 0) {
      distance[f] = distance[joints[f].parent] + norm(joints[f].X_PJ.p);
      depth[f] = depth[joints[f].parent] + 1;
    }
    const Ball& bound = layout.frames[f].bound;
    layout.size = std::max(layout.size, distance[f] + norm(centre_of(bound)) + bound.outer);
    double stretch = 0;
    for (const MotionBound::Step& step : layout.frames[f].motion_bound.steps()) {
      const MovingFrame& joint = joints[step.frame];
      const double gain = std::abs(joint.multiplier);
      double& leverage = layout.leverage[joint.variable];
      leverage = std::max(leverage, gain * (step.slides ? 1 : step.reach + stretch));
      if (step.slides) stretch += gain * slide_extents[joint.variable];
    }
  }
  layout.error_rate = 6e-6 * (std::ranges::max(depth) + 2);
}
}  // namespace

RobotGeometry::RobotGeometry(FrameTree frame_tree, std::vector<Part> robot_parts,
                             const std::function<bool(int, int)>& checked, const std::vector<double>& slide_extents)
    : tree(std::move(frame_tree)), parts(std::move(robot_parts)), frames(tree.frames.size()) {
  place_bodies(*this);
  std::vector<std::vector<const Geom*>> carried(frames.size());
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    carried[bodies[i].frame].push_back(&bodies[i]);
    if (!parts[i].grounded) frames[bodies[i].frame].bodies.push_back(&bodies[i]);
  }
  for (int f = 0; f < static_cast<int>(frames.size()); ++f) {
    if (carried[f].empty()) continue;
    frames[f].bound = bound_of(carried[f]);
    frames[f].motion_bound = MotionBound(tree, f, 0, tracked_points(carried[f], frames[f].bound));
  }
  find_pairs(*this, checked);
  for (FramePair& pair : pairs) {
    pair.motion_bound = MotionBound(tree, pair.a, pair.b, tracked_points(carried[pair.a], frames[pair.a].bound));
  }
  measure(*this, slide_extents);
}
}  // namespace clearway::detail
