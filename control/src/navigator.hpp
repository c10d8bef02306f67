#pragma once
#include <thread>

#include "control/src/cell_exchange.hpp"
#include "control/src/guide.hpp"

namespace clearway::detail {
/// Notices a dead end, asks the planner for a way round, and leads the guide's goal along it. It proves nothing.
class Navigator {
 public:
  /// `cells` must outlive it. Its thread, which it has unless detours are in step, renews them too.
  Navigator(CollisionModel model, const ServoOptions& options, CellExchange& cells, const Shield& shield);

  /// Returns whether the goal is the navigator's in this tick, and then sets it.
  bool lead(Cell& cell, const Aim& aim, const Shield& shield, Guide& guide);
  /// For a tick in which the guide set the goal.
  void watch(const Aim& aim, const Shield& shield, const Guide& guide, const Guide::Progress& progress);
  /// The shield refused a step along the route.
  void note_refusal(double seconds) { refused_for_ += seconds; }
  /// Whether so many were refused that this leg of the route may be a tight one.
  [[nodiscard]] bool is_held_up() const { return refused_for_ > 0.15; }
  /// The way may be clear now where it was not.
  void note_new_world() { tries_ = 0; }
  void give_up();
  /// The arm is being led elsewhere, so no route or stall that was found holds any more.
  void start_afresh();

  [[nodiscard]] bool is_waiting() const { return phase_ == Phase::kWaiting; }
  [[nodiscard]] bool has_arrived() const { return phase_ == Phase::kArrived; }
  /// Whether the guide's goal has all but stopped short of the aim.
  [[nodiscard]] bool is_stalled() const { return stalled_; }

 private:
  enum class Phase : std::uint8_t { kSliding, kWaiting, kOnRoute, kArrived };
  /// Says who may touch `start_`, `end_`, `seed_` and `route_`: the planner if it is `kAsked`, else the tick.
  enum class Mail : std::uint8_t { kIdle, kAsked };

  void ask(const Shield& shield);
  void answer(const std::stop_token& cancel);
  void follow_route(Cell& cell, const Shield& shield, Guide& guide);

  CollisionModel model_;
  PlanOptions options_;
  Detours mode_;
  CellExchange& cells_;

  Phase phase_ = Phase::kSliding;
  bool asked_ = false;
  bool stalled_ = false;
  int tries_ = 0;  ///< At `target_`.
  Place target_;
  Config watched_;  ///< The goal when the window of time began.
  Place watched_target_;
  double watched_error_ = 0;
  bool hindered_ = false;  ///< At some tick of the window.
  Tick watched_since_ = 0;
  std::size_t corner_ = 0;
  double refused_for_ = 0;  ///< Seconds, on this leg.
  Config here_;
  Spline line_;

  std::atomic<Mail> mail_ = Mail::kIdle;
  Config start_;
  Place end_;
  std::uint64_t seed_;
  std::vector<Config> route_;
  std::jthread planner_;  ///< Last, so that it ends first.
};
}  // namespace clearway::detail
