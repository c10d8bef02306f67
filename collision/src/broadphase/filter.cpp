#include "collision/src/broadphase/filter.hpp"

#include <bit>
#include <utility>

#include "collision/src/geometry/cloud_tree.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "collision/src/broadphase/filter.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.

#include "clearway/kinematics/internal/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace clearway::detail::HWY_NAMESPACE {
namespace {
int support_index(const float* points, int blocks, float x, float y, float z) {
  // The index rides in the six lowest bits of the dot product, so that one maximum finds both.
  const hn::RebindToSigned<BlockTag> ints;
  const BlockFloats high_bits = hn::BitCast(BlockTag(), hn::Set(ints, -kMaxPoints));
  auto index = hn::Iota(ints, 0);
  BlockFloats best = splat_block(-3e38F);
  for (int block = 0; block < blocks; ++block, points += 24) {
    for (int lane = 0; lane < 8; lane += kBlockLanes) {
      const BlockFloats along = hn::MulAdd(splat_block(x), load_block(points + lane),
                                           hn::MulAdd(splat_block(y), load_block(points + 8 + lane),
                                                      hn::Mul(splat_block(z), load_block(points + 16 + lane))));
      // Adding a speck keeps a zero from becoming a subnormal number, which some programs flush to zero.
      best = hn::Max(best,
                     hn::Or(hn::And(hn::Add(along, splat_block(1e-33F)), high_bits), hn::BitCast(BlockTag(), index)));
      index = hn::Add(index, hn::Set(ints, kBlockLanes));
    }
  }
  return hn::GetLane(hn::BitCast(ints, hn::MaxOfLanes(BlockTag(), best))) & (kMaxPoints - 1);
}

HWY_INLINE LaneVec load3(const FrameLanes::Row* rows, int lane) {
  return {load(&rows[0][lane]), load(&rows[1][lane]), load(&rows[2][lane])};
}
HWY_INLINE void store3(const LaneVec& v, FrameLanes::Row* rows, int lane) {
  store(v.x, &rows[0][lane]);
  store(v.y, &rows[1][lane]);
  store(v.z, &rows[2][lane]);
}
HWY_INLINE LanePose load_pose(const FrameLanes& frame, int lane) {
  const FrameLanes::Row* rows = frame.X_RF.data();
  return {load3(rows, lane), load3(rows + 3, lane), load3(rows + 6, lane), load3(rows + 9, lane)};
}
HWY_INLINE LanePose compose(const LanePose& X_AB, const LanePose& X_BC) {
  return {rotate(X_AB, X_BC.x), rotate(X_AB, X_BC.y), rotate(X_AB, X_BC.z), apply(X_AB, X_BC.p)};
}

void forward(const RobotGeometry& geometry, FrameLanes* batch) {
  static constexpr std::array<float, 12> kIdentity{1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0};
  for (int lane = 0; lane < kBatch; lane += kLanes) {
    for (std::size_t f = 0; f < geometry.frames.size(); ++f) {
      const MovingFrame& frame = geometry.tree.frames[f];
      const LanePose X_RF = f == 0
                                ? splat_pose(kIdentity.data())
                                : child_pose(load_pose(batch[frame.parent], lane), frame, load(&batch[f].value[lane]));
      FrameLanes::Row* rows = batch[f].X_RF.data();
      store3(X_RF.x, rows, lane);
      store3(X_RF.y, rows + 3, lane);
      store3(X_RF.z, rows + 6, lane);
      store3(X_RF.p, rows + 9, lane);
      store3(apply(X_RF, splat3(geometry.frames[f].bound.centre.data())), batch[f].centre.data(), lane);
    }
  }
}

HWY_INLINE Floats squared(const LaneVec& v) { return lane_dot(v, v); }
HWY_INLINE Floats beyond(Floats value, float half) { return hn::ZeroIfNegative(hn::Sub(value, splat(half))); }

/// The squared distance from points, in the proxy's frame, to its core.
HWY_INLINE Floats squared_distance(const Proxy& proxy, const LaneVec& p) {
  const Floats z = beyond(hn::Abs(p.z), proxy.half[2]);
  if (proxy.cylinder) {
    const Floats out = beyond(hn::Sqrt(hn::MulAdd(p.x, p.x, hn::Mul(p.y, p.y))), proxy.half[0]);
    return hn::MulAdd(out, out, hn::Mul(z, z));
  }
  return squared({beyond(hn::Abs(p.x), proxy.half[0]), beyond(hn::Abs(p.y), proxy.half[1]), z});
}

HWY_INLINE Floats squared_distance(const CloudTree::Node& node, const LaneVec& point) {
  const LaneVec p = sub(point, splat3(node.centre.data()));
  const auto out = [&](std::size_t k)
                       HWY_ATTR { return beyond(hn::Abs(lane_dot(p, splat3(&node.axes[3 * k]))), node.half[k]); };
  return squared({out(0), out(1), out(2)});
}

/// Whether an element under a node, less the cloud's radius, is nearer than the root of `limit` to any of the points.
bool reaches_element(const CloudTree& cloud, const CloudTree::Node& node, const LaneVec& point, float limit) {
  if (node.left != 0) {
    for (const int index : {node.left, node.left + 1}) {
      const CloudTree::Node& child = cloud.nodes[index];
      if (any(hn::Lt(squared_distance(child, point), splat(limit))) && reaches_element(cloud, child, point, limit))
        return true;
    }
    return false;
  }
  Floats least = splat(limit);
  for (int i = node.first; i < node.first + node.count; ++i) {
    const LaneVec p = sub(point, splat3(cloud.elements[i].centre.data()));
    const auto half = static_cast<float>(cloud.half_side(cloud.elements[i]));
    least =
        hn::Min(least, squared({beyond(hn::Abs(p.x), half), beyond(hn::Abs(p.y), half), beyond(hn::Abs(p.z), half)}));
  }
  return any(hn::Lt(least, splat(limit)));
}

/// Filters one vector's worth of a batch. A test passes over a pair only if it clears every lane, so both ends of an
/// interval are always judged by the same ball against the same shape, as the bound in `Growth` requires.
template <bool kSampled>
class Filter {
 public:
  Filter(const FilterJob& job, int lane)
      : job_(job), geometry_(*job.query.world.geometry), table_(job.query.table), lane_(lane) {}

