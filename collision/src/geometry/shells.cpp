#include "collision/src/geometry/shells.hpp"

#include <algorithm>
#include <numeric>
#include <span>
#include <unordered_map>

#include "collision/src/geometry/disjoint_sets.hpp"
#include "collision/src/geometry/leaks.hpp"

namespace clearway::detail {
namespace {
// A patch whose holes are within all three of these bounds is a solid. Higher bounds mend worse meshes, and fill more
// bins and enclosures whose opening was meant.
constexpr double kMaxHoleArea = 0.05;        ///< Square metres. An arm can reach through a larger hole.
constexpr double kMaxHoleOfSection = 0.15;   ///< Of the patch's mean cross-section. A missing lid is about all of it.
constexpr double kMaxHolesOfSurface = 0.05;  ///< All holes together.

struct Side {
  std::uint64_t edge;
  std::uint32_t triangle;
  int way;
};

/// The items that `for_each(add)` passes to `add(vertex, item)`, sorted by vertex and then by `key`. A vertex has few
/// items, so this takes linear time.
template <class Item, class ForEach, class Key>
std::vector<Item> sorted_by_vertex(std::size_t vertices, const ForEach& for_each, const Key& key, Ticker& ticker) {
  std::vector<std::uint32_t> first(vertices + 1);
  for_each([&](std::uint32_t vertex, const Item& /*item*/) { ++first[vertex]; });
  std::partial_sum(first.begin(), first.end(), first.begin());
  std::vector<Item> items(first.back());
  for_each([&](std::uint32_t vertex, const Item& item) { items[--first[vertex]] = item; });
  for (std::size_t vertex = 0; vertex < vertices; ++vertex) {
    ticker.tick();
    std::ranges::sort(items.begin() + first[vertex], items.begin() + first[vertex + 1], {}, key);
  }
  return items;
}

template <class Visit>
void for_each_edge(std::vector<Side>& sides, Ticker& ticker, Visit visit) {
  for (std::size_t first = 0, last = 0; first < sides.size(); first = last) {
    ticker.tick();
    while (last < sides.size() && sides[last].edge == sides[first].edge) ++last;
    visit(std::span(sides).subspan(first, last - first));
  }
}

/// The triangles that take no part in a boundary: those with a repeated corner, and the second copies in a piece that
/// is drawn twice throughout, as exporters do to make it visible from both sides.
std::vector<bool> spare_triangles(const std::vector<Corners>& triangles, DisjointSets& pieces, std::size_t vertices,
                                  Ticker& ticker) {
  std::vector<bool> spare(triangles.size());
  using Numbered = std::pair<Corners, std::uint32_t>;
  const auto for_each_triangle = [&](const auto& add) {
    for (std::uint32_t i = 0; i < triangles.size(); ++i) {
      ticker.tick();
      const auto [a, b, c] = triangles[i];
      const std::uint32_t low = std::min(std::min(a, b), c);
      const std::uint32_t high = std::max(std::max(a, b), c);
      spare[i] = a == b || b == c || c == a;
      if (!spare[i]) add(low, Numbered{{low, a ^ b ^ c ^ low ^ high, high}, i});
    }
  };
  const auto key = [](const Numbered& one) {
    return std::pair(std::uint64_t{one.first[1]} << 32U | one.first[2], one.second);
  };
  const std::vector<Numbered> sorted = sorted_by_vertex<Numbered>(vertices, for_each_triangle, key, ticker);
  const auto repeats = [&](std::size_t i) {
    return i > 0 && i < sorted.size() && sorted[i].first == sorted[i - 1].first;
  };
  std::vector<bool> has_single(vertices);
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    ticker.tick();
    if (!repeats(i) && !repeats(i + 1)) has_single[pieces.find(sorted[i].first[0])] = true;
  }
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    if (repeats(i) && !has_single[pieces.find(sorted[i].first[0])]) spare[sorted[i].second] = true;
  }
  return spare;
}

