#pragma once
#include <vector>

#include "clearway/trajectory/internal/spline.hpp"
#include "control/src/braking.hpp"
#include "control/src/cell.hpp"

namespace clearway::detail {
/// Holds a proved way to rest, and replaces it only by another. Every set-point comes from here, so this is all of the
/// module that a reader must trust. docs/proof.md has the argument. Only the constructor allocates.
class Shield {
 public:
  /// `adopt` must be called first.
  /// @throws InputError if the start cannot stop within the joints' limits, or the period leaves no jerk to use.
  Shield(const JointGroup& group, const TrajectoryPoint& start, Tick period_ns);

  /// Proves the plan again in a new world, or else another stop. Failing that it has a `danger`, and brakes hardest,
  /// unless the plan is proved up to its end and the hardest stop is not.
  void adopt(Cell& cell);
  /// For each further tick that has a `danger`, in the same world. As `adopt`, but quicker while the arm can move.
  void review(Cell& cell);
  /// Lets the margins hold again if the arm stands clear of them all. One that moves does so in `propose`.
  void restore_margins(Cell& cell);
  /// Takes a tick to these accelerations, and a stop after it, as the plan if that is proved. A joint whose own limits
  /// rule that out keeps its plan. Returns why not, if the plan was not taken.
  /// @param braking  What the stop should keep to.
  Hindrance propose(Cell& cell, std::span<const double> accelerations, std::span<const Rates> braking);
  /// Goes one tick along the plan.
  void advance();
  /// Lets proposals come closer than the padding, until one is proved that does not.
  void allow_tight() { tight_ = true; }

  /// The rules that a proposal must keep now.
  [[nodiscard]] const ContactTable& table(const Cell& cell) const { return tight_ ? cell.table() : cell.padded_table; }
  /// Why the plan is not proved, if it is not.
  [[nodiscard]] const Hindrance& danger() const { return danger_; }
  /// Whether the arm at least comes to rest before that.
  [[nodiscard]] bool can_move() const { return can_move_; }
  [[nodiscard]] const std::vector<JointState>& states() const { return states_; }
  [[nodiscard]] double rest_position(std::size_t joint) const { return plan_[joint].last().position; }
  [[nodiscard]] Tick tick() const { return tick_; }
  [[nodiscard]] double period() const { return h_; }
  [[nodiscard]] double time() const { return static_cast<double>(tick_ * period_ns_) / 1e9; }
  [[nodiscard]] const std::vector<PieceLimits>& limits() const { return limits_; }
  /// The most that a proposal should ask for.
  [[nodiscard]] const std::vector<Rates>& rates() const { return rates_; }

 private:
  using Plan = std::vector<JointPlan>;
  /// A proposal to set off that met a body.
  struct Refused {
    std::vector<double> accelerations;
    bool tight = false;
    Hindrance fault;
    double until = 0;  ///< The time for which it is remembered.
  };

  [[nodiscard]] Tick ticks_to_rest() const;
  /// Makes `trial_` of `heads_` and a stop for each joint. If they stop `together`, a straight motion stays straight.
  void add_stops(std::span<const Rates> braking, bool together);
  /// Puts a plan in `curve_`, with the arm standing at its end until the servo's time `until`.
  void load(const Plan& plan, double until);
  [[nodiscard]] Hindrance constraint_fault(const Cell& cell);
  [[nodiscard]] Hindrance collision_fault(Cell& cell, const ContactTable& table);
  /// Why a plan is not proved, with the arm standing at its end until then.
  [[nodiscard]] Hindrance fault_of(Cell& cell, const Plan& plan, double until);

  Tick period_ns_;
  double h_;
  std::vector<PieceLimits> limits_;
  std::vector<Rates> rates_;
  Tick tick_ = 0;
  std::vector<JointState> states_;
  Plan plan_;
  Hindrance danger_;
  bool can_move_ = true;
  bool tight_ = true;
  int runs_left_ = 0;
  Refused refused_;
  double next_hard_try_ = 0;  ///< A long proof that ran out would only do so again, so the next waits until then.

  // Scratch memory.
  Plan heads_;
  Plan trial_;
  std::vector<StopPhases> phases_;
  std::vector<Tick> knots_;
  std::vector<TrajectoryPoint> points_;
  TrajectoryPoint state_;
  Spline curve_;
};
}  // namespace clearway::detail