  /// False if a sampled check finds a collision.
  bool run() {
    const int first = job_.include_still ? 0 : 1;
    for (int f = static_cast<int>(geometry_.frames.size()) - 1; f >= first && table_.widest(PairKind::kObstacle) >= 0;
         --f) {
      if (!geometry_.frames[f].geoms.empty() && !against_obstacles(f)) return false;
    }
    for (const RobotGeometry::FramePair& pair : geometry_.pairs) {
      if ((pair.a != pair.b || job_.include_still) && !against_itself(pair)) return false;
    }
    return true;
  }

 private:
  /// A ball of radius r stays clear of a shape throughout an interval if, at both ends, the squared distance of its
  /// centre exceeds (r + reach)^2 + spread.
  struct Growth {
    Growth(double gap, const PointMotion& point, double chord)
        : motion(point), reach(static_cast<float>(gap + point.sag * 1.001)) {
      const auto travel = static_cast<float>(chord * 1.001);
      // With one lane only the start of the interval is seen, so the ball grows by all of its chord.
      if (kLanes == 1) reach += travel;
      spread = kLanes == 1 ? 0 : travel * travel / 4;
    }
    [[nodiscard]] HWY_INLINE Mask near(Floats squared_distance, float radius) const {
      const float sum = radius + reach;
      return hn::Le(squared_distance, splat(kSampled ? sum * sum : sum * sum + spread));
    }

    PointMotion motion;
    float reach;
    float spread;
    bool neighbours = false;
  };

  /// The growth for one pair, from that for the widest gap of its kind.
  static HWY_INLINE Growth narrowed(Growth growth, double widest, const PairRule& rule) {
    growth.reach -= static_cast<float>(widest - rule.reach());
    return growth;
  }

