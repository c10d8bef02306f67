#pragma once
#include <cstddef>
#include <functional>

namespace clearway::detail {
/// Calls `work(first, end)` for each run of `grain` places below `count`, on several threads and this one. The runs are
/// the same however many threads there are. If any throw, what the earliest of them threw is thrown again.
/// @param threads  The most to use. 0 for one to each core.
void in_parallel(std::size_t count, std::size_t grain, std::size_t threads,
                 const std::function<void(std::size_t first, std::size_t end)>& work);
}  // namespace clearway::detail
