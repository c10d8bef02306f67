#pragma once
#include "clearway/core/internal/deadline.hpp"

namespace clearway::detail {
/// Checks a deadline from a loop whose steps are too short to read the clock in each.
class Ticker {
 public:
  explicit Ticker(const Deadline& deadline) : deadline_(deadline) {}

  /// Counts steps of up to about 100 ns each. @throws Interrupted
  void tick(std::size_t steps = 1) {
    if ((steps_ += steps) < kStepsPerCheck) return;
    steps_ = 0;
    deadline_.check();
  }

 private:
  static constexpr std::size_t kStepsPerCheck = 8192;  ///< Fewer stop the work sooner, and slow it more.
  const Deadline& deadline_;
  std::size_t steps_ = 0;
};
}  // namespace clearway::detail