  /// The bounding ball of a frame on its way through the tree of obstacles.
  struct FrameQuery {
    int frame;
    LaneVec centre;
    std::array<BlockFloats, 3> low;
    std::array<BlockFloats, 3> high;
    Growth growth;
  };

  [[nodiscard]] HWY_INLINE PointMotion motion_of(int frame) const {
    return kSampled ? PointMotion{} : job_.frames[frame];
  }
  [[nodiscard]] HWY_INLINE float chord_of(int frame) const { return kSampled ? 0 : job_.batch[frame].chord; }
  [[nodiscard]] HWY_INLINE LaneVec centre_of(int frame) const { return load3(job_.batch[frame].centre.data(), lane_); }
  [[nodiscard]] HWY_INLINE LanePose pose_of(int frame) const { return load_pose(job_.batch[frame], lane_); }

  HWY_INLINE bool against_obstacles(int frame) {
    const LaneVec c = centre_of(frame);
    const Growth growth(widest_gap(PairKind::kObstacle), motion_of(frame), chord_of(frame));
    const float radius = geometry_.frames[frame].bound.outer + growth.reach;
    const auto least = [radius](Floats v)
                           HWY_ATTR { return splat_block(hn::GetLane(hn::MinOfLanes(Tag(), v)) - radius); };
    const auto most = [radius](Floats v)
                          HWY_ATTR { return splat_block(hn::GetLane(hn::MaxOfLanes(Tag(), v)) + radius); };
    const FrameQuery query{frame, c, {least(c.x), least(c.y), least(c.z)}, {most(c.x), most(c.y), most(c.z)}, growth};
    const BoxTree& boxes = job_.query.world.boxes;
    for (int node = boxes.first_root; node < static_cast<int>(boxes.nodes.size()); ++node) {
      if (!against_node(query, node)) return false;
    }
    return true;
  }

  bool against_node(const FrameQuery& query, int index) {
    const BoxTree& boxes = job_.query.world.boxes;
    const BoxTree::Node& node = boxes.nodes[index];
    unsigned slots = 0;
    for (int slot = 0; slot < 8; slot += kBlockLanes) {
      const auto gap = [&](std::size_t axis) HWY_ATTR {
        return hn::Max(hn::Sub(query.low[axis], load_block(&node.high[axis][slot])),
                       hn::Sub(load_block(&node.low[axis][slot]), query.high[axis]));
      };
      slots |= bits_of<BlockTag>(hn::Le(hn::Max(hn::Max(gap(0), gap(1)), gap(2)), splat_block(0))) << slot;
    }
    const RobotGeometry::Frame& frame = geometry_.frames[query.frame];
    for (; slots != 0; slots &= slots - 1) {
      const int slot = std::countr_zero(slots);
      if (index >= boxes.leaves) {
        const auto outside = [&](Floats v, int axis) HWY_ATTR {
          return hn::ZeroIfNegative(
              hn::Max(hn::Sub(splat(node.low[axis][slot]), v), hn::Sub(v, splat(node.high[axis][slot]))));
        };
        const Floats distance =
            squared({outside(query.centre.x, 0), outside(query.centre.y, 1), outside(query.centre.z, 2)});
        if (any(query.growth.near(distance, frame.bound.outer)) && !against_node(query, node.child[slot])) return false;
        continue;
      }
      const Geom& obstacle = job_.query.world.obstacles[node.child[slot]];
      const Proxy& proxy = obstacle.proxy;
      const Floats distance = squared_distance(proxy, apply(splat_pose(proxy.X_PF.data()), query.centre));
      if (!any(query.growth.near(distance, frame.bound.outer + proxy.radius))) continue;
      const LanePose X_PA = compose(splat_pose(proxy.X_PF.data()), pose_of(query.frame));
      if (obstacle.cloud != nullptr ? !against_cloud(frame, obstacle, X_PA, query.growth)
                                    : !against_geom(frame.geoms, obstacle, PairKind::kObstacle, X_PA, query.growth))
        return false;
    }
    return true;
  }

