#include "collision/src/continuous/continuous_check.hpp"

#include <algorithm>
#include <bit>

#include "clearway/core/error.hpp"
#include "collision/src/narrowphase/pair_test.hpp"

namespace clearway::detail {
namespace {
constexpr int kIntervals = kBatch - 1;
constexpr int kDeepest = 60;
/// A proof that needs more work than this fails. It takes a long graze within about a micrometre to need so much.
constexpr int kQuickSplits = 4'000;
constexpr int kSplitsInBatch = 200'000;
constexpr int kMaxBatches = 2'000'000;
/// About how far a point may travel in one of a batch's intervals, as a share of the robot's size.
constexpr double kStep = 0.1;
/// While the sag is more than this, splitting an interval gains more than opening a near-convex mesh.
constexpr double kSagWorthSplitting = 2e-4;

class Prover {
 public:
  Prover(const PreparedWorld& arena, const Spline& curve, const Demand& demand, Seek seek, Scratch& scratch,
         const Wraps* wraps)
      : prepared_(arena),
        geometry_(*arena.layout),
        curve_(curve),
        demand_(demand),
        seek_(seek),
        scratch_(scratch),
        wraps_(wraps) {
    scratch.fit(geometry_);
  }

  std::optional<Doubt> run() {
    const double end = curve_.time(curve_.pieces());
    int batches = 0;
    for (double from = curve_.time(0); from < end && !doubt_;) {
      if (++batches > kMaxBatches) throw InputError("the motion is too long to be checked; look at its units");
      if (seek_ != Seek::kQuick) splits_ = 0;
      const double to = std::max(batch_end(from), std::nextafter(from, end));
      prove_batch(from, to);
      from = to;
    }
    return doubt_;
  }

 private:
  /// Where a batch that starts at `from` should end. Any later time would be as sound.
  [[nodiscard]] double batch_end(double from) const {
    const double budget = kIntervals * kStep * std::max(geometry_.size, 0.5);
    double peak = 0;
    for (int piece = curve_.piece_at(from); piece < curve_.pieces(); ++piece) {
      double speed = 0;
      double acceleration = 0;
      for (int j = 0; j < geometry_.tree.variables; ++j) {
        speed += geometry_.leverage[j] * curve_.speed(piece)[j];
        acceleration += geometry_.leverage[j] * curve_.acceleration(piece)[j];
      }
      peak = std::max({peak, speed, std::sqrt(acceleration * budget / 3)});
      const double length = curve_.time(piece + 1) - from;
      if (peak * length <= budget) continue;
      const double share = piece + 1 == curve_.pieces() ? length / std::ceil(peak * length / budget) : budget / peak;
      return std::max(from + share, curve_.time(piece));
    }
    return curve_.time(curve_.pieces());
  }

  /// Fills the batch with the configurations at `times`, bounds the motion between them, and returns the filter's
  /// error.
  double load_batch(const std::array<double, kBatch>& times) {
    FrameLanes* batch = scratch_.lanes.data();
    double h = 0;
    for (int lane = 0; lane < kBatch; ++lane) {
      curve_.evaluate(times[lane], scratch_.q.data());
      set_lane(geometry_.tree, scratch_.q.data(), lane, batch);
      if (lane > 0) h = std::max(h, times[lane] - times[lane - 1]);
    }
    const int variables = geometry_.tree.variables;
    scratch_.speed.assign(variables, 0);
    scratch_.acceleration.assign(variables, 0);
    for (int piece = curve_.piece_at(times.front()); piece < curve_.pieces() && curve_.time(piece) < times.back();
         ++piece) {
      for (int j = 0; j < variables; ++j) {
        scratch_.speed[j] = std::max(scratch_.speed[j], curve_.speed(piece)[j]);
        scratch_.acceleration[j] = std::max(scratch_.acceleration[j], curve_.acceleration(piece)[j]);
      }
    }
    double size = geometry_.size + demand_.obstacle;
    for (std::size_t f = 1; f < geometry_.frames.size(); ++f) {
      const MovingFrame& frame = geometry_.tree.frames[f];
      const double gain = std::abs(frame.multiplier) * (1 + 1e-6);
      JointMotion& joint = scratch_.joints[f];
      joint = {gain * scratch_.speed[frame.variable] * h, gain * scratch_.acceleration[frame.variable] * h * h, 0};
      if (frame.slides) {
        for (const float value : batch[f].value) joint.extent = std::max<double>(joint.extent, std::abs(value));
        joint.extent = joint.extent * (1 + 1e-6) + joint.travel;
        size += joint.extent;
      }
      scratch_.frames[f] = geometry_.frames[f].motion_bound.motion(scratch_.joints.data());
    }
    scratch_.frames[0] = {};
    return geometry_.error_rate * size + kContact;
  }

