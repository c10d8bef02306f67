#pragma once
#include <array>
#include <memory>
#include <mutex>

namespace clearway::detail {
/// What has been prepared from one mesh or cloud, for all its copies in every world, robot and thread.
class ShapeCache {
 public:
  enum Slot { kTree, kFixed, kMoving };

  /// What is in a slot, which `make` fills the first time. Threads that race for it do not wait for each other.
  template <class Prepared, class Make>
  [[nodiscard]] std::shared_ptr<const Prepared> get(Slot slot, const Make& make) {
    std::shared_ptr<const void> known = fill(slot, nullptr);
    return std::static_pointer_cast<const Prepared>(known ? known : fill(slot, make()));
  }

 private:
  std::shared_ptr<const void> fill(Slot slot, std::shared_ptr<const void> value) {
    const std::scoped_lock lock(mutex_);
    if (!slots_[slot]) slots_[slot] = std::move(value);
    return slots_[slot];
  }

  std::mutex mutex_;
  std::array<std::shared_ptr<const void>, 3> slots_;
};
}  // namespace clearway::detail
