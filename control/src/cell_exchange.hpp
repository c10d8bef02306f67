#pragma once
#include <atomic>
#include <mutex>

#include "control/src/cell.hpp"

namespace clearway::detail {
/// Prepares cells, and hands them to the thread that ticks, which never waits and frees nothing: a triple buffer.
class CellExchange {
 public:
  /// Makes the first cell current. The model and the options must outlive it. @throws InputError
  CellExchange(const CollisionModel& model, const ServoOptions& options, const World& world,
               const TrajectoryPoint& start);

  // From any thread.

  /// The world's times count from the latest set-point. @throws InputError, and then changes nothing.
  void offer(const World& world);
  /// Offers the latest world again, for where the arm is now, if that was asked for.
  void renew();
  /// The world of the latest offer.
  [[nodiscard]] std::shared_ptr<const World> latest_world() const;

  // For the thread that ticks.

  /// Makes the latest offer current, and returns whether there was a new one.
  bool take();
  [[nodiscard]] Cell& current() { return *slots_[front_]; }
  void note_set_point(const TrajectoryPoint& point);
  /// Asks for `renew`, which some other thread must then call.
  void ask_to_renew() { is_asked_.store(true, std::memory_order_release); }

 private:
  static constexpr unsigned kFresh = 4;

  [[nodiscard]] TrajectoryPoint latest_set_point() const;
  /// The mutex must be held.
  void hand_over(const World& world, double epoch, const TrajectoryPoint& arm);

  const CollisionModel& model_;
  const ServoOptions& options_;
  std::array<std::unique_ptr<Cell>, 3> slots_;
  unsigned front_ = 0;
  std::atomic<unsigned> middle_ = 1;
  std::atomic<bool> is_asked_ = false;

  // The latest set-point, under a sequence lock: the version is odd while the tick writes.
  std::atomic<std::uint64_t> version_ = 0;
  std::atomic<double> time_ = 0;
  std::vector<std::atomic<double>> positions_;

  mutable std::mutex mutex_;  ///< For all below.
  unsigned back_ = 2;
  std::shared_ptr<const World> world_;
  double epoch_ = 0;
  Cell::Floors floors_;
};
}  // namespace clearway::detail