/// The free edges of a mesh, with the triangles on the two sides of each crack joined.
std::vector<FreeEdge> join_across_cracks(const std::vector<Vec3>& vertices, const std::vector<Corners>& triangles,
                                         std::vector<Side>& sides, DisjointSets& sets, Ticker& ticker) {
  std::vector<FreeEdge> edges;
  for_each_edge(sides, ticker, [&](std::span<Side> edge) {
    if (edge.size() != 1) return;
    const auto low = static_cast<std::uint32_t>(edge[0].edge >> 32U);
    const auto high = static_cast<std::uint32_t>(edge[0].edge);
    const Corners& corners = triangles[edge[0].triangle];
    const std::uint32_t apex = corners[0] ^ corners[1] ^ corners[2] ^ low ^ high;
    const bool rising = edge[0].way > 0;
    edges.push_back({vertices[rising ? low : high], vertices[rising ? high : low], vertices[apex], edge[0].triangle});
  });
  measure_leaks(edges, ticker);
  for (const FreeEdge& edge : edges) {
    if (edge.across >= 0) sets.join(edge.triangle, edges[edge.across].triangle);
  }
  return edges;
}

/// A triangle of each patch whose holes are too large for it to be a solid.
std::vector<std::uint32_t> open_patches(const std::vector<Vec3>& vertices, const std::vector<Corners>& triangles,
                                        const std::vector<FreeEdge>& edges, DisjointSets& sets, Ticker& ticker) {
  struct Patch {
    double largest_hole = 0;
    double holes = 0;
    double area = 0;
    Vec3 low{}, high{};
  };
  std::unordered_map<std::uint32_t, Patch> patches;
  for (const FreeEdge& edge : edges) {
    ticker.tick();
    if (edge.across >= 0) continue;
    Patch& patch =
        patches.try_emplace(sets.find(edge.triangle), Patch{.low = edge.from, .high = edge.from}).first->second;
    patch.largest_hole = std::max(patch.largest_hole, edge.hole);
    patch.holes += edge.share;
  }
  for (std::uint32_t i = 0; i < triangles.size() && !patches.empty(); ++i) {
    ticker.tick();
    const auto found = patches.find(sets.find(i));
    if (found == patches.end()) continue;
    Patch& patch = found->second;
    const std::array corners{vertices[triangles[i][0]], vertices[triangles[i][1]], vertices[triangles[i][2]]};
    patch.area += norm(cross(corners[1] - corners[0], corners[2] - corners[0])) / 2;
    for (const Vec3& corner : corners) {
      patch.low = lower(patch.low, corner);
      patch.high = upper(patch.high, corner);
    }
  }
  std::vector<std::uint32_t> open;
  for (const auto& [set, patch] : patches) {
    const double side = patch.area / (4 * norm(patch.high - patch.low));  // Of a square tube of its length and area.
    const bool small = patch.largest_hole <= std::min(kMaxHoleArea, kMaxHoleOfSection * side * side) &&
                       patch.holes <= kMaxHolesOfSurface * patch.area;
    if (!small) open.push_back(set);
  }
  return open;
}

/// How the triangles of a mesh meet.
struct Adjacency {
  std::vector<bool> spare;
  std::vector<Side> sides{};  ///< Sorted by edge.
  std::vector<FreeEdge> free_edges{};
  std::vector<std::uint32_t> open{};  ///< See `open_patches`.
};