  /// Up to 32 balls of one geom on their way through a cloud's tree.
  struct CloudQuery {
    static constexpr std::size_t kMaxBalls = 32;
    const Geom* geom;
    const Geom* cloud;
    PairRule rule;
    const Growth* growth;
    const LanePose* X_PA;
    std::span<const Ball> balls;
    LaneVec bound;
    bool placed;  ///< Whether `centres` is filled in.
    std::array<LaneVec, kMaxBalls> centres;
  };

  /// The nodes that a frame's bounding ball is near, which are the same for all its geoms.
  struct NearNodes {
    static constexpr int kMaxLevels = 7;
    std::array<int, 1U << kMaxLevels> nodes;
    int count;
  };

  HWY_NOINLINE bool against_cloud(const RobotGeometry::Frame& frame, const Geom& cloud, const LanePose& X_PA,
                                  const Growth& growth) {
    NearNodes near;  // NOLINT(*-member-init): the nodes are written before they are read.
    near.count = 0;
    if (frame.geoms.size() == 1) {
      near.nodes[near.count++] = 0;
    } else {
      find_near(cloud, apply(X_PA, splat3(frame.bound.centre.data())), frame.bound.outer, growth, 0, 0, near);
    }
    CloudQuery query;  // NOLINT(*-member-init): so are the centres.
    query.cloud = &cloud;
    query.X_PA = &X_PA;
    for (const Geom* geom : frame.geoms) {
      query.rule = table_.rule(geom->body, cloud.body, PairKind::kObstacle, job_.time);
      if (near.count == 0 || query.rule.allowed()) continue;
      const Growth own = narrowed(growth, table_.widest(PairKind::kObstacle), query.rule);
      query.growth = &own;
      query.geom = geom;
      query.bound = apply(X_PA, splat3(geom->bound.centre.data()));
      for (std::size_t first = 0; first < geom->balls.size(); first += CloudQuery::kMaxBalls) {
        query.balls = geom->balls.subspan(first, std::min(CloudQuery::kMaxBalls, geom->balls.size() - first));
        query.placed = false;
        const std::uint32_t all = ~0U >> (CloudQuery::kMaxBalls - query.balls.size());
        for (int i = 0; i < near.count; ++i) {
          if (!against_cloud_node(query, near.nodes[i], all)) return false;
        }
      }
    }
    return true;
  }

  static void find_near(const Geom& cloud, const LaneVec& centre, float radius, const Growth& growth, int index,
                        int level, NearNodes& near) {
    const CloudTree::Node& node = cloud.cloud->nodes[index];
    if (!any(growth.near(squared_distance(node, centre), radius + cloud.proxy.radius))) return;
    if (node.patch || node.radius < 2 * radius || level == NearNodes::kMaxLevels) {
      near.nodes[near.count++] = index;
      return;
    }
    for (const int child : {node.left, node.left + 1}) find_near(cloud, centre, radius, growth, child, level + 1, near);
  }

  /// @param balls  A bit for each ball that no box above has cleared.
  bool against_cloud_node(CloudQuery& query, int index, std::uint32_t balls) {
    const CloudTree& tree = *query.cloud->cloud;
    const CloudTree::Node& node = tree.nodes[index];
    const Growth& growth = *query.growth;
    const float radius = query.cloud->proxy.radius;
    if (!any(growth.near(squared_distance(node, query.bound), query.geom->bound.outer + radius))) return true;
    // Testing each ball pays only once the boxes are about as small as the geom.
    if (node.patch || node.radius < 1.5F * query.geom->bound.outer) {
      for (std::size_t i = 0; !query.placed && i < query.balls.size(); ++i) {
        query.centres[i] = apply(*query.X_PA, splat3(query.balls[i].centre.data()));
      }
      query.placed = true;
      unsigned lanes = 0;
      for (std::uint32_t left = std::exchange(balls, 0); left != 0; left &= left - 1) {
        const int i = std::countr_zero(left);
        const Floats distance = squared_distance(node, query.centres[i]);
        const unsigned near = bits_of(growth.near(distance, query.balls[i].outer + radius));
        lanes |= near;
        balls |= static_cast<std::uint32_t>(near != 0) << i;
        if (!kSampled || !node.patch || !job_.simplified || query.rule.distance < 0) continue;
        const float inner = query.balls[i].inner + radius + growth.reach;
        if (inner > 0 && any(hn::Lt(distance, splat(inner * inner))) &&
            reaches_element(tree, node, query.centres[i], inner * inner))
          return false;
      }
      if (lanes == 0) return true;
      if (node.patch) {
        job_.candidates.push_back({query.geom, query.cloud, query.rule, PairKind::kObstacle, false,
                                   candidates_of(lanes) << lane_, index, job_.batch, growth.motion});
        return true;
      }
    }
    return against_cloud_node(query, node.left, balls) && against_cloud_node(query, node.left + 1, balls);
  }

