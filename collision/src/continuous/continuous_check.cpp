// The proof that a curve keeps every rule of a contact table at every instant. docs/proof.md gives the argument.
#include <algorithm>
#include <bit>

#include "clearway/core/error.hpp"
#include "collision/src/continuous/mover_proof.hpp"

namespace clearway::detail {
namespace {
constexpr int kMaxBatches = 2'000'000;
/// About how far a point may travel in one of a batch's intervals, as a share of the robot's size.
constexpr double kStep = 0.1;

class Prover {
 public:
  /// @param filtered  The table for all pairs but those with movers.
  Prover(const Query& query, const ContactTable& filtered, const Spline& curve, ContactSearch search)
      : query_(query),
        filtered_(filtered),
        geometry_(*query.world.geometry),
        scratch_(query.scratch),
        curve_(curve),
        halving_(search, query.deadline),
        movers_(query, curve, search) {
    scratch_.fit(geometry_);
  }

  /// Proves that no two surfaces break their rule between two times, within which no rule changes. If the curve is
  /// free at the first, it then is throughout: a body cannot get inside another without their surfaces meeting.
  std::optional<Contact> run(double from, double end) {
    table_time_ = from + (end - from) / 2;
    if (query_.clock) contact_ = movers_.find_nested(from, end, table_time_);
    while (from < end && !contact_) {
      if (++batches_ > kMaxBatches) throw InputError("the motion is too long to be checked; look at its units");
      halving_.begin_batch();
      if (batches_ % Halving::kStepsPerDeadlineCheck == 0) query_.deadline.check();
      const double to = std::clamp(batch_end(from), std::nextafter(from, end), end);
      prove_batch(from, to);
      from = to;
    }
    return contact_;
  }

 private:
  [[nodiscard]] int intervals() const { return simd_.batch - 1; }

