// What is inside a mesh, told by casting rays through its tree.
#include <algorithm>
#include <map>
#include <memory_resource>
#include <numeric>
#include <utility>

#include "collision/src/geometry/mesh_tree.hpp"

namespace clearway::detail {
namespace {
template <class Visit>
void for_triangles_near_ray(const MeshTree& tree, int index, const Vec3& from, const Vec3& unit, Visit& visit) {
  const MeshTree::Node& node = tree.nodes[index];
  const Vec3 offset = node.centre - from;
  const Vec3 miss = offset - std::max(dot(offset, unit), 0.0) * unit;
  const double reach = node.radius * (1 + 1e-9) + 1e-8;
  if (dot(miss, miss) > reach * reach) return;
  if (node.left == 0) {
    for (int i = node.first_triangle; i < node.first_triangle + node.triangles; ++i) visit(i);
    return;
  }
  for_triangles_near_ray(tree, node.left, from, unit, visit);
  for_triangles_near_ray(tree, node.left + 1, from, unit, visit);
}

struct Crossing {
  int way = 0;            ///< 1 along the triangle's normal, -1 against it, 0 if the ray misses.
  bool doubtful = false;  ///< Rounding could change the answer.
  double distance = 0;    ///< Along the ray.
};

Vec3 skew_direction(int number) {
  const Vec3 skew{std::sin(1.1 * number), std::cos(2.3 * number), std::sin(3.7 * number + 0.5)};
  return (1 / norm(skew)) * skew;
}

Crossing cross_triangle(const std::array<Vec3, 3>& corners, const Vec3& from, const Vec3& unit) {
  const Vec3 a = corners[0] - from;
  const Vec3 b = corners[1] - from;
  const Vec3 c = corners[2] - from;
  const Vec3 bc = cross(b, c);
  const std::array sides{dot(unit, bc), dot(unit, cross(c, a)), dot(unit, cross(a, b))};
  const double error = 1e-14 * std::max({dot(a, a), dot(b, b), dot(c, c)});
  const auto [low, high] = std::ranges::minmax(sides);
  if (low < -error && high > error) return {};
  if (low <= error && high >= -error) return {.doubtful = true};
  const double distance = dot(a, cross(b - a, c - a)) / (sides[0] + sides[1] + sides[2]);
  return {distance > 0 ? (low > 0 ? 1 : -1) : 0, std::abs(distance) < 1e-10, distance};
}
/// Counting crossings says nothing about an uneven shell, but a point that it encloses has no way out but leaks.
bool blocks_every_ray(const MeshTree& tree, int shell, const Vec3& point) {
  constexpr int kMaxLeakedRays = 8;  // More would fill deep pockets; fewer would miss points near a hole.
  int may_escape = tree.topology.shells[shell].leaky ? kMaxLeakedRays : 0;
  for (int ray = 1; ray <= 256; ++ray) {
    const Vec3 unit = skew_direction(ray);
    bool blocked = false;
    auto test = [&](int triangle) {
      if (blocked || tree.topology.of_triangle[triangle] != shell) return;
      const Crossing crossing = cross_triangle(tree.corners(triangle), point, unit);
      blocked = crossing.way != 0 || crossing.doubtful;
    };
    for_triangles_near_ray(tree, 0, point, unit, test);
    if (!blocked && may_escape-- == 0) return false;
  }
  return true;
}

/// Memory on the stack for the few shells that a ray meets, so that a control loop allocates nothing.
struct ShellMemory {
  std::array<std::byte, 2048> bytes;
  std::pmr::monotonic_buffer_resource resource{bytes.data(), bytes.size()};
};

/// Adds the leaky shells that are around a point. One ray may pass through a leak, so several lines vote. The two
/// halves of a line agree unless it passes through a leak, and then it abstains. A tie counts as inside.
void add_leaky_shells_around(const MeshTree& tree, const Vec3& point, int ignored, std::pmr::vector<int>& around) {
  constexpr int kDecisiveLead = 3;  // More votes take longer, and outvote more lines that pass through two leaks.
  constexpr int kMaxLines = 64;
  struct Poll {
    std::array<int, 2> winding{};  ///< Along each half of the present line.
    int inside = 0;
    int abstained = 0;
    [[nodiscard]] int lead(int lines) const { return 2 * inside + abstained - lines; }
  };
  ShellMemory memory;
  std::pmr::map<int, Poll> polls(&memory.resource);
  int lines = 0;
  for (bool decided = false; !decided && lines < kMaxLines;) {
    const Vec3 line = skew_direction(++lines);
    for (const int half : {0, 1}) {
      const Vec3 unit = half == 0 ? line : -line;
      auto count = [&](int triangle) {
        const int shell = tree.topology.of_triangle[triangle];
        if (shell == ignored || !tree.topology.shells[shell].leaky) return;
        const int way = cross_triangle(tree.corners(triangle), point, unit).way;
        if (way != 0) polls[shell].winding[half] += way;
      };
      for_triangles_near_ray(tree, 0, point, unit, count);
    }
    decided = lines >= kDecisiveLead;
    for (auto& [shell, poll] : polls) {
      const bool oriented = tree.topology.shells[shell].oriented;
      const auto says_inside = [oriented](int turns) { return (oriented ? turns : turns % 2) != 0; };
      const int votes = static_cast<int>(std::ranges::count_if(poll.winding, says_inside));
      poll.inside += votes / 2;
      poll.abstained += votes % 2;
      poll.winding = {};
      decided = decided && (std::abs(poll.lead(lines)) >= kDecisiveLead || !tree.topology.shells[shell].even);
    }
  }
  for (const auto& [shell, poll] : polls) {
    if (tree.topology.shells[shell].even ? poll.lead(lines) >= 0 : blocks_every_ray(tree, shell, point))
      around.push_back(shell);
  }
}
}  // namespace

std::optional<std::pmr::vector<int>> MeshTree::shells_around(const Vec3& point, int ignored,
                                                             std::pmr::memory_resource* resource) const {
  for (int attempt = 1; attempt <= 8; ++attempt) {
    const Vec3 unit = skew_direction(attempt);
    ShellMemory memory;
    std::pmr::map<int, int> winding(&memory.resource);
    bool doubtful = false;
    auto count = [&](int triangle) {
      const int shell = topology.of_triangle[triangle];
      if (shell == ignored || !topology.shells[shell].closed || topology.shells[shell].leaky) return;
      const Crossing crossing = cross_triangle(corners(triangle), point, unit);
      doubtful = doubtful || crossing.doubtful;
      if (crossing.way != 0) winding[shell] += crossing.way;
    };
    for_triangles_near_ray(*this, 0, point, unit, count);
    if (doubtful) continue;
    std::pmr::vector<int> around(resource);
    for (const auto& [shell, turns] : winding) {
      const Shell& kind = topology.shells[shell];
      if (kind.oriented ? turns != 0 : (kind.even ? turns % 2 != 0 : blocks_every_ray(*this, shell, point)))
        around.push_back(shell);
    }
    if (has_leaks) add_leaky_shells_around(*this, point, ignored, around);
    return around;
  }
  return std::nullopt;
}

bool MeshTree::contains(const Vec3& point) const {
  if (!has_inside || norm(point - nodes[0].centre) > nodes[0].radius) return false;
  ShellMemory memory;
  const auto around = shells_around(point, -1, &memory.resource);
  return !around || std::ranges::any_of(*around, [&](int shell) {
    const auto hollows = [&](int other) { return topology.shells[other].cavity_of == shell; };
    return topology.shells[shell].cavity_of < 0 && std::ranges::none_of(*around, hollows);
  });
}

void MeshTree::find_cavities(Ticker& ticker) {
  std::vector<Shell>& shells = topology.shells;
  const auto faces = [&](double sign) {
    return std::ranges::any_of(shells,
                               [sign](const Shell& shell) { return shell.oriented && sign * shell.volume > 0; });
  };
  if (!faces(1) || !faces(-1)) return;
  std::vector<std::vector<std::uint32_t>> members(shells.size());
  for (std::size_t i = 0; i < triangles.size(); ++i) {
    ticker.tick();
    auto& own = members[topology.of_triangle[i]];
    own.insert(own.end(), triangles[i].begin(), triangles[i].end());
  }
  constexpr std::size_t kStepsPerRay = 256;
  std::vector<int> tested_for(vertices.size(), -1);
  const auto size = [&](int shell) { return std::abs(shells[shell].volume); };
  std::vector<int> order(shells.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), size);
  for (const int inner : order) {
    if (!shells[inner].oriented) continue;
    ticker.tick(kStepsPerRay);
    const auto around = shells_around(vertices[members[inner][0]], inner);
    if (!around || around->empty()) continue;
    const int outer = *std::ranges::min_element(*around, {}, size);
    if (!shells[outer].oriented || shells[outer].cavity_of >= 0 || shells[outer].volume * shells[inner].volume >= 0)
      continue;
    const auto within = [&](std::uint32_t vertex) {
      if (std::exchange(tested_for[vertex], inner) == inner) return true;
      ticker.tick(kStepsPerRay);
      const auto found = shells_around(vertices[vertex], inner);
      return found && std::ranges::count(*found, outer) > 0;
    };
    if (size(inner) < size(outer) && std::ranges::all_of(members[inner], within)) shells[inner].cavity_of = outer;
  }
}

std::optional<double> MeshTree::depth_along(const Vec3& from, const Vec3& unit) const {
  double farthest = 0;
  int last = -1;
  auto keep_last = [&](int triangle) {
    const Crossing crossing = cross_triangle(corners(triangle), from, unit);
    if (crossing.way == 0 || crossing.distance <= farthest) return;
    farthest = crossing.distance;
    last = triangle;
  };
  for_triangles_near_ray(*this, 0, from, unit, keep_last);
  if (last < 0) return std::nullopt;
  const auto [a, b, c] = corners(last);
  const Vec3 normal = cross(b - a, c - a);
  return std::abs(dot(a - from, normal)) / norm(normal);
}
}  // namespace clearway::detail