  [[nodiscard]] HWY_INLINE double widest_gap(PairKind kind) const {
    return table_.widest(kind) + (kind == PairKind::kObstacle ? job_.padding.obstacle : job_.padding.self);
  }

  HWY_INLINE bool against_itself(const RobotGeometry::FramePair& pair) {
    const LaneVec centre = centre_of(pair.a);
    const float radius = geometry_.frames[pair.a].bound.outer;
    const PointMotion a = motion_of(pair.a);
    const PointMotion b = motion_of(pair.b);
    const double gap =
        std::max(widest_gap(PairKind::kSelf), pair.has_obstacle_kind ? widest_gap(PairKind::kObstacle) : -1);
    if (gap < 0) return true;
    const Growth both(gap, {0, a.sag + b.sag}, chord_of(pair.a) + chord_of(pair.b));
    if (!any(both.near(squared(sub(centre, centre_of(pair.b))), radius + geometry_.frames[pair.b].bound.outer)))
      return true;

    const PointMotion between = kSampled ? PointMotion{} : pair.motion_bound.motion(job_.joints);
    const LanePose X_RB = pose_of(pair.b);
    const LaneVec p_B = unapply(X_RB, centre);
    for (const RobotGeometry::Target& target : pair.targets) {
      if (table_.widest(target.kind) < 0) continue;
      Growth growth(widest_gap(target.kind), between, pair.b == 0 ? chord_of(pair.a) : between.travel);
      growth.neighbours = target.kind != PairKind::kObstacle && pair.motion_bound.steps().size() <= 3;
      const Proxy& proxy = target.geom->proxy;
      const Floats distance = squared_distance(proxy, apply(splat_pose(proxy.X_PF.data()), p_B));
      if (!any(growth.near(distance, radius + proxy.radius))) continue;
      const LanePose X_RA = pose_of(pair.a);
      const LanePose X_BA{unrotate(X_RB, X_RA.x), unrotate(X_RB, X_RA.y), unrotate(X_RB, X_RA.z),
                          unapply(X_RB, X_RA.p)};
      if (!against_geom(target.against, *target.geom, target.kind, compose(splat_pose(proxy.X_PF.data()), X_BA),
                        growth))
        return false;
    }
    return true;
  }

