// The robot at a time t must keep clear of a mover at every time of the mover's that is within its skew of t. That band
// is covered with cells, which are halved until each is proved. docs/proof.md gives the argument.
#include "collision/src/continuous/mover_proof.hpp"

#include <algorithm>

namespace clearway::detail {
namespace {
/// With a skew, the work grows as the square of the precision, so a pair must keep its rule by about so many metres,
/// and the first contact is found to so many seconds.
constexpr double kSkewPrecision = 1e-4;
constexpr double kSkewTimePrecision = 1e-3;
/// For the same reason, a quick check gives up so many times sooner.
constexpr double kQuickSkewCoarseness = 8;

double halfway(double from, double to) { return from + (to - from) / 2; }
}  // namespace

std::optional<Contact> MoverProof::find_nested(double from, double to, double table_time) {
  contact_.reset();
  for (const Mover& mover : query_.world.movers) {
    const double its_time = std::clamp(clock_ + from, mover.from(), mover.until());
    const double time = std::clamp(its_time - clock_, from, to);
    if (its_time == clock_ + from || std::abs(clock_ + time - its_time) > mover.skew() + 1e-9) continue;
    const Rigid X_RB = mover.pose(its_time);
    std::ignore = moment_at(time, 0);
    for (const RobotGeometry::Frame& frame : query_.world.geometry->frames) {
      for (const Geom* a : frame.geoms) {
        const CandidatePair candidate{a, &mover.geom(),
                                      query_.table.rule(a->body, mover.geom().body, PairKind::kObstacle, table_time),
                                      PairKind::kObstacle};
        const PairTest test = test_of(candidate, kernels().support);
        if (candidate.rule.allowed() || !test.nested(test.pose(query_.scratch.poses[a->frame], X_RB))) continue;
        report({mover, candidate, test, {}}, time, its_time);
      }
    }
  }
  return contact_;
}

std::optional<Contact> MoverProof::prove_batch(std::span<const double> times, double table_time, double error,
                                               const std::optional<Contact>& known) {
  contact_ = known;
  halving_.begin_batch();
  for (const Mover& mover : query_.world.movers) {
    if (!contact_ || halving_.seeks_first()) prove_against(mover, times, table_time, error);
  }
  return contact_;
}

/// Looks at the batch in single precision, first as a whole, and hands what is left to `prove`.
void MoverProof::prove_against(const Mover& mover, std::span<const double> times, double table_time, double error) {
  if (clock_ + times.front() - mover.skew() > mover.until() || clock_ + times.back() + mover.skew() < mover.from())
    return;
  const int intervals = static_cast<int>(times.size()) - 1;
  const RobotGeometry& geometry = *query_.world.geometry;
  for (int f = 0; f < std::ssize(geometry.frames); ++f) {
    const RobotGeometry::Frame& frame = geometry.frames[f];
    if (frame.geoms.empty()) continue;
    const FrameLanes& lanes = query_.scratch.lanes[f];
    const PointMotion own = query_.scratch.frames[f];
    const auto cell_of = [&](int first, int last) {
      const PointMotion motion{(last - first) * own.travel, own.sag};  // Its sag is read only for one interval.
      return Cell{
          {times[first], lanes.pose(first)}, {times[last], lanes.pose(last)}, motion, mover.from(), mover.until()};
    };
    if (Cell all = cell_of(0, intervals); !clip(mover, all) || is_far(mover, frame.bound, all, error)) continue;
    for (int lane = 0; lane < intervals; ++lane) {
      Cell cell = cell_of(lane, lane + 1);
      if (!clip(mover, cell) || is_far(mover, frame.bound, cell, error)) continue;
      for (const Geom* a : frame.geoms) {
        const PairRule rule = query_.table.rule(a->body, mover.geom().body, PairKind::kObstacle, table_time);
        if (rule.allowed()) continue;
        const CandidatePair candidate{a, &mover.geom(), rule, PairKind::kObstacle};
        Pair pair{mover, candidate, test_of(candidate, kernels().support), {}};
        pair.direction = pair.test.guess_direction(pair.test.pose(cell.from.X_RA, mover.pose(cell.first)));
        if (!doubt(pair, cell, error)) continue;
        pair.test.runs_left = query_.scratch.runs_left;
        prove(pair, {moment_at(cell.from.time, f), moment_at(cell.to.time, f), own, cell.first, cell.last}, 0);
        if (contact_ && !halving_.seeks_first()) return;
      }
    }
  }
}

bool MoverProof::clip(const Mover& mover, Cell& cell) const {
  cell.first = std::max(cell.first, clock_ + cell.from.time - mover.skew());
  cell.last = std::min(cell.last, clock_ + cell.to.time + mover.skew());
  return cell.first <= cell.last;
}

bool MoverProof::is_far(const Mover& mover, const Ball& bound, const Cell& cell, double error) const {
  const Rigid X_RB = mover.pose(halfway(cell.first, cell.last));
  const auto room = [&](const Moment& moment) {
    return mover.distance_bound(X_RB.unapply(moment.X_RA.apply(centre_of(bound)))) - bound.outer * 1.001;
  };
  const double reach = query_.table.widest(PairKind::kObstacle) + swelling(mover, cell.last) +
                       mover.stray(cell.first, cell.last) + error;
  // No distance changes by more than the frame travels.
  return room(cell.from) + room(cell.to) - cell.own.travel > 2 * reach;
}

std::optional<PointMotion> MoverProof::doubt(Pair& pair, const Cell& cell, double error) const {
  const Mover& mover = pair.mover;
  const double begin = clock_ + cell.from.time;
  const double end = clock_ + cell.to.time;
  std::array<Rigid, 2> X_RB{};
  PointMotion motion;
  // With one clock and a steady mover, what counts is how the robot moves as seen from it. Otherwise the mover is taken
  // where it is halfway, and padded.
  if (mover.skew() == 0 && !mover.course().keyframe_between(begin + 1e-11, end - 1e-11)) {
    X_RB = {mover.pose(begin), mover.pose(end)};
    const Ball& bound = pair.candidate.a->bound;
    const double farthest = norm(cell.from.X_RA.apply(centre_of(bound)) - X_RB[0].p) + bound.outer * 1.001 + error;
    motion = mover.seen_from_it(cell.own, begin, end, farthest);
  } else {
    X_RB.fill(mover.pose(halfway(cell.first, cell.last)));
    const double stray = mover.stray(cell.first, cell.last);
    motion = {cell.own.travel + 2 * stray, cell.own.sag + stray};
  }
  const double gap = pair.candidate.rule.gap() + swelling(mover, cell.last) + motion.sag + error;
  const Sweep sweep{{pair.test.pose(cell.from.X_RA, X_RB[0]), pair.test.pose(cell.to.X_RA, X_RB[1])}, 2};
  if (pair.test.apart(sweep, gap, error > kContact ? Effort::kHulls : Halving::effort_for(motion), pair.direction))
    return std::nullopt;
  // Growth counts as travel, so that a cell is halved until that too is small.
  motion.travel += swelling(mover, cell.last) - swelling(mover, cell.first);
  return motion;
}

void MoverProof::prove(Pair& pair, Cell cell, int depth) {
  const Mover& mover = pair.mover;
  if (!clip(mover, cell)) return;
  const bool is_skewed = mover.skew() > 0;
  const double earliest = std::clamp(cell.first - clock_ - mover.skew(), cell.from.time, cell.to.time);
  if (contact_ && (!halving_.seeks_first() || earliest >= contact_->time - (is_skewed ? kSkewTimePrecision : 0)))
    return;
  const std::optional<PointMotion> motion = doubt(pair, cell, kContact);
  if (!motion) return;
  // Each of the two clocks may need all the halvings.
  const PointMotion judged{motion->travel, motion->sag / (is_skewed ? kQuickSkewCoarseness : 1)};
  if (halving_.is_too_close_to_call(judged, pair.candidate.rule.distance + mover.padding()) ||
      (is_skewed && motion->travel < (query_.table.grows() ? kSkewPrecision : kSkewedClearancePrecision)) ||
      halving_.is_exhausted(is_skewed ? depth / 2 : depth))
    return report(pair, earliest, cell.first);

  const int frame = pair.candidate.a->frame;
  const double its_middle = halfway(cell.first, cell.last);
  if (is_skewed && 2 * cell.own.travel < motion->travel) {
    if (halving_.looks_inside(*motion) &&
        touches(pair, moment_at(std::clamp(its_middle - clock_, cell.from.time, cell.to.time), frame), its_middle))
      return;
    prove(pair, {cell.from, cell.to, cell.own, cell.first, its_middle}, depth + 1);
    return prove(pair, {cell.from, cell.to, cell.own, its_middle, cell.last}, depth + 1);
  }
  double time = halfway(cell.from.time, cell.to.time);
  if (!is_skewed) {
    const auto key = mover.course().keyframe_between(clock_ + cell.from.time + 1e-11, clock_ + cell.to.time - 1e-11);
    if (key) time = *key - clock_;
  }
  const Moment middle = moment_at(time, frame);
  const double its_time = std::clamp(its_middle, clock_ + time - mover.skew(), clock_ + time + mover.skew());
  if (halving_.looks_inside(*motion) && its_time >= mover.from() && its_time <= mover.until() &&
      touches(pair, middle, its_time))
    return;
  const double length = cell.to.time - cell.from.time;
  for (const auto& [from, to] : {std::pair(cell.from, middle), std::pair(middle, cell.to)}) {
    const double share = length > 0 ? (to.time - from.time) / length : 0;
    prove(pair, {from, to, {cell.own.travel * share, cell.own.sag * share * share}, cell.first, cell.last}, depth + 1);
  }
}

bool MoverProof::touches(Pair& pair, const Moment& moment, double its_time) {
  const Sweep instant{{pair.test.pose(moment.X_RA, pair.mover.pose(its_time))}, 1};
  const double gap = pair.candidate.rule.gap() + swelling(pair.mover, its_time) + kContact;
  if (pair.test.apart(instant, gap, Effort::kExact, pair.direction)) return false;
  report(pair, moment.time, its_time);
  return true;
}

MoverProof::Moment MoverProof::moment_at(double time, int frame) const {
  Scratch& scratch = query_.scratch;
  const RobotGeometry& geometry = *query_.world.geometry;
  if (scratch.poses.size() < geometry.frames.size()) scratch.poses.resize(geometry.frames.size());
  curve_.evaluate(time, scratch.q.data());
  geometry.tree.forward(scratch.q.data(), scratch.poses.data());
  return {time, scratch.poses[frame]};
}

double MoverProof::swelling(const Mover& mover, double its_time) const {
  return query_.table.grows() ? mover.swelling(its_time) : 0;
}

void MoverProof::report(const Pair& pair, double time, double its_time) {
  if (contact_ && contact_->time <= time) return;
  contact_ = contact_of(pair.candidate, time);
  contact_->required += swelling(pair.mover, its_time);
  // A hair inside the time that the mover is there, so that rounding does not lose it.
  const double there = std::min(std::max(its_time, pair.mover.from() + 1e-9), pair.mover.until() - 1e-9);
  contact_->lead = std::clamp(there - clock_ - time, -pair.mover.skew(), pair.mover.skew());
}
}  // namespace clearway::detail
