#include "clearway/collision/internal/sampled_check.hpp"

#include <bit>

#include "collision/src/narrowphase/discrete_check.hpp"

namespace clearway::detail {
namespace {
/// About how far a point may travel between samples, as a share of the robot's size. More is quicker, and lets more
/// blocked motions through to the continuous check.
constexpr double kStep = 0.1;
constexpr int kMaxBatches = 32;

bool candidates_are_apart(const Query& query, const SampledCheckHints& hints) {
  const SupportKernel support = kernels().support;
  for (const CandidatePair& pair : query.scratch.candidates) {
    if (pair.neighbours && hints.simplified && pair.rule.distance <= 0 &&
        std::ranges::count(hints.watched, BodyPair(pair.a->body, pair.b->body)) == 0)
      continue;
    const PairTest test = test_of(pair, support);
    const Effort effort = hints.simplified && pair.rule.distance >= 0 ? Effort::kRough : Effort::kExact;
    Vec3 direction{};
    for (unsigned lanes = pair.lanes; lanes != 0;) {
      const int lane = std::bit_width(lanes) - 1;
      const Sweep at{{test.pose(pair.batch[test.a.frame].pose(lane), pair.batch[test.b.frame].pose(lane))}, 1};
      if (lanes == pair.lanes) direction = test.guess_direction(at.X_BA[0]);
      if (!test.apart(at, pair.rule.gap(), effort, direction)) return false;
      lanes ^= 1U << static_cast<unsigned>(lane);
    }
  }
  return true;
}

/// Filters every batch before settling any close call, since most blocked motions have a deep collision somewhere.
/// `load(first, stride, batch)` fills a batch with the samples at those shares of the motion.
template <class Load>
bool check_samples(const Query& query, double travel, const SampledCheckHints& hints, const Load& load) {
  const RobotGeometry& geometry = *query.world.geometry;
  const Kernels& simd = kernels();
  const double per_batch = simd.batch * kStep * std::max(geometry.size, 0.5);
  const int batches = 1 + static_cast<int>(std::min(travel / per_batch, kMaxBatches - 1.0));
  Scratch& scratch = query.scratch;
  scratch.fit(geometry, batches);
  scratch.candidates.clear();
  const double stride = 1.0 / simd.batch;
  for (int i = 0; i < batches; ++i) {
    FrameLanes* batch = &scratch.lanes[i * geometry.frames.size()];
    // The first batch holds the end, and the second lies midway between its samples.
    const int turn = i % 2 == 0 ? i / 2 : (batches + 1) / 2 + i / 2;
    load(stride * (batches - turn) / batches, stride, batch);
    if (!simd.sampled({query, 0, batch, {}, scratch.candidates, nullptr, nullptr, false, hints.simplified}))
      return false;
  }
  return candidates_are_apart(query, hints);
}
}  // namespace

bool sampled_check(const Query& query, const double* from, const double* to, const SampledCheckHints& hints) {
  const RobotGeometry& geometry = *query.world.geometry;
  double travel = 0;
  for (int j = 0; j < geometry.tree.variables; ++j) travel += geometry.leverage[j] * std::abs(to[j] - from[j]);
  return check_samples(query, travel, hints, [&](double first, double stride, FrameLanes* batch) {
    for (std::size_t f = 1; f < geometry.frames.size(); ++f) {
      const MovingFrame& frame = geometry.tree.frames[f];
      const double change = frame.multiplier * (to[frame.variable] - from[frame.variable]);
      const auto value = static_cast<float>(lane_value(frame, from[frame.variable]) + first * change);
      const auto step = static_cast<float>(stride * change);
      for (int lane = 0; lane < kMaxBatch; ++lane) batch[f].value[lane] = value + static_cast<float>(lane) * step;
    }
  });
}

bool sampled_check(const Query& query, std::span<const double> configs, const SampledCheckHints& hints) {
  const FrameTree& tree = query.world.geometry->tree;
  const std::size_t joints = tree.variables;
  bool is_free = true;
  for (std::size_t next = 0; next < configs.size() && is_free;) {
    is_free = check_samples(query, 0, hints, [&](double /*first*/, double stride, FrameLanes* batch) {
      for (int lane = 0; lane * stride < 0.999; ++lane, next += joints)
        set_lane(tree, &configs[std::min(next, configs.size() - joints)], lane, batch);
    });
  }
  return is_free;
}

bool sampled_check(const Query& query, const Spline& curve, const SampledCheckHints& hints) {
  const RobotGeometry& geometry = *query.world.geometry;
  double travel = 0;
  for (int piece = 0; piece < curve.pieces(); ++piece)
    travel += curve.weighted_speed(piece, geometry.leverage) * (curve.time(piece + 1) - curve.time(piece));
  return check_samples(query, travel, hints, [&](double first, double stride, FrameLanes* batch) {
    for (int lane = 0, lanes = kernels().batch; lane < lanes; ++lane) {
      curve.evaluate(curve.begin() + (first + lane * stride) * (curve.end() - curve.begin()), query.scratch.q.data());
      set_lane(geometry.tree, query.scratch.q.data(), lane, batch);
    }
  });
}
}  // namespace clearway::detail
