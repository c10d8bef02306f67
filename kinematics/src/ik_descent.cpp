#include "kinematics/src/ik_descent.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kinematics/src/ik_descent.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "clearway/kinematics/internal/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace clearway::detail::HWY_NAMESPACE {
namespace {
constexpr int kMaxSteps = 32;
// A guess has stalled after this many steps that do not bring its least excess down by this factor.
constexpr float kPatience = 4;
constexpr float kProgress = 0.8F;
// Damping grows with the excess, which keeps far steps short and near steps quadratic (Sugihara 2011).
// Its floor is above the rounding error of the normal equations.
constexpr float kDampingGain = 0.1F;
constexpr float kLeastDamping = 2e-5F;
constexpr float kMaxDamping = 2;
// From this excess, one step in double precision is usually enough. A step there costs more than one of all lanes.
constexpr float kFinished = 1e-10F;

using Twist = std::array<Floats, 6>;  // Linear, then angular.
using Variable = IkGuesses::Variable;

/// The share of each tolerance that the descent may use.
double aim_of(const IkProblem& problem) { return problem.is_loose() ? 0.99 : 0; }

HWY_INLINE Floats narrow(double value) { return splat(static_cast<float>(std::clamp(value, -1e30, 1e30))); }
HWY_INLINE LaneVec narrow3(const Vec3& v) { return {narrow(v.x), narrow(v.y), narrow(v.z)}; }
HWY_INLINE LaneVec lane_cross(const LaneVec& a, const LaneVec& b) {
  return {hn::NegMulAdd(a.z, b.y, hn::Mul(a.y, b.z)), hn::NegMulAdd(a.x, b.z, hn::Mul(a.z, b.x)),
          hn::NegMulAdd(a.y, b.x, hn::Mul(a.x, b.y))};
}

/// How far an error of position or orientation is outside the ball that its tolerance allows.
struct Excess {
  LaneVec direction;
  Floats size;
  // A motion v counts as `across * v + along * direction * dot(direction, v)`. So least squares takes Newton's step on
  // the distance to the ball, and a motion inside it costs nothing.
  Floats across;
  Floats along;
};

HWY_INLINE Excess excess_of(const LaneVec& towards, Floats distance, Floats radius) {
  const Floats tiny = splat(1e-30F);
  const Floats size = hn::Max(hn::Sub(distance, radius), splat(0));
  const Floats across = hn::Sqrt(hn::Div(size, hn::Add(distance, tiny)));
  return {scaled(hn::Div(splat(1), hn::Sqrt(hn::Add(lane_dot(towards, towards), tiny))), towards), size, across,
          hn::IfThenElseZero(hn::Gt(size, splat(0)), hn::Sub(splat(1), across))};
}

HWY_INLINE LaneVec counted(const Excess& excess, const LaneVec& v) {
  return mul_add(hn::Mul(excess.along, lane_dot(excess.direction, v)), excess.direction, scaled(excess.across, v));
}

/// Solves (A + damping I) y = b, for the symmetric A whose lower half is given, by LDL^T. Overwrites A, and b with y.
HWY_INLINE void solve(std::array<Twist, 6>& A, Floats damping, Twist& b) {
  Twist per_pivot;
#pragma GCC unroll 6
  for (int k = 0; k < 6; ++k) {
    per_pivot[k] = hn::Div(splat(1), hn::Add(hn::Abs(A[k][k]), damping));
#pragma GCC unroll 6
    for (int i = k + 1; i < 6; ++i) {
      const Floats factor = hn::Mul(A[i][k], per_pivot[k]);
      b[i] = hn::NegMulAdd(factor, b[k], b[i]);
#pragma GCC unroll 6
      for (int j = k + 1; j <= i; ++j) A[i][j] = hn::NegMulAdd(factor, A[j][k], A[i][j]);
    }
  }
#pragma GCC unroll 6
  for (int k = 5; k >= 0; --k) {
#pragma GCC unroll 6
    for (int i = 5; i > k; --i) b[k] = hn::NegMulAdd(A[i][k], b[i], b[k]);
    b[k] = hn::Mul(b[k], per_pivot[k]);
  }
}

/// The guesses from `first` on that fill one vector.
class Batch {
 public:
  Batch(const IkProblem& problem, IkGuesses& guesses, int first)
      : target_{narrow3(problem.target.x), narrow3(problem.target.y), narrow3(problem.target.z),
                narrow3(problem.target.p)},
        p_FL_(narrow3(problem.p_FL)),
        per_length_(narrow(1 / problem.length)),
        position_radius_(narrow(aim_of(problem) * problem.position_tolerance / problem.length)),
        chord_radius_(narrow(problem.orientation_tolerance < kTurn / 2
                                 ? 2 * std::sin(aim_of(problem) * problem.orientation_tolerance / 2)
                                 : 3)),
        problem_(problem),
        guesses_(guesses),
        first_(first) {}

