#include "collision/src/probe.hpp"

#include <bit>
#include <limits>

#include "collision/src/broadphase/contact_planes.hpp"
#include "collision/src/continuous/continuous_check.hpp"
#include "collision/src/narrowphase/discrete_check.hpp"
#include "collision/src/narrowphase/pair_test.hpp"
#include "collision/src/prepared_robot.hpp"

namespace clearway::detail {
namespace {
/// About how far a point may travel between samples, as a share of the robot's size.
constexpr double kStep = 0.1;
constexpr int kMaxBatches = 32;
}  // namespace

Probe::Probe(const CollisionChecker& checker)
    : prepared_(checker.prepared_), scratch_(std::make_unique<Scratch>()), wraps_(std::make_unique<Wraps>()) {}
Probe::~Probe() = default;

const std::vector<double>& Probe::leverage() const { return prepared_->layout->leverage; }

bool Probe::is_free(const double* q) {
  std::vector<BodyPair> found;
  find_contacts(*prepared_, q, {prepared_->margin, 0}, 1, *scratch_, found);
  return found.empty();
}

std::vector<Touch> Probe::touches(const double* q, double room) {
  std::vector<BodyPair> found;
  find_contacts(*prepared_, q, {prepared_->margin + room, 0}, std::numeric_limits<std::size_t>::max(), *scratch_,
                found);
  const auto links = std::ssize(prepared_->robot->cluster);
  std::vector<Touch> touches;
  std::set<std::pair<const Geom*, int>> known;  // The pieces of an obstacle are measured as one.
  for (const BodyPair& pair : found) {
    if (!known.emplace(pair.a, pair.b->owner).second) continue;
    touches.push_back({pair.a,
                       pair.b,
                       {prepared_->name_of(pair.a->owner), prepared_->name_of(pair.b->owner)},
                       pair.a->owner >= links,
                       pair.b->obstacle,
                       pair.a->frame == 0});
  }
  return touches;
}

double Probe::distance(const double* q, const Touch& touch) {
  return signed_distance(*prepared_, q, {touch.a, touch.b}, *scratch_);
}

Eigen::Vector3d Probe::way_out(const double* q, const Touch& touch, double gap) {
  const Vec3 shift = detail::way_out(*prepared_, q, {touch.a, touch.b}, gap, *scratch_);
  return prepared_->robot->group.robot().description().X_WR.linear() * Eigen::Vector3d(shift.x, shift.y, shift.z);
}

bool Probe::proves(const double* from, const double* to) {
  scratch_->spline.set_line(from, to, prepared_->layout->tree.variables);
  return proves(scratch_->spline);
}

bool Probe::proves(const Spline& curve) {
  const std::optional<Doubt> doubt =
      prove(*prepared_, curve, {prepared_->margin, 0}, Seek::kQuick, *scratch_, simplified_ ? wraps_.get() : nullptr);
  if (doubt && !doubt->b->obstacle && !is_watched(doubt->a, doubt->b)) watched_.emplace_back(doubt->a, doubt->b);
  return !doubt;
}

bool Probe::proves_unwrapped(const Spline& curve) {
  return !prove(*prepared_, curve, {prepared_->margin, 0}, Seek::kQuick, *scratch_);
}

void Probe::make_room_at(const double* q) { wraps_->make_room_at(*prepared_, q, *scratch_); }

bool Probe::is_watched(const Geom* a, const Geom* b) const { return std::ranges::count(watched_, std::pair(a, b)) > 0; }

int Probe::find_walls(const double* q, std::vector<float>& blocks) {
  constexpr double kHorizon = 0.06;
  return detail::find_walls(*prepared_, q, kHorizon * prepared_->layout->size, *scratch_, blocks);
}

int Probe::batches_for(double travel) const {
  const double per_batch = kBatch * kStep * std::max(prepared_->layout->size, 0.5);
  return 1 + static_cast<int>(std::min(travel / per_batch, kMaxBatches - 1.0));
}

/// Filters every batch before settling any close call, since most blocked motions have a deep collision somewhere.
/// `load(first, stride, batch)` fills a batch with the samples at those shares of the motion.
template <class Load>
bool Probe::glance(int batches, const Load& load) {
  const RobotGeometry& layout = *prepared_->layout;
  scratch_->fit(layout, batches);
  scratch_->candidates.clear();
  const Kernels& simd = kernels();
  const double stride = 1.0 / kBatch;
  for (int i = 0; i < batches; ++i) {
    FrameLanes* batch = &scratch_->lanes[i * layout.frames.size()];
    // The first batch holds the end, and the second lies midway between its samples.
    const int turn = i % 2 == 0 ? i / 2 : (batches + 1) / 2 + i / 2;
    load(stride * (batches - turn) / batches, stride, batch);
    if (!simd.glance({.arena = *prepared_,
                      .batch = batch,
                      .demand = {prepared_->margin, 0},
                      .candidates = scratch_->candidates,
                      .simplified = simplified_}))
      return false;
  }
  return settle_suspects();
}

bool Probe::settle_suspects() {
  if (simplified_) wraps_->apply(scratch_->candidates);
  const SupportKernel support = kernels().support;
  for (const CandidatePair& candidate : scratch_->candidates) {
    if (candidate.neighbours && simplified_ && !is_watched(candidate.a, candidate.b)) continue;
    const PairTest pair{*candidate.a, *candidate.b, support, candidate.patch};
    const double gap = pair.b.obstacle ? prepared_->margin : 0;
    Vec3 direction{};
    for (unsigned lanes = candidate.lanes; lanes != 0;) {
      const int lane = std::bit_width(lanes) - 1;
      const Sweep at{{pair.pose(candidate.batch[pair.a.frame].pose(lane), candidate.batch[pair.b.frame].pose(lane))},
                     1};
      if (lanes == candidate.lanes) direction = pair.guess_direction(at.X_BA[0]);
      if (!pair.apart(at, gap, simplified_ ? Effort::kGuess : Effort::kExact, direction)) return false;
      lanes ^= 1U << static_cast<unsigned>(lane);
    }
  }
  return true;
}

bool Probe::seems_free(const double* q) { return seems_free(q, q); }

bool Probe::seems_free(const double* from, const double* to) {
  const RobotGeometry& layout = *prepared_->layout;
  double travel = 0;
  for (int j = 0; j < layout.tree.variables; ++j) travel += layout.leverage[j] * std::abs(to[j] - from[j]);
  return glance(batches_for(travel), [&](double first, double stride, FrameLanes* batch) {
    for (std::size_t f = 1; f < layout.frames.size(); ++f) {
      const MovingFrame& frame = layout.tree.frames[f];
      const double change = frame.multiplier * (to[frame.variable] - from[frame.variable]);
      const auto value = static_cast<float>(lane_value(frame, from[frame.variable]) + first * change);
      const auto step = static_cast<float>(stride * change);
      for (int lane = 0; lane < kBatch; ++lane) batch[f].value[lane] = value + static_cast<float>(lane) * step;
    }
  });
}

bool Probe::seems_free(const Spline& curve) {
  const RobotGeometry& layout = *prepared_->layout;
  double travel = 0;
  for (int piece = 0; piece < curve.pieces(); ++piece) {
    double speed = 0;
    for (int j = 0; j < layout.tree.variables; ++j) speed += layout.leverage[j] * curve.speed(piece)[j];
    travel += speed * (curve.time(piece + 1) - curve.time(piece));
  }
  const double duration = curve.time(curve.pieces()) - curve.time(0);
  return glance(batches_for(travel), [&](double first, double stride, FrameLanes* batch) {
    for (int lane = 0; lane < kBatch; ++lane) {
      curve.evaluate(curve.time(0) + (first + lane * stride) * duration, scratch_->q.data());
      set_lane(layout.tree, scratch_->q.data(), lane, batch);
    }
  });
}
}  // namespace clearway::detail