  /// Filters and tests seven intervals in single precision, and hands what is left to `split`.
  void prove_batch(double from, double to) {
    std::array<double, kBatch> times{};
    for (int lane = 0; lane < kIntervals; ++lane) times[lane] = std::min(to, from + (to - from) * lane / kIntervals);
    times.back() = to;
    const double error = load_batch(times);
    const FrameLanes* batch = scratch_.lanes.data();
    scratch_.candidates.clear();
    simd_.cover({prepared_,
                 scratch_.lanes.data(),
                 {demand_.obstacle + error, demand_.self + error},
                 scratch_.candidates,
                 scratch_.joints.data(),
                 scratch_.frames.data()});

    if (wraps_ != nullptr) wraps_->apply(scratch_.candidates);

    std::vector<OpenPair>& open = scratch_.open;
    open.clear();
    for (const CandidatePair& candidate : scratch_.candidates) {
      const PairTest pair{*candidate.a, *candidate.b, simd_.support, candidate.patch};
      const auto pose = [&](int lane) {
        return pair.pose(batch[pair.a.frame].pose(lane), batch[pair.b.frame].pose(lane));
      };
      const double gap = demand_.from(pair.b) + candidate.motion.sag + error;
      Sweep sweep{{}, 2};
      Vec3 direction{};
      int last = -2;
      for (unsigned lanes = candidate.lanes; lanes != 0; lanes &= lanes - 1) {
        const int lane = std::countr_zero(lanes);
        sweep.X_BA[0] = lane == last + 1 ? sweep.X_BA[1] : pose(lane);
        sweep.X_BA[1] = pose(lane + 1);
        if (last < 0) direction = pair.guess_direction(sweep.X_BA[0]);
        last = lane;
        if (!pair.apart(sweep, gap, Effort::kHulls, direction))
          open.push_back({&pair.a, &pair.b, candidate.motion, direction, lane, pair.patch});
      }
    }
    // Each interval's pairs in turn go on top of the stack.
    const std::size_t count = open.size();
    for (int interval = 0; interval < kIntervals && count > 0 && !doubt_; ++interval) {
      open.resize(count);
      for (std::size_t i = 0; i < count; ++i) {
        if (open[i].interval == interval) open.push_back(open[i]);
      }
      if (open.size() > count) split(pose_at(times[interval], 0), pose_at(times[interval + 1], 1), count, 0);
    }
  }

  /// The poses of all frames at one time, in double precision, as a place in the scratch memory.
  struct Moment {
    double time;
    std::size_t first;
  };

  Moment pose_at(double time, int slot) {
    const std::size_t count = geometry_.frames.size();
    if (scratch_.poses.size() < (slot + 1) * count) scratch_.poses.resize((slot + 1) * count);
    curve_.evaluate(time, scratch_.q.data());
    geometry_.tree.forward(scratch_.q.data(), &scratch_.poses[slot * count]);
    return {time, slot * count};
  }

  /// Whether a pair is apart at one moment, or throughout the interval between two.
  bool apart(OpenPair& open, const Moment& from, const Moment* to) const {
    const PairTest pair{*open.a, *open.b, simd_.support, open.patch};
    const auto pose = [&](const Moment& moment) {
      return pair.pose(scratch_.poses[moment.first + pair.a.frame], scratch_.poses[moment.first + pair.b.frame]);
    };
    const double gap = demand_.from(pair.b) + kContact;
    if (to == nullptr) return pair.apart({{pose(from)}, 1}, gap, Effort::kExact, open.direction);
    const Effort effort = open.motion.sag > kSagWorthSplitting ? Effort::kHulls : Effort::kExact;
    return pair.apart({{pose(from), pose(*to)}, 2}, gap + open.motion.sag, effort, open.direction);
  }

  /// Proves the pairs on the stack from `first` on in each half of an interval, or sets `doubt_`.
  void split(const Moment& from, const Moment& to, std::size_t first, int depth) {
    std::vector<OpenPair>& open = scratch_.open;
    const std::size_t last = open.size();
    const Moment middle = pose_at(from.time + (to.time - from.time) / 2, depth + 2);
    const bool exhausted = depth >= kDeepest || ++splits_ > (seek_ == Seek::kQuick ? kQuickSplits : kSplitsInBatch);
    for (std::size_t i = first; i < last; ++i) {
      const bool look = seek_ != Seek::kFirst || open[i].motion.travel < 1e-6;
      if (exhausted || (look && !apart(open[i], middle, nullptr))) {
        doubt_ = {open[i].a, open[i].b, middle.time};
        return;
      }
    }
    for (const auto& [start, end] : {std::pair(from, middle), std::pair(middle, to)}) {
      // Rounding can make the halves of a very short interval unequal.
      const double share = to.time > from.time ? (end.time - start.time) / (to.time - from.time) : 0;
      open.resize(last);
      for (std::size_t i = first; i < last; ++i) {
        OpenPair half = open[i];
        half.motion = {half.motion.travel * share, half.motion.sag * share * share};
        if (apart(half, start, &end)) continue;
        if (half.motion.travel < (seek_ == Seek::kQuick ? 1e-7 : 1e-10)) {
          doubt_ = {half.a, half.b, start.time};
          return;
        }
        open.push_back(half);
      }
      if (open.size() > last) split(start, end, last, depth + 1);
      if (doubt_) return;
    }
  }

  const PreparedWorld& prepared_;
  const RobotGeometry& geometry_;
  const Spline& curve_;
  Demand demand_;
  Seek seek_;
  Scratch& scratch_;
  const Wraps* wraps_;
  const Kernels& simd_ = kernels();
  std::optional<Doubt> doubt_;
  int splits_ = 0;
};
}  // namespace

std::optional<Doubt> prove(const PreparedWorld& arena, const Spline& curve, const Demand& demand, Seek seek,
                           Scratch& scratch, const Wraps* wraps) {
  return Prover(arena, curve, demand, seek, scratch, wraps).run();
}
}  // namespace clearway::detail