  /// Tests the balls of some geoms of one frame (A) against another geom's proxy (P), and then against its balls.
  bool against_geom(const std::vector<const Geom*>& geoms, const Geom& other, PairKind kind, const LanePose& X_PA,
                    const Growth& widest) {
    const Proxy& proxy = other.proxy;
    for (const Geom* geom : geoms) {
      if (geoms.size() > 1) {
        const Floats distance = squared_distance(proxy, apply(X_PA, splat3(geom->bound.centre.data())));
        if (!any(widest.near(distance, geom->bound.outer + proxy.radius))) continue;
      }
      const PairRule rule = table_.rule(geom->body, other.body, kind, job_.time);
      if (rule.allowed()) continue;
      const Growth growth = narrowed(widest, table_.widest(kind), rule);
      const auto overlap = [&](Floats distance, float radii) HWY_ATTR {
        const float sum = radii + growth.reach;
        return sum > 0 && job_.simplified && rule.distance >= 0 && any(hn::Lt(distance, splat(sum * sum)));
      };
      unsigned lanes = 0;
      for (const Ball& ball : geom->balls) {
        const LaneVec centre = apply(X_PA, splat3(ball.centre.data()));
        const Floats distance = squared_distance(proxy, centre);
        unsigned near = bits_of(growth.near(distance, ball.outer + proxy.radius));
        if (near == 0) continue;
        if (kSampled && proxy.tight && overlap(distance, ball.inner + proxy.radius)) return false;
        if (proxy.tight || other.obstacle) {
          lanes |= candidates_of(near);
          continue;
        }
        unsigned near_balls = 0;
        for (const Ball& theirs : other.proxy_balls) {
          const Floats between = squared(sub(centre, splat3(theirs.centre.data())));
          const unsigned bits = bits_of(growth.near(between, ball.outer + theirs.outer));
          if (kSampled && bits != 0 && overlap(between, ball.inner + theirs.inner)) return false;
          near_balls |= bits;
        }
        lanes |= candidates_of(near) & candidates_of(near_balls);
      }
      if (lanes != 0)
        job_.candidates.push_back(
            {geom, &other, rule, kind, growth.neighbours, lanes << lane_, 0, job_.batch, growth.motion});
    }
    return true;
  }

  /// An interval is candidate if either of its ends is near.
  static HWY_INLINE unsigned candidates_of(unsigned near) {
    return kSampled || kLanes == 1 ? near : (near | near >> 1U) & ((1U << (kLanes - 1U)) - 1);
  }

  const FilterJob& job_;
  const RobotGeometry& geometry_;
  const ContactTable& table_;
  int lane_;
};

/// The longest chord of any point in a frame's bounding ball, over the intervals of its batch.
float longest_chord(const FrameLanes& frame, float radius) {
  Floats longest = splat(0);
  for (int lane = 0; lane < kBatch; lane += kLanes) {
    // The last lane has no interval, and reads past its row into the next.
    const auto change = [&](const FrameLanes::Row* rows) HWY_ATTR {
      const auto difference = [lane](const FrameLanes::Row& row)
                                  HWY_ATTR { return hn::Sub(load(row.data() + lane + 1), load(row.data() + lane)); };
      return squared({difference(rows[0]), difference(rows[1]), difference(rows[2])});
    };
    const FrameLanes::Row* axes = frame.X_RF.data();
    const Floats turn =
        hn::Sqrt(hn::Mul(hn::Add(hn::Add(change(axes), change(axes + 3)), change(axes + 6)), splat(0.5F)));
    const Floats chord = hn::MulAdd(turn, splat(radius), hn::Sqrt(change(frame.centre.data())));
    longest = hn::Max(longest, hn::IfThenElseZero(hn::FirstN(Tag(), kBatch - 1 - lane), chord));
  }
  return hn::GetLane(hn::MaxOfLanes(Tag(), longest));
}

void swept(const FilterJob& job) {
  const RobotGeometry& geometry = *job.query.world.geometry;
  forward(geometry, job.batch);
  for (std::size_t f = 0; f < geometry.frames.size(); ++f) {
    job.batch[f].chord = job.frames[f].travel > 0 ? longest_chord(job.batch[f], geometry.frames[f].bound.outer) : 0;
  }
  // Vectors overlap, so that each interval has both its ends in one.
  for (int lane = 0; lane < kBatch - 1; lane += std::max(kLanes - 1, 1)) {
    Filter<false>(job, std::min(lane, kBatch - kLanes)).run();
  }
}

bool sampled(const FilterJob& job) {
  forward(*job.query.world.geometry, job.batch);
  for (int lane = 0; lane < kBatch; lane += kLanes) {
    if (!Filter<true>(job, lane).run()) return false;
  }
  return true;
}

const Kernels* collision_kernels() {
  static constexpr Kernels kKernels{kBatch, support_index, swept, sampled};
  return &kKernels;
}
}  // namespace
}  // namespace clearway::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clearway::detail {
HWY_EXPORT(collision_kernels);
const Kernels& kernels() { return *HWY_DYNAMIC_DISPATCH(collision_kernels)(); }
}  // namespace clearway::detail
#endif