  /// Returns whether `until` is met without the later batches.
  bool run(DescendUntil until) {
    for (Variable& variable : guesses_.variables) put(splat(1), variable.unlocked);
    Floats least = splat(std::numeric_limits<float>::infinity());
    Floats idle = splat(0);
    for (int steps = 0;; ++steps) {
      const Floats excess = measure();
      const Mask converged = hn::Lt(excess, splat(kFinished));
      const Mask progressed = hn::Lt(excess, hn::Mul(least, splat(kProgress)));
      least = hn::IfThenElse(progressed, excess, least);
      idle = hn::IfThenZeroElse(progressed, hn::Add(idle, splat(1)));
      const Mask moving = hn::AndNot(converged, hn::Lt(idle, splat(kPatience)));
      const bool waiting = until == DescendUntil::kFirstSettles && first_ == 0 && (bits_of(moving) & 1U) != 0;
      const bool enough = until != DescendUntil::kAllSettle && any(converged) && !waiting;
      if (enough || !any(moving) || steps == kMaxSteps) {
        put(excess, guesses_.excess);
        return enough;
      }
      step(moving, hn::Min(hn::MulAdd(excess, splat(kDampingGain), splat(kLeastDamping)), splat(kMaxDamping)));
    }
  }

 private:
  [[nodiscard]] HWY_INLINE Floats get(const IkGuesses::Row& row) const { return load(row.data() + first_); }
  HWY_INLINE void put(Floats value, IkGuesses::Row& row) const { store(value, row.data() + first_); }
  [[nodiscard]] HWY_INLINE LaneVec get3(const IkGuesses::Row* rows) const {
    return {get(rows[0]), get(rows[1]), get(rows[2])};
  }
  HWY_INLINE void put3(const LaneVec& v, IkGuesses::Row* rows) const {
    put(v.x, rows[0]);
    put(v.y, rows[1]);
    put(v.z, rows[2]);
  }

  /// Runs FK and returns the excess. Leaves in each column the variable's twist about the target's origin.
  Floats measure() {
    constexpr std::array<float, 12> kIdentity{1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0};
    const LaneVec zero{splat(0), splat(0), splat(0)};
    LanePose X_RF = splat_pose(kIdentity.data());
    int seen = 0;  // Variables are numbered in the order in which the chain meets them.
    for (const MovingFrame& frame : problem_.frames) {
      Variable& variable = guesses_.variables[frame.variable];
      const Floats multiplier = splat(static_cast<float>(frame.multiplier));
      X_RF = child_pose(X_RF, frame, hn::Mul(multiplier, get(variable.value)));
      const bool mimics = frame.variable < seen;
      seen = std::max(seen, frame.variable + 1);
      const Floats rate = hn::Mul(multiplier, splat(static_cast<float>(problem_.variables[frame.variable].unit)));
      const LaneVec linear = frame.slides ? X_RF.z : lane_cross(X_RF.z, sub(target_.p, X_RF.p));
      IkGuesses::Row* column = variable.column.data();
      put3(mul_add(hn::Mul(rate, per_length_), linear, mimics ? get3(column) : zero), column);
      put3(mul_add(frame.slides ? splat(0) : rate, X_RF.z, mimics ? get3(column + 3) : zero), column + 3);
    }
    offset_ = scaled(per_length_, sub(target_.p, apply(X_RF, p_FL_)));
    position_ = excess_of(offset_, hn::Sqrt(lane_dot(offset_, offset_)), position_radius_);

    orientation_ = problem_.free_axis ? axis_excess(X_RF, narrow3(*problem_.free_axis)) : orientation_excess(X_RF);
    return hn::MulAdd(position_.size, position_.size, hn::Mul(orientation_.size, orientation_.size));
  }

  /// An angle is measured by its chord, 2 sin(angle / 2), which needs no arctangent.
  [[nodiscard]] HWY_INLINE Excess orientation_excess(const LanePose& X_RF) const {
    const LaneVec dx = sub(target_.x, X_RF.x);
    const LaneVec dy = sub(target_.y, X_RF.y);
    const LaneVec dz = sub(target_.z, X_RF.z);
    const Floats squares = hn::Add(hn::Add(lane_dot(dx, dx), lane_dot(dy, dy)), lane_dot(dz, dz));
    const LaneVec axis = sub(sub(lane_cross(X_RF.x, dx), lane_cross(dy, X_RF.y)), lane_cross(dz, X_RF.z));
    return excess_of(axis, hn::Sqrt(hn::Mul(squares, splat(0.5F))), chord_radius_);
  }

  HWY_INLINE Excess axis_excess(const LanePose& X_RF, const LaneVec& axis_F) {
    free_axis_ = rotate(X_RF, axis_F);
    const LaneVec chord = sub(rotate(target_, axis_F), free_axis_);
    return excess_of(lane_cross(free_axis_, chord), hn::Sqrt(lane_dot(chord, chord)), chord_radius_);
  }

