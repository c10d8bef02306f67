#pragma once
#include <chrono>
#include <cstddef>

namespace clearway::cli {
/// A one-line bar on standard error. It draws nothing unless that is a terminal. For one thread at a time.
class ProgressBar {
 public:
  explicit ProgressBar(std::size_t total);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  void show(std::size_t done, std::size_t failed);
  /// Frees the line for other text, until the next `show`.
  void clear();

 private:
  std::size_t total_;
  bool enabled_;
  bool drawn_ = false;
  std::chrono::steady_clock::time_point last_drawn_{};
};
}  // namespace clearway::cli
