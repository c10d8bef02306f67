#include "control/src/cell_exchange.hpp"

namespace clearway::detail {
CellExchange::CellExchange(const CollisionModel& model, const ServoOptions& options, const World& world,
                           const TrajectoryPoint& start)
    : model_(model), options_(options), positions_(start.positions.size()) {
  note_set_point(start);
  offer(world);
  take();
}

void CellExchange::note_set_point(const TrajectoryPoint& point) {
  const std::uint64_t version = version_.load(std::memory_order_relaxed);
  version_.store(version + 1, std::memory_order_relaxed);
  time_.store(point.time, std::memory_order_release);
  for (Eigen::Index j = 0; j < point.positions.size(); ++j)
    positions_[j].store(point.positions[j], std::memory_order_release);
  version_.store(version + 2, std::memory_order_release);
}

TrajectoryPoint CellExchange::latest_set_point() const {
  TrajectoryPoint point;
  point.positions.resize(std::ssize(positions_));
  for (;;) {
    const std::uint64_t version = version_;
    point.time = time_;
    for (Eigen::Index j = 0; j < point.positions.size(); ++j) point.positions[j] = positions_[j];
    if (version % 2 == 0 && version == version_) return point;
  }
}

void CellExchange::hand_over(const World& world, double epoch, const TrajectoryPoint& arm) {
  auto cell = std::make_unique<Cell>(model_, world, options_, epoch, arm, floors_);
  floors_ = cell->floors;
  epoch_ = epoch;
  slots_[back_].swap(cell);
  back_ = middle_.exchange(back_ | kFresh) & ~kFresh;
}

void CellExchange::offer(const World& world) {
  const TrajectoryPoint arm = latest_set_point();
  auto copy = std::make_shared<const World>(world);
  const std::scoped_lock lock(mutex_);
  hand_over(world, arm.time, arm);
  world_.swap(copy);
}

void CellExchange::renew() {
  if (!is_asked_.load(std::memory_order_relaxed) || !is_asked_.exchange(false)) return;
  const std::scoped_lock lock(mutex_);
  hand_over(*world_, epoch_, latest_set_point());
}

std::shared_ptr<const World> CellExchange::latest_world() const {
  const std::scoped_lock lock(mutex_);
  return world_;
}

bool CellExchange::take() {
  if ((middle_.load() & kFresh) == 0) return false;
  front_ = middle_.exchange(front_) & ~kFresh;
  return true;
}
}  // namespace clearway::detail