/// What kind of shell each set of triangles is, at the place of its representative.
std::vector<Shell> classify(Adjacency& mesh, DisjointSets& sets, Ticker& ticker) {
  std::vector<Shell> shells(mesh.spare.size());
  for (std::size_t i = 0; i < shells.size(); ++i)
    shells[i].closed = shells[i].even = shells[i].oriented = !mesh.spare[i];
  std::vector<int> balance(shells.size());
  for_each_edge(mesh.sides, ticker, [&](std::span<Side> edge) {
    if (edge.size() == 1 || (edge.size() == 2 && edge[0].way != edge[1].way)) return;  // Those two are in one set.
    for (const Side& side : edge) balance[sets.find(side.triangle)] += side.way;
    for (const Side& side : edge) {
      const std::uint32_t set = sets.find(side.triangle);
      if (balance[set] != 0) shells[set].oriented = false;
      if (balance[set] % 2 != 0) shells[set].even = false;
      balance[set] = 0;
    }
  });
  for (const FreeEdge& edge : mesh.free_edges) {
    Shell& shell = shells[sets.find(edge.triangle)];
    shell.leaky = true;
    if (edge.across < 0) continue;
    const FreeEdge& other = mesh.free_edges[edge.across];
    if (dot(edge.to - edge.from, other.to - other.from) > 0) shell.oriented = false;
  }
  for (const std::uint32_t triangle : mesh.open) shells[sets.find(triangle)] = {};
  return shells;
}

/// Solids that share a face fall into patches that are not even alone. Joins those across their other edges, unless
/// they are open.
void join_uneven_patches(Adjacency& mesh, DisjointSets& sets, Ticker& ticker) {
  const std::vector<Shell> patches = classify(mesh, sets, ticker);
  for_each_edge(mesh.sides, ticker, [&](std::span<Side> edge) {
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

Shells find_shells(const std::vector<Vec3>& vertices, const std::vector<Corners>& triangles, const Deadline& deadline) {
  Ticker ticker(deadline);
  Shells result;
  DisjointSets pieces(vertices.size());
  for (const Corners& corners : triangles) {
    ticker.tick();
    pieces.join(corners[0], corners[1]);
    pieces.join(corners[0], corners[2]);
  }
  std::vector<std::uint32_t> farthest(vertices.size());
  std::iota(farthest.begin(), farthest.end(), 0);
  for (std::uint32_t i = 0; i < vertices.size(); ++i) {
    ticker.tick();
    const std::uint32_t seed = pieces.find(i);
    const Vec3 own = vertices[i] - vertices[seed];
    const Vec3 best = vertices[farthest[seed]] - vertices[seed];
    if (dot(own, own) > dot(best, best)) farthest[seed] = i;
  }
  for (std::uint32_t i = 0; i < vertices.size(); ++i) {
    if (pieces.find(i) == i) result.seeds.push_back({i, farthest[i]});
  }

  Adjacency mesh{spare_triangles(triangles, pieces, vertices.size(), ticker)};
  const auto for_each_side = [&](const auto& add) {
    for (std::uint32_t i = 0; i < triangles.size(); ++i) {
      ticker.tick();
      for (std::size_t k = 0; k < 3 && !mesh.spare[i]; ++k) {
        const std::uint32_t from = triangles[i][k];
        const std::uint32_t to = triangles[i][(k + 1) % 3];
        const std::uint32_t low = std::min(from, to);
        add(low, Side{std::uint64_t{low} << 32U | std::max(from, to), i, from < to ? 1 : -1});
      }
    }
  };
  std::vector<Side>& sides = mesh.sides = sorted_by_vertex<Side>(
      vertices.size(), for_each_side, [](const Side& side) { return side.edge; }, ticker);
  DisjointSets sets(triangles.size());
  bool branches = false;
  for_each_edge(sides, ticker, [&](std::span<Side> edge) {
    if (edge.size() == 2) sets.join(edge[0].triangle, edge[1].triangle);
    branches = branches || edge.size() > 2;
  });
  mesh.free_edges = join_across_cracks(vertices, triangles, sides, sets, ticker);
  mesh.open = open_patches(vertices, triangles, mesh.free_edges, sets, ticker);
  if (branches) join_uneven_patches(mesh, sets, ticker);

  const std::vector<Shell> by_set = classify(mesh, sets, ticker);
  std::vector<int> number(triangles.size(), -1);
  result.of_triangle.reserve(triangles.size());
  for (std::uint32_t i = 0; i < triangles.size(); ++i) {
    ticker.tick();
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
