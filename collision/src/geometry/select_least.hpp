#pragma once
#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>

// Median splits for building trees. A key has an index in its low half, and what it is ordered by in its high half.
namespace clearway::detail {
/// The key with the same index that is ordered by `value`, or by 0 if that is negative.
inline std::uint64_t with_order(std::uint64_t key, float value) {
  // The bits of a float that is not negative are in the order of its value.
  return std::uint64_t{std::bit_cast<std::uint32_t>(std::max(0.0F, value))} << 32U | static_cast<std::uint32_t>(key);
}

/// Moves the `count` least keys to the front. Unlike `std::nth_element` it hardly branches on them, which makes it
/// several times quicker on keys in random order. Keys must differ.
inline void select_least(std::span<std::uint64_t> keys, std::size_t count) {
  for (int round = 0; count > 0 && count < keys.size(); ++round) {
    if (round == 40) {  // The pivots have been unlucky.
      std::ranges::sort(keys);
      return;
    }
    const std::uint64_t a = keys.front();
    const std::uint64_t b = keys.back();
    const std::uint64_t pivot = std::max(std::min(a, b), std::min(std::max(a, b), keys[keys.size() / 2]));
    const std::uint64_t bar = pivot == std::min(a, b) ? pivot + 1 : pivot;  // So that neither side is empty.
    std::size_t below = 0;
    for (std::uint64_t& key : keys) {
      const std::uint64_t value = key;
      key = keys[below];
      keys[below] = value;
      below += value < bar ? 1 : 0;
    }
    keys = below >= count ? keys.first(below) : keys.subspan(below);
    if (below < count) count -= below;
  }
}
}  // namespace clearway::detail
