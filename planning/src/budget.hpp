#pragma once
#include <algorithm>
#include <chrono>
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

 private:
  Clock::time_point deadline_;
  std::stop_token cancel_;
};
}  // namespace clearway::detail
