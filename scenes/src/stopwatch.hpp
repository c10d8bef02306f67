#pragma once
#include <chrono>

namespace clearway::detail {
/// Microseconds since `start`.
[[nodiscard]] inline double microseconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}
}  // namespace clearway::detail
