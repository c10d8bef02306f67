#pragma once
#include <algorithm>
#include <chrono>
#include <exception>
#include <stop_token>

namespace clearway::detail {
using Clock = std::chrono::steady_clock;

inline double microseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
}

/// Unwinds work whose deadline has passed. The entry point that set the deadline turns it into a result.
struct Interrupted : std::exception {};

/// When to give up: after a time, or once another thread cancels. Nothing else depends on the clock.
class Deadline {
 public:
  /// Never.
  Deadline() = default;
  /// Seconds that are not above 0, or are not a number, have passed already.
  Deadline(double seconds, std::stop_token cancel)
      : seconds_(seconds),
        end_(Clock::now() + std::chrono::duration_cast<Clock::duration>(
                                std::chrono::duration<double>(seconds > 0 ? std::min(seconds, 1e9) : 0))),
        cancel_(std::move(cancel)) {}

  [[nodiscard]] double seconds() const { return seconds_; }
  [[nodiscard]] bool cancelled() const { return cancel_.stop_requested(); }
  [[nodiscard]] bool expired() const {
    return end_ != Clock::time_point::max() && (cancelled() || Clock::now() >= end_);
  }
  /// @throws Interrupted if it has expired.
  void check() const {
    if (expired()) throw Interrupted();
  }
  /// For optional work: ends after this share of the time that is left.
  [[nodiscard]] Deadline share(double share) const {
    return {share * std::chrono::duration<double>(end_ - Clock::now()).count(), cancel_};
  }

 private:
  double seconds_ = 0;
  Clock::time_point end_ = Clock::time_point::max();
  std::stop_token cancel_;
};
}  // namespace clearway::detail
