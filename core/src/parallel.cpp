#include "clearway/core/internal/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

namespace clearway::detail {
void in_parallel(std::size_t count, std::size_t grain, std::size_t threads,
                 const std::function<void(std::size_t, std::size_t)>& work) {
  constexpr std::size_t kMaxThreads = 1024;
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::size_t failed_at = count;
  std::exception_ptr thrown;
  const auto take_runs = [&] {
    for (std::size_t first = next.fetch_add(grain); first < count; first = next.fetch_add(grain)) {
      try {
        work(first, std::min(first + grain, count));
      } catch (...) {
        next = count;
        const std::scoped_lock lock(mutex);
        if (first < failed_at) thrown = std::current_exception();
        failed_at = std::min(failed_at, first);
      }
    }
  };
  const std::size_t most = threads > 0 ? threads : std::thread::hardware_concurrency();
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < std::min({most, kMaxThreads, (count + grain - 1) / grain}))
    helpers.push_back(std::async(take_runs));  // Where no thread can be started, this defers the work.
  take_runs();
  for (std::future<void>& helper : helpers) helper.get();
  if (thrown) std::rethrow_exception(thrown);
}
}  // namespace clearway::detail
