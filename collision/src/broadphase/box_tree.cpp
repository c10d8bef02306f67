#include "collision/src/broadphase/box_tree.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "collision/src/geometry/select_least.hpp"

namespace clearway::detail {
namespace {
constexpr float kHuge = std::numeric_limits<float>::max();
constexpr std::size_t kMaxRoots = 4;

struct Entry {
  std::array<float, 3> low;
  std::array<float, 3> high;
  int index;
};

Entry box_around(const Proxy& proxy, int index) {
  Entry entry{{}, {}, index};
  const float* p = &proxy.X_PF[9];
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const float* along = &proxy.X_PF[3 * axis];  // This axis of the root's frame, in P.
    const float centre = -(along[0] * p[0] + along[1] * p[1] + along[2] * p[2]);
    const float across = proxy.cylinder ? proxy.half[0] * std::sqrt(along[0] * along[0] + along[1] * along[1])
                                        : proxy.half[0] * std::abs(along[0]) + proxy.half[1] * std::abs(along[1]);
    const float half = across + proxy.half[2] * std::abs(along[2]) + proxy.radius;
    entry.low[axis] = centre - half;
    entry.high[axis] = centre + half;
  }
  return entry;
}

/// Orders the indices in the low halves of `keys` so that each run of 8, 64, 512... entries lies close together.
void cluster(const std::vector<Entry>& entries, std::span<std::uint64_t> keys) {
  if (keys.size() <= 8) return;
  const auto place = [&entries](std::uint64_t key, std::size_t axis) {
    const Entry& entry = entries[static_cast<std::uint32_t>(key)];
    return entry.low[axis] + entry.high[axis];
  };
  std::array low{kHuge, kHuge, kHuge};
  std::array high{-kHuge, -kHuge, -kHuge};
  for (std::size_t i = 0; i < keys.size(); i += 1 + keys.size() / 16) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], place(keys[i], axis));
      high[axis] = std::max(high[axis], place(keys[i], axis));
    }
  }
  const int axis = std::max({0, 1, 2}, [&](int a, int b) { return high[a] - low[a] < high[b] - low[b]; });
  for (std::uint64_t& key : keys) key = with_order(key, place(key, axis) - low[axis]);
  std::size_t half = 8;
  while (2 * half < keys.size()) half *= 2;
  select_least(keys, half);
  cluster(entries, keys.first(half));
  cluster(entries, keys.subspan(half));
}

std::vector<Entry> clustered(const std::vector<Entry>& entries) {
  std::vector<std::uint64_t> keys(entries.size());
  std::iota(keys.begin(), keys.end(), 0);
  cluster(entries, keys);
  std::vector<Entry> ordered;
  ordered.reserve(entries.size());
  for (const std::uint64_t key : keys) ordered.push_back(entries[static_cast<std::uint32_t>(key)]);
  return ordered;
}
}  // namespace

BoxTree::BoxTree(const std::vector<Geom>& obstacles) : leaves(static_cast<int>((obstacles.size() + 7) / 8)) {
  std::vector<Entry> entries;
  entries.reserve(obstacles.size());
  for (const Geom& body : obstacles) entries.push_back(box_around(body.proxy, static_cast<int>(entries.size())));
  if (entries.size() > 8 * kMaxRoots) entries = clustered(entries);
  nodes.reserve(leaves + leaves / 4);
  while (!entries.empty()) {
    first_root = static_cast<int>(nodes.size());
    std::size_t parents = 0;
    for (std::size_t first = 0; first < entries.size(); first += 8) {
      Entry parent{{}, {}, static_cast<int>(nodes.size())};
      Node& node = nodes.emplace_back();
      for (std::size_t axis = 0; axis < 3; ++axis) {
        node.low[axis].fill(kHuge);
        node.high[axis].fill(-kHuge);
        for (std::size_t slot = 0; slot < 8 && first + slot < entries.size(); ++slot) {
          node.low[axis][slot] = entries[first + slot].low[axis];
          node.high[axis][slot] = entries[first + slot].high[axis];
          node.child[slot] = entries[first + slot].index;
        }
        parent.low[axis] = std::ranges::min(node.low[axis]);
        parent.high[axis] = std::ranges::max(node.high[axis]);
      }
      entries[parents++] = parent;
    }
    entries.resize(parents > kMaxRoots ? parents : 0);
  }
}
}  // namespace clearway::detail
