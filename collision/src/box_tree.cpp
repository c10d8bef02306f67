#include "collision/src/box_tree.hpp"

#include <algorithm>
#include <limits>

namespace clearway::detail {
namespace {
constexpr float kHuge = std::numeric_limits<float>::max();
constexpr std::size_t kMostRoots = 4;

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

/// Orders entries so that each run of 8, 64, 512... lies close together.
void cluster(std::span<Entry> entries) {
  if (entries.size() <= 8) return;
  std::array low{kHuge, kHuge, kHuge};
  std::array high{-kHuge, -kHuge, -kHuge};
  for (std::size_t i = 0; i < entries.size(); i += 1 + entries.size() / 16) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], entries[i].low[axis] + entries[i].high[axis]);
      high[axis] = std::max(high[axis], entries[i].low[axis] + entries[i].high[axis]);
    }
  }
  const int axis = std::ranges::max({0, 1, 2}, {}, [&](int k) { return high[k] - low[k]; });
  std::size_t half = 8;
  while (2 * half < entries.size()) half *= 2;
  std::ranges::nth_element(entries, entries.begin() + static_cast<std::ptrdiff_t>(half), {},
                           [axis](const Entry& entry) { return entry.low[axis] + entry.high[axis]; });
  cluster(entries.first(half));
  cluster(entries.subspan(half));
}
}  // namespace

BoxTree::BoxTree(const std::vector<Body>& obstacles) : leaves(static_cast<int>((obstacles.size() + 7) / 8)) {
  std::vector<Entry> entries;
  entries.reserve(obstacles.size());
  for (const Body& body : obstacles) entries.push_back(box_around(body.proxy, static_cast<int>(entries.size())));
  if (entries.size() > 8 * kMostRoots) cluster(entries);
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
    entries.resize(parents > kMostRoots ? parents : 0);
  }
}
}  // namespace clearway::detail
