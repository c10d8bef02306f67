#include "collision/src/shells.hpp"

#include <algorithm>
#include <numeric>
#include <span>

namespace clearway::detail {
namespace {
class Sets {
 public:
  explicit Sets(std::size_t size) : parent_(size) { std::iota(parent_.begin(), parent_.end(), 0); }
  std::uint32_t find(std::uint32_t i) {
    while (parent_[i] != i) i = parent_[i] = parent_[parent_[i]];
    return i;
  }
  void join(std::uint32_t a, std::uint32_t b) { parent_[find(a)] = find(b); }

 private:
  std::vector<std::uint32_t> parent_;
};

struct Side {
  std::uint64_t edge;
  std::uint32_t triangle;
  int way;
};

template <class Visit>
void for_each_edge(std::vector<Side>& sides, Visit visit) {
  for (std::size_t first = 0, last = 0; first < sides.size(); first = last) {
    while (last < sides.size() && sides[last].edge == sides[first].edge) ++last;
    visit(std::span(sides).subspan(first, last - first));
  }
}

/// The triangles that take no part in a boundary: those with a repeated corner, and the second copies in a piece that
/// is drawn twice throughout, as exporters do to make it visible from both sides.
std::vector<bool> spare_triangles(const std::vector<Corners>& triangles, Sets& pieces, std::size_t vertices) {
  std::vector<bool> spare(triangles.size());
  std::vector<std::pair<Corners, std::uint32_t>> sorted;
  for (std::uint32_t i = 0; i < triangles.size(); ++i) {
    Corners corners = triangles[i];
    std::ranges::sort(corners);
    spare[i] = corners[0] == corners[1] || corners[1] == corners[2];
    if (!spare[i]) sorted.emplace_back(corners, i);
  }
  std::ranges::sort(sorted);
  const auto repeats = [&](std::size_t i) {
    return i > 0 && i < sorted.size() && sorted[i].first == sorted[i - 1].first;
  };
  std::vector<bool> has_single(vertices);
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    if (!repeats(i) && !repeats(i + 1)) has_single[pieces.find(sorted[i].first[0])] = true;
  }
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    if (repeats(i) && !has_single[pieces.find(sorted[i].first[0])]) spare[sorted[i].second] = true;
  }
  return spare;
}

/// What kind of shell each set of triangles is, at the place of its representative.
std::vector<Shell> classify(std::vector<Side>& sides, Sets& sets, const std::vector<bool>& spare) {
  std::vector<Shell> shells(spare.size());
  for (std::size_t i = 0; i < spare.size(); ++i) shells[i].closed = shells[i].even = shells[i].oriented = !spare[i];
  std::vector<int> balance(spare.size());
  for_each_edge(sides, [&](std::span<Side> edge) {
    for (const Side& side : edge) balance[sets.find(side.triangle)] += side.way;
    for (const Side& side : edge) {
      const std::uint32_t set = sets.find(side.triangle);
      if (balance[set] != 0) shells[set].oriented = false;
      if (balance[set] % 2 != 0) shells[set].even = false;
      if (edge.size() == 1) shells[set].closed = false;
      balance[set] = 0;
    }
  });
  return shells;
}

/// Joins triangles across edges that have just two. Solids that share a face fall into patches that are not even
/// alone, so such patches are then joined across their other edges, unless they have a free edge.
void join_patches(std::vector<Side>& sides, Sets& sets, const std::vector<bool>& spare) {
  for_each_edge(sides, [&](std::span<Side> edge) {
    if (edge.size() == 2) sets.join(edge[0].triangle, edge[1].triangle);
  });
  const std::vector<Shell> patches = classify(sides, sets, spare);
  for_each_edge(sides, [&](std::span<Side> edge) {
    const Side* previous = nullptr;
    for (const Side& side : edge) {
      const std::uint32_t set = sets.find(side.triangle);
      if (patches[set].even || !patches[set].closed) continue;
      if (previous != nullptr) sets.join(previous->triangle, side.triangle);
      previous = &side;
    }
  });
}
}  // namespace

Shells find_shells(const std::vector<Vec3>& vertices, const std::vector<Corners>& triangles) {
  Shells result;
  Sets pieces(vertices.size());
  for (const Corners& corners : triangles) {
    pieces.join(corners[0], corners[1]);
    pieces.join(corners[0], corners[2]);
  }
  for (std::uint32_t i = 0; i < vertices.size(); ++i) {
    if (pieces.find(i) == i) result.seeds.push_back(vertices[i]);
  }

  const std::vector<bool> spare = spare_triangles(triangles, pieces, vertices.size());
  std::vector<Side> sides;
  sides.reserve(3 * triangles.size());
  for (std::uint32_t i = 0; i < triangles.size(); ++i) {
    for (std::size_t k = 0; k < 3 && !spare[i]; ++k) {
      const std::uint64_t from = triangles[i][k];
      const std::uint64_t to = triangles[i][(k + 1) % 3];
      sides.push_back({std::min(from, to) << 32U | std::max(from, to), i, from < to ? 1 : -1});
    }
  }
  std::ranges::sort(sides, {}, &Side::edge);
  Sets sets(triangles.size());
  join_patches(sides, sets, spare);

  const std::vector<Shell> by_set = classify(sides, sets, spare);
  std::vector<int> number(triangles.size(), -1);
  for (std::uint32_t i = 0; i < triangles.size(); ++i) {
    const std::uint32_t set = sets.find(i);
    if (number[set] < 0) {
      number[set] = static_cast<int>(result.shells.size());
      result.shells.push_back(by_set[set]);
    }
    result.of_triangle.push_back(number[set]);
    const Vec3& apex = vertices[triangles[set][0]];
    const auto corner = [&](std::size_t k) { return vertices[triangles[i][k]] - apex; };
    result.shells[number[set]].volume += dot(corner(0), cross(corner(1), corner(2))) / 6;
  }
  return result;
}
}  // namespace clearway::detail
