#pragma once
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <limits>
#include <stop_token>

namespace clearway::detail {
using Clock = std::chrono::steady_clock;

inline double microseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
}

/// When to give up. Nothing else about a search depends on the clock.
class Budget {
 public:
  Budget(double seconds, std::stop_token cancel)
      : deadline_(Clock::now() +
                  std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(std::min(seconds, 1e9)))),
        cancel_(std::move(cancel)) {}

  [[nodiscard]] bool cancelled() const { return cancel_.stop_requested(); }
  [[nodiscard]] bool spent() const { return cancelled() || Clock::now() >= deadline_; }

  /// The same budget, of which the default search may use no more than so many tries.
  [[nodiscard]] Budget with_tries(std::int64_t tries) const {
    Budget part = *this;
    part.tries_ = tries;
    return part;
  }
  [[nodiscard]] std::int64_t tries() const { return tries_; }

 private:
  Clock::time_point deadline_;
  std::stop_token cancel_;
  std::int64_t tries_ = std::numeric_limits<std::int64_t>::max();
};
}  // namespace clearway::detail