  /// Where a batch that starts at `from` should end. Any later time would be as sound.
  [[nodiscard]] double batch_end(double from) const {
    const double budget = intervals() * kStep * std::max(geometry_.size, 0.5);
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
  double load_batch(std::span<const double> times) {
    FrameLanes* batch = scratch_.lanes.data();
    double h = 0;
    for (int lane = 0; lane < simd_.batch; ++lane) {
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
    double size = geometry_.size + widest_gap(query_.table);
    for (std::size_t f = 1; f < geometry_.frames.size(); ++f) {
      const MovingFrame& frame = geometry_.tree.frames[f];
      const double gain = std::abs(frame.multiplier) * (1 + 1e-6);
      JointMotion& joint = scratch_.joints[f];
      joint = {gain * scratch_.speed[frame.variable] * h, gain * scratch_.acceleration[frame.variable] * h * h, 0};
      if (frame.slides) {
        for (const float value : std::span(batch[f].value).first(times.size()))
          joint.extent = std::max<double>(joint.extent, std::abs(value));
        joint.extent = joint.extent * (1 + 1e-6) + joint.travel;
        size += joint.extent;
      }
      scratch_.frames[f] = geometry_.frames[f].motion_bound.motion(scratch_.joints.data());
    }
    scratch_.frames[0] = {};
    return geometry_.error_rate * size + kContact;
  }

  /// Filters and tests a batch's intervals in single precision, and hands what is left to `split`.
  void prove_batch(double from, double to) {
    std::array<double, kMaxBatch> times{};
    for (int lane = 0; lane < intervals(); ++lane) times[lane] = std::min(to, from + (to - from) * lane / intervals());
    times[intervals()] = to;
    const double error = load_batch(std::span(times).first(simd_.batch));
    const FrameLanes* batch = scratch_.lanes.data();
    scratch_.candidates.clear();
    simd_.swept({{query_, filtered_},
                 table_time_,
                 scratch_.lanes.data(),
                 {error, error},
                 scratch_.candidates,
                 scratch_.joints.data(),
                 scratch_.frames.data()});

    std::vector<OpenPair>& open = scratch_.open;
    open.clear();
    for (const CandidatePair& candidate : scratch_.candidates) {
      const PairTest pair = test_of(candidate, simd_.support);
      const auto pose = [&](int lane) {
        return pair.pose(batch[pair.a.frame].pose(lane), batch[pair.b.frame].pose(lane));
      };
      const double gap = pair.rule.gap() + candidate.motion.sag + error;
      Sweep sweep{{}, 2};
      Vec3 direction{};
      int last = -2;
      for (unsigned lanes = candidate.lanes; lanes != 0; lanes &= lanes - 1) {
        const int lane = std::countr_zero(lanes);
        sweep.X_BA[0] = lane == last + 1 ? sweep.X_BA[1] : pose(lane);
        sweep.X_BA[1] = pose(lane + 1);
        if (last < 0) direction = pair.guess_direction(sweep.X_BA[0]);
        last = lane;
        if (!pair.apart(sweep, gap, Effort::kHulls, direction)) open.push_back({candidate, direction, lane});
      }
    }
    // Each interval's pairs in turn go on top of the stack.
    const std::size_t count = open.size();
    for (int interval = 0; interval < intervals() && count > 0 && !contact_; ++interval) {
      open.resize(count);
      for (std::size_t i = 0; i < count; ++i) {
        if (open[i].interval == interval) open.push_back(open[i]);
      }
      if (open.size() > count) split(pose_at(times[interval], 0), pose_at(times[interval + 1], 1), count, 0);
    }
    if (query_.clock && !query_.world.movers.empty())
      contact_ = movers_.prove_batch(std::span(times).first(simd_.batch), table_time_, error, contact_);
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
    const PairTest pair = test_of(open, simd_.support, scratch_.runs_left);
    const auto pose = [&](const Moment& moment) {
      return pair.pose(scratch_.poses[moment.first + pair.a.frame], scratch_.poses[moment.first + pair.b.frame]);
    };
    const double gap = pair.rule.gap() + kContact;
    if (to == nullptr) return pair.apart({{pose(from)}, 1}, gap, Effort::kExact, open.direction);
    return pair.apart({{pose(from), pose(*to)}, 2}, gap + open.motion.sag, Halving::effort_for(open.motion),
                      open.direction);
  }

  /// Proves the pairs on the stack from `first` on in each half of an interval, or sets `contact_`.
  void split(const Moment& from, const Moment& to, std::size_t first, int depth) {
    std::vector<OpenPair>& open = scratch_.open;
    const std::size_t last = open.size();
    const Moment middle = pose_at(from.time + (to.time - from.time) / 2, depth + 2);
    const bool exhausted = halving_.is_exhausted(depth);
    for (std::size_t i = first; i < last; ++i) {
      if (exhausted || (halving_.looks_inside(open[i].motion) && !apart(open[i], middle, nullptr))) {
        contact_ = contact_of(open[i], middle.time);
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
        if (halving_.is_too_close_to_call(half.motion, half.rule.distance)) {
          contact_ = contact_of(half, start.time);
          return;
        }
        open.push_back(half);
      }
      if (open.size() > last) split(start, end, last, depth + 1);
      if (contact_) return;
    }
  }

  const Query& query_;
  const ContactTable& filtered_;
  const RobotGeometry& geometry_;
  Scratch& scratch_;
  const Spline& curve_;
  Halving halving_;
  MoverProof movers_;
  const Kernels& simd_ = kernels();
  double table_time_ = 0;
  std::optional<Contact> contact_;
  int batches_ = 0;
};
}  // namespace

std::optional<Contact> continuous_check(const Query& query, const Spline& curve, ContactSearch search) {
  Prover prover(query, query.table, curve, search);
  const std::map<double, bool>& changes = query.table.changes();
  double from = curve.begin();
  bool may_overlap = false;
  for (auto change = changes.upper_bound(from); from < curve.end(); ++change) {
    const double to = change == changes.end() ? curve.end() : std::min(change->first, curve.end());
    // Bodies that were allowed to overlap may have come to lie one inside the other.
    if (may_overlap) {
      std::vector<double> q(curve.joints());
      curve.evaluate(from, q.data());
      const double ahead = (to - from) / 2;  // The rules are read then, and the movers' poses at `from`.
      for (Contact& contact : contacts(query.after(-ahead), q.data(), 0, from + ahead)) {
        contact.time = from;
        return contact;
      }
    }
    if (auto contact = prover.run(from, to); contact || change == changes.end()) return contact;
    from = to;
    may_overlap = change->second;
  }
  return std::nullopt;
}

std::optional<Contact> moving_check(const Query& query, const Spline& curve, ContactSearch search) {
  static const ContactTable nothing(nullptr, {}, PairRule::kAllowed, PairRule::kAllowed);
  if (!query.clock || query.world.movers.empty()) return std::nullopt;
  return Prover(query, nothing, curve, search).run(curve.begin(), curve.end());
}

std::optional<Contact> standing_check(const Query& query, const double* q, double from, double to,
                                      ContactSearch search) {
  if (to <= from) return std::nullopt;
  query.scratch.standing.set_line(q, q, query.world.geometry->tree.variables, from, to);
  return moving_check(query, query.scratch.standing, search);
}

std::optional<TimedProximity> clearance(const Query& query, PairKind kind, const Spline& curve) {
  std::optional<TimedProximity> least;
  std::vector<double> q(curve.joints());
  const auto measure = [&](double time, double lead) {
    query.deadline.check();
    curve.evaluate(time, q.data());
    if (const auto here = clearance(query.after(time).led_by(lead), kind, q.data()))
      least = nearer(least, {TimedProximity{*here, time}});
  };
  measure(curve.begin(), 0);
  if (!least || curve.begin() == curve.end()) return least;
  measure(curve.end(), 0);
  // Bisects between a gap that is proved to be kept and one that some instant is known to break.
  const bool is_skewed = std::ranges::any_of(query.world.movers, [](const Mover& mover) { return mover.skew() > 0; });
  const double precision = is_skewed && kind == PairKind::kObstacle ? kSkewedClearancePrecision : 9e-5;
  double kept = -precision;
  for (double broken = least->distance; broken > 0 && (kept < 0 || broken - kept > precision);) {
    const double gap = kept < 0 ? 0 : (kept + broken) / 2;
    const ContactTable table = query.table.requiring(kind, gap);
    if (const auto contact = continuous_check({query, table}, curve, ContactSearch::kAny)) {
      measure(contact->time, contact->lead);
      broken = std::min(gap, least->distance);
    } else {
      kept = gap;
    }
  }
  return least;
}
}  // namespace clearway::detail
