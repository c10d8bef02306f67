#pragma once
#include "clearway/core/internal/random.hpp"
#include "control/src/forecast.hpp"
#include "control/src/guide.hpp"

namespace clearway::detail {
/// Receding-horizon control by predictive sampling. Again and again it rolls the arm's motion out from its present
/// state: straight to the aim, by the best manoeuvre so far, and by variations of that. The arm takes the first tick of
/// whichever costs least. Each tick pays for a count of checks. It proves nothing. Only the constructor allocates.
class Horizon {
 public:
  /// Nothing but `kDirect` has a goal of its own.
  enum class Manoeuvre : std::uint8_t {
    kDirect,
    kRound,  ///< To the aim by way of one waypoint.
    kYield,  ///< To a place that is out of the way of moving bodies, to wait there.
  };

  Horizon(const ServoOptions& options, const Guide& guide);

  /// One tick's work.
  /// @param rates  What the tracker keeps to.
  /// @param corner  Where a detour leads the arm now, in place of the aim, or null.
  void advance(Cell& cell, const Aim& aim, const Shield& shield, std::span<const Rates> rates, const Config* corner);
  /// The shield refused a step towards the goal.
  void note_refusal(double seconds);
  /// The names that it holds were the old world's.
  void note_new_world();
  void give_up();

  [[nodiscard]] Manoeuvre manoeuvre() const { return manoeuvre_; }
  [[nodiscard]] const Config& goal() const { return best_[leg_]; }
  /// The moving body that the arm yields to.
  [[nodiscard]] const Hindrance& mover() const { return mover_; }
  /// Whether the arm is in that body's way.
  [[nodiscard]] bool is_exposed() const { return is_exposed_; }

 private:
  /// A review has the first three, in turn.
  enum class Stage : std::uint8_t { kDirect, kBest, kStops, kSearch };
  /// What does not change within a tick.
  struct Moment {
    Cell& cell;
    const Aim& aim;
    const Shield& shield;
    const Config* corner;
  };

  /// Moves `q` a few centimetres towards a pose, and returns the error that it had.
  double descend(const Moment& now, Config& q);
  /// The waypoints by which the guide would lead the arm. Sets the end of a way round too.
  std::span<const Config> direct_way(const Moment& now);
  void review_direct(const Moment& now);
  void review_best(const Moment& now);
  void try_stops(const Moment& now);
  void try_variation(const Moment& now);
  void restore_tilts(const Moment& now, Config& q);
  [[nodiscard]] bool keeps_tilts(const Moment& now) const;
  /// In seconds. Infinite if the rollout is blocked, or is sure to cost `most` or more.
  double cost_of(const Moment& now, Manoeuvre manoeuvre, std::span<const Config> waypoints, double most);
  /// Takes a manoeuvre by the first of `trial_`, if it is better than the best.
  void consider(const Moment& now, Manoeuvre manoeuvre);
  /// Drops a manoeuvre that did not go as was forecast.
  void fail();

  const Guide& guide_;
  bool has_detours_;
  Random random_;
  Rollout rollout_;
  Forecaster forecaster_;
  double credit_ = 0;  ///< Checks that may still be made.
  Stage stage_ = Stage::kDirect;
  Tick reviewed_at_ = 0;

  // What the last review found.
  Place reviewed_;
  bool is_exposed_ = false;
  bool may_yield_ = false;
  bool may_go_round_ = false;
  bool has_end_ = false;  ///< Whether the last of `best_` is at the aim.
  double direct_cost_ = 0;
  double longest_round_ = 0;
  Hindrance mover_;

  Manoeuvre manoeuvre_ = Manoeuvre::kDirect;
  std::array<Config, 2> best_;  ///< Its waypoint, and the aim in joint space.
  std::size_t leg_ = 0;
  double best_cost_ = 0;
  double refused_for_ = 0;
  double respite_ = 0;  ///< Seconds until a way round may be sought again.
  Place sought_;        ///< The target that a way round is sought to.
  int tries_ = 0;       ///< At that.

  // Scratch memory.
  std::array<Config, 2> trial_;
  std::vector<Config> direct_;
  Config step_;
  Jacobian jacobian_;
  StepSolver solver_;
};
}  // namespace clearway::detail