  /// One step of J^T (J J^T + damping I)^-1 error, whose matrix is 6 by 6 for any number of variables.
  void step(Mask moving, Floats damping) {
    std::array<Twist, 6> normal;
    for (Twist& row : normal) row.fill(splat(0));  // On NEON, {} leaves a vector undefined.
    for (Variable& variable : guesses_.variables) {
      IkGuesses::Row* rows = variable.column.data();
      const LaneVec spin = get3(rows + 3);
      const LaneVec linear = counted(position_, sub(get3(rows), lane_cross(spin, offset_)));
      const LaneVec angular =
          counted(orientation_, problem_.free_axis ? sub(spin, scaled(lane_dot(free_axis_, spin), free_axis_)) : spin);
      put3(linear, rows);
      put3(angular, rows + 3);
      const Twist column{linear.x, linear.y, linear.z, angular.x, angular.y, angular.z};
#pragma GCC unroll 6
      for (int i = 0; i < 6; ++i) {
        const Floats entry = hn::Mul(column[i], get(variable.unlocked));
#pragma GCC unroll 6
        for (int j = 0; j <= i; ++j) normal[i][j] = hn::MulAdd(entry, column[j], normal[i][j]);
      }
    }
    const LaneVec shift = scaled(position_.size, position_.direction);
    const LaneVec turn = scaled(orientation_.size, orientation_.direction);
    Twist y{shift.x, shift.y, shift.z, turn.x, turn.y, turn.z};
    solve(normal, damping, y);
    for (std::size_t i = 0; i < guesses_.variables.size(); ++i) {
      Variable& variable = guesses_.variables[i];
      const IkGuesses::Row* rows = variable.column.data();
      const Floats pull =
          hn::Add(lane_dot(get3(rows), {y[0], y[1], y[2]}), lane_dot(get3(rows + 3), {y[3], y[4], y[5]}));
      advance(problem_.variables[i], moving, pull, variable);
    }
  }

  /// A variable that meets a limit is locked there. The others then do without it until its pull points back inside.
  HWY_INLINE void advance(const IkVariable& range, Mask moving, Floats pull, Variable& variable) const {
    const Floats value = get(variable.value);
    const Mask unlocked = hn::Gt(get(variable.unlocked), splat(0));
    // A locked variable's pull can be huge, and only its sign matters.
    const Floats most = hn::IfThenElse(unlocked, splat(range.periodic ? 1.5F : 1e3F), splat(1e-2F));
    Floats wanted = hn::MulAdd(hn::Min(hn::Max(pull, hn::Neg(most)), most), narrow(range.unit), value);
    if (range.periodic) {
      const Floats centre = range.turns_freely() ? splat(0) : narrow((range.lower + range.upper) / 2);
      const auto turns = hn::NearestInt(hn::Mul(hn::Sub(wanted, centre), narrow(1 / kTurn)));
      wanted = hn::NegMulAdd(hn::ConvertTo(Tag(), turns), narrow(kTurn), wanted);
    }
    if (!range.turns_freely()) {
      const Floats allowed = hn::Min(hn::Max(wanted, narrow(range.lower)), narrow(range.upper));
      put(hn::IfThenElseZero(hn::Eq(allowed, wanted), splat(1)), variable.unlocked);
      wanted = allowed;
    }
    put(hn::IfThenElse(hn::And(moving, unlocked), wanted, value), variable.value);
  }

  LanePose target_;
  LaneVec p_FL_;
  Floats per_length_;
  Floats position_radius_;
  Floats chord_radius_;
  LaneVec offset_{};     // From the link to its target, in units of the problem's length.
  LaneVec free_axis_{};  // In R.
  Excess position_{};
  Excess orientation_{};
  const IkProblem& problem_;
  IkGuesses& guesses_;
  int first_;
};
}  // namespace

void descend_in_lanes(const IkProblem& problem, DescendUntil until, IkGuesses& guesses) {
  guesses.excess.fill(std::numeric_limits<float>::infinity());
  // Wider vectors repeat the guesses, so that a seed draws the same ones on every processor.
  for (int lane = IkGuesses::kCount; lane < kLanes; ++lane) {
    for (IkGuesses::Variable& variable : guesses.variables)
      variable.value[lane] = variable.value[lane - IkGuesses::kCount];
  }
  for (int first = 0; first < IkGuesses::kCount; first += kLanes) {
    if (Batch(problem, guesses, first).run(until)) return;
  }
}
}  // namespace clearway::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clearway::detail {
HWY_EXPORT(descend_in_lanes);

void descend(const IkProblem& problem, DescendUntil until, IkGuesses& guesses) {
  HWY_DYNAMIC_DISPATCH(descend_in_lanes)(problem, until, guesses);
}
}  // namespace clearway::detail
#endif
